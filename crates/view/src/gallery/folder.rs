//! Lists the folders and pattern files that the gallery's file browser shows.

use std::path::{Path, PathBuf};

use gigalife_core::{Error, Result, format::Target, golly};

/// A listing holds at most this many folders, and as many patterns.
const MOST_ENTRIES: usize = 5000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    /// The folder's absolute path, so that the browser can go up to its parent.
    pub path: PathBuf,
    pub folders: Vec<PathBuf>,
    pub patterns: Vec<PathBuf>,
    /// Whether the folder had too many entries, so that the last by name were left out.
    pub is_cut: bool,
}

impl Listing {
    /// Lists a folder, sorted without regard to case. Hidden entries and files that are not patterns are left out.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_at_most(path, MOST_ENTRIES).map_err(|cause| Error::read(cause).about(path.display()))
    }

    fn read_at_most(path: &Path, most: usize) -> std::io::Result<Self> {
        let path = std::path::absolute(path)?;
        let (mut folders, mut patterns) = (Vec::new(), Vec::new());
        for entry in path.read_dir()?.flatten().filter(|entry| !is_hidden(entry)) {
            let path = entry.path();
            // Only a symbolic link needs another look at the disk. A broken link is left out.
            let kind = match entry.file_type() {
                Ok(kind) if kind.is_symlink() => path.metadata().map(|target| target.file_type()),
                kind => kind,
            };
            match kind {
                Ok(kind) if kind.is_dir() => folders.push(path),
                Ok(kind) if kind.is_file() && is_pattern(&path) => patterns.push(path),
                _ => {}
            }
        }
        let is_cut = folders.len().max(patterns.len()) > most;
        for paths in [&mut folders, &mut patterns] {
            paths.sort_by_cached_key(|path| (lower_case_name(path), path.clone()));
            paths.truncate(most);
        }
        Ok(Self { path, folders, patterns, is_cut })
    }
}

fn is_pattern(path: &Path) -> bool {
    Target::from_extension(path).is_ok()
        || [".mcl", ".png"].iter().any(|ending| lower_case_name(path).ends_with(ending))
}

fn lower_case_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_hidden(entry: &std::fs::DirEntry) -> bool {
    #[cfg(windows)]
    {
        use std::os::windows::fs::MetadataExt;
        const FILE_ATTRIBUTE_HIDDEN: u32 = 2;
        if entry.metadata().is_ok_and(|metadata| metadata.file_attributes() & FILE_ATTRIBUTE_HIDDEN != 0) {
            return true;
        }
    }
    entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// Returns the `Patterns` folder of an installed Golly.
pub fn golly_patterns() -> Option<PathBuf> {
    golly::folder("Patterns")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_with(folders: &[&str], files: &[&str]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        folders.iter().for_each(|name| std::fs::create_dir_all(root.path().join(name)).unwrap());
        files.iter().for_each(|name| std::fs::write(root.path().join(name), "").unwrap());
        root
    }

    #[test]
    fn patterns_and_folders_are_listed_in_order() {
        let files = ["b.RLE", "C.mc.gz", "a.cells", ".hidden.rle", "notes.txt", "archive.gz", "rle"];
        let root = folder_with(&["Zoo", "guns.rle", ".git"], &files);
        let inside = |names: &[&str]| names.iter().map(|name| root.path().join(name)).collect::<Vec<_>>();
        let listing = Listing::read(root.path()).unwrap();
        assert_eq!(listing.folders, inside(&["guns.rle", "Zoo"]));
        assert_eq!((listing.patterns, listing.is_cut), (inside(&["a.cells", "b.RLE", "C.mc.gz"]), false));
        let cut = Listing::read_at_most(root.path(), 2).unwrap();
        assert_eq!((cut.patterns, cut.is_cut), (inside(&["a.cells", "b.RLE"]), true));
    }

    #[cfg(unix)]
    #[test]
    fn links_count_as_what_they_lead_to() {
        let root = folder_with(&["real"], &[]);
        for (target, link) in [("real", "link"), ("nowhere", "broken.rle")] {
            std::os::unix::fs::symlink(target, root.path().join(link)).unwrap();
        }
        let listing = Listing::read(root.path()).unwrap();
        assert_eq!((listing.folders.len(), listing.patterns.len()), (2, 0));
    }

    #[test]
    fn what_is_no_folder_is_named_in_the_error() {
        let root = folder_with(&[], &["a.rle"]);
        for name in ["a.rle", "missing"] {
            let error = Listing::read(&root.path().join(name)).unwrap_err();
            assert!(error.to_string().contains(&format!("{name}: cannot read")), "{error}");
        }
    }
}
