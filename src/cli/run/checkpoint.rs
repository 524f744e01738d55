//! Checkpoints: pattern files with a checksum, which a run saves as it goes and reloads if the GPU fails.

use std::{
    path::{Path, PathBuf},
    time::Instant,
};

use gigalife_core::{Error, ErrorKind, Result, numbers::grouped, output::saved_beside};
use gigalife_sim::Simulation;

use super::frames::Bookmark;
use crate::cli::{console, ranks};

const DEFAULT_SECONDS: f64 = 600.0;

pub struct Checkpoint {
    pub path: PathBuf,
    seconds: f64,
    /// The generation last saved, and when that save finished.
    saved: Option<(u64, Instant)>,
    /// The generation in the checkpoint file. Unlike `saved`, this is also set when the run resumes from the file.
    last_good: Option<u64>,
}

impl Checkpoint {
    pub fn new(path: &Path, seconds: Option<f64>) -> Self {
        Self { path: path.to_owned(), seconds: seconds.unwrap_or(DEFAULT_SECONDS), saved: None, last_good: None }
    }

    pub fn is_due(&self) -> bool {
        self.saved.is_none_or(|(_, when)| when.elapsed().as_secs_f64() >= self.seconds)
    }

    pub fn holds(&self, generation: u64) -> bool {
        self.saved.is_some_and(|(saved, _)| saved == generation)
    }

    pub fn save(&mut self, simulation: &mut Simulation, bookmark: Option<Bookmark>) -> Result<()> {
        bookmark.inspect(|bookmark| bookmark.add_to(simulation));
        let saved = simulation.save_checkpoint(&self.path);
        Bookmark::take_from(simulation);
        if let Err(error) = saved {
            let Some(beside) = saved_beside(&error) else { return Err(self.with_resume_hint(error)) };
            console::note(&format!("{error}, and later checkpoints go there too: resume from that file"));
            self.path = beside.to_owned();
        }
        self.saved = Some((simulation.generation(), Instant::now()));
        self.note_good(simulation.generation());
        Ok(())
    }

    pub fn note_good(&mut self, generation: u64) {
        self.last_good = Some(generation);
        ranks::set_failure_hint(self.resume_hint(generation));
    }

    fn resume_hint(&self, generation: u64) -> String {
        format!("the last good checkpoint is {}, at generation {}", self.path.display(), grouped(generation))
    }

    /// Adds to a write error a hint on how to resume from the last good checkpoint, which a failed write leaves whole.
    fn with_resume_hint(&self, error: Error) -> Error {
        match self.last_good {
            Some(generation) if error.kind() == ErrorKind::Write => error.with_advice(self.resume_hint(generation)),
            _ => error,
        }
    }
}
