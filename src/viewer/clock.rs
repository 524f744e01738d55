//! How many generations are due, and how many have really gone by in a second.

use std::time::{Duration, Instant};

/// Generations a second. One step past the last is flat out.
const SPEEDS: [u64; 11] = [1, 2, 5, 10, 30, 60, 120, 360, 1440, 5760, 23040];
const FIRST_SPEED: usize = 4;

/// How many of the engine's strides are asked for at a time, flat out.
const FLAT_OUT_STRIDES: u64 = 1 << 12;

pub struct Clock {
    pub is_running: bool,
    speed: usize,
    owed: f64,
    last_tick: Option<Instant>,
    /// When the measurement under way began, and the generations since.
    measuring: Option<(Instant, u64)>,
    /// Generations a second, as measured.
    pub measured: Option<f64>,
}

impl Clock {
    pub fn new() -> Self {
        Self { is_running: true, speed: FIRST_SPEED, owed: 0.0, last_tick: None, measuring: None, measured: None }
    }

    /// `None` is flat out.
    pub fn speed(&self) -> Option<u64> {
        SPEEDS.get(self.speed).copied()
    }

    pub fn describe_speed(&self) -> String {
        self.speed().map_or("flat out".into(), |speed| format!("{} gen/s", crate::numbers::grouped(speed)))
    }

    pub fn change_speed(&mut self, steps: i32) {
        self.speed = self.speed.saturating_add_signed(steps as isize).min(SPEEDS.len());
        self.measuring = None;
    }

    pub fn set_running(&mut self, is_running: bool) {
        *self = Self { is_running, speed: self.speed, ..Self::new() };
    }

    /// The generations to advance by now: a multiple of the engine's `stride` if that many are owed, so that
    /// settled tiles go on sleeping, or else of `quantum` unless the speed is very low.
    pub fn due(&mut self, now: Instant, quantum: u64, stride: u64) -> u64 {
        let elapsed = now.saturating_duration_since(self.last_tick.replace(now).unwrap_or(now));
        self.measuring.get_or_insert((now, 0));
        let Some(speed) = self.speed() else { return FLAT_OUT_STRIDES * stride };
        // An engine that cannot keep up is not asked to make up for it, only to take deep passes.
        self.owed = (self.owed + elapsed.as_secs_f64() * speed as f64).min(speed as f64 + 0.5);
        let owed = self.owed as u64;
        owed - owed
            % if owed >= stride {
                stride
            } else if speed >= 2 * quantum {
                quantum
            } else {
                1
            }
    }

    /// How long until `due` has something to give.
    pub fn wait(&self, quantum: u64) -> Duration {
        let wait = |speed: u64| {
            let next = if speed >= 2 * quantum { quantum } else { 1 };
            Duration::from_secs_f64((next as f64 - self.owed).max(0.0) / speed as f64)
        };
        self.speed().map_or(Duration::ZERO, wait)
    }

    /// Notes generations that were finished by `now`.
    pub fn paid(&mut self, generations: u64, now: Instant) {
        self.owed = (self.owed - generations as f64).max(0.0);
        let Some((since, count)) = &mut self.measuring else { return };
        *count += generations;
        let seconds = now.saturating_duration_since(*since).as_secs_f64();
        if generations > 0 && seconds >= 1.0 {
            self.measured = Some(*count as f64 / seconds);
            self.measuring = Some((now, 0));
        }
    }
}
