//! Cuts long work into short pieces, so that it can be cancelled, drawn and never trips a GPU watchdog.

use std::time::Duration;

/// Long enough that the pause between pieces costs about 1%, and short enough to feel immediate.
const PIECE: Duration = Duration::from_millis(30);

/// How much of its weight a piece keeps with each later one.
const MEMORY: f64 = 0.75;

/// Learns how many units of some work fit in one piece.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    units: u64,
    least: u64,
    piece: Duration,
    /// Units and seconds, summed over the last few pieces.
    recent: [f64; 2],
}

impl Pace {
    /// `least` units must be quick on any machine.
    pub const fn starting_at(least: u64) -> Self {
        Self { units: least, least, piece: PIECE, recent: [0.0; 2] }
    }

    /// With pieces of another length than the usual.
    pub const fn with_piece(self, piece: Duration) -> Self {
        Self { piece, ..self }
    }

    pub fn units(&self) -> u64 {
        self.units
    }

    pub fn record(&mut self, units: u64, took: Duration) {
        let seconds = took.as_secs_f64().max(1e-6);
        self.recent = [MEMORY * self.recent[0] + units as f64, MEMORY * self.recent[1] + seconds];
        // When the end of one piece is noticed late, the next seems to take no time. Only their sum is true.
        let rate = (units as f64 / seconds).min(self.recent[0] / self.recent[1]);
        let would_fit = (rate * self.piece.as_secs_f64()) as u64;
        // A quick piece with little in it says nothing against a larger one.
        let floor = if took < self.piece { self.units } else { self.least };
        self.units = would_fit.clamp(floor, self.units.saturating_mul(8));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_piece_that_is_noticed_late_does_not_make_the_next_ones_huge() {
        let mut pace = Pace::starting_at(1);
        // A unit takes a microsecond, so 30,000 fit.
        (0..8).for_each(|_| pace.record(pace.units(), Duration::from_micros(pace.units())));
        assert!((29_990..=30_000).contains(&pace.units()));
        for microseconds in [89_800, 100, 100] {
            pace.record(30_000, Duration::from_micros(microseconds));
            assert!(pace.units() < 45_000, "{}", pace.units());
        }
    }
}
