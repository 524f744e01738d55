//! A tile's cells, of which only the rows that hold any are stored.

use std::{ops::Range, sync::OnceLock};

use gigalife_core::{
    Rect,
    cells::{low_bits, set_bits},
};

use crate::simd::{Row, Vector};

/// With its halo, a tile fills 19 KiB: it stays in the first-level cache for a whole pass.
pub const TILE_HEIGHT: i64 = 256;

/// A bit for each row of a tile.
pub type Presence = [u64; TILE_HEIGHT as usize / 64];

/// From the first row that is set within a range to just past the last.
#[inline(always)]
pub fn span_of(rows: &Presence, range: Range<i64>) -> Option<Range<i64>> {
    let (mut start, mut end) = (i64::MAX, 0);
    for (&word, first) in rows.iter().zip((0..).step_by(64)) {
        let rows = word & low_bits(range.end - first) & !low_bits(range.start - first);
        if rows != 0 {
            (start, end) = (start.min(first + i64::from(rows.trailing_zeros())), first + i64::from(rows.ilog2()) + 1);
        }
    }
    (end > 0).then_some(start..end)
}

#[derive(Default)]
pub struct Rows {
    /// The rows that are stored.
    present: Presence,
    stored: Vec<Row>,
}

impl Rows {
    pub const EMPTY: Self = Self { present: [0; _], stored: Vec::new() };

    pub fn is_empty(&self) -> bool {
        self.stored.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.stored.capacity() * size_of::<Row>()
    }

    /// For prefetching.
    pub fn memory(&self) -> &[Row] {
        &self.stored
    }

    /// A copy, which gives the first pass memory to write to that is mapped already.
    pub fn spare(&self) -> Self {
        let mut spare = Self::default();
        spare.reset(self.stored.len());
        spare.stored.extend_from_slice(&self.stored);
        Self { present: self.present, ..spare }
    }

    /// How many rows are stored above `y`.
    #[inline(always)]
    pub fn count_above(&self, y: i64) -> usize {
        self.present.iter().zip(0..).map(|(word, index)| (word & low_bits(y - 64 * index)).count_ones() as usize).sum()
    }

    #[inline(always)]
    pub fn stored_within(&self, range: Range<i64>) -> &[Row] {
        &self.stored[self.count_above(range.start)..self.count_above(range.end)]
    }

    /// The stored rows within a range, from the top, in runs that have no gap.
    #[inline(always)]
    pub fn runs(&self, range: Range<i64>) -> Runs<'_> {
        Runs { present: &self.present, next: range.start as usize, rows: self.stored_within(range) }
    }

    pub fn within(&self, range: Range<i64>) -> impl Iterator<Item = (i64, &Row)> {
        self.runs(range).flat_map(|(top, rows)| (top..).zip(rows))
    }

    #[inline(always)]
    pub fn span_within(&self, range: Range<i64>) -> Option<Range<i64>> {
        span_of(&self.present, range)
    }

    /// Empties the tile, and makes room for `count` rows and little more.
    #[inline(always)]
    pub fn reset(&mut self, count: usize) {
        self.present = Default::default();
        self.stored.clear();
        if !(count..=2 * count + 8).contains(&self.stored.capacity()) {
            self.stored = Vec::with_capacity(count.next_multiple_of(if count > 32 { 32 } else { 4 }));
        }
    }

    /// Adds a row that is not dead, below all the others.
    #[inline(always)]
    pub fn push(&mut self, y: i64, row: Row) {
        self.present[y as usize / 64] |= 1 << (y % 64);
        self.stored.push(row);
    }

    /// Becomes `old` with the rows from `top` on replaced by `new`, of which those in `live` are not dead.
    #[inline(always)]
    pub fn splice(&mut self, old: &Self, top: i64, new: &[Row], live: &Presence) {
        let bottom = top + new.len() as i64;
        let (above, below) = (&old.stored[..old.count_above(top)], &old.stored[old.count_above(bottom)..]);
        let count = live.iter().map(|word| word.count_ones() as usize).sum::<usize>();
        self.reset(above.len() + count + below.len());
        for (index, first) in (0..TILE_HEIGHT).step_by(64).enumerate() {
            let replaced = low_bits(bottom - first) & !low_bits(top - first);
            self.present[index] = old.present[index] & !replaced | live[index];
        }
        self.stored.extend_from_slice(above);
        // Only the runs' places matter here, so any rows of the right number will do.
        for (y, run) in (Runs { present: live, next: top as usize, rows: &new[..count] }) {
            self.stored.extend_from_slice(&new[(y - top) as usize..][..run.len()]);
        }
        self.stored.extend_from_slice(below);
    }

    /// Becomes the cells that differ between two tiles, within a range of rows. It keeps its memory.
    #[inline(always)]
    pub fn set_to_difference<V: Vector>(&mut self, a: &Self, b: &Self, range: Range<i64>) {
        let (mut a_rows, mut b_rows) = (a.stored_within(range.clone()).iter(), b.stored_within(range.clone()).iter());
        self.stored.clear();
        self.stored.reserve(a_rows.len().max(b_rows.len()));
        for (index, first) in (0..TILE_HEIGHT).step_by(64).enumerate() {
            let wanted = low_bits(range.end - first) & !low_bits(range.start - first);
            let (in_a, in_b, mut present) = (a.present[index], b.present[index], 0);
            for bit in set_bits((in_a | in_b) & wanted) {
                let a_row = if in_a >> bit & 1 == 1 { a_rows.next() } else { None };
                let b_row = if in_b >> bit & 1 == 1 { b_rows.next() } else { None };
                let difference = V::load(a_row.unwrap_or(&Row::DEAD)) ^ V::load(b_row.unwrap_or(&Row::DEAD));
                if !difference.is_dead() {
                    present |= 1 << bit;
                    self.stored.push(difference.store());
                }
            }
            self.present[index] = present;
        }
    }

    /// Adds which rows are stored, and then those.
    pub fn add_words(&self, words: &mut Vec<u64>) {
        words.reserve_exact(self.present.len() + 8 * self.stored.len());
        words.extend(self.present);
        words.extend_from_slice(bytemuck::cast_slice(&self.stored));
    }

    /// All that were added to these words.
    pub fn all_from_words(mut words: &[u64]) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let (present, rest) = words.split_first_chunk()?;
            let mut rows = Self { present: *present, stored: Vec::new() };
            let (stored, rest) = rest.split_at(8 * rows.count_above(TILE_HEIGHT));
            words = rest;
            rows.reset(stored.len() / 8);
            rows.present = *present;
            rows.stored.extend(stored.as_chunks().0.iter().copied().map(Row));
            Some(rows)
        })
    }

    /// Relative to the first cell of the first row, halo included.
    pub fn bounds(&self) -> Option<Rect> {
        let columns = self.stored.iter().fold(Row::DEAD, |all, row| all.zip(row, |a, b| a | b)).live_span()?;
        Some(Rect::spanning(columns, self.span_within(0..TILE_HEIGHT)?))
    }
}

/// Gives each run with the number of its first row.
pub struct Runs<'a> {
    present: &'a Presence,
    next: usize,
    rows: &'a [Row],
}

impl<'a> Iterator for Runs<'a> {
    type Item = (i64, &'a [Row]);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.rows.is_empty() {
            return None;
        }
        while self.present[self.next / 64] >> (self.next % 64) == 0 {
            self.next = (self.next / 64 + 1) * 64;
        }
        let ahead = self.present[self.next / 64] >> (self.next % 64);
        let top = self.next + ahead.trailing_zeros() as usize;
        let length = ((ahead >> ahead.trailing_zeros()).trailing_ones() as usize).min(self.rows.len());
        let (run, rest) = self.rows.split_at(length);
        (self.next, self.rows) = (top + length, rest);
        Some((top as i64, run))
    }
}

#[derive(Default)]
pub struct Tile {
    pub rows: Rows,
    /// The rows before the last pass, if it changed them. Their memory serves the next pass.
    pub previous: Option<Rows>,
    /// Of `rows`, once asked for.
    population: OnceLock<u64>,
    hash: OnceLock<u64>,
}

impl Tile {
    pub fn new(rows: Rows, previous: Option<Rows>) -> Self {
        Self { rows, previous, ..Self::default() }
    }

    pub fn bytes(&self) -> usize {
        // The map keeps up to half of its slots free.
        2 * size_of::<Self>() + self.rows.bytes() + self.previous.as_ref().map_or(0, Rows::bytes)
    }

    /// It is inlined, and uses no closure, so as to count with its caller's instruction set.
    #[inline(always)]
    pub fn population(&self) -> u64 {
        if let Some(&known) = self.population.get() {
            return known;
        }
        let mut population = 0;
        for row in &self.rows.stored {
            population += u64::from(row.population());
        }
        *self.population.get_or_init(|| population)
    }

    pub fn knows_population(&self) -> bool {
        self.population.get().is_some()
    }

    pub fn knows_hash(&self) -> bool {
        self.hash.get().is_some()
    }

    /// Of the cells and the tile's own key.
    pub fn hash(&self, key: gigalife_core::Point) -> u64 {
        // Both halves of the product are kept, so that every bit reaches every other.
        let fold = |a: u64, b: u64| {
            let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xd1b5_4a32_d192_ed03);
            product as u64 ^ (product >> 64) as u64
        };
        *self.hash.get_or_init(|| {
            // Four independent chains keep the multiplier busy.
            let mut chains = self.rows.present.map(|word| fold(word, 0));
            for row in &self.rows.stored {
                for (chain, pair) in chains.iter_mut().zip(row.0.as_chunks::<2>().0) {
                    *chain = fold(*chain ^ pair[0], pair[1]);
                }
            }
            chains.into_iter().chain([key.x as u64, key.y as u64, 0]).fold(0, fold)
        })
    }
}
