//! The populations that have been counted, which the panel plots.

/// Counts that are no further apart than this share of the plot's width are under two pixels apart.
pub const COLUMNS: u64 = 128;

/// Past this many, the counts are thinned out, so that the plot holds the whole run.
const MOST_COUNTS: usize = 12 * COLUMNS as usize;

#[derive(Default)]
pub struct PopulationPlot {
    /// Generations and populations, oldest first.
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

    /// The count replaces any of its own generation or a later one.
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

    /// Keeps the two ends, and the lowest and the highest count of each stretch, so that no peak or swing is lost.
    fn thin_out(&mut self) {
        // A stretch is at most half a column, so what is kept of two neighbours is still joined. As a power of two, it
        // fits within the longer ones of later on.
        let stretch = (self.span() / (4 * COLUMNS)).next_power_of_two();
        let extremes = self
            .counts
            .chunk_by(|a, b| a.0 / stretch == b.0 / stretch)
            .flat_map(|counts| [counts.iter().min_by_key(|count| count.1), counts.iter().max_by_key(|count| count.1)]);
        let mut kept: Vec<_> = extremes.chain([self.counts.first(), self.counts.last()]).flatten().copied().collect();
        kept.sort_unstable();
        kept.dedup();
        self.counts = kept;
    }

    /// The runs of counts that a line may join: no generation lies between two neighbours, or too few to be seen.
    pub fn strokes(&self) -> impl Iterator<Item = &[(u64, u128)]> {
        let widest_gap = (self.span() / COLUMNS).max(1);
        self.counts.chunk_by(move |earlier, later| later.0 - earlier.0 <= widest_gap)
    }

    pub fn nearest(&self, generation: u64) -> Option<(u64, u128)> {
        self.counts.iter().copied().min_by_key(|&(counted, _)| counted.abs_diff(generation))
    }
}
