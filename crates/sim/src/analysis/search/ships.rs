//! Takes lone spaceships off a plane and follows them by arithmetic, so that the plane can sleep.
//!
//! It is exact: a ship is put back before the pass in which anything could reach it.

use std::sync::Arc;

use gigalife_core::{Point, Rect};
use gigalife_cpu::small_plane::{DEPTH, SmallPlane};

use crate::analysis::{
    objects::{Classifier, Found, Periodic},
    track::Track,
};

/// A cell further than this from all that a ship covers in a pass cannot touch it during that pass.
const CLEARANCE: i64 = DEPTH as i64 + 1;

/// No larger flotilla is lifted.
const MOST_CELLS: u64 = 48;

/// Each new ship is checked against all the others, so a gun's stream must mostly stay on the plane.
const MOST_SHIPS: usize = 512;

struct Ship {
    /// Its first cell.
    origin: Point,
    cluster: Arc<Periodic>,
    population: u64,
    /// Over the next pass.
    track: Track,
    /// The generation at which it may come near another ship.
    due: u64,
}

impl Ship {
    fn flip(&self, plane: &mut SmallPlane) {
        let cells = self.cluster.objects.iter().flat_map(|object| &object.cells);
        plane.flip(cells.map(|cell| cell.moved(self.origin.x, self.origin.y)));
    }
}

#[derive(Default)]
pub struct Ships {
    lifted: Vec<Ship>,
    population: u64,
}

impl Ships {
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

    pub fn found(&self) -> impl Iterator<Item = Found> {
        self.lifted.iter().map(|ship| Found { origin: ship.origin, cluster: ship.cluster.clone() })
    }

    /// Advances the plane and the ships together.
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
        // A ship that is put back may be near another.
        while let Some(index) = self.lifted.iter().position(|ship| is_needed(ship, plane)) {
            let ship = self.lifted.swap_remove(index);
            ship.flip(plane);
            self.population -= ship.population;
        }
    }

    /// The ship in one of the plane's rearranged boxes, if nothing is near it.
    fn lone_ship(&self, plane: &SmallPlane, classifier: &mut Classifier, index: usize) -> Option<Ship> {
        // A cell of the ship may lie where one did before, and so not have changed.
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
