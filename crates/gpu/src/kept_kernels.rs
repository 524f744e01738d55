//! Keeps the kernels that the driver compiled in the user's cache folder, so that a later run starts sooner. Only
//! Vulkan allows this.
//!
//! Each kernel has a file of its own. A run then reads only what it needs, and processes that run at the same time do
//! not overwrite each other's kernels. A file that cannot be read or written costs nothing but compiling again.

use std::{
    cmp::Reverse,
    fs,
    hash::BuildHasher,
    io::Write,
    path::{Path, PathBuf},
};

use gigalife_core::{
    Error,
    output::{OutputFile, is_special},
};
use rustc_hash::FxBuildHasher;

use crate::Gpu;

/// The most files that are kept. Each rule has its own kernels, so trying many rules would otherwise fill the disk, so
/// the oldest are removed.
const MOST_FILES: usize = 256;

/// A file larger than this is not read, since no kernel compiles to so much.
const LARGEST_FILE: u64 = 64 << 20;

const EXTENSION: &str = "pipeline";

/// The user's cache folder for this program, if there is one. It holds only data that can be computed again.
pub fn cache_folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("gigalife"))
}

/// The driver's cache for one kernel, and the file that holds it between runs.
pub struct KeptKernel {
    pub cache: wgpu::PipelineCache,
    file: PathBuf,
    loaded: Option<Vec<u8>>,
}

impl KeptKernel {
    /// Returns a cache for the kernel with this source, filled from its file in `folder` if that is intact.
    pub fn open(gpu: &Gpu, folder: &Path, source: &str) -> Option<Self> {
        if !gpu.device.features().contains(wgpu::Features::PIPELINE_CACHE) {
            return None;
        }
        let card = wgpu::util::pipeline_cache_key(&gpu.adapter.info)?;
        let file = folder.join(format!("{card}-{:016x}.{EXTENSION}", FxBuildHasher.hash_one(source)));
        if is_special(&file) {
            return None;
        }
        let loaded = read_intact(&file);
        let create = |data: Option<&[u8]>| {
            let descriptor = wgpu::PipelineCacheDescriptor { label: None, data, fallback: false };
            // SAFETY: the data must have come from wgpu's `get_data`. Our `save` writes nothing else to the file, the
            // checksum shows that it has not been damaged since, and wgpu refuses data from another card, driver or
            // release.
            gpu.allocate("a cache of kernels", |device| unsafe { device.create_pipeline_cache(&descriptor) }).ok()
        };
        Some(Self { cache: create(loaded.as_deref()).or_else(|| create(None))?, file, loaded })
    }

    /// Writes the file, if the driver has added anything to the cache.
    pub fn save(self) {
        let Some(data) = self.cache.get_data().filter(|data| Some(data) != self.loaded.as_ref()) else { return };
        let Some(folder) = self.file.parent() else { return };
        let _ = fs::create_dir_all(folder);
        let _ = OutputFile::write(&self.file, |out| {
            out.write_all(&checksum(&data)).and_then(|()| out.write_all(&data)).map_err(Error::write)
        });
        remove_oldest(folder, MOST_FILES);
    }
}

/// The checksum of a cached kernel. wgpu and some drivers do not check the cached data, and damage to it could crash
/// the driver or change the kernel.
fn checksum(data: &[u8]) -> [u8; 4] {
    crc32fast::hash(data).to_le_bytes()
}

fn read_intact(file: &Path) -> Option<Vec<u8>> {
    fs::metadata(file).ok().filter(|metadata| metadata.len() <= LARGEST_FILE)?;
    let bytes = fs::read(file).ok()?;
    let (sum, data) = bytes.split_first_chunk()?;
    (*sum == checksum(data)).then(|| data.to_vec())
}

fn remove_oldest(folder: &Path, kept: usize) {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<PathBuf> = paths.filter(|path| path.extension().is_some_and(|end| end == EXTENSION)).collect();
    files.sort_by_cached_key(|file| Reverse(fs::metadata(file).and_then(|metadata| metadata.modified()).ok()));
    for file in files.iter().skip(kept) {
        let _ = fs::remove_file(file);
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;

    #[test]
    fn only_an_intact_file_reaches_the_driver() {
        let folder = tempfile::tempdir().unwrap();
        let (file, data) = (folder.path().join("kernel"), b"machine code");
        let read = |bytes: &[u8]| {
            fs::write(&file, bytes).unwrap();
            read_intact(&file)
        };
        let intact = [&checksum(data)[..], data].concat();
        assert_eq!(read(&intact).unwrap(), data);
        for place in 0..intact.len() {
            let mut flipped = intact.clone();
            flipped[place] ^= 1;
            assert_eq!([read(&flipped), read(&intact[..place])], [None, None], "{place}");
        }
    }

    #[test]
    fn the_oldest_kernels_go_and_other_files_stay() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["notes.txt", "c.pipeline", "a.pipeline", "d.pipeline", "b.pipeline"];
        for (seconds, name) in (1..).zip(names) {
            let file = fs::File::create(folder.path().join(name)).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1000 * seconds)).unwrap();
        }
        remove_oldest(folder.path(), 2);
        assert_eq!(names.map(|name| folder.path().join(name).exists()), [true, false, false, true, true]);
    }
}
