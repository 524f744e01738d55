//! Lets the program interrupt a long write, for example on Ctrl-C, whichever format is being written.

use std::{cell::RefCell, io};

thread_local! {
    static IS_INTERRUPTED: RefCell<Option<Box<dyn Fn() -> bool>>> = const { RefCell::new(None) };
}

/// Fails if the current thread's write has been interrupted. Output files call this before every write.
pub fn check() -> io::Result<()> {
    let is_interrupted = IS_INTERRUPTED.with_borrow(|test| test.as_ref().is_some_and(|test| test()));
    // `ErrorKind::Interrupted` is not used, because `write_all` would retry on it.
    if is_interrupted { Err(io::Error::other("interrupted")) } else { Ok(()) }
}

/// Runs `write`, and makes its output files fail once `is_interrupted` returns true. Returns `None` if it was
/// interrupted.
pub fn run_interruptibly<T>(
    is_interrupted: impl Fn() -> bool + 'static,
    write: impl FnOnce() -> crate::Result<T>,
) -> crate::Result<Option<T>> {
    IS_INTERRUPTED.set(Some(Box::new(is_interrupted)));
    let outcome = match write() {
        Err(error) if error.kind() == crate::ErrorKind::Write && check().is_err() => Ok(None),
        outcome => outcome.map(Some),
    };
    IS_INTERRUPTED.set(None);
    outcome
}
