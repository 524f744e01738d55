//! Runs a kernel over the whole grid in short submissions, and checks that the driver dropped none of the work.

use bytemuck::Pod;
use gigalife_core::{Result, batching::BatchSizer, hash::SEEDS};

use super::{
    bands::{Band, Bands},
    jobs::INVOCATIONS,
};
use crate::{InFlight, Program, Purpose, Workgroups, wgsl::Source};

/// Submissions grow with the measured speed, but to at most this many times the size of the first. Empty tiles finish
/// quickly, so a size chosen from them could take far too long on occupied tiles.
const MOST_GROWTH: u64 = 64;

pub struct Sweep<'a> {
    pub label: &'a str,
    /// The kernel's source, which must start with [`Bands::sweep_source`].
    pub source: Source,
    /// Whether the kernel writes the cells of the current generation, rather than reading them.
    pub fills: bool,
    /// Extra data for the kernel, which is bound as its last buffer. If this is empty, that buffer is not bound.
    pub input: &'a [u32],
    /// The size of the zeroed buffer that the kernel adds its result into.
    pub result_words: usize,
    /// The number of invocations in the first submission, which must be quick on any machine. Later ones grow from it.
    pub least_invocations: u64,
}

impl Bands {
    /// The WGSL shared by the kernels that visit the whole grid. It defines the layout of cells in the textures, the
    /// hash function, and access to each tile's population and change flags.
    pub fn sweep_source(&self) -> Source {
        self.source()
            .number("FIRST_SEED", SEEDS[0])
            .number("SECOND_SEED", SEEDS[1])
            .code(include_str!("../../../../shaders/hash.wgsl"))
            .code(include_str!("../../../../shaders/tile_summary.wgsl"))
            .code(include_str!("../../../../shaders/sweep.wgsl"))
    }

    /// Runs a kernel over the whole grid, and downloads the result. Each band (horizontal strip of the grid) gets
    /// `invocations(band)` invocations, in one or more dispatches. `job` makes the arguments of a dispatch from its
    /// band, its first invocation and its number of invocations.
    pub async fn sweep<Job: Pod>(
        &self,
        sweep: Sweep<'_>,
        invocations: impl Fn(&Band) -> u32,
        job: impl Fn(&Band, u32, u32) -> Job,
    ) -> Result<Vec<u32>> {
        Ok(self.run_sweep(sweep, true, invocations, job).await?.1)
    }

    /// Runs a kernel over the whole grid, as [`sweep`](Self::sweep) does. Returns the GPU buffer that holds the result,
    /// and also its contents if `downloads` is set.
    pub async fn run_sweep<Job: Pod>(
        &self,
        sweep: Sweep<'_>,
        downloads: bool,
        invocations: impl Fn(&Band) -> u32,
        job: impl Fn(&Band, u32, u32) -> Job,
    ) -> Result<(wgpu::Buffer, Vec<u32>)> {
        let (gpu, result_size) = (&self.queue.gpu, 4 * sweep.result_words.max(1) as u64);
        let (counter, result) = (gpu.storage("a counter", 4)?, gpu.storage(sweep.label, result_size)?);
        let layout = if sweep.fills { &self.writing_layout } else { &self.reading_layout };
        let input = (!sweep.input.is_empty()).then(|| gpu.storage_of(sweep.label, sweep.input)).transpose()?;
        let (written, read) = ([&self.summaries, &counter, &result], Vec::from_iter(&input));
        let program = Program::new(&self.queue, sweep.label, sweep.source.finish(), layout, &written, &read)?;

        let mut pace = BatchSizer::starting_at(sweep.least_invocations).with_duration(gpu.submission_time());
        let most = (MOST_GROWTH * sweep.least_invocations).min((Workgroups::MOST * INVOCATIONS).into());
        let mut in_flight: InFlight<u64> = InFlight::default();
        let mut batch = self.batch();
        let (mut recorded, mut workgroups) = (0, 0u32);
        for band in &self.list {
            let group = if sweep.fills { &band.writing[1 - self.side] } else { &band.reading[self.side] };
            let (mut first, end) = (0, invocations(band));
            while first < end {
                if recorded >= pace.units().min(most) {
                    in_flight.push(batch.submit_reading(Purpose::Other, &[])?, std::mem::take(&mut recorded));
                    if in_flight.is_full() {
                        let finished = in_flight.next_finished().await?;
                        pace.record(finished.results.iter().map(|(_, count)| count).sum(), finished.took);
                    }
                    batch = self.batch();
                }
                let count = (pace.units().min(most) - recorded).min((end - first).into()) as u32;
                batch.dispatch(
                    &program,
                    group,
                    job(band, first, count),
                    Workgroups::Direct(count.div_ceil(INVOCATIONS)),
                )?;
                workgroups = workgroups.wrapping_add(count.div_ceil(INVOCATIONS));
                recorded += u64::from(count);
                first += count;
            }
        }
        let downloaded = if downloads { result_size } else { 0 };
        let last = batch.submit_reading(Purpose::Other, &[(&counter, 4), (&result, downloaded)])?;
        in_flight.finish().await?;
        let readback = last.read().await?;
        if readback.words()[0] != workgroups {
            return Err(gpu.fail(&format!("the GPU driver dropped part of {} without reporting it", sweep.label)));
        }
        Ok((result, readback.words()[1..].to_vec()))
    }
}
