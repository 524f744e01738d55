//! The population, bounding box and digest of a set of cells. `shaders/summarise.wgsl` computes the same on the GPU.
//!
//! Each 32-bit half of the digest is a sum of hashes, one for each aligned run of 32 cells that is not empty. So the
//! digests of separate regions can be added in any order.

use std::fmt;

use super::Bitmap;
use crate::{
    Point, Rect,
    hash::{SEEDS, absorb, mix},
};

/// A 64-bit hash of the live cells' coordinates, the same on every engine and in every release.
///
/// It prints as 16 hexadecimal digits. It detects accidents, and is not cryptographic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest(#[doc(hidden)] pub [u32; 2]);

impl Digest {
    /// Adds to the digest a hash of the position and state of each cell in a state above 1. The caller must also add
    /// these cells as ordinary live cells.
    pub(crate) fn add_states(&mut self, cells: impl Iterator<Item = (Point, u8)>) {
        let mut row = (None, [0; 2]);
        for (cell, state) in cells.filter(|&(_, state)| state > 1) {
            if row.0 != Some((cell.y, cell.x >> 32)) {
                row = (Some((cell.y, cell.x >> 32)), SEEDS.map(|seed| row_key(!seed, cell.y, cell.x)));
            }
            for (sum, key) in self.0.iter_mut().zip(row.1) {
                *sum = sum.wrapping_add(term_of_run(key, cell.x as u32, state.into()));
            }
        }
    }

    #[doc(hidden)]
    pub fn to_bits(self) -> u64 {
        u64::from(self.0[0]) << 32 | u64::from(self.0[1])
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}{:08x}", self.0[0], self.0[1])
    }
}

/// The population, bounding box and digest of a universe's live cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    #[doc(hidden)]
    pub population: u64,
    #[doc(hidden)]
    pub bounds: Option<Rect>,
    #[doc(hidden)]
    pub digest: Digest,
}

impl Summary {
    /// Returns the number of live cells.
    pub fn population(&self) -> u64 {
        self.population
    }

    /// Returns the bounding box of the live cells, or `None` if there are none.
    pub fn bounds(&self) -> Option<Rect> {
        self.bounds
    }

    /// Returns the hash of the live cells.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// Summarises a bitmap whose left edge is a multiple of 64. Inlining lets it use its caller's SIMD instructions.
    #[inline(always)]
    #[doc(hidden)]
    pub fn of_bitmap(bitmap: &Bitmap) -> Self {
        let mut summary = Self::default();
        for y in bitmap.rect().rows() {
            summary.add_row(Point::new(bitmap.rect().left, y), bitmap.row(y));
        }
        if bitmap.has_states() {
            summary.digest.add_states(bitmap.live_states());
        }
        summary
    }

    /// Adds consecutive words of a row. `start.x` must be a multiple of 64, and no aligned run of 32 cells may be split
    /// between calls.
    #[inline(always)]
    pub(crate) fn add_row(&mut self, start: Point, words: &[u64]) {
        let Some((first, last)) =
            words.iter().position(|&word| word != 0).zip(words.iter().rposition(|&word| word != 0))
        else {
            return;
        };
        let left = start.x + 64 * first as i64 + i64::from(words[first].trailing_zeros());
        let right = start.x + 64 * (last as i64 + 1) - i64::from(words[last].leading_zeros());
        let mut row = Self { bounds: Some(Rect::spanning(left..right, start.y..start.y + 1)), ..Self::default() };
        let mut rest = &words[first..=last];
        for word in rest {
            row.population += u64::from(word.count_ones());
        }
        let mut column = (start.x >> 5) + 2 * first as i64;
        while !rest.is_empty() {
            // `column` is x / 32. Its high 32 bits go into the hash key that `row_key` makes, so the row is hashed in
            // stretches, with a new key wherever those bits change.
            let until_wrap = (1 << 31) - u64::from(column as u32 / 2);
            let (stretch, after) = rest.split_at(until_wrap.min(rest.len() as u64) as usize);
            for (sum, seed) in row.digest.0.iter_mut().zip(SEEDS) {
                let key = row_key(seed, start.y, column);
                *sum = sum.wrapping_add(sum_of_runs(key, column as u32, stretch));
            }
            column += 2 * stretch.len() as i64;
            rest = after;
        }
        *self = self.merged(row);
    }

    /// Combines the results for two sets of cells, which must not share an aligned run of 32 cells.
    #[inline]
    #[doc(hidden)]
    pub fn merged(self, other: Self) -> Self {
        Self {
            population: self.population + other.population,
            bounds: self.bounds.zip(other.bounds).map(|(a, b)| a.union(b)).or(self.bounds).or(other.bounds),
            digest: Digest([0, 1].map(|i| self.digest.0[i].wrapping_add(other.digest.0[i]))),
        }
    }
}

/// Returns the hash key for a row's runs of 32 cells. The key mixes a seed, the row's `y`, and the high 32 bits of
/// `column`, which is a run's x coordinate divided by 32.
#[inline(always)]
pub(super) fn row_key(seed: u32, y: i64, column: i64) -> u32 {
    mix(absorb(seed, y as u64) ^ (column >> 32) as u32)
}

/// Returns what a run of 32 cells adds to one 32-bit half of the digest. `key` comes from [`row_key`], and `column` is
/// the low 32 bits of the run's x coordinate divided by 32.
#[inline(always)]
pub(super) fn term_of_run(key: u32, column: u32, cells: u32) -> u32 {
    let term = mix(mix(key ^ column) ^ cells);
    if cells == 0 { 0 } else { term }
}

/// Sums the digest terms of consecutive runs of 32 cells. The loop has no branch, so that the compiler vectorises it.
#[inline(always)]
fn sum_of_runs(key: u32, first_column: u32, words: &[u64]) -> u32 {
    // Each 64-bit word holds two runs of 32 cells. On a big-endian CPU the right-hand run comes first in memory, so the
    // column numbers of the two runs are swapped.
    let swap = u32::from(cfg!(target_endian = "big"));
    let mut sum = 0u32;
    for (index, &cells) in bytemuck::cast_slice::<u64, u32>(words).iter().enumerate() {
        sum = sum.wrapping_add(term_of_run(key, first_column.wrapping_add(index as u32) ^ swap, cells));
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The digest splits x / 32 into high and low 32 bits. The low bits wrap around at x = 0, and every 2^37 cells.
    #[test]
    fn a_row_has_the_digest_of_its_formula_across_a_wrap() {
        let words: Vec<u64> = (0..40u32).map(|index| u64::from(mix(index)) << (index % 3 * 16)).collect();
        for left in [-1280, (1 << 37) - 64, 640] {
            let mut summary = Summary::default();
            summary.add_row(Point::new(left, -7), &words);
            let runs = words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).zip(left / 32..);
            let live: Vec<(u32, i64)> = runs.filter(|&(cells, _)| cells != 0).collect();
            let term =
                |seed, (cells, column): (u32, i64)| mix(absorb(absorb(seed, -7i64 as u64), column as u64) ^ cells);
            assert_eq!(
                summary.digest.0,
                SEEDS.map(|seed| live.iter().map(|&run| term(seed, run)).fold(0, u32::wrapping_add))
            );
        }
    }
}
