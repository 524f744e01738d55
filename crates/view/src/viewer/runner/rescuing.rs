//! Saves unsaved edits when the viewer ends without a chance to ask the user, as on a signal or after a failure.

use std::{path::PathBuf, time::Duration};

use gigalife_core::{Error, Rect, Result, numbers::grouped};
use gigalife_cpu::Engine;
use gigalife_sim::Universe;

use super::Runner;
use crate::host::IfExists;

/// If a copy of the universe would store more cells than this, only the edited cells are saved on exit, to avoid an
/// unrequested file of many megabytes.
const LARGEST_RESCUED: u128 = 1 << 24;

/// The time allowed for replaying to all the edited generations, since a process that got a signal must exit soon.
const LONGEST_REPLAY: Duration = Duration::from_secs(5);

/// What to do with edits that the user has neither saved nor discarded when the viewer closes.
pub struct Rescue {
    /// The edits are saved in the first of these folders that can be written.
    pub folders: Vec<PathBuf>,
    /// Tells the user where one generation's edits went, or why they could not be saved.
    pub report: fn(Result<String>),
}

impl Runner {
    /// Saves each generation with unsaved edits to a new file in the first writable folder, and reports each outcome.
    pub async fn rescue(&mut self, folders: &[PathBuf], has_failed: bool, mut report: impl FnMut(Result<String>)) {
        let generations = self.generations_to_keep(&self.unsaved.consent);
        let can_replay = !generations.is_empty() && (!has_failed || self.restart_on_cpu().await.is_ok());
        let deadline = self.host.now() + LONGEST_REPLAY;
        for generation in generations {
            let in_time = &mut |_| self.host.now() < deadline;
            let has_arrived = can_replay && self.timeline.seek(&mut self.universe, generation, in_time).await.is_ok();
            let saved = self.rescue_generation(generation, has_arrived, folders).await;
            let subject = format!("the unsaved edits of generation {}", grouped(generation));
            report(saved.map(|place| format!("{subject} are in {place}")).map_err(|error| error.about(subject)));
        }
    }

    /// Saves one generation's edits, and returns a description of where they went.
    async fn rescue_generation(&self, generation: u64, has_arrived: bool, folders: &[PathBuf]) -> Result<String> {
        let is_small = has_arrived && self.universe.occupied_area(Rect::PLANE).await <= LARGEST_RESCUED;
        // After a change of rule or grid, earlier edits are part of the starting cells and have no record of their own.
        // They can then be saved only by saving the whole universe.
        let is_merged = self.timeline.is_start_edited && generation == self.timeline.start();
        if is_small || is_merged && has_arrived {
            match self.save_in(folders, &self.universe, is_small).await {
                Err(_) if !is_merged => {}
                saved => return saved.map(|path| path.display().to_string()),
            }
        } else if is_merged {
            return Err(Error::device("they were lost with the engine"));
        }
        let mut alone = self.empty_on_cpu().await?;
        self.timeline.repeat_edits(generation, &mut alone, LARGEST_RESCUED).await?;
        let path = self.save_in(folders, &alone, true).await?;
        Ok(format!("{}, without the rest of the universe", path.display()))
    }

    async fn empty_on_cpu(&self) -> Result<Universe> {
        let builder = Universe::builder().rule(self.universe.rule()).topology(self.universe.topology());
        builder.engine(Engine::Sparse).build_universe().await
    }

    /// Rewinds a small universe to its start on a CPU engine, since an engine that has failed cannot be trusted.
    async fn restart_on_cpu(&mut self) -> Result<()> {
        if self.universe.topology().grid().is_some_and(|grid| grid.area() > LARGEST_RESCUED) {
            return Err(Error::limit("the grid is too large to replay"));
        }
        self.universe = self.empty_on_cpu().await?;
        self.timeline.go_back(&mut self.universe, self.timeline.start()).await
    }

    async fn save_in(&self, folders: &[PathBuf], universe: &Universe, is_small: bool) -> Result<PathBuf> {
        let extension = if !is_small && universe.engine().abilities().is_tree { "mc" } else { "rle" };
        let name = format!("gigalife-{}-unsaved.{extension}", universe.generation());
        let mut saved = Err(Error::invalid("there is no folder to save them in"));
        for folder in folders {
            saved = self.host.save(universe, &folder.join(&name), IfExists::Rename).await;
            if saved.is_ok() {
                break;
            }
        }
        saved.map(|file| file.path)
    }
}
