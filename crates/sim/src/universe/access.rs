//! Crate-internal queries on a simulation: its settings, its engine and its cells.

use std::sync::Arc;

use gigalife_core::{
    Census, Rect, Result,
    cells::{Bitmap, Cells, Raster, Soup, Tiles, Tree, tree::Summary},
    format::{Document, Header},
};
use gigalife_cpu::{Snapshot, Stepper};
use gigalife_gpu::{
    Queue, block_on,
    engine::{DeviceCounts, KernelConfig},
};

use super::{AnyStepper, Settings, Simulation, Stats, counting::in_64_bits};

/// Finding the exact bounds of an area of this many cells takes a few milliseconds.
const QUICK_CENSUS: u128 = 1 << 22;

/// A simulation exposes every cell that is not in state 0, including the marks of LifeHistory.
impl Cells for Simulation {
    fn occupied(&self) -> Vec<Rect> {
        // If the device has failed, report the whole grid as occupied. The read that follows returns the error.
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

    /// Returns the starting soup if the cells still equal it. Regenerating a soup is cheaper than storing a copy.
    pub(crate) fn fresh_soup(&self) -> Option<Soup> {
        self.soup.filter(|_| self.is_fresh_soup)
    }

    #[doc(hidden)]
    pub fn stats(&self) -> Stats {
        self.earlier_stats + self.backend.stats()
    }

    /// Whether the engine skips settled regions, in which case a reported rate includes cells that were not stepped.
    #[doc(hidden)]
    pub fn skips(&self) -> bool {
        !self.settings.no_skip && self.engine().abilities().skips
    }

    /// The configuration of the step kernel, if the engine is the GPU one.
    #[doc(hidden)]
    pub fn shape(&self) -> Option<KernelConfig> {
        self.backend.shape
    }

    /// The rows at which the grid is cut into separately stored bands.
    #[doc(hidden)]
    pub fn seams(&self) -> &[i64] {
        &self.backend.seams
    }

    /// The engine's GPU queue, or `None` for an engine on the CPU.
    #[doc(hidden)]
    pub fn queue(&self) -> Option<&Arc<Queue>> {
        self.backend.queue.as_ref()
    }

    /// Wraps the engine in another stepper, so that tests can inject wrong results.
    #[doc(hidden)]
    pub fn wrap_stepper(&mut self, wrap: impl FnOnce(Box<dyn Stepper>) -> Box<dyn Stepper>) {
        self.backend.stepper = AnyStepper::Other(wrap(self.backend.take_stepper()));
    }
}

impl Simulation {
    #[doc(hidden)]
    pub fn document(&self, region: Option<Rect>) -> Result<Document<'_>> {
        pollster::block_on(Document::within(self.room_to_save(), &self.header, self, region))
    }

    /// The comment lines that are written into saved files.
    #[doc(hidden)]
    pub fn comments_mut(&mut self) -> &mut Vec<String> {
        &mut self.header.comments
    }

    /// The population, bounds and hash of the quadtree, if the engine stores one.
    #[doc(hidden)]
    pub fn tree_summary(&self) -> Option<Summary> {
        self.backend.stepper.summary()
    }

    #[doc(hidden)]
    pub fn copy_cells(&self) -> Result<Tiles> {
        Tiles::copy_of(self, Rect::PLANE)
    }

    /// Estimates how many cells, live or dead, a copy of `region` would have to store.
    #[doc(hidden)]
    pub fn occupied_area(&self, region: Rect) -> u128 {
        // A copy stores whole tiles of 64×64 cells.
        let area = |part: &Rect| part.intersection(region).map_or(0, |part| part.area().max(4096));
        self.occupied_in(region).map_or(region.area(), |parts| parts.iter().map(area).sum())
    }

    /// Estimates a snapshot's bytes on this machine. A HashLife snapshot is small beside its engine, so it counts as 0.
    #[doc(hidden)]
    pub fn snapshot_bytes(&self) -> u128 {
        let planes = self.rule().planes() as u128;
        let machines = self.split().map_or(1, |split| split.machines()) as u128;
        if self.engine().abilities().is_tree { 0 } else { self.occupied_area(Rect::PLANE) / 8 * planes / machines }
    }

    /// Whether the engine knows which cells its last pass changed. An edit discards that knowledge.
    #[doc(hidden)]
    pub fn was_stepped(&self) -> bool {
        self.was_stepped
    }

    /// A rectangle around the live cells. It is exact for a small pattern, and otherwise rounded out to whole tiles.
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

    /// Adds each live cell to the count of its block in `raster`.
    #[doc(hidden)]
    pub fn count_into(&self, raster: &mut Raster) -> Result<()> {
        self.backend.ask(|engine| engine.count_into(raster))
    }

    /// Counts the live cells of each block and leaves the counts on the GPU. Returns `None` for a CPU engine.
    pub(crate) fn count_on_device(&self, level: u32, blocks: Rect, with_changes: bool) -> Option<Result<DeviceCounts>> {
        let AnyStepper::Gpu(engine) = &self.backend.stepper else { return None };
        block_on(engine.count_on_device(level, blocks, with_changes)).transpose()
    }

    /// A fast hash of the cells. It depends on the storage layout, so hashes from different engines do not compare.
    #[doc(hidden)]
    pub fn fingerprint(&self) -> Result<u64> {
        self.backend.ask(|engine| engine.fingerprint())
    }

    #[doc(hidden)]
    pub fn snapshot(&self) -> Result<Snapshot> {
        self.backend.ask(|engine| engine.snapshot())
    }
}
