//! What an engine offers for pictures. Colours, cameras and windows are no concern of its own.

use std::ops::Range;

use super::Answer;
use crate::cells::Raster;

pub trait Drawable {
    /// Adds the cells to the counts of the blocks that the raster covers.
    fn count_into<'a>(&'a self, raster: &'a mut Raster) -> Answer<'a, ()>;

    /// The textures that hold the cells, from the top down, if the engine has any.
    fn textures(&self) -> Option<Vec<LentBand<'_>>> {
        None
    }
}

/// Some rows of a grid, laid out as `shaders/band.wgsl` describes.
pub struct LentBand<'a> {
    pub current: &'a wgpu::Texture,
    /// The cells before the last pass.
    pub previous: &'a wgpu::Texture,
    /// Counted from the top of the grid.
    pub rows: Range<u32>,
    /// How many rows of halo lie above the first of them.
    pub halo: u32,
    pub folds: u32,
    pub fold_shift: u32,
}
