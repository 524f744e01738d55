//! Detects when too little memory makes HashLife recompute the same results over and over.
//!
//! A collection forgets results, and recomputing one also recomputes all that it depends on. When the pattern only just
//! fits, that cost multiplies from level to level, and a run of seconds would take days. A chaotic pattern fills the
//! store just as often, but with new squares, so the test is the work done per distinct result.

use std::collections::BTreeSet;

use gigalife_core::cells::tree::{HIGHEST_LEVEL, Item, Leaf, STACKED, Store, TILE_LEVEL, fold};

use super::jump::PENDING;

/// HashLife fails for lack of memory once it has computed each distinct result this many times on average, because
/// garbage collection keeps discarding results that are needed again.
pub const MAX_REPEATS: u64 = 32;

/// HashLife does not fail for recomputing the same results until it has computed at least this many, which takes under
/// a second.
const MIN_WORK: u64 = 1 << 20;

/// To detect that HashLife keeps recomputing the same results, the number of distinct ones is estimated from the
/// smallest of their hashes. Keeping this many hashes makes the estimate accurate to about 6%.
const KEPT_HASHES: usize = 256;

#[derive(Default)]
pub struct ThrashDetector {
    min_hashes: BTreeSet<u64>,
    /// How many node results HashLife had computed when its nodes first reached the memory limit.
    work_before: Option<u64>,
}

impl ThrashDetector {
    /// Returns whether HashLife keeps recomputing the same results because memory is too short to keep them. Call it
    /// when memory is full, just before garbage collection, so that it can record the memoised results. `work` is the
    /// number of results computed so far.
    pub fn is_thrashing(&mut self, store: &Store, work: u64) -> bool {
        self.record_results(store);
        let work = work - *self.work_before.get_or_insert(work);
        work > MIN_WORK && work as f64 > MAX_REPEATS as f64 * self.distinct_results()
    }

    /// Records a hash for each memoised HashLife result, so that distinct results can be counted. The hash is of the
    /// node's cells rather than its index, since a node that is freed and rebuilt gets a new index.
    fn record_results(&mut self, store: &Store) {
        let of_four = |[a, b, c, d]: [u64; 4]| fold(fold(a, b).wrapping_add(1), fold(c, d));
        let mut below: Vec<u64> = store.leaves.items().iter().map(Leaf::hash).collect();
        let of_stack = |leaves: [u32; 8]| leaves.iter().fold(0, |hash, &leaf| fold(hash, below[leaf as usize]));
        let stacks: Vec<u64> = store.stacks.items().iter().map(|stack| of_stack(stack.0)).collect();
        for level in TILE_LEVEL..=HIGHEST_LEVEL {
            let hash_of = |number: u32| match number.checked_sub(STACKED) {
                Some(stack) => stacks[stack as usize],
                None => below[number as usize],
            };
            let branches = store.branches(level).items();
            let hashes: Vec<u64> = branches.iter().map(|branch| of_four(branch.quarters.map(hash_of))).collect();
            for (branch, &hash) in branches.iter().zip(&hashes) {
                for (result, jump) in branch.results.into_iter().zip([0, branch.short_jump]) {
                    if result < PENDING {
                        self.record(fold(hash, jump));
                    }
                }
            }
            below = hashes;
        }
    }

    fn record(&mut self, hash: u64) {
        let is_full = self.min_hashes.len() == KEPT_HASHES;
        let is_among_smallest = !is_full || self.min_hashes.last() > Some(&hash);
        if is_among_smallest && self.min_hashes.insert(hash) && is_full {
            self.min_hashes.pop_last();
        }
    }

    /// Estimates how many distinct results have been computed, from the smallest of their hashes. The more results
    /// there are, the closer together those hashes lie.
    fn distinct_results(&self) -> f64 {
        match self.min_hashes.last() {
            Some(&last) if self.min_hashes.len() == KEPT_HASHES => KEPT_HASHES as f64 * u64::MAX as f64 / last as f64,
            _ => self.min_hashes.len() as f64,
        }
    }
}
