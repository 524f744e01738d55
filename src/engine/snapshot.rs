//! A copy of the cells as an engine stores them, which is quick to take, compare and put back.

use std::collections::BTreeMap;

use crate::{Point, Topology, cells::Bitmap};

/// A way of storing cells in a snapshot.
#[derive(Clone, Copy)]
pub struct Layout {
    pub name: &'static str,
    /// The cells of one part, for an engine that has another layout.
    pub decode: fn(Topology, Point, &[u64]) -> Bitmap,
}

impl PartialEq for Layout {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// In one layout, equal cells give equal snapshots.
#[derive(PartialEq)]
pub struct Snapshot {
    pub layout: Layout,
    /// Those that hold a live cell, by a position of the layout's choosing.
    pub parts: BTreeMap<Point, Vec<u64>>,
}

impl Snapshot {
    pub fn bytes(&self) -> u128 {
        self.parts.values().map(|words| 8 * words.len() as u128 + 64).sum()
    }

    /// The cells, given the topology that it was taken on.
    pub fn bitmaps(&self, topology: Topology) -> impl Iterator<Item = Bitmap> {
        self.parts.iter().map(move |(&position, words)| (self.layout.decode)(topology, position, words))
    }
}
