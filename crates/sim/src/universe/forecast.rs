//! Predicts which engine will be fastest, from facts that the caller gathers.
//!
//! A card is far faster on a busy universe, but takes most of a second to start, and has a fixed cost for each batch of
//! generations. The speeds assumed here only decide what is worth trying. Once a card has run, its measured speed
//! replaces the guess. Times are in seconds.

use std::time::Duration;

use gigalife_core::{
    Rect, Rule, Topology,
    cells::tree::{SquareSummary, Tree},
    rule::general::Compiled,
};
use gigalife_cpu::Engine;

/// The seconds needed to compile the kernels, and the further seconds to load the drivers and open a card. These and
/// the card's other figures are guesses for a middling discrete card, since none has been measured.
const COMPILING: f64 = 0.3;
const OPENING: f64 = 0.4;

/// The cell updates a second that a card makes under Life.
const CARD_RATE: f64 = 3e12;

/// The least time in seconds that a card takes for one batch of generations, however few the cells, and the time lost
/// whenever it stops so that the host can look at the cells.
const CARD_PASS: f64 = 15e-6;
const CARD_STOP: f64 = 200e-6;

/// The generations that a card usually steps in one dispatch.
const CARD_DEPTH: u64 = 12;

/// The cell updates a second that one CPU thread makes under Life with AVX2. Threads beyond `MOST_THREADS` add no
/// speed, since memory bandwidth is then the limit.
const THREAD_RATE: f64 = 1e11;
const MOST_THREADS: usize = 16;

/// The cells that are copied between a card and the host in a second, if each takes one bit.
const COPY_RATE: f64 = 2e9;

/// A rule table or a long-range rule costs about this many times as much for each cell as Life does.
const TABLE_WEIGHT: f64 = 32.0;

/// A move between the CPU and the GPU is considered only if it is expected to make stepping this many times as fast.
const MARGIN: f64 = 1.5;

/// The seconds that it takes to time the CPU on a copy of the cells, not counting the copying.
const TRIAL: f64 = 0.06;

/// If HashLife can run the pattern, no GPU is opened until the run has lasted this many seconds. HashLife has been
/// tried by then, and may have finished the run.
const TREE_FIRST: f64 = 0.15;

/// A universe of this many cells starts straight on the GPU, since loading it on the CPU and then copying it would take
/// about as long as starting the GPU. If the drivers are already loaded and have listed a card, the GPU starts sooner,
/// and the lower threshold applies.
const LARGE: u128 = 1 << 28;
const LARGE_IF_LISTED: u128 = 1 << 24;

/// On the plane, the GPU engine stores the whole rectangle around a pattern. `auto` avoids the GPU once that rectangle
/// has this many cells, and no more than one part in `EMPTINESS` of it is occupied.
const WIDE: u128 = 1 << 30;
const EMPTINESS: u128 = 32;

/// A search for a cycle is assumed to take `SETTLING` generations, in which a small soup settles, or
/// `SETTLING_PER_SIDE` times the grid's side if that is more. A glider takes 4 times the side to cross a torus, and the
/// last gliders of a soup go round many times before they hit something.
const SETTLING: u64 = 10_000;
const SETTLING_PER_SIDE: u64 = 32;

/// `auto` loads a quadtree straight into HashLife if it has more tiles than this, and each distinct tile occurs more
/// than `FEWEST_REPEATS` times on average.
const QUICKLY_FLATTENED: u64 = 1 << 13;
const FEWEST_REPEATS: u64 = 4;

pub fn suits_hashlife(tree: &Tree) -> bool {
    tree.root_summary().tiles > QUICKLY_FLATTENED.max(FEWEST_REPEATS * tree.distinct_tiles())
}

/// What is known about the machine's best adapter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hardware {
    /// The drivers have not been loaded.
    Unknown,
    /// There is no adapter, or only a software one, which runs shaders on the CPU more slowly than the `cpu` engine.
    NoCard,
    /// The drivers have listed a real card, which may not have been opened yet.
    Card,
}

/// How much of a universe is occupied, which decides whether a GPU suits it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    /// The number of cells, live or dead, in the occupied tiles.
    pub cells: u128,
    /// The area of the rectangle around the occupied tiles. It is 0 on a finite grid, which a GPU stores whole in any
    /// case.
    pub span: u128,
}

impl Load {
    /// A value that looks so sparse that `auto` never chooses the GPU for it.
    pub const UNSUITED: Self = Self { cells: 0, span: u128::MAX };

    /// Measures a pattern whose cells lie in these rectangles. Each counts as at least one tile of 64×64 cells.
    pub fn of(parts: &[Rect], is_grid: bool) -> Self {
        let bounds = parts.iter().copied().reduce(|a, b| a.union(b)).filter(|_| !is_grid);
        let cells = parts.iter().map(|part| part.area().max(4096)).fold(0, u128::saturating_add);
        Self { cells, span: bounds.map_or(0, |bounds| bounds.area()) }
    }

    /// The occupancy to assume when the cells are not known: a grid is likely to be filled, and the plane is not.
    pub fn unknown(topology: Topology) -> Self {
        Self::of(topology.grid().as_slice(), true)
    }

    pub fn of_tree(tree: &SquareSummary, is_grid: bool) -> Self {
        Self { cells: 4096 * u128::from(tree.tiles), ..Self::of(tree.bounds().as_slice(), is_grid) }
    }

    pub fn is_mostly_empty(self) -> bool {
        self.span >= WIDE && self.span / EMPTINESS >= self.cells
    }
}

/// The properties of a rule that decide how long it takes to step and to copy its cells.
#[derive(Clone, Copy, Debug)]
pub struct RuleCost {
    planes: f64,
    /// Whether the rule is a rule table or has a long range. A GPU then steps only one generation in a dispatch,
    /// slowly.
    is_table_or_long_range: bool,
}

impl RuleCost {
    pub fn of(rule: Rule) -> Self {
        let is_table_or_long_range =
            rule.general().is_some_and(|general| !matches!(general.compiled(), Ok(Compiled::Gated(_))));
        Self { planes: rule.planes() as f64, is_table_or_long_range }
    }

    fn weight(self) -> f64 {
        if self.is_table_or_long_range { TABLE_WEIGHT } else { self.planes }
    }

    /// The time to copy these cells between a card and the host.
    pub fn copying(self, load: Load) -> Duration {
        Duration::try_from_secs_f64(load.cells as f64 * self.planes / COPY_RATE).unwrap_or(Duration::MAX)
    }

    fn time_on_host(self, cells: f64, threads: usize) -> f64 {
        cells * self.weight() / (THREAD_RATE * threads.min(MOST_THREADS) as f64)
    }
}

impl Hardware {
    fn starting(self) -> f64 {
        match self {
            Self::Unknown => OPENING + COMPILING,
            Self::NoCard => f64::INFINITY,
            Self::Card => COMPILING,
        }
    }

    /// Whether a new universe should start on a card, if there proves to be one.
    pub fn is_worth_starting_on(self, load: Load) -> bool {
        let least = if self == Self::Card { LARGE_IF_LISTED } else { LARGE };
        self != Self::NoCard && load.cells >= least && !load.is_mostly_empty()
    }

    /// Whether a GPU is worth starting for a search for a cycle, which runs for up to `cap` generations on one engine.
    pub fn is_worth_settling_on(self, load: Load, rule: RuleCost, threads: usize, cap: u64) -> bool {
        let expected = SETTLING.max(SETTLING_PER_SIDE.saturating_mul(load.cells.isqrt() as u64));
        let on_host = rule.time_on_host(load.cells as f64, threads) * cap.min(expected) as f64;
        on_host > self.starting() + rule.copying(load).as_secs_f64()
    }
}

/// What is known about a run that is under way, from which `auto` chooses between the CPU and the GPU.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    /// The engine in use.
    pub leader: Engine,
    pub hardware: Hardware,
    /// Whether the GPU is ready to take the cells: its device is open, and its kernels are compiled.
    pub is_card_ready: bool,
    /// Whether the user has asked for the GPU.
    pub keeps_to_gpu: bool,
    /// Whether a window draws on the same GPU that steps the cells. Its pictures then cost far less than with a CPU
    /// engine.
    pub is_drawn_on_card: bool,
    pub may_use_tree: bool,
    pub threads: usize,
    pub rule: RuleCost,
    pub load: Load,
    /// The number of cells that have lately been stepped in each generation, leaving out the settled regions that are
    /// skipped.
    pub awake: f64,
    /// The time that the engine in use has lately taken for a generation.
    pub generation_time: f64,
    /// The seconds that a generation took on the GPU and on the CPU, when each was last measured.
    pub measured_on_card: Option<f64>,
    pub measured_on_host: Option<f64>,
    /// The time for which the engine in use has stepped.
    pub spent: f64,
    /// The generations that are known to be still to come.
    pub remaining: u64,
    /// The generations between two population counts, and between two returns to the caller. Each makes a GPU less
    /// efficient.
    pub between_counts: u64,
    pub between_stops: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advice {
    Stay,
    /// Open the GPU and compile its kernels in the background, while the CPU goes on stepping.
    PrepareCard,
    MoveToCard,
    /// Time the CPU on a copy of the cells, to see whether it is faster than the GPU.
    TryHost,
    LeaveCard,
}

impl Facts {
    pub fn advice(&self) -> Advice {
        if self.leader == Engine::Gpu { self.advice_on_card() } else { self.advice_on_host() }
    }

    fn advice_on_host(&self) -> Advice {
        if self.hardware == Hardware::NoCard || self.load.is_mostly_empty() {
            return Advice::Stay;
        }
        let depth = if self.rule.is_table_or_long_range { 1 } else { CARD_DEPTH.min(self.between_counts) };
        let assumed = self.awake * self.rule.weight() / CARD_RATE
            + CARD_PASS / depth as f64
            + CARD_STOP / self.between_stops as f64;
        let gain = self.gain(self.measured_on_card.unwrap_or(assumed));
        if self.is_card_ready && gain > 0.0 {
            Advice::MoveToCard
        } else if gain > self.hardware.starting() && (!self.may_use_tree || self.spent >= TREE_FIRST) {
            Advice::PrepareCard
        } else {
            Advice::Stay
        }
    }

    fn advice_on_card(&self) -> Advice {
        if self.load.is_mostly_empty() {
            return Advice::LeaveCard;
        }
        if self.keeps_to_gpu {
            return Advice::Stay;
        }
        let assumed = self.rule.time_on_host(self.awake, self.threads);
        // The CPU may have been timed when far more cells were active, so the estimate is used if it is the faster
        // figure.
        let on_host = self.measured_on_host.map_or(assumed, |measured| measured.min(assumed));
        if self.gain(on_host) > TRIAL && !self.is_drawn_on_card { Advice::TryHost } else { Advice::Stay }
    }

    /// The seconds that would be saved over the rest of the run by moving to an engine that takes `generation_time` for
    /// a generation, less the time to copy the cells.
    fn gain(&self, generation_time: f64) -> f64 {
        if MARGIN * generation_time > self.generation_time {
            return 0.0;
        }
        // HashLife speeds up as it goes, so its present speed is not extrapolated over the remaining generations.
        let remaining = if self.leader == Engine::HashLife { 0 } else { self.remaining };
        // A caller that advances in many short runs gives no total, so it is assumed to go on for as long again as it
        // has.
        let to_come = (remaining as f64 * self.generation_time).max(self.spent);
        to_come * (1.0 - generation_time / self.generation_time) - self.rule.copying(self.load).as_secs_f64()
    }
}

#[cfg(test)]
mod tests {
    use super::{Advice::*, *};

    fn filled(side: u128) -> Load {
        Load { cells: side * side, span: 0 }
    }

    /// The facts for a fresh soup on a torus, after its first 20 ms on two CPU threads.
    fn soup(side: u128, remaining: u64) -> Facts {
        Facts {
            leader: Engine::Cpu,
            hardware: Hardware::Unknown,
            is_card_ready: false,
            keeps_to_gpu: false,
            is_drawn_on_card: false,
            may_use_tree: false,
            threads: 2,
            rule: RuleCost::of(Rule::life()),
            load: filled(side),
            awake: (side * side) as f64,
            generation_time: (side * side) as f64 / 2e11,
            measured_on_card: None,
            measured_on_host: None,
            spent: 0.02,
            remaining,
            between_counts: u64::MAX,
            between_stops: remaining.max(1),
        }
    }

    fn on_card(side: u128) -> Facts {
        let generation_time = (side * side) as f64 / 1e13;
        Facts { leader: Engine::Gpu, hardware: Hardware::Card, generation_time, ..soup(side, 1 << 30) }
    }

    #[test]
    fn only_a_large_and_busy_universe_starts_on_a_card() {
        let starts = |hardware: Hardware| [256, 4096, 16384].map(|side| hardware.is_worth_starting_on(filled(side)));
        assert_eq!(starts(Hardware::Unknown), [false, false, true]);
        assert_eq!(starts(Hardware::Card), [false, true, true]);
        assert_eq!(starts(Hardware::NoCard), [false; 3]);
        let on_plane = |span| Hardware::Card.is_worth_starting_on(Load { span, ..filled(32768) });
        assert_eq!([1 << 30, 1 << 40].map(on_plane), [true, false]);
    }

    #[test]
    fn a_short_or_small_run_opens_no_card() {
        assert_eq!([1000, 100_000].map(|generations| soup(4096, generations).advice()), [Stay, PrepareCard]);
        assert_eq!(soup(256, 1 << 40).advice(), Stay);
        assert_eq!(Facts { hardware: Hardware::NoCard, ..soup(4096, 1 << 40) }.advice(), Stay);
        // The grid is large, but nearly all of it has settled and is skipped, so the CPU is fast enough.
        assert_eq!(Facts { awake: 1e5, generation_time: 1e-6, ..soup(8192, 1 << 40) }.advice(), Stay);
    }

    #[test]
    fn many_short_runs_add_up_unless_their_stops_would_starve_the_card() {
        let after = |spent, between_stops| Facts { spent, between_stops, ..soup(4096, 0) }.advice();
        assert_eq!([after(0.3, 100), after(2.0, 100), after(2.0, 1)], [Stay, PrepareCard, Stay]);
        assert_eq!(Facts { between_counts: 1, ..soup(2048, 1 << 30) }.advice(), Stay);
    }

    #[test]
    fn a_ready_card_is_taken_unless_it_was_slow_or_the_run_is_nearly_over() {
        let ready = |remaining| Facts { hardware: Hardware::Card, is_card_ready: true, ..soup(8192, remaining) };
        assert_eq!([10, 1000].map(|remaining| ready(remaining).advice()), [Stay, MoveToCard]);
        assert_eq!(Facts { measured_on_card: Some(1e-3), ..ready(1 << 30) }.advice(), Stay);
        // The built-in estimate makes a GPU no faster than this CPU, but a measured GPU speed overrules the estimate.
        let strong_cpu = |measured_on_card| Facts { generation_time: 2e-5, measured_on_card, ..ready(1 << 30) };
        assert_eq!([None, Some(2e-6)].map(|measured| strong_cpu(measured).advice()), [Stay, MoveToCard]);
    }

    #[test]
    fn on_the_plane_hashlife_is_tried_first_and_gliders_keep_off_the_card() {
        let plane = |spent| Facts { leader: Engine::Sparse, may_use_tree: true, spent, ..soup(4096, 1 << 30) };
        assert_eq!([0.02, 0.2].map(|spent| plane(spent).advice()), [Stay, PrepareCard]);
        let scattered = Load { span: 1 << 34, ..filled(4096) };
        assert_eq!(Facts { load: scattered, ..plane(0.2) }.advice(), Stay);
        assert_eq!(Facts { load: scattered, keeps_to_gpu: true, ..on_card(4096) }.advice(), LeaveCard);
        let tree = |spent| Facts { leader: Engine::HashLife, ..plane(spent) }.advice();
        assert_eq!([0.2, 5.0].map(tree), [Stay, PrepareCard]);
    }

    #[test]
    fn a_busy_card_gives_no_trial_and_an_idle_or_weak_one_does() {
        assert_eq!(Facts { threads: 128, ..on_card(65536) }.advice(), Stay);
        assert_eq!(Facts { awake: 0.0, ..on_card(4096) }.advice(), TryHost);
        assert_eq!(Facts { awake: 0.0, is_drawn_on_card: true, ..on_card(4096) }.advice(), Stay);
        assert_eq!(Facts { generation_time: 1e-3, ..on_card(4096) }.advice(), TryHost);
    }

    #[test]
    fn a_user_who_asks_for_the_gpu_keeps_it() {
        assert_eq!(Facts { keeps_to_gpu: true, awake: 0.0, ..on_card(4096) }.advice(), Stay);
    }

    #[test]
    fn a_search_for_a_repeat_takes_the_card_for_a_medium_or_large_grid() {
        let life = RuleCost::of(Rule::life());
        let takes = |side, cap| Hardware::Unknown.is_worth_settling_on(filled(side), life, 2, cap);
        assert_eq!([takes(1024, u64::MAX), takes(8192, u64::MAX), takes(8192, 100)], [false, true, false]);
        let with_many_threads = |side| Hardware::Unknown.is_worth_settling_on(filled(side), life, 64, 10_000_000);
        assert_eq!([2048, 4096, 8192].map(with_many_threads), [false, true, true]);
    }

    /// Simulates a run that follows `auto`'s advice, with a GPU that needs 0.6 s to start. Returns the time of the
    /// whole run, and the time that the better of the two engines would have taken alone.
    fn pretended_run(side: u128, generations: u64, card_rate: f64) -> (f64, f64) {
        const START: f64 = 0.6;
        let mut facts = soup(side, generations);
        let (on_host, on_card) = (facts.generation_time, facts.awake / card_rate + 2e-6);
        let best = (generations as f64 * on_host).min(START + generations as f64 * on_card);
        if facts.hardware.is_worth_starting_on(facts.load) {
            return (START + generations as f64 * on_card, best);
        }
        let (mut now, mut ready_at) = (0.0f64, None);
        while facts.remaining > 0 {
            let stepped = facts.remaining.min((0.02f64.max(now / 4.0) / on_host).ceil() as u64);
            now += stepped as f64 * on_host;
            (facts.remaining, facts.spent) = (facts.remaining - stepped, now);
            facts.is_card_ready = ready_at.is_some_and(|ready_at| now >= ready_at);
            match facts.advice() {
                PrepareCard => ready_at = ready_at.or(Some(now + START)),
                MoveToCard => {
                    let copying = facts.rule.copying(facts.load).as_secs_f64();
                    return (now + copying + facts.remaining as f64 * on_card, best);
                }
                _ => {}
            }
        }
        // A run that ends before the GPU is ready still has to wait for the thread that is starting it.
        (now.max(ready_at.unwrap_or(0.0)), best)
    }

    #[test]
    fn runs_of_any_length_come_close_to_the_better_engine() {
        for side in [64, 256, 1024, 2048, 4096, 8192] {
            for (power, card_rate) in (0..26).flat_map(|power| [1e12, 3e13].map(|rate| (power, rate))) {
                let (time, best) = pretended_run(side, 1 << power, card_rate);
                assert!(time <= 1.3 * best + 0.2, "{side}² to 2^{power} at {card_rate}: {time} s against {best} s");
            }
        }
    }
}
