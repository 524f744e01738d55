//! A temporary file that is renamed over its target once it is complete.
//!
//! Each temporary file has a lock file, which is held while its process lives. An unlocked temporary file was therefore
//! left by a killed process, and the next write to the same target removes it.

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

/// The pauses between attempts to rename, because a virus scanner or a viewer may hold the target open for a moment.
const RETRY_PAUSES_MS: [u64; 5] = [10, 40, 150, 400, 800];

pub struct Replacement {
    file: NamedTempFile,
    target: PathBuf,
    _transient: Transient,
    _lock: Lock,
}

/// The error when a complete file could not replace its target, and was kept under another name.
#[derive(Debug, thiserror::Error)]
#[error("{cause}; it is saved as {} instead", path.display())]
struct SavedBeside {
    cause: io::Error,
    path: PathBuf,
}

/// The path under which a file was kept, if `error` reports that it could not replace its target.
pub fn saved_beside(error: &Error) -> Option<&Path> {
    Some(&error.io_error()?.get_ref()?.downcast_ref::<SavedBeside>()?.path)
}

impl Replacement {
    /// Creates a temporary file beside `target`, after removing any that killed processes left there.
    pub fn create(target: PathBuf) -> io::Result<Self> {
        leftovers(&target).for_each(|(path, _lock)| drop(fs::remove_file(path)));
        Self::beside(target)
    }

    pub fn beside(target: PathBuf) -> io::Result<Self> {
        target.file_name().ok_or(io::ErrorKind::IsADirectory)?;
        let prefix = lock::hidden_prefix(&target);
        let create = |path: &Path| {
            // The lock is taken before the temporary file exists, so that the file never looks abandoned.
            let lock = Lock::take(&path.with_extension(lock::EXTENSION))?.ok_or(io::ErrorKind::AlreadyExists)?;
            // The file is opened here because `tempfile` would make it readable only by its owner.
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
            // Copying the old file's owner and mode may fail harmlessly: changing the owner needs privileges, and some
            // file systems have no modes.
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
        // Syncing the folder makes the rename survive a power cut. Windows cannot open a folder, and does not need
        // this.
        let _ = File::open(folder_of(&self.target)).and_then(|folder| folder.sync_all());
        renamed
    }
}

/// Keeps the temporary file beside its target under an unused name, such as `a-saved1.rle.gz`.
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

/// Lists the temporary files that killed processes left beside `target`. Each is returned locked, so that no other
/// process cleans it up too.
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

    /// On an SMB mount, a lock on the temporary file would make the writes of ffmpeg and of MPI ranks fail.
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
