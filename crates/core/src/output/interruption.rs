//! Lets the program give up a long write, whatever is doing the writing.

use std::{cell::RefCell, io};

thread_local! {
    static IS_INTERRUPTED: RefCell<Option<Box<dyn Fn() -> bool>>> = const { RefCell::new(None) };
}

/// Every output calls this before it writes.
pub fn check() -> io::Result<()> {
    let is_interrupted = IS_INTERRUPTED.with_borrow(|test| test.as_ref().is_some_and(|test| test()));
    // The kind `Interrupted` would only make the caller try again.
    if is_interrupted { Err(io::Error::other("interrupted")) } else { Ok(()) }
}

/// Runs `write`, whose outputs fail once `is_interrupted` says so. The result is then `None`.
pub fn unless<T>(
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
