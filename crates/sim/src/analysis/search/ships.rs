//! Takes lone spaceships off a soup's plane and follows them by arithmetic, so that their tiles need not be stepped.
//!
//! The result is exact, because a spaceship is put back before any run of 8 generations in which something could reach
//! it.

use std::sync::Arc;

use gigalife_core::{Point, Rect};
use gigalife_cpu::small_plane::{DEPTH, SmallPlane};

use crate::analysis::ash::{
    classifier::{Classifier, PeriodicCluster},
    separator::PlacedCluster,
    track::Track,
};

/// A cell further than this from the box around a spaceship's path cannot interact with the spaceship in the next
/// `DEPTH` generations.
const CLEARANCE: i64 = DEPTH as i64 + 1;

/// A spaceship or flotilla of more cells than this is stepped like any other cells, and not followed by arithmetic.
const MOST_CELLS: u64 = 48;

/// At most this many spaceships are followed by arithmetic at once, because each new one is checked for a collision
/// with all the others.
const MOST_SHIPS: usize = 512;

struct Ship {
    /// The position of the spaceship's first cell.
    origin: Point,
    cluster: Arc<PeriodicCluster>,
    population: u64,
    /// The spaceship's path over the next 8 generations.
    track: Track,
    /// The generation at which this spaceship may come near another that is also followed by arithmetic. It must be put
    /// back on the plane by then.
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

    /// Advances the plane by 8 generations, and moves the spaceships that have been taken off it. Then puts back those
    /// that something may reach, and takes off any new lone ones.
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

    /// Returns the spaceship in box `index` of `plane.rearranged()`, if the box holds one and nothing is near it. That
    /// method lists boxes around the small recent changes that kept the population the same, as a moving spaceship's
    /// do.
    fn lone_ship(&self, plane: &SmallPlane, classifier: &mut Classifier, index: usize) -> Option<Ship> {
        // The box surrounds only the cells that changed in the last 8 generations. It is grown because a cell of the
        // spaceship may now lie where another of its cells lay before, and so not have changed.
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
