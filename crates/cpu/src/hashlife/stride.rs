//! Chooses the length of HashLife's next jump. Long jumps are faster, but a run can stop or save only between jumps.

use std::time::Duration;

const FIRST: u64 = 16;
const LONGEST: u64 = 1 << 62;

/// HashLife advances in jumps of many generations. After a jump that took less than `QUICK`, the next is four times as
/// long. After one that took more than `SLOW`, the next is half as long, unless the longer of the last two jumps ran
/// clearly more generations per second.
const QUICK: Duration = Duration::from_millis(20);
const SLOW: Duration = Duration::from_secs(2);

/// An advance is abandoned for shorter ones once it has taken this many times as long as the previous advance, or as
/// `SLOW` if that is longer. Such a delay suggests that the pattern turned chaotic early in those generations.
const TIMEOUT_FACTOR: u32 = 5;

#[derive(Clone, Copy, Default)]
struct Timing {
    generations: u64,
    took: Duration,
}

impl Timing {
    fn rate(self) -> f64 {
        self.generations as f64 / self.took.as_secs_f64()
    }
}

pub struct Stride {
    /// The number of generations that HashLife currently advances at a time, which is a power of two.
    length: u64,
    last: Timing,
}

impl Default for Stride {
    fn default() -> Self {
        Self { length: FIRST, last: Timing::default() }
    }
}

impl Stride {
    /// Returns how many generations to advance next, at most `limit`. The advance ends on a multiple of the current
    /// length, a power of two, so that advances of different lengths pass through the same generations and share
    /// memoised results.
    pub fn next(&self, generation: u64, limit: u64) -> u64 {
        if limit <= self.length { limit } else { self.length - generation % self.length }
    }

    /// Records that HashLife advanced by `generations` in the time `took`, and adapts the length of the next advance.
    /// The length grows only if the caller's `limit` would have allowed more generations.
    pub fn record(&mut self, generations: u64, limit: u64, took: Duration) {
        let (last, this) = (self.last, Timing { generations, took });
        self.last = this;
        let [shorter, longer] = if generations < last.generations { [this, last] } else { [last, this] };
        let longer_is_faster = longer.generations > shorter.generations && longer.rate() > 1.25 * shorter.rate();
        // After a slow advance, the next is half as many generations, but never fewer than `FIRST`. If even `FIRST`
        // generations are slow, longer advances are tried, since HashLife may take no more time over them.
        if took > SLOW && generations > FIRST && !longer_is_faster {
            self.length = (generations.next_power_of_two() / 2).max(FIRST);
        } else if limit > generations {
            self.length = self.length.saturating_mul(if took < QUICK { 4 } else { 2 }).min(LONGEST);
        }
    }

    /// Returns whether to abandon an unfinished advance by `generations`, because the time `spent` on it is far longer
    /// than the previous one took. If so, the next advance is made much shorter.
    pub fn gives_up(&mut self, generations: u64, spent: Duration) -> bool {
        let gives_up = generations > FIRST && spent > TIMEOUT_FACTOR * self.last.took.max(SLOW);
        if gives_up {
            self.length = (generations.next_power_of_two() / 16).max(FIRST);
        }
        gives_up
    }

    /// Makes the next jump shorter than `generations`, which must be at least 2.
    pub fn stay_below(&mut self, generations: u64) {
        self.length = generations.next_power_of_two() / 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Simulates 40 jumps whose time is given by `seconds`, and returns their lengths.
    fn jumps(seconds: impl Fn(u64) -> f64) -> Vec<u64> {
        let (mut stride, mut generation) = (Stride::default(), 0);
        let jump = |_| {
            let generations = stride.next(generation, u64::MAX);
            stride.record(generations, u64::MAX, Duration::from_secs_f64(seconds(generations)));
            generation += generations;
            generations
        };
        (0..40).map(jump).collect()
    }

    #[test]
    fn jumps_stay_within_seconds_where_time_follows_length() {
        let lengths = jumps(|generations| generations as f64 / 1000.0);
        assert!(lengths[20..].iter().all(|length| (1024..=4096).contains(length)), "{lengths:?}");
    }

    #[test]
    fn jumps_grow_where_a_short_one_is_just_as_slow() {
        assert!(jumps(|_| 5.0)[39] > 1 << 30);
    }

    #[test]
    fn a_jump_is_given_up_only_if_it_is_long_and_far_slower_than_the_last() {
        let mut stride = Stride::default();
        stride.record(1 << 20, 1 << 20, Duration::from_secs(4));
        let (slow, endless) = (Duration::from_secs(19), Duration::from_secs(21));
        assert!(!stride.gives_up(1 << 21, slow) && !stride.gives_up(16, endless) && stride.gives_up(1 << 21, endless));
        assert_eq!(stride.next(0, u64::MAX), 1 << 17);
    }
}
