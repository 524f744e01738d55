//! Every square that is known, each held once.
//!
//! A square is a number: of a leaf at [`LEAF_LEVEL`], and of a branch above that. 0 is empty at any level.

use super::{
    leaf::{LEAF_LEVEL, Leaf},
    table::{Index, fold},
};
use crate::memory::{self, prefetch};

/// A result that has not been worked out.
pub const UNKNOWN: u32 = u32::MAX;

/// Numbers have 32 bits, and the indexes need room beyond their count.
const MOST_SQUARES: usize = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Square {
    pub number: u32,
    /// Its side is 2 to this power.
    pub level: u32,
}

#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Branch {
    /// North-west, north-east, south-west and south-east.
    pub quarters: [u32; 4],
    level: u32,
    /// Its middle after a quarter as many generations as it is wide. That stays true whatever the stride.
    pub full_result: u32,
    /// Its middle after fewer generations, and a tag for how many.
    pub short_result: u32,
    pub short_tag: u32,
}

const EMPTY: Branch = Branch { quarters: [0; 4], level: 0, full_result: 0, short_result: UNKNOWN, short_tag: 0 };

pub struct Store {
    pub leaves: Vec<Leaf>,
    pub branches: Vec<Branch>,
    leaf_index: Index,
    branch_index: Index,
}

#[inline(always)]
fn hash_of_branch([nw, ne, sw, se]: [u32; 4], level: u32) -> u32 {
    let pair = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
    fold(fold(pair(nw, ne), pair(sw, se)), level.into()) as u32
}

#[inline(always)]
fn hash_of_leaf(leaf: &Leaf) -> u32 {
    // Each pair of words has its own constant, so that moving cells changes the sum.
    let pairs = leaf.words().as_chunks::<2>().0.iter().zip(1u64..);
    let terms = pairs.map(|(&[a, b], place)| fold(a ^ place.wrapping_mul(0x2545_f491_4f6c_dd1d), b));
    fold(terms.fold(0, u64::wrapping_add), 0) as u32
}

impl Default for Store {
    fn default() -> Self {
        let (leaf_index, branch_index) = (Index::for_count(0), Index::for_count(0));
        Self { leaves: vec![Leaf::EMPTY], branches: vec![EMPTY], leaf_index, branch_index }
    }
}

impl Store {
    pub fn bytes(&self) -> usize {
        if self.leaves.len().max(self.branches.len()) > MOST_SQUARES {
            return usize::MAX;
        }
        size_of_val(&self.leaves[..])
            + size_of_val(&self.branches[..])
            + self.leaf_index.bytes()
            + self.branch_index.bytes()
    }

    #[inline]
    pub fn leaf(&mut self, leaf: &Leaf) -> u32 {
        if *leaf == Leaf::EMPTY {
            return 0;
        }
        let new = self.leaves.len() as u32;
        let number = self.leaf_index.find_or_add(hash_of_leaf(leaf), new, |known| self.leaves[known as usize] == *leaf);
        if number == new {
            push(&mut self.leaves, *leaf);
        }
        number
    }

    #[inline]
    pub fn branch(&mut self, quarters: [u32; 4], level: u32) -> u32 {
        self.branches_of([quarters], level)[0]
    }

    /// Several of one level, whose lookups wait for memory together.
    #[inline(always)]
    pub fn branches_of<const N: usize>(&mut self, all: [[u32; 4]; N], level: u32) -> [u32; N] {
        let mut numbers = [0; N];
        let hashes = all.map(|quarters| hash_of_branch(quarters, level));
        hashes.iter().for_each(|&hash| self.branch_index.prefetch(hash));
        hashes.iter().for_each(|&hash| prefetch(&self.branches[self.branch_index.guess(hash) as usize]));
        for index in (0..N).filter(|&index| all[index] != [0; 4]) {
            let (quarters, new) = (all[index], self.branches.len() as u32);
            let is_wanted = |known: u32| {
                let branch = &self.branches[known as usize];
                branch.quarters == quarters && branch.level == level
            };
            numbers[index] = self.branch_index.find_or_add(hashes[index], new, is_wanted);
            if numbers[index] == new {
                push(&mut self.branches, Branch { quarters, level, full_result: UNKNOWN, ..EMPTY });
            }
        }
        numbers
    }

    /// Of a branch.
    pub fn quarters(&self, square: Square) -> [Square; 4] {
        self.branches[square.number as usize].quarters.map(|number| Square { number, level: square.level - 1 })
    }

    /// Drops every square that `roots` do not hold, and renumbers the rest and the roots. If it `keeps_results`, it
    /// also keeps what those squares become.
    pub fn collect(&mut self, roots: &mut [Square], keeps_results: bool) {
        // Each is first UNKNOWN or 0, for dropped or kept, and then the new number.
        let mut leaves = vec![UNKNOWN; self.leaves.len()];
        let mut branches = vec![UNKNOWN; self.branches.len()];
        (leaves[0], branches[0]) = (0, 0);
        let mut unvisited = roots.to_vec();
        while let Some(square) = unvisited.pop() {
            if square.level == LEAF_LEVEL {
                leaves[square.number as usize] = 0;
            } else if std::mem::replace(&mut branches[square.number as usize], 0) == UNKNOWN {
                let branch = &self.branches[square.number as usize];
                let results =
                    [branch.full_result, branch.short_result].into_iter().filter(|&it| keeps_results && it != UNKNOWN);
                unvisited
                    .extend(results.chain(branch.quarters).map(|number| Square { number, level: square.level - 1 }));
            }
        }
        compact(&mut self.leaves, &mut leaves);
        compact(&mut self.branches, &mut branches);
        let renumbered = |number: u32, level: u32| {
            let numbers = if level == LEAF_LEVEL { &leaves } else { &branches };
            numbers.get(number as usize).copied().unwrap_or(UNKNOWN)
        };
        roots.iter_mut().for_each(|root| root.number = renumbered(root.number, root.level));

        // The old indexes go before the new ones are made.
        (self.leaf_index, self.branch_index) = (Index::for_count(0), Index::for_count(0));
        self.leaf_index = Index::for_count(self.leaves.len());
        self.branch_index = Index::for_count(self.branches.len());
        for (leaf, number) in self.leaves.iter().zip(0..).skip(1) {
            self.leaf_index.find_or_add(hash_of_leaf(leaf), number, |_| false);
        }
        for (branch, number) in self.branches.iter_mut().zip(0..).skip(1) {
            for part in branch.quarters.iter_mut().chain([&mut branch.full_result, &mut branch.short_result]) {
                *part = renumbered(*part, branch.level - 1);
            }
            self.branch_index.find_or_add(hash_of_branch(branch.quarters, branch.level), number, |_| false);
        }
    }
}

#[inline(always)]
fn push<T: Copy>(items: &mut Vec<T>, item: T) {
    if items.len() == items.capacity() {
        let mut larger = memory::table_with_capacity(2 * items.len());
        larger.extend_from_slice(items);
        *items = larger;
    }
    items.push(item);
}

/// Moves the kept items to the front, and writes where each went.
fn compact<T: Copy>(items: &mut Vec<T>, numbers: &mut [u32]) {
    let mut kept = 0;
    for (old, number) in numbers.iter_mut().enumerate().filter(|(_, number)| **number != UNKNOWN) {
        items[kept] = items[old];
        *number = kept as u32;
        kept += 1;
    }
    items.truncate(kept);
}
