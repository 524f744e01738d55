//! Keeps a few submissions of a long task queued at once, so that the device never waits for the host.

use std::{collections::VecDeque, time::Duration};

use gigalife_core::Result;
use web_time::Instant;

use super::{Readback, Submission};

/// The most submissions queued at once. When one finishes, the other two keep the device busy while the host records
/// the next.
const DEPTH: usize = 3;

/// How long one submission should keep the device busy. Cancelling then feels immediate, and no submission comes near a
/// driver's watchdog timeout.
pub const SUBMISSION_TIME: Duration = Duration::from_millis(10);

pub const FLIGHT_TIME: Duration = SUBMISSION_TIME.saturating_mul(DEPTH as u32);

/// The queued submissions of one task, each with a `T` that says what it is for.
pub struct InFlight<T> {
    queued: VecDeque<(Submission, T)>,
    /// When the device began the queued submissions whose end the host has not yet seen.
    busy_since: Instant,
}

/// Submissions that were found finished at the same time, oldest first.
pub struct Finished<T> {
    pub results: Vec<(Readback, T)>,
    /// The total time that the submissions took. The host cannot time them separately.
    pub took: Duration,
}

impl<T> Default for InFlight<T> {
    fn default() -> Self {
        Self { queued: VecDeque::new(), busy_since: Instant::now() }
    }
}

impl<T> InFlight<T> {
    pub fn is_empty(&self) -> bool {
        self.queued.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.queued.len() >= DEPTH
    }

    pub fn push(&mut self, submitted: Submission, purpose: T) {
        if self.is_empty() {
            self.busy_since = submitted.started();
        }
        self.queued.push_back((submitted, purpose));
    }

    fn has_finished(&self) -> Result<bool> {
        self.queued.front().map_or(Ok(false), |(submitted, _)| submitted.is_finished())
    }

    /// Takes the submissions that have finished, without waiting.
    pub fn take_finished(&mut self) -> Result<Finished<T>> {
        let mut results = Vec::new();
        while self.has_finished()?
            && let Some((submitted, purpose)) = self.queued.pop_front()
        {
            results.push((submitted.open()?, purpose));
        }
        let took = self.busy_since.elapsed();
        if !results.is_empty() {
            self.busy_since += took;
        }
        Ok(Finished { results, took })
    }

    /// Waits for the oldest submission, if there is one, and takes all that have finished.
    pub async fn next_finished(&mut self) -> Result<Finished<T>> {
        if let Some((oldest, _)) = self.queued.front() {
            oldest.wait().await?;
        }
        self.take_finished()
    }

    /// Waits until another submission may be queued, and discards the results that came in.
    pub async fn make_room(&mut self) -> Result<()> {
        if self.is_full() {
            self.next_finished().await?;
        }
        Ok(())
    }

    /// Waits for every queued submission, and discards the results.
    pub async fn finish(mut self) -> Result<()> {
        while !self.is_empty() {
            self.next_finished().await?;
        }
        Ok(())
    }
}
