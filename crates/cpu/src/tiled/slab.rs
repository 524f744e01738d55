//! Some rows of a grid. Tiles lie where they would in the whole of it, and the halos are tiles apart from the slab's.
//!
//! A pass leaves the tiles along the edges for last, since only those see the halos.

use gigalife_core::{Point, Rect, cells::Bitmap};

use super::{TiledEngine, space::Space, tile::Tile};
use crate::Slab;

pub struct Surroundings {
    /// The slab's own cells.
    pub rows: Rect,
    /// One for each bit of the states.
    pub halos: Vec<Space>,
    /// Whether the pass under way has yet to plan the tiles along the edges.
    pub defers_edges: bool,
}

impl Surroundings {
    /// Whether a tile has rows within `reach` of the slab's top or bottom.
    pub fn is_at_edge(&self, key: Point, reach: i64) -> bool {
        let tile = self.halos[0].cells_of(key);
        tile.top < self.rows.top + reach || tile.bottom > self.rows.bottom - reach
    }

    /// Returns where the cells lie on the grid, unless they are the slab's own, seen around a small torus.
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
        self.passes.deepest()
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
