//! What an engine offers for pictures. Colours, cameras and windows are no concern of its own.

use super::Answer;
use crate::{Rect, cells::Raster};

pub trait Drawable {
    /// Adds the cells to the counts of the blocks that the raster covers.
    fn count_into<'a>(&'a self, raster: &'a mut Raster) -> Answer<'a, ()>;

    /// The same counts, left on the engine's device if it has one. The blocks are 2^`level` cells square, and
    /// lie on the grid.
    fn count_on_device(&self, _level: u32, _blocks: Rect, _with_changes: bool) -> Option<Answer<'_, DeviceCounts>> {
        None
    }
}

/// Counts in a buffer, packed as `shaders/density.wgsl` describes: in rows of groups, each of which holds some
/// blocks side by side.
pub struct DeviceCounts {
    pub buffer: wgpu::Buffer,
    pub groups_across: u32,
    pub group_blocks: u32,
    /// For the live cells. As many again follow for the changed ones, if those were asked for.
    pub group_words: u32,
    pub field_bits: u32,
    /// The blocks at the start of each row that were not asked for.
    pub skipped: u32,
}
