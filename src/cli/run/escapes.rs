//! Notices that `--until-stable` waits for a universe that can never repeat.

use std::time::{Duration, Instant};

use gigalife_sim::{PatternKind, Simulation, analysis::identify::identify, block_on};

use crate::cli::signals::Signals;

/// A check for spaceships, guns and puffers may take this long, or a tenth of the run's time so far if that is longer.
const SHORTEST_CHECK: Duration = Duration::from_millis(20);

/// How many generations the first check for spaceships, guns and puffers may look ahead. It is made at the start of the
/// run, and later checks may look further.
const FIRST_CAP: u64 = 64;
const LATER_CAP: u64 = 1 << 20;

/// The final check for spaceships, guns and puffers delays the result, so it is limited to this many generations, and
/// to `LAST_WORK` (about a second's work). The limit is on work and not time, so that the same run always prints the
/// same note.
const LAST_CAP: u64 = 512;
const LAST_WORK: u128 = 1 << 25;

/// A universe with more cells than this is not checked, since copying them would hold up the run.
const MOST_CELLS: u128 = 1 << 20;

pub struct EscapeDetector {
    started: Instant,
    /// When the next check is due, counted from the start of the run. It is `None` once no more checks are needed.
    next_check: Option<Duration>,
}

impl EscapeDetector {
    /// A bounded grid is never checked, since every pattern on it repeats in the end.
    pub fn new(simulation: &Simulation) -> Self {
        Self { started: Instant::now(), next_check: simulation.topology().grid().is_none().then_some(Duration::ZERO) }
    }

    /// Checks the cells if a check is due, and returns a note, at most once, if they can never repeat. A check that
    /// fails is ignored.
    pub fn check(&mut self, simulation: &Simulation, signals: &Signals) -> Option<String> {
        let elapsed = self.started.elapsed();
        let due = self.next_check.filter(|&due| elapsed >= due)?;
        self.next_check = Some((2 * elapsed).max(10 * SHORTEST_CHECK));
        let cap = if due.is_zero() { FIRST_CAP } else { LATER_CAP };
        let deadline = Instant::now() + SHORTEST_CHECK.max(elapsed / 10);
        self.identify(simulation, cap, None, |_| Instant::now() < deadline && signals.caught().is_none())
    }

    /// Checks for spaceships, guns and puffers once more at the run's last generation, since a short run may end when
    /// only the first, shallow check has been made.
    pub fn check_at_cap(&mut self, simulation: &Simulation, signals: &Signals) -> Option<String> {
        self.next_check?;
        self.identify(simulation, LAST_CAP, Some(LAST_WORK), |_| signals.caught().is_none())
    }

    fn identify(
        &mut self,
        simulation: &Simulation,
        cap: u64,
        work: Option<u128>,
        mut keep_going: impl FnMut(u64) -> bool,
    ) -> Option<String> {
        simulation.count_with_marks().ok().filter(|&population| population <= MOST_CELLS)?;
        let identity = block_on(identify(simulation, cap, work, &mut keep_going)).ok()??;
        // A tube wraps on one axis only. A spaceship that moves only along that axis returns to its start, so the
        // universe can still repeat.
        let sides = simulation.topology().sides();
        let comes_round = |(dx, dy)| [dx, dy].into_iter().zip(sides).all(|(by, side)| by == 0 || side.is_some());
        let what = match identity.kind {
            PatternKind::Gun | PatternKind::Puffer => format!("a {} grows for ever", identity.kind),
            _ if !identity.travels || identity.displacement.is_some_and(comes_round) => return None,
            _ => "a spaceship travels for ever".to_owned(),
        };
        self.next_check = None;
        Some(format!(
            "{what}, so the whole universe will never repeat; 'gigalife identify' gives its period, or when it settles"
        ))
    }
}
