//! Sorts the cells of a plane into clusters that repeat and clusters that do not.
//!
//! The plane is run while its envelope is recorded: every cell that is alive at any time. No cell neighbours two
//! clusters of the envelope, so for that long each cluster runs as it would alone. A run of 8 generations finds nearly
//! every object. A longer run follows the clusters that are left, and overrules the short one: the blocks of a queen
//! bee shuttle are not objects, though they look like objects for a while.

use std::sync::Arc;

use gigalife_core::{Point, Rect, Result, Rule};
use gigalife_cpu::small_plane::{Cluster, DEPTH, SmallPlane};
use rustc_hash::FxHashSet;

use super::{
    LONGEST_PERIOD,
    classifier::{Classifier, Object, PeriodicCluster},
    clusters::clusters,
    plane::Plane,
};

/// The longest period that is looked for in a cluster which nothing touches for 8 generations, but something does
/// later. Long-range rules get the census's full limit instead, since their clusters meet far more easily and their
/// common objects have long periods, such as 166 in Bosco's rule.
const LONGEST_ISOLATED_PERIOD: u64 = 64;

/// A periodic cluster, and the position of its first cell.
pub struct PlacedCluster {
    pub origin: Point,
    pub cluster: Arc<PeriodicCluster>,
}

impl PlacedCluster {
    pub fn cells_of(&self, object: &Object) -> impl Iterator<Item = Point> + Clone {
        object.cells.iter().map(|cell| cell.moved(self.origin.x, self.origin.y))
    }
}

#[derive(Default)]
pub struct Separation {
    pub found: Vec<PlacedCluster>,
    /// The clusters of cells that were not found to repeat. A cluster too wide to be tested has an empty list of cells.
    pub unresolved: Vec<Cluster>,
}

pub struct Separator<P: Plane = SmallPlane> {
    pub classifier: Classifier<P>,
    /// The plane with the cells to separate. Separating them advances the plane by some generations.
    pub plane: P,
    /// The generation of the cells that are being separated.
    generation: u64,
    range: i64,
    envelope: P::Envelope,
}

impl<P: Plane> Separator<P> {
    /// Takes two empty planes of `rule`: one for all the cells, and a `spare` on which to run a cluster alone.
    pub fn new(rule: Rule, plane: P, spare: P) -> Self {
        let classifier = Classifier::new(rule, spare);
        Self { classifier, plane, generation: 0, range: rule.range(), envelope: P::Envelope::default() }
    }

    /// Fails if stepping has hit a limit, such as on memory. The objects found since the last check are then invalid.
    pub fn check(&mut self) -> Result<()> {
        self.plane.check().and(self.classifier.check())
    }

    /// Runs the cells for 8 generations, and tests each independent cluster that reaches into `zone`. Clusters that
    /// repeat within that time are `found`, and the rest are `unresolved`.
    pub fn find_short_periods(&mut self, zone: Rect, widest: u64) -> Separation {
        self.generation = self.plane.generation();
        self.plane.begin_envelope(&mut self.envelope);
        self.plane.record(1, &mut self.envelope);
        let mut separation = Separation::default();
        for cluster in self.plane.clusters_in(zone, &mut self.envelope, widest) {
            match self.classify(&cluster.cells, DEPTH) {
                Some(found) => separation.found.push(found),
                None => separation.unresolved.push(cluster),
            }
        }
        separation
    }

    /// Looks for periods of up to `longest_period` in the clusters not yet found to repeat. It runs the cells on for
    /// that long, to see which clusters interact and so belong together. `longest_period` must be a multiple of 8.
    pub fn find_long_periods(&mut self, separation: &mut Separation, longest_period: u64, widest: u64) {
        let seeds: Vec<Point> =
            separation.unresolved.iter().filter_map(|cluster| cluster.cells.first().copied()).collect();
        if seeds.is_empty() {
            return;
        }
        self.plane.record(longest_period / DEPTH - 1, &mut self.envelope);
        let (mut longer, mut taken) = (Vec::new(), FxHashSet::default());
        for cluster in self.plane.clusters_at(&seeds, &mut self.envelope, widest) {
            if let Some(found) = self.classify(&cluster.cells, longest_period) {
                longer.push(found);
                taken.extend(cluster.cells);
            }
        }
        separation.unresolved.retain(|cluster| cluster.cells.first().is_none_or(|cell| !taken.contains(cell)));
        separation.found.retain(|found| !taken.contains(&found.origin));
        separation.found.extend(longer);
    }

    /// Runs alone each cluster not yet found to repeat. This finds the objects that were missed only because a
    /// spaceship is passing, or because something will come near later.
    pub fn find_isolated(&mut self, separation: &mut Separation) {
        let mut reaches = vec![2 * self.range, self.range, 1];
        reaches.dedup();
        let longest_period = if self.range > 1 { LONGEST_PERIOD } else { LONGEST_ISOLATED_PERIOD };
        separation.unresolved.retain(|cluster| {
            let alone = self.classify(&cluster.cells, longest_period).map(|found| vec![found]);
            let found = alone.or_else(|| reaches.iter().find_map(|&reach| self.split_off_ships(&cluster.cells, reach)));
            found.map(|found| separation.found.extend(found)).is_none()
        });
    }

    /// Tries to split the cells into spaceships and a remainder. Succeeds if the remainder repeats, and no two parts
    /// interact in the next 8 generations.
    fn split_off_ships(&mut self, cells: &[Point], reach: i64) -> Option<Vec<PlacedCluster>> {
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
            parts.push((self.classify(&rest, LONGEST_ISOLATED_PERIOD)?, rest));
        }
        let mut later = |cells: &[Point]| self.classifier.after_one_pass(cells, self.generation);
        let mut apart: Vec<Point> = parts.iter().flat_map(|(_, cells)| later(cells)).collect();
        apart.sort_unstable();
        (!parts.is_empty() && apart == later(cells)).then(|| parts.into_iter().map(|(found, _)| found).collect())
    }

    fn classify(&mut self, cells: &[Point], longest_period: u64) -> Option<PlacedCluster> {
        let cluster = self.classifier.classify(cells, self.generation, longest_period)?;
        Some(PlacedCluster { origin: cells[0], cluster })
    }
}
