//! One engine's submissions to a device, and the buffers in which their results come back.
//!
//! Every submission ends in a readback, even if it has no result, because Metal reports an aborted command buffer as
//! finished. The last copy of each submission writes its serial number after the result, and a readback without that
//! sentinel is a fault.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    time::Instant,
};

use gigalife_core::Result;

use super::Gpu;

/// The bytes between the arguments of two dispatches. No adapter needs a larger alignment for dynamic offsets.
pub(super) const JOB_STRIDE: usize = 256;

/// The number of slots in the buffer of dispatch arguments. The first holds the submission's serial number.
pub(super) const JOB_SLOTS: usize = 2048;

/// The most runs of copies that one batch may have.
pub(super) const MOST_MARKS: u64 = 1024;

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

/// Whether a submission's readback buffer could be mapped. It is set when the submission finishes.
type Outcome = Arc<OnceLock<bool>>;

struct Unread {
    index: wgpu::SubmissionIndex,
    purpose: Purpose,
    outcome: Outcome,
    was_awaited: bool,
}

#[derive(Default)]
struct State {
    /// The submissions whose results have not been read or dropped, oldest first.
    unread: VecDeque<Unread>,
    spare: Vec<wgpu::Buffer>,
    submissions: u64,
    waits: u64,
    /// A loss that a test has asked for, and the number of batches to let through before it.
    loss: Option<(Loss, u32)>,
}

pub struct Queue {
    pub gpu: Arc<Gpu>,
    /// The arguments of each dispatch. Buffer writes are ordered with submissions, so all can share one buffer.
    pub(super) jobs: wgpu::Buffer,
    /// Each run of copies writes the submission's serial number here, to prove that it ran.
    pub(super) marks: wgpu::Buffer,
    state: Mutex<State>,
}

impl Queue {
    pub fn new(gpu: Arc<Gpu>) -> Result<Arc<Self>> {
        use wgpu::BufferUsages as Usage;
        let jobs = gpu.buffer("the jobs", (JOB_SLOTS * JOB_STRIDE) as u64, Usage::UNIFORM | Usage::COPY_SRC)?;
        let marks = gpu.buffer("the marks", 4 * MOST_MARKS, Usage::COPY_SRC)?;
        Ok(Arc::new(Self { gpu, jobs, marks, state: Mutex::default() }))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn submissions(&self) -> u64 {
        self.state().submissions
    }

    /// How often the host has waited with no further steps queued, which leaves the device idle.
    pub fn waits(&self) -> u64 {
        self.state().waits
    }

    /// Blocks until the oldest unread submission has finished. Engines never call this.
    pub fn wait(&self) -> Result<()> {
        let mut state = self.state();
        let is_fed = state.unread.iter().skip(1).any(|later| later.purpose == Purpose::Steps);
        let Some(oldest) = state.unread.front_mut().filter(|oldest| oldest.outcome.get().is_none()) else {
            return Ok(());
        };
        let index = oldest.index.clone();
        // A wait is counted once, though it repeats if another thread's poll is still running the callback.
        let is_new_wait = !std::mem::replace(&mut oldest.was_awaited, true);
        state.waits += u64::from(is_new_wait && !is_fed);
        drop(state);
        self.gpu.poll(wgpu::PollType::Wait { submission_index: Some(index), timeout: None })
    }

    /// Makes the queue drop a batch, after letting `after` batches through. Only tests call this.
    pub fn lose(&self, loss: Loss, after: u32) {
        self.state().loss = Some((loss, after));
    }

    pub(super) fn take_loss(&self) -> Option<Loss> {
        let mut state = self.state();
        let (loss, after) = state.loss.take()?;
        state.loss = after.checked_sub(1).map(|after| (loss, after));
        (after == 0).then_some(loss)
    }

    /// Gives a serial number that differs from all recent ones, which a reused readback buffer may still hold.
    pub(super) fn next_serial(&self) -> u32 {
        let mut state = self.state();
        state.submissions += 1;
        (state.submissions % u64::from(u32::MAX)) as u32 + 1
    }

    /// Takes the smallest spare readback buffer that is large enough, or creates one.
    pub(super) fn readback_buffer(&self, size: u64) -> Result<wgpu::Buffer> {
        let mut state = self.state();
        state.spare.sort_by_key(wgpu::Buffer::size);
        match state.spare.iter().position(|buffer| buffer.size() >= size) {
            Some(index) => Ok(state.spare.remove(index)),
            None => self.gpu.buffer("a download", size.next_multiple_of(BUFFER_GRAIN), wgpu::BufferUsages::MAP_READ),
        }
    }

    /// Starts mapping a submission's readback buffer, and returns the receipt for its result.
    pub(super) fn receipt(
        self: &Arc<Self>,
        index: wgpu::SubmissionIndex,
        purpose: Purpose,
        expected: Expected,
    ) -> Receipt {
        let outcome = Outcome::default();
        let on_map = Arc::clone(&outcome);
        expected.buffer.map_async(wgpu::MapMode::Read, ..expected.end(), move |mapped| {
            on_map.get_or_init(|| mapped.is_ok());
        });
        self.state().unread.push_back(Unread { index, purpose, outcome: Arc::clone(&outcome), was_awaited: false });
        Receipt { queue: Arc::clone(self), outcome, expected }
    }
}

/// What a submission should leave in its readback buffer.
pub(super) struct Expected {
    pub buffer: wgpu::Buffer,
    /// The size of the result in bytes.
    pub size: u64,
    /// The serial numbers that must follow the result.
    pub sentinels: Vec<u32>,
    /// When the host began to record the submission.
    pub started: Instant,
}

impl Expected {
    fn end(&self) -> u64 {
        self.size + 4 * self.sentinels.len() as u64
    }
}

/// A submission whose result has not been read.
pub struct Receipt {
    queue: Arc<Queue>,
    outcome: Outcome,
    expected: Expected,
}

impl Receipt {
    pub(super) fn started(&self) -> Instant {
        self.expected.started
    }

    pub(super) fn is_finished(&self) -> Result<bool> {
        if self.outcome.get().is_none() {
            self.queue.gpu.poll(wgpu::PollType::Poll)?;
        }
        Ok(self.outcome.get().is_some())
    }

    /// Checks the sentinels of a finished submission, and returns its result.
    pub(super) fn open(self) -> Result<Readback> {
        let (gpu, expected) = (&self.queue.gpu, &self.expected);
        gpu.check()?;
        let view = expected.buffer.get_mapped_range(..expected.end());
        let view = view.map_err(|_| gpu.fail("the GPU did not hand over a buffer"))?;
        if view[expected.size as usize..] != *bytemuck::cast_slice::<u32, u8>(&expected.sentinels) {
            return Err(gpu.fail("the GPU driver dropped a submission without reporting it"));
        }
        let lease = Lease { queue: Arc::clone(&self.queue), buffer: expected.buffer.clone() };
        Ok(Readback { view, size: expected.size as usize, _lease: lease })
    }

    /// Waits for the submission to finish, and returns its result.
    pub async fn read(self) -> Result<Readback> {
        until(|| self.is_finished()).await?;
        self.open()
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        self.queue.state().unread.retain(|unread| !Arc::ptr_eq(&unread.outcome, &self.outcome));
    }
}

/// Stays pending until `is_ready` returns true. A device reports progress only when polled, so the task wakes itself.
pub(super) async fn until(mut is_ready: impl FnMut() -> Result<bool>) -> Result<()> {
    std::future::poll_fn(|context| match is_ready() {
        Ok(false) => {
            context.waker().wake_by_ref();
            std::task::Poll::Pending
        }
        outcome => std::task::Poll::Ready(outcome.map(drop)),
    })
    .await
}

/// A submission's result, in mapped memory.
pub struct Readback {
    // The view is declared before the lease, since a buffer cannot be unmapped while it is viewed.
    view: wgpu::BufferView,
    size: usize,
    _lease: Lease,
}

impl Readback {
    pub fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.view[..self.size])
    }
}

/// Unmaps a readback buffer when dropped, and returns it to its queue for reuse.
struct Lease {
    queue: Arc<Queue>,
    buffer: wgpu::Buffer,
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.buffer.unmap();
        let mut state = self.queue.state();
        state.spare.push(self.buffer.clone());
        if state.spare.len() > SPARE_BUFFERS {
            state.spare.remove(0);
        }
    }
}
