//! A forked process has a copy of the drivers' state but none of their threads, so any call into them may hang.

use std::sync::OnceLock;

use gigalife_core::{Error, ErrorKind, Result};

/// The process that loaded the drivers.
static OWNER: OnceLock<u32> = OnceLock::new();

pub(super) fn note_loading_drivers() {
    OWNER.get_or_init(std::process::id);
}

/// Whether the drivers were loaded by a process that this one was forked from.
pub fn has_inherited_drivers() -> bool {
    OWNER.get().is_some_and(|&owner| owner != std::process::id())
}

/// Comes before any use of a device or an adapter.
pub fn require_own_drivers(kind: ErrorKind) -> Result<()> {
    if has_inherited_drivers() {
        let message = "the GPU cannot be used after a fork, since the parent process had opened it \
                       (spawn the process instead)";
        return Err(Error::new(kind, message));
    }
    Ok(())
}
