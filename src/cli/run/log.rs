//! Writes a run's CSV log, which a resumed run continues with no gap or repeated row.

use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use gigalife_core::{
    Error, Result,
    output::{OutputFile, is_special, saved_beside},
};

use super::{
    columns::{Columns, Row},
    log_reading::LogFile,
};
use crate::cli::console;

pub struct Log {
    pub columns: Columns,
    path: PathBuf,
    file: File,
    /// Whether the log is a regular file. Rows cannot be taken back from a pipe or a terminal.
    pub is_file: bool,
    /// The generation of the last row.
    last: Option<u64>,
    /// Whether a row could not be written. No later row is written then, so that the log has no gap.
    has_failed: bool,
}

impl Log {
    /// Rewrites the log file, beginning with `rows`: an earlier run's rows up to `start`, this run's first generation.
    pub fn create(path: &Path, columns: Columns, mut rows: Vec<Row>, start: u64, every: Option<u64>) -> Result<Self> {
        // The earlier run logged its last generation even if that was no multiple of `--every`. Drop such a row, since
        // an unbroken run would not have it.
        if rows.len() > 1 && every.is_some_and(|every| !start.is_multiple_of(every)) {
            rows.pop_if(|row| row.generation == start);
        }
        let written = OutputFile::write(path, |file| {
            writeln!(file, "{}", columns.header()).map_err(Error::write)?;
            rows.iter().try_for_each(|row| writeln!(file, "{row}").map_err(Error::write))
        });
        let mut path = path.to_owned();
        if let Err(error) = written {
            let Some(beside) = saved_beside(&error) else { return Err(error) };
            console::note(&format!("{error}, and goes on there"));
            path = beside.to_owned();
        }
        let file =
            File::options().append(true).open(&path).map_err(|cause| Error::write(cause).about(path.display()))?;
        let last = rows.last().map(|row| row.generation);
        Ok(Self { columns, is_file: !is_special(&path), path, file, last, has_failed: false })
    }

    /// Removes the rows of generations after `last`.
    pub fn cut_back(&mut self, last: &Row, every: Option<u64>) -> Result<()> {
        if self.is_file && self.last > Some(last.generation) {
            let read = LogFile::open(&self.path).and_then(|file| file.read(last));
            let rows = read.map_err(|error| error.about(self.path.display()))?.rows;
            *self = Self::create(&self.path, self.columns.clone(), rows, last.generation, every)?;
        }
        Ok(())
    }

    pub fn is_continued(&self) -> bool {
        self.last.is_some()
    }

    fn is_at_or_past(&self, generation: u64) -> bool {
        self.last >= Some(generation)
    }

    pub fn add(&mut self, row: &Row) -> Result<()> {
        if self.is_at_or_past(row.generation) || self.has_failed {
            return Ok(());
        }
        self.last = Some(row.generation);
        // Each row is written in one call, so that a program reading the log meanwhile sees only whole rows.
        let written = self.file.write_all(format!("{row}\n").as_bytes());
        self.has_failed = written.is_err();
        written.map_err(|cause| Error::write(cause).about(self.path.display()))
    }

    /// Returns whether a run resumed at this generation would leave a gap in the log.
    pub fn lacks_rows_before(&self, generation: u64) -> bool {
        self.has_failed && self.last < Some(generation)
    }

    /// Flushes the log to the disk. This is called before each checkpoint, which must never be ahead of the log.
    pub fn sync(&self) {
        // Pipes and terminals cannot be synced, and need not be.
        let _ = self.file.sync_data();
    }
}
