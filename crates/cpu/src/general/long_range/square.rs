//! Counts neighbours over a square: a sliding sum down each column, and then sums along the rows.

use std::ops::Range;

use super::{BLOCK, Terms, count::Count};
use crate::general::Aligned;

/// For a square up to this many cells wide, it is fastest to add up the sums of its columns directly. Wider squares use
/// differences of prefix sums.
const MAX_DIRECT_SUM_SIDE: usize = 15;

/// The number of prefix sums that one SIMD addition computes. Each is the prefix sum this many columns earlier, plus
/// the total of the columns in between.
const LANES: usize = 16;

#[derive(Default)]
pub struct Scratch {
    /// A ring buffer of the rows that the sliding square covers, with 1 for each cell in state 1. The cells are stepped
    /// in place, so this copy keeps a row's old values until they are subtracted from the column sums.
    seen: Aligned,
    /// The number of live cells in each column of the sliding square.
    columns: Aligned,
    /// Scratch buffers for adding up, along a row, the live cells in each column of the square neighbourhood. Each
    /// entry of `fours` is the total of four adjacent columns, and `running` holds the prefix sums over all the
    /// columns.
    fours: Aligned,
    running: Aligned,
}

/// Prepares to count the first row of cells, by summing each column over all but the bottom row of their square
/// neighbourhoods. `cells` starts at the top row of those neighbourhoods.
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

/// Computes the partial sums of the neighbour counts for the next few rows. Rows must be counted in order from the top.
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
    if side <= MAX_DIRECT_SUM_SIDE {
        return Terms { start: start - range, per_count: side };
    }
    // The prefix sums are computed in `LANES` interleaved sequences, and sequence `i` leaves out the first `i` values
    // of `terms`. Zeroing those values makes all the sequences true prefix sums.
    terms[..LANES].fill(T::default());
    let (fours, running) = (scratch.fours.first::<T>(end + BLOCK), scratch.running.first::<T>(end));
    for (sum, &[a, b, c, d]) in fours.iter_mut().zip(terms.array_windows()) {
        *sum = a.plus(b).plus(c.plus(d));
    }
    prefix_sums(fours, running);
    let before = &running[start - range - LANES..];
    for (count, (&through, &before)) in terms[..length].iter_mut().zip(before[side..].iter().zip(before)) {
        *count = through.minus(before);
    }
    Terms { start: 0, per_count: 1 }
}

/// Moves the square neighbourhood down by one row, and updates the number of live cells in each of its columns. The row
/// that enters replaces the row that leaves in the ring buffer.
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

/// Computes the prefix sums of a row of values, given `fours`, in which each entry is the total of four adjacent
/// values. `running[i]` becomes the total of the first `i + LANES` values.
#[inline(always)]
fn prefix_sums<T: Count>(fours: &[T], running: &mut [T]) {
    // The first loop totals each 16 adjacent values, and the second accumulates those totals. If the two are merged,
    // the compiler shares loads between SIMD lanes, at the price of many slow shuffles.
    for (sum, window) in running.iter_mut().zip(fours.array_windows::<13>()) {
        *sum = window[0].plus(window[4]).plus(window[8].plus(window[12]));
    }
    let mut totals = [T::default(); LANES];
    for sums in running.as_chunks_mut::<LANES>().0 {
        totals = std::array::from_fn(|lane| totals[lane].plus(sums[lane]));
        *sums = totals;
    }
}
