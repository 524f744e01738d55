//! What the rest of the crate may ask of a simulation, beyond its public methods.

use std::sync::Arc;

use gigalife_core::{
    Census, Rect, Result,
    cells::{Bitmap, Cells, Raster, Soup, Tiles, Tree, tree::Summary},
    format::{Document, Header},
};
use gigalife_cpu::{Snapshot, Stepper};
use gigalife_gpu::{
    Queue,
    engine::{DeviceCounts, Shape},
};

use super::{AnyStepper, Settings, Simulation, Stats, counting::in_64_bits, wait_for};

/// A census of this many cells takes a few milliseconds.
const QUICK_CENSUS: u128 = 1 << 22;

/// Every cell that is not in state 0, marks included.
impl Cells for Simulation {
    fn occupied(&self) -> Vec<Rect> {
        // If the device has failed, the whole grid is still a true answer, and reading it gives the error.
        self.backend.ask(|engine| engine.occupied()).unwrap_or_else(|_| vec![self.topology().extent()])
    }

    fn occupied_in(&self, region: Rect) -> Result<Vec<Rect>> {
        self.backend.ask(|engine| engine.occupied_in(region))
    }

    fn read(&self, rect: Rect) -> Result<Bitmap> {
        Ok(self.read_all(&[rect])?.remove(0))
    }

    fn read_all(&self, rects: &[Rect]) -> Result<Vec<Bitmap>> {
        self.backend.ask(|engine| engine.read(rects))
    }

    fn census(&self) -> Result<Census> {
        self.backend.ask(|engine| engine.census())
    }

    fn population(&self) -> Result<u64> {
        in_64_bits(self.count_with_marks()?)
    }

    fn tree(&self) -> Result<Option<Tree>> {
        if self.engine().abilities().is_tree { Ok(self.snapshot()?.tree().cloned()) } else { Ok(None) }
    }
}

/// How it was set up.
impl Simulation {
    #[doc(hidden)]
    pub fn header(&self) -> &Header {
        &self.header
    }

    #[doc(hidden)]
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    #[doc(hidden)]
    pub fn began_as_soup(&self) -> bool {
        self.soup.is_some()
    }

    /// The soup that would give just the present cells. It is cheaper to make again than to keep.
    pub(crate) fn fresh_soup(&self) -> Option<Soup> {
        self.soup.filter(|_| self.is_fresh_soup)
    }

    #[doc(hidden)]
    pub fn stats(&self) -> Stats {
        self.earlier_stats + self.backend.stats()
    }

    /// Whether a rate counts cells that were not stepped.
    #[doc(hidden)]
    pub fn skips(&self) -> bool {
        !self.settings.no_skip && self.engine().abilities().skips
    }

    /// Of the GPU engine's kernel.
    #[doc(hidden)]
    pub fn shape(&self) -> Option<Shape> {
        self.backend.shape
    }

    /// The rows at which the storage changes from one band to the next.
    #[doc(hidden)]
    pub fn seams(&self) -> &[i64] {
        &self.backend.seams
    }

    /// Where the engine sends its work, if it has a device.
    #[doc(hidden)]
    pub fn queue(&self) -> Option<&Arc<Queue>> {
        self.backend.queue.as_ref()
    }

    /// Puts another stepper around the engine, as tests do to make it err.
    #[doc(hidden)]
    pub fn wrap_stepper(&mut self, wrap: impl FnOnce(Box<dyn Stepper>) -> Box<dyn Stepper>) {
        self.backend.stepper = AnyStepper::Other(wrap(self.backend.take_stepper()));
    }
}

/// Looking at the cells.
impl Simulation {
    #[doc(hidden)]
    pub fn document(&self, region: Option<Rect>) -> Result<Document<'_>> {
        Document::within(self.room_to_save(), &self.header, self, region)
    }

    /// The comments that its files get.
    #[doc(hidden)]
    pub fn comments_mut(&mut self) -> &mut Vec<String> {
        &mut self.header.comments
    }

    /// If the engine keeps a tree.
    #[doc(hidden)]
    pub fn tree_summary(&self) -> Option<Summary> {
        self.backend.stepper.summary()
    }

    #[doc(hidden)]
    pub fn copy_cells(&self) -> Result<Tiles> {
        Tiles::copy_of(self, Rect::PLANE)
    }

    /// About how many cells a copy of this region has to hold, dead ones among the live included.
    #[doc(hidden)]
    pub fn occupied_area(&self, region: Rect) -> u128 {
        // The smallest part of a copy is a tile of 64×64.
        let area = |part: &Rect| part.intersection(region).map_or(0, |part| part.area().max(4096));
        self.occupied_in(region).map_or(region.area(), |parts| parts.iter().map(area).sum())
    }

    /// About how many bytes a snapshot takes on this machine. A tree's is a small part of what its engine holds, and
    /// counts as none.
    #[doc(hidden)]
    pub fn snapshot_bytes(&self) -> u128 {
        let planes = self.rule().planes() as u128;
        let machines = self.split().map_or(1, |split| split.machines()) as u128;
        if self.engine().abilities().is_tree { 0 } else { self.occupied_area(Rect::PLANE) / 8 * planes / machines }
    }

    /// Whether the engine knows what the last pass changed, which it does not after an edit.
    #[doc(hidden)]
    pub fn was_stepped(&self) -> bool {
        self.was_stepped
    }

    /// Holds the live cells: exactly if they are near one another, and otherwise to within a tile.
    #[doc(hidden)]
    pub fn rough_bounds(&self) -> Result<Option<Rect>> {
        if let Some(summary) = self.tree_summary() {
            return Ok(summary.bounds());
        }
        match self.occupied().into_iter().reduce(|a, b| a.union(b)) {
            Some(rough) if rough.area() <= QUICK_CENSUS => Ok(Census::of_region(self, rough)?.bounds),
            rough => Ok(rough),
        }
    }

    /// Adds the cells to the counts of the blocks that the raster covers.
    #[doc(hidden)]
    pub fn count_into(&self, raster: &mut Raster) -> Result<()> {
        self.backend.ask(|engine| engine.count_into(raster))
    }

    /// The same counts, left on the engine's device if it has one.
    pub(crate) fn count_on_device(&self, level: u32, blocks: Rect, with_changes: bool) -> Option<Result<DeviceCounts>> {
        let AnyStepper::Gpu(engine) = &self.backend.stepper else { return None };
        wait_for(self.backend.queue.as_deref(), engine.count_on_device(level, blocks, with_changes)).transpose()
    }

    /// A hash of the cells that is quick to take, and means something only on this kind of engine.
    #[doc(hidden)]
    pub fn fingerprint(&self) -> Result<u64> {
        self.backend.ask(|engine| engine.fingerprint())
    }

    #[doc(hidden)]
    pub fn snapshot(&self) -> Result<Snapshot> {
        self.backend.ask(|engine| engine.snapshot())
    }
}
