//! Cells outside any engine, in whichever form they came.

use super::{Bitmap, Cells, Tiles, Tree, set_bits};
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

    pub fn live_cells(&self) -> impl Iterator<Item = Point> {
        let (tiles, tree) = match self {
            Self::Tiles(tiles) => (Some(tiles), None),
            Self::Tree(tree) => (None, Some(tree)),
        };
        let words = |bitmap: Bitmap| bitmap.live_words().collect::<Vec<_>>();
        let of_tree = tree.into_iter().flat_map(Tree::bitmaps).flat_map(words);
        let words = tiles.into_iter().flat_map(Tiles::live_words).chain(of_tree);
        words.flat_map(|(start, word)| set_bits(word).map(move |bit| start.moved(bit as i64, 0)))
    }

    pub fn population(&self) -> u128 {
        match self {
            Self::Tiles(tiles) => tiles.count().into(),
            Self::Tree(tree) => tree.summary().population,
        }
    }

    pub fn bounds(&self) -> Option<Rect> {
        match self {
            Self::Tiles(tiles) => tiles.bounds(),
            Self::Tree(tree) => tree.summary().bounds(),
        }
    }

    pub fn into_tiles(self) -> Result<Tiles> {
        match self {
            Self::Tiles(tiles) => Ok(tiles),
            Self::Tree(tree) => Tiles::copy_of(&tree, Rect::PLANE),
        }
    }
}
