//! The population log, which a resumed run continues with no gap or repeat.

use std::{
    fs::File,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
};

use crate::{
    Error, Result,
    output::{OutputFile, is_special},
};

const HEADER: &str = "generation,population\n";

pub struct Log {
    path: PathBuf,
    file: File,
    /// Not a pipe or a terminal, so that it can be opened again to drop rows.
    pub is_file: bool,
    /// The generation of the last row.
    last: Option<u64>,
    /// That row could not be written. No later one is, so that the log has no gap.
    has_failed: bool,
}

fn parse_row(line: &str) -> Option<(u64, u64)> {
    let (generation, population) = line.strip_suffix('\n')?.split_once(',')?;
    generation.parse().ok().zip(population.parse().ok())
}

impl Log {
    /// Keeps the rows of an earlier run that lead up to `start`.
    pub fn open(path: &Path, start: u64, every: Option<u64>) -> Result<Self> {
        let mut last = None;
        let is_file = !is_special(path);
        OutputFile::write(path, |kept| {
            kept.write_all(HEADER.as_bytes()).map_err(Error::write)?;
            let Some(mut old) = (start > 0 && is_file).then(|| File::open(path).ok()).flatten().map(BufReader::new)
            else {
                return Ok(());
            };
            let mut lines = std::iter::from_fn(|| {
                let mut line = String::new();
                old.read_line(&mut line).ok().map(|_| line.replace('\r', ""))
            });
            let has_header = lines.next().is_some_and(|line| line == HEADER);
            for (generation, population) in lines.map_while(|line| parse_row(&line).filter(|_| has_header)) {
                // The earlier run's closing row has no place in the middle of a longer one.
                let is_closing_row = generation == start
                    && last.is_some()
                    && every.is_some_and(|every| !generation.is_multiple_of(every));
                if generation > start || is_closing_row {
                    break;
                }
                writeln!(kept, "{generation},{population}").map_err(Error::write)?;
                last = Some(generation);
            }
            Ok(())
        })?;
        let file =
            File::options().append(true).open(path).map_err(|cause| Error::write(cause).about(path.display()))?;
        Ok(Self { path: path.to_owned(), file, is_file, last, has_failed: false })
    }

    pub fn is_continued(&self) -> bool {
        self.last.is_some()
    }

    pub fn is_at_or_past(&self, generation: u64) -> bool {
        self.last >= Some(generation)
    }

    pub fn add(&mut self, generation: u64, population: u128) -> Result<()> {
        if self.is_at_or_past(generation) || self.has_failed {
            return Ok(());
        }
        self.last = Some(generation);
        // One write to a row, so that a reader of a running log sees whole ones.
        let written = self.file.write_all(format!("{generation},{population}\n").as_bytes());
        self.has_failed = written.is_err();
        written.map_err(|cause| Error::write(cause).about(self.path.display()))
    }

    /// Whether a run that resumed at this generation would leave a gap.
    pub fn lacks_rows_before(&self, generation: u64) -> bool {
        self.has_failed && self.last < Some(generation)
    }

    /// Called before a checkpoint, which must never be ahead of the log on the disk.
    pub fn sync(&self) {
        // Pipes and terminals cannot be synced, and need not be.
        let _ = self.file.sync_data();
    }
}
