//! Compares two generations cluster by cluster, to see what has stayed or has moved together.

use std::cmp::Reverse;

use gigalife_core::{Point, Result, cells::Tiles};
use rustc_hash::FxHashMap;

use super::{
    scratch::{CLUSTERED_CELL_BYTES, ScratchSimulations},
    shape::Shape,
};
use crate::analysis::ash::clusters::{Cell, clusters};

/// Matching clusters of cells between two generations suggests how far a puffer has moved. At most this many of the
/// suggested moves are tested.
const MOST_GUESSES: usize = 8;

/// For each shape of cluster (a clump of touching cells), the positions at which it occurs, in reading order.
pub struct ClusterPositions(FxHashMap<Vec<Cell>, Vec<Point>>);

impl ClusterPositions {
    pub fn of(cells: &Tiles, scratch: &ScratchSimulations) -> Result<Self> {
        scratch.require_list(cells.count(), CLUSTERED_CELL_BYTES)?;
        let mut places = FxHashMap::<_, Vec<_>>::default();
        for cluster in clusters(cells, scratch.rule.range()) {
            let shape = Shape::on_the_plane(cluster.into_iter());
            let origin = shape.origin();
            places.entry(shape.cells).or_default().push(origin);
        }
        places.values_mut().for_each(|places| places.sort_unstable());
        Ok(Self(places))
    }

    /// Returns guesses at how far cells have moved by `later`. The first is zero. The others are the moves of clusters
    /// whose shape occurs equally often in both generations, sorted so that the move of the most cells comes first.
    pub fn likely_moves(&self, later: &Self) -> Vec<Point> {
        let mut votes: FxHashMap<Point, usize> = [(Point::default(), usize::MAX)].into_iter().collect();
        for (shape, from) in &self.0 {
            let to = later.0.get(shape).filter(|to| to.len() == from.len());
            for (from, to) in from.iter().zip(to.into_iter().flatten()) {
                let cells = votes.entry(to.moved(-from.x, -from.y)).or_default();
                *cells = cells.saturating_add(shape.len());
            }
        }
        let mut votes: Vec<_> = votes.into_iter().collect();
        votes.sort_unstable_by_key(|&(by, cells)| (Reverse(cells), by));
        votes.into_iter().take(MOST_GUESSES).map(|(by, _)| by).collect()
    }

    /// Returns the cells of those clusters that do not appear in the generation `later` when moved by `by`.
    pub fn unmatched(&self, later: &Self, by: Point) -> Tiles {
        let mut cells = Vec::new();
        for (shape, places) in &self.0 {
            let found = later.0.get(shape).map_or(&[][..], Vec::as_slice);
            for place in places.iter().filter(|place| found.binary_search(&place.moved(by.x, by.y)).is_err()) {
                cells.extend(shape.iter().map(|&(cell, state)| (cell.moved(place.x, place.y), state)));
            }
        }
        cells.into_iter().collect()
    }
}
