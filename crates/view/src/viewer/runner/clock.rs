//! How many generations are due, and how many have really gone by in a second.

use std::{
    ops::RangeInclusive,
    time::{Duration, Instant},
};

/// Generations a second. One step past the last is flat out, or on HashLife the first leap.
const SPEEDS: [u64; 11] = [1, 2, 5, 10, 30, 60, 120, 360, 1440, 5760, 23040];
const FIRST_SPEED: usize = 4;

/// In a second.
const MOST_STEPS: u64 = 60;

/// Speeds that double, as the powers of two of the generations in a step. There is no flat out past them, since
/// HashLife would be at the end of time within a second.
const LEAPS: RangeInclusive<u32> = 10..=56;

/// The power of two of the generations in a step, if this speed is a leap.
pub fn leap_of(speed: u64) -> Option<u32> {
    (speed / MOST_STEPS).checked_ilog2().filter(|power| LEAPS.contains(power))
}

/// How many of the engine's strides are asked for at a time, flat out.
const FLAT_OUT_STRIDES: u64 = 1 << 14;

pub struct Clock {
    pub is_running: bool,
    /// Counts through the speeds, and then the leaps.
    speed: usize,
    allows_leaps: bool,
    owed: f64,
    last_tick: Option<Instant>,
    /// When the measurement under way began, and the generations since.
    measuring: Option<(Instant, u64)>,
    /// Generations a second, as measured.
    pub measured: Option<f64>,
}

impl Clock {
    pub fn new() -> Self {
        Self {
            is_running: true,
            speed: FIRST_SPEED,
            allows_leaps: false,
            owed: 0.0,
            last_tick: None,
            measuring: None,
            measured: None,
        }
    }

    /// `None` is flat out.
    pub fn speed(&self) -> Option<u64> {
        Self::speeds().nth(self.speed).filter(|_| self.allows_leaps || self.speed < SPEEDS.len())
    }

    fn speeds() -> impl Iterator<Item = u64> {
        SPEEDS.into_iter().chain(LEAPS.map(|power| MOST_STEPS << power))
    }

    /// To the nearest at or above this.
    pub fn set_speed(&mut self, speed: u64) {
        self.speed = Self::speeds().take_while(|&known| known < speed).count();
    }

    pub fn allow_leaps(&mut self, allows_leaps: bool) {
        self.allows_leaps = allows_leaps;
        self.change_speed(0);
    }

    pub fn change_speed(&mut self, steps: i32) {
        let fastest = if self.allows_leaps { Self::speeds().count() - 1 } else { SPEEDS.len() };
        self.speed = self.speed.saturating_add_signed(steps as isize).min(fastest);
        // What was owed at a far higher speed would be a jump at this one.
        self.owed = self.owed.min(self.speed().map_or(0.0, |speed| Self::step_at(speed, 1) as f64));
        self.measuring = None;
    }

    pub fn set_running(&mut self, is_running: bool) {
        *self = Self { is_running, speed: self.speed, allows_leaps: self.allows_leaps, ..Self::new() };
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
        if leap_of(speed).is_some() {
            // Equal jumps reuse all that HashLife has learnt. One that cannot keep up takes longer ones.
            return if owed < step { 0 } else { 1 << owed.ilog2() };
        }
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
        *count = count.saturating_add(generations);
        let seconds = now.saturating_duration_since(*since).as_secs_f64();
        if generations > 0 && seconds >= 1.0 {
            self.measured = Some(*count as f64 / seconds);
            self.measuring = Some((now, 0));
        }
    }
}
