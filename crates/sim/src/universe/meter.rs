//! Measures how fast an engine has lately been stepping.

use std::time::Duration;

/// The shortest time over which a measured speed is trusted.
pub const WINDOW: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Default)]
pub struct Stretch {
    pub generations: u64,
    pub time: Duration,
}

impl Stretch {
    fn plus(self, other: Self) -> Self {
        Self { generations: self.generations.saturating_add(other.generations), time: self.time + other.time }
    }
}

/// Measures an engine's recent speed over intervals of time. HashLife advances in jumps, so an interval is ended only
/// at a moment when the generation has just advanced.
#[derive(Default)]
pub struct Meter {
    total: Stretch,
    /// The last finished interval over which the speed was measured. `current` is the interval under way.
    last: Stretch,
    current: Stretch,
}

impl Meter {
    pub fn add(&mut self, generations: u64, time: Duration) {
        self.total = self.total.plus(Stretch { generations, time });
        self.current = self.current.plus(Stretch { generations, time });
        if generations > 0 && self.current.time >= WINDOW.max(self.total.time / 8) {
            self.last = std::mem::take(&mut self.current);
        }
    }

    /// The recent speed, in generations per second.
    pub fn rate(&self) -> f64 {
        let recent = self.last.plus(self.current);
        recent.generations as f64 / recent.time.as_secs_f64().max(1e-9)
    }

    /// The recent time for a generation, in seconds.
    pub fn generation_time(&self) -> f64 {
        1.0 / self.rate().max(1e-3)
    }

    pub fn total(&self) -> Stretch {
        self.total
    }
}
