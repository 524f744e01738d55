//! Notices that `--until-stable` waits for a universe that can never repeat.

use std::time::{Duration, Instant};

use gigalife_sim::{PatternKind, Simulation};

use crate::cli::signals::Signals;

/// A look may take this long, or a tenth of the run so far.
const SHORTEST_LOOK: Duration = Duration::from_millis(20);

/// The first look is at the start, and is for what shows in a few generations.
const FIRST_CAP: u64 = 64;
const LATER_CAP: u64 = 1 << 20;

/// The last look is for what has settled by then. It holds up the result by at most so long.
const LAST_CAP: u64 = 512;
const LAST_LOOK: Duration = Duration::from_secs(1);

/// Copying more cells than this would hold the run up.
const MOST_CELLS: u128 = 1 << 20;

pub struct Lookout {
    started: Instant,
    /// From the start. `None` once there is nothing more to say.
    next_look: Option<Duration>,
}

impl Lookout {
    /// On a grid, whatever travels comes round again.
    pub fn new(simulation: &Simulation) -> Self {
        Self { started: Instant::now(), next_look: simulation.topology().grid().is_none().then_some(Duration::ZERO) }
    }

    /// The note, once. The cells are left as they are, and a look that fails is no reason to stop the run.
    pub fn look(&mut self, simulation: &Simulation, signals: &Signals) -> Option<String> {
        let elapsed = self.started.elapsed();
        let due = self.next_look.filter(|&due| elapsed >= due)?;
        self.next_look = Some((2 * elapsed).max(10 * SHORTEST_LOOK));
        let cap = if due.is_zero() { FIRST_CAP } else { LATER_CAP };
        self.look_for(SHORTEST_LOOK.max(elapsed / 10), cap, simulation, signals)
    }

    /// For a run that has reached its cap, perhaps before a second look was due.
    pub fn look_last(&mut self, simulation: &Simulation, signals: &Signals) -> Option<String> {
        self.next_look?;
        self.look_for(LAST_LOOK, LAST_CAP, simulation, signals)
    }

    fn look_for(&mut self, time: Duration, cap: u64, simulation: &Simulation, signals: &Signals) -> Option<String> {
        simulation.count_with_marks().ok().filter(|&population| population <= MOST_CELLS)?;
        let deadline = Instant::now() + time;
        let keep_going = |_| Instant::now() < deadline && signals.caught().is_none();
        let identity = simulation.identify_while(cap, keep_going).ok()??;
        // What moves along a tube's wrapped side comes round too.
        let sides = simulation.topology().sides();
        let comes_round = |(dx, dy)| [dx, dy].into_iter().zip(sides).all(|(by, side)| by == 0 || side.is_some());
        let what = match identity.kind {
            PatternKind::Gun | PatternKind::Puffer => format!("a {} grows for ever", identity.kind),
            _ if !identity.travels || identity.displacement.is_some_and(comes_round) => return None,
            _ => "a spaceship travels for ever".to_owned(),
        };
        self.next_look = None;
        Some(format!(
            "{what}, so the whole universe will never repeat; 'gigalife identify' gives its period, or when it settles"
        ))
    }
}
