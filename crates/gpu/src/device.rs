//! A wgpu device, opened here or lent: submitting to it, waiting for it, and turning its faults into errors.
//!
//! A fault is a lost device, a wgpu error that nothing caught, or work that the driver dropped. After one, the device
//! is never trusted again. A refused allocation or a rejected shader is not a fault.

use std::{
    future::poll_fn,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    task::Poll,
    time::Duration,
};

use gigalife_core::{Error, ErrorKind, Result};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{
    Adapter,
    busy::Timestamps,
    device_descriptor,
    fork::note_loading_drivers,
    in_flight::SUBMISSION_TIME,
    require_own_drivers,
    requirements::require_limits,
    signals::{Finished, Signals},
};

pub(crate) const LOST: &str = "the GPU device was lost";

pub struct Gpu {
    pub adapter: Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The subgroup size that kernels really get, once probed. The inner `None` means no subgroups.
    pub subgroup_size: OnceLock<Option<u32>>,
    pub(crate) signals: Arc<Signals>,
    #[cfg(not(target_family = "wasm"))]
    pub(crate) polling_thread: crate::polling::PollingThread,
    /// The compiled kernels, by their source.
    pub(crate) pipelines: Mutex<FxHashMap<String, wgpu::ComputePipeline>>,
    /// This is `None` unless a benchmark is timing the device.
    pub(crate) timestamps: Mutex<Option<Timestamps>>,
    submitting: Mutex<()>,
    draws_frames: AtomicBool,
    is_lent: bool,
}

impl Gpu {
    /// Opens a new device on the adapter.
    pub async fn open(adapter: Adapter) -> Result<Arc<Self>> {
        let mut descriptor = device_descriptor(&adapter.handle);
        // Timestamps are always asked for, since they cost nothing until a benchmark makes a query.
        descriptor.required_features |= adapter.handle.features() & wgpu::Features::TIMESTAMP_QUERY;
        let (device, queue) =
            adapter.handle.request_device(&descriptor).await.map_err(|cause| {
                Error::new(ErrorKind::NoAdapter, format!("cannot open {}: {cause}", adapter.name()))
            })?;
        let gpu = Self::new(adapter, device, queue, false);
        let (on_error, on_loss) = (Arc::clone(&gpu.signals), Arc::clone(&gpu.signals));
        gpu.device.on_uncaptured_error(Arc::new(move |error| on_error.report_error(&error)));
        gpu.device.set_device_lost_callback(move |reason, message| {
            on_loss.report_loss(format!("{LOST} ({reason:?}) {message}").trim_end());
        });
        Ok(gpu)
    }

    /// Uses a device that the caller has opened on `adapter`, within the features and limits that it was opened with.
    ///
    /// The device's error and loss callbacks stay its owner's, and it is never destroyed here. Its faults are noticed
    /// all the same, since every submission is checked by its readback. Submissions are kept short, so that the
    /// owner's frames are not held up. Waiting polls the device, which may run the owner's callbacks on any thread.
    pub fn lent(adapter: &wgpu::Adapter, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Arc<Self>> {
        note_loading_drivers();
        require_own_drivers(ErrorKind::NoAdapter)?;
        require_limits(&device.limits())?;
        let adapter = Adapter { handle: adapter.clone(), info: device.adapter_info(), number: 0 };
        Ok(Self::new(adapter, device.clone(), queue.clone(), true))
    }

    fn new(adapter: Adapter, device: wgpu::Device, queue: wgpu::Queue, is_lent: bool) -> Arc<Self> {
        Arc::new(Self {
            adapter,
            device,
            queue,
            subgroup_size: OnceLock::new(),
            signals: Arc::default(),
            #[cfg(not(target_family = "wasm"))]
            polling_thread: Default::default(),
            pipelines: Mutex::default(),
            timestamps: Mutex::default(),
            submitting: Mutex::default(),
            draws_frames: AtomicBool::new(is_lent),
            is_lent,
        })
    }

    /// Whether the device belongs to the caller, so that no other may take its place after a fault.
    pub fn is_lent(&self) -> bool {
        self.is_lent
    }

    /// Whether kernels may use subgroups. A lent device can lack them though its adapter has them.
    pub fn has_subgroups(&self) -> bool {
        self.device.features().contains(wgpu::Features::SUBGROUP)
    }

    /// The bytes of the card's own memory that a new grid may take, if the driver says. Some is kept back for
    /// everything else, since a driver that runs out may lose the device where it could have refused.
    pub fn free_memory(&self) -> Option<u64> {
        // Textures that were dropped are released only by a poll. The poll's error can be ignored, since the next use
        // of the device reports it.
        let _ = self.poll();
        let facts = crate::vulkan::facts(&self.adapter.handle)?;
        Some(facts.free_memory.unwrap_or(facts.memory).saturating_sub(facts.memory / 20))
    }

    /// Notes that a window draws on this device too, so that engines started later keep their submissions short.
    pub fn share_with_window(&self) {
        self.draws_frames.store(true, Ordering::Relaxed);
    }

    /// Whether a window, or the owner of a lent device, draws on this device too.
    pub fn draws_frames(&self) -> bool {
        self.draws_frames.load(Ordering::Relaxed)
    }

    /// How long one submission should keep the device busy. If a window draws on this device the time is shorter, so
    /// that all the queued submissions together fit in one frame.
    pub fn submission_time(&self) -> Duration {
        SUBMISSION_TIME / if self.draws_frames() { 3 } else { 1 }
    }

    /// Runs `work` while no other thread can submit. Configuring a surface fails if a submission overlaps it.
    pub fn without_submissions<T>(&self, work: impl FnOnce() -> T) -> T {
        let _turn = self.submitting.lock();
        work()
    }

    pub fn check(&self) -> Result<()> {
        require_own_drivers(ErrorKind::Device)?;
        self.signals.failure().map_or(Ok(()), |fault| Err(self.fail(fault)))
    }

    /// Records a fault that the driver did not report, and returns it as an error.
    pub fn fail(&self, fault: &str) -> Error {
        // A lost device may be announced only during a poll, later than the errors that the loss causes.
        let _ = catch_unwind(AssertUnwindSafe(|| self.device.poll(wgpu::PollType::Poll)));
        self.signals.report_fault(fault);
        Error::device(self.signals.failure().unwrap_or(fault))
    }

    /// Runs the callbacks of finished work, without waiting for any.
    pub fn poll(&self) -> Result<()> {
        self.poll_as(wgpu::PollType::Poll)
    }

    pub(crate) fn poll_as(&self, how: wgpu::PollType) -> Result<()> {
        // wgpu's `poll` panics if it finds the device lost.
        match catch_unwind(AssertUnwindSafe(|| self.device.poll(how))) {
            Ok(Ok(_)) => self.check(),
            Ok(Err(cause)) => Err(self.fail(&format!("waiting for the GPU failed: {cause}"))),
            Err(_) => Err(self.fail(LOST)),
        }
    }

    /// Waits until all the work submitted so far has finished.
    pub async fn wait(self: &Arc<Self>) -> Result<()> {
        self.check()?;
        let finished = Arc::new(Finished::new());
        let (on_done, signals) = (Arc::clone(&finished), Arc::clone(&self.signals));
        self.queue.on_submitted_work_done(move || signals.finish(&on_done));
        self.wait_for(None, &finished).await
    }

    /// Waits until the device fails, or sets `finished` from a callback. That callback must be due once `submission`
    /// has finished, or all submissions if none is named.
    pub(crate) async fn wait_for(
        self: &Arc<Self>,
        #[cfg_attr(target_family = "wasm", expect(unused, reason = "a browser needs no polling"))] submission: Option<
            wgpu::SubmissionIndex,
        >,
        finished: &Finished,
    ) -> Result<()> {
        #[cfg(not(target_family = "wasm"))]
        let mut awaited = crate::polling::Awaited::new(self, submission);
        poll_fn(|context| {
            if finished.get().is_none() {
                self.signals.wake_at_next_callback(context.waker());
            }
            // The waker is registered before checking for a fault or completion. In the other order, a callback on
            // another thread could run between the two, and this task would never be woken.
            self.check()?;
            if finished.get().is_some() {
                return Poll::Ready(Ok(()));
            }
            #[cfg(not(target_family = "wasm"))]
            awaited.ask_for_polling(context.waker())?;
            Poll::Pending
        })
        .await
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<wgpu::SubmissionIndex> {
        self.submit_finished(self.guarded(|| encoder.finish()))
    }

    pub fn submit_finished(&self, commands: wgpu::CommandBuffer) -> Result<wgpu::SubmissionIndex> {
        self.check()?;
        self.timestamps.lock().iter_mut().for_each(|timestamps| timestamps.is_recording = false);
        let submit = || catch_unwind(AssertUnwindSafe(|| self.guarded(|| self.queue.submit([commands]))));
        let index = self.without_submissions(submit).map_err(|_| self.fail(LOST))?;
        self.check().map(|()| index)
    }
}
