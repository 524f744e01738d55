//! Notices when too little memory makes HashLife do the same work over and over.
//!
//! A collection forgets results, and one that is needed again has to be worked out again, with all that it rests on.
//! When the pattern only just fits, that multiplies from level to level, and a run of seconds would take days. Chaos
//! fills the store just as often, but with new squares. So the sign is the work for each distinct result.

use std::collections::BTreeSet;

use gigalife_core::cells::tree::{HIGHEST_LEVEL, Item, Leaf, STACKED, Store, TILE_LEVEL, fold};

use super::jump::PENDING;

/// A run is hopeless if it has worked out the average result this many times.
pub const MOST_REPEATS: u64 = 32;

/// So many results take under a second. A run that needs no more is left to finish, however wasteful.
const LEAST_WORK: u64 = 1 << 20;

/// The number of distinct results is estimated from this many of their least hashes, to within about 6%.
const KEPT_HASHES: usize = 256;

#[derive(Default)]
pub struct Repeats {
    least_hashes: BTreeSet<u64>,
    /// The results that had been worked out when the store first reached its limit.
    work_before: Option<u64>,
}

impl Repeats {
    /// Takes note of the results in a store that has reached its limit, and is about to be collected. `work` is how
    /// many results have ever been worked out. Says whether the run is hopeless.
    pub fn is_hopeless(&mut self, store: &Store, work: u64) -> bool {
        self.note_results(store);
        let work = work - *self.work_before.get_or_insert(work);
        work > LEAST_WORK && work as f64 > MOST_REPEATS as f64 * self.distinct_results()
    }

    /// A square's number changes when it is collected and made again, so it is known by a hash of its cells.
    fn note_results(&mut self, store: &Store) {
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
                        self.note(fold(hash, jump));
                    }
                }
            }
            below = hashes;
        }
    }

    fn note(&mut self, hash: u64) {
        let is_full = self.least_hashes.len() == KEPT_HASHES;
        let is_among_least = !is_full || self.least_hashes.last() > Some(&hash);
        if is_among_least && self.least_hashes.insert(hash) && is_full {
            self.least_hashes.pop_last();
        }
    }

    /// The more distinct hashes there have been, the closer the least of them lie together.
    fn distinct_results(&self) -> f64 {
        match self.least_hashes.last() {
            Some(&last) if self.least_hashes.len() == KEPT_HASHES => KEPT_HASHES as f64 * u64::MAX as f64 / last as f64,
            _ => self.least_hashes.len() as f64,
        }
    }
}
