//! Saves the unsaved edits when the viewer ends with no chance to ask: on a signal, or after a failure.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use gigalife_core::{Error, Rect, Result, numbers::grouped, output::new_files};
use gigalife_cpu::Engine;
use gigalife_sim::Simulation;

use super::Runner;

/// A universe of more occupied cells would make a file of many megabytes that nobody has asked for.
const LARGEST_RESCUED: u128 = 1 << 24;

/// Whoever sent a signal will not wait long, so the replays to all the edited generations share this time.
const LONGEST_REPLAY: Duration = Duration::from_secs(5);

impl Runner {
    /// Writes a new file for each generation, in the first of the folders that takes it, and reports each.
    pub fn rescue(&mut self, folders: &[PathBuf], has_failed: bool, mut report: impl FnMut(Result<String>)) {
        let generations = self.generations_to_keep(&self.unsaved.consent);
        let can_replay = !generations.is_empty() && (!has_failed || self.restart_on_host().is_ok());
        let deadline = Instant::now() + LONGEST_REPLAY;
        for generation in generations {
            let has_arrived = can_replay
                && self.timeline.seek(&mut self.simulation, generation, &mut |_| Instant::now() < deadline).is_ok();
            let saved = self.rescue_generation(generation, has_arrived, folders);
            let subject = format!("the unsaved edits of generation {}", grouped(generation));
            report(saved.map(|place| format!("{subject} are in {place}")).map_err(|error| error.about(subject)));
        }
    }

    /// Returns the words for where the edits are.
    fn rescue_generation(&self, generation: u64, has_arrived: bool, folders: &[PathBuf]) -> Result<String> {
        let is_small = has_arrived && self.simulation.occupied_area(Rect::PLANE) <= LARGEST_RESCUED;
        // Edits that came over from another rule or grid can no longer be told from the cells round them.
        let is_merged = self.timeline.is_start_edited && generation == self.timeline.start();
        if is_small || is_merged && has_arrived {
            match save_in(folders, &self.simulation, is_small) {
                Err(_) if !is_merged => {}
                saved => return saved.map(|path| path.display().to_string()),
            }
        } else if is_merged {
            return Err(Error::device("they were lost with the engine"));
        }
        let mut alone = self.empty_on_host()?;
        self.timeline.repeat_edits(generation, &mut alone, LARGEST_RESCUED)?;
        save_in(folders, &alone, true).map(|path| format!("{}, without the rest of the universe", path.display()))
    }

    fn empty_on_host(&self) -> Result<Simulation> {
        let builder = Simulation::builder().rule(self.simulation.rule()).topology(self.simulation.topology());
        builder.engine(Engine::Sparse).build()
    }

    /// Takes a small universe back to its start on the CPU, since an engine that has failed is not to be trusted.
    fn restart_on_host(&mut self) -> Result<()> {
        if self.simulation.topology().grid().is_some_and(|grid| grid.area() > LARGEST_RESCUED) {
            return Err(Error::limit("the grid is too large to replay"));
        }
        self.simulation = self.empty_on_host()?;
        self.timeline.go_back(&mut self.simulation, self.timeline.start())
    }
}

fn save_in(folders: &[PathBuf], simulation: &Simulation, is_small: bool) -> Result<PathBuf> {
    let extension = if !is_small && simulation.engine().abilities().is_tree { "mc" } else { "rle" };
    let name = format!("gigalife-{}-unsaved.{extension}", simulation.generation());
    let save =
        |folder: &Path| new_files::write(&folder.join(&name), |draft| simulation.save(draft)).map(|(path, _)| path);
    let nowhere = Err(Error::invalid("there is no folder to save them in"));
    folders.iter().fold(nowhere, |saved, folder| saved.or_else(|_| save(folder)))
}
