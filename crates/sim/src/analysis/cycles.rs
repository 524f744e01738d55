//! Finds when a whole universe starts to repeat, without looking at every generation.
//!
//! The cells are hashed at regular samples, spaced so that hashing takes about 3% of the stepping time. Two equal
//! hashes show a repeat. The schedule of samples restarts each time that a glider would have circled the torus, so the
//! commonest periods show at once. Any other period shows only at a common multiple with the spacing, which may be far
//! off. So now and then a "burst" hashes every generation for the length of one spacing: if the universe had repeated
//! by the burst's start, one of those hashes equals an earlier sample's. A run that reaches its generation limit always
//! ends with a burst.
//!
//! The cycle's first generation is then found by bisection, replaying from saved snapshots and comparing cells.

use std::time::Duration;

use gigalife_core::{Error, ErrorKind, Result, Topology, geometry::Edges, memory};
use gigalife_cpu::Snapshot;
use rustc_hash::FxHashMap;
use web_time::Instant;

use super::{ash::track::glider_lap, unless_cancelled};
use crate::{
    Universe,
    universe::timeline::{Budget, KeepGoing, Stop, Timeline, WORKING_COPIES},
};

/// The schedule of generations at which the cells are hashed restarts whenever gliders have circled the torus a whole
/// number of times, but at most once in this many generations. A restart interrupts the engine's usual batch of
/// generations, which makes it step even the tiles that it was skipping as unchanged.
const SHORTEST_LAP: u64 = 1500;

/// Hashing the cells at regular samples may take this fraction of the stepping time. So may bursts, the stretches in
/// which every generation is hashed.
const SAMPLE_SHARE: f64 = 0.03;
const BURST_SHARE: f64 = 0.03;

/// Hashing every generation for a while (a burst) is the only proof that the universe has not yet repeated. Bursts may
/// take this larger fraction of the stepping time while the caller holds output back for that proof.
const AWAITED_BURST_SHARE: f64 = 0.12;

/// After a snapshot of the cells is saved, the next waits for at least this fraction of the time spent stepping so far,
/// even if snapshots are cheap. Replaying from the nearest snapshot then takes about the same fraction of the run.
const SNAPSHOT_INTERVAL: f64 = 0.03;

/// The memory for snapshots. It allows many small ones, since the search for a long cycle's first generation may have
/// to go back well before the generation at which the cycle was detected.
const TIMELINE_BUDGET: Budget = Budget { bytes: 256 << 20, largest_copy: u128::MAX };

/// Stepping one generation at a time keeps an engine from skipping unchanged tiles, so each such step costs about as
/// much as this many generations of a normal run.
const SINGLE_STEP_COST: u32 = 8;

/// How a whole universe repeats, from [`Universe::advance_until_stable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cycle {
    /// The least number of generations after which the same cells recur.
    pub period: u64,
    /// The first generation of the cycle. It is `None` if the search began past generation 0 with the universe already
    /// in its cycle, since the cycle may then have begun at any earlier generation.
    pub stable_from: Option<u64>,
}

/// How much output the caller is holding back. A run must print nothing past the end of its first cycle, but a repeat
/// is noticed late. So output waits until hashing every generation for a while (a burst) proves that the universe had
/// not yet repeated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Backlog {
    Empty,
    Waiting,
    /// The caller can hold back little more output, so the check for a repeat must be made now, whatever it costs.
    Full,
}

/// The wall time spent so far on stepping, on hashing at regular intervals, and on stretches in which every generation
/// is hashed.
#[derive(Default)]
struct TimeSpent {
    stepping: Duration,
    sampling: Duration,
    in_bursts: Duration,
}

pub struct CycleDetector {
    pub backlog: Backlog,
    start: u64,
    /// For each hash of the cells seen so far, the first generation that had it.
    first_seen: FxHashMap<u64, u64>,
    last_sample: u64,
    timeline: Timeline,
    /// The generations between the regular hashes of the cells. It only grows, so no two hashes so far were further
    /// apart than this.
    spacing: u64,
    widest_spacing: u64,
    /// The generations after which every glider is back where it was on the torus. The schedule of hashes restarts
    /// after each lap, so that a cycle of that period is seen at once.
    lap: u64,
    /// The generation at which the current burst began, if one is under way. A burst hashes every generation.
    burst: Option<u64>,
    /// The universe is known not to have repeated by this generation.
    cleared: u64,
    last_observed: Instant,
    spent: TimeSpent,
}

async fn fingerprint(universe: &Universe) -> Result<u64> {
    // Under a B0 rule that flips the background, odd generations are stored inverted. Equal stored cells are then a
    // repeat only if the generations have the same parity.
    let parity = if universe.rule().alternates() { universe.generation() % 2 } else { 0 };
    Ok(universe.live_fingerprint().await? ^ parity)
}

/// Returns a number of generations after which every glider is back where it was. The commonest long period on a
/// wrapped grid divides this number.
fn lap_on(topology: Topology) -> u64 {
    let Some(grid) = topology.grid().filter(|_| topology.edges() != Edges::Dead) else { return u64::MAX };
    SHORTEST_LAP.next_multiple_of(glider_lap(grid))
}

pub async fn advance_until_stable(
    universe: &mut Universe,
    cap: u64,
    keep_going: KeepGoing<'_>,
) -> Result<Option<Cycle>> {
    let end = universe.generation().saturating_add(cap);
    universe.choose_engine_for_search(cap).await?;
    // Hashes of the cells from different engines cannot be compared, so the `auto` engine must not switch engines here.
    universe
        .on_one_engine(async |universe| {
            let mut detector = CycleDetector::new(universe, Some(end)).await?;
            loop {
                let stop = detector.next_stop().min(end);
                if !universe.advance_while(stop - universe.generation(), &mut *keep_going).await? {
                    return Ok(None);
                }
                if stop == end {
                    return detector.conclude(universe, keep_going).await;
                }
                let mut is_wanted = true;
                let mut ask = |generation| {
                    is_wanted = is_wanted && keep_going(generation);
                    is_wanted
                };
                let cycle = detector.observe(universe, &mut ask).await?;
                if cycle.is_some() || !is_wanted {
                    return Ok(cycle);
                }
            }
        })
        .await
}

impl CycleDetector {
    pub async fn new(universe: &Universe, cap: Option<u64>) -> Result<Self> {
        let copy = universe.snapshot_bytes().await;
        memory::require((WORKING_COPIES + 1) * copy, "waiting for the universe to repeat")?;
        let start = universe.generation();
        Ok(Self {
            backlog: Backlog::Empty,
            start,
            first_seen: [(fingerprint(universe).await?, start)].into_iter().collect(),
            last_sample: start,
            timeline: Timeline::starting_at(universe, TIMELINE_BUDGET).await?,
            // At first the cells are hashed after each of the engine's usual batches of generations. Stopping within a
            // batch would keep the engine from skipping unchanged tiles.
            spacing: universe.engine().abilities().stride,
            // A run that reaches its generation limit ends by hashing every generation, for as many generations as
            // `spacing`. To keep that cheap, the spacing may not pass the square root of the run's length.
            widest_spacing: cap.map_or(u64::MAX, |cap| (cap - start).isqrt()),
            lap: lap_on(universe.topology()),
            burst: None,
            cleared: start,
            last_observed: Instant::now(),
            spent: TimeSpent::default(),
        })
    }

    /// The generation to which the caller should advance the universe before it next calls `observe`.
    pub fn next_stop(&self) -> u64 {
        let into_lap = (self.last_sample - self.start) % self.lap;
        let gap = (self.spacing - into_lap % self.spacing).min(self.lap - into_lap);
        self.last_sample.saturating_add(if self.burst.is_some() { 1 } else { gap })
    }

    pub fn cleared(&self) -> u64 {
        self.cleared
    }

    /// Hashes the cells. If the hash shows that the universe has repeated, rewinds it to the end of its first cycle and
    /// returns that cycle.
    pub async fn observe(&mut self, universe: &mut Universe, keep_going: KeepGoing<'_>) -> Result<Option<Cycle>> {
        let (stepped, started) = (self.last_observed.elapsed(), Instant::now());
        if let Some(repeat) = self.sample(universe).await? {
            return rewinding(universe, async |universe| {
                self.locate_cycle(universe, repeat, keep_going).await.map(Some)
            })
            .await;
        }
        let (now, sampling) = (universe.generation(), started.elapsed());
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
            self.timeline.advanced(universe, self.spent.stepping.mul_f64(SNAPSHOT_INTERVAL)).await?;
        }
        self.last_observed = Instant::now();
        Ok(None)
    }

    /// Starts a burst, a stretch in which every generation is hashed, if one is due and affordable. If not, doubles the
    /// spacing between the regular hashes when they cost too much or the run has grown long.
    fn plan(&mut self, now: u64, stepped: Duration, sampling: Duration) {
        let (spent, elapsed) = (&self.spent, now - self.start);
        let single_step = (SINGLE_STEP_COST * spent.stepping).div_f64(elapsed.max(1) as f64);
        let burst_cost = (sampling + single_step).mul_f64(self.spacing as f64);
        let is_due = now - self.cleared >= (elapsed / 8).max(4 * self.spacing);
        let is_costly =
            sampling > stepped.mul_f64(SAMPLE_SHARE) && spent.sampling > spent.stepping.mul_f64(SAMPLE_SHARE);
        // Wider spacing between hashes stores fewer of them, but lengthens each stretch in which every generation must
        // be hashed. A spacing near the square root of the run's length keeps both costs small.
        let root = elapsed.isqrt();
        let affords = |share: f64| spent.in_bursts + burst_cost < spent.stepping.mul_f64(share);
        let bursts = match self.backlog {
            Backlog::Empty => is_due && affords(BURST_SHARE),
            Backlog::Waiting => affords(AWAITED_BURST_SHARE),
            Backlog::Full => true,
        };
        if bursts {
            self.burst = Some(now);
        } else if 2 * self.spacing <= self.widest_spacing.min(if is_costly { 4 * root } else { root / 2 }) {
            self.spacing *= 2;
        }
    }

    /// Decides whether the universe has repeated by the cap, the run's last generation, which it has just reached. If
    /// it has not repeated, the universe is left at the cap.
    pub async fn conclude(&mut self, universe: &mut Universe, keep_going: KeepGoing<'_>) -> Result<Option<Cycle>> {
        let cap = universe.generation();
        rewinding(universe, async |universe| {
            for past in 0..=self.spacing.min(cap - self.start) {
                let generation = universe.generation_after(past.min(1))?;
                match self.timeline.seek(universe, generation, keep_going).await {
                    // A universe that had repeated would only revisit earlier states, and none of those hit a limit
                    // such as that on memory. So hitting a limit now shows that it has not repeated.
                    Err(Stop::Failed(error)) if error.kind() == ErrorKind::Limit => break,
                    outcome => outcome?,
                }
                if let Some(repeat) = self.sample(universe).await? {
                    let cycle = self.locate_cycle(universe, repeat, keep_going).await?;
                    return Ok((universe.generation() <= cap).then_some(cycle));
                }
            }
            Ok(None)
        })
        .await
    }

    /// Rewinds by one generation a universe that is at the end of its first cycle.
    pub async fn step_back(&mut self, universe: &mut Universe) -> Result<()> {
        let now = universe.generation();
        unless_cancelled(self.timeline.seek(universe, now - 1, &mut |_| true).await).map(drop)
    }

    async fn sample(&mut self, universe: &Universe) -> Result<Option<Repeat>> {
        let (later, hash) = (universe.generation(), fingerprint(universe).await?);
        let earlier = *self.first_seen.entry(hash).or_insert(later);
        Ok((earlier < later).then_some(Repeat { earlier, later, hash }))
    }

    /// Finds the cycle's least period and first generation, and leaves the universe at the end of its first cycle.
    async fn locate_cycle(
        &mut self,
        universe: &mut Universe,
        repeat: Repeat,
        keep_going: KeepGoing<'_>,
    ) -> Result<Cycle, Stop> {
        let period = self.least_period(universe, repeat, keep_going).await?;
        let (mut inside, mut reach) = (repeat.earlier, self.spacing);
        loop {
            let earliest = self.cleared.saturating_sub(period - 1).max(self.timeline.start());
            // The search for the cycle's first generation goes back in growing steps, because a cycle seldom starts
            // long before it is seen, and early generations are slow to replay.
            let tried = inside.saturating_sub(reach).max(earliest.midpoint(inside)).min(inside);
            reach = reach.saturating_mul(4);
            let ([first, second], are_equal) = self.a_period_apart(universe, tried, period, keep_going).await?;
            match (are_equal, earliest >= tried) {
                (true, true) => {
                    // If the search began inside the cycle, the cycle may have begun earlier, unless the search began
                    // at generation 0.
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

    /// Returns snapshots of `generation` and of one period later, and whether their live cells are the same.
    async fn a_period_apart(
        &mut self,
        universe: &mut Universe,
        generation: u64,
        period: u64,
        keep_going: KeepGoing<'_>,
    ) -> Result<([Snapshot; 2], bool), Stop> {
        self.timeline.seek(universe, generation, keep_going).await?;
        let (first, live) = (universe.snapshot().await?, universe.live_cells_apart().await?);
        self.timeline.seek(universe, generation + period, keep_going).await?;
        let second = universe.snapshot().await?;
        let are_equal = if live.is_some() { live == universe.live_cells_apart().await? } else { first == second };
        Ok(([first, second], are_equal))
    }

    /// Returns the cycle's least period, given two generations whose cells have the same hash. The period divides the
    /// gap between them.
    async fn least_period(
        &mut self,
        universe: &mut Universe,
        repeat: Repeat,
        keep_going: KeepGoing<'_>,
    ) -> Result<u64, Stop> {
        let mut period = repeat.later - repeat.earlier;
        for prime in prime_factors(period) {
            while period.is_multiple_of(prime) {
                // `period / prime` is also a period if generation `behind` has the hash that repeated. Generation
                // `ahead` is a whole number of periods later and has the same cells, so whichever is quicker to reach
                // is tested.
                let behind = repeat.earlier + period / prime;
                let periods = universe.generation().saturating_sub(behind).div_ceil(period);
                let ahead = behind.checked_add(periods * period).unwrap_or(behind);
                let nearer = std::cmp::min_by_key(behind, ahead, |&target| self.timeline.distance(universe, target));
                self.timeline.seek(universe, nearer, keep_going).await?;
                if fingerprint(universe).await? != repeat.hash {
                    break;
                }
                period /= prime;
            }
        }
        Ok(period)
    }
}

/// Returns the distinct prime factors of `number`, the greatest first.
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

/// Two generations whose cells have the same hash.
#[derive(Clone, Copy)]
struct Repeat {
    earlier: u64,
    later: u64,
    hash: u64,
}

/// Runs `search`, and restores the universe's cells and generation unless the search finds a cycle.
async fn rewinding(
    universe: &mut Universe,
    search: impl AsyncFnOnce(&mut Universe) -> Result<Option<Cycle>, Stop>,
) -> Result<Option<Cycle>> {
    let (generation, cells) = (universe.generation(), universe.snapshot().await?);
    let outcome = unless_cancelled(search(universe).await).map(Option::flatten);
    if !matches!(outcome, Ok(Some(_))) {
        universe.restore(&cells, generation).await?;
    }
    outcome
}

fn collision() -> Stop {
    Error::limit("two different generations had the same 64-bit fingerprint; run again from a later one").into()
}
