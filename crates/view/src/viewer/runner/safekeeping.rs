//! Saves a remote universe whole when its viewer has gone without the user's choosing, as when the link is lost.

use std::{path::PathBuf, time::Duration};

use gigalife_core::{Format, Result, numbers::grouped};

use super::Runner;
use crate::host::IfExists;

/// A grid of up to this many cells is kept as RLE, which every program reads. A larger one is quicker to save as bits.
const LARGEST_RLE: u128 = 1 << 24;

/// Where and when to save a remote universe. The viewer cannot be told afterwards, so the name is settled in advance.
pub struct Safekeeping {
    /// A path that nothing else uses. It gets the extension of the format that suits the universe.
    pub stem: PathBuf,
    /// A universe with no edits is saved only if its first step was at least this long ago.
    pub long_run: Duration,
}

impl Runner {
    pub(super) fn safekeeping_file(&self) -> Option<PathBuf> {
        let (stem, abilities) = (&self.safekeeping.as_ref()?.stem, self.universe.engine().abilities());
        let is_small = self.universe.topology().grid().is_none_or(|grid| grid.area() <= LARGEST_RLE);
        let extension = match self.universe.checkpoint_format() {
            Format::Macrocell => "mc",
            _ if is_small || abilities.is_sparse => "rle",
            Format::Pbm => "pbm",
            Format::Pgm => "pgm",
            _ => "rle",
        };
        Some(stem.with_added_extension(extension))
    }

    /// Saves the current generation if it is worth keeping, and returns what to tell the user.
    pub(super) async fn keep_safe(&mut self) -> Option<Result<String>> {
        let (path, long_run) = (self.safekeeping_file()?, self.safekeeping.as_ref()?.long_run);
        let has_run_long = self.first_step.is_some_and(|first| self.host.now() - first >= long_run);
        if self.is_dismissed || !has_run_long && self.timeline.versions().next().is_none() {
            return None;
        }
        self.link.set_busy(Some("Saving"));
        let subject = format!("the universe at generation {}", grouped(self.universe.generation()));
        Some(match self.save_as(&path, IfExists::Rename).await {
            Ok(saved) => Ok(format!("{subject} is in {}", saved.path.display())),
            Err(error) => Err(error.about(subject)),
        })
    }
}
