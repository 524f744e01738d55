//! The one rule for files: gigalife overwrites only a file that the user named as an output, or a checkpoint, log or
//! series of frames that the run resumes. Any other file in the way is kept.
//!
//! A command claims (checks, and if need be locks) every path that it may write before it loads anything. Once no check
//! can refuse the command any more, the files that it must not replace are set aside under new names.

use std::{
    fs,
    path::{Path, PathBuf},
};

use gigalife_core::{
    Error, Result,
    hash::{SEEDS, absorb},
    output::{Numbered, OutputFile, is_same, is_special, lock, lock::Lock, resolve_links},
};

use super::console;

/// How a command writes a file.
pub enum WriteMode {
    /// The file is written whole and once, so it needs no lock, and several runs may name it.
    Once,
    /// The file is written again and again, as a checkpoint or a log is.
    Ongoing,
    /// There are many files, whose names differ in a number.
    Numbered(Numbered),
}

pub struct Claim<'a> {
    /// The option that names the file, for messages.
    pub option: &'static str,
    pub path: &'a Path,
    pub writing: WriteMode,
}

impl Claim<'_> {
    /// Returns whether `path` is one of the files that this claim may write.
    pub fn covers(&self, path: &Path) -> bool {
        match &self.writing {
            WriteMode::Numbered(names) => names.includes(path),
            _ => is_same(self.path, path),
        }
    }
}

/// Existing files that a command would overwrite, and that must be set aside first.
pub struct InTheWay<'a> {
    /// The file's name as the user gave it. For numbered files, that is a template such as `f%05d.png`.
    pub name: &'a Path,
    pub files: Vec<PathBuf>,
    /// The reason that follows the name in the note to the user, such as "is the input".
    pub reason: String,
}

impl<'a> InTheWay<'a> {
    pub fn file(name: &'a Path, reason: impl Into<String>) -> Self {
        Self { name, files: vec![name.to_owned()], reason: reason.into() }
    }
}

/// The files that a command may write. Each that is written more than once is locked, which keeps other runs off it.
pub struct Claims<'a> {
    claims: Vec<Claim<'a>>,
    _locks: Vec<Lock>,
}

impl<'a> Claims<'a> {
    /// Fails if a file cannot be written, is claimed twice, or is locked by another run. No file is changed.
    pub fn take(claims: Vec<Claim<'a>>) -> Result<Self> {
        let mut locks = Vec::new();
        for (index, claim) in claims.iter().enumerate() {
            if let Some(other) = claims[index + 1..].iter().find(|other| claim.covers(other.path)) {
                let message = format!("{} would overwrite the file of {}", claim.option, other.option);
                return Err(Error::invalid(message).about(other.path.display()));
            }
            match &claim.writing {
                WriteMode::Numbered(names) => OutputFile::check(&names.next_path())?,
                _ => OutputFile::check(claim.path)?,
            }
            match claim.writing {
                _ if is_special(claim.path) => {}
                WriteMode::Once => require_unlocked(claim.path)?,
                _ => locks.push(take_lock(claim.path)?),
            }
        }
        Ok(Self { claims, _locks: locks })
    }

    /// Renames files that must not be overwritten, by adding `.old`, `.old.2` and so on. All get the same ending, the
    /// first that is free for every one, so that the files of one run stay together.
    pub fn set_aside(&self, earlier: &[InTheWay]) -> Result<()> {
        let mut files = Vec::new();
        for path in earlier.iter().flat_map(|earlier| &earlier.files) {
            if !self.claims.iter().any(|claim| claim.path == path) {
                require_unlocked(path)?;
            }
            files.push(resolve_links(path).map_err(|cause| Error::write(cause).about(path.display()))?);
        }
        let is_free =
            |path: &Path| path.symlink_metadata().is_err() && !self.claims.iter().any(|claim| claim.covers(path));
        let mut endings = (1..).map(|copy: u64| if copy == 1 { "old".into() } else { format!("old.{copy}") });
        let suits_all = |ending: &String| files.iter().all(|file| is_free(&file.with_added_extension(ending)));
        let ending = endings.find(suits_all).unwrap_or_default();
        for file in &files {
            let aside = file.with_added_extension(&ending);
            // A file that is itself a mount point cannot be renamed, so it is copied.
            let moved = fs::rename(file, &aside).or_else(|_| fs::copy(file, &aside).map(drop));
            moved.map_err(|cause| Error::write(cause).about(aside.display()))?;
        }
        for InTheWay { name, reason, .. } in earlier.iter().filter(|earlier| !earlier.files.is_empty()) {
            let aside = resolve_links(name).unwrap_or_else(|_| name.into()).with_added_extension(&ending);
            console::note(&format!("{} {reason}, so it is kept as {}", name.display(), aside.display()));
        }
        Ok(())
    }
}

fn lock_path(target: &Path) -> Result<PathBuf> {
    let target = resolve_links(target).map_err(|cause| Error::write(cause).about(target.display()))?;
    // A lock file's name holds only the start of a long target name, so a hash of the whole name keeps locks distinct.
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    let hash = name.bytes().fold(SEEDS[0], |state, byte| absorb(state, byte.into()));
    Ok(target.with_file_name(format!("{}{hash:08x}.{}", lock::hidden_prefix(&target), lock::EXTENSION)))
}

fn take_lock(target: &Path) -> Result<Lock> {
    let taken = Lock::take(&lock_path(target)?).map_err(|cause| Error::write(cause).about(target.display()))?;
    taken.ok_or_else(|| Error::invalid("another run is using this file").about(target.display()))
}

fn require_unlocked(target: &Path) -> Result<()> {
    if lock_path(target)?.exists() { take_lock(target).map(drop) } else { Ok(()) }
}
