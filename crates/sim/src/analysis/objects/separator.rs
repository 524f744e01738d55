//! Sorts the cells of a plane into clusters that repeat and clusters that do not.
//!
//! The plane runs on, and every cell that lives is marked. No cell sees two clusters of marks, so each runs as it
//! would alone for that long. A first look of one pass finds nearly everything. A longer one follows what is left,
//! and overrules the first: the blocks of a queen bee shuttle are no objects, though they look it for a while.

use std::sync::Arc;

use gigalife_core::{Point, Rect, Result, Rule};
use gigalife_cpu::small_plane::{Cluster, DEPTH, SmallPlane};
use rustc_hash::FxHashSet;

use super::{
    LONGEST_PERIOD,
    classifier::{Classifier, Object, Periodic},
    plane::Plane,
};
use crate::analysis::identify::clusters;

/// The longest period of something that is alone for the first look, but not for the second. At a longer range there
/// is no such limit: clusters meet far more easily, and common objects have long periods, such as Bosco with 166.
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

pub struct Separator<P: Plane = SmallPlane> {
    pub classifier: Classifier<P>,
    /// The cells to separate. They are left some generations on.
    pub plane: P,
    /// That of the cells to separate.
    generation: u64,
    range: i64,
    marks: P::Marks,
}

impl Separator {
    /// With an empty plane of that rule.
    pub fn new(rule: Rule, plane: SmallPlane) -> Self {
        Self::on(rule, [plane.clone(), plane])
    }
}

impl<P: Plane> Separator<P> {
    /// With two empty planes of that rule: one for all the cells, and one to run a cluster alone on.
    pub fn on(rule: Rule, [plane, spare]: [P; 2]) -> Self {
        let classifier = Classifier::new(rule, spare);
        Self { classifier, plane, generation: 0, range: rule.range(), marks: P::Marks::default() }
    }

    pub fn range(&self) -> i64 {
        self.range
    }

    /// Fails if either plane has reached a limit, so that what was found is void.
    pub fn check(&mut self) -> Result<()> {
        self.plane.check().and(self.classifier.check())
    }

    /// Finds what repeats within a pass, among the clusters that come into a zone.
    pub fn first_look(&mut self, zone: Rect, widest: u64) -> Separation {
        self.generation = self.plane.generation();
        self.plane.begin_marking(&mut self.marks);
        self.plane.record(1, &mut self.marks);
        let mut separation = Separation::default();
        for cluster in self.plane.clusters_in(zone, &mut self.marks, widest) {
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
        self.plane.record(longest_period / DEPTH - 1, &mut self.marks);
        let (mut longer, mut taken) = (Vec::new(), FxHashSet::default());
        for cluster in self.plane.clusters_at(&seeds, &mut self.marks, widest) {
            if let Some(found) = self.classify(&cluster.cells, longest_period) {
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
        let mut reaches = vec![2 * self.range, self.range, 1];
        reaches.dedup();
        let longest_period = if self.range > 1 { LONGEST_PERIOD } else { LONGEST_PERIOD_IN_A_CROWD };
        separation.doubtful.retain(|cluster| {
            let alone = self.classify(&cluster.cells, longest_period).map(|found| vec![found]);
            let found = alone.or_else(|| reaches.iter().find_map(|&reach| self.part_ships(&cluster.cells, reach)));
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
