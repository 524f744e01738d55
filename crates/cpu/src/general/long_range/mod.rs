//! Steps Larger than Life and HROT rules, with a byte for each cell. Counting a square or diamond neighbourhood takes
//! the same time at any range, while other shapes take time for each horizontal run of neighbours. A tile comes with a
//! halo of 24 cells, so it advances up to 24 ÷ range generations at a time.

mod count;
mod runs;
mod square;

use std::ops::{Range, RangeInclusive};

use count::Count;
use gigalife_core::rule::general::{LongRange, Shape};
use runs::Runs;

use super::{Aligned, ByteWindow};

/// Neighbours are counted for this many rows at a time, treated as one long row. The loops are then long enough to
/// vectorise well, and their data still fits in the CPU cache.
const CHUNK_ROWS: usize = 8;

/// The birth and survival conditions are tested for this many cells at once, in SIMD registers.
const BLOCK: usize = 64;

pub struct LongRangeKernel {
    range: usize,
    /// The birth and survival counts for even generations, and for odd ones.
    intervals: [BirthSurvival; 2],
    last_state: u8,
    /// The counter for a neighbourhood that is not a square. It is `None` for a square, which has its own faster code.
    runs: Option<Runs>,
}

#[derive(Default)]
pub struct Scratch {
    square: square::Scratch,
    runs: runs::Scratch,
    /// The partial sums that add up to the neighbour counts. The code for square neighbourhoods and the code for other
    /// shapes both write to this one buffer, because the compiler then keeps the final counts in registers.
    terms: Aligned,
}

/// Says where, in a buffer of partial sums, to find those that add up to each cell's neighbour count. The count is
/// meaningless for a cell whose neighbourhood extends past the left or right side of the cells being stepped.
struct Terms {
    /// The index, in the buffer of partial sums, of the first sum for the first cell. The sums for each later cell
    /// start one index further on.
    start: usize,
    /// How many consecutive partial sums must be added to get one cell's neighbour count.
    per_count: usize,
}

/// The neighbour counts at which a cell is born, and those at which it survives.
struct BirthSurvival {
    birth: Vec<Interval>,
    survival: Vec<Interval>,
}

/// The neighbour counts from `least` to `least + spread`, inclusive.
struct Interval {
    least: u32,
    spread: u32,
}

impl LongRangeKernel {
    pub fn new(rule: &LongRange, states: u16) -> Self {
        let range = rule.range as usize;
        // Intervals are clipped to the largest possible count, so that they fit the counts' integer type.
        let most = (2 * range as u32 + 1).pow(2);
        let intervals = |intervals: &[RangeInclusive<u32>]| {
            let reached = intervals.iter().filter(|counts| *counts.start() <= most);
            reached
                .map(|counts| Interval { least: *counts.start(), spread: most.min(*counts.end()) - counts.start() })
                .collect()
        };
        Self {
            range,
            intervals: [0, 1]
                .map(|parity| rule.at(parity))
                .map(|rule| BirthSurvival { birth: intervals(&rule.birth), survival: intervals(&rule.survival) }),
            last_state: (states - 1) as u8,
            runs: (rule.shape != Shape::Moore).then(|| Runs::new(rule)),
        }
    }

    #[inline(always)]
    pub fn evolve(&self, bytes: &mut ByteWindow, first: u64, generations: usize, scratch: &mut Scratch) {
        let range = self.range;
        for done in 0..generations {
            let rows = bytes.next_rows(range, done);
            if rows.is_empty() {
                return;
            }
            let intervals = &self.intervals[(first % 2) as usize ^ (done % 2)];
            match (2 * range + 1).pow(2) {
                ..=255 => self.step::<u8>(intervals, bytes, rows, scratch),
                256..=65535 => self.step::<u16>(intervals, bytes, rows, scratch),
                _ => self.step::<u32>(intervals, bytes, rows, scratch),
            }
        }
    }

    #[inline(always)]
    fn step<T: Count>(
        &self,
        intervals: &BirthSurvival,
        bytes: &mut ByteWindow,
        rows: Range<usize>,
        scratch: &mut Scratch,
    ) {
        let (range, width) = (self.range, bytes.width);
        let needed = &mut bytes.cells[(rows.start - range) * width..(rows.end + range) * width];
        match &self.runs {
            None => square::begin::<T>(needed, width, range, &mut scratch.square),
            Some(runs) => runs.begin::<T>(needed, width, &mut scratch.runs),
        }
        for first in (0..rows.len()).step_by(CHUNK_ROWS) {
            let chunk = first..rows.len().min(first + CHUNK_ROWS);
            let Terms { start, per_count } = match &self.runs {
                None => {
                    square::count::<T>(needed, width, range, chunk.clone(), &mut scratch.square, &mut scratch.terms)
                }
                Some(runs) => runs.count::<T>(width, range, chunk.clone(), &scratch.runs, &mut scratch.terms),
            };
            let terms = &scratch.terms.all::<T>()[start..];
            let cells = &mut needed[(chunk.start + range) * width..(chunk.end + range) * width];
            for (cells, at) in cells.as_chunks_mut().0.iter_mut().zip((0..).step_by(BLOCK)) {
                let terms = &terms[at..at + BLOCK + per_count - 1];
                if bytes.skips && is_empty(cells, terms) {
                    continue;
                }
                let mut counts = [T::default(); BLOCK];
                for term in terms.array_windows::<BLOCK>() {
                    for cell in 0..BLOCK {
                        counts[cell] = counts[cell].plus(term[cell]);
                    }
                }
                self.apply(intervals, cells, &counts);
            }
            if bytes.has_dead_edges {
                for row in cells.chunks_mut(width) {
                    row[..bytes.columns.start].fill(0);
                    row[bytes.columns.end..].fill(0);
                }
            }
        }
    }

    #[inline(always)]
    fn apply<T: Count>(&self, intervals: &BirthSurvival, cells: &mut [u8; BLOCK], counts: &[T; BLOCK]) {
        let (before, born, survives) =
            (*cells, is_among(counts, &intervals.birth), is_among(counts, &intervals.survival));
        for cell in 0..BLOCK {
            let state = before[cell];
            let aged = state.wrapping_add(1) & mask(state != 0) & mask(state != self.last_state);
            let lives = born[cell] & mask(state == 0) | survives[cell] & mask(state == 1);
            cells[cell] = lives & 1 | !lives & aged;
        }
    }
}

/// Whether a block of cells is all dead and has no live neighbours. `terms` holds the partial sums of the block's
/// neighbour counts. Only its first and last [`BLOCK`] entries are read, so it must be shorter than twice that.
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

/// For each count, returns 0xff if it lies in one of the intervals, and otherwise 0.
#[inline(always)]
fn is_among<T: Count>(counts: &[T; BLOCK], intervals: &[Interval]) -> [u8; BLOCK] {
    let mut masks = [0; BLOCK];
    for interval in intervals {
        let (least, spread) = (T::of(interval.least), T::of(interval.spread));
        for cell in 0..BLOCK {
            masks[cell] |= mask(counts[cell].minus(least) <= spread);
        }
    }
    masks
}
