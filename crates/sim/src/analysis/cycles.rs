//! Finds when a whole universe starts to repeat, without looking at every generation.
//!
//! Fingerprints are taken at a spacing that keeps their cost low. A repeat shows when two are equal.
//! They are laid out so that this happens at once for the common periods, but for others it may take
//! many periods. So now and then comes a burst: a fingerprint of each generation for one spacing. If
//! the universe had repeated by the burst's start, one of those equals an earlier sample. The first
//! generation of the cycle is then found by bisection from recent snapshots, comparing cells.

use std::time::{Duration, Instant};

use gigalife_core::{Error, ErrorKind, Result, Topology, geometry::Edges, memory, numbers::common_divisor};
use gigalife_cpu::Snapshot;
use rustc_hash::FxHashMap;

use crate::{
    Simulation,
    simulation::timeline::{Budget, KeepGoing, Stop, Timeline, WORKING_COPIES},
};

/// A lap's last pass has another depth, which wakes every tile.
const SHORTEST_LAP: u64 = 1500;

/// The shares of the stepping time that samples and bursts may each take.
const SAMPLE_SHARE: f64 = 0.03;
const BURST_SHARE: f64 = 0.03;

/// The share for bursts while reports wait for one.
const AWAITED_BURST_SHARE: f64 = 0.12;

/// However cheap they are, snapshots are this share of the run apart. That bounds the replay.
const SNAPSHOT_INTERVAL: f64 = 0.03;

/// While snapshots are small many are kept, since a long cycle starts well before it is seen.
const TIMELINE_BUDGET: Budget = Budget { bytes: 256 << 20, largest_copy: u128::MAX };

/// A pass of one generation wakes every tile, and costs about as much as this many in a deep pass.
const SINGLE_STEP_COST: u32 = 8;

/// How a whole universe repeats, from [`Simulation::advance_until_stable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cycle {
    /// The least number of generations after which the cells come again.
    pub period: u64,
    /// The first generation that comes again. It is `None` if the search began past generation 0 with the universe
    /// already in its cycle, since the cycle may then have begun at any earlier generation.
    pub stable_from: Option<u64>,
}

/// How much waits to hear that the universe had not yet repeated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Backlog {
    Empty,
    Waiting,
    /// It may not grow much more, whatever that costs.
    Full,
}

/// Where the time has gone.
#[derive(Default)]
struct Spent {
    stepping: Duration,
    sampling: Duration,
    in_bursts: Duration,
}

pub struct Watch {
    pub backlog: Backlog,
    start: u64,
    /// The first generation that had each fingerprint.
    first_seen: FxHashMap<u64, u64>,
    last_sample: u64,
    timeline: Timeline,
    /// It only grows, so no two samples are further apart.
    spacing: u64,
    widest_spacing: u64,
    /// The spacing is counted afresh in each lap.
    lap: u64,
    /// The generation at which the burst under way began.
    burst: Option<u64>,
    /// The universe has not repeated by this generation.
    cleared: u64,
    last_observed: Instant,
    spent: Spent,
}

fn fingerprint(simulation: &Simulation) -> Result<u64> {
    // Under such a rule the same stored cells mean other cells in an odd generation.
    let parity = if simulation.rule().alternates() { simulation.generation() % 2 } else { 0 };
    Ok(simulation.live_fingerprint()? ^ parity)
}

/// Generations after which every glider is back where it was: the commonest long period, or a multiple of it.
fn lap_on(topology: Topology) -> u64 {
    let Some(grid) = topology.grid().filter(|_| topology.edges() != Edges::Dead) else { return u64::MAX };
    let common = common_divisor(grid.width(), grid.height());
    SHORTEST_LAP.next_multiple_of(4 * (grid.width() / common) * grid.height())
}

impl Watch {
    pub fn new(simulation: &Simulation, cap: Option<u64>) -> Result<Self> {
        let copy = simulation.snapshot_bytes();
        memory::require((WORKING_COPIES + 1) * copy, "waiting for the universe to repeat")?;
        let start = simulation.generation();
        Ok(Self {
            backlog: Backlog::Empty,
            start,
            first_seen: [(fingerprint(simulation)?, start)].into_iter().collect(),
            last_sample: start,
            timeline: Timeline::starting_at(simulation, TIMELINE_BUDGET)?,
            // Whole passes, so that sampling wakes no sleeping tile.
            spacing: simulation.engine().abilities().stride,
            // A cap ends in a burst, which costs as much as the spacing is wide.
            widest_spacing: cap.map_or(u64::MAX, |cap| (cap - start).isqrt()),
            lap: lap_on(simulation.topology()),
            burst: None,
            cleared: start,
            last_observed: Instant::now(),
            spent: Spent::default(),
        })
    }

    /// The generation at which to call `observe` next.
    pub fn next_stop(&self) -> u64 {
        let into_lap = (self.last_sample - self.start) % self.lap;
        let gap = (self.spacing - into_lap % self.spacing).min(self.lap - into_lap);
        self.last_sample.saturating_add(if self.burst.is_some() { 1 } else { gap })
    }

    pub fn cleared(&self) -> u64 {
        self.cleared
    }

    /// If the universe has repeated, takes it back to the end of its first cycle.
    pub fn observe(&mut self, simulation: &mut Simulation, keep_going: KeepGoing) -> Result<Option<Cycle>> {
        let (stepped, started) = (self.last_observed.elapsed(), Instant::now());
        if let Some(repeat) = self.sample(simulation)? {
            return rewinding(simulation, |simulation| self.pin_down(simulation, repeat, keep_going).map(Some));
        }
        let (now, sampling) = (simulation.generation(), started.elapsed());
        self.last_sample = now;
        if let Some(start) = self.burst {
            self.spent.in_bursts += stepped + sampling;
            if now - start >= self.spacing {
                (self.burst, self.cleared) = (None, start);
            }
        } else {
            self.spent.stepping += stepped;
            self.spent.sampling += sampling;
            self.plan(now, stepped, sampling);
            self.timeline.advanced(simulation, self.spent.stepping.mul_f64(SNAPSHOT_INTERVAL))?;
        }
        self.last_observed = Instant::now();
        Ok(None)
    }

    /// Starts a burst if one is due and affordable, or widens the spacing if samples cost too much.
    fn plan(&mut self, now: u64, stepped: Duration, sampling: Duration) {
        let (spent, elapsed) = (&self.spent, now - self.start);
        let single_step = (SINGLE_STEP_COST * spent.stepping).div_f64(elapsed.max(1) as f64);
        let burst_cost = (sampling + single_step).mul_f64(self.spacing as f64);
        let is_due = now - self.cleared >= (elapsed / 8).max(4 * self.spacing);
        let is_dear = sampling > stepped.mul_f64(SAMPLE_SHARE) && spent.sampling > spent.stepping.mul_f64(SAMPLE_SHARE);
        // Near the square root of the run's length, neither the samples' memory nor a burst grows too large.
        let root = elapsed.isqrt();
        let affords = |share: f64| spent.in_bursts + burst_cost < spent.stepping.mul_f64(share);
        let bursts = match self.backlog {
            Backlog::Empty => is_due && affords(BURST_SHARE),
            Backlog::Waiting => affords(AWAITED_BURST_SHARE),
            Backlog::Full => true,
        };
        if bursts {
            self.burst = Some(now);
        } else if 2 * self.spacing <= self.widest_spacing.min(if is_dear { 4 * root } else { root / 2 }) {
            self.spacing *= 2;
        }
    }

    /// At the cap, decides whether the universe has repeated by now. If not, it stays where it is.
    pub fn conclude(&mut self, simulation: &mut Simulation, keep_going: KeepGoing) -> Result<Option<Cycle>> {
        let cap = simulation.generation();
        rewinding(simulation, |simulation| {
            for past in 0..=self.spacing.min(cap - self.start) {
                let generation = simulation.generation_after(past.min(1))?;
                match self.timeline.seek(simulation, generation, keep_going) {
                    // A universe that had repeated would only be going where it has been.
                    Err(Stop::Failed(error)) if error.kind() == ErrorKind::Limit => break,
                    outcome => outcome?,
                }
                if let Some(repeat) = self.sample(simulation)? {
                    let cycle = self.pin_down(simulation, repeat, keep_going)?;
                    return Ok((simulation.generation() <= cap).then_some(cycle));
                }
            }
            Ok(None)
        })
    }

    /// Takes a universe at the end of its first cycle to the generation before.
    pub fn step_back(&mut self, simulation: &mut Simulation) -> Result<()> {
        match self.timeline.seek(simulation, simulation.generation() - 1, &mut |_| true) {
            Err(Stop::Failed(error)) => Err(error),
            Ok(()) | Err(Stop::Cancelled) => Ok(()),
        }
    }

    fn sample(&mut self, simulation: &Simulation) -> Result<Option<Repeat>> {
        let (later, print) = (simulation.generation(), fingerprint(simulation)?);
        let earlier = *self.first_seen.entry(print).or_insert(later);
        Ok((earlier < later).then_some(Repeat { earlier, later, print }))
    }

    /// Leaves the universe at the end of its first cycle.
    fn pin_down(&mut self, simulation: &mut Simulation, repeat: Repeat, keep_going: KeepGoing) -> Result<Cycle, Stop> {
        let period = self.least_period(simulation, repeat, keep_going)?;
        let (mut inside, mut reach) = (repeat.earlier, self.spacing);
        loop {
            let earliest = self.cleared.saturating_sub(period - 1).max(self.timeline.start());
            // The cycle seldom starts long before it is seen, and the distant past is dear to replay.
            let tried = inside.saturating_sub(reach).max(earliest.midpoint(inside)).min(inside);
            reach = reach.saturating_mul(4);
            let ([first, second], are_equal) = self.a_period_apart(simulation, tried, period, keep_going)?;
            match (are_equal, earliest >= tried) {
                (true, true) => {
                    // A generation is known to be the cycle's first only if the one before it was seen, or there is none.
                    let is_first = tried > self.start || tried == 0;
                    return Ok(Cycle { period, stable_from: is_first.then_some(tried) });
                }
                (true, false) => inside = tried,
                (false, _) if tried == inside => return Err(collision()),
                (false, _) => {
                    self.cleared = tried + period;
                    self.timeline.narrow_to([(tried..=inside, first), (tried + period..=inside + period, second)]);
                }
            }
        }
    }

    /// Snapshots of a generation and of the one a period later, and whether their live cells are the same.
    fn a_period_apart(
        &mut self,
        simulation: &mut Simulation,
        generation: u64,
        period: u64,
        keep_going: KeepGoing,
    ) -> Result<([Snapshot; 2], bool), Stop> {
        self.timeline.seek(simulation, generation, keep_going)?;
        let (first, live) = (simulation.snapshot()?, simulation.live_cells_apart()?);
        self.timeline.seek(simulation, generation + period, keep_going)?;
        let second = simulation.snapshot()?;
        let are_equal = if live.is_some() { live == simulation.live_cells_apart()? } else { first == second };
        Ok(([first, second], are_equal))
    }

    /// The least divisor of the repeat's distance after which its fingerprint comes again.
    fn least_period(
        &mut self,
        simulation: &mut Simulation,
        repeat: Repeat,
        keep_going: KeepGoing,
    ) -> Result<u64, Stop> {
        let mut period = repeat.later - repeat.earlier;
        for prime in prime_factors(period) {
            while period.is_multiple_of(prime) {
                // Any whole number of periods on will do, so the way back is needed only if it is shorter.
                let behind = repeat.earlier + period / prime;
                let periods = simulation.generation().saturating_sub(behind).div_ceil(period);
                let ahead = behind.checked_add(periods * period).unwrap_or(behind);
                let nearer = std::cmp::min_by_key(behind, ahead, |&target| self.timeline.distance(simulation, target));
                self.timeline.seek(simulation, nearer, keep_going)?;
                if fingerprint(simulation)? != repeat.print {
                    break;
                }
                period /= prime;
            }
        }
        Ok(period)
    }
}

/// Each once, the greatest first.
fn prime_factors(mut number: u64) -> Vec<u64> {
    let mut primes = Vec::new();
    while number > 1 {
        let from = primes.first().copied().unwrap_or(2);
        let prime = (from..=number.isqrt()).find(|&divisor| number.is_multiple_of(divisor)).unwrap_or(number);
        primes.insert(0, prime);
        number /= prime;
    }
    primes.dedup();
    primes
}

/// Two generations with the same fingerprint.
#[derive(Clone, Copy)]
struct Repeat {
    earlier: u64,
    later: u64,
    print: u64,
}

/// Puts the universe back as it was, unless `search` finds a cycle.
fn rewinding(
    simulation: &mut Simulation,
    search: impl FnOnce(&mut Simulation) -> Result<Option<Cycle>, Stop>,
) -> Result<Option<Cycle>> {
    let (generation, cells) = (simulation.generation(), simulation.snapshot()?);
    match search(simulation) {
        Ok(Some(cycle)) => Ok(Some(cycle)),
        Ok(None) | Err(Stop::Cancelled) => simulation.restore(&cells, generation).map(|()| None),
        Err(Stop::Failed(error)) => simulation.restore(&cells, generation).and(Err(error)),
    }
}

fn collision() -> Stop {
    Error::limit("two different generations had the same 64-bit fingerprint; run again from a later one").into()
}
