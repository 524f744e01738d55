//! Reads a rectangle that may reach past a wrapped grid's edges, filling it with the cells that appear there, so that
//! an object across an edge can be run whole on the plane.

use std::collections::hash_map::Entry;

use gigalife_core::{
    Error, Point, Rect, Result,
    cells::{AsyncCells, Bitmap, low_bits},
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
    let (extent, turns) = (topology.extent(), topology.turns_patterns());
    let mut pieces = Pieces { universe, read: FxHashMap::default() };
    for word in region.pieces(64, 1).filter(|&word| !extent.covers(word)) {
        // Edges that flip or turn the cells are slow to read across. But two crossings undo each other, so a row can
        // be copied from twice the grid's height above it.
        if turns && word.top - region.top >= 2 * extent.height() as i64 {
            bitmap.or_word(word.corner(), bitmap.word(word.corner().moved(0, -2 * extent.height() as i64)));
            continue;
        }
        let mut at = word.corner();
        while at.x < word.right {
            let mut length = 1;
            if let Some(cell) = topology.unfold(at) {
                // On a torus, the positions to the right show the rest of the cell's row. Past the end of a tube
                // there is no such rest, and the loop must still move on.
                length = if turns { 1 } else { (extent.right - cell.x).clamp(1, word.right - at.x) };
                bitmap.or_word(at, pieces.word(cell).await? & low_bits(length));
            }
            at.x += length;
        }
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

#[cfg(test)]
mod tests {
    use gigalife_core::{
        Topology,
        cells::{Cells, Soup},
    };
    use gigalife_cpu::Engine;

    use super::*;
    use crate::{Simulation, block_on};

    #[test]
    fn each_position_shows_the_cell_that_it_stands_for() {
        let tori = [":T2,3", ":T13,9", ":T150,9", ":T13+4,9", ":T13,9-2", ":T0,9", ":T13,0"];
        for grid in tori.into_iter().chain([":P13,9", ":K14*+1,9", ":K13,10*+1", ":C13,9", ":S11"]) {
            let topology: Topology = grid.parse().unwrap();
            let patch = topology.within_sides(Rect::centred(200, 200));
            let soup = Soup::new(0.5, 1).unwrap().bitmap(patch, patch);
            let life = Simulation::builder()
                .topology(topology)
                .cells(soup.live_cells())
                .engine(Engine::Sparse)
                .build()
                .unwrap();
            let region = Rect::spanning(-101..90, -31..28);
            let (found, cells) =
                (block_on(read_unfolded(&life, region)).unwrap(), life.read(region.grown(99)).unwrap());
            assert!(found.live_cells().next().is_some(), "{grid}");
            for at in region.cells() {
                assert_eq!(found.get(at), topology.unfold(at).is_some_and(|cell| cells.get(cell)), "{grid} {at}");
            }
        }
    }

    #[test]
    fn a_region_may_reach_past_the_end_of_a_tube() {
        let last = Point::new(Rect::PLANE.right - 1, 0);
        let life = Simulation::builder().topology(":T0,9".parse().unwrap()).cells([last]).engine(Engine::Sparse);
        let found = block_on(read_unfolded(&life.build().unwrap(), Rect::cell(last).grown(10))).unwrap();
        assert_eq!(Vec::from_iter(found.live_cells()), [-9, 0, 9].map(|down| last.moved(0, down)));
    }
}
