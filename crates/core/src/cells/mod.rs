//! Cells outside any engine, and the summaries that every engine makes of its own.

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
    /// Rectangles that together hold every live cell. They may overlap.
    fn occupied(&self) -> Vec<Rect>;

    /// Those that `region` needs, and perhaps others. Whoever will read them all asks here, since a tree may hold
    /// more cells than could ever be read, and then refuses.
    fn occupied_in(&self, _region: Rect) -> Result<Vec<Rect>> {
        Ok(self.occupied())
    }

    /// The cells of a rectangle that is small enough to hold densely. Those off the grid are dead.
    fn read(&self, rect: Rect) -> Result<Bitmap>;

    /// Several rectangles. A device hands over many for the price of one.
    fn read_all(&self, rects: &[Rect]) -> Result<Vec<Bitmap>> {
        rects.iter().map(|&rect| self.read(rect)).collect()
    }

    /// Population, bounds and digest of all the cells.
    fn census(&self) -> Result<Census> {
        Census::of_region(self, Rect::PLANE)
    }

    fn population(&self) -> Result<u64> {
        Ok(self.census()?.population)
    }

    /// All the cells, if they are kept as a tree. That costs what the tree does, however many they are.
    fn tree(&self) -> Result<Option<Tree>> {
        Ok(None)
    }
}

/// Cells seen from elsewhere.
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
