//! Tracks the files that must not outlive the process: lock files and unfinished outputs.

use std::{
    fs,
    path::{Path, PathBuf},
};

use parking_lot::{Mutex, MutexGuard};

static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn paths() -> MutexGuard<'static, Vec<PathBuf>> {
    PATHS.lock()
}

/// A guard that removes a file when it is dropped. [`remove_transient_files`] removes the file too.
pub struct Transient(PathBuf);

impl Transient {
    pub fn new(path: &Path) -> Self {
        paths().push(path.to_owned());
        Self(path.to_owned())
    }
}

impl Drop for Transient {
    fn drop(&mut self) {
        paths().retain(|path| *path != self.0);
        // A failure to remove the file is ignored. It does no harm, and the output's next write removes the file.
        let _ = fs::remove_file(&self.0);
    }
}

/// Removes all lock files and unfinished outputs. Call it before the process exits without unwinding.
pub fn remove_transient_files() {
    for path in paths().iter() {
        let _ = fs::remove_file(path);
    }
}
