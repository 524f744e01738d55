//! Builds a universe on a thread of its own, so that opening a GPU or compiling a kernel does not hold up a run.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
};

use gigalife_core::{Error, Result};

use super::Universe;
use crate::block_on;

/// Shader compilers recurse deeply, so the thread gets as much stack as a main thread usually has.
const STACK_BYTES: usize = 8 << 20;

/// A flag that tells the thread which is building a universe that the universe is no longer wanted.
#[derive(Clone, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// Fails if the universe being built is no longer wanted. The building thread calls this before each slow stage.
    pub fn check(&self) -> Result<()> {
        if self.0.load(Ordering::Relaxed) { Err(Error::invalid("the universe is no longer wanted")) } else { Ok(()) }
    }
}

struct Worker {
    thread: JoinHandle<Result<Box<Universe>>>,
    /// The process that started the thread. A forked child does not have the thread, and must not wait for it.
    process: u32,
}

/// A universe that is being built on another thread. Dropping this cancels the building, but waits for the stage in
/// progress, since a process that exits while another thread is inside a GPU driver may crash.
#[derive(Default)]
pub struct PendingUniverse {
    worker: Option<Worker>,
    built: Option<Result<Box<Universe>>>,
    cancellation: Cancellation,
}

impl PendingUniverse {
    /// Starts `build` on a new thread. If `uses_thread` is not set, or in a browser, it is awaited here instead.
    pub async fn start(
        uses_thread: bool,
        build: impl AsyncFnOnce(Cancellation) -> Result<Universe> + Send + 'static,
    ) -> Self {
        let mut pending = Self::default();
        let cancellation = pending.cancellation.clone();
        if !uses_thread || cfg!(target_family = "wasm") {
            pending.built = Some(Box::pin(build(cancellation)).await.map(Box::new));
            return pending;
        }
        let builder = thread::Builder::new().name("gigalife-compile".into()).stack_size(STACK_BYTES);
        match builder.spawn(move || block_on(build(cancellation)).map(Box::new)) {
            Ok(thread) => pending.worker = Some(Worker { thread, process: std::process::id() }),
            Err(cause) => pending.built = Some(Err(Error::limit(format!("cannot start a thread: {cause}")))),
        }
        pending
    }

    pub fn is_finished(&self) -> bool {
        self.worker.as_ref().is_none_or(|worker| worker.thread.is_finished())
    }

    /// Returns the universe, or why it could not be built. This waits unless the building has finished.
    pub fn finish(mut self) -> Result<Box<Universe>> {
        self.join();
        self.built.take().unwrap_or_else(|| Err(Error::device("the thread that compiles for the GPU has failed")))
    }

    /// Stops the building, and returns whether the thread ended without a panic.
    pub fn abandon(mut self) -> bool {
        self.cancellation.0.store(true, Ordering::Relaxed);
        self.join();
        self.built.is_some()
    }

    fn join(&mut self) {
        match self.worker.take() {
            Some(worker) if worker.process == std::process::id() => self.built = worker.thread.join().ok(),
            inherited => std::mem::forget(inherited),
        }
    }
}

impl Drop for PendingUniverse {
    fn drop(&mut self) {
        self.cancellation.0.store(true, Ordering::Relaxed);
        self.join();
    }
}
