//! Adds up the objects that a census finds in the separate squares of a universe.

use std::sync::Arc;

use gigalife_core::{Rect, Rule, Topology};
use rustc_hash::FxHashMap;

use super::{ObjectCensus, ObjectCount, Unsettled};
use crate::analysis::{ash::separator::Separation, names::name_of};

/// A census reports the positions of this many objects of each kind.
const PLACES: usize = 10;

/// A count of objects or cells, with the places of the first few in reading order.
#[derive(Default)]
struct PlacedCount {
    count: u64,
    cells: u64,
    places: Vec<Rect>,
}

impl PlacedCount {
    fn add_place(&mut self, place: Rect) {
        let order = |rect: &Rect| (rect.top, rect.left, rect.bottom, rect.right);
        if self.places.len() < PLACES || order(&place) < order(&self.places[PLACES - 1]) {
            self.places.insert(self.places.partition_point(|other| order(other) < order(&place)), place);
            self.places.truncate(PLACES);
        }
    }

    fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.cells += other.cells;
        other.places.into_iter().for_each(|place| self.add_place(place));
    }
}

#[derive(Default)]
pub struct Tally {
    objects: FxHashMap<Arc<str>, PlacedCount>,
    unsettled: PlacedCount,
}

impl Tally {
    /// Counts the objects whose first cell lies in the rectangle `block`. `population` is the number of live cells in
    /// that rectangle, and those that are in no object count as unsettled.
    pub fn add_block(&mut self, separation: &Separation, topology: Topology, block: Rect, population: u64) {
        let mut unexplained = population;
        for found in &separation.found {
            for object in &found.cluster.objects {
                let cells = found.cells_of(object);
                let Some(place) = Rect::around(cells.clone()).filter(|place| place.intersection(block).is_some())
                else {
                    continue;
                };
                if !topology.is_flat_within(object.track.moved(found.origin).bounds) {
                    self.unsettled.add_place(place);
                    continue;
                }
                unexplained -= cells.clone().filter(|&cell| block.contains(cell)).count() as u64;
                if cells.min_by_key(|&cell| topology.unfold(cell)).is_some_and(|first| block.contains(first)) {
                    let counted = self.objects.entry(object.apgcode.clone()).or_default();
                    counted.count += 1;
                    counted.cells += object.cells.len() as u64;
                    counted.add_place(place);
                }
            }
        }
        if unexplained > 0 {
            self.unsettled.cells += unexplained;
            let places = separation.unresolved.iter().filter_map(|cluster| cluster.bounds.intersection(block));
            places.for_each(|place| self.unsettled.add_place(place));
        }
    }

    pub fn merged(mut self, other: Self) -> Self {
        for (apgcode, counted) in other.objects {
            self.objects.entry(apgcode).or_default().merge(counted);
        }
        self.unsettled.merge(other.unsettled);
        self
    }

    pub fn into_census(self, rule: Rule, generation: u64) -> ObjectCensus {
        let entry = |(apgcode, PlacedCount { count, cells, places }): (Arc<str>, PlacedCount)| ObjectCount {
            name: name_of(&apgcode, rule),
            apgcode: apgcode.to_string(),
            count,
            cells,
            places,
        };
        let mut objects: Vec<ObjectCount> = self.objects.into_iter().map(entry).collect();
        objects.sort_unstable_by(|a, b| (b.count, &a.apgcode).cmp(&(a.count, &b.apgcode)));
        let unsettled = Unsettled { cells: self.unsettled.cells, places: self.unsettled.places };
        ObjectCensus { generation, objects, unsettled }
    }
}
