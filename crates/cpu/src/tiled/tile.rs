//! A tile of cells, which stores only its non-empty rows.

use std::{ops::Range, sync::OnceLock};

use gigalife_core::{
    Rect,
    cells::{low_bits, set_bits, tree::fold},
};

use crate::simd::{Row, Vector};

/// A tile has this many rows. With its halo it then fills 19 KiB, and so stays in the L1 cache while it is advanced by
/// several generations.
pub const TILE_HEIGHT: i64 = 256;

/// A bit set with one bit for each row of a tile.
pub type RowSet = [u64; TILE_HEIGHT as usize / 64];

/// The range from the first row that is set within `range` to just past the last.
#[inline(always)]
pub fn span_of(rows: &RowSet, range: Range<i64>) -> Option<Range<i64>> {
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
    /// Which rows are stored. All other rows are empty.
    present: RowSet,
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

    /// The stored rows, exposed for prefetching.
    pub fn memory(&self) -> &[Row] {
        &self.stored
    }

    /// Makes a buffer for the tile's new cells to be written into when it is first stepped. Copying the rows into the
    /// buffer makes the operating system map its pages now, rather than during the step.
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

    /// Iterates over the stored rows within a range, from the top, in runs of consecutive rows.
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

    /// Appends a non-empty row, which must lie below all the stored ones.
    #[inline(always)]
    pub fn push(&mut self, y: i64, row: Row) {
        self.present[y as usize / 64] |= 1 << (y % 64);
        self.stored.push(row);
    }

    /// Sets `self` to `old` with the rows from `top` on replaced by `new`. `live` says which new rows are non-empty.
    #[inline(always)]
    pub fn splice(&mut self, old: &Self, top: i64, new: &[Row], live: &RowSet) {
        let bottom = top + new.len() as i64;
        let (above, below) = (&old.stored[..old.count_above(top)], &old.stored[old.count_above(bottom)..]);
        let count = live.iter().map(|word| word.count_ones() as usize).sum::<usize>();
        self.reset(above.len() + count + below.len());
        for (index, first) in (0..TILE_HEIGHT).step_by(64).enumerate() {
            let replaced = low_bits(bottom - first) & !low_bits(top - first);
            self.present[index] = old.present[index] & !replaced | live[index];
        }
        self.stored.extend_from_slice(above);
        // The iterator `Runs` finds the runs of consecutive non-empty rows in `live`. Only their positions and lengths
        // are used, so the slice that it is given just needs the right length.
        for (y, run) in (Runs { present: live, next: top as usize, rows: &new[..count] }) {
            self.stored.extend_from_slice(&new[(y - top) as usize..][..run.len()]);
        }
        self.stored.extend_from_slice(below);
    }

    /// Sets `self` to the cells that differ between two tiles within a range of rows, reusing its memory.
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

    /// Serialises the tile: first the bit set of stored rows, and then the rows themselves.
    pub fn add_words(&self, words: &mut Vec<u64>) {
        words.reserve_exact(self.present.len() + 8 * self.stored.len());
        words.extend(self.present);
        words.extend_from_slice(bytemuck::cast_slice(&self.stored));
    }

    /// Deserialises a sequence of tiles that `add_words` wrote.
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

    /// The bounding box of the live cells, relative to the tile's top left corner with the halo included.
    pub fn bounds(&self) -> Option<Rect> {
        let columns = self.stored.iter().fold(Row::DEAD, |all, row| all.zip(row, |a, b| a | b)).live_span()?;
        Some(Rect::spanning(columns, self.span_within(0..TILE_HEIGHT)?))
    }
}

/// An iterator over runs of consecutive stored rows, each with the index of its first row.
pub struct Runs<'a> {
    present: &'a RowSet,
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
    /// The tile's rows before the universe's latest step, if that step changed them. The tile's next step reuses their
    /// memory.
    pub previous: Option<Rows>,
    /// The population and hash of the tile are cached on first use.
    population: OnceLock<u64>,
    hash: OnceLock<u64>,
}

impl Tile {
    pub fn new(rows: Rows, previous: Option<Rows>) -> Self {
        Self { rows, previous, ..Self::default() }
    }

    pub fn bytes(&self) -> usize {
        // The struct's size is doubled, since the hash map that holds the tiles keeps up to half of its slots free.
        2 * size_of::<Self>() + self.rows.bytes() + self.previous.as_ref().map_or(0, Rows::bytes)
    }

    /// Returns the tile's population, which is counted once and then cached. The counting is inlined and kept out of
    /// any closure, so that it is compiled with the SIMD instructions that the caller enables.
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

    pub fn is_population_cached(&self) -> bool {
        self.population.get().is_some()
    }

    pub fn is_hash_cached(&self) -> bool {
        self.hash.get().is_some()
    }

    /// A cached hash of the tile's cells and position.
    pub fn hash(&self, key: gigalife_core::Point) -> u64 {
        *self.hash.get_or_init(|| {
            // The hash is computed as four independent chains, so that the CPU can overlap their multiplications.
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
