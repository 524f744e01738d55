//! The unbounded plane, tubes and strips on the GPU: a grid engine that is replaced before any cell reaches its edge.
//!
//! The invariant is that a known rectangle holds every live cell, and lies on the grid. A pattern spreads by at most
//! the rule's range in a generation, so the host knows without asking how long that will last. It runs that many
//! generations, which is called a leg, and then has the device measure the true bounds. If they have come near an edge,
//! or fill little of the grid, the cells are copied to a new grid round them. The empty margin costs no time, since
//! empty tiles are skipped.
//!
//! The grid engine works in the plane's own coordinates, so reads, counts and digests need no translation.

mod regrid;
mod sizing;

use std::sync::Arc;

use gigalife_core::{
    Point, Rect, Result, Rule, Summary, Topology,
    cells::{Bitmap, Raster, Soup},
    geometry::off_the_plane,
};
use gigalife_cpu::{EngineFuture, Layout, Progress, Snapshot, Status, Stepper, Steps, ready};
use regrid::OldCells;
use sizing::Sizing;

use super::{DeviceCounts, GpuEngine, KernelConfig, Options, density, snapshot};
use crate::Queue;

/// After this many requests for steps in a row have needed no tile stepped, the cells are known to repeat, and so can
/// never reach an edge. One would not prove it, since a request may only finish work whose tiles were stepped before
/// the last one was cancelled.
const QUIET_LEGS: u32 = 2;

pub struct GpuPlane {
    queue: Arc<Queue>,
    rule: Rule,
    topology: Topology,
    skips: bool,
    config_for: Box<dyn Fn(u128) -> KernelConfig + Send>,
    options: Options,
    sizing: Sizing,
    memory_limit: Option<u64>,
    /// The engine of the present grid. There is none until the first cell is written or the first step is taken.
    engine: Option<GpuEngine>,
    /// A rectangle that holds every live cell once the queued steps have run, or `None` if there are none.
    cells: Option<Rect>,
    /// The kernel that `config_for` gave for the present grid.
    chosen_config: Option<KernelConfig>,
    /// The number of cells in occupied tiles when they were last counted, plus those of every edit since.
    filled: u128,
    /// The number of tiles stepped on earlier grids.
    earlier_tiles: u64,
    leg: Leg,
    /// How many requests for steps in a row, since the last edit, have needed no tile stepped.
    quiet_legs: u32,
}

/// The part of a request for steps that the grid engine was last given.
#[derive(Default)]
struct Leg {
    /// The generation at which the engine was last idle, and the number of tiles stepped by then.
    from: u64,
    tiles_stepped: u64,
    /// The generation up to which the rectangle round the live cells has been widened for the pattern's spread.
    queued: u64,
}

/// A rectangle round a bitmap's live cells, or `None` if there are none.
fn live_part(bitmap: &Bitmap) -> Option<Rect> {
    let ends =
        |(start, word): (Point, u64)| [word.trailing_zeros(), word.ilog2()].map(|bit| start.moved(bit.into(), 0));
    Rect::around(bitmap.live_words().flat_map(ends))
}

impl GpuPlane {
    /// Starts an engine on a topology that has an unbounded axis. `config_for` chooses the kernel configuration for
    /// each new grid, given the number of cells in occupied tiles.
    pub fn new(
        queue: Arc<Queue>,
        rule: Rule,
        topology: Topology,
        skips: bool,
        config_for: impl Fn(u128) -> KernelConfig + Send + 'static,
        options: Options,
    ) -> Self {
        Self {
            queue,
            rule,
            topology,
            skips,
            config_for: Box::new(config_for),
            options,
            sizing: Sizing::new(topology, rule.range(), skips),
            memory_limit: None,
            engine: None,
            cells: None,
            chosen_config: None,
            filled: 0,
            earlier_tiles: 0,
            leg: Leg::default(),
            quiet_legs: 0,
        }
    }

    /// The part of the plane that the device holds for now.
    pub fn grid(&self) -> Option<Rect> {
        self.engine.as_ref().map(|engine| engine.bands.grid)
    }

    /// The configuration of the present grid's kernel.
    pub fn kernel_config(&self) -> Option<KernelConfig> {
        self.engine.as_ref().map(GpuEngine::kernel_config)
    }

    /// Counts cells as [`GpuEngine::count_on_device`] does, in blocks that are numbered from the topology's origin.
    pub async fn count_on_device(&self, level: u32, blocks: Rect, with_changes: bool) -> Result<Option<DeviceCounts>> {
        if self.rule.planes() > 1 {
            return Ok(None);
        }
        let (bands, origin) = (self.engine.as_ref().map(|engine| &engine.bands), self.topology.origin());
        density::count_on_device(&self.queue.gpu, bands, origin, level, blocks, with_changes).await.map(Some)
    }

    /// Asks the grid engine, or gives the answer for an empty universe if there is no grid yet.
    fn ask<'a, T: Default + 'a>(
        &'a self,
        question: impl FnOnce(&'a GpuEngine) -> EngineFuture<'a, T>,
    ) -> EngineFuture<'a, T> {
        self.engine.as_ref().map_or_else(|| ready(Ok(T::default())), question)
    }

    fn pass_depth(&self) -> u64 {
        self.kernel_config().map_or(1, |config| config.depth.into())
    }

    /// The generations that can be stepped before the cells' bounds must be measured again, lest they reach the grid's
    /// edge.
    fn safe_generations(&self) -> u64 {
        match (self.grid(), self.cells) {
            (None, _) => 0,
            // Once no tile needs stepping, the cells only repeat what they have already done on this grid, so there is
            // no limit.
            (Some(grid), Some(cells)) if self.quiet_legs < QUIET_LEGS => self.sizing.safe_generations(grid, cells),
            _ => u64::MAX,
        }
    }

    async fn measure_cells(&mut self) -> Result<()> {
        self.cells = self.summary().await?.bounds;
        Ok(())
    }

    fn holds(&self, rect: Rect) -> bool {
        self.grid().is_some_and(|grid| grid.covers(rect))
    }

    /// Gets ready for an edit that may bring cells to life anywhere in `rect`.
    async fn include(&mut self, rect: Rect) -> Result<()> {
        let with_edit = |cells: Option<Rect>| cells.map_or(rect, |cells| cells.union(rect));
        if !self.holds(rect) {
            self.measure_cells().await?;
            self.regrid(with_edit(self.cells), rect.area(), OldCells::Kept).await?;
        } else {
            self.refit_kernel(rect.area()).await?;
        }
        self.cells = Some(with_edit(self.cells));
        Ok(())
    }

    /// The grid engine, for an edit.
    fn edited_engine(&mut self) -> Option<&mut GpuEngine> {
        self.quiet_legs = 0;
        self.engine.as_mut()
    }
}

impl Stepper for GpuPlane {
    fn make_room(&mut self, generations: u64) -> EngineFuture<'_, ()> {
        Box::pin(async move {
            if self.safe_generations() >= generations.min(self.pass_depth()) && !self.options.regrids_every_pass {
                return Ok(());
            }
            self.measure_cells().await?;
            let cells = self.cells.unwrap_or(Rect::cell(self.topology.origin()));
            match self.regrid(cells, 0, OldCells::Kept).await {
                // If no larger grid fits, the run goes on for as long as the present one will do.
                Err(error) if !error.is_outgrown || self.safe_generations() == 0 => Err(error),
                _ if self.safe_generations() == 0 => Err(off_the_plane()),
                _ => Ok(()),
            }
        })
    }

    fn submit(&mut self, steps: Steps) {
        let (mut most, depth) = (self.safe_generations(), self.pass_depth());
        if self.options.regrids_every_pass {
            most = most.min(depth);
        }
        self.leg = Leg { from: steps.from, tiles_stepped: self.tiles_stepped(), queued: steps.from };
        self.engine.iter_mut().for_each(|engine| engine.submit(sizing::shortened(steps, most, depth)));
    }

    fn poll(&mut self) -> Result<Progress> {
        let Some(engine) = &mut self.engine else {
            let generation = self.leg.from;
            return Ok(Progress { generation, queued: generation, counts: Vec::new(), status: Status::Idle });
        };
        let (progress, grid) = (engine.poll()?, engine.bands.grid);
        let newly_queued = progress.queued.saturating_sub(self.leg.queued);
        self.cells = self.cells.map(|cells| self.sizing.spread(grid, cells, newly_queued));
        self.leg.queued += newly_queued;
        if self.tiles_stepped() > self.leg.tiles_stepped {
            self.quiet_legs = 0;
        } else if progress.status == Status::Idle && progress.generation > self.leg.from {
            self.quiet_legs = self.quiet_legs.saturating_add(1);
            self.leg.from = progress.generation;
        }
        Ok(progress)
    }

    fn cancel(&mut self) {
        self.engine.iter_mut().for_each(GpuEngine::cancel);
    }

    fn counts_digests(&self) -> bool {
        // With more than two states, the GPU works out digests while it steps only on grids up to a certain size, which
        // this grid may outgrow during a run.
        self.rule.planes() == 1
    }

    fn tiles_stepped(&self) -> u64 {
        self.earlier_tiles + self.engine.as_ref().map_or(0, GpuEngine::tiles_stepped)
    }

    fn occupied(&self) -> EngineFuture<'_, Vec<Rect>> {
        self.ask(GpuEngine::occupied)
    }

    fn read<'a>(&'a self, rects: &'a [Rect]) -> EngineFuture<'a, Vec<Bitmap>> {
        match &self.engine {
            Some(engine) => engine.read(rects),
            None => ready(Ok(rects.iter().copied().map(Bitmap::new).collect())),
        }
    }

    fn population(&self) -> EngineFuture<'_, u128> {
        self.ask(GpuEngine::population)
    }

    fn summary(&self) -> EngineFuture<'_, Summary> {
        self.ask(GpuEngine::summary)
    }

    fn count_into<'a>(&'a self, raster: &'a mut Raster) -> EngineFuture<'a, ()> {
        self.ask(move |engine| engine.count_into(raster))
    }

    fn fingerprint(&self) -> EngineFuture<'_, u64> {
        self.ask(GpuEngine::fingerprint)
    }

    fn layout(&self) -> Option<Layout> {
        Some(snapshot::LAYOUT)
    }

    fn snapshot(&self) -> EngineFuture<'_, Snapshot> {
        match &self.engine {
            Some(engine) => Box::pin(engine.bands.snapshot(self.topology)),
            None => ready(Ok(Snapshot::Parts(snapshot::LAYOUT, Default::default()))),
        }
    }

    fn write<'a>(&'a mut self, bitmap: &'a Bitmap) -> EngineFuture<'a, ()> {
        Box::pin(async move {
            // Dead cells need no room, and may lie any distance off the grid.
            if let Some(live) = live_part(bitmap) {
                self.include(live).await?;
            }
            let Some(engine) = self.edited_engine() else { return Ok(()) };
            match bitmap.rect().intersection(engine.bands.grid) {
                Some(part) if part == bitmap.rect() => engine.write(bitmap).await,
                Some(part) => engine.write(&bitmap.cropped(part)).await,
                None => Ok(()),
            }
        })
    }

    fn fill(&mut self, rect: Rect, soup: Soup) -> EngineFuture<'_, ()> {
        Box::pin(async move {
            self.include(rect).await?;
            let Some(engine) = self.edited_engine() else { return Ok(()) };
            engine.fill(rect, soup).await
        })
    }

    fn restore<'a>(&'a mut self, snapshot: &'a Snapshot) -> EngineFuture<'a, ()> {
        Box::pin(async move {
            let (topology, bounds) = (self.topology, snapshot::bounds_of(snapshot, self.topology));
            if let Some(bounds) = bounds.filter(|&bounds| !self.holds(bounds)) {
                self.regrid(bounds, bounds.area().min(8 * snapshot.bytes()), OldCells::Dropped).await?;
            }
            // If this future is dropped half way, old cells and new ones may be anywhere on the grid.
            self.cells = self.grid();
            let Some(GpuEngine { bands, passes, .. }) = self.edited_engine() else { return Ok(()) };
            bands.restore(topology, snapshot, |tiles| passes.edited(tiles)).await?;
            self.cells = bounds;
            Ok(())
        })
    }

    fn limit_memory(&mut self, bytes: u64) {
        self.memory_limit = Some(bytes);
    }
}
