//! Reads a plane's cells.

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

    /// Row by row.
    pub fn cells(&self) -> Vec<Point> {
        let mut cells = Vec::with_capacity(self.population as usize);
        self.occupied().for_each(|tile| tile.cells.list(tile.square_corner(), tile.rect(), &mut cells));
        cells.sort_unstable();
        cells
    }

    /// Row by row.
    pub fn cells_in(&self, rect: Rect) -> Vec<Point> {
        let mut cells = Vec::with_capacity(32);
        self.occupied_in(rect).for_each(|tile| tile.cells.list(tile.square_corner(), rect, &mut cells));
        cells.sort_unstable();
        cells
    }

    pub fn population_in(&self, rect: Rect) -> u64 {
        self.occupied_in(rect).map(|tile| u64::from(tile.cells.population_in(tile.square_corner(), rect))).sum()
    }

    /// Small boxes that each hold all that the last pass changed in a tile, where it left as many cells as it found.
    /// A passing spaceship shows as one.
    pub fn rearranged(&self) -> &[Rect] {
        &self.rearranged
    }
}
