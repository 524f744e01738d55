//! Runs long calls with the interpreter's lock released, while still checking for Ctrl-C.

use std::{
    thread::ThreadId,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use pyo3::{exceptions::PyRuntimeError, prelude::*};

use crate::convert::exception;

/// Signals are checked this often. Taking the interpreter's lock from a busy thread costs 5 ms each time.
const INTERVAL: Duration = Duration::from_millis(100);

/// The user's progress function, which is called with the amount of work done.
pub type Progress = Option<Py<PyAny>>;

pub struct Monitor {
    progress: Progress,
    last_checked: Instant,
    /// This holds the exception that a signal handler or the progress function raised.
    raised: Option<PyErr>,
}

impl Monitor {
    /// Checks for signals and calls the progress function, at most once per `INTERVAL`. Returns false once a signal
    /// handler or the progress function has raised an exception.
    pub fn keep_going(&mut self, done: impl for<'py> IntoPyObject<'py>) -> bool {
        if self.raised.is_none() && self.last_checked.elapsed() >= INTERVAL {
            let look = |py: Python| {
                py.check_signals()?;
                self.progress.as_ref().map_or(Ok(()), |progress| progress.call1(py, (done,)).map(drop))
            };
            // Attaching to the interpreter fails while it is shutting down.
            self.raised = Python::try_attach(look).and_then(Result::err);
            self.last_checked = Instant::now();
        }
        self.raised.is_none()
    }
}

/// A value behind a lock, which Python threads can wait for without holding the interpreter's lock.
pub struct Shared<T> {
    value: Mutex<T>,
    /// The process and thread that last took the lock are recorded, to detect a wait that could never end.
    holder: Mutex<Option<(u32, ThreadId)>>,
}

impl<T: Send> Shared<T> {
    pub fn new(value: T) -> Self {
        Self { value: Mutex::new(value), holder: Mutex::new(None) }
    }

    pub fn with<R: Send>(&self, py: Python, work: impl FnOnce(&mut T) -> gigalife::Result<R> + Send) -> PyResult<R> {
        self.monitored(py, None, |value, _| work(value))
    }

    /// Runs `work` on the locked value. If Ctrl-C or the progress function stops it, that exception is returned.
    pub fn monitored<R: Send>(
        &self,
        py: Python,
        progress: Progress,
        work: impl FnOnce(&mut T, &mut Monitor) -> gigalife::Result<R> + Send,
    ) -> PyResult<R> {
        let mut monitor = Monitor { progress, last_checked: Instant::now(), raised: None };
        let result = py.detach(|| {
            let me = (std::process::id(), std::thread::current().id());
            loop {
                if let Some(mut value) = self.value.try_lock_for(INTERVAL) {
                    *self.holder.lock() = Some(me);
                    return work(&mut value, &mut monitor).map_err(exception);
                }
                self.refuse_endless_wait(me)?;
                Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()))?;
            }
        });
        monitor.raised.map_or(result, Err)
    }

    fn refuse_endless_wait(&self, me: (u32, ThreadId)) -> PyResult<()> {
        let reason = match *self.holder.lock() {
            Some(holder) if holder == me => "it cannot be used from its own progress function, or a signal's handler",
            Some((process, _)) if process != me.0 => "another thread was using it when this process was forked",
            _ => return Ok(()),
        };
        Err(PyRuntimeError::new_err(format!("this object is busy: {reason}")))
    }
}
