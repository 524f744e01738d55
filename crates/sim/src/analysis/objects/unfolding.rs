//! Reads a part of a universe with what lies across its edges, as if it were part of the plane.

use std::collections::hash_map::Entry;

use gigalife_core::{
    Error, Point, Rect, Result,
    cells::{Bitmap, Cells},
    geometry::Edges,
};
use rustc_hash::FxHashMap;

use crate::{Simulation, analysis::WALL};

/// The cells across an edge are read in squares of this side.
const PIECE: i64 = 512;

/// Returns the live cells of a region, with the cells from across the grid's edges where the region leaves the grid.
pub fn read_unfolded(simulation: &Simulation, region: Rect) -> Result<Bitmap> {
    let (topology, mut bitmap) = (simulation.topology(), read_live(simulation, region)?);
    if topology.edges() == Edges::Dead || topology.extent().covers(region) {
        return Ok(bitmap);
    }
    let mut pieces = Pieces { simulation, read: FxHashMap::default() };
    for word in region.pieces(64, 1).filter(|&word| !topology.extent().covers(word)) {
        let ends = [0, 63].map(|x| topology.unfold(word.corner().moved(x, 0)));
        let bits = match ends {
            [Some(first), Some(last)] if topology.edges() == Edges::Wrapped && last == first.moved(63, 0) => {
                pieces.word(first)?
            }
            _ => {
                let mut cells = word.cells().filter_map(|position| topology.unfold(position)).enumerate();
                cells.try_fold(0, |bits, (x, cell)| pieces.word(cell).map(|word| bits | (word & 1) << x))?
            }
        };
        bitmap.or_word(word.corner(), bits);
    }
    Ok(bitmap)
}

/// Reads the live cells of a region, without the marks of LifeHistory and similar rules.
fn read_live(simulation: &Simulation, region: Rect) -> Result<Bitmap> {
    let bitmap = simulation.read(region)?;
    if !bitmap.has_states() {
        return Ok(bitmap);
    }
    match bitmap.live_states().find(|&(_, state)| state == WALL) {
        Some((cell, _)) => Err(Error::invalid(format!("objects cannot be counted among walls, and {cell} is one"))),
        None => Ok(bitmap.plane(0).into_owned()),
    }
}

struct Pieces<'a> {
    simulation: &'a Simulation,
    read: FxHashMap<Point, Bitmap>,
}

impl Pieces<'_> {
    fn word(&mut self, start: Point) -> Result<u64> {
        let corner = Point::new(start.x & -PIECE, start.y & -PIECE);
        let bitmap = match self.read.entry(corner) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(room) => {
                let rect = Rect::spanning(0..PIECE + 64, 0..PIECE).moved(corner.x, corner.y);
                room.insert(read_live(self.simulation, rect)?)
            }
        };
        Ok(bitmap.word(start))
    }
}
