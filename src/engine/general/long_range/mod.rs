//! Steps cells by counts over a large neighbourhood, at a cost that does not follow its area.

mod count;
mod runs;
mod square;

use std::ops::{Range, RangeInclusive};

use count::Count;
use runs::Runs;

use super::Bytes;
use crate::rule::general::{LongRange, Shape};

/// The rows that are counted at a time. As one long row they make long loops, and still fit in the cache.
const CHUNK_ROWS: usize = 8;

/// The cells that go through the rule together, in registers.
const BLOCK: usize = 64;

pub struct LongRangeKernel {
    rule: &'static LongRange,
    last_state: u8,
    /// For any shape but the square.
    runs: Option<Runs>,
}

#[derive(Default)]
pub struct Scratch {
    /// 1 for each cell in state 1, as the generation begins.
    seen: Vec<u8>,
    within: Vec<u8>,
    small: Buffers<u8>,
    medium: Buffers<u16>,
    large: Buffers<u32>,
}

#[derive(Default)]
struct Buffers<T> {
    /// For each cell of a chunk, and a little more. A count is the sum of some of them, from the cell's own on.
    /// Those within the range of a side are nonsense.
    counts: Vec<T>,
    spare: [Vec<T>; 3],
}

impl LongRangeKernel {
    pub fn new(rule: &'static LongRange, states: u16) -> Self {
        Self { rule, last_state: (states - 1) as u8, runs: (rule.shape != Shape::Moore).then(|| Runs::new(rule)) }
    }

    #[inline(always)]
    pub fn evolve(&self, bytes: &mut Bytes, generations: usize, scratch: &mut Scratch) {
        let (Scratch { seen, within, small, medium, large }, range) = (scratch, self.rule.range as usize);
        for done in 0..generations {
            let rows = bytes.next_rows(range, done);
            if rows.is_empty() {
                return;
            }
            let cells = &bytes.cells[(rows.start - range) * bytes.width..(rows.end + range) * bytes.width];
            seen.resize(cells.len(), 0);
            for (seen, &state) in seen.iter_mut().zip(cells) {
                *seen = u8::from(state == 1);
            }
            // No count reaches the highest value of its type, which stands for any beyond.
            match (2 * range + 1).pow(2) {
                ..255 => self.step(bytes, rows, seen, within, small),
                255..65535 => self.step(bytes, rows, seen, within, medium),
                _ => self.step(bytes, rows, seen, within, large),
            }
        }
    }

    /// `seen` starts a range above the rows.
    #[inline(always)]
    fn step<T: Count>(
        &self,
        bytes: &mut Bytes,
        rows: Range<usize>,
        seen: &[u8],
        within: &mut Vec<u8>,
        buffers: &mut Buffers<T>,
    ) {
        let (range, width) = (self.rule.range as usize, bytes.width);
        match &self.runs {
            None => square::begin(seen, width, range, buffers),
            Some(runs) => runs.begin(seen, width, within, buffers),
        }
        for (cells, first) in bytes.cells[rows.start * width..rows.end * width]
            .chunks_mut(CHUNK_ROWS * width)
            .zip((0..).step_by(CHUNK_ROWS))
        {
            let chunk = first..first + cells.len() / width;
            buffers.counts.resize(cells.len() + BLOCK, T::default());
            let terms = match &self.runs {
                None => square::count(seen, width, range, chunk, buffers),
                Some(runs) => runs.count(width, range, chunk, buffers),
            };
            for (cells, at) in cells.as_chunks_mut().0.iter_mut().zip((0..).step_by(BLOCK)) {
                let terms = &buffers.counts[at..at + BLOCK + terms - 1];
                if bytes.skips && is_empty(cells, terms) {
                    continue;
                }
                let mut counts = [T::default(); BLOCK];
                for term in terms.array_windows::<BLOCK>() {
                    for cell in 0..BLOCK {
                        counts[cell] = counts[cell].plus(term[cell]);
                    }
                }
                self.apply(cells, &counts);
            }
            if bytes.has_walls {
                for row in cells.chunks_mut(width) {
                    row[..bytes.columns.start].fill(0);
                    row[bytes.columns.end..].fill(0);
                }
            }
        }
    }

    #[inline(always)]
    fn apply<T: Count>(&self, cells: &mut [u8; BLOCK], counts: &[T; BLOCK]) {
        let (before, born, survives) =
            (*cells, is_among(counts, &self.rule.birth), is_among(counts, &self.rule.survival));
        for cell in 0..BLOCK {
            let state = before[cell];
            let aged = state.wrapping_add(1) & mask(state != 0) & mask(state != self.last_state);
            let lives = born[cell] & mask(state == 0) | survives[cell] & mask(state == 1);
            cells[cell] = lives & 1 | !lives & aged;
        }
    }
}

/// Whether a block has no cells and no neighbours. There are fewer than two blocks of terms.
#[inline(always)]
fn is_empty<T: Count>(cells: &[u8; BLOCK], terms: &[T]) -> bool {
    let (first, last, mut any) = (&terms[..BLOCK], &terms[terms.len() - BLOCK..], T::default());
    for cell in 0..BLOCK {
        any = any | first[cell] | last[cell] | cells[cell].into();
    }
    any == T::default()
}

#[inline(always)]
fn mask(condition: bool) -> u8 {
    u8::from(condition).wrapping_neg()
}

/// A mask for each count.
#[inline(always)]
fn is_among<T: Count>(counts: &[T; BLOCK], intervals: &[RangeInclusive<u32>]) -> [u8; BLOCK] {
    let mut masks = [0; BLOCK];
    for interval in intervals {
        let least = T::of(*interval.start());
        let spread = T::of(*interval.end()).minus(least);
        for cell in 0..BLOCK {
            masks[cell] |= mask(counts[cell].minus(least) <= spread);
        }
    }
    masks
}
