//! Finds what repeats at the end of a series of populations.

/// Populations must have kept to a rhythm for this many samples, and for two of its periods.
pub const SHORTEST_RHYTHM: usize = 24;

/// The population has lately changed in the same way in each period, and not fallen.
#[derive(Clone, Copy)]
pub struct Rhythm {
    pub period: usize,
    /// In a period.
    pub rise: u64,
    /// How many samples back it reaches.
    pub length: usize,
}

impl Rhythm {
    /// The one that reaches furthest back.
    pub fn of(populations: &[u64]) -> Option<Self> {
        let last = populations.len() - 1;
        let change = |back: usize| populations[last - back].wrapping_sub(populations[last - back - 1]);
        // Knuth, Morris and Pratt's table, from the present backwards: how much of each stretch's end is its start.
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
            if length >= SHORTEST_RHYTHM.max(2 * period) {
                best = Some((period, length));
            }
        }
        let (period, length) = best?;
        Some(Self { period, rise: populations[last].checked_sub(populations[last - period])?, length })
    }
}
