//! HashLife's garbage collector. It marks the reachable squares from the top level down, and compacts the tables.
//!
//! The cost is in proportion to what survives, since a dead square is only a zero bit in a bit set.

use gigalife_core::cells::{
    set_bits,
    tree::{Branch, HIGHEST_LEVEL, LEAF_LEVEL, Leaf, STACKED, Square, Stack, Store, TILE_LEVEL},
};

use super::jump::PENDING;

/// A bit set of the squares of one level that survive a collection.
#[derive(Default)]
struct SurvivorSet {
    words: Vec<u64>,
    /// For each word of the bit set, the number of bits set in all earlier words. A surviving node's new index is the
    /// number of survivors before it, which this makes quick to find.
    earlier: Vec<u32>,
}

impl SurvivorSet {
    fn set(&mut self, number: u32) {
        self.words[number as usize / 64] |= 1 << (number % 64);
    }

    fn numbers(&self) -> impl Iterator<Item = usize> {
        self.words.iter().enumerate().flat_map(|(index, &word)| set_bits(word).map(move |bit| 64 * index + bit))
    }

    /// Prepares to renumber the nodes that survive garbage collection, by counting the survivors before each word of
    /// the bit set. Returns how many survivors there are.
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

/// The squares that survive a garbage collection.
pub struct Survivors {
    /// For each level of the quadtree, the set of nodes that survive garbage collection. Multi-state leaves are
    /// numbered separately from two-state ones, so their set is at the index `STACKS`, which no level uses.
    levels: Vec<SurvivorSet>,
    /// The memory that the survivors need, not counting the hash tables' slots.
    pub bytes: usize,
}

const STACKS: usize = LEAF_LEVEL as usize - 1;

/// Returns which of the garbage collector's bit sets holds a node's mark, and the node's index in that set.
fn place_of(Square { number, level }: Square) -> (usize, u32) {
    let is_stack = level == LEAF_LEVEL && number & STACKED != 0 && number < PENDING;
    if is_stack { (STACKS, number - STACKED) } else { (level as usize, number) }
}

impl Survivors {
    /// Marks the roots and all their descendants. With `keeps_results`, their memoised results are kept too.
    pub fn mark(store: &Store, roots: &[Square], keeps_results: bool) -> Self {
        let mut levels: Vec<SurvivorSet> = (0..=HIGHEST_LEVEL).map(|_| SurvivorSet::default()).collect();
        let counts = (LEAF_LEVEL..=HIGHEST_LEVEL).map(|level| store.count(level));
        for (marks, count) in levels[STACKS..].iter_mut().zip([store.stacks.items().len()].into_iter().chain(counts)) {
            marks.words = vec![0; count.div_ceil(64)];
            marks.set(0);
        }
        roots.iter().map(|&root| place_of(root)).for_each(|(place, number)| levels[place].set(number));
        let mut bytes = 0;
        for level in (TILE_LEVEL..=HIGHEST_LEVEL).rev() {
            let (lower, upper) = levels.split_at_mut(level as usize);
            for number in upper[0].numbers() {
                let branch = &store.branches(level)[number as u32];
                let results = branch.results.into_iter().filter(|&result| keeps_results && result < PENDING);
                let places = results.chain(branch.quarters).map(|number| place_of(Square { number, level: level - 1 }));
                places.for_each(|(place, number)| lower[place].set(number));
            }
            bytes += upper[0].finish() * size_of::<Branch>();
        }
        let (stacks, leaves) = levels[STACKS..].split_at_mut(1);
        stacks[0].numbers().flat_map(|number| store.stacks[number as u32].0).for_each(|leaf| leaves[0].set(leaf));
        bytes += stacks[0].finish() * size_of::<Stack>();
        bytes += levels[LEAF_LEVEL as usize].finish() * size_of::<Leaf>();
        Self { levels, bytes }
    }

    pub fn new_number(&self, square: Square) -> u32 {
        let (place, number) = place_of(square);
        // The number of a multi-state leaf carries the flag bit `STACKED`, which is put back here. A freed node gets
        // the number `Branch::UNKNOWN`, which has every bit set, so the flag does not change it.
        self.levels[place].new_number(number) | if place == STACKS { STACKED } else { 0 }
    }

    /// Frees every unmarked square, and renumbers the rest. A memoised result that was freed becomes unknown.
    pub fn sweep(&self, store: &mut Store) {
        store.leaves.keep(self.levels[LEAF_LEVEL as usize].numbers(), |_| {});
        let renumber = |number: &mut u32, level: u32| *number = self.new_number(Square { number: *number, level });
        store.stacks.keep(self.levels[STACKS].numbers(), |stack| {
            stack.0.iter_mut().for_each(|leaf| renumber(leaf, LEAF_LEVEL))
        });
        for level in TILE_LEVEL..=HIGHEST_LEVEL {
            store.branches_mut(level).keep(self.levels[level as usize].numbers(), |branch| {
                branch.quarters.iter_mut().chain(&mut branch.results).for_each(|part| renumber(part, level - 1));
            });
        }
    }
}
