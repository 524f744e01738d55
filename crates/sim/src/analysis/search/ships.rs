//! Takes lone spaceships off a plane and follows them by arithmetic, so that the plane can sleep.
//!
//! The result is exact, because a spaceship is put back before any pass in which something could reach it.

use std::sync::Arc;

use gigalife_core::{Point, Rect};
use gigalife_cpu::small_plane::{DEPTH, SmallPlane};

use crate::analysis::ash::{
    classifier::{Classifier, PeriodicCluster},
    separator::PlacedCluster,
    track::Track,
};

/// A cell further than this from a spaceship's track cannot interact with the spaceship during one pass.
const CLEARANCE: i64 = DEPTH as i64 + 1;

/// A flotilla of more cells than this stays on the plane.
const MOST_CELLS: u64 = 48;

/// At most this many spaceships are off the plane at once, because each new one is checked against all the others.
const MOST_SHIPS: usize = 512;

struct Ship {
    /// The position of the spaceship's first cell.
    origin: Point,
    cluster: Arc<PeriodicCluster>,
    population: u64,
    /// The spaceship's path over the next pass.
    track: Track,
    /// The generation at which this spaceship may come near another that has been taken off the plane.
    due: u64,
}

impl Ship {
    fn flip(&self, plane: &mut SmallPlane) {
        let cells = self.cluster.objects.iter().flat_map(|object| &object.cells);
        plane.flip(cells.map(|cell| cell.moved(self.origin.x, self.origin.y)));
    }
}

#[derive(Default)]
pub struct LiftedShips {
    lifted: Vec<Ship>,
    population: u64,
}

impl LiftedShips {
    pub fn clear(&mut self) {
        self.lifted.clear();
        self.population = 0;
    }

    pub fn population(&self) -> u64 {
        self.population
    }

    pub fn count(&self) -> usize {
        self.lifted.len()
    }

    pub fn found(&self) -> impl Iterator<Item = PlacedCluster> {
        self.lifted.iter().map(|ship| PlacedCluster { origin: ship.origin, cluster: ship.cluster.clone() })
    }

    /// Advances the plane and the lifted spaceships by one pass.
    pub fn pass(&mut self, plane: &mut SmallPlane, classifier: &mut Classifier) {
        plane.pass();
        for ship in &mut self.lifted {
            let by = ship.track.displacement;
            ship.origin = ship.origin.moved(by.x, by.y);
            ship.track = ship.track.moved(by);
        }
        self.put_back(plane);
        for index in 0..plane.rearranged().len() {
            if self.lifted.len() < MOST_SHIPS
                && let Some(ship) = self.lone_ship(plane, classifier, index)
            {
                ship.flip(plane);
                self.population += ship.population;
                self.lifted.push(ship);
            }
        }
    }

    fn put_back(&mut self, plane: &mut SmallPlane) {
        let is_needed = |ship: &Ship, plane: &SmallPlane| {
            ship.due <= plane.generation() || plane.population_in(ship.track.bounds.grown(CLEARANCE)) > 0
        };
        // Putting one spaceship back may bring cells near another, so the list is searched again each time.
        while let Some(index) = self.lifted.iter().position(|ship| is_needed(ship, plane)) {
            let ship = self.lifted.swap_remove(index);
            ship.flip(plane);
            self.population -= ship.population;
        }
    }

    /// Returns the spaceship in box `index` of `plane.rearranged()`, if the box holds one and nothing is near it. Those
    /// boxes surround small changes that kept the population the same, as a passing spaceship's do.
    fn lone_ship(&self, plane: &SmallPlane, classifier: &mut Classifier, index: usize) -> Option<Ship> {
        // The box surrounds only the cells that changed. It is grown because a cell of the spaceship may lie where
        // another of its cells lay a pass ago, and so not have changed.
        let (near, generation) = (plane.rearranged()[index].grown(2), plane.generation());
        let cells = plane.cells_in(near);
        let population = cells.len() as u64;
        let bounds = Rect::around(cells.iter().copied()).filter(|_| population <= MOST_CELLS)?;
        if plane.population_in(bounds.grown(CLEARANCE)) > population {
            return None;
        }
        let cluster = classifier.classify(&cells, generation, DEPTH)?;
        if !cluster.track.moves() || !DEPTH.is_multiple_of(cluster.track.period) {
            return None;
        }
        let track = cluster.track.over(DEPTH).moved(cells[0]);
        let meeting = self.lifted.iter().filter_map(|other| track.meeting(&other.track, CLEARANCE)).min();
        let is_alone = meeting != Some(0) && plane.population_in(track.bounds.grown(CLEARANCE)) == population;
        let due = generation.saturating_add(meeting.unwrap_or(u64::MAX));
        is_alone.then(|| Ship { origin: cells[0], cluster, population, track, due })
    }
}
