//! Finds the period with which a series of populations has lately repeated, or risen steadily.

/// A period counts only once it has held for this many samples, and for two whole periods.
pub const FEWEST_SAMPLES: usize = 24;

/// A period over which the population's changes have lately repeated, with no net fall.
#[derive(Clone, Copy)]
pub struct PopulationPeriod {
    pub period: usize,
    /// How much the population rises in each period.
    pub rise: u64,
    /// How many of the latest samples keep to the period.
    pub length: usize,
}

impl PopulationPeriod {
    /// Returns the period that has held for the most samples, counting back from the latest.
    pub fn of(populations: &[u64]) -> Option<Self> {
        let last = populations.len() - 1;
        let change = |back: usize| populations[last - back].wrapping_sub(populations[last - back - 1]);
        // This is the Knuth-Morris-Pratt failure table of the changes, read from the latest backwards. A prefix's least
        // period is its length minus its longest border.
        let mut borders = vec![0u32; last];
        let mut best = None;
        for back in 1..last {
            let mut border = borders[back - 1] as usize;
            while border > 0 && change(back) != change(border) {
                border = borders[border - 1] as usize;
            }
            border += usize::from(change(back) == change(border));
            borders[back] = border as u32;
            let (length, period) = (back + 1, back + 1 - border);
            if length >= FEWEST_SAMPLES.max(2 * period) {
                best = Some((period, length));
            }
        }
        let (period, length) = best?;
        Some(Self { period, rise: populations[last].checked_sub(populations[last - period])?, length })
    }
}
