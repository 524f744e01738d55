//! Refuses to use the GPU in a forked child. The child has the drivers' state but not their threads, so any call may
//! hang.

use std::sync::OnceLock;

use gigalife_core::{Error, ErrorKind, Result};

/// The id of the process that loaded the drivers.
static OWNER: OnceLock<u32> = OnceLock::new();

pub(super) fn note_loading_drivers() {
    // Only Unix forks, and a browser has no process id to ask for.
    if cfg!(unix) {
        OWNER.get_or_init(std::process::id);
    }
}

/// Whether this process was forked from one that had already loaded the GPU drivers.
pub fn has_inherited_drivers() -> bool {
    OWNER.get().is_some_and(|&owner| owner != std::process::id())
}

/// Fails in a forked process. Call this before any use of a device or an adapter.
pub fn require_own_drivers(kind: ErrorKind) -> Result<()> {
    if has_inherited_drivers() {
        let message = "the GPU cannot be used after a fork, since the parent process had opened it \
                       (spawn the process instead)";
        return Err(Error::new(kind, message));
    }
    Ok(())
}
