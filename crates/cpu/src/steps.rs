//! A request to advance, and an engine's reports of its progress.

use std::time::Duration;

use gigalife_core::{Digest, Rect};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Steps {
    pub from: u64,
    pub to: u64,
    /// The cells are counted at each multiple of this many generations, up to and including `to`.
    pub count_every: Option<u64>,
    pub detail: Detail,
}

/// What to count besides the population.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Detail {
    /// Count births and deaths. They are measured against the previous generation, so the engine takes the last
    /// generation before each count as a step of its own.
    pub changes: bool,
    pub bounds: bool,
    /// Also compute the digest, a hash of the live cells. An engine ignores this unless it [supports
    /// that](super::Stepper::counts_digests) during a run.
    pub digest: bool,
    /// Count only cells in odd states as alive, as LifeHistory does. Otherwise every state but 0 is alive.
    pub only_odd: bool,
}

impl Detail {
    pub fn is_plain(self) -> bool {
        self == Self::default()
    }
}

impl Steps {
    /// The next generation at which an engine that advances several generations at a time must stop: the next one to be
    /// counted, or else the final one. If births and deaths are counted, it first stops one generation before a count.
    pub fn next_stop(&self) -> u64 {
        let next_count = self.count_every.map(|every| self.from.saturating_add(every - self.from % every));
        match next_count.filter(|&next| next <= self.to) {
            Some(next) if self.detail.changes && next - self.from > 1 => next - 1,
            next => next.unwrap_or(self.to),
        }
    }

    pub fn wants_count_at(&self, generation: u64) -> bool {
        self.count_every.is_some_and(|every| generation.is_multiple_of(every))
    }
}

/// The count of one generation. Fields that [`Detail`] did not ask for are 0 or `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Count {
    pub generation: u64,
    pub population: u128,
    pub births: u128,
    pub deaths: u128,
    pub bounds: Option<Rect>,
    pub digest: Option<Digest>,
    /// The total time that had been spent stepping when this count arrived. Engines do not set this field: the code
    /// that drives them fills it in.
    pub stepping_time: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The engine has more work to do, and should be polled again.
    Working,
    /// The device's queue is full. Polling is of no use until the device finishes a submission.
    Blocked,
    /// Nothing is queued, and the cells are at the generation reported.
    Idle,
}

pub struct Progress {
    /// The last generation that is known to be finished.
    pub generation: u64,
    /// The generation at which the engine would stop, if it were cancelled now.
    pub queued: u64,
    /// The counts that have come in since the last poll, in order.
    pub counts: Vec<Count>,
    pub status: Status,
}

#[cfg(test)]
mod tests {
    use super::{Detail, Steps};

    #[test]
    fn passes_stop_at_counts_and_at_the_end() {
        let stop = |from, to, count_every| Steps { from, to, count_every, ..Steps::default() }.next_stop();
        assert_eq!([stop(0, 99, None), stop(0, 99, Some(10)), stop(13, 99, Some(10))], [99, 10, 20]);
        assert_eq!([stop(90, 99, Some(10)), stop(u64::MAX - 1, u64::MAX, Some(1 << 63))], [99, u64::MAX]);
    }

    #[test]
    fn a_single_generation_leads_to_a_count_of_changes() {
        let detail = Detail { changes: true, ..Detail::default() };
        let stop = |from, to| Steps { from, to, count_every: Some(10), detail }.next_stop();
        assert_eq!([stop(0, 99), stop(9, 99), stop(10, 20), stop(90, 99), stop(90, 95)], [9, 10, 19, 99, 95]);
    }
}
