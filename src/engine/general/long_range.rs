//! Steps cells by counts over a large neighbourhood, at a cost that does not follow its area.
//!
//! With the live cells before each one in its row, a run of a row is the difference of two such sums. Where
//! the ends of the runs lie on straight lines, those are summed in turn along the lines. That leaves four terms for
//! a square and eight for a diamond. Sums may wrap around, since only their differences are used.

use super::Bytes;
use crate::rule::general::{LongRange, Shape};

/// Added to a count, less the same at another offset.
struct Term {
    table: usize,
    plus: (i64, i64),
    minus: (i64, i64),
}

pub struct LongRangeKernel {
    rule: &'static LongRange,
    last_state: u8,
    /// For each table, how far its lines move right from one row to the next. `None` keeps the rows apart.
    slants: Vec<Option<i64>>,
    terms: Vec<Term>,
    has_small_counts: bool,
}

#[derive(Default)]
pub struct Scratch {
    small: Tables<u16>,
    large: Tables<u32>,
}

#[derive(Default)]
struct Tables<T> {
    tables: [Vec<T>; 2],
    before: Vec<T>,
    counts: Vec<T>,
    lives: Vec<u8>,
}

trait Count: Copy + Default + PartialOrd + From<u8> {
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn of(count: u32) -> Self;
}

macro_rules! count {
    ($type:ty) => {
        impl Count for $type {
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }

            #[inline(always)]
            fn of(count: u32) -> Self {
                count.try_into().unwrap_or(Self::MAX)
            }
        }
    };
}
count!(u16);
count!(u32);

impl LongRangeKernel {
    pub fn new(rule: &'static LongRange, states: u16) -> Self {
        let (r, term) = (rule.range, |table, plus, minus| Term { table, plus, minus });
        let (slants, terms) = match rule.shape {
            Shape::Moore => (vec![Some(0)], vec![term(0, (r + 1, r), (r + 1, -r - 1)), term(0, (-r, -r - 1), (-r, r))]),
            Shape::VonNeumann => {
                let right = [term(0, (r + 1, 0), (0, -r - 1)), term(1, (1, r), (r + 1, 0))];
                let left = [term(1, (1, -r - 1), (-r, 0)), term(0, (-r, 0), (0, r))];
                (vec![Some(1), Some(-1)], right.into_iter().chain(left).collect())
            }
            Shape::Runs(_) => {
                let runs = (-r..=r).flat_map(|dy| rule.runs(dy).into_iter().map(move |run| (dy, run)));
                (vec![None], runs.map(|(dy, run)| term(0, (run.end() + 1, dy), (*run.start(), dy))).collect())
            }
        };
        Self {
            rule,
            last_state: (states - 1) as u8,
            slants,
            terms,
            has_small_counts: (2 * r + 1).pow(2) < u16::MAX.into(),
        }
    }

    #[inline(always)]
    pub fn evolve(&self, bytes: &mut Bytes, generations: usize, scratch: &mut Scratch) {
        for done in 0..generations {
            if self.has_small_counts {
                self.step(bytes, done, &mut scratch.small);
            } else {
                self.step(bytes, done, &mut scratch.large);
            }
        }
    }

    #[inline(always)]
    fn step<T: Count>(&self, bytes: &mut Bytes, done: usize, scratch: &mut Tables<T>) {
        let (range, width) = (self.rule.range as usize, bytes.width);
        let rows = bytes.next_rows(range, done);
        let columns = bytes.columns.start.max(range)..bytes.columns.end.min(width - range);
        if rows.is_empty() || columns.is_empty() {
            return;
        }
        // A table starts with a row of zeros, and has a column for the end of a row.
        let (top, stride) = (rows.start - range, width + 8);
        self.sum_rows(&bytes.cells[top * width..(rows.end + range) * width], width, scratch);

        let Tables { tables, counts, lives, .. } = scratch;
        counts.resize(columns.len(), T::default());
        lives.resize(columns.len(), 0);
        for y in rows {
            let at = |(dx, dy): (i64, i64)| {
                ((y + 1 - top) * stride + columns.start).wrapping_add_signed((dy * stride as i64 + dx) as isize)
            };
            counts.fill(T::default());
            for Term { table, plus, minus } in &self.terms {
                let pairs = tables[*table][at(*plus)..].iter().zip(&tables[*table][at(*minus)..]);
                for (count, (&plus, &minus)) in counts.iter_mut().zip(pairs) {
                    *count = count.plus(plus.minus(minus));
                }
            }
            self.apply(&mut bytes.cells[y * width..][columns.clone()], counts, lives);
        }
    }

    #[inline(always)]
    fn sum_rows<T: Count>(&self, cells: &[u8], width: usize, Tables { tables, before, lives, .. }: &mut Tables<T>) {
        let (stride, height) = (width + 8, cells.len() / width);
        before.resize(stride, T::default());
        lives.resize(width, 0);
        for table in &mut tables[..self.slants.len()] {
            table.resize(table.len().max((height + 1) * stride + 1), T::default());
            table[..stride].fill(T::default());
        }
        for (y, row) in cells.chunks(width).enumerate() {
            for (live, &state) in lives.iter_mut().zip(row) {
                *live = u8::from(state == 1);
            }
            let mut total = T::default();
            for (sums, &eight) in before[1..].as_chunks_mut::<8>().0.iter_mut().zip(lives.as_chunks().0) {
                // Each byte of the product is the sum of those up to it.
                let within = u64::from_le_bytes(eight).wrapping_mul(0x0101_0101_0101_0101).to_le_bytes();
                for (sum, within) in sums.iter_mut().zip(within) {
                    *sum = total.plus(within.into());
                }
                total = total.plus(within[7].into());
            }
            for (table, slant) in tables.iter_mut().zip(&self.slants) {
                let (earlier, row) = table.split_at_mut((y + 1) * stride);
                let Some(slant) = *slant else {
                    row[..stride].copy_from_slice(before);
                    continue;
                };
                // A line that enters from the side starts with whatever is there, which no difference includes.
                let first = usize::from(slant > 0);
                let above = &earlier[(y * stride + first).wrapping_add_signed(-slant as isize)..];
                for (sum, (&own, &above)) in row[first..=width].iter_mut().zip(before[first..].iter().zip(above)) {
                    *sum = own.plus(above);
                }
            }
        }
    }

    #[inline(always)]
    fn apply<T: Count>(&self, cells: &mut [u8], counts: &[T], lives: &mut [u8]) {
        lives.fill(0);
        for (state, intervals) in [(0, &self.rule.birth), (1, &self.rule.survival)] {
            for interval in intervals {
                let (least, spread) = (T::of(*interval.start()), T::of(interval.end() - interval.start()));
                for ((lives, &cell), &count) in lives.iter_mut().zip(&*cells).zip(counts) {
                    *lives |= u8::from(cell == state) & u8::from(count.minus(least) <= spread);
                }
            }
        }
        for (cell, &lives) in cells.iter_mut().zip(&*lives) {
            let aged = if *cell == 0 || *cell == self.last_state { 0 } else { cell.wrapping_add(1) };
            *cell = if lives == 1 { 1 } else { aged };
        }
    }
}
