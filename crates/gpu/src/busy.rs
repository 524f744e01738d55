//! Measures how long a device is busy, by timestamp queries, so that a slow kernel can be told from a device that is
//! idle, waiting for the host to send it work.
//!
//! A submission is timed from the start of its first compute pass to the end of its last. Timestamps are attached to
//! compute passes because Apple's GPUs can write timestamps nowhere else. Nothing is queried unless a benchmark asks
//! for it.

use std::{sync::Arc, time::Duration};

use gigalife_core::Result;

use crate::{Batch, Gpu, Purpose, Queue};

const SET_SIZE: u32 = wgpu::QUERY_SET_MAX_QUERIES;

/// The timestamps of the submissions so far, two for each.
#[derive(Default)]
pub struct Timestamps {
    sets: Vec<wgpu::QuerySet>,
    count: u32,
    /// Whether the newest pair of timestamps (start and end) is for a submission whose commands are still being
    /// recorded.
    pub is_recording: bool,
}

impl Gpu {
    /// Starts to time the submissions, if the device can. Only one task may use the device until [`Self::busy_time`].
    pub fn start_timing(&self) {
        *self.timestamps.lock() =
            self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(Default::default);
    }

    pub(crate) fn begin_pass(&self, encoder: &mut wgpu::CommandEncoder) -> wgpu::ComputePass<'static> {
        let mut timestamps = self.timestamps.lock();
        let timestamp_writes = timestamps.as_mut().map(|timestamps| {
            let is_first = !std::mem::replace(&mut timestamps.is_recording, true);
            if is_first && timestamps.count.is_multiple_of(SET_SIZE) {
                let descriptor =
                    wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: SET_SIZE };
                timestamps.sets.push(self.device.create_query_set(&descriptor));
            }
            timestamps.count += 2 * u32::from(is_first);
            let start = (timestamps.count - 2) % SET_SIZE;
            // Every compute pass of a submission writes its end time to the same slot, so the last one's is what
            // remains.
            wgpu::ComputePassTimestampWrites {
                query_set: &timestamps.sets[timestamps.sets.len() - 1],
                beginning_of_pass_write_index: is_first.then_some(start),
                end_of_pass_write_index: Some(start + 1),
            }
        });
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes }).forget_lifetime()
    }

    /// Stops the timing, and returns how long the device has worked since it began. Returns `None` if the device has no
    /// timestamps, or gave some that cannot be right.
    pub async fn busy_time(self: &Arc<Self>) -> Result<Option<Duration>> {
        let Some(Timestamps { sets, count, .. }) = self.timestamps.lock().take() else { return Ok(None) };
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let (queue, resolved) =
            (Queue::new(Arc::clone(self))?, self.buffer("timestamps", 8 * u64::from(SET_SIZE), usage)?);
        let mut ticks = Vec::new();
        for (set, first) in sets.iter().zip((0..count).step_by(SET_SIZE as usize)) {
            let (mut batch, used) = (Batch::new(&queue), SET_SIZE.min(count - first));
            batch.copies().resolve_query_set(set, 0..used, &resolved, 0);
            let readback = batch.submit_reading(Purpose::Other, &[(&resolved, 8 * u64::from(used))])?.read().await?;
            ticks.extend(readback.words().chunks(2).map(|halves| u64::from(halves[1]) << 32 | u64::from(halves[0])));
        }
        let tick_seconds = f64::from(self.queue.get_timestamp_period()) * 1e-9;
        Ok(covered(&ticks).and_then(|ticks| Duration::try_from_secs_f64(ticks as f64 * tick_seconds).ok()))
    }
}

/// Returns the length of the union of time intervals, given as pairs of a start and an end. Intervals may overlap,
/// since a submission may start before the previous one has ended.
fn covered(ticks: &[u64]) -> Option<u64> {
    let (mut total, mut last_end) = (0, 0);
    for &[start, end] in ticks.as_chunks().0 {
        // Such timestamps are useless: some drivers give zeros, and a counter that wraps gives an end before its start.
        if start == 0 || end < start {
            return None;
        }
        total += end.saturating_sub(start.max(last_end));
        last_end = last_end.max(end);
    }
    Some(total)
}

#[cfg(test)]
mod tests {
    use super::covered;

    #[test]
    fn gaps_and_overlaps_are_not_counted_and_nonsense_gives_no_time() {
        assert_eq!(covered(&[10, 20, 50, 60, 55, 70, 56, 58]), Some(30));
        assert_eq!([covered(&[10, 20, 0, 0]), covered(&[20, 10])], [None, None]);
    }
}
