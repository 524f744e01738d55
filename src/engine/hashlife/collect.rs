//! Collects garbage: marks what is still needed from the top level down, and closes the gaps.
//!
//! The work follows what is kept, since the rest is only a bit in a mark.

use super::jump::PENDING;
use crate::cells::{
    set_bits,
    tree::{Branch, HIGHEST_LEVEL, LEAF_LEVEL, Leaf, Square, Store, TILE_LEVEL},
};

/// The squares of one level that are kept.
#[derive(Default)]
struct Marks {
    words: Vec<u64>,
    /// For each word, the marks in those before it.
    earlier: Vec<u32>,
}

impl Marks {
    fn set(&mut self, number: u32) {
        self.words[number as usize / 64] |= 1 << (number % 64);
    }

    fn numbers(&self) -> impl Iterator<Item = usize> {
        self.words.iter().enumerate().flat_map(|(index, &word)| set_bits(word).map(move |bit| 64 * index + bit))
    }

    /// Returns how many there are.
    fn finish(&mut self) -> usize {
        let mut count = 0;
        for word in &self.words {
            self.earlier.push(count);
            count += word.count_ones();
        }
        count as usize
    }

    fn new_number(&self, number: u32) -> u32 {
        let (index, bit) = (number as usize / 64, 1 << (number % 64));
        match self.words.get(index) {
            Some(word) if word & bit != 0 => self.earlier[index] + (word & (bit - 1)).count_ones(),
            _ if number == PENDING => PENDING,
            _ => Branch::UNKNOWN,
        }
    }
}

/// The squares that a collection keeps.
pub struct Survivors {
    levels: Vec<Marks>,
    /// Without the slots that find them.
    pub bytes: usize,
}

impl Survivors {
    /// The roots and their parts. If it `keeps_results`, also what those become.
    pub fn mark(store: &Store, roots: &[Square], keeps_results: bool) -> Self {
        let mut levels: Vec<Marks> = (0..=HIGHEST_LEVEL).map(|_| Marks::default()).collect();
        for level in LEAF_LEVEL..=HIGHEST_LEVEL {
            levels[level as usize].words = vec![0; store.count(level).div_ceil(64)];
            levels[level as usize].set(0);
        }
        roots.iter().for_each(|root| levels[root.level as usize].set(root.number));
        let mut bytes = 0;
        for level in (TILE_LEVEL..=HIGHEST_LEVEL).rev() {
            let (lower, upper) = levels.split_at_mut(level as usize);
            for number in upper[0].numbers() {
                let branch = &store.branches(level)[number as u32];
                let results = branch.results.into_iter().filter(|&result| keeps_results && result < PENDING);
                results.chain(branch.quarters).for_each(|part| lower[level as usize - 1].set(part));
            }
            bytes += upper[0].finish() * size_of::<Branch>();
        }
        bytes += levels[LEAF_LEVEL as usize].finish() * size_of::<Leaf>();
        Self { levels, bytes }
    }

    pub fn new_number(&self, square: Square) -> u32 {
        self.levels[square.level as usize].new_number(square.number)
    }

    /// Drops all the others. A result that is among those becomes unknown.
    pub fn sweep(&self, store: &mut Store) {
        store.leaves.keep(self.levels[LEAF_LEVEL as usize].numbers(), |_| {});
        for level in TILE_LEVEL..=HIGHEST_LEVEL {
            let below = &self.levels[level as usize - 1];
            store.branches_mut(level).keep(self.levels[level as usize].numbers(), |branch| {
                branch.quarters.iter_mut().chain(&mut branch.results).for_each(|part| *part = below.new_number(*part));
            });
        }
    }
}
