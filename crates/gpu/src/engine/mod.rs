//! The GPU engine. Cells are bit-packed in ping-pong textures, and each dispatch steps many generations.

pub mod bands;
mod candidates;
mod density;
mod jobs;
mod kernel;
mod kernel_config;
mod long_range;
mod occupancy;
mod passes;
mod plane;
mod probe;
mod rim;
mod rule_source;
mod snapshot;
mod soup;
mod summary;
mod sweep;
mod texel;
mod tints;
mod transfer;

use std::sync::Arc;

use bands::Bands;
pub use candidates::{Card, FEWEST_LANES, Vendor};
pub use density::DeviceCounts;
use gigalife_core::{
    Error, Message, Rect, Result, Rule, Setting, Summary, Topology,
    cells::{Bitmap, Raster, Soup},
};
use gigalife_cpu::{EngineFuture, Layout, Progress, Slab, Snapshot, Stepper, Steps};
pub use kernel::{Kernel, require_runnable};
pub use kernel_config::KernelConfig;
use passes::Passes;
pub use plane::GpuPlane;
pub use probe::probe;
pub use rule_source::Gates;

use crate::{Loss, Queue};

/// Settings of the GPU engine. Most are overrides, with which tests reach rarely used code on small grids.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Under MPI, the rows of the grid that this process holds. Other ranks hold the rest.
    pub slab: Option<Rect>,
    pub kernel_config: Option<KernelConfig>,
    /// Overrides the adapter's limit on the side of a texture.
    pub longest_side: Option<u32>,
    /// Overrides the limit on the workgroups in one dispatch.
    pub most_workgroups: Option<u32>,
    /// Spreads the stepping of the grid over many submissions, each as small as possible, as would happen on a vast
    /// grid.
    pub slices_passes: bool,
    /// On the unbounded plane the cells are held in a finite grid, which is replaced as they spread. This option
    /// replaces it, with a tight one, before every batch of generations.
    pub regrids_every_pass: bool,
    /// A fault to inject once, when work is next queued at or after this generation.
    pub fault: Option<(Fault, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    LostDevice,
    DroppedPass,
}

/// Names the engine to suggest for a rule that the GPU cannot run. The `cpu` engine takes only grids.
pub fn cpu_engine_for(topology: &Topology) -> Message {
    if topology.grid().is_some() { Setting::CpuEngine.into() } else { "the sparse engine".into() }
}

pub struct GpuEngine {
    bands: Bands,
    passes: Passes,
    config: KernelConfig,
    fault: Option<(Fault, u64)>,
}

impl GpuEngine {
    /// Starts an engine on a bounded grid. The kernel configuration is adjusted to suit the rule, grid and driver.
    pub async fn new(
        queue: Arc<Queue>,
        rule: Rule,
        topology: Topology,
        skips: bool,
        config: KernelConfig,
        options: Options,
    ) -> Result<Self> {
        let config = if queue.gpu.has_subgroups() { config } else { config.without_shuffles() };
        let mut kernel = Kernel::new(&rule, &topology, config, skips)?;
        if options.kernel_config.is_none() && options.slab.is_none() && options.longest_side.is_none() {
            kernel = kernel.holding_grid_if_small();
        }
        let allocate = || Bands::new(Arc::clone(&queue), topology.extent(), &kernel.config, kernel.planes, options);
        let bands = queue.gpu.catch_refusal("the grid", allocate).await?;
        let mut passes = Passes::new(&bands, &topology, &kernel, options).await?;
        if passes.is_none() {
            kernel.config = kernel.config.without_shuffles();
            passes = Passes::new(&bands, &topology, &kernel, options).await?;
        }
        let passes = passes.ok_or_else(|| Error::device("the GPU gave nonsense in its first pass"))?;
        Ok(Self { bands, passes, config: kernel.config, fault: options.fault })
    }

    /// The rows at which one pair of textures ends and the next begins, if the grid is too large for a single pair.
    pub fn seams(&self) -> Vec<i64> {
        self.bands.list[1..].iter().map(|band| self.bands.grid.top + i64::from(band.info.top)).collect()
    }

    /// The cells that this engine holds, as a grid with dead edges.
    fn held(&self) -> Topology {
        Topology::UNBOUNDED.cut_to(self.bands.grid)
    }

    /// The configuration of the kernel that really runs, which may differ from the one asked for.
    pub fn kernel_config(&self) -> KernelConfig {
        self.config
    }
}

impl GpuEngine {
    /// Counts the live cells in squares of 2^`level` cells a side, for a picture, and leaves the counts on the device.
    /// A rule with more than two states gives `None`, because its picture needs each state's colour, which counts lack.
    pub async fn count_on_device(&self, level: u32, blocks: Rect, with_changes: bool) -> Result<Option<DeviceCounts>> {
        if self.bands.planes > 1 {
            return Ok(None);
        }
        let (gpu, origin) = (&self.bands.queue.gpu, self.bands.grid.corner());
        density::count_on_device(gpu, Some(&self.bands), origin, level, blocks, with_changes).await.map(Some)
    }
}

impl Stepper for GpuEngine {
    fn submit(&mut self, steps: Steps) {
        self.passes.submit(steps);
    }

    fn poll(&mut self) -> Result<Progress> {
        match self.fault.take_if(|&mut (_, from)| self.passes.next_generation() >= Some(from)) {
            Some((Fault::LostDevice, _)) => self.bands.queue.gpu.device.destroy(),
            Some((Fault::DroppedPass, _)) => self.bands.queue.lose(Loss::Work, 0),
            None => {}
        }
        self.passes.poll(&mut self.bands)
    }

    fn cancel(&mut self) {
        self.passes.cancel();
    }

    fn counts_digests(&self) -> bool {
        // Above this size, a multi-state grid's digest is not computed during stepping. States above 1 are hashed a
        // cell at a time, all in one submission, which could trip the driver's watchdog. The run pauses for each digest
        // instead, which costs little beside the hashing.
        self.bands.planes == 1 || self.bands.grid.area() <= 1 << 28
    }

    fn tiles_stepped(&self) -> u64 {
        self.passes.tiles_stepped()
    }

    fn occupied(&self) -> EngineFuture<'_, Vec<Rect>> {
        Box::pin(self.bands.occupied())
    }

    fn read<'a>(&'a self, rects: &'a [Rect]) -> EngineFuture<'a, Vec<Bitmap>> {
        Box::pin(self.bands.read(self.bands.side, rects))
    }

    fn population(&self) -> EngineFuture<'_, u128> {
        Box::pin(async {
            self.bands.queue.gpu.check()?;
            match self.passes.population() {
                Some(population) => Ok(population),
                None => Ok(self.bands.summary().await?.population.into()),
            }
        })
    }

    fn summary(&self) -> EngineFuture<'_, Summary> {
        Box::pin(self.bands.summary())
    }

    fn fingerprint(&self) -> EngineFuture<'_, u64> {
        Box::pin(self.bands.fingerprint())
    }

    fn layout(&self) -> Option<Layout> {
        Some(snapshot::LAYOUT)
    }

    fn snapshot(&self) -> EngineFuture<'_, Snapshot> {
        Box::pin(self.bands.snapshot(self.held()))
    }

    fn write<'a>(&'a mut self, bitmap: &'a Bitmap) -> EngineFuture<'a, ()> {
        self.passes.edited(self.bands.flag_edited(bitmap.rect()));
        Box::pin(self.bands.write(bitmap))
    }

    fn fill(&mut self, rect: Rect, soup: Soup) -> EngineFuture<'_, ()> {
        Box::pin(async move {
            let Some(part) = rect.intersection(self.bands.grid) else { return Ok(()) };
            self.passes.edited(self.bands.flag_edited(part));
            self.bands.fill(rect, part, soup).await
        })
    }

    fn restore<'a>(&'a mut self, snapshot: &'a Snapshot) -> EngineFuture<'a, ()> {
        Box::pin(self.bands.restore(self.held(), snapshot, |tiles| self.passes.edited(tiles)))
    }

    fn as_slab(&mut self) -> Option<&mut dyn Slab> {
        self.bands.whole.map(|_| self as _)
    }

    fn count_into<'a>(&'a self, raster: &'a mut Raster) -> EngineFuture<'a, ()> {
        Box::pin(self.bands.count_into(raster))
    }
}

/// Under MPI the engine holds a slab: one rank's rows of the grid. It first steps every active tile with the old halo
/// rows. When the new halo rows arrive from other ranks, the tiles next to a part that has changed are stepped again.
impl Slab for GpuEngine {
    fn deepest_pass(&self) -> u64 {
        self.config.depth.into()
    }

    fn awaits_halos(&self) -> bool {
        self.passes.awaits_halos()
    }

    fn take_halos(&mut self, changes: &[Bitmap]) {
        changes.iter().for_each(|bitmap| self.bands.write_halo(bitmap));
        self.passes.step_again(changes.iter().flat_map(|bitmap| self.bands.tiles_near(bitmap.rect())).collect());
    }
}
