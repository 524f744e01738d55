//! Advances a square by any number of generations, remembering every result on the way.
//!
//! A square of level `n` gives its middle up to 2^(n-2) generations on, in two halves. A jump of `t` uses the full
//! number wherever it fits, which leaves `t mod 2^(n-2)` as the only other number at each level. So a branch needs
//! just two results, and a change of stride loses only the second.

use std::time::Instant;

use super::step::Step;
use crate::cells::tree::{LEAF_LEVEL, Square, Store, UNKNOWN};
use crate::engine::tiled::{Logic, Row, Simd};

/// The clock is read once in this many new results.
const CLOCK_INTERVAL: u64 = 1024;

pub struct Jump<'a> {
    pub store: &'a mut Store,
    pub logic: &'a Logic,
    pub simd: Simd,
    /// Only its parity counts. It is even unless the jump is a single generation, since full results do not say.
    pub first_generation: u64,
    /// By level, for the number of generations that is short of the full one.
    pub tags: &'a [u32],
    pub deadline: Instant,
    pub most_bytes: usize,
    /// New results.
    pub work: u64,
    /// After a pause: the squares that were in hand, and their results so far. If they are kept, the same jump
    /// again goes straight to where this one stopped.
    pub in_hand: Vec<Square>,
    pub wires: Vec<Row>,
}

pub fn full_generations(level: u32) -> u64 {
    1u64.checked_shl(level - 2).unwrap_or(u64::MAX)
}

impl Jump<'_> {
    /// The middle of a square after so many generations, or `None` if the time or the memory has run out.
    #[inline(always)]
    pub fn result(&mut self, number: u32, level: u32, generations: u64) -> Option<u32> {
        let branch = &self.store.branches[number as usize];
        let is_full = generations == full_generations(level);
        match number {
            0 => Some(0),
            _ if is_full && branch.full_result != UNKNOWN => Some(branch.full_result),
            _ if !is_full && branch.short_tag == self.tags[level as usize] && branch.short_result != UNKNOWN => {
                Some(branch.short_result)
            }
            _ => self.new_result(number, level, generations),
        }
    }

    fn new_result(&mut self, number: u32, level: u32, generations: u64) -> Option<u32> {
        let quarters = self.store.branches[number as usize].quarters;
        let result = if level == LEAF_LEVEL + 1 {
            self.step_leaves(quarters, generations)
        } else {
            self.work += 1;
            let is_late = self.work.is_multiple_of(CLOCK_INTERVAL) && Instant::now() > self.deadline;
            if is_late || self.store.bytes() > self.most_bytes {
                return None;
            }
            self.step_branches(quarters, level - 1, generations)?
        };
        let branch = &mut self.store.branches[number as usize];
        if generations == full_generations(level) {
            branch.full_result = result;
        } else {
            branch.short_result = result;
            branch.short_tag = self.tags[level as usize];
        }
        Some(result)
    }

    fn step_leaves(&mut self, quarters: [u32; 4], generations: u64) -> u32 {
        let leaf = self.simd.run(Step {
            quarters: quarters.map(|number| &self.store.leaves[number as usize]),
            first_generation: self.first_generation,
            generations,
            logic: self.logic,
            wires: &mut self.wires,
        });
        self.store.leaf(&leaf)
    }

    /// The middle of four squares of one level, as it is now.
    fn middle(&mut self, quarters: [u32; 4], level: u32) -> u32 {
        if level == LEAF_LEVEL {
            return if quarters == [0; 4] { 0 } else { self.step_leaves(quarters, 0) };
        }
        let [nw, ne, sw, se] = quarters.map(|number| self.store.branches[number as usize].quarters);
        self.store.branch([nw[3], ne[2], sw[1], se[0]], level)
    }

    /// `level` is that of the four quarters.
    fn step_branches(&mut self, [nw, ne, sw, se]: [u32; 4], level: u32, generations: u64) -> Option<u32> {
        let [a, b, c, d] = [nw, ne, sw, se].map(|number| self.store.branches[number as usize].quarters);
        let between = [
            [a[1], b[0], a[3], b[2]],
            [a[2], a[3], c[0], c[1]],
            [a[3], b[2], c[1], d[0]],
            [b[2], b[3], d[0], d[1]],
            [c[1], d[0], c[3], d[2]],
        ];
        let [north, west, centre, east, south] = self.store.branches_of(between, level);
        let nine = [nw, north, ne, west, centre, east, sw, south, se];
        let first_half = generations.min(full_generations(level));
        let Some(r) = self.results(nine, level, first_half) else { return self.pause(&nine, level) };

        let corners =
            [[r[0], r[1], r[3], r[4]], [r[1], r[2], r[4], r[5]], [r[3], r[4], r[6], r[7]], [r[4], r[5], r[7], r[8]]];
        let middles = if generations == first_half {
            corners.map(|quarters| self.middle(quarters, level - 1))
        } else {
            let four = self.store.branches_of(corners, level);
            let Some(middles) = self.results(four, level, generations - first_half) else {
                return self.pause(&[&nine[..], &four].concat(), level);
            };
            middles
        };
        Some(self.store.branch(middles, level))
    }

    #[inline(always)]
    fn results<const N: usize>(&mut self, mut numbers: [u32; N], level: u32, generations: u64) -> Option<[u32; N]> {
        for number in &mut numbers {
            *number = self.result(*number, level, generations)?;
        }
        Some(numbers)
    }

    #[cold]
    fn pause(&mut self, numbers: &[u32], level: u32) -> Option<u32> {
        for &number in numbers {
            let branch = &self.store.branches[number as usize];
            let results = [branch.full_result, branch.short_result].into_iter().filter(|&result| result != UNKNOWN);
            self.in_hand.extend(results.map(|number| Square { number, level: level - 1 }));
            self.in_hand.push(Square { number, level });
        }
        None
    }
}
