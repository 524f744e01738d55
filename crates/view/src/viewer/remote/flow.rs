//! Measures the link from the client's receipts, and says how large a picture may be and when the next may go.
//!
//! Waiting for each picture's receipt would leave the link idle for a round trip, and sending at will would fill every
//! buffer on the way. So what is unconfirmed is kept to what the link carries in a round trip and one picture's time.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

/// A picture should take the link at most this long. That allows 14 a second, which leaves room for the minimap's.
const PICTURE_TIME: Duration = Duration::from_millis(70);

/// The rate is taken from this many of the latest messages.
const SAMPLES: usize = 8;

/// Until it is measured, the link is taken to carry this many bytes in `PICTURE_TIME`, which is about 8 Mbit/s.
const FIRST_GUESS: usize = 70_000;

/// On a link so slow that less would be allowed, pictures come more seldom instead of becoming useless.
const SMALLEST_BUDGET: usize = 4096;

/// The link is left to empty this often, so that a probe can see whether the round trip has grown. A longer trip would
/// otherwise pass for a slower link.
const PROBE_INTERVAL: Duration = Duration::from_secs(3);

pub struct Flow {
    /// When each unconfirmed message was sent, and its size. A probe's size is 0.
    unconfirmed: VecDeque<(Instant, usize)>,
    round_trip: Duration,
    /// When the link should have done with all that it has been given, going by its rate.
    free_at: Option<Instant>,
    last_probe: Option<Instant>,
    last_receipt: Option<Instant>,
    /// The sizes of the latest messages, and how long each took the link.
    samples: VecDeque<(usize, Duration)>,
}

impl Flow {
    pub fn new() -> Self {
        let samples = [(FIRST_GUESS, PICTURE_TIME)].into();
        Self {
            unconfirmed: VecDeque::new(),
            round_trip: Duration::ZERO,
            free_at: None,
            last_probe: None,
            last_receipt: None,
            samples,
        }
    }

    /// Whether nothing is on its way. A probe should then go ahead of the next message, since it will meet no queue.
    pub fn is_idle(&self) -> bool {
        self.unconfirmed.is_empty()
    }

    pub fn sent(&mut self, bytes: usize, now: Instant) {
        let begun = self.free_at.filter(|_| !self.is_idle()).map_or(now, |free_at| free_at.max(now));
        self.free_at = Some(begun + PICTURE_TIME.mul_f64(bytes as f64 / self.bytes_in(PICTURE_TIME).max(1) as f64));
        self.unconfirmed.push_back((now, bytes));
        self.last_probe = if bytes == 0 { Some(now) } else { self.last_probe };
    }

    /// Records the receipt of the oldest unconfirmed message.
    pub fn confirmed(&mut self, now: Instant) {
        let Some((sent, bytes)) = self.unconfirmed.pop_front() else { return };
        let delay = now.saturating_duration_since(sent);
        self.round_trip = if bytes == 0 { delay } else { delay.min(self.round_trip) };
        // The link began on this message when it was sent, or else when it had done with the one before.
        let begun = self.last_receipt.replace(now).unwrap_or(sent).max(sent + self.round_trip);
        if bytes > 0 {
            self.samples.push_front((bytes, now.saturating_duration_since(begun)));
            self.samples.truncate(SAMPLES);
        }
    }

    /// How many bytes the link carries in so long.
    fn bytes_in(&self, time: Duration) -> usize {
        let bytes: usize = self.samples.iter().map(|sample| sample.0).sum();
        let taken: Duration = self.samples.iter().map(|sample| sample.1).sum();
        (bytes as f64 * time.div_duration_f64(taken.max(Duration::from_micros(1)))) as usize
    }

    /// The most bytes that a picture should take.
    pub fn budget(&self) -> usize {
        self.bytes_in(PICTURE_TIME).max(SMALLEST_BUDGET)
    }

    pub fn has_room(&self, now: Instant) -> bool {
        // A whole round trip's worth must not go in one burst. Its last picture would be stale before it left.
        let is_nearly_free = self.is_idle() || self.free_at <= Some(now + PICTURE_TIME);
        let latest = self.unconfirmed.back().zip(self.last_probe);
        let is_probe_due = latest.is_some_and(|(&(sent, _), probed)| sent > probed + PROBE_INTERVAL);
        let bytes: usize = self.unconfirmed.iter().map(|message| message.1).sum();
        is_nearly_free && !is_probe_due && bytes <= self.bytes_in(self.round_trip + PICTURE_TIME)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sends pictures of the whole budget over a model of a link, for 20 seconds. The link changes to its second rate
    /// and round trip time after 5. Returns the pictures a second, the share of the link used, and the longest that
    /// a picture waited in a queue, in milliseconds, all for the last 10 seconds.
    fn simulate(links: [(f64, u64); 2]) -> (f64, f64, u128) {
        let (start, mut flow, mut receipts) = (Instant::now(), Flow::new(), VecDeque::new());
        let (mut free_at, mut pictures, mut bytes, mut longest_wait) = (start, 0.0, 0.0, 0);
        for time in 0..20_000 {
            let (now, (megabits, round_trip)) = (start + Duration::from_millis(time), links[usize::from(time >= 5000)]);
            while receipts.pop_front_if(|at| *at <= now).is_some() {
                flow.confirmed(now);
            }
            if !flow.has_room(now) {
                continue;
            }
            for size in flow.is_idle().then_some(0).into_iter().chain([flow.budget()]) {
                if time >= 10_000 && size > 0 {
                    (pictures, bytes) = (pictures + 1.0, bytes + size as f64);
                    longest_wait = longest_wait.max(free_at.saturating_duration_since(now).as_millis());
                }
                free_at = free_at.max(now) + Duration::from_secs_f64(8e-6 * size as f64 / megabits);
                receipts.push_back(free_at + Duration::from_millis(round_trip));
                flow.sent(size, now);
            }
        }
        (pictures / 10.0, 8e-7 * bytes / links[1].0, longest_wait)
    }

    #[test]
    fn the_link_is_kept_full_and_no_queue_forms() {
        let links = [(20.0, 100), (1.0, 20), (100.0, 1), (5.0, 300)];
        for (before, after) in links.into_iter().flat_map(|before| links.map(|after| (before, after))) {
            // What was sent just before a hundredfold slowdown is on its way for longer than this test looks.
            if before.0 > 50.0 * after.0 {
                continue;
            }
            let (pictures, share, wait) = simulate([before, after]);
            let outcome = format!("{before:?} to {after:?}: {pictures} a second, {share} of the link, {wait} ms");
            assert!(pictures >= 10.0 && share > 0.8 && wait < 100, "{outcome}");
        }
    }
}
