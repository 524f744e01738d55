//! What a device's callbacks have reported, and the tasks that are waiting for the next callback.

use std::{sync::OnceLock, task::Waker};

use parking_lot::Mutex;

/// A flag that a callback sets when the work that it was registered for has finished.
pub type Finished = OnceLock<()>;

/// A device's faults and waiting tasks. The device's callbacks hold this struct rather than the device itself, which
/// would be a reference cycle.
#[derive(Default)]
pub struct Signals {
    fault: OnceLock<String>,
    loss: OnceLock<String>,
    waiting: Mutex<Vec<Waker>>,
}

impl Signals {
    /// Why the device has failed, if it has. A lost device is reported before any other error, which it may have
    /// caused.
    pub fn failure(&self) -> Option<&str> {
        self.loss.get().or(self.fault.get()).map(String::as_str)
    }

    pub fn report_fault(&self, message: &str) {
        self.fault.get_or_init(|| message.to_owned());
        self.wake_all();
    }

    pub fn report_error(&self, error: &wgpu::Error) {
        self.report_fault(&format!("the GPU reported an error: {error}"));
    }

    pub fn report_loss(&self, message: &str) {
        self.loss.get_or_init(|| message.to_owned());
        self.wake_all();
    }

    pub fn finish(&self, finished: &Finished) {
        finished.get_or_init(|| ());
        self.wake_all();
    }

    pub fn wake_at_next_callback(&self, waker: &Waker) {
        let mut waiting = self.waiting.lock();
        if !waiting.iter().any(|other| other.will_wake(waker)) {
            waiting.push(waker.clone());
        }
    }

    fn wake_all(&self) {
        // The lock is released first, since a waker may poll its task on the spot.
        let waiting = std::mem::take(&mut *self.waiting.lock());
        waiting.into_iter().for_each(Waker::wake);
    }
}
