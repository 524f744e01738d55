//! How many generations are due, and how many have really gone by in a second.

use std::time::{Duration, Instant};

/// Generations a second. One step past the last is flat out.
const SPEEDS: [u64; 11] = [1, 2, 5, 10, 30, 60, 120, 360, 1440, 5760, 23040];
const FIRST_SPEED: usize = 4;

/// In a second.
const MOST_STEPS: u64 = 60;

/// How many of the engine's strides are asked for at a time, flat out.
const FLAT_OUT_STRIDES: u64 = 1 << 14;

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

    /// To the nearest at or above this.
    pub fn set_speed(&mut self, speed: u64) {
        self.speed = SPEEDS.partition_point(|&known| known < speed);
    }

    pub fn change_speed(&mut self, steps: i32) {
        self.speed = self.speed.saturating_add_signed(steps as isize).min(SPEEDS.len());
        self.measuring = None;
    }

    pub fn set_running(&mut self, is_running: bool) {
        *self = Self { is_running, speed: self.speed, ..Self::new() };
    }

    /// The generations in one step at this speed: enough that there are no more steps than frames, and
    /// `quantum` unless the speed is very low.
    fn step_at(speed: u64, quantum: u64) -> u64 {
        (speed / MOST_STEPS).max(if speed >= 2 * quantum { quantum } else { 1 })
    }

    /// The generations to advance by now: a multiple of the engine's `stride` if that many are owed, so that
    /// settled tiles go on sleeping, or else of a step.
    pub fn due(&mut self, now: Instant, quantum: u64, stride: u64) -> u64 {
        let elapsed = now.saturating_duration_since(self.last_tick.replace(now).unwrap_or(now));
        self.measuring.get_or_insert((now, 0));
        let Some(speed) = self.speed() else { return FLAT_OUT_STRIDES * stride };
        // An engine that cannot keep up is not asked to make up for it, only to take deep passes.
        self.owed = (self.owed + elapsed.as_secs_f64() * speed as f64).min(speed as f64 + 0.5);
        let (owed, step) = (self.owed as u64, Self::step_at(speed, quantum));
        owed - owed % if owed >= stride { step.max(stride) } else { step }
    }

    /// How long until `due` has something to give.
    pub fn wait(&self, quantum: u64) -> Duration {
        let wait = |speed: u64| (Self::step_at(speed, quantum) as f64 - self.owed).max(0.0) / speed as f64;
        // Rounded up, so that something is due by then.
        Duration::from_micros((1e6 * self.speed().map_or(0.0, wait)) as u64 + 1)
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
