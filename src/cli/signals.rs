//! Turns the signals that would end the process into a request to stop and save.

use std::{
    sync::{
        Arc, LazyLock, Once, OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use gigalife_core::{
    Result,
    output::{interruption, remove_transient_files},
};
use parking_lot::Mutex;
use signal_hook::{consts, low_level};

use super::Ending;

/// Signals closer together than this are one request, since `timeout` and some terminals send a signal twice.
const SAME_REQUEST: Duration = Duration::from_secs(1);

/// A write that is nearly done when a signal comes gets this long to finish.
const GRACE: Duration = Duration::from_secs(1);

/// The time at which each request to stop arrived.
static REQUESTS: Mutex<Vec<Instant>> = Mutex::new(Vec::new());

/// The number of the last signal that was caught, or 0 if there was none.
static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// A handle for asking whether a signal has come. It can be had only by installing the signal handlers.
#[derive(Clone)]
pub struct Signals(());

impl Signals {
    /// Installs handlers that only record a signal, except that a second Ctrl-C ends the process.
    pub fn catch() -> Self {
        static CATCHING: Once = Once::new();
        CATCHING.call_once(|| {
            // Where a handler cannot be set, the signal just keeps its usual effect.
            for signal in stop_signals() {
                let _ = signal_hook::flag::register_usize(signal, Arc::clone(&CAUGHT), signal as usize);
            }
            let first = OnceLock::new();
            on_each(stop_signals(), move |signal| {
                if signal == consts::SIGINT && first.get_or_init(Instant::now).elapsed() >= SAME_REQUEST {
                    end_process(signal);
                }
                let mut requests = REQUESTS.lock();
                if requests.last().is_none_or(|last| last.elapsed() >= SAME_REQUEST) {
                    requests.push(Instant::now());
                }
            });
        });
        Self(())
    }

    /// Makes signals end the process at once, after removing unfinished files. It suits a command with nothing to save.
    pub fn end_at_once() {
        on_each(stop_signals(), |signal| end_process(signal));
    }

    /// Catches signals, except while `is_harmless` is set, when they end the process as usual.
    pub fn catch_unless(is_harmless: &Arc<AtomicBool>) -> Self {
        for signal in stop_signals() {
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

    /// Returns how a finished command ended: by a signal if one was caught, and otherwise normally.
    pub(super) fn ending(&self) -> Ending {
        self.caught().map_or(Ending::Done, Ending::Signalled)
    }
}

/// Runs a write that may be gigabytes, and abandons it with `None` soon after a new signal. An earlier signal does not
/// count, since that signal is the reason why the output is being saved.
pub fn interruptibly<T>(write: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
    let requests = || REQUESTS.lock();
    // The handler sets `CAUGHT` at once, and a thread adds to `REQUESTS` a little later. Count a signal that is between
    // the two as an earlier one, so that it does not abandon this write.
    let earlier = requests().len().max(Signals::caught_by_any().is_some().into());
    interruption::run_interruptibly(
        move || requests().get(earlier).is_some_and(|request| request.elapsed() >= GRACE),
        write,
    )
}

fn end_process(signal: i32) -> ! {
    remove_transient_files();
    low_level::exit(128 + signal)
}

/// Runs `action` for each signal on a thread of its own, where it may do what a signal handler may not.
#[cfg(unix)]
fn on_each(signals: impl IntoIterator<Item = i32>, action: impl Fn(i32) + Send + Sync + 'static) {
    if let Ok(mut signals) = signal_hook::iterator::Signals::new(signals) {
        // The thread gets a small stack, since the usual one would count against a limit on the process's memory.
        let _ = std::thread::Builder::new().stack_size(128 << 10).spawn(move || signals.forever().for_each(action));
    }
}

#[cfg(windows)]
fn on_each(signals: impl IntoIterator<Item = i32>, action: impl Fn(i32) + Send + Sync + 'static) {
    let action = Arc::new(action);
    for signal in signals {
        let action = Arc::clone(&action);
        // SAFETY: Windows runs a console's handlers on a new thread, so they interrupt nothing.
        let _ = unsafe { low_level::register(signal, move || action(signal)) };
    }
}

/// Schedulers send SIGUSR1 as a warning, and it is the signal that `mpirun` passes on without killing the job.
#[cfg(unix)]
const USER_SIGNAL: Option<i32> = Some(consts::SIGUSR1);
#[cfg(windows)]
const USER_SIGNAL: Option<i32> = None;

fn stop_signals() -> impl Iterator<Item = i32> {
    [consts::SIGINT, consts::SIGTERM].into_iter().chain(hang_up()).chain(USER_SIGNAL)
}

/// Returns SIGHUP, unless `nohup` has asked for the run to outlive its terminal.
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

/// Returns Ctrl-Break, which takes the place of SIGHUP on Windows.
#[cfg(windows)]
fn hang_up() -> Option<i32> {
    Some(consts::SIGBREAK)
}
