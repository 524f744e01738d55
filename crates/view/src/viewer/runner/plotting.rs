//! Gives the viewer the counts for its plot: that of each picture, and more on the way to a distant generation.

use super::Runner;
use crate::viewer::{messages::Event, populations::COLUMNS};

/// Up to this many live cells, a pass for each count costs no time that would be noticed.
const SMALL_POPULATION: u128 = 1 << 16;

impl Runner {
    pub(super) fn plot(&mut self, generation: u64, population: u128) {
        // A replay passes generations that the plot has already.
        if generation >= self.plotted_to {
            self.plotted_to = generation;
            self.link.send(Event::Counted { generation, population });
        }
    }

    pub(super) fn end_plot_by(&mut self, generation: u64) {
        self.plotted_to = self.plotted_to.min(generation);
        self.link.send(Event::WentTo(generation));
    }

    /// The generations between counts on the way to the one that is sought, if the plot lacks them.
    pub(super) fn count_spacing(&self) -> Option<u64> {
        // A check and a comparison are meant to try deep passes, which counts would cut short.
        let is_free = self.check.is_none() && self.comparer.is_none();
        let (target, _) = self.seeking.filter(|_| is_free && self.simulation.generation() >= self.plotted_to)?;
        let wanted = ((target - self.timeline.start()) / (2 * COLUMNS)).max(1);
        let abilities = self.simulation.engine().abilities();
        let is_small =
            self.watcher.figures.and_then(|(_, population)| population).is_some_and(|it| it <= SMALL_POPULATION);
        // Whole passes leave settled tiles asleep, and a tree jumps fastest by powers of two.
        let unit = if abilities.is_tree || is_small && wanted < abilities.stride { 1 } else { abilities.stride };
        Some(unit << (wanted / unit).max(1).ilog2())
    }
}
