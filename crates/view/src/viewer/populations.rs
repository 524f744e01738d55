//! The history of the population, which the panel plots.

/// The plot is treated as this many columns, each under two pixels wide.
pub const COLUMNS: u64 = 128;

/// Past this many samples the history is thinned, so that the plot can hold the whole run.
const MOST_COUNTS: usize = 12 * COLUMNS as usize;

#[derive(Default)]
pub struct PopulationPlot {
    /// Pairs of generation and population, oldest first.
    counts: Vec<(u64, u128)>,
    pub is_logarithmic: bool,
}

impl PopulationPlot {
    pub fn clear(&mut self) {
        self.counts.clear();
    }

    pub fn forget_after(&mut self, generation: u64) {
        self.counts.truncate(self.counts.partition_point(|&(counted, _)| counted <= generation));
    }

    /// Adds a sample, and drops any samples of the same generation or a later one.
    pub fn add(&mut self, generation: u64, population: u128) {
        self.counts.truncate(self.counts.partition_point(|&(counted, _)| counted < generation));
        self.counts.push((generation, population));
        if self.counts.len() > MOST_COUNTS {
            self.thin_out();
        }
    }

    fn span(&self) -> u64 {
        self.counts.first().zip(self.counts.last()).map_or(0, |(first, last)| last.0 - first.0)
    }

    /// Keeps the first and last samples, and the minimum and maximum of each interval, so that no peak is lost.
    fn thin_out(&mut self) {
        // An interval spans at most half a column of the plot, so samples kept from adjacent intervals are close enough
        // to be joined by a line. Its length is a power of two, so that the longer intervals of a later call each cover
        // whole intervals of this one.
        let interval = (self.span() / (4 * COLUMNS)).next_power_of_two();
        let extremes = self
            .counts
            .chunk_by(|a, b| a.0 / interval == b.0 / interval)
            .flat_map(|counts| [counts.iter().min_by_key(|count| count.1), counts.iter().max_by_key(|count| count.1)]);
        let mut kept: Vec<_> = extremes.chain([self.counts.first(), self.counts.last()]).flatten().copied().collect();
        kept.sort_unstable();
        kept.dedup();
        self.counts = kept;
    }

    /// Splits the samples into the runs that a line may join, breaking wherever a gap is wide enough to see.
    pub fn segments(&self) -> impl Iterator<Item = &[(u64, u128)]> {
        let widest_gap = (self.span() / COLUMNS).max(1);
        self.counts.chunk_by(move |earlier, later| later.0 - earlier.0 <= widest_gap)
    }

    pub fn nearest(&self, generation: u64) -> Option<(u64, u128)> {
        self.counts.iter().copied().min_by_key(|&(counted, _)| counted.abs_diff(generation))
    }
}
