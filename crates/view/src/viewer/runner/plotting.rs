//! Sends populations to the viewer's plot: one for each picture, and evenly spaced samples during a long jump.

use super::Runner;
use crate::viewer::{messages::Event, populations::COLUMNS};

/// Up to this population, the universe can be stepped one generation at a time, to plot each generation's population,
/// with no noticeable delay.
const SMALL_POPULATION: u128 = 1 << 16;

impl Runner {
    pub(super) fn plot(&mut self, generation: u64, population: u128) {
        // After a step back, earlier generations are computed again. Skip those, since the plot already has them.
        if generation >= self.plotted_to {
            self.plotted_to = generation;
            self.link.send(Event::Counted { generation, population });
        }
    }

    pub(super) fn truncate_plot(&mut self, generation: u64) {
        self.plotted_to = self.plotted_to.min(generation);
        self.link.send(Event::WentTo(generation));
    }

    /// The generations between population samples during a jump, or `None` if the plot needs no samples.
    pub(super) fn count_spacing(&self) -> Option<u64> {
        // Take no samples while the engine is checked or compared against the CPU reference. Sampling can shorten the
        // batches of generations that the engine steps at once, and those checks must exercise long batches.
        let is_free = self.check.is_none() && self.comparer.is_none();
        let (target, _) = self.seeking.filter(|_| is_free && self.universe.generation() >= self.plotted_to)?;
        let wanted = ((target - self.timeline.start()) / (2 * COLUMNS)).max(1);
        let abilities = self.universe.engine().abilities();
        let is_small =
            self.pictures.population.and_then(|(_, population)| population).is_some_and(|it| it <= SMALL_POPULATION);
        // Sample only after the engine's full batches of generations, since shorter ones stop it from skipping settled
        // tiles. Make the spacing a power of two of those batches, since HashLife is fastest at such jumps.
        let unit = if abilities.is_tree || is_small && wanted < abilities.stride { 1 } else { abilities.stride };
        Some(unit << (wanted / unit).max(1).ilog2())
    }
}
