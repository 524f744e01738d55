//! The plane as a quadtree in which equal squares are stored once. A [`Store`] holds the squares of many roots, as
//! HashLife needs, and a [`Tree`] is a single root with a store of its own.
//!
//! Population, bounds and the counts for pictures are sums over distinct squares. Only the digest has to visit every
//! copy of a leaf.

mod arrange;
mod density;
mod digest;
mod edit;
mod leaf;
mod stack;
mod store;
mod summary;
mod table;
mod walk;

use std::sync::Arc;

pub use density::count_into;
pub use digest::LeafDigest;
pub use edit::Side;
pub use leaf::{LEAF_LEVEL, Leaf};
pub use store::{
    Branch, HIGHEST_LEVEL, HIGHEST_ROOT, LOWEST_ROOT, Quarters, STACKED, Square, Stack, Store, TILE_LEVEL,
};
use summary::{MOST_TILES, too_many_tiles};
pub use summary::{SquareSummary, Summaries};
pub use table::{Item, fold};
pub use walk::MIDDLE;
use walk::Placed;

use super::{Bitmap, Cells, Raster, Summary, occupied_strips};
use crate::{Point, Rect, Result};

/// A quadtree is converted to bitmaps a piece at a time, to bound the memory used. A piece has at most this many tiles
/// of 64×64 cells.
const PIECE_TILES: u64 = 1 << 12;

/// A root square, with a reference to the store that holds it.
#[derive(Clone, Copy)]
pub struct Root<'a> {
    pub store: &'a Store,
    pub square: Square,
    pub summary: SquareSummary,
}

impl Root<'_> {
    /// Lists the occupied 64×64 tiles that meet `region`, or fails if there are too many to list.
    pub fn tiles_in(&self, region: Rect) -> Result<Vec<Rect>> {
        if self.summary.bounds().is_some_and(|bounds| region.covers(bounds)) {
            self.summary.require_few_tiles()?;
        }
        let tiles = self.store.tiles_in(self.square, region, MOST_TILES);
        tiles.ok_or_else(|| too_many_tiles(&format!("the rectangle {region} has too many tiles of 64x64")))
    }

    /// Returns the occupied 64×64 tiles, or just the bounding box if there are too many tiles to list.
    pub fn occupied(&self) -> Vec<Rect> {
        self.tiles_in(Rect::PLANE).unwrap_or_else(|_| self.summary.bounds().into_iter().collect())
    }

    /// Returns the population, bounds and digest. `add` is [`LeafDigest::add`], compiled for the caller's CPU features.
    pub fn summary(&self, add: impl Fn(&mut LeafDigest, Point, &Leaf)) -> Result<Summary> {
        self.summary.require_few_tiles()?;
        let mut digest = LeafDigest::default();
        Placed::root(self.square).walk(self.store, LEAF_LEVEL, Rect::PLANE, &mut |Placed { square, corner }| {
            if square.number & STACKED == 0 {
                add(&mut digest, corner, &self.store.leaves[square.number]);
            } else {
                add(&mut digest, corner, &self.store.differing(square.number, 0));
                digest.sum.add_states(self.store.leaf_bitmap(square.number, corner).live_states());
            }
            true
        });
        Ok(Summary { population: self.summary.population as u64, bounds: self.summary.bounds(), digest: digest.sum })
    }
}

/// An immutable quadtree of cells, which is cheap to clone. Trees of equal cells compare equal.
#[derive(Clone, PartialEq)]
pub struct Tree {
    summary: SquareSummary,
    root: Square,
    store: Arc<Store>,
}

impl Tree {
    /// Makes a standalone tree by copying the node `root` and its descendants out of `store`. The root must be the
    /// smallest square that holds its cells.
    pub fn copy_of(from: &Store, root: Square) -> Self {
        let mut store = Store::default();
        let root = store.copy(from, root);
        Self { summary: Summaries::default().of(&store, root), root, store: Arc::new(store) }
    }

    pub fn root(&self) -> Root<'_> {
        Root { store: &self.store, square: self.root, summary: self.summary }
    }

    pub fn root_summary(&self) -> &SquareSummary {
        &self.summary
    }

    /// Returns the highest state of any cell, or 1 if the tree is empty.
    pub fn highest_state(&self) -> u8 {
        let stacks =
            (1..self.store.stacks.items().len() as u32).map(|stack| self.store.leaf_bitmap(STACKED + stack, MIDDLE));
        stacks.flat_map(|cells| cells.to_states()).fold(1, u8::max)
    }

    pub fn distinct_tiles(&self) -> u64 {
        self.store.count(TILE_LEVEL) as u64
    }

    pub fn bytes(&self) -> usize {
        self.store.bytes()
    }

    /// Returns a tree of only the cells inside, or outside, a rectangle.
    pub fn cut(&self, rect: Rect, kept: Side) -> Self {
        let mut store = Store::clone(&self.store);
        let root = store.cut(self.root, rect, kept);
        Self::copy_of(&store, root)
    }

    /// Returns the cells in odd states, which are the live ones under History and Super rules, as two-state cells.
    pub fn odd_cells(&self) -> Self {
        let mut store = Store::default();
        let root = store.copy_planes(&self.store, self.root, 1, &mut Default::default());
        let root = store.trimmed(root);
        Self::copy_of(&store, root)
    }

    /// Returns a function that counts the tree's live cells into the blocks of a raster. The function caches each
    /// square's population between calls.
    pub fn counter(&self) -> impl FnMut(&mut Raster) {
        let mut summaries = Summaries::default();
        move |raster| count_into(&self.store, &mut summaries, [self.root; 2], raster)
    }

    /// Returns disjoint bitmaps that hold all the cells. They are made lazily, so the tree may be of any size.
    pub fn bitmaps(&self) -> impl Iterator<Item = Bitmap> + Send + use<> {
        let (tree, source) = (self.clone(), self.clone());
        let (mut summaries, mut unvisited) = (Summaries::default(), vec![Placed::root(self.root)]);
        let next_piece = move || loop {
            let placed = unvisited.pop()?;
            if summaries.of(&tree.store, placed.square).tiles <= PIECE_TILES {
                let tiles = tree.store.tiles_in(tree.root, placed.rect(), PIECE_TILES)?;
                return Some(occupied_strips(tiles, Rect::PLANE, MIDDLE.y));
            }
            unvisited.extend(placed.quarters(&tree.store).into_iter().rev());
        };
        let rects = std::iter::from_fn(next_piece).flatten().flat_map(|(_, rects)| rects);
        rects.map(move |rect| source.store.read(source.root, rect))
    }

    /// Picks occupied 64×64 tiles at random. `random` must return a number below its argument.
    pub fn random_tiles(&self, count: u32, mut random: impl FnMut(u64) -> u64) -> Vec<Rect> {
        let mut summaries = Summaries::default();
        let mut draw = || {
            let mut placed = Placed::root(self.root);
            while placed.square.level > TILE_LEVEL {
                let quarters = placed.quarters(&self.store);
                // To make every occupied tile equally likely, the descent picks each quarter of the square in
                // proportion to its number of occupied tiles. The numbers are capped, so that the sum of the four fits
                // in 64 bits.
                let weights = quarters.map(|quarter| summaries.of(&self.store, quarter.square).tiles.min(1 << 61));
                let mut ticket = random(Some(weights.iter().sum()).filter(|&sum| sum > 0)?);
                let is_drawn = |&weight: &u64| ticket.checked_sub(weight).map(|rest| ticket = rest).is_none();
                placed = quarters[weights.iter().position(is_drawn)?];
            }
            Some(placed.rect())
        };
        (0..count).filter_map(|_| draw()).collect()
    }
}

impl Cells for Tree {
    fn occupied(&self) -> Vec<Rect> {
        self.root().occupied()
    }

    fn occupied_in(&self, region: Rect) -> Result<Vec<Rect>> {
        self.root().tiles_in(region)
    }

    fn read(&self, rect: Rect) -> Result<Bitmap> {
        Ok(self.store.read(self.root, rect))
    }

    fn summary(&self) -> Result<Summary> {
        self.root().summary(LeafDigest::add)
    }

    fn tree(&self) -> Result<Option<Tree>> {
        Ok(Some(self.clone()))
    }
}

impl std::fmt::Debug for Tree {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Tree").field(&self.summary).finish()
    }
}
