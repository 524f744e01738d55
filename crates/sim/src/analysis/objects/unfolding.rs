//! Reads a rectangle that may reach past a wrapped grid's edges, filling it with the cells that appear there, so that
//! an object across an edge can be run whole on the plane.

use std::collections::hash_map::Entry;

use gigalife_core::{
    Error, Point, Rect, Result,
    cells::{AsyncCells, Bitmap},
    geometry::Edges,
};
use rustc_hash::FxHashMap;

use crate::{Universe, analysis::WALL};

/// The cells that appear beyond a wrapped grid's edge are fetched and cached in squares of this side.
const PIECE: i64 = 512;

/// Returns the live cells of a region, with the cells from across the grid's edges where the region leaves the grid.
pub async fn read_unfolded(universe: &Universe, region: Rect) -> Result<Bitmap> {
    let (topology, mut bitmap) = (universe.topology(), read_live(universe, region).await?);
    if topology.edges() == Edges::Dead || topology.extent().covers(region) {
        return Ok(bitmap);
    }
    let mut pieces = Pieces { universe, read: FxHashMap::default() };
    for word in region.pieces(64, 1).filter(|&word| !topology.extent().covers(word)) {
        let ends = [0, 63].map(|x| topology.unfold(word.corner().moved(x, 0)));
        let bits = match ends {
            [Some(first), Some(last)] if topology.edges() == Edges::Wrapped && last == first.moved(63, 0) => {
                pieces.word(first).await?
            }
            _ => {
                let mut bits = 0;
                for (x, cell) in word.cells().filter_map(|position| topology.unfold(position)).enumerate() {
                    bits |= (pieces.word(cell).await? & 1) << x;
                }
                bits
            }
        };
        bitmap.or_word(word.corner(), bits);
    }
    Ok(bitmap)
}

/// Reads the live cells of a region, dropping the extra states of LifeHistory and similar rules.
async fn read_live(universe: &Universe, region: Rect) -> Result<Bitmap> {
    let bitmap = universe.fetch(region).await?;
    if !bitmap.has_states() {
        return Ok(bitmap);
    }
    match bitmap.live_states().find(|&(_, state)| state == WALL) {
        Some((cell, _)) => Err(Error::invalid(format!("objects cannot be counted among walls, and {cell} is one"))),
        None => Ok(bitmap.plane(0).into_owned()),
    }
}

struct Pieces<'a> {
    universe: &'a Universe,
    read: FxHashMap<Point, Bitmap>,
}

impl Pieces<'_> {
    async fn word(&mut self, start: Point) -> Result<u64> {
        let corner = Point::new(start.x & -PIECE, start.y & -PIECE);
        let bitmap = match self.read.entry(corner) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(room) => {
                let rect = Rect::spanning(0..PIECE + 64, 0..PIECE).moved(corner.x, corner.y);
                room.insert(read_live(self.universe, rect).await?)
            }
        };
        Ok(bitmap.word(start))
    }
}
