//! Counts one tile's cells for a picture.

use super::{
    row::Row,
    space::Space,
    tile::{TILE_HEIGHT, Tile},
};
use crate::{Point, cells::Raster};

/// The tile's share of the blocks that `wanted` covers.
pub fn of_tile(space: &Space, key: Point, tile: &Tile, wanted: &Raster) -> Option<Raster> {
    let (corner, side) = (space.corner(key), 1 << wanted.level);
    let touched = space.cells_of(key).blocks(wanted.origin, side, side);
    let mut raster =
        Raster::new(wanted.origin, wanted.level, touched.intersection(wanted.blocks)?, wanted.changed.is_some());
    let previous = tile.previous.as_ref().filter(|_| wanted.changed.is_some());
    if touched.area() == 1 && previous.is_none() {
        raster.add(touched.corner(), tile.population() as u32, 0);
        return Some(raster);
    }
    let rows = raster.cells_within(space.cells_of(key))?.moved(0, -corner.y).rows();
    let changes = previous.map(|previous| {
        let mut changes = vec![Row::DEAD; TILE_HEIGHT as usize];
        for (y, row) in previous.within(rows.clone()).chain(tile.rows.within(rows.clone())) {
            changes[y as usize] = changes[y as usize].zip(row, |a, b| a ^ b);
        }
        changes
    });
    let mut add = |y: i64, row: &Row, is_change: bool| {
        for (word, x) in row.in_order().into_iter().zip((0..).step_by(64)) {
            let (live, changed) = if is_change { (0, word) } else { (word, 0) };
            raster.add_word(corner.moved(x, y), live, changed);
        }
    };
    tile.rows.within(rows).for_each(|(y, row)| add(y, row, false));
    changes.iter().flatten().zip(0..).filter(|(row, _)| **row != Row::DEAD).for_each(|(row, y)| add(y, row, true));
    Some(raster)
}
