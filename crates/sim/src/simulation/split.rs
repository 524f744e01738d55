//! What a simulation needs to know of a universe that is split over processes, beyond the engine contract.

use std::{ffi::OsString, fs, io::Write, path::Path};

use gigalife_core::{
    Digest, Error, Result, Rule, Topology,
    format::{Document, Metadata, netpbm},
    output::OutputFile,
};
use serde::{Deserialize, Serialize};

use super::{Backend, Settings, Simulation, Stats};

/// Processes that can hold a universe between them.
pub trait Cluster: Send + Sync {
    fn start(&self, settings: &Settings, rule: Rule, topology: Topology, notes: &mut Vec<String>) -> Result<Backend>;
}

/// A universe that they hold.
pub trait Split: Send + Sync {
    fn ranks(&self) -> usize;

    /// The ranks of one machine share its memory.
    fn machines(&self) -> usize;

    /// That of rank 0.
    fn adapter(&self) -> Option<String>;

    /// Of all the ranks together.
    fn stats(&self) -> Stats;

    /// Each rank writes its own rows. Returns the digest of what they wrote.
    fn write_rows(&self, file: RowFile) -> Result<Digest>;

    /// Each rank reads its own rows, into an empty universe.
    fn read_rows(&self, file: RowFile) -> Result<()>;
}

/// A PBM or PGM file of the whole grid.
#[derive(Clone, Serialize, Deserialize)]
pub struct RowFile {
    pub path: OsString,
    pub rows: netpbm::Rows,
}

impl Simulation {
    #[doc(hidden)]
    pub fn split(&self) -> Option<&dyn Split> {
        self.backend.split.as_deref()
    }

    /// Reads the cells that follow a header, if each rank can find its own. Returns whether it did.
    pub(super) fn read_on_ranks(&mut self, path: &Path, metadata: &Metadata) -> Result<bool> {
        let (Some(split), Some(rows)) = (self.split(), metadata.raw_rows) else { return Ok(false) };
        let grid = self.topology().extent();
        // The usual reader says what is wrong with a file of another length.
        let is_whole = fs::metadata(path).is_ok_and(|file| file.len() == rows.offset(grid, grid.bottom));
        if !is_whole || metadata.declared != Some(grid) || metadata.header.states() != self.rule().states() {
            return Ok(false);
        }
        let path = fs::canonicalize(path).map_err(Error::read)?.into();
        split.read_rows(RowFile { path, rows }).map(|()| true)
    }
}

/// Writes the header, and has each rank fill in its rows before the file takes its place.
pub(super) fn save_on_ranks(split: &dyn Split, document: &Document, depth: netpbm::Depth, path: &Path) -> Result<()> {
    OutputFile::write(path, |file| {
        let (header, grid) = netpbm::header(document, depth)?;
        let rows = netpbm::Rows { depth, start: header.len() as u64 };
        file.write_all(header.as_bytes()).map_err(Error::write)?;
        let path = file.lend_with_length(rows.offset(grid, grid.bottom)).map_err(Error::write)?.into();
        document.require_digest(split.write_rows(RowFile { path, rows })?)
    })
}
