//! Containers for cells outside any engine, and what all engines must compute alike: digests, soups and densities.

mod bitmap;
mod census;
mod raster;
mod running_census;
mod set;
mod soup;
mod states;
mod strips;
mod tiles;
mod transform;
pub mod tree;

pub use bitmap::{Bitmap, low_bits, set_bits};
pub use census::{Census, Digest};
pub use raster::{Layer, Raster, Tints};
pub use running_census::RunningCensus;
pub use set::{CellSet, OddCells};
pub use soup::Soup;
pub use states::{LOWEST_BITS, gathered_bits, spread_bits};
pub use strips::{Strip, occupied_strips, strips};
pub use tiles::Tiles;
pub use transform::{Transform, require_movable};
pub use tree::Tree;

use crate::{Point, Rect, Result};

/// Anything that cells can be read from.
pub trait Cells {
    /// Returns rectangles that together hold every live cell. They may overlap.
    fn occupied(&self) -> Vec<Rect>;

    /// Returns rectangles that hold at least the live cells of `region`. Call this before reading them all, since it
    /// fails for a quadtree with more cells than could ever be read.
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
    fn census(&self) -> Result<Census> {
        Census::of_region(self, Rect::PLANE)
    }

    fn population(&self) -> Result<u64> {
        Ok(self.census()?.population)
    }

    /// Returns the cells as a quadtree, if they are stored as one. The cost depends on its nodes, not its population.
    fn tree(&self) -> Result<Option<Tree>> {
        Ok(None)
    }
}

/// A view of some cells, translated by an offset.
pub struct Moved<'a> {
    pub cells: &'a dyn Cells,
    pub offset: Point,
}

impl Cells for Moved<'_> {
    fn occupied(&self) -> Vec<Rect> {
        self.cells.occupied().iter().map(|rect| rect.moved(self.offset.x, self.offset.y)).collect()
    }

    fn occupied_in(&self, region: Rect) -> Result<Vec<Rect>> {
        if self.offset == Point::new(0, 0) { self.cells.occupied_in(region) } else { Ok(self.occupied()) }
    }

    fn read(&self, rect: Rect) -> Result<Bitmap> {
        Ok(self.cells.read(rect.moved(-self.offset.x, -self.offset.y))?.moved(self.offset))
    }

    fn read_all(&self, rects: &[Rect]) -> Result<Vec<Bitmap>> {
        let unmoved: Vec<Rect> = rects.iter().map(|rect| rect.moved(-self.offset.x, -self.offset.y)).collect();
        Ok(self.cells.read_all(&unmoved)?.into_iter().map(|bitmap| bitmap.moved(self.offset)).collect())
    }

    fn census(&self) -> Result<Census> {
        if self.offset == Point::new(0, 0) { self.cells.census() } else { Census::of_region(self, Rect::PLANE) }
    }

    fn tree(&self) -> Result<Option<Tree>> {
        if self.offset == Point::new(0, 0) { self.cells.tree() } else { Ok(None) }
    }
}
