//! A request to advance, and the news of it.

use gigalife_core::Rect;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Steps {
    pub from: u64,
    pub to: u64,
    /// A count is wanted at each multiple of this on the way, up to and including `to`.
    pub count_every: Option<u64>,
    pub detail: Detail,
}

/// What a count has besides the population.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Detail {
    /// Births and deaths. The pass that leads to a count is then of one generation, and they are what it changed.
    pub changes: bool,
    pub bounds: bool,
    /// Only the cells in odd states are alive, as under LifeHistory. Otherwise all are that are not in state 0.
    pub only_odd: bool,
}

impl Detail {
    pub fn is_plain(self) -> bool {
        self == Self::default()
    }
}

impl Steps {
    /// The next generation at which a pass has to end.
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

/// What its [`Detail`] did not ask for is 0 or `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Count {
    pub generation: u64,
    pub population: u128,
    pub births: u128,
    pub deaths: u128,
    pub bounds: Option<Rect>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// There is more to do: poll again.
    Working,
    /// The device has all the work that it should. Polling is of no use until it finishes some.
    Blocked,
    /// Nothing is queued, and the cells are of the generation given.
    Idle,
}

pub struct Progress {
    /// The last generation that is known to be finished.
    pub generation: u64,
    /// The generation at which the engine would stop, if it were cancelled now.
    pub queued: u64,
    /// Those that have come in since the last poll, in order.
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
