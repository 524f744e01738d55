//! A boolean function of the 3×3 neighbourhood.

use std::ops::{BitAnd, BitOr, BitXor, Not};

// A neighbourhood's index has a bit for each cell, in reading order from the highest, as in MAP rules.
pub const NW: usize = 256;
pub const N: usize = 128;
pub const NE: usize = 64;
pub const W: usize = 32;
pub const CENTRE: usize = 16;
pub const E: usize = 8;
pub const SW: usize = 4;
pub const S: usize = 2;
pub const SE: usize = 1;
pub const ALL: usize = 511;
pub const MOORE: usize = ALL - CENTRE;
pub const HEXAGONAL: usize = MOORE - NE - SW;
pub const VON_NEUMANN: usize = N + W + E + S;

/// Returns the offsets of the nine cells of a neighbourhood, in reading order.
pub fn cells() -> impl Iterator<Item = (i64, i64)> {
    (0..9).map(|cell| (cell % 3 - 1, cell / 3 - 1))
}

/// Returns the bit that the cell at this offset has in a neighbourhood's index.
pub fn bit(dx: i64, dy: i64) -> usize {
    1 << (4 - 3 * dy - dx)
}

/// A truth table with one bit for each of the 512 neighbourhoods.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Table([u64; 8]);

impl Table {
    pub const NEVER: Self = Self([0; 8]);

    pub fn constant(value: bool) -> Self {
        Self([if value { u64::MAX } else { 0 }; 8])
    }

    pub fn from_fn(mut value: impl FnMut(usize) -> bool) -> Self {
        let mut words = [0; 8];
        for index in 0..=ALL {
            words[index / 64] |= u64::from(value(index)) << (index % 64);
        }
        Self(words)
    }

    pub fn get(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    /// Looks up the neighbourhood whose cells `is_alive` gives by their offsets.
    pub fn of_cells(&self, is_alive: impl Fn(i64, i64) -> bool) -> bool {
        self.get(cells().fold(0, |index, (dx, dy)| 2 * index + usize::from(is_alive(dx, dy))))
    }

    /// Returns the table of Wolfram's one-dimensional rule with this number. A dead cell follows the three cells above
    /// it, and live cells never die, so successive generations of the rule are drawn as successive rows.
    pub fn wolfram(number: u8) -> Self {
        Self::from_fn(|index| index & CENTRE != 0 || number >> (index / NE) & 1 == 1)
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn is_never(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// Returns the set of neighbourhoods in which the table has this value.
    pub fn equal_to(self, value: bool) -> Self {
        self ^ Self::constant(!value)
    }

    /// Returns a neighbourhood in which the table is true, chosen by `seed`. There must be at least one.
    pub fn sample(&self, seed: usize) -> usize {
        let words_set: u8 = (0..8).map(|word| u8::from(self.0[word] != 0) << word).sum();
        let first_word = seed / 64 % 8;
        let word = (first_word + words_set.rotate_right(first_word as u32).trailing_zeros() as usize) % 8;
        let first_bit = seed % 64;
        let bit = (first_bit + self.0[word].rotate_right(first_bit as u32).trailing_zeros() as usize) % 64;
        64 * word + bit
    }

    pub fn of_inverted_cells(&self) -> Self {
        Self::from_fn(|index| self.get(ALL - index))
    }

    /// Returns the birth and survival counts as bit sets, if the table depends only on the count of `neighbours`.
    pub fn counts(&self, neighbours: usize) -> Option<[u32; 2]> {
        let mut sets = [0; 2];
        let slot = |index: usize| (usize::from(index & CENTRE != 0), (index & neighbours).count_ones());
        for (state, count) in (0..=ALL).filter(|&index| self.get(index)).map(slot) {
            sets[state] |= 1 << count;
        }
        let counted = Self::from_fn(|index| sets[slot(index).0] >> slot(index).1 & 1 == 1);
        (counted == *self).then_some(sets)
    }

    /// Returns the smallest of the von Neumann, hexagonal and Moore neighbourhoods that holds every cell that the table
    /// depends on. A table that depends on no neighbour gets Moore's.
    pub fn neighbours(&self) -> usize {
        let suffices = |cells: usize| *self == Self::from_fn(|index| self.get(index & (cells | CENTRE)));
        [VON_NEUMANN, HEXAGONAL].into_iter().find(|&cells| suffices(cells) && !suffices(0)).unwrap_or(MOORE)
    }

    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|i| combine(self.0[i], other.0[i])))
    }
}

impl BitAnd for Table {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }
}

impl BitOr for Table {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

impl BitXor for Table {
    type Output = Self;
    fn bitxor(self, other: Self) -> Self {
        self.zip(other, |a, b| a ^ b)
    }
}

impl Not for Table {
    type Output = Self;
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}
