//! The trait that every engine implements.

use gigalife_core::{
    Rect, Result, Summary,
    cells::{Bitmap, Raster, Soup, tree::SquareSummary},
};

use super::{EngineFuture, Layout, Progress, Slab, Snapshot, Steps, ready};

/// An engine, which holds a universe's cells and steps them. No method waits for a device: steps are submitted and then
/// polled, and reads and edits are futures. Only compiling a kernel blocks, when the engine starts or first needs that
/// kernel.
///
/// Reads and edits are made while the engine is idle, and always see a whole generation. Engines advance in passes,
/// each of one or more generations. A pass that was cancelled half way has not touched the current cells, and is
/// resumed if the next request for steps allows.
pub trait Stepper: Send {
    /// Prepares the engine to advance by this many generations, or at least by one, for example by enlarging its grid
    /// for a growing pattern. Call it before each `submit`. If it fails, the cells are unchanged.
    fn make_room(&mut self, _generations: u64) -> EngineFuture<'_, ()> {
        ready(Ok(()))
    }

    /// Sets the generation to advance to. The work starts at the next `poll`. If the pattern outgrows what `make_room`
    /// prepared, the engine goes idle at an earlier generation.
    fn submit(&mut self, steps: Steps);

    /// Collects finished work and starts more. A CPU engine does about 20 ms of the work in this call. After an error
    /// the engine is idle.
    fn poll(&mut self) -> Result<Progress>;

    /// Stops queueing work, so that the run ends on a whole generation. Work already queued must still be polled.
    fn cancel(&mut self);

    /// Whether the engine can compute digests (hashes of the cells) along with the population counts that it reports
    /// during a run. An engine offers this if stopping to ask for each digest would slow it down.
    fn counts_digests(&self) -> bool {
        false
    }

    /// The number of tiles stepped since the engine started.
    fn tiles_stepped(&self) -> u64;

    /// Rectangles that together hold every live cell.
    fn occupied(&self) -> EngineFuture<'_, Vec<Rect>>;

    /// Returns rectangles that cover every live cell in `region`, and may cover cells outside it too. A quadtree engine
    /// fails if there would be too many rectangles to list.
    fn occupied_in(&self, _region: Rect) -> EngineFuture<'_, Vec<Rect>> {
        self.occupied()
    }

    /// Reads rectangles that are small enough to hold as bitmaps. Cells off the grid are dead.
    fn read<'a>(&'a self, rects: &'a [Rect]) -> EngineFuture<'a, Vec<Bitmap>>;

    /// Counts the live cells. The cost depends on how much has changed, unlike that of [`summary`](Self::summary),
    /// whose digest visits every live cell.
    fn population(&self) -> EngineFuture<'_, u128>;

    fn summary(&self) -> EngineFuture<'_, Summary>;

    /// Counts the live cells in each of the raster's square blocks, and adds them to the raster. Pictures are drawn
    /// from these counts.
    fn count_into<'a>(&'a self, raster: &'a mut Raster) -> EngineFuture<'a, ()>;

    /// Returns the population, bounds and other totals that a quadtree engine gets from its nodes without visiting
    /// every cell. Other engines return `None`.
    fn tree_summary(&self) -> Option<SquareSummary> {
        None
    }

    /// A quick hash of the cells. It can be compared only with hashes from the same kind of engine.
    fn fingerprint(&self) -> EngineFuture<'_, u64>;

    /// How this engine's snapshots store their cells, or `None` if the snapshots are quadtrees.
    fn layout(&self) -> Option<Layout>;

    fn snapshot(&self) -> EngineFuture<'_, Snapshot>;

    /// Replaces the cells of a rectangle, which must lie on the grid.
    fn write<'a>(&'a mut self, bitmap: &'a Bitmap) -> EngineFuture<'a, ()>;

    /// Fills a rectangle on the grid with a soup that starts at the rectangle's corner.
    fn fill(&mut self, rect: Rect, soup: Soup) -> EngineFuture<'_, ()>;

    /// Replaces all the cells from a snapshot, which must be in this engine's layout and from the same grid.
    fn restore<'a>(&'a mut self, snapshot: &'a Snapshot) -> EngineFuture<'a, ()>;

    /// Sets the memory limit of an engine whose storage grows with the pattern. Other engines ignore it.
    fn limit_memory(&mut self, _bytes: u64) {}

    /// Returns the interface for exchanging halo rows, if this engine holds only some rows of a grid that is split over
    /// several processes.
    fn as_slab(&mut self) -> Option<&mut dyn Slab> {
        None
    }
}
