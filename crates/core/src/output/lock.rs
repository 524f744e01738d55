//! Shows other processes that a file is in use.
//!
//! The lock is on an empty file of its own. One on the file in use would not survive the rename that replaces it,
//! and on Windows and SMB mounts it would keep ffmpeg and MPI ranks from writing there. The system ends a lock with
//! its process, however that ends.

use std::{
    fs::{File, TryLockError},
    io,
    path::Path,
};

use same_file::Handle;

use super::transient::Transient;

pub const EXTENSION: &str = "gigalife-lock";

/// A hidden name takes this much of its target's, so that it is not too long for the file system.
const NAME_CHARACTERS: usize = 50;

/// How the names of the hidden files beside this one start.
pub fn hidden_prefix(target: &Path) -> String {
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    format!(".{}.", name.chars().take(NAME_CHARACTERS).collect::<String>())
}

pub struct Lock {
    /// Some clusters' file systems have no locks at all. That is no reason to refuse a run, but it proves nothing.
    pub is_enforced: bool,
    // The file is removed before it is unlocked, or it could be another process's lock by then.
    _file: Transient,
    _held: Handle,
}

impl Lock {
    /// Locks the file at `path`, which is created if need be. `None` if someone else has it.
    pub fn take(path: &Path) -> io::Result<Option<Self>> {
        loop {
            let file = File::options().append(true).create(true).open(path)?;
            let is_enforced = match file.try_lock() {
                Err(TryLockError::WouldBlock) => return Ok(None),
                locked => locked.is_ok(),
            };
            // The last holder may have removed this file between our opening and locking it.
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
