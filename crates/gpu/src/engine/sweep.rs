//! Runs a kernel over the bands in paced submissions, and checks that all of it happened.

use bytemuck::Pod;
use gigalife_core::{Result, hash::SEEDS, pace::Pace};

use super::{
    bands::{Band, Bands},
    jobs::INVOCATIONS,
};
use crate::{Flight, Program, Purpose, Workgroups, wgsl::Source};

/// Empty tiles cost next to nothing, so the pace may be fooled by them. This bounds it, as a multiple of the least.
const MOST_GROWTH: u64 = 64;

pub struct Sweep<'a> {
    pub label: &'a str,
    /// From [`Bands::sweep_source`].
    pub source: Source,
    /// The kernel stores to the current textures, where others load from them.
    pub fills: bool,
    /// What the kernel has in its last buffer, if anything.
    pub input: &'a [u32],
    /// The size of the buffer that the kernel adds its result into, which starts as zeros.
    pub result_words: usize,
    /// As many as are quick on any machine.
    pub least_invocations: u64,
}

impl Bands {
    /// What a sweep's kernel can call on.
    pub fn sweep_source(&self) -> Source {
        self.source()
            .number("FIRST_SEED", SEEDS[0])
            .number("SECOND_SEED", SEEDS[1])
            .code(include_str!("../../../../shaders/hash.wgsl"))
            .code(include_str!("../../../../shaders/summary.wgsl"))
            .code(include_str!("../../../../shaders/sweep.wgsl"))
    }

    /// Runs so many `invocations` on each band, and returns the result. `job` is given the first of a
    /// dispatch's invocations, and their number.
    pub async fn sweep<Job: Pod>(
        &self,
        sweep: Sweep<'_>,
        invocations: impl Fn(&Band) -> u32,
        job: impl Fn(&Band, u32, u32) -> Job,
    ) -> Result<Vec<u32>> {
        Ok(self.run_sweep(sweep, true, invocations, job).await?.1)
    }

    /// As [`sweep`](Self::sweep). Returns the result's buffer, and its words if it `downloads` them.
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
        let buffers: Vec<_> = [&self.summaries, &counter, &result].into_iter().chain(&input).collect();
        let program = Program::new(&self.queue, sweep.label, sweep.source.finish(), layout, &buffers)?;

        let mut pace = Pace::starting_at(sweep.least_invocations).with_piece(gpu.submission_time());
        let most = (MOST_GROWTH * sweep.least_invocations).min((Workgroups::MOST * INVOCATIONS).into());
        let mut flight: Flight<u64> = Flight::default();
        let mut batch = self.batch();
        let (mut recorded, mut workgroups) = (0, 0u32);
        for band in &self.list {
            let group = if sweep.fills { &band.writing[1 - self.side] } else { &band.reading[self.side] };
            let (mut first, end) = (0, invocations(band));
            while first < end {
                if recorded >= pace.units().min(most) {
                    flight.push(batch.submit_reading(Purpose::Other, &[])?, std::mem::take(&mut recorded));
                    if flight.is_full() {
                        let finished = flight.next_finished().await?;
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
        flight.finish().await?;
        let readback = last.read().await?;
        if readback.words()[0] != workgroups {
            return Err(gpu.fail(&format!("the GPU driver dropped part of {} without reporting it", sweep.label)));
        }
        Ok((result, readback.words()[1..].to_vec()))
    }
}
