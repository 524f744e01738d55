//! Cuts long work into short pieces, so that it can be cancelled, drawn and never trips a GPU watchdog.

use std::time::Duration;

/// Long enough that the pause between pieces costs about 1%, and short enough to feel immediate.
const PIECE: Duration = Duration::from_millis(30);

/// Learns how many units of some work fit in one piece.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    units: u64,
    least: u64,
    piece: Duration,
}

impl Pace {
    /// `least` units must be quick on any machine.
    pub const fn starting_at(least: u64) -> Self {
        Self { units: least, least, piece: PIECE }
    }

    /// With pieces of another length than the usual.
    pub const fn with_piece(self, piece: Duration) -> Self {
        Self { piece, ..self }
    }

    pub fn units(&self) -> u64 {
        self.units
    }

    pub fn record(&mut self, units: u64, took: Duration) {
        let would_fit = (units as f64 * self.piece.as_secs_f64() / took.as_secs_f64().max(1e-6)) as u64;
        // A quick piece with little in it says nothing against a larger one.
        let floor = if took < self.piece { self.units } else { self.least };
        self.units = would_fit.clamp(floor, self.units.saturating_mul(8));
    }
}
