//! A request to advance, and the news of it.

#[derive(Clone, Copy, Debug)]
pub struct Steps {
    pub from: u64,
    pub to: u64,
    /// The population is wanted at each multiple of this on the way, up to and including `to`.
    pub count_every: Option<u64>,
}

impl Steps {
    /// The next generation at which a pass has to end.
    pub fn next_stop(&self) -> u64 {
        let next_count = self.count_every.map(|every| self.from.saturating_add(every - self.from % every));
        next_count.map_or(self.to, |next| next.min(self.to))
    }

    pub fn wants_count_at(&self, generation: u64) -> bool {
        self.count_every.is_some_and(|every| generation.is_multiple_of(every))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count {
    pub generation: u64,
    pub population: u128,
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
    use super::Steps;

    #[test]
    fn passes_stop_at_counts_and_at_the_end() {
        let stop = |from, to, count_every| Steps { from, to, count_every }.next_stop();
        assert_eq!([stop(0, 99, None), stop(0, 99, Some(10)), stop(13, 99, Some(10))], [99, 10, 20]);
        assert_eq!([stop(90, 99, Some(10)), stop(u64::MAX - 1, u64::MAX, Some(1 << 63))], [99, u64::MAX]);
    }
}
