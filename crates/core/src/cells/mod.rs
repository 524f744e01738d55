//! Containers for cells outside any engine, and what all engines must compute alike: digests, soups and densities.

mod asynchronous;
mod bitmap;
mod raster;
mod running_summary;
mod set;
mod soup;
mod states;
mod strips;
mod summary;
mod tiles;
mod transform;
pub mod tree;

pub use asynchronous::{AsyncCells, CellFuture, Moved, OddCells};
pub use bitmap::{Bitmap, low_bits, set_bits};
pub use raster::{Layer, Raster, Tints};
pub use running_summary::RunningSummary;
pub use set::CellSet;
pub use soup::Soup;
pub use states::{LOWEST_BITS, gathered_bits, spread_bits};
pub use strips::{Strip, Strips, occupied_strips};
pub use summary::{Digest, Summary};
pub use tiles::Tiles;
pub use transform::{Transform, require_movable};
pub use tree::Tree;

use crate::{Rect, Result};

/// A source of cells in host memory, which can be read without waiting.
pub trait Cells: AsyncCells {
    /// Returns rectangles that together hold every live cell. They may overlap.
    fn occupied(&self) -> Vec<Rect>;

    /// Returns rectangles that cover the live cells of `region`. Unlike `occupied`, this fails for a quadtree with more
    /// cells than could ever be read, so use it when every rectangle is going to be read.
    fn occupied_in(&self, _region: Rect) -> Result<Vec<Rect>> {
        Ok(self.occupied())
    }

    /// Reads a rectangle that is small enough to hold as a bitmap. Cells off the grid read as dead.
    fn read(&self, rect: Rect) -> Result<Bitmap>;

    /// Reads several rectangles at once, which takes a GPU only one round trip.
    fn read_all(&self, rects: &[Rect]) -> Result<Vec<Bitmap>> {
        rects.iter().map(|&rect| self.read(rect)).collect()
    }

    /// Returns the population, bounding box and digest of all the cells.
    fn summary(&self) -> Result<Summary> {
        pollster::block_on(Summary::fetch_from(self, Rect::PLANE))
    }

    fn population(&self) -> Result<u64> {
        Ok(self.summary()?.population)
    }

    /// Returns the cells as a quadtree, if they are stored as one. The cost depends on its nodes, not its population.
    fn tree(&self) -> Result<Option<Tree>> {
        Ok(None)
    }
}
