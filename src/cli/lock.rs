//! Keeps a second run off a checkpoint or a log.
//!
//! Those files are replaced by renaming, which a lock on them would not survive. So the lock is on a hidden
//! file beside each. The system ends it with the process, however that ends.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use same_file::Handle;

use crate::{
    Error, Result,
    hash::{SEEDS, absorb},
    output::resolve_links,
};

pub struct Lock {
    path: PathBuf,
    _held: Handle,
}

fn path_for(target: &Path) -> io::Result<PathBuf> {
    let target = resolve_links(target)?;
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    // The target's name may be as long as the file system allows, so a hash stands for its end.
    let start: String = name.chars().take(50).collect();
    let hash = name.bytes().fold(SEEDS[0], |state, byte| absorb(state, byte.into()));
    Ok(target.with_file_name(format!(".{start}.{hash:08x}.gigalife-lock")))
}

impl Lock {
    /// Refuses a file that another run has. Runs may share an output, so it is not kept from them in turn.
    pub fn require_free(target: &Path) -> Result<()> {
        if path_for(target).is_ok_and(|path| path.exists()) { Self::take(target).map(drop) } else { Ok(()) }
    }

    pub fn take(target: &Path) -> Result<Self> {
        let taken = Self::try_to_take(target).map_err(|cause| Error::write(cause).about(target.display()))?;
        taken.ok_or_else(|| Error::invalid("another run is using this file").about(target.display()))
    }

    fn try_to_take(target: &Path) -> io::Result<Option<Self>> {
        let path = path_for(target)?;
        loop {
            let file = File::options().append(true).create(true).open(&path)?;
            // Some clusters' file systems have no locks at all, which is no reason to refuse a run.
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                return Ok(None);
            }
            // The run before may have removed this file between our opening and locking it.
            let held = Handle::from_file(file)?;
            match Handle::from_path(&path) {
                Ok(current) if current == held => return Ok(Some(Self { path, _held: held })),
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
                _ => {}
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // One that is left behind does no harm.
        let _ = fs::remove_file(&self.path);
    }
}
