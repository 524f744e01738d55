//! One engine's submissions to a device, and the buffers in which their results come back.
//!
//! Every submission ends in a readback, even if it has no result, because Metal reports an aborted command buffer as
//! finished. The last copy of each submission writes its serial number after the result, and a readback without that
//! sentinel is a fault.

use std::{collections::VecDeque, sync::Arc};

use gigalife_core::Result;
use parking_lot::Mutex;
use web_time::Instant;

use super::{Gpu, device::LOST, signals::Finished};

/// The bytes between the arguments of two dispatches. No adapter needs a larger alignment for dynamic offsets.
pub(super) const JOB_STRIDE: usize = 256;

/// The number of slots in the buffer of dispatch arguments. The first holds the submission's serial number.
pub(super) const JOB_SLOTS: usize = 2048;

/// The most runs of consecutive copy commands that one batch may have between its dispatches.
pub(super) const MOST_COPY_RUNS: u64 = 1024;

/// The most readback buffers that are kept for reuse.
const SPARE_BUFFERS: usize = 6;

/// Readback buffers are sized in multiples of this many bytes, so that one fits results of many sizes.
const BUFFER_GRAIN: u64 = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Steps,
    Other,
}

/// The part of a submission that a test drops, to imitate a driver that fails silently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// Drop the compute, but run the readback.
    Work,
    Everything,
}

struct Unread {
    index: wgpu::SubmissionIndex,
    purpose: Purpose,
    finished: Arc<Finished>,
    was_awaited: bool,
}

#[derive(Default)]
struct State {
    /// The submissions whose results have not been read or dropped, oldest first.
    unread: VecDeque<Unread>,
    spare: Vec<wgpu::Buffer>,
    submissions: u64,
    dispatches: u64,
    waits: u64,
    /// The part of a submission that a test wants dropped, and the number of submissions to let through first.
    loss: Option<(Loss, u32)>,
}

impl State {
    /// Counts a wait for a submission, and returns its index unless it has finished already.
    fn count_wait(&mut self, finished: &Arc<Finished>) -> Option<wgpu::SubmissionIndex> {
        let mut from_awaited = self.unread.iter_mut().skip_while(|unread| !Arc::ptr_eq(&unread.finished, finished));
        let awaited = from_awaited.next().filter(|_| finished.get().is_none())?;
        let has_steps_queued = from_awaited.any(|later| later.purpose == Purpose::Steps);
        // A future may be dropped and made again while it waits for the same submission. That counts as one wait.
        self.waits += u64::from(!std::mem::replace(&mut awaited.was_awaited, true) && !has_steps_queued);
        Some(awaited.index.clone())
    }
}

pub struct Queue {
    pub gpu: Arc<Gpu>,
    /// The arguments of each dispatch. Buffer writes are ordered with submissions, so all can share one buffer.
    pub(super) jobs: wgpu::Buffer,
    /// Each run of consecutive copy commands writes the submission's serial number here, to prove that it ran.
    pub(super) copy_sentinels: wgpu::Buffer,
    state: Mutex<State>,
}

impl Queue {
    pub fn new(gpu: Arc<Gpu>) -> Result<Arc<Self>> {
        use wgpu::BufferUsages as Usage;
        let jobs = gpu.buffer("the jobs", (JOB_SLOTS * JOB_STRIDE) as u64, Usage::UNIFORM | Usage::COPY_SRC)?;
        let copy_sentinels = gpu.buffer("the sentinels", 4 * MOST_COPY_RUNS, Usage::COPY_SRC)?;
        Ok(Arc::new(Self { gpu, jobs, copy_sentinels, state: Mutex::default() }))
    }

    pub fn submissions(&self) -> u64 {
        self.state.lock().submissions
    }

    pub fn dispatches(&self) -> u64 {
        self.state.lock().dispatches
    }

    pub(super) fn count_dispatches(&self, dispatches: usize) {
        self.state.lock().dispatches += dispatches as u64;
    }

    /// How often the host has waited for a result with no more generations queued behind it. Each such wait leaves the
    /// device idle.
    pub fn waits(&self) -> u64 {
        self.state.lock().waits
    }

    /// Waits until the oldest unread submission has finished, if there is one.
    pub async fn wait(&self) -> Result<()> {
        let oldest = self.state.lock().unread.front().map(|oldest| Arc::clone(&oldest.finished));
        let Some(oldest) = oldest else { return Ok(()) };
        self.wait_for(&oldest).await
    }

    async fn wait_for(&self, finished: &Arc<Finished>) -> Result<()> {
        let Some(index) = self.state.lock().count_wait(finished) else { return Ok(()) };
        self.gpu.wait_for(Some(index), finished).await
    }

    /// Makes the queue drop a batch, after letting `after` batches through. Only tests call this.
    pub fn lose(&self, loss: Loss, after: u32) {
        self.state.lock().loss = Some((loss, after));
    }

    pub(super) fn take_loss(&self) -> Option<Loss> {
        let mut state = self.state.lock();
        let (loss, after) = state.loss.take()?;
        state.loss = after.checked_sub(1).map(|after| (loss, after));
        (after == 0).then_some(loss)
    }

    /// Gives a serial number that differs from all recent ones, which a reused readback buffer may still hold.
    pub(super) fn next_serial(&self) -> u32 {
        let mut state = self.state.lock();
        state.submissions += 1;
        (state.submissions % u64::from(u32::MAX)) as u32 + 1
    }

    /// Takes the smallest spare readback buffer that is large enough, or creates one.
    pub(super) fn readback_buffer(&self, size: u64) -> Result<wgpu::Buffer> {
        let mut state = self.state.lock();
        state.spare.sort_by_key(wgpu::Buffer::size);
        match state.spare.iter().position(|buffer| buffer.size() >= size) {
            Some(index) => Ok(state.spare.remove(index)),
            None => self.gpu.buffer("a download", size.next_multiple_of(BUFFER_GRAIN), wgpu::BufferUsages::MAP_READ),
        }
    }

    /// Starts mapping a submission's readback buffer, and returns a handle to its result.
    pub(super) fn track(
        self: &Arc<Self>,
        index: wgpu::SubmissionIndex,
        purpose: Purpose,
        expected: ExpectedReadback,
    ) -> Submission {
        let finished = Arc::new(Finished::new());
        let (on_map, signals) = (Arc::clone(&finished), Arc::clone(&self.gpu.signals));
        // The mapping's result is ignored here, because `Submission::open` reports a buffer that is not mapped.
        let callback = move |_| signals.finish(&on_map);
        self.gpu.guarded(|| expected.buffer.map_async(wgpu::MapMode::Read, ..expected.end(), callback));
        self.state.lock().unread.push_back(Unread {
            index,
            purpose,
            finished: Arc::clone(&finished),
            was_awaited: false,
        });
        Submission { queue: Arc::clone(self), finished, expected }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // Work may still be running on a failed device, and must end before the process exits. Dropping the shared
        // handle to the device lets it close, which ends that work.
        if self.gpu.signals.failure().is_some() {
            Gpu::forget_failed();
        }
    }
}

/// What a submission should leave in its readback buffer.
pub(super) struct ExpectedReadback {
    pub buffer: wgpu::Buffer,
    /// The size of the result in bytes.
    pub size: u64,
    /// The serial numbers that must follow the result.
    pub sentinels: Vec<u32>,
    /// When the host began to record the submission.
    pub started: Instant,
}

impl ExpectedReadback {
    fn end(&self) -> u64 {
        self.size + 4 * self.sentinels.len() as u64
    }
}

/// A submission whose result has not been read.
pub struct Submission {
    queue: Arc<Queue>,
    finished: Arc<Finished>,
    expected: ExpectedReadback,
}

impl Submission {
    pub(super) fn started(&self) -> Instant {
        self.expected.started
    }

    pub(super) fn is_finished(&self) -> Result<bool> {
        if self.finished.get().is_none() {
            self.queue.gpu.poll()?;
        }
        Ok(self.finished.get().is_some())
    }

    pub(super) async fn wait(&self) -> Result<()> {
        if self.is_finished()? { Ok(()) } else { self.queue.wait_for(&self.finished).await }
    }

    /// Checks that a finished submission wrote its serial numbers, which prove that it ran, and returns its result.
    pub(super) fn open(self) -> Result<Readback> {
        let (gpu, expected) = (&self.queue.gpu, &self.expected);
        gpu.check()?;
        let view = expected.buffer.get_mapped_range(..expected.end());
        // A valid buffer fails to map only if its device is gone.
        let view = view.map_err(|_| gpu.fail(LOST))?;
        if view[expected.size as usize..] != *bytemuck::cast_slice::<u32, u8>(&expected.sentinels) {
            return Err(gpu.fail("the GPU driver dropped a submission without reporting it"));
        }
        let buffer = MappedBuffer { queue: Arc::clone(&self.queue), buffer: expected.buffer.clone() };
        Ok(Readback { view, size: expected.size as usize, _buffer: buffer })
    }

    /// Waits for the submission to finish, and returns its result.
    pub async fn read(self) -> Result<Readback> {
        self.wait().await?;
        self.open()
    }
}

impl Drop for Submission {
    fn drop(&mut self) {
        self.queue.state.lock().unread.retain(|unread| !Arc::ptr_eq(&unread.finished, &self.finished));
    }
}

/// A submission's result, in mapped memory.
pub struct Readback {
    // The view is declared before the buffer, since a buffer cannot be unmapped while it is viewed.
    view: wgpu::BufferView,
    size: usize,
    _buffer: MappedBuffer,
}

impl Readback {
    pub fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.view[..self.size])
    }
}

/// Unmaps a readback buffer when dropped, and returns it to its queue for reuse.
struct MappedBuffer {
    queue: Arc<Queue>,
    buffer: wgpu::Buffer,
}

impl Drop for MappedBuffer {
    fn drop(&mut self) {
        self.queue.gpu.guarded(|| self.buffer.unmap());
        let mut state = self.queue.state.lock();
        state.spare.push(self.buffer.clone());
        if state.spare.len() > SPARE_BUFFERS {
            state.spare.remove(0);
        }
    }
}
