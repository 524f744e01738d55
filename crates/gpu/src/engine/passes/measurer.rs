//! Measures what the kernel that steps the grid does not count: births, deaths, bounds, odd states and digests. See
//! `shaders/measure.wgsl`.
//!
//! The measuring kernel runs right after a step, while the other ping-pong texture still holds the cells from before
//! it.

use gigalife_core::{Digest, Rect, Result, hash::SEEDS};
use gigalife_cpu::{Count, Detail};

use super::{scheduler::MOST_PASSES, tiling::Section, work::Work};
use crate::{
    Batch, Program, Workgroups,
    engine::{
        bands::Bands,
        jobs::{Measure, MeasureJob},
    },
};

/// This many workgroups fill a large card. Each takes up to 16 tiles, so that few atomic additions contend.
const MOST_WORKGROUPS: u32 = 4096;

/// A software adapter spends longer on adding up a workgroup's results than on reading a small tile, so there a
/// workgroup takes about this many texels. Many more could reach llvmpipe's cap on the iterations of loops.
const SOFTWARE_TEXELS: u32 = 2048;

pub struct Measurer {
    program: Program,
    sections: Vec<Section>,
    skips: bool,
    /// The fewest tiles that a workgroup is given.
    least_tiles: u32,
    /// The kernel's results, one set for each pass over the grid in a submission.
    pub measures: wgpu::Buffer,
}

impl Measurer {
    pub fn new(bands: &Bands, sections: Vec<Section>, skips: bool) -> Result<Self> {
        let measures = bands.queue.gpu.storage("the measures", (MOST_PASSES * size_of::<Measure>()) as u64)?;
        let source = bands
            .source()
            .number("FIRST_SEED", SEEDS[0])
            .number("SECOND_SEED", SEEDS[1])
            .code(include_str!("../../../../../shaders/hash.wgsl"))
            .code(include_str!("../../../../../shaders/digest.wgsl"))
            .code(include_str!("../../../../../shaders/tile_summary.wgsl"))
            .code(include_str!("../../../../../shaders/measure.wgsl"));
        let buffers = [&bands.summaries, &measures];
        let program =
            Program::new(&bands.queue, "the measuring kernel", source.finish(), &bands.reading_layout, &buffers, &[])?;
        let tile_texels = bands.info().tile_columns * bands.info().tile_rows;
        let least_tiles = if bands.queue.gpu.adapter.is_software() { SOFTWARE_TEXELS / tile_texels } else { 1 };
        Ok(Self { program, sections, skips, least_tiles: least_tiles.clamp(1, 16), measures })
    }

    fn workgroups_for(&self, section: &Section) -> u32 {
        MOST_WORKGROUPS.min((section.tiles.len() as u32).div_ceil(self.least_tiles))
    }

    /// Records the dispatches that measure the cells after `work`, if `work` ends at a generation for which more than
    /// the population was requested.
    pub fn record(&self, bands: &Bands, batch: &mut Batch, index: usize, work: &Work) -> Result<()> {
        let Some(detail) = work.detail() else { return Ok(()) };
        let side = 1 - work.side;
        for section in &self.sections {
            let job = MeasureJob {
                first: section.tiles.start,
                end: section.tiles.end,
                workgroups: self.workgroups_for(section),
                side: side as u32,
                pass_index: index as u32,
                changes: detail.changes.into(),
                bounds: detail.bounds.into(),
                digest: detail.digest.into(),
                only_odd: detail.only_odd.into(),
                has_flags: self.skips.into(),
                left_low: bands.grid.left as u32,
                left_high: (bands.grid.left >> 32) as u32,
                top_low: bands.grid.top as u32,
                top_high: (bands.grid.top >> 32) as u32,
            };
            let band = &bands.list[section.band].reading[side];
            batch.dispatch(&self.program, band, job, Workgroups::Direct(job.workgroups))?;
        }
        Ok(())
    }

    /// Adds the measuring kernel's results to a pass's `count`, or returns an error that says what the driver did
    /// wrong.
    pub fn complete(&self, count: Count, detail: Detail, measure: &Measure, grid: Rect) -> Result<Count, &'static str> {
        if measure.workgroups != self.sections.iter().map(|section| self.workgroups_for(section)).sum::<u32>() {
            return Err("the GPU driver dropped a count without reporting it");
        }
        let whole = |high: u32, low: u32| u128::from(high) << 32 | u128::from(low);
        let columns = (!measure.not_left).into()..measure.right.into();
        let rows = (!measure.not_top).into()..measure.bottom.into();
        let has_bounds = detail.bounds && measure.right > 0;
        Ok(Count {
            population: if detail.only_odd {
                whole(measure.population_high, measure.population_low)
            } else {
                count.population
            },
            births: whole(measure.births_high, measure.births_low),
            deaths: whole(measure.deaths_high, measure.deaths_low),
            bounds: has_bounds.then(|| Rect::spanning(columns, rows).moved(grid.left, grid.top)),
            digest: detail.digest.then_some(Digest([measure.digest_first, measure.digest_second])),
            ..count
        })
    }
}
