//! Checkpoints: sealed files that a run saves as it goes, and goes back to if the GPU fails.

use std::{path::Path, time::Instant};

use crate::{
    Error, Format, Result, Simulation,
    cli::console,
    format::{Reader, Replaced, Target},
    output::is_special,
};

const DEFAULT_SECONDS: f64 = 600.0;

/// Only the sparse engine runs larger grids, and those are mostly empty.
const LARGEST_PBM: u128 = 1 << 38;

/// Repeating the command that began a run, in place of resuming it, must not cost its progress.
pub fn set_aside_if_ahead(path: &Path, log: Option<&Path>, start: u64) -> Result<()> {
    let header = path
        .is_file()
        .then(|| Reader::open(path, Replaced::default()).ok())
        .flatten()
        .map(|reader| reader.metadata.header);
    let Some(generation) = header.map(|header| header.generation).filter(|&generation| generation > start) else {
        return Ok(());
    };
    for file in [Some(path), log].into_iter().flatten().filter(|file| !is_special(file) && file.exists()) {
        std::fs::rename(file, file.with_added_extension("old"))
            .map_err(|cause| Error::write(cause).about(file.display()))?;
    }
    let path = path.display();
    console::remark(
        "note",
        format_args!(
            "{path} was at generation {generation}, and is now {path}.old; to resume a checkpoint, pass it as PATTERN"
        ),
    );
    Ok(())
}

pub struct Checkpoint<'a> {
    pub path: &'a Path,
    seconds: f64,
    /// The generation in the file, and when it was finished.
    saved: Option<(u64, Instant)>,
}

impl<'a> Checkpoint<'a> {
    pub fn new(path: &'a Path, seconds: Option<f64>) -> Self {
        Self { path, seconds: seconds.unwrap_or(DEFAULT_SECONDS), saved: None }
    }

    pub fn is_due(&self) -> bool {
        self.saved.is_none_or(|(_, when)| when.elapsed().as_secs_f64() >= self.seconds)
    }

    pub fn holds(&self, generation: u64) -> bool {
        self.saved.is_some_and(|(saved, _)| saved == generation)
    }

    pub fn save(&mut self, simulation: &Simulation) -> Result<()> {
        let is_dense = simulation.topology().grid().is_some_and(|grid| grid.area() <= LARGEST_PBM);
        let mut document = simulation.document(None)?;
        document.is_sealed = true;
        Target::in_format(self.path, if is_dense { Format::Pbm } else { Format::Rle }).save(&document)?;
        self.saved = Some((simulation.generation(), Instant::now()));
        Ok(())
    }
}
