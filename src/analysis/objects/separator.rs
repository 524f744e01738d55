//! Sorts the cells of a plane into clusters that repeat and clusters that do not.
//!
//! The plane runs on, and every cell that lives is marked. No cell sees two clusters of marks, so each runs as it
//! would alone for that long. A first look of one pass finds nearly everything. A longer one follows what is left,
//! and overrules the first: the blocks of a queen bee shuttle are no objects, though they look it for a while.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::classifier::{Classifier, Object, Periodic};
use crate::{
    Point, Rect, Rule,
    analysis::identify::clusters,
    engine::small_plane::{Cluster, DEPTH, SmallPlane, Stencil},
};

/// The longest period of something that is alone for the first look, but not for the second.
const LONGEST_PERIOD_IN_A_CROWD: u64 = 64;

/// A cluster that repeats, and its first cell.
pub struct Found {
    pub origin: Point,
    pub cluster: Arc<Periodic>,
}

impl Found {
    pub fn cells_of(&self, object: &Object) -> impl Iterator<Item = Point> + Clone {
        object.cells.iter().map(|cell| cell.moved(self.origin.x, self.origin.y))
    }
}

#[derive(Default)]
pub struct Separation {
    pub found: Vec<Found>,
    /// These have no cells if they are too wide.
    pub doubtful: Vec<Cluster>,
}

pub struct Separator {
    pub classifier: Classifier,
    /// The cells to separate. They are left some generations on.
    pub plane: SmallPlane,
    /// That of the cells to separate.
    generation: u64,
    first: Stencil,
    covered: Stencil,
    unvisited: Stencil,
}

impl Separator {
    /// With an empty plane of that rule.
    pub fn new(rule: Rule, plane: SmallPlane) -> Self {
        let [first, covered, unvisited] = Default::default();
        Self { classifier: Classifier::new(rule, plane.clone()), plane, generation: 0, first, covered, unvisited }
    }

    /// Finds what repeats within a pass, among the clusters that come into a zone.
    pub fn first_look(&mut self, zone: Rect, widest: u64) -> Separation {
        self.generation = self.plane.generation();
        self.plane.mark_cells(&mut self.first);
        self.plane.mark_cells(&mut self.covered);
        self.plane.record(1, &mut self.covered);
        self.unvisited.copy_from(&self.covered);
        let mut separation = Separation::default();
        for cluster in self.plane.take_clusters(&mut self.unvisited, zone, &self.first, widest) {
            match self.classify(&cluster.cells, DEPTH) {
                Some(found) => separation.found.push(found),
                None => separation.doubtful.push(cluster),
            }
        }
        separation
    }

    /// Follows the first look's doubtful clusters for a whole number of passes.
    pub fn second_look(&mut self, separation: &mut Separation, longest_period: u64, widest: u64) {
        let seeds: Vec<Point> =
            separation.doubtful.iter().filter_map(|cluster| cluster.cells.first().copied()).collect();
        if seeds.is_empty() {
            return;
        }
        self.plane.record(longest_period / DEPTH - 1, &mut self.covered);
        let (mut longer, mut taken) = (Vec::new(), FxHashSet::default());
        for seed in seeds {
            if let Some(cluster) = self.plane.take_cluster_at(&mut self.covered, seed, &self.first, widest)
                && let Some(found) = self.classify(&cluster.cells, longest_period)
            {
                longer.push(found);
                taken.extend(cluster.cells);
            }
        }
        separation.doubtful.retain(|cluster| cluster.cells.first().is_none_or(|cell| !taken.contains(cell)));
        separation.found.retain(|found| !taken.contains(&found.origin));
        separation.found.extend(longer);
    }

    /// Finds the objects that are doubtful only because a spaceship is passing, or something will come near later.
    pub fn last_look(&mut self, separation: &mut Separation) {
        separation.doubtful.retain(|cluster| {
            let alone = self.classify(&cluster.cells, LONGEST_PERIOD_IN_A_CROWD).map(|found| vec![found]);
            let found = alone.or_else(|| [2, 1].into_iter().find_map(|reach| self.part_ships(&cluster.cells, reach)));
            found.map(|found| separation.found.extend(found)).is_none()
        });
    }

    /// The spaceships among the cells and the rest, if that repeats too and none touches another during a pass.
    fn part_ships(&mut self, cells: &[Point], reach: i64) -> Option<Vec<Found>> {
        let (mut parts, mut rest) = (Vec::new(), Vec::new());
        for piece in clusters(&cells.iter().copied().collect(), reach) {
            let mut piece: Vec<Point> = piece.into_iter().map(|(cell, _)| cell).collect();
            piece.sort_unstable();
            match self.classify(&piece, DEPTH).filter(|found| found.cluster.track.moves()) {
                Some(ship) => parts.push((ship, piece)),
                None => rest.extend(piece),
            }
        }
        if !rest.is_empty() {
            rest.sort_unstable();
            parts.push((self.classify(&rest, LONGEST_PERIOD_IN_A_CROWD)?, rest));
        }
        let mut later = |cells: &[Point]| self.classifier.after_a_pass(cells, self.generation);
        let mut apart: Vec<Point> = parts.iter().flat_map(|(_, cells)| later(cells)).collect();
        apart.sort_unstable();
        (!parts.is_empty() && apart == later(cells)).then(|| parts.into_iter().map(|(found, _)| found).collect())
    }

    fn classify(&mut self, cells: &[Point], longest_period: u64) -> Option<Found> {
        let cluster = self.classifier.classify(cells, self.generation, longest_period)?;
        Some(Found { origin: cells[0], cluster })
    }
}
