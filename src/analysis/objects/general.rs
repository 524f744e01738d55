//! Finds the objects under two-state rules that the small plane cannot run: longer ranges, and rule files.
//!
//! It takes one look, on the `sparse` engine, and a cluster that repeats alone is one object.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    LONGEST_PERIOD, WIDEST,
    classifier::{Object, Periodic},
    separator::{Found, Separation},
};
use crate::{
    Engine, Identity, PatternKind, Point, Rect, Result, Rule, Simulation,
    analysis::{identify::clusters, track::Track},
    cells::{Bitmap, Tiles},
    engine::small_plane::{Cluster, DEPTH},
};

const MOST_REMEMBERED: usize = 1 << 12;

pub struct GeneralSeparator {
    rule: Rule,
    /// By the cells' offsets from the first.
    known: FxHashMap<Vec<Point>, Identity>,
}

impl GeneralSeparator {
    pub fn new(rule: Rule) -> Self {
        Self { rule, known: FxHashMap::default() }
    }

    /// How far around a block the cells must be known.
    pub fn halo(&self) -> i64 {
        WIDEST as i64 + (DEPTH as i64 + 2) * self.rule.range()
    }

    pub fn separate(&mut self, cells: &Bitmap, block: Rect) -> Result<Separation> {
        let (mut copy, mut covered) = (self.start(cells.live_cells())?, Tiles::default());
        covered.or_bitmap(cells);
        for _ in 0..DEPTH {
            copy.advance(1)?;
            copy.copy_cells()?.live_words().for_each(|(start, word)| _ = covered.or_word(start, word));
        }
        let mut separation = Separation::default();
        for cluster in clusters(&covered, 2 * self.rule.range()) {
            let marks = cluster.iter().map(|&(cell, _)| cell);
            let Some(bounds) = Rect::around(marks.clone()).filter(|bounds| bounds.intersection(block).is_some()) else {
                continue;
            };
            let mut live: Vec<Point> = marks.filter(|&cell| cells.get(cell)).collect();
            live.sort_unstable();
            match self.classify(&live, bounds)? {
                Some(found) => separation.found.push(found),
                None => separation.doubtful.push(Cluster { bounds, cells: Vec::new() }),
            }
        }
        Ok(separation)
    }

    fn start(&self, cells: impl Iterator<Item = Point>) -> Result<Simulation> {
        Simulation::builder().cells(cells).rule(self.rule).engine(Engine::Sparse).threads(1).build()
    }

    fn classify(&mut self, cells: &[Point], bounds: Rect) -> Result<Option<Found>> {
        let Some(&origin) = cells.first().filter(|_| bounds.width().max(bounds.height()) <= WIDEST) else {
            return Ok(None);
        };
        let cells: Vec<Point> = cells.iter().map(|cell| cell.moved(-origin.x, -origin.y)).collect();
        if !self.known.contains_key(&cells) {
            if self.known.len() == MOST_REMEMBERED {
                self.known.clear();
            }
            let identity = self.start(cells.iter().copied())?.identify(LONGEST_PERIOD)?;
            self.known.insert(cells.clone(), identity);
        }
        let Identity {
            kind: PatternKind::StillLife | PatternKind::Oscillator | PatternKind::Spaceship,
            apgcode: Some(apgcode),
            period: Some(period),
            displacement: Some(displacement),
            ..
        } = self.known[&cells].clone()
        else {
            return Ok(None);
        };
        let track = Track { bounds: bounds.moved(-origin.x, -origin.y), period, displacement: displacement.into() };
        let objects = vec![Object { apgcode: apgcode.into(), cells, track, has_steady_population: period == 1 }];
        Ok(Some(Found { origin, cluster: Arc::new(Periodic { track, objects }) }))
    }
}
