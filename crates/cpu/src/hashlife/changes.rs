//! Counts the births and deaths between two quadtrees, memoised for each pair of squares that differ.

use gigalife_core::cells::tree::{LEAF_LEVEL, Square, Store};
use rustc_hash::FxHashMap;

pub struct Changes<'a> {
    store: &'a Store,
    only_odd: bool,
    known: FxHashMap<[Square; 2], [u128; 2]>,
}

impl<'a> Changes<'a> {
    pub fn new(store: &'a Store, only_odd: bool) -> Self {
        Self { store, only_odd, known: FxHashMap::default() }
    }

    /// Returns the births and the deaths from `before` to `now`, two squares of the same level.
    pub fn between(&mut self, now: Square, before: Square) -> [u128; 2] {
        if now == before {
            return [0; 2];
        }
        if let Some(&known) = self.known.get(&[now, before]) {
            return known;
        }
        let mut sums = [0; 2];
        let mut add = |[births, deaths]: [u128; 2]| sums = [sums[0] + births, sums[1] + deaths];
        let store = self.store;
        if now.level == LEAF_LEVEL {
            let live = |leaf: Square| {
                store.differing(if self.only_odd { store.stack(leaf.number).0[0] } else { leaf.number }, 0)
            };
            for (now, before) in live(now).words().iter().zip(live(before).words()) {
                add([now & !before, before & !now].map(|cells| cells.count_ones().into()));
            }
        } else {
            for (now, before) in store.quarters(now).into_iter().zip(store.quarters(before)) {
                add(self.between(now, before));
            }
        }
        self.known.insert([now, before], sums);
        sums
    }
}
