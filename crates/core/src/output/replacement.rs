//! A temporary file that takes another's place when it is whole.
//!
//! It has a lock for as long as its process lives. So one with no lock was left by a process that was killed, and
//! the next to write the same target removes it.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use tempfile::NamedTempFile;

use super::{
    folder_of,
    lock::{self, Lock},
    transient::Transient,
};
use crate::Error;

const EXTENSION: &str = "gigalife-tmp";
const RANDOM_CHARACTERS: usize = 6;

/// A virus scanner or a viewer may hold the target open for a moment. These add up to over a second.
const RETRY_PAUSES_MS: [u64; 5] = [10, 40, 150, 400, 800];

pub struct Replacement {
    file: NamedTempFile,
    target: PathBuf,
    _transient: Transient,
    _lock: Lock,
}

/// The target could not be replaced, but nothing is lost.
#[derive(Debug, thiserror::Error)]
#[error("{cause}; it is saved as {} instead", path.display())]
struct SavedBeside {
    cause: io::Error,
    path: PathBuf,
}

/// Where the file is, if this error says that it was saved beside its target.
pub fn saved_beside(error: &Error) -> Option<&Path> {
    Some(&error.io_error()?.get_ref()?.downcast_ref::<SavedBeside>()?.path)
}

impl Replacement {
    /// Also removes the target's [`leftovers`].
    pub fn create(target: PathBuf) -> io::Result<Self> {
        leftovers(&target).for_each(|(path, _lock)| drop(fs::remove_file(path)));
        Self::beside(target)
    }

    pub fn beside(target: PathBuf) -> io::Result<Self> {
        target.file_name().ok_or(io::ErrorKind::IsADirectory)?;
        let prefix = lock::hidden_prefix(&target);
        let create = |path: &Path| {
            // The lock comes first, so that the file never looks stale.
            let lock = Lock::take(&path.with_extension(lock::EXTENSION))?.ok_or(io::ErrorKind::AlreadyExists)?;
            // The crate's own way would make a file that only its owner can read.
            Ok((File::options().write(true).create_new(true).open(path)?, lock))
        };
        let ((file, lock), path) = tempfile::Builder::new()
            .prefix(&prefix)
            .rand_bytes(RANDOM_CHARACTERS)
            .suffix(&format!(".{EXTENSION}"))
            .make_in(folder_of(&target), create)?
            .into_parts();
        let file = NamedTempFile::from_parts(file, path);
        if let Ok(old) = fs::metadata(&target) {
            // Not everyone may give a file away, and not every file system has modes.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                let _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()))
                    .or_else(|_| fchown(file.as_file(), None, Some(old.gid())));
            }
            let _ = file.as_file().set_permissions(old.permissions());
        }
        Ok(Self { _transient: Transient::new(file.path()), file, target, _lock: lock })
    }

    /// The temporary file's path, for another program to fill.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn commit(self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        let mut outcome = self.file.persist(&self.target);
        for pause in RETRY_PAUSES_MS {
            let Err(failure) = outcome else { break };
            std::thread::sleep(Duration::from_millis(pause));
            outcome = failure.file.persist(&self.target);
        }
        let renamed = match outcome {
            Ok(_) => Ok(()),
            Err(failure) => {
                let path = keep_beside(failure.file, &self.target)?;
                Err(io::Error::new(failure.error.kind(), SavedBeside { cause: failure.error, path }))
            }
        };
        // This makes the rename itself last through a power cut. Windows cannot open a folder, and need not.
        let _ = File::open(folder_of(&self.target)).and_then(|folder| folder.sync_all());
        renamed
    }
}

/// Gives the file the first free name like the target's, with the same extensions.
fn keep_beside(mut file: NamedTempFile, target: &Path) -> io::Result<PathBuf> {
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    let (stem, extensions) = name.split_at(target.file_prefix().unwrap_or_default().to_string_lossy().len());
    let mut copy = 1;
    loop {
        let path = target.with_file_name(format!("{stem}-saved{copy}{extensions}"));
        match file.persist_noclobber(&path) {
            Ok(_) => return Ok(path),
            Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => file = failure.file,
            Err(failure) => return Err(failure.error),
        }
        copy += 1;
    }
}

/// The temporary files that killed processes left beside this target. Each comes with a lock that keeps others off it.
pub fn leftovers(target: &Path) -> impl Iterator<Item = (PathBuf, Lock)> {
    let prefix = lock::hidden_prefix(target);
    fs::read_dir(folder_of(target)).into_iter().flatten().flatten().filter_map(move |entry| {
        let (name, path) = (entry.file_name(), entry.path());
        let (random, EXTENSION | lock::EXTENSION) = name.to_str()?.strip_prefix(&prefix)?.split_once('.')? else {
            return None;
        };
        let lock = (random.len() == RANDOM_CHARACTERS).then(|| Lock::take(&path.with_extension(lock::EXTENSION)))?;
        Some((path.with_extension(EXTENSION), lock.ok()?.filter(|lock| lock.is_enforced)?))
    })
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.as_file_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.as_file_mut().flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(target: &Path, text: &str) -> Replacement {
        let mut replacement = Replacement::create(target.to_owned()).unwrap();
        replacement.write_all(text.as_bytes()).unwrap();
        replacement
    }

    #[test]
    fn a_file_that_cannot_take_its_place_is_saved_beside_it() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("a.rle.gz");
        let replacements = ["first", "second"].map(|text| (filled(&target, text), text));
        fs::create_dir_all(target.join("in the way")).unwrap();
        for ((replacement, text), name) in replacements.into_iter().zip(["a-saved1.rle.gz", "a-saved2.rle.gz"]) {
            let error = Error::write(replacement.commit().unwrap_err());
            assert!(error.to_string().contains(name), "{error}");
            assert_eq!(fs::read_to_string(saved_beside(&error).unwrap()).unwrap(), text);
        }
    }

    /// On an SMB mount, a lock on it would make the writes of ffmpeg and of MPI ranks fail.
    #[test]
    fn the_file_that_others_fill_is_not_locked() {
        let folder = tempfile::tempdir().unwrap();
        let replacement = filled(&folder.path().join("a"), "header");
        File::options().write(true).open(replacement.path()).unwrap().try_lock().unwrap();
    }

    #[test]
    fn only_our_own_dead_temporary_files_are_removed() {
        let folder = tempfile::tempdir().unwrap();
        let [target, stale, backup] = ["a", ".a.x1y2z3.gigalife-tmp", ".a.backup"].map(|name| folder.path().join(name));
        let under_way = filled(&target, "slow");
        [&stale, &backup].iter().for_each(|path| fs::write(path, "left").unwrap());
        filled(&target, "quick").commit().unwrap();
        assert!(!stale.exists() && backup.exists());
        under_way.commit().unwrap();
        assert_eq!(fs::read_to_string(target).unwrap(), "slow");
    }
}
