//! The submissions of one long task that are queued at a time.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use gigalife_core::Result;

use super::{Readback, Receipt, queue::until};

/// When one finishes, two are left to keep the device busy while the host records the next.
const DEPTH: usize = 3;

/// How long a submission should keep the device busy. A full flight is then done in a time that feels
/// immediate, and no submission comes near a driver's watchdog.
pub const SUBMISSION_TIME: Duration = Duration::from_millis(10);

pub const FLIGHT_TIME: Duration = SUBMISSION_TIME.saturating_mul(DEPTH as u32);

/// Each submission goes with a `T` that says what it was for.
pub struct Flight<T> {
    queued: VecDeque<(Receipt, T)>,
    /// Since when the device has had work that has not been seen to finish.
    busy_since: Instant,
}

/// Submissions that were found finished together, oldest first.
pub struct Finished<T> {
    pub results: Vec<(Readback, T)>,
    /// How long they took in all. The host cannot tell one's share from another's.
    pub took: Duration,
}

impl<T> Default for Flight<T> {
    fn default() -> Self {
        Self { queued: VecDeque::new(), busy_since: Instant::now() }
    }
}

impl<T> Flight<T> {
    pub fn is_empty(&self) -> bool {
        self.queued.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.queued.len() >= DEPTH
    }

    pub fn push(&mut self, receipt: Receipt, purpose: T) {
        if self.is_empty() {
            self.busy_since = receipt.started();
        }
        self.queued.push_back((receipt, purpose));
    }

    fn has_finished(&self) -> Result<bool> {
        self.queued.front().map_or(Ok(false), |(receipt, _)| receipt.is_finished())
    }

    /// Those that have finished, which may be none.
    pub fn take_finished(&mut self) -> Result<Finished<T>> {
        let mut results = Vec::new();
        while self.has_finished()?
            && let Some((receipt, purpose)) = self.queued.pop_front()
        {
            results.push((receipt.open()?, purpose));
        }
        let took = self.busy_since.elapsed();
        if !results.is_empty() {
            self.busy_since += took;
        }
        Ok(Finished { results, took })
    }

    /// At least one that has finished, unless the flight is empty.
    pub async fn next_finished(&mut self) -> Result<Finished<T>> {
        until(|| Ok(self.is_empty() || self.has_finished()?)).await?;
        self.take_finished()
    }

    /// For work that has no result: returns when there is room for more.
    pub async fn make_room(&mut self) -> Result<()> {
        if self.is_full() {
            self.next_finished().await?;
        }
        Ok(())
    }

    /// For work that has no result: returns when all of it is confirmed.
    pub async fn finish(mut self) -> Result<()> {
        while !self.is_empty() {
            self.next_finished().await?;
        }
        Ok(())
    }
}
