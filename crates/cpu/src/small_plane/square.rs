//! A tile's cells, in the middle of a square of 64×64 that has room for its halo.

use std::ops::Range;

use gigalife_core::{
    Point, Rect,
    cells::{low_bits, set_bits},
};

use super::DEPTH;
use crate::simd::{Row, Vector};

const HALO: usize = DEPTH as usize;

/// The side of a tile, without its halo.
pub const SIDE: i64 = 64 - 2 * HALO as i64;

/// A tile is stored in the middle of a 64×64 square. This range gives the rows and columns of the square that are the
/// tile's own cells, rather than its halo.
pub const OWN: Range<usize> = HALO..64 - HALO;
const OWN_BITS: u64 = (u64::MAX >> (2 * HALO)) << HALO;

/// The offsets of the 3×3 tiles centred on a tile, in reading order.
pub const ALL_AROUND: [(i64, i64); 9] = [(-1, -1), (0, -1), (1, -1), (-1, 0), (0, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];
pub const MIDDLE: usize = 4;

/// A tile's cells in the middle of a 64×64 square, with the halo around them left empty. Row `y` is word `y / 8` of
/// `Row` number `y % 8`. Each SIMD lane thus holds a strip of eight consecutive rows, and the eight strips are stepped
/// side by side.
#[derive(Clone, Copy)]
pub struct Square(pub [Row; 8]);

impl Square {
    pub const EMPTY: Self = Self([Row::DEAD; 8]);
    pub const OWN: Self = Self([Row([0, OWN_BITS, OWN_BITS, OWN_BITS, OWN_BITS, OWN_BITS, OWN_BITS, 0]); 8]);

    /// A mask of the tile's own cells and the inner half of its halo. Half way through a tile's [`DEPTH`](super::DEPTH)
    /// generations, only these cells can still affect the result.
    pub const NEAR: Self = {
        let bits = (u64::MAX >> HALO) << (HALO / 2);
        let (early, late) =
            (Row([0, bits, bits, bits, bits, bits, bits, bits]), Row([bits, bits, bits, bits, bits, bits, bits, 0]));
        Self([early, early, early, early, late, late, late, late])
    };

    pub fn from_rows(row: impl Fn(usize) -> u64) -> Self {
        let mut square = Self::EMPTY;
        OWN.for_each(|y| *square.row_mut(y) = row(y) & OWN_BITS);
        square
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> u64 {
        self.0[y % 8].0[y / 8 % 8]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, y: usize) -> &mut u64 {
        &mut self.0[y % 8].0[y / 8 % 8]
    }

    #[inline(always)]
    pub fn zip(&self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        let mut square = *self;
        for (row, other) in square.0.iter_mut().zip(&other.0) {
            for (word, other) in row.0.iter_mut().zip(other.0) {
                *word = combine(*word, other);
            }
        }
        square
    }

    /// The square's 64 rows form eight strips of eight rows. This returns, for each strip, a bit mask of the columns
    /// that hold a live cell.
    #[inline(always)]
    pub fn columns_by_strip(&self) -> [u64; 8] {
        let mut columns = [0; 8];
        for row in &self.0 {
            for (strip, word) in columns.iter_mut().zip(row.0) {
                *strip |= word;
            }
        }
        columns
    }

    pub fn is_empty(&self) -> bool {
        self.columns_by_strip() == [0; 8]
    }

    pub fn population(&self) -> u32 {
        self.0.iter().map(Row::population).sum()
    }

    /// Counts the live cells. Carry-save adders first combine the rows, which halves the number of words that need a
    /// popcount.
    #[inline(always)]
    pub fn population_with<V: Vector>(&self) -> u32 {
        let rows = &self.0;
        let (a, a_twos) = V::sum(V::load(&rows[0]), V::load(&rows[1]), V::load(&rows[2]));
        let (b, b_twos) = V::sum(V::load(&rows[3]), V::load(&rows[4]), V::load(&rows[5]));
        let (ones, c_twos) = V::sum(a, b, V::load(&rows[6]));
        let (twos, fours) = V::sum(a_twos, b_twos, c_twos);
        rows[7].population()
            + ones.store().population()
            + 2 * twos.store().population()
            + 4 * fours.store().population()
    }

    /// Returns the non-empty rows that a rectangle crosses, masked to its columns. `corner` is the square's position.
    #[inline]
    fn rows_in(&self, corner: Point, rect: Rect) -> impl Iterator<Item = (i64, u64)> {
        let rect = rect.moved(-corner.x, -corner.y);
        let columns = low_bits(rect.right) & !low_bits(rect.left);
        // Most queried rectangles hold no live cell, so whole strips of eight rows are ruled out before any row is
        // read.
        let strips = self.columns_by_strip().map(|strip| strip & columns);
        let occupied = if strips == [0; 8] { 0..0 } else { bounds_of_strips(strips).rows() };
        let rows = rect.top.max(occupied.start)..rect.bottom.min(occupied.end);
        rows.map(move |y| (y, self.row(y as usize) & columns)).filter(|&(_, word)| word != 0)
    }

    pub fn population_in(&self, corner: Point, rect: Rect) -> u32 {
        self.rows_in(corner, rect).map(|(_, word)| word.count_ones()).sum()
    }

    /// Adds the cells inside a rectangle to a list.
    pub fn list(&self, corner: Point, rect: Rect, cells: &mut Vec<Point>) {
        for (y, word) in self.rows_in(corner, rect) {
            cells.extend(set_bits(word).map(|x| corner.moved(x as i64, y)));
        }
    }

    /// Returns one bit for each tile of the 3×3 block centred on this one. A bit is set if that tile or its halo
    /// contains one of this tile's live cells.
    #[inline(always)]
    pub fn tiles_that_see_it(&self) -> u16 {
        tiles_that_see_strips(self.columns_by_strip())
    }
}

#[inline(always)]
pub fn tiles_that_see_strips([_, top, a, b, c, d, bottom, _]: [u64; 8]) -> u16 {
    across(top) | across(top | a | b | c | d | bottom) << 3 | across(bottom) << 6
}

/// Returns a box around a square's cells, exact in its columns and rounded to strips of eight rows. There must be a
/// cell.
#[inline(always)]
pub fn bounds_of_strips(strips: [u64; 8]) -> Rect {
    let columns = strips.iter().fold(0, |all, strip| all | strip);
    let rows = strips.iter().rev().fold(0u64, |rows, &strip| rows << 8 | if strip == 0 { 0 } else { 0xff });
    let span = |bits: u64| i64::from(bits.trailing_zeros())..64 - i64::from(bits.leading_zeros());
    Rect::spanning(span(columns), span(rows))
}

/// Returns a bit for each of the 3×3 surrounding tiles that has the cell at (`x`, `y`) in itself or its halo.
#[inline]
pub fn tiles_that_see(x: usize, y: usize) -> u16 {
    let row = across(1 << x);
    (row * u16::from(y < 2 * HALO)) | row << 3 | (row * u16::from(y >= SIDE as usize)) << 6
}

/// Returns three bits, for the tile to the left, this tile and the tile to the right. A bit is set if that tile or its
/// halo covers any of `columns`, which is a bit mask of this tile's columns.
#[inline(always)]
fn across(columns: u64) -> u16 {
    u16::from(columns << SIDE != 0) | u16::from(columns != 0) << 1 | u16::from(columns >> SIDE != 0) << 2
}
