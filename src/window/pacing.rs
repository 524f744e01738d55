//! Decides when the next frame is drawn.

use std::time::{Duration, Instant};

/// For this long after a click, a key or a scroll, the panel gets every frame that it asks for.
const ACTIVE_PERIOD: Duration = Duration::from_millis(400);

/// While the universe runs, a redraw that is needed only because the pointer moved waits for this many times as long as
/// a frame takes to draw. A software adapter draws on the CPU, so moving the pointer would otherwise slow the stepping.
const HOVER_SLOWDOWN: u32 = 12;

pub struct Pacing {
    pub refresh_interval: Duration,
    last_frame: Instant,
    cost: Duration,
    last_input: Instant,
    /// The time at which egui has asked to be redrawn.
    repaint_at: Option<Instant>,
    /// The start of the current frame rate measurement, and the frames drawn since.
    frames: (Instant, u32),
    pub frames_per_second: Option<f64>,
}

impl Pacing {
    pub fn new(refresh_interval: Duration, now: Instant) -> Self {
        Self {
            refresh_interval,
            last_frame: now,
            cost: Duration::ZERO,
            last_input: now,
            repaint_at: None,
            frames: (now, 0),
            frames_per_second: None,
        }
    }

    pub fn record_input(&mut self, now: Instant, is_hovering: bool) {
        self.repaint_at = Some(now);
        if !is_hovering {
            self.last_input = now;
        }
    }

    pub fn record_frame(&mut self, started: Instant, cost: Duration, repaint_after: Option<Duration>) {
        // Keep to the schedule after a slightly late frame, or the frame rate would drift below the display's.
        let was_due = self.last_frame + self.refresh_interval;
        let is_on_time = started >= was_due && started < was_due + self.refresh_interval / 2;
        self.last_frame = if is_on_time { was_due } else { started };
        self.cost = cost;
        self.repaint_at = repaint_after.and_then(|delay| started.checked_add(delay));
        self.frames.1 += 1;
        let seconds = started.saturating_duration_since(self.frames.0).as_secs_f64();
        if seconds >= 1.0 {
            self.frames_per_second = Some(f64::from(self.frames.1) / seconds).filter(|&rate| rate >= 1.0);
            self.frames = (started, 0);
        }
    }

    pub fn next_frame(&self, now: Instant, is_out_of_date: bool, is_running: bool) -> Option<Instant> {
        let earliest = self.last_frame + self.refresh_interval;
        if is_out_of_date {
            return Some(earliest);
        }
        let can_wait = is_running && now > self.last_input + ACTIVE_PERIOD;
        let rested = self.last_frame + if can_wait { HOVER_SLOWDOWN * self.cost } else { Duration::ZERO };
        self.repaint_at.map(|at| at.max(earliest).max(rested))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Counts the frames drawn in ten seconds of constant pointer input.
    fn frames(cost: u64, is_hovering: bool) -> u32 {
        let (start, mut frames) = (Instant::now(), 0);
        let mut pacing = Pacing::new(Duration::from_secs(1) / 144, start);
        for now in (0..10_000).map(|milliseconds| start + Duration::from_millis(milliseconds)) {
            pacing.record_input(now, is_hovering);
            if pacing.next_frame(now, false, true).is_some_and(|at| at <= now) {
                pacing.record_frame(now, Duration::from_millis(cost), None);
                frames += 1;
            }
        }
        frames
    }

    #[test]
    fn frames_follow_the_display_but_dear_ones_are_not_spent_on_hovering() {
        assert!([frames(0, true), frames(5, false)].iter().all(|frames| (1435..=1440).contains(frames)));
        assert!(frames(5, true) < 240);
    }
}
