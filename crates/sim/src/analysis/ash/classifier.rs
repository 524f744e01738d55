//! Runs a cluster of nearby cells alone to see whether it repeats, and caches which objects it is made of.

use std::sync::Arc;

use gigalife_core::{
    Point, Rect, Result, Rule,
    format::apgcode::{Orientation, ShortestCode},
};
use gigalife_cpu::small_plane::SmallPlane;
use rustc_hash::FxHashMap;

use super::{
    neighbourhood::Neighbourhood,
    plane::Plane,
    split::{Phases, split},
    track::Track,
};
use crate::analysis::symmetries::symmetries;

/// The cache of clusters already classified is emptied when it holds this many cells, which take about 40 MiB.
const MOST_REMEMBERED_CELLS: usize = 1 << 20;

/// A cluster's population times its period may be at most this, which bounds the time and memory to classify it.
const MOST_CELL_GENERATIONS: u64 = 1 << 20;

/// A cluster that reaches further than this from its first cell is not classified, because the cache's keys store each
/// cell's offset in 16 bits for each axis.
const LONGEST_SIDE: i64 = i16::MAX as i64;

/// A still life, an oscillator or a spaceship that cannot be split into smaller ones. Its positions are relative to the
/// first cell of the cluster in which it was found.
pub struct Object {
    pub apgcode: Arc<str>,
    /// The object's cells, in reading order.
    pub cells: Vec<Point>,
    pub track: Track,
    pub has_steady_population: bool,
}

/// A cluster of nearby cells that repeats, and the objects in it. Positions are relative to the cluster's first cell.
pub struct PeriodicCluster {
    pub track: Track,
    pub objects: Vec<Object>,
}

enum Verdict {
    Repeats(Arc<PeriodicCluster>),
    DoesNotRepeatWithin(u64),
}

pub struct Classifier<P = SmallPlane> {
    rule: Rule,
    neighbourhood: Neighbourhood,
    orientations: Vec<Orientation>,
    plane: P,
    /// The result for each cluster already classified. A key lists the cells' offsets, after the generation's parity,
    /// which matters only under a B0 rule that flips the background in every generation.
    known: FxHashMap<Box<[u32]>, Verdict>,
    remembered_cells: usize,
    key: Vec<u32>,
}

impl<P: Plane> Classifier<P> {
    pub fn new(rule: Rule, plane: P) -> Self {
        let orientations = symmetries(rule);
        Self {
            rule,
            neighbourhood: Neighbourhood::of(rule),
            orientations,
            plane,
            known: FxHashMap::default(),
            remembered_cells: 0,
            key: Vec::new(),
        }
    }

    /// Returns the objects that `cells` form, if they recur within `longest_period`. `cells` must be in reading order.
    pub fn classify(&mut self, cells: &[Point], generation: u64, longest_period: u64) -> Option<Arc<PeriodicCluster>> {
        let (first, parity) = (*cells.first()?, if self.rule.alternates() { generation % 2 } else { 0 });
        self.key.clear();
        self.key.push(parity as u32);
        for offset in offsets(cells) {
            if offset.x.abs().max(offset.y) > LONGEST_SIDE {
                return None;
            }
            self.key.push((offset.y as u32) << 16 | u32::from(offset.x as u16));
        }
        match self.known.get(&self.key[..]) {
            Some(Verdict::Repeats(found)) => return (found.track.period <= longest_period).then(|| found.clone()),
            Some(&Verdict::DoesNotRepeatWithin(tried)) if tried >= longest_period => return None,
            _ => {}
        }

        let cells: Vec<Point> = cells.iter().map(|cell| cell.moved(-first.x, -first.y)).collect();
        let period = self.period_of(&cells, parity, longest_period);
        let found = period.and_then(|period| self.describe(&cells, parity, period)).map(Arc::new);
        self.remembered_cells += self.key.len();
        if self.remembered_cells > MOST_REMEMBERED_CELLS {
            self.known.clear();
            self.remembered_cells = self.key.len();
        }
        let verdict = found.clone().map_or(Verdict::DoesNotRepeatWithin(longest_period), Verdict::Repeats);
        self.known.insert(self.key[..].into(), verdict);
        found
    }

    /// Returns what `cells` become when they run alone for one pass, which is 8 generations.
    pub fn after_one_pass(&mut self, cells: &[Point], generation: u64) -> Vec<Point> {
        self.plane.start(cells, generation);
        self.plane.pass();
        self.plane.cells()
    }

    pub fn check(&mut self) -> Result<()> {
        self.plane.check()
    }

    fn period_of(&mut self, cells: &[Point], parity: u64, longest: u64) -> Option<u64> {
        self.plane.start(cells, parity);
        let most_cells = 8 * cells.len() as u64 + 256;
        // A pattern that falls into a cycle without its starting cells will never return to them. `later` keeps the
        // cells of a recent generation, so that this is noticed and the search can stop early.
        let mut later: Vec<Point> = Vec::new();
        for period in 1..=longest.min(MOST_CELL_GENERATIONS / cells.len() as u64) {
            self.plane.step();
            let population = self.plane.population();
            if population == 0 || population > most_cells {
                return None;
            }
            if self.rule.alternates() && period % 2 == 1 {
                continue;
            }
            let is_kept = period >= 8 && period.is_power_of_two();
            if is_kept || [cells.len(), later.len()].contains(&(population as usize)) {
                let now = self.plane.cells();
                if offsets(&now).eq(offsets(cells)) {
                    return Some(period);
                } else if offsets(&now).eq(offsets(&later)) {
                    return None;
                } else if is_kept {
                    later = now;
                }
            }
        }
        None
    }

    /// Splits cells of a known period into objects. Returns `None` only if the engine that steps them has failed.
    fn describe(&mut self, cells: &[Point], parity: u64, period: u64) -> Option<PeriodicCluster> {
        self.plane.start(cells, parity);
        let mut phases = vec![cells.to_vec()];
        for _ in 0..period {
            self.plane.step();
            phases.push(self.plane.cells());
        }
        if !offsets(&phases[period as usize]).eq(offsets(cells)) || phases.iter().any(Vec::is_empty) {
            return None;
        }
        let parts = split(&phases, &self.neighbourhood, self.rule.range(), parity);
        let objects = parts.into_iter().map(|part| self.object(part, parity)).collect();
        Some(PeriodicCluster { track: track_of(&phases), objects })
    }

    /// Works out the period, apgcode and path of one object, given its cells in each generation of the period of the
    /// cluster that it came from. The object's own period may be shorter.
    fn object(&self, mut phases: Phases, parity: u64) -> Object {
        let stride = if self.rule.alternates() { 2 } else { 1 };
        let repeats = |&period: &usize| offsets(&phases[period]).eq(offsets(&phases[0]));
        let period = (stride..phases.len()).step_by(stride).find(repeats).unwrap_or(phases.len() - 1);
        phases.truncate(period + 1);

        let (track, population) = (track_of(&phases), phases[0].len());
        let mut code = ShortestCode::among(&self.orientations);
        // An apgcode stands for cells at generation 0. Under a B0 rule that flips the background, odd generations are
        // stored inverted, so only the even ones may give the code.
        phases[parity as usize..period].iter().step_by(stride).for_each(|cells| code.add_phase(cells));
        Object {
            apgcode: code.finish(track.period, population as u64, track.moves()).into(),
            has_steady_population: phases.iter().all(|cells| cells.len() == population),
            cells: phases.swap_remove(0),
            track,
        }
    }
}

/// Returns each cell's offset from the first cell.
fn offsets(cells: &[Point]) -> impl Iterator<Item = Point> {
    cells.iter().map(|cell| cell.moved(-cells[0].x, -cells[0].y))
}

fn track_of(phases: &Phases) -> Track {
    let (first, last) = (phases[0][0], phases[phases.len() - 1][0]);
    let bounds = Rect::around(phases.iter().flatten().copied()).expect("no phase is empty");
    Track { bounds, period: phases.len() as u64 - 1, displacement: last.moved(-first.x, -first.y) }
}
