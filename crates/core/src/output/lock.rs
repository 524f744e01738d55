//! Lock files, which tell other processes that an output file is in use.
//!
//! The lock is held on a separate, empty, hidden file. A lock on the output itself would not survive the rename that
//! replaces it, and on Windows and SMB mounts it would stop ffmpeg and MPI ranks from writing. The operating system
//! releases a lock when its process ends, even by a crash.

use std::{
    fs::{File, TryLockError},
    io,
    path::Path,
};

use same_file::Handle;

use super::transient::Transient;

pub const EXTENSION: &str = "gigalife-lock";

/// A hidden file's name includes at most this many characters of its target's name, to stay within the file system's
/// limit.
const NAME_CHARACTERS: usize = 50;

/// The prefix shared by the names of the lock files and temporary files that belong to `target`.
pub fn hidden_prefix(target: &Path) -> String {
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    format!(".{}.", name.chars().take(NAME_CHARACTERS).collect::<String>())
}

pub struct Lock {
    /// Whether the file system really locked the file. Some cluster file systems have no locks. A run goes ahead on
    /// them, but cannot tell whether another process uses the file.
    pub is_enforced: bool,
    // Fields are dropped in order, so the lock file is removed before it is unlocked. In the opposite order, another
    // process could lock the file in between, and we would then remove that process's lock file.
    _file: Transient,
    _held: Handle,
}

impl Lock {
    /// Locks the file at `path`, creating it if necessary. Returns `None` if the lock is already held.
    pub fn take(path: &Path) -> io::Result<Option<Self>> {
        loop {
            let file = File::options().append(true).create(true).open(path)?;
            let is_enforced = match file.try_lock() {
                Err(TryLockError::WouldBlock) => return Ok(None),
                locked => locked.is_ok(),
            };
            // The previous holder may have removed the lock file after we opened it and before we locked it. So the
            // lock counts only if `path` still names the file that we opened, and otherwise we try again.
            let held = Handle::from_file(file)?;
            match Handle::from_path(path) {
                Ok(current) if current == held => {
                    return Ok(Some(Self { is_enforced, _file: Transient::new(path), _held: held }));
                }
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
                _ => {}
            }
        }
    }
}
