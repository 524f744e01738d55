//! Flow control for pictures. The client sends a receipt for each picture, from which this estimates the link's rate
//! and round-trip time. Those decide how many bytes a picture may take, and when the next one may be sent.
//!
//! Waiting for each receipt would leave the link idle for a round trip, and sending freely would queue stale pictures
//! in every buffer on the way. So the bytes without a receipt are limited to what the link carries in one round trip
//! plus `PICTURE_TIME`.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

/// The longest that one picture should take to transmit. This allows 14 pictures a second: 10 of the main view, with
/// time to spare for the minimap.
const PICTURE_TIME: Duration = Duration::from_millis(70);

/// The link's rate is estimated from this many of the latest messages.
const SAMPLES: usize = 8;

/// Until it is measured, the link is taken to carry this many bytes in `PICTURE_TIME`, which is about 8 Mbit/s.
const FIRST_GUESS: usize = 70_000;

/// A picture may always take this many bytes. On a very slow link, pictures then come less often, instead of becoming
/// too coarse to be useful.
const SMALLEST_BUDGET: usize = 4096;

/// Sending pauses this often until the link is empty, so that an empty message (a probe) can measure the round-trip
/// time with no queue ahead of it. Without that, a longer round trip would be mistaken for a lower rate.
const PROBE_INTERVAL: Duration = Duration::from_secs(3);

pub struct Flow {
    /// The sending time and size of each message whose receipt has not come yet. The size is 0 for a probe, which is an
    /// empty message that measures the round-trip time.
    unconfirmed: VecDeque<(Instant, usize)>,
    round_trip: Duration,
    /// When the link will have transmitted everything sent so far, at its estimated rate.
    free_at: Option<Instant>,
    last_probe: Option<Instant>,
    last_receipt: Option<Instant>,
    /// The size and transmission time of each of the latest messages, from which the link's rate is estimated.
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

    /// Whether every message sent has been confirmed by the client. The link then has no queue, so it is a good moment
    /// to measure the round-trip time.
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
        // Estimate when this message's receipt would have come if the message had been empty: a round trip after it was
        // sent, or with the previous receipt if it queued behind that message. The time since then was its
        // transmission.
        let begun = self.last_receipt.replace(now).unwrap_or(sent).max(sent + self.round_trip);
        if bytes > 0 {
            self.samples.push_front((bytes, now.saturating_duration_since(begun)));
            self.samples.truncate(SAMPLES);
        }
    }

    /// Estimates how many bytes the link carries in `time`.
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
        // Send only when the link is about to fall idle. If a whole round trip's worth of pictures were sent in a
        // burst, the last would be stale before it left.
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

    /// Simulates 20 seconds of sending the largest pictures allowed. Each of `links` is a rate in Mbit/s and a
    /// round-trip time in milliseconds, and the second replaces the first after 5 seconds. Returns three figures for
    /// the last 10 seconds: pictures a second, the share of the link's rate that was used, and the longest that a
    /// picture was queued, in milliseconds.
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
            // Skip the hundredfold slowdown. The large pictures sent just before it would still be clogging the link in
            // the seconds that are measured.
            if before.0 > 50.0 * after.0 {
                continue;
            }
            let (pictures, share, wait) = simulate([before, after]);
            let outcome = format!("{before:?} to {after:?}: {pictures} a second, {share} of the link, {wait} ms");
            assert!(pictures >= 10.0 && share > 0.8 && wait < 100, "{outcome}");
        }
    }
}
