//! A copy of the cells as an engine stores them, which is quick to take, compare and restore.

use std::collections::BTreeMap;

use gigalife_core::{
    Point, Topology,
    cells::{Bitmap, Tree},
};

/// A way of storing cells in a snapshot.
#[derive(Clone, Copy)]
pub struct Layout {
    pub name: &'static str,
    /// Decodes one piece of a snapshot, such as a tile, from its position and its words to a bitmap. This lets an
    /// engine load a snapshot that was taken by an engine which stores cells differently.
    pub decode: fn(Topology, Point, &[u64]) -> Bitmap,
}

impl PartialEq for Layout {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// A copy of all the cells. Two snapshots in the same layout are equal exactly when their cells are.
pub enum Snapshot {
    /// The cells in an engine's own storage format, as the pieces (such as tiles) that hold a live cell. Each piece is
    /// keyed by a position, whose meaning depends on the [`Layout`].
    Parts(Layout, BTreeMap<Point, Vec<u64>>),
    Tree(Tree),
    /// A snapshot kept by other processes. Only they can restore it, and it gives no bitmaps.
    Remote(Box<dyn Remote>),
}

/// A handle to a snapshot that other processes keep until the handle is dropped.
pub trait Remote: Send + Sync {
    /// The number by which the other processes know the snapshot.
    fn number(&self) -> u64;

    /// The memory that the snapshot takes on one computer of the MPI job, on average.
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

    /// Returns the snapshot's pieces, such as tiles, by position. The map is empty if the snapshot is a quadtree, or is
    /// held by other processes.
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

    /// Decodes the cells into bitmaps, and frees each part once it is decoded.
    pub fn into_bitmaps(self, topology: Topology) -> Box<dyn Iterator<Item = Bitmap> + Send> {
        match self {
            Self::Parts(layout, parts) => {
                Box::new(parts.into_iter().map(move |(position, words)| (layout.decode)(topology, position, &words)))
            }
            Self::Tree(tree) => Box::new(tree.bitmaps()),
            Self::Remote(_) => Box::new(std::iter::empty()),
        }
    }

    /// Decodes the cells into bitmaps. `topology` must be the one that the snapshot was taken on.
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
