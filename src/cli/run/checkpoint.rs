//! Checkpoints: sealed files that a run saves as it goes, and goes back to if the GPU fails.

use std::{
    path::{Path, PathBuf},
    time::Instant,
};

use crate::{Format, Result, Simulation, cli::console, format::Target, output::saved_beside};

const DEFAULT_SECONDS: f64 = 600.0;

/// Only the sparse engine runs larger grids, and those are mostly empty.
const LARGEST_PBM: u128 = 1 << 38;
const LARGEST_PGM: u128 = 1 << 36;

pub fn format_for(simulation: &Simulation) -> Format {
    let (dense, largest) =
        if simulation.header().has_general_rule() { (Format::Pgm, LARGEST_PGM) } else { (Format::Pbm, LARGEST_PBM) };
    match simulation.topology().grid() {
        Some(grid) if grid.area() <= largest => dense,
        _ if simulation.engine().abilities().is_tree => Format::Macrocell,
        _ => Format::Rle,
    }
}

pub struct Checkpoint {
    pub path: PathBuf,
    seconds: f64,
    /// The generation in the file, and when it was finished.
    saved: Option<(u64, Instant)>,
}

impl Checkpoint {
    pub fn new(path: &Path, seconds: Option<f64>) -> Self {
        Self { path: path.to_owned(), seconds: seconds.unwrap_or(DEFAULT_SECONDS), saved: None }
    }

    pub fn is_due(&self) -> bool {
        self.saved.is_none_or(|(_, when)| when.elapsed().as_secs_f64() >= self.seconds)
    }

    pub fn holds(&self, generation: u64) -> bool {
        self.saved.is_some_and(|(saved, _)| saved == generation)
    }

    pub fn save(&mut self, simulation: &Simulation) -> Result<()> {
        let mut document = simulation.document(None)?;
        document.is_sealed = true;
        if let Err(error) = Target::in_format(&self.path, format_for(simulation)).save(&document) {
            let Some(beside) = saved_beside(&error) else { return Err(error) };
            console::note(&format!("{error}, and later checkpoints go there too: resume from that file"));
            self.path = beside.to_owned();
        }
        self.saved = Some((simulation.generation(), Instant::now()));
        Ok(())
    }
}
