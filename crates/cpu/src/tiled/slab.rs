//! Lets the engine hold one MPI rank's rows of a grid. Tiles keep the positions that they have in the whole grid, and
//! the halo rows from other ranks are stored in separate tiles.
//!
//! In each step, the tiles along the top and bottom of the rank's rows come last, since only they have to wait for the
//! halo rows.

use gigalife_core::{Point, Rect, cells::Bitmap};

use super::{TiledEngine, space::TileMap, tile::Tile};
use crate::Slab;

pub struct SlabHalos {
    /// The rectangle of cells that this rank owns.
    pub rows: Rect,
    /// The halo rows from other ranks, with one plane for each bit of the states.
    pub halos: Vec<TileMap>,
    /// Whether the tiles along the top and bottom of this rank's rows are still being held back in the current step,
    /// because the other ranks' halo rows have not arrived.
    pub defers_edges: bool,
}

impl SlabHalos {
    /// Whether a tile has rows within `reach` cells of the top or bottom of this MPI rank's rows, and so depends on
    /// other ranks' cells.
    pub fn is_at_edge(&self, key: Point, reach: i64) -> bool {
        let tile = self.halos[0].cells_of(key);
        tile.top < self.rows.top + reach || tile.bottom > self.rows.bottom - reach
    }

    /// Stores a piece of the halo rows from another MPI rank, and returns its place on the grid. Returns `None` if the
    /// piece is really this rank's own rows, which happens when the halo wraps all the way around a small torus.
    fn store(&mut self, bitmap: &Bitmap) -> Option<Rect> {
        let seen_at = bitmap.rect().corner();
        let shift = self.halos[0].topology.resolve(seen_at)?.y - seen_at.y;
        let bitmap = bitmap.clone().moved(Point::new(0, shift));
        if self.rows.covers(bitmap.rect()) {
            return None;
        }
        for (bit, space) in self.halos.iter_mut().enumerate() {
            let plane = bitmap.plane(bit);
            for key in space.keys(bitmap.rect()).cells() {
                let rows = space.overwritten(key, &plane);
                space.update(key, |tile| *tile = Tile::new(rows, None));
            }
        }
        Some(bitmap.rect())
    }
}

impl Slab for TiledEngine {
    fn deepest_pass(&self) -> u64 {
        self.passes.max_depth
    }

    fn awaits_halos(&self) -> bool {
        self.passes.awaits_halos()
    }

    fn take_halos(&mut self, changes: &[Bitmap]) {
        let Some(slab) = &mut self.passes.slab else { return };
        let changed: Vec<Rect> = changes.iter().filter_map(|bitmap| slab.store(bitmap)).collect();
        self.passes.plan_edges(&mut self.planes, &changed);
    }
}
