//! What every engine does.

use gigalife_core::{
    Census, Rect, Result,
    cells::{Bitmap, Raster, Soup, tree::Summary},
};

use super::{Answer, Layout, Progress, Slab, Snapshot, Steps};

/// No method waits for a device. Steps are submitted and then polled, and all else gives an [`Answer`].
/// Whoever wants to wait does so on the engine's queue, as `Simulation` does.
///
/// Questions and edits come while the engine is idle, and always meet a whole generation. A pass that
/// was cancelled half way has not touched those cells, and is taken up again if the next steps suit it.
pub trait Stepper: Send {
    /// Says where to go. The work starts with the next poll.
    fn submit(&mut self, steps: Steps);

    /// Takes in what has finished, and sets more going. An engine on the CPU does some tens of
    /// milliseconds of the work here. After an error it is idle.
    fn poll(&mut self) -> Result<Progress>;

    /// Sets nothing more going. What is queued still has to be polled for.
    fn cancel(&mut self);

    /// Since the engine started.
    fn tiles_stepped(&self) -> u64;

    /// Rectangles that together hold every live cell.
    fn occupied(&self) -> Answer<'_, Vec<Rect>>;

    /// Those that `region` needs, and perhaps others. A tree refuses if they are too many.
    fn occupied_in(&self, _region: Rect) -> Answer<'_, Vec<Rect>> {
        self.occupied()
    }

    /// The cells of rectangles that are small enough to hold densely. Those off the grid are dead.
    fn read<'a>(&'a self, rects: &'a [Rect]) -> Answer<'a, Vec<Bitmap>>;

    /// This costs what has changed, where a census visits every live cell for its digest.
    fn population(&self) -> Answer<'_, u128>;

    fn census(&self) -> Answer<'_, Census>;

    /// Adds the cells to the counts of the blocks that the raster covers. Pictures are made from those counts.
    fn count_into<'a>(&'a self, raster: &'a mut Raster) -> Answer<'a, ()>;

    /// What an engine that keeps a tree knows without visiting the cells.
    fn summary(&self) -> Option<Summary> {
        None
    }

    /// A hash of the cells that is quick to take, and means something only to this kind of engine.
    fn fingerprint(&self) -> Answer<'_, u64>;

    /// Of its snapshots, unless those are trees.
    fn layout(&self) -> Option<Layout>;

    fn snapshot(&self) -> Answer<'_, Snapshot>;

    /// Replaces a rectangle that lies on the grid.
    fn write<'a>(&'a mut self, bitmap: &'a Bitmap) -> Answer<'a, ()>;

    /// Replaces the grid, or a rectangle on it, with a soup that starts at its corner.
    fn fill(&mut self, rect: Rect, soup: Soup) -> Answer<'_, ()>;

    /// Replaces all the cells with those of a snapshot in its own layout, from the same grid.
    fn restore<'a>(&'a mut self, snapshot: &'a Snapshot) -> Answer<'a, ()>;

    /// For an engine that grows up to a limit.
    fn limit_memory(&mut self, _bytes: u64) {}

    /// If it was started on some rows of its grid.
    fn as_slab(&mut self) -> Option<&mut dyn Slab> {
        None
    }
}
