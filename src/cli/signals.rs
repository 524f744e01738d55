//! Turns the signals that would end the process into a request to stop and save.

use std::{
    sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering},
    },
    time::Instant,
};

use signal_hook::{consts, low_level};

use super::Ending;

/// `timeout` and some terminals send one request twice. A Ctrl-C this long after the first is a person's.
const SAME_REQUEST_MS: u64 = 1000;

/// The last signal, or 0.
static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Shows that they are being caught.
#[derive(Clone)]
pub struct Signals(());

impl Signals {
    /// From now on they are only noted, except that a second Ctrl-C ends the process.
    pub fn catch() -> Self {
        // Where a handler cannot be set, the signal just keeps its usual effect.
        for signal in endings() {
            let _ = signal_hook::flag::register_usize(signal, Arc::clone(&CAUGHT), signal as usize);
        }
        let (epoch, first) = (Instant::now(), AtomicU64::new(u64::MAX));
        let on_interrupt = move || {
            let now = epoch.elapsed().as_millis() as u64;
            if now.saturating_sub(first.fetch_min(now, Ordering::Relaxed)) >= SAME_REQUEST_MS {
                low_level::exit(128 + consts::SIGINT);
            }
        };
        // SAFETY: the handler reads the monotonic clock, uses an atomic and calls `_exit`, which are all
        // safe in a signal handler.
        let _ = unsafe { low_level::register(consts::SIGINT, on_interrupt) };
        Self(())
    }

    /// As [`catch`](Self::catch), but while `is_harmless` is set they end the process as usual.
    pub fn catch_unless(is_harmless: &Arc<AtomicBool>) -> Self {
        for signal in endings() {
            let _ = signal_hook::flag::register_conditional_default(signal, Arc::clone(is_harmless));
        }
        Self::catch()
    }

    pub fn caught(&self) -> Option<u8> {
        Self::caught_by_any()
    }

    pub fn caught_by_any() -> Option<u8> {
        Some(CAUGHT.load(Ordering::Relaxed) as u8).filter(|&signal| signal != 0)
    }

    /// For a command that has nothing more to do.
    pub(super) fn ending(&self) -> Ending {
        self.caught().map_or(Ending::Done, Ending::Signalled)
    }
}

/// Schedulers send it as a warning, and it is the one that `mpirun` passes on without killing the job.
#[cfg(unix)]
const USER_SIGNAL: Option<i32> = Some(consts::SIGUSR1);
#[cfg(windows)]
const USER_SIGNAL: Option<i32> = None;

fn endings() -> impl Iterator<Item = i32> {
    [consts::SIGINT, consts::SIGTERM].into_iter().chain(hang_up()).chain(USER_SIGNAL)
}

/// SIGHUP, unless `nohup` has asked for the run to outlive its terminal.
#[cfg(unix)]
fn hang_up() -> Option<i32> {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    let handler = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        action.sa_sigaction
    };
    (handler != libc::SIG_IGN).then_some(consts::SIGHUP)
}

/// Ctrl-Break.
#[cfg(windows)]
fn hang_up() -> Option<i32> {
    Some(consts::SIGBREAK)
}
