//! Reads the small plane's cells.

use gigalife_core::{Point, Rect};

use super::{ORIGIN, SmallPlane, Tile, square::SIDE};

impl SmallPlane {
    pub(super) fn occupied(&self) -> impl Iterator<Item = &Tile> {
        self.tiles.iter().filter(|tile| tile.population > 0)
    }

    fn occupied_in(&self, rect: Rect) -> impl Iterator<Item = &Tile> {
        let inside = self.extent.and_then(|extent| extent.intersection(rect));
        let positions = inside.into_iter().flat_map(|rect| rect.blocks(ORIGIN, SIDE, SIDE).cells());
        let tiles = positions.filter_map(|position| Some(&self.tiles[*self.numbers.get(&position)? as usize]));
        tiles.filter(|tile| tile.population > 0)
    }

    /// Returns the live cells in reading order.
    pub fn cells(&self) -> Vec<Point> {
        let mut cells = Vec::with_capacity(self.population as usize);
        self.occupied().for_each(|tile| tile.cells.list(tile.square_corner(), tile.rect(), &mut cells));
        cells.sort_unstable();
        cells
    }

    /// Returns the live cells inside a rectangle, in reading order.
    pub fn cells_in(&self, rect: Rect) -> Vec<Point> {
        let mut cells = Vec::with_capacity(32);
        self.occupied_in(rect).for_each(|tile| tile.cells.list(tile.square_corner(), rect, &mut cells));
        cells.sort_unstable();
        cells
    }

    pub fn population_in(&self, rect: Rect) -> u64 {
        self.occupied_in(rect).map(|tile| u64::from(tile.cells.population_in(tile.square_corner(), rect))).sum()
    }

    /// Returns the places where a spaceship may be passing. For each tile in which the last [`DEPTH`](super::DEPTH)
    /// generations changed only a small area and left the population the same, there is one box around the changed
    /// cells.
    pub fn rearranged(&self) -> &[Rect] {
        &self.rearranged
    }
}
