//! Output files that are replaced atomically: either completely or not at all.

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

/// The longest chain of symbolic links that is followed, which is also Linux's limit.
const MOST_LINKS: usize = 40;

/// An output that is written to a temporary file and then renamed over its target, so that a crash or a full disk
/// leaves the previous file intact.
pub enum OutputFile {
    Replacing(BufWriter<Replacement>),
    /// A device or a pipe is written directly, because a rename would destroy it.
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

    /// Checks that the file could be written, without changing it.
    pub fn check(path: &Path) -> Result<()> {
        // Special files are not opened as a test, since opening and closing a pipe would end its reader's input.
        if is_special(path) {
            return if path.is_dir() { Self::create(path).map(drop) } else { Ok(()) };
        }
        // A read-only file has to be refused explicitly, because a rename would still replace it.
        let is_read_only = fs::metadata(path).is_ok_and(|metadata| metadata.permissions().readonly());
        let opened = File::options().append(true).open(path);
        if path.is_file()
            && (is_read_only || opened.is_err_and(|cause| cause.kind() == io::ErrorKind::PermissionDenied))
        {
            let cause = io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only");
            return Err(Error::write(cause).about(path.display()));
        }
        let tried = resolve_links(path).and_then(Replacement::beside);
        tried.map(drop).map_err(|cause| Error::write(cause).about(path.display()))
    }

    /// Creates an output file, lets `fill` write to it, and commits it if that succeeds.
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

    /// Extends the temporary file to `length` bytes and returns its path, so that other processes can write parts of
    /// it.
    pub fn preallocate(&mut self, length: u64) -> io::Result<PathBuf> {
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

/// Renames the partial outputs that killed processes left for `path` to visible `.unfinished` names, and returns those
/// names.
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

/// Follows symbolic links to the final path, which need not exist yet. A save replaces that file, never the link.
pub fn resolve_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("there are too many levels of symbolic links"))
}

/// Whether two paths name the same file, which need not exist yet.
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

/// Whether a path is something other than a regular file, such as a device, a pipe or an open file descriptor.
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
