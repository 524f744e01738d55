//! The engines, which hold a universe's cells and step them.

mod drawing;
pub mod gpu;
mod kind;
pub mod reference;
mod snapshot;
pub mod tiled;

pub use drawing::{Drawable, LentBand};
pub use kind::Engine;
pub use snapshot::{Layout, Snapshot};

use crate::{
    Rect, Result,
    cells::{Bitmap, Cells, Soup},
};

/// Reading always shows a whole generation, even while a pass is under way.
pub trait Stepper: Cells + Drawable + Send {
    /// Works for some tens of milliseconds towards advancing from `generation` by at most `limit`,
    /// and returns how many generations it finished. That is 0 if a pass needs further calls.
    fn advance_some(&mut self, generation: u64, limit: u64) -> Result<u64>;

    /// Replaces a rectangle that lies on the grid.
    fn write(&mut self, bitmap: &Bitmap) -> Result<()>;

    /// Replaces the whole of `grid`.
    fn fill(&mut self, grid: Rect, soup: Soup) -> Result<()> {
        grid.pieces(1 << 16, 256).try_for_each(|piece| self.write(&soup.bitmap(grid, piece)))
    }

    /// A hash of the cells that is quick to take, and means something only to this engine.
    fn fingerprint(&self) -> Result<u64> {
        let [high, low] = self.census()?.digest.0;
        Ok(u64::from(high) << 32 | u64::from(low))
    }

    /// Of its snapshots.
    fn layout(&self) -> Layout;

    fn snapshot(&self) -> Result<Snapshot>;

    /// Replaces all the cells with those of a snapshot in its own layout, from the same grid.
    fn restore(&mut self, snapshot: &Snapshot) -> Result<()>;
}
