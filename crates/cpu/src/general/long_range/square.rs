//! Counts over a square: a running sum down each column, and then sums along the rows.

use std::ops::Range;

use super::{BLOCK, Terms, count::Count};
use crate::general::Aligned;

/// Up to this side, a count is quickest as a sum of all its columns. Past it, as a difference of running sums.
const LONGEST_PLAIN_SIDE: usize = 15;

/// So many running sums advance together, each by as many columns.
const LANES: usize = 16;

#[derive(Default)]
pub struct Scratch {
    /// 1 for each cell that was in state 1, in the rows of one square. They are kept in a ring, since the cells
    /// themselves have been stepped by the time that they leave the square.
    seen: Aligned,
    /// The sums of those rows.
    columns: Aligned,
    /// Along a chunk's rows, as one long row: the sums of four columns, and of all so far.
    fours: Aligned,
    running: Aligned,
}

/// Sums each column for the first row, but for its last cell. `cells` start a range above that row.
#[inline(always)]
pub fn begin<T: Count>(cells: &[u8], width: usize, range: usize, scratch: &mut Scratch) {
    let (seen, last_row) = scratch.seen.first::<u8>((2 * range + 1) * width).split_at_mut(2 * range * width);
    last_row.fill(0);
    let columns = scratch.columns.zeroed::<T>(width);
    for (seen, row) in seen.chunks_mut(width).zip(cells.chunks(width)) {
        for ((sum, seen), &state) in columns.iter_mut().zip(seen).zip(row) {
            *seen = u8::from(state == 1);
            *sum = sum.plus((*seen).into());
        }
    }
}

/// For each chunk of rows in turn.
#[inline(always)]
pub fn count<T: Count>(
    cells: &[u8],
    width: usize,
    range: usize,
    rows: Range<usize>,
    scratch: &mut Scratch,
    terms: &mut Aligned,
) -> Terms {
    let (side, length) = (2 * range + 1, rows.len() * width);
    let start = (range + LANES).next_multiple_of(BLOCK);
    let end = (start + length + range).next_multiple_of(BLOCK);
    let terms = terms.first::<T>(end + 2 * BLOCK);
    let (seen, columns) = (scratch.seen.first::<u8>(side * width), scratch.columns.first::<T>(width));
    for (sums, y) in terms[start..].chunks_mut(width).zip(rows) {
        let entering = y + 2 * range;
        move_down(&cells[entering * width..][..width], &mut seen[entering % side * width..][..width], columns, sums);
    }
    if side <= LONGEST_PLAIN_SIDE {
        return Terms { start: start - range, in_a_count: side };
    }
    // Each lane starts at another of these, so they must add nothing.
    terms[..LANES].fill(T::default());
    let (fours, running) = (scratch.fours.first::<T>(end + BLOCK), scratch.running.first::<T>(end));
    for (sum, &[a, b, c, d]) in fours.iter_mut().zip(terms.array_windows()) {
        *sum = a.plus(b).plus(c.plus(d));
    }
    sum_along(fours, running);
    let before = &running[start - range - LANES..];
    for (count, (&through, &before)) in terms[..length].iter_mut().zip(before[side..].iter().zip(before)) {
        *count = through.minus(before);
    }
    Terms { start: 0, in_a_count: 1 }
}

/// A row enters the square, and takes the place in `seen` of the one that leaves.
#[inline(always)]
fn move_down<T: Count>(entering: &[u8], seen: &mut [u8], columns: &mut [T], sums: &mut [T]) {
    let cells = entering.as_chunks::<BLOCK>().0.iter().zip(seen.as_chunks_mut::<BLOCK>().0);
    let sums = columns.as_chunks_mut::<BLOCK>().0.iter_mut().zip(sums.as_chunks_mut::<BLOCK>().0);
    for ((&entering, seen), (columns, sums)) in cells.zip(sums) {
        let (mut ones, mut moved) = (*seen, *columns);
        for cell in 0..BLOCK {
            let leaving = std::mem::replace(&mut ones[cell], u8::from(entering[cell] == 1));
            moved[cell] = moved[cell].plus(ones[cell].into()).minus(leaving.into());
        }
        (*seen, *columns, *sums) = (ones, moved, moved);
    }
}

/// Each sum is of all the columns before its own, and of [`LANES`] more.
#[inline(always)]
fn sum_along<T: Count>(fours: &[T], running: &mut [T]) {
    let mut totals = [T::default(); LANES];
    for (sums, at) in running.as_chunks_mut::<LANES>().0.iter_mut().zip((0..).step_by(LANES)) {
        let fours = &fours[at..at + 2 * LANES];
        for (lane, total) in totals.iter_mut().enumerate() {
            *total = total.plus(fours[lane].plus(fours[lane + 4]).plus(fours[lane + 8].plus(fours[lane + 12])));
        }
        *sums = totals;
    }
}
