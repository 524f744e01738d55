//! Sizes batches of work by their measured speed, so that a long run can be cancelled and drawn, and never trips a GPU
//! watchdog.

use std::time::Duration;

/// The target duration of a batch. The pause between batches then costs about 1%, and cancelling still feels immediate.
const BATCH_DURATION: Duration = Duration::from_millis(30);

/// The decay factor of the moving average of speed, applied once for each batch.
const DECAY: f64 = 0.75;

/// Estimates how many units of work fit in one batch of the target duration.
#[derive(Clone, Copy, Debug)]
pub struct BatchSizer {
    units: u64,
    least: u64,
    duration: Duration,
    /// The units done and the seconds taken in recent batches, as exponentially decaying sums.
    recent: [f64; 2],
}

impl BatchSizer {
    /// Starts with batches of `least` units, which must be quick on any machine.
    pub const fn starting_at(least: u64) -> Self {
        Self { units: least, least, duration: BATCH_DURATION, recent: [0.0; 2] }
    }

    /// Sets the target duration of a batch.
    pub const fn with_duration(self, duration: Duration) -> Self {
        Self { duration, ..self }
    }

    pub fn units(&self) -> u64 {
        self.units
    }

    pub fn record(&mut self, units: u64, took: Duration) {
        let seconds = took.as_secs_f64().max(1e-6);
        self.recent = [DECAY * self.recent[0] + units as f64, DECAY * self.recent[1] + seconds];
        // If the end of one batch is noticed late, the next batch appears to take no time, and its speed is
        // overestimated. So the latest batch's speed is capped at the average speed of recent batches.
        let rate = (units as f64 / seconds).min(self.recent[0] / self.recent[1]);
        let would_fit = (rate * self.duration.as_secs_f64()) as u64;
        // A batch that finished early may just have had little work in it, so it never shrinks the next batch.
        let floor = if took < self.duration { self.units } else { self.least };
        self.units = would_fit.clamp(floor, self.units.saturating_mul(8));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_that_is_noticed_late_does_not_make_the_next_ones_huge() {
        let mut sizer = BatchSizer::starting_at(1);
        // A unit takes a microsecond, so 30,000 units fit in a batch.
        (0..8).for_each(|_| sizer.record(sizer.units(), Duration::from_micros(sizer.units())));
        assert!((29_990..=30_000).contains(&sizer.units()));
        for microseconds in [89_800, 100, 100] {
            sizer.record(30_000, Duration::from_micros(microseconds));
            assert!(sizer.units() < 45_000, "{}", sizer.units());
        }
    }
}
