//! The operations on a universe split over MPI ranks that the `Stepper` trait does not cover.

use std::{ffi::OsString, fs, io::Write, path::Path};

use gigalife_core::{
    Digest, Error, Message, Result, Rule, Topology,
    format::{Document, Metadata, netpbm},
    output::OutputFile,
};

use super::{Backend, Settings, Stats, Universe};

/// A group of processes that can hold a universe between them.
pub trait Cluster: Send + Sync {
    fn start(&self, settings: &Settings, rule: Rule, topology: Topology, notes: &mut Vec<Message>) -> Result<Backend>;
}

/// A universe whose rows are divided among MPI ranks.
pub trait Split: Send + Sync {
    fn ranks(&self) -> usize;

    /// How many machines the ranks run on. Ranks on one machine share its memory.
    fn machines(&self) -> usize;

    /// The name of rank 0's GPU adapter.
    fn adapter(&self) -> Option<String>;

    /// The work done by all the ranks together.
    fn stats(&self) -> Stats;

    /// Makes each rank write its own rows to the file, and returns the digest of all that they wrote.
    fn write_rows(&self, file: RowFile) -> Result<Digest>;

    /// Makes each rank read its own rows from the file. The universe must be empty.
    fn read_rows(&self, file: RowFile) -> Result<()>;
}

/// A PBM or PGM file of the whole grid.
#[derive(Clone)]
#[cfg_attr(any(unix, windows), derive(serde::Serialize, serde::Deserialize))]
pub struct RowFile {
    pub path: OsString,
    pub rows: netpbm::Rows,
}

impl Universe {
    #[doc(hidden)]
    pub fn split(&self) -> Option<&dyn Split> {
        self.backend.split.as_deref()
    }

    /// Makes each MPI rank read its own rows of a raw PBM or PGM file. Returns false if the file does not allow that.
    pub(super) fn read_on_ranks(&mut self, path: &Path, metadata: &Metadata) -> Result<bool> {
        let (Some(split), Some(rows)) = (self.split(), metadata.raw_rows) else { return Ok(false) };
        let grid = self.topology().extent();
        // Each rank computes where its rows lie in the file, so the length must be exact. Any other file is left to the
        // ordinary reader, which explains the error.
        let is_whole = fs::metadata(path).is_ok_and(|file| file.len() == rows.offset(grid, grid.bottom));
        if !is_whole || metadata.declared != Some(grid) || metadata.header.states() != self.rule().states() {
            return Ok(false);
        }
        let path = fs::canonicalize(path).map_err(Error::read)?.into();
        split.read_rows(RowFile { path, rows }).map(|()| true)
    }
}

/// Saves a checkpoint under MPI. This process writes the header, each rank fills in its own rows, and the file is then
/// renamed into place.
pub(super) async fn save_on_ranks(
    split: &dyn Split,
    document: &Document<'_>,
    depth: netpbm::Depth,
    path: &Path,
) -> Result<()> {
    let mut file = OutputFile::create(path)?;
    let written = async {
        let (header, grid) = netpbm::header(document, depth).await?;
        let rows = netpbm::Rows { depth, start: header.len() as u64 };
        file.write_all(header.as_bytes()).map_err(Error::write)?;
        let path = file.preallocate(rows.offset(grid, grid.bottom)).map_err(Error::write)?.into();
        document.require_digest(split.write_rows(RowFile { path, rows })?).await
    };
    written.await.map_err(|error| error.about(path.display()))?;
    file.commit(path)
}
