//! Polls a native device for the futures that wait on it, since wgpu runs callbacks only inside a poll.
//!
//! A thread that is blocked in [`block_on`] polls the device itself, which saves a switch of threads for each result.
//! Under any other executor the device gets a thread for the purpose. Either sleeps in the driver until the awaited
//! submission has finished. A browser runs the callbacks by itself, and needs none of this.

use std::{
    cell::RefCell,
    future::poll_fn,
    io,
    pin::pin,
    sync::{Arc, OnceLock, Weak, mpsc},
    task::Waker,
    thread,
};

use crate::Gpu;

/// A request to poll a device until one submission has finished, or until all have if none is named.
struct Request {
    gpu: Weak<Gpu>,
    submission: Option<wgpu::SubmissionIndex>,
}

impl Request {
    fn serve(self) {
        if let Some(gpu) = self.gpu.upgrade() {
            // An error from polling is not lost: it is recorded as the device's fault, which wakes the waiting futures
            // and fails them.
            let _ = gpu.poll_as(wgpu::PollType::Wait { submission_index: self.submission, timeout: None });
        }
    }
}

thread_local! {
    /// The waker of the future that [`block_on`] is polling on this thread.
    static BLOCKED: RefCell<Option<Waker>> = const { RefCell::new(None) };
    /// The requests that [`block_on`] will serve on this thread, once its future has returned from being polled.
    static REQUESTS: RefCell<Vec<Request>> = const { RefCell::new(Vec::new()) };
}

/// The channel to a device's polling thread, which starts with the first request and ends with the device.
#[derive(Default)]
pub struct PollingThread(OnceLock<io::Result<mpsc::Sender<Request>>>);

impl PollingThread {
    fn send(&self, request: Request) -> Result<(), String> {
        let started = self.0.get_or_init(|| {
            let (sender, requests) = mpsc::channel();
            let serve = move || requests.into_iter().for_each(Request::serve);
            thread::Builder::new().name("gigalife-gpu".into()).spawn(serve).map(|_| sender)
        });
        let sender = started.as_ref().map_err(|cause| format!("cannot start a thread to poll the GPU: {cause}"))?;
        sender.send(request).map_err(|_| "the thread that polls the GPU has ended".into())
    }
}

/// The submission that one future is waiting for.
pub struct Awaited<'a> {
    gpu: &'a Arc<Gpu>,
    submission: Option<wgpu::SubmissionIndex>,
    has_asked_thread: bool,
}

impl<'a> Awaited<'a> {
    pub fn new(gpu: &'a Arc<Gpu>, submission: Option<wgpu::SubmissionIndex>) -> Self {
        Self { gpu, submission, has_asked_thread: false }
    }

    /// Arranges for the device to be polled until the submission finishes. If `waker` belongs to a [`block_on`] call on
    /// this thread, that call polls. Otherwise the device's polling thread does.
    pub fn ask_for_polling(&mut self, waker: &Waker) -> gigalife_core::Result<()> {
        let request = Request { gpu: Arc::downgrade(self.gpu), submission: self.submission.clone() };
        if BLOCKED.with_borrow(|blocked| blocked.as_ref().is_some_and(|blocked| blocked.data() == waker.data())) {
            REQUESTS.with_borrow_mut(|requests| requests.push(request));
        } else if !std::mem::replace(&mut self.has_asked_thread, true) {
            self.gpu.polling_thread.send(request).map_err(|fault| self.gpu.fail(&fault))?;
        }
        Ok(())
    }
}

/// Runs a future to its end on this thread. Any executor would do, but this one gets a device's results soonest.
pub fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = pin!(future);
    pollster::block_on(poll_fn(|context| {
        // `block_on` may be called inside another `block_on`. So the outer call's waker is restored after polling, and
        // only the requests made by this call's future are served here.
        let (outer, outer_requests) = (BLOCKED.replace(Some(context.waker().clone())), REQUESTS.with_borrow(Vec::len));
        let poll = future.as_mut().poll(context);
        BLOCKED.set(outer);
        let requests = REQUESTS.with_borrow_mut(|requests| requests.split_off(outer_requests));
        if poll.is_pending() {
            requests.into_iter().for_each(Request::serve);
        }
        poll
    }))
}
