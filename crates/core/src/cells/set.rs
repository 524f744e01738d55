//! A set of cells outside any engine, held either as tiles or as a quadtree.

use super::{Bitmap, Cells, OddCells, Tiles, Tree, set_bits};
use crate::{Point, Rect, Result};

#[derive(Clone, Debug)]
pub enum CellSet {
    Tiles(Tiles),
    Tree(Tree),
}

impl Default for CellSet {
    fn default() -> Self {
        Self::Tiles(Tiles::default())
    }
}

impl CellSet {
    pub fn as_cells(&self) -> &dyn Cells {
        match self {
            Self::Tiles(tiles) => tiles,
            Self::Tree(tree) => tree,
        }
    }

    /// Returns the set's tiles and its quadtree, of which exactly one is `Some`. Chaining an iterator over each option
    /// gives one iterator type for both cases, which the arms of a `match` would not.
    fn forms(&self) -> (Option<&Tiles>, Option<&Tree>) {
        match self {
            Self::Tiles(tiles) => (Some(tiles), None),
            Self::Tree(tree) => (None, Some(tree)),
        }
    }

    pub fn live_states(&self) -> impl Iterator<Item = (Point, u8)> {
        let (tiles, tree) = self.forms();
        let states = |bitmap: Bitmap| bitmap.live_states().collect::<Vec<_>>();
        let of_tree = tree.into_iter().flat_map(Tree::bitmaps).flat_map(states);
        tiles.into_iter().flat_map(Tiles::live_states).chain(of_tree)
    }

    pub fn live_cells(&self) -> impl Iterator<Item = Point> {
        let (tiles, tree) = self.forms();
        let words = |bitmap: Bitmap| bitmap.live_words().collect::<Vec<_>>();
        let of_tree = tree.into_iter().flat_map(Tree::bitmaps).flat_map(words);
        let words = tiles.into_iter().flat_map(Tiles::live_words).chain(of_tree);
        words.flat_map(|(start, word)| set_bits(word).map(move |bit| start.moved(bit as i64, 0)))
    }

    /// Returns the cells in odd states, which are the live ones under History and Super rules, as two-state cells.
    pub fn odd_cells(&self) -> Result<Self> {
        match self {
            Self::Tiles(tiles) => pollster::block_on(Tiles::fetch_from(&OddCells(tiles), Rect::PLANE)).map(Self::Tiles),
            Self::Tree(tree) => Ok(Self::Tree(tree.odd_cells())),
        }
    }

    pub fn population(&self) -> u128 {
        match self {
            Self::Tiles(tiles) => tiles.count().into(),
            Self::Tree(tree) => tree.root_summary().population,
        }
    }

    pub fn bounds(&self) -> Option<Rect> {
        match self {
            Self::Tiles(tiles) => tiles.bounds(),
            Self::Tree(tree) => tree.root_summary().bounds(),
        }
    }

    pub fn into_tiles(self) -> Result<Tiles> {
        match self {
            Self::Tiles(tiles) => Ok(tiles),
            Self::Tree(tree) => Tiles::copy_of(&tree, Rect::PLANE),
        }
    }
}
