//! Files that are replaced whole or not at all.

pub mod interruption;
pub mod lock;
pub mod new_files;
mod numbered;
mod replacement;
mod transient;

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

pub use numbered::Numbered;
use replacement::Replacement;
pub use replacement::saved_beside;
pub use transient::remove_transient_files;

use crate::{Error, Result};

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

/// Written beside its target and renamed over it, so a crash or a full disk leaves the last good file.
pub enum OutputFile {
    Replacing(BufWriter<Replacement>),
    /// A device or a pipe, which a rename would destroy.
    Direct(BufWriter<File>),
}

impl OutputFile {
    pub fn create(path: &Path) -> Result<Self> {
        let opened = if is_special(path) {
            File::options().append(true).open(path).map(|file| Self::Direct(BufWriter::new(file)))
        } else {
            let file = resolve_links(path).and_then(Replacement::create);
            file.map(|file| Self::Replacing(BufWriter::with_capacity(1 << 16, file)))
        };
        opened.map_err(|cause| Error::write(cause).about(path.display()))
    }

    /// Finds out whether the file could be written, and leaves it as it is.
    pub fn check(path: &Path) -> Result<()> {
        // Opening a pipe and closing it again would end its reader's input.
        if is_special(path) {
            return if path.is_dir() { Self::create(path).map(drop) } else { Ok(()) };
        }
        // A rename would replace such a file all the same.
        let is_marked = fs::metadata(path).is_ok_and(|metadata| metadata.permissions().readonly());
        let opened = File::options().append(true).open(path);
        if path.is_file() && (is_marked || opened.is_err_and(|cause| cause.kind() == io::ErrorKind::PermissionDenied)) {
            let cause = io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only");
            return Err(Error::write(cause).about(path.display()));
        }
        let tried = resolve_links(path).and_then(Replacement::beside);
        tried.map(drop).map_err(|cause| Error::write(cause).about(path.display()))
    }

    /// Creates, fills and commits a file.
    pub fn write<T>(path: &Path, fill: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut file = Self::create(path)?;
        let outcome = fill(&mut file).map_err(|error| error.about(path.display()))?;
        file.commit(path).map(|()| outcome)
    }

    pub fn commit(self, path: &Path) -> Result<()> {
        let committed = match self {
            Self::Replacing(file) => {
                file.into_inner().map_err(io::IntoInnerError::into_error).and_then(Replacement::commit)
            }
            Self::Direct(mut file) => file.flush(),
        };
        committed.map_err(|cause| Error::write(cause).about(path.display()))
    }

    /// Makes room for other processes to fill, and returns the path by which they can.
    pub fn lend_with_length(&mut self, length: u64) -> io::Result<PathBuf> {
        self.flush()?;
        let Self::Replacing(file) = self else { return Err(io::ErrorKind::NotSeekable.into()) };
        let path = fs::canonicalize(file.get_ref().path())?;
        File::options().write(true).open(&path)?.set_len(length).map(|()| path)
    }

    fn file(&mut self) -> &mut dyn Write {
        match self {
            Self::Replacing(file) => file,
            Self::Direct(file) => file,
        }
    }
}

/// Gives what killed processes had written of this file a visible name like its own, and returns those names.
pub fn keep_unfinished(path: &Path) -> Result<Vec<PathBuf>> {
    let target = resolve_links(path).map_err(|cause| Error::write(cause).about(path.display()))?;
    let has_content = |(file, _): &(PathBuf, _)| fs::metadata(file).is_ok_and(|metadata| metadata.len() > 0);
    let wanted = target.with_extension("unfinished").with_added_extension(target.extension().unwrap_or_default());
    let keep = |(file, _lock): (PathBuf, _)| {
        let kept = new_files::free_path(&wanted);
        fs::rename(&file, &kept).map_err(|cause| Error::write(cause).about(kept.display())).map(|()| kept)
    };
    replacement::leftovers(&target).filter(has_content).map(keep).collect()
}

/// The file behind any links, which need not exist yet. It is that file which is replaced, and never a link.
pub fn resolve_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("there are too many levels of symbolic links"))
}

/// Whether two names are of one file, which need not exist yet.
pub fn is_same(a: &Path, b: &Path) -> bool {
    let whole = |path: &Path| {
        let path = std::path::absolute(resolve_links(path).ok()?).ok()?;
        path.canonicalize().ok().or_else(|| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))
    };
    !is_special(a) && whole(a).is_some() && whole(a) == whole(b)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A device, a pipe, or a name for something that is open already.
pub fn is_special(path: &Path) -> bool {
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|start| path.starts_with(start));
    is_descriptor || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        interruption::check()?;
        self.file().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file().flush()
    }
}
