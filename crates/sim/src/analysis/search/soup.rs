//! Runs one soup on the plane, until it is proved to be objects that never meet again.
//!
//! A periodic population proves nothing, and only decides when to attempt the proof. Every limit counts work, never
//! time, so a soup's outcome is the same on every machine.

use gigalife_core::{Point, Rect, Rule};
use gigalife_cpu::small_plane::{DEPTH, SmallPlane};
use num_integer::lcm;

use super::ships::LiftedShips;
use crate::analysis::{
    ash::{
        separator::{PlacedCluster, Separator},
        track::{Track, first_meeting},
    },
    growth_code::{GROWTH_GENERATIONS, linear_growth_code},
    populations::{PopulationPeriod, periodic_from},
};

/// A soup's population is counted after each pass of 8 generations. Each time that this many passes have been run, the
/// last `RECENT_PASSES` counts are searched for a period.
const PASSES_BETWEEN_TESTS: usize = 32;
const RECENT_PASSES: usize = 128;

/// At this generation, and at each doubling of it, a soup is tested for ash or growth even if it shows no short period.
const FIRST_CHECK: u64 = 8192;

/// A soup's ash is searched for periods up to this, or up to a 32nd of the soup's generation if that is more.
const LONGEST_PERIOD: u64 = 64;

/// No object in a soup's ash may be wider than this, plus the distance that it can travel in its period.
const WIDEST: u64 = 512;

/// A soup's growth counts as steady once it has lasted for this many passes of 8 generations, and for four of its
/// periods.
const STEADY_GROWTH_PASSES: usize = 512;

/// A soup is given up when it reaches this generation, when a tile has been advanced `MOST_TILE_PASSES` times in all
/// (under a second's work), or when more than `MOST_ACTIVE_TILES` tiles are changing.
pub const LAST_GENERATION: u64 = 1 << 18;
const MOST_TILE_PASSES: u64 = 1 << 21;
const MOST_ACTIVE_TILES: usize = 1024;

/// apgsearch's classes of growth, each with a threshold p. A soup falls in the first class for which the sum of its
/// populations up to time t grows at least as fast as t to the power p.
const GROWTH_CLASSES: [(f64, &str); 4] =
    [(2.9, "zz_QUADRATIC"), (2.1, "zz_EXPLOSIVE"), (1.65, "zz_LINEAR"), (1.15, "zz_REPLICATOR")];

/// apgsearch's class for a soup that neither settles nor grows.
pub const APERIODIC: &str = "PATHOLOGICAL";

pub enum Outcome {
    Ash {
        found: Vec<PlacedCluster>,
        settling: Settling,
    },
    /// The soup grows steadily, and has this `yl` apgcode.
    Grows(String),
    /// The soup reached a limit on generations or work without settling. The text is apgsearch's class for how it grew.
    GivenUp(&'static str),
}

/// When a soup's population began to repeat, to the nearest 8 generations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Settling {
    pub generation: u64,
    /// A number of generations after which the settled soup's population repeats. It need not be the least.
    pub lag: u64,
}

pub struct SoupRunner {
    plane: SmallPlane,
    ships: LiftedShips,
    separator: Separator,
    /// The soup's population at the start, and after every 8 generations.
    populations: Vec<u64>,
}

impl SoupRunner {
    /// Makes a runner that steps soups on copies of `plane`, which must be empty and must run `rule`.
    pub fn new(rule: Rule, plane: &SmallPlane) -> Self {
        let separator = Separator::new(rule, plane.clone(), plane.clone());
        Self { plane: plane.clone(), ships: LiftedShips::default(), separator, populations: Vec::new() }
    }

    fn start(&mut self, cells: &[Point]) {
        self.plane.clear(0);
        // The shift puts a 16×16 soup in the middle of a tile, so that at first few tiles need stepping.
        self.plane.flip(cells.iter().map(|cell| cell.moved(-8, -8)));
        self.ships.clear();
        self.populations.clear();
        self.populations.push(self.plane.population());
    }

    pub fn run(&mut self, cells: &[Point]) -> Outcome {
        self.start(cells);
        let (mut next_try, mut failures, mut ship_passes) = (0, 0, 0);
        loop {
            self.ships.pass(&mut self.plane, &mut self.separator.classifier);
            self.populations.push(self.plane.population() + self.ships.population());
            ship_passes += self.ships.count() as u64;

            let generation = self.plane.generation();
            let is_check = generation >= FIRST_CHECK && generation.is_power_of_two();
            let is_asleep = self.plane.tiles_changed() == 0;
            if is_check && let Some(code) = self.growth_code() {
                return Outcome::Grows(code);
            }
            if is_check && self.population_recurs() || generation >= next_try && (is_asleep || self.is_steady()) {
                match self.separate() {
                    Ok(found) => return Outcome::Ash { settling: self.settling(&found), found },
                    Err(wait) => next_try = generation + wait.max(DEPTH << failures.min(8)),
                }
                failures += 1;
            }
            // Moving an escaped spaceship by arithmetic costs about a sixteenth as much as stepping a tile for the same
            // generations.
            let work = self.plane.tiles_stepped() + ship_passes / 16;
            if generation >= LAST_GENERATION
                || work > MOST_TILE_PASSES
                || self.plane.tiles_changed() > MOST_ACTIVE_TILES
            {
                return self.growth_code().map_or_else(|| Outcome::GivenUp(self.growth_class()), Outcome::Grows);
            }
        }
    }

    /// Whether the latest population has occurred before, in the second half of the run. If it has not, the soup is
    /// still growing, and is not worth separating into objects.
    fn population_recurs(&self) -> bool {
        let (latest, earlier) = self.populations.split_last().unwrap_or((&0, &[]));
        earlier[earlier.len() / 2..].contains(latest)
    }

    fn is_steady(&self) -> bool {
        let recent = &self.populations[self.populations.len().saturating_sub(RECENT_PASSES)..];
        self.populations.len().is_multiple_of(PASSES_BETWEEN_TESTS)
            && PopulationPeriod::of(recent).is_some_and(|trend| trend.rise == 0)
    }

    /// Returns the soup's objects if it has become ash. If not, the error is the generations until two of its objects
    /// may collide, or 0 if some cells are still active.
    fn separate(&mut self) -> Result<Vec<PlacedCluster>, u64> {
        self.separator.plane.copy_from(&self.plane);
        let mut separation = self.separator.find_short_periods(Rect::PLANE, WIDEST);
        if separation.unresolved.iter().any(|cluster| cluster.cells.is_empty()) {
            return Err(0);
        }
        let longest_period = LONGEST_PERIOD.max(self.plane.generation() / 32).next_multiple_of(DEPTH);
        self.separator.find_long_periods(&mut separation, longest_period, WIDEST + longest_period);
        if !separation.unresolved.is_empty() {
            return Err(0);
        }
        let mut found = separation.found;
        found.extend(self.ships.found());
        let tracks: Vec<Track> = found.iter().map(|found| found.cluster.track.moved(found.origin)).collect();
        first_meeting(&tracks, 2).map_or(Ok(found), Err)
    }

    fn settling(&self, found: &[PlacedCluster]) -> Settling {
        let objects = found.iter().flat_map(|found| &found.cluster.objects);
        let periods = objects.filter(|object| !object.has_steady_population).map(|object| object.track.period);
        let lag = periods.fold(DEPTH, |lag, period| lcm(lag, period).min(LAST_GENERATION));
        Settling { generation: periodic_from(&self.populations, (lag / DEPTH) as usize) * DEPTH, lag }
    }

    /// Runs a soup again, to find the exact first generation from which its population repeats.
    pub fn lifespan(&mut self, cells: &[Point], settling: Settling) -> u64 {
        self.start(cells);
        while self.plane.generation() + DEPTH < settling.generation {
            self.plane.pass();
        }
        let start = self.plane.generation();
        let populations = populations_of(&mut self.plane, 2 * settling.lag as usize + LONGEST_PERIOD as usize);
        start + periodic_from(&populations, settling.lag as usize)
    }

    /// Returns apgsearch's `yl` code, if the soup has long grown steadily.
    fn growth_code(&mut self) -> Option<String> {
        let trend = PopulationPeriod::of(&self.populations)?;
        if trend.rise == 0 || trend.length < STEADY_GROWTH_PASSES.max(4 * trend.period) {
            return None;
        }
        // The `yl` code describes the growth alone, so oscillators whose population varies are removed first.
        self.separator.plane.copy_from(&self.plane);
        let separation = self.separator.find_short_periods(Rect::PLANE, WIDEST);
        let copy = &mut self.separator.plane;
        copy.copy_from(&self.plane);
        for found in &separation.found {
            let varying = found.cluster.objects.iter().filter(|object| !object.has_steady_population);
            varying.for_each(|object| copy.flip(found.cells_of(object)));
        }
        // `trend.period` was found in populations counted once in `DEPTH` generations, which may show only a divisor of
        // the true period, so it is doubled. `linear_growth_code` needs the populations of three whole periods.
        let generations = (3 * (2 * trend.period * DEPTH as usize + 1)).clamp(1024, GROWTH_GENERATIONS);
        linear_growth_code(&populations_of(copy, generations))
    }

    fn growth_class(&self) -> &'static str {
        let sum = |populations: &[u64]| populations.iter().sum::<u64>() as f64;
        let power = (sum(&self.populations) / sum(&self.populations[..self.populations.len() / 2])).log2();
        GROWTH_CLASSES.iter().find(|&&(least, _)| power >= least).map_or(APERIODIC, |&(_, class)| class)
    }
}

/// Steps the plane, and returns the populations of `generations` generations, starting with the present one.
fn populations_of(plane: &mut SmallPlane, generations: usize) -> Vec<u64> {
    let count_and_step = |_| {
        let population = plane.population();
        plane.step();
        population
    };
    (0..generations).map(count_and_step).collect()
}
