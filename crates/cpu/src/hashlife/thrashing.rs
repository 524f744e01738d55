//! Detects when too little memory makes HashLife recompute the same results over and over.
//!
//! A collection forgets results, and recomputing one also recomputes all that it depends on. When the pattern only just
//! fits, that cost multiplies from level to level, and a run of seconds would take days. A chaotic pattern fills the
//! store just as often, but with new squares, so the test is the work done per distinct result.

use std::collections::BTreeSet;

use gigalife_core::cells::tree::{HIGHEST_LEVEL, Item, Leaf, STACKED, Store, TILE_LEVEL, fold};

use super::jump::PENDING;

/// A run is stopped once it has computed each distinct result this many times on average.
pub const MAX_REPEATS: u64 = 32;

/// A run is never stopped for repeating itself before it has computed this many results, which takes under a second.
const MIN_WORK: u64 = 1 << 20;

/// The number of distinct results is estimated, to within about 6%, from this many of their smallest hashes.
const KEPT_HASHES: usize = 256;

#[derive(Default)]
pub struct ThrashDetector {
    min_hashes: BTreeSet<u64>,
    /// How many results had been computed when the store first reached its limit.
    work_before: Option<u64>,
}

impl ThrashDetector {
    /// Records the memoised results in a full store just before garbage collection, and returns whether the run keeps
    /// recomputing the same ones. `work` is the number of results computed so far.
    pub fn is_thrashing(&mut self, store: &Store, work: u64) -> bool {
        self.record_results(store);
        let work = work - *self.work_before.get_or_insert(work);
        work > MIN_WORK && work as f64 > MAX_REPEATS as f64 * self.distinct_results()
    }

    /// Records each result by a hash of its square's cells, since a square that is freed and rebuilt gets a new number.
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

    /// Estimates the number of distinct results: the more there are, the closer together the smallest hashes lie.
    fn distinct_results(&self) -> f64 {
        match self.min_hashes.last() {
            Some(&last) if self.min_hashes.len() == KEPT_HASHES => KEPT_HASHES as f64 * u64::MAX as f64 / last as f64,
            _ => self.min_hashes.len() as f64,
        }
    }
}
