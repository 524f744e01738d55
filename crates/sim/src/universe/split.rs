//! Reads and saves a universe that is split over MPI ranks, with each rank handling its own rows of the file.

use std::{fs, io::Write, path::Path};

use gigalife_core::{
    Error, Result,
    format::{Document, Metadata, netpbm},
    output::OutputFile,
};

use super::{RowFile, Split, Universe};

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
