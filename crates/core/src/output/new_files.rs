//! Creates files whose names gigalife chooses. Such a file never overwrites another, even one that appears during the
//! write.

use std::{
    ffi::OsStr,
    io,
    path::{Path, PathBuf},
};

use crate::{Error, Result};

/// The default path, in the working directory, of a file that is saved at the given generation.
pub fn usual_path(generation: u64, ending: &str) -> PathBuf {
    let name = PathBuf::from(format!("gigalife-{generation}{ending}"));
    std::path::absolute(&name).unwrap_or(name)
}

/// Inserts a number before a path's extension, so that `a.rle.gz` becomes `a-2.rle.gz`.
pub fn numbered(path: &Path, number: u64) -> PathBuf {
    let is_compression = |extension: &&OsStr| ["gz", "zst"].iter().any(|name| extension.eq_ignore_ascii_case(name));
    if let Some(compression) = path.extension().filter(is_compression) {
        return numbered(&path.with_extension(""), number).with_added_extension(compression);
    }
    let mut stem = path.file_stem().unwrap_or_default().to_owned();
    stem.push(format!("-{number}"));
    path.with_file_name(stem).with_added_extension(path.extension().unwrap_or_default())
}

/// Calls `take` with the wanted path, then with numbered variants of it, until `take` stops failing with
/// `AlreadyExists`. Returns the path that succeeded.
fn first_unused(wanted: &Path, mut take: impl FnMut(&Path) -> io::Result<()>) -> io::Result<PathBuf> {
    let (mut path, mut copy) = (wanted.to_owned(), 1);
    loop {
        match take(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => copy += 1,
            outcome => return outcome.map(|()| path),
        }
        path = numbered(wanted, copy);
    }
}

/// Returns the wanted path if it is unused, or else its first unused numbered variant.
pub fn free_path(wanted: &Path) -> PathBuf {
    let is_free = |path: &Path| path.symlink_metadata().map_or(Ok(()), |_| Err(io::ErrorKind::AlreadyExists.into()));
    first_unused(wanted, is_free).unwrap_or_else(|_| wanted.to_owned())
}

pub fn create_folder(wanted: &Path) -> Result<PathBuf> {
    first_unused(wanted, |path| std::fs::create_dir(path)).map_err(|cause| Error::write(cause).about(wanted.display()))
}

/// Lets `fill` write a file in a hidden folder, then moves the file to the wanted path or its first unused numbered
/// variant.
pub fn write<T>(wanted: &Path, fill: impl FnOnce(&Path) -> Result<T>) -> Result<(PathBuf, T)> {
    let failed = |cause: io::Error| Error::write(cause).about(wanted.display());
    let beside = wanted.parent().unwrap_or(Path::new(""));
    let folder = tempfile::Builder::new().prefix(".gigalife-").tempdir_in(beside).map_err(failed)?;
    let draft = folder.path().join(wanted.file_name().unwrap_or_default());
    let filled = match fill(&draft) {
        Err(error) if !draft.exists() => return Err(error),
        filled => filled,
    };
    let move_to = |path: &Path| {
        let mut file = tempfile::TempPath::try_from_path(&draft)?;
        file.disable_cleanup(true);
        file.persist_noclobber(path).map_err(|failure| failure.error)
    };
    match (first_unused(wanted, move_to), filled) {
        (Ok(path), Ok(outcome)) => Ok((path, outcome)),
        (Ok(path), Err(error)) => Err(error.with_advice(format!("what was written is in {}", path.display()))),
        (Err(cause), _) if draft.exists() => {
            Err(failed(cause).with_advice(format!("the file is in {} instead", folder.keep().display())))
        }
        (Err(cause), _) => Err(failed(cause)),
    }
}
