//! Finds an installed Golly, for its patterns and its rule files.

use std::path::{Path, PathBuf};

/// Finds a folder of an installed Golly, such as `Patterns` or `Rules`.
pub fn folder(name: &str) -> Option<PathBuf> {
    let shared: Vec<PathBuf> = if cfg!(windows) {
        ["ProgramFiles", "ProgramFiles(x86)"].into_iter().filter_map(std::env::var_os).map(PathBuf::from).collect()
    } else {
        ["/usr/share", "/usr/local/share", "/opt", "/Applications"].map(PathBuf::from).into()
    };
    // Downloads and Desktop are not searched, because macOS would ask the user for permission.
    let personal = [dirs::data_local_dir(), dirs::home_dir().map(|home| home.join("Applications")), dirs::home_dir()];
    shared.into_iter().chain(personal.into_iter().flatten()).find_map(|parent| folder_in(&parent, name))
}

/// Finds the folder `name` of a Golly that is unpacked in `parent`. Golly's archives unpack to versioned names such as
/// `golly-4.3-mac`. If there are several, the one whose name sorts last is used.
fn folder_in(parent: &Path, name: &str) -> Option<PathBuf> {
    let entries = parent.read_dir().ok()?.flatten();
    let named = entries.map(|entry| (entry.file_name().to_string_lossy().to_lowercase(), entry.path().join(name)));
    named.filter(|(install, folder)| install.starts_with("golly") && folder.is_dir()).max().map(|(_, folder)| folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_golly_with_the_folder_is_found() {
        let root = tempfile::tempdir().unwrap();
        for folder in ["golly-3.4/Patterns", "Golly-4.3-mac/Patterns", "golly-5.0", "zoo/Patterns"] {
            std::fs::create_dir_all(root.path().join(folder)).unwrap();
        }
        assert_eq!(folder_in(root.path(), "Patterns"), Some(root.path().join("Golly-4.3-mac").join("Patterns")));
        assert_eq!(folder_in(&root.path().join("zoo"), "Patterns"), None);
    }
}
