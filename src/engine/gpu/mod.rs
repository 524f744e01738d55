//! The GPU engine: bit-packed cells in ping-pong textures, many generations a pass.

pub mod bands;
mod density;
pub mod job;
mod kernel;
mod passes;
mod rim;
mod shape;
mod summaries;
mod transfer;
pub mod tuning;

use std::sync::Arc;

use bands::Bands;
pub use kernel::Kernel;
use passes::Passes;
pub use shape::Shape;

use super::{HostEngine, Layout, LentBand};
use crate::{
    Census, Rect, Result, Rule, Topology,
    cells::{Bitmap, Cells, Raster, Soup},
    gpu::Gpu,
};

/// Overrides, by which tuning tries shapes and tests reach rare paths on small grids.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub shape: Option<Shape>,
    /// In place of the adapter's limit on a texture's side.
    pub longest_side: Option<u32>,
    /// Strikes once, when a piece of work starts at or after this generation.
    pub fault: Option<(Fault, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "only tests inject faults"))]
pub enum Fault {
    LostDevice,
    DroppedPass,
}

pub struct GpuEngine {
    bands: Bands,
    passes: Passes,
    fault: Option<(Fault, u64)>,
}

impl GpuEngine {
    /// The topology has a grid.
    pub fn new(gpu: Arc<Gpu>, rule: Rule, topology: Topology, skips: bool, options: Options) -> Result<Self> {
        let grid = topology.extent();
        bands::require_memory(&gpu, grid)?;
        let kernel =
            Kernel::new(&rule, &topology, options.shape.unwrap_or_else(|| tuning::shape_for(&gpu, grid)), skips)?;
        let bands = Bands::new(gpu, grid, &kernel.shape, options.longest_side)?;
        let mut passes = Passes::new(&bands, &topology, kernel.clone())?;
        if !passes.warm_up(&bands)? {
            let mut plain = kernel;
            plain.shape = plain.shape.without_shuffles();
            passes = Passes::new(&bands, &topology, plain)?;
            passes.warm_up(&bands)?;
        }
        Ok(Self { bands, passes, fault: options.fault })
    }

    /// The rows at which the storage changes from one band to the next.
    pub fn seams(&self) -> Vec<i64> {
        self.bands.list[1..].iter().map(|band| self.bands.grid.top + i64::from(band.job.top)).collect()
    }

    pub fn shape(&self) -> Shape {
        self.passes.kernel.shape
    }
}

impl Cells for GpuEngine {
    fn occupied(&self) -> Vec<Rect> {
        vec![self.bands.grid]
    }

    fn read(&self, rect: Rect) -> Result<Bitmap> {
        self.bands.read(rect)
    }

    fn census(&self) -> Result<Census> {
        self.bands.census()
    }
}

impl HostEngine for GpuEngine {
    fn advance_some(&mut self, generation: u64, limit: u64) -> Result<u64> {
        match self.fault.take_if(|&mut (_, from)| generation >= from) {
            Some((Fault::LostDevice, _)) => self.bands.gpu.device.destroy(),
            Some((Fault::DroppedPass, _)) => self.passes.drops_next = true,
            None => {}
        }
        self.passes.advance_some(&mut self.bands, generation, limit)
    }

    fn tiles_stepped(&self) -> u64 {
        self.passes.tiles_stepped
    }

    fn write(&mut self, bitmap: &Bitmap) -> Result<()> {
        self.passes.edited(&self.bands, bitmap.rect());
        self.bands.write(bitmap)
    }

    fn fill(&mut self, grid: Rect, soup: Soup) -> Result<()> {
        self.passes.edited(&self.bands, grid);
        self.bands.fill(soup)
    }

    fn fingerprint(&self) -> Result<u64> {
        self.bands.fingerprint()
    }

    fn layout(&self) -> Layout {
        transfer::LAYOUT
    }

    fn snapshot(&self) -> Result<super::Snapshot> {
        self.bands.snapshot()
    }

    fn restore(&mut self, snapshot: &super::Snapshot) -> Result<()> {
        self.passes.edited(&self.bands, self.bands.grid);
        self.bands.restore(snapshot)
    }

    fn count_into(&self, raster: &mut Raster) -> Result<()> {
        self.bands.count_into(raster)
    }

    fn textures(&self) -> Option<Vec<LentBand<'_>>> {
        let side = self.bands.side;
        let lent = self.bands.list.iter().map(|band| LentBand {
            current: &band.textures[side],
            previous: &band.textures[1 - side],
            rows: band.rows(),
            halo: band.job.halo,
            folds: band.job.folds,
            fold_shift: band.job.fold_shift,
        });
        Some(lent.collect())
    }
}
