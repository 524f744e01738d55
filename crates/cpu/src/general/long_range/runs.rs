//! Counts neighbours over any shape of neighbourhood, by splitting the shape into horizontal runs.
//!
//! Given prefix sums along each row, the count of one run is the difference of two sums. A diamond has a shortcut,
//! because the ends of its runs lie on four diagonal lines. Its prefix sums are summed again along the diagonals, so
//! that each line takes two lookups, and the whole diamond eight.

use std::ops::Range;

use gigalife_core::{
    cells::LOWEST_BITS,
    rule::general::{LongRange, Shape},
};

use super::{Terms, count::Count};
use crate::general::Aligned;

/// One term of a neighbour count: the value in a table of prefix sums at the offset `plus` from the cell, minus the
/// value at the offset `minus`.
struct Term {
    table: usize,
    plus: (i64, i64),
    minus: (i64, i64),
}

/// Counts neighbours from tables of prefix sums. A table has an extra row of zeros on top, and an extra column.
pub struct Runs {
    /// Each table holds prefix sums along rows, which for a diamond neighbourhood are summed again along diagonals.
    /// This gives each table's diagonal direction as the change in x per row, or `None` if the table is not summed
    /// again.
    slants: Vec<Option<i64>>,
    terms: Vec<Term>,
}

#[derive(Default)]
pub struct Scratch {
    /// Two buffers for the prefix sums of one row's live cells. The sums in `within` restart every eight cells, and are
    /// used to compute those in `before`, which run along the whole row.
    within: Aligned,
    before: Aligned,
    tables: [Aligned; 2],
}

impl Runs {
    pub fn new(rule: &LongRange) -> Self {
        let (r, term) = (rule.range, |table, plus, minus| Term { table, plus, minus });
        if rule.shape == Shape::VonNeumann {
            let right = [term(0, (r + 1, 0), (0, -r - 1)), term(1, (1, r), (r + 1, 0))];
            let left = [term(1, (1, -r - 1), (-r, 0)), term(0, (-r, 0), (0, r))];
            return Self { slants: vec![Some(1), Some(-1)], terms: right.into_iter().chain(left).collect() };
        }
        let runs = (-r..=r).flat_map(|dy| rule.runs(dy).into_iter().map(move |run| (dy, run)));
        Self {
            slants: vec![None],
            terms: runs.map(|(dy, run)| term(0, (run.end() + 1, dy), (*run.start(), dy))).collect(),
        }
    }

    /// Fills the tables of prefix sums. `cells` starts as many rows above the first row to be stepped as the rule's
    /// range.
    #[inline(always)]
    pub fn begin<T: Count>(&self, cells: &[u8], width: usize, scratch: &mut Scratch) {
        let stride = width + 8;
        let (within, before) = (scratch.within.first::<u8>(width), scratch.before.zeroed::<T>(stride));
        for table in &mut scratch.tables[..self.slants.len()] {
            table.zeroed::<T>(stride);
        }
        for (y, row) in cells.chunks(width).enumerate() {
            for (within, &state) in within.iter_mut().zip(row) {
                *within = u8::from(state == 1);
            }
            // Multiplying by 0x0101…01 turns eight bytes into their prefix sums.
            for eight in within.as_chunks_mut().0 {
                *eight = u64::from_le_bytes(*eight).wrapping_mul(LOWEST_BITS).to_le_bytes();
            }
            let mut total = T::default();
            for (sums, within) in before[1..].as_chunks_mut::<8>().0.iter_mut().zip(within.as_chunks::<8>().0) {
                for (sum, &within) in sums.iter_mut().zip(within) {
                    *sum = total.plus(within.into());
                }
                total = total.plus(within[7].into());
            }
            for (table, slant) in scratch.tables.iter_mut().zip(&self.slants) {
                let (earlier, row) = table.first::<T>((y + 2) * stride).split_at_mut((y + 1) * stride);
                let Some(slant) = *slant else {
                    row.copy_from_slice(before);
                    continue;
                };
                // Each entry adds the entry diagonally above it. Where a diagonal enters from the side of the table, it
                // starts from a stale value in the buffer. That is harmless, since a neighbour count uses only the
                // difference between two entries on the same diagonal.
                let first = usize::from(slant > 0);
                let above = &earlier[(y * stride + first).wrapping_add_signed(-slant as isize)..];
                for (sum, (&own, &above)) in row[first..=width].iter_mut().zip(before[first..].iter().zip(above)) {
                    *sum = own.plus(above);
                }
            }
        }
    }

    /// Computes the neighbour counts for one chunk of rows.
    #[inline(always)]
    pub fn count<T: Count>(
        &self,
        width: usize,
        range: usize,
        rows: Range<usize>,
        scratch: &Scratch,
        counts: &mut Aligned,
    ) -> Terms {
        let (stride, counts) = (width + 8, counts.zeroed::<T>(rows.len() * width));
        let tables = scratch.tables.each_ref().map(Aligned::all::<T>);
        for (counts, y) in counts.chunks_mut(width).zip(rows) {
            let at = |(dx, dy): (i64, i64)| {
                ((y + range + 1) * stride + range).wrapping_add_signed((dy * stride as i64 + dx) as isize)
            };
            for Term { table, plus, minus } in &self.terms {
                let pairs = tables[*table][at(*plus)..].iter().zip(&tables[*table][at(*minus)..]);
                for (count, (&plus, &minus)) in counts[range..width - range].iter_mut().zip(pairs) {
                    *count = count.plus(plus.minus(minus));
                }
            }
        }
        Terms { start: 0, per_count: 1 }
    }
}
