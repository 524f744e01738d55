//! A copy of the cells as an engine stores them, which is quick to take, compare and put back.

use std::collections::BTreeMap;

use gigalife_core::{
    Point, Topology,
    cells::{Bitmap, Tree},
};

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
pub enum Snapshot {
    /// Those that hold a live cell, by a position of the layout's choosing.
    Parts(Layout, BTreeMap<Point, Vec<u64>>),
    Tree(Tree),
    /// It gives no bitmaps, and only those processes can restore it.
    Remote(Box<dyn Remote>),
}

/// A snapshot that other processes keep until this is dropped.
pub trait Remote: Send + Sync {
    /// By which they know it.
    fn number(&self) -> u64;

    /// What it takes on each machine.
    fn bytes(&self) -> u128;

    fn has_cells_of(&self, other: &dyn Remote) -> bool;
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Parts(layout, parts), Self::Parts(other_layout, others)) => {
                layout == other_layout && parts == others
            }
            (Self::Tree(tree), Self::Tree(other)) => tree == other,
            (Self::Remote(remote), Self::Remote(other)) => remote.has_cells_of(&**other),
            _ => false,
        }
    }
}

impl Snapshot {
    pub fn layout(&self) -> Option<Layout> {
        if let Self::Parts(layout, _) = self { Some(*layout) } else { None }
    }

    /// A tree has none.
    pub fn parts(&self) -> &BTreeMap<Point, Vec<u64>> {
        static NONE: BTreeMap<Point, Vec<u64>> = BTreeMap::new();
        if let Self::Parts(_, parts) = self { parts } else { &NONE }
    }

    pub fn tree(&self) -> Option<&Tree> {
        if let Self::Tree(tree) = self { Some(tree) } else { None }
    }

    pub fn bytes(&self) -> u128 {
        match self {
            Self::Parts(_, parts) => parts.values().map(|words| 8 * words.len() as u128 + 64).sum(),
            Self::Tree(tree) => tree.bytes() as u128,
            Self::Remote(remote) => remote.bytes(),
        }
    }

    /// As [`bitmaps`](Self::bitmaps), freeing each part in turn.
    pub fn into_bitmaps(self, topology: Topology) -> Box<dyn Iterator<Item = Bitmap> + Send> {
        match self {
            Self::Parts(layout, parts) => {
                Box::new(parts.into_iter().map(move |(position, words)| (layout.decode)(topology, position, &words)))
            }
            Self::Tree(tree) => Box::new(tree.bitmaps()),
            Self::Remote(_) => Box::new(std::iter::empty()),
        }
    }

    /// The cells, given the topology that it was taken on.
    pub fn bitmaps(&self, topology: Topology) -> Box<dyn Iterator<Item = Bitmap> + '_> {
        match self {
            Self::Parts(layout, parts) => {
                Box::new(parts.iter().map(move |(&position, words)| (layout.decode)(topology, position, words)))
            }
            Self::Tree(tree) => Box::new(tree.bitmaps()),
            Self::Remote(_) => Box::new(std::iter::empty()),
        }
    }
}
