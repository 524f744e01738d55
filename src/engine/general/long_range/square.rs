//! Counts over a square: a running sum down each column, and then sums along the rows.

use std::ops::Range;

use super::{Buffers, count::Count};

/// Up to this side, a count is quickest as a sum of all its columns. Past it, sums double in length.
const LONGEST_PLAIN_SIDE: usize = 15;

/// Sums each column for the first row, but for its last cell.
#[inline(always)]
pub fn begin<T: Count>(seen: &[u8], width: usize, range: usize, buffers: &mut Buffers<T>) {
    let columns = &mut buffers.spare[0];
    columns.clear();
    columns.resize(width, T::default());
    for row in seen.chunks(width).take(2 * range) {
        for (sum, &cell) in columns.iter_mut().zip(row) {
            *sum = sum.plus(cell.into());
        }
    }
}

/// For each chunk of rows in turn. Returns how many terms make a count.
#[inline(always)]
pub fn count<T: Count>(seen: &[u8], width: usize, range: usize, rows: Range<usize>, buffers: &mut Buffers<T>) -> usize {
    let Buffers { counts, spare: [columns, sums, doubled] } = buffers;
    sums.resize(counts.len(), T::default());
    doubled.resize(counts.len(), T::default());
    let side = 2 * range + 1;
    let of_columns = if side <= LONGEST_PLAIN_SIDE { &mut counts[range..] } else { &mut sums[..] };
    for (sums, y) in of_columns.chunks_mut(width).zip(rows) {
        let ends = seen[(y + 2 * range) * width..][..width].iter().zip(&seen[y * width..][..width]);
        for ((sum, column), (&entering, &leaving)) in sums.iter_mut().zip(columns.iter_mut()).zip(ends) {
            *sum = column.plus(entering.into());
            *column = sum.minus(leaving.into());
        }
    }
    if side <= LONGEST_PLAIN_SIDE {
        return side;
    }
    // The side is a sum of powers of two, of which 1 is the first. `sums` are of `length` columns each.
    let counts = &mut counts[range..];
    counts.copy_from_slice(&sums[..counts.len()]);
    let (mut counted, mut length) = (1, 1);
    while counted < side {
        for (sum, (&left, &right)) in doubled.iter_mut().zip(sums.iter().zip(&sums[length..])) {
            *sum = left.plus(right);
        }
        std::mem::swap(sums, doubled);
        length *= 2;
        if side & length != 0 {
            for (count, &sum) in counts.iter_mut().zip(&sums[counted..]) {
                *count = count.plus(sum);
            }
            counted += length;
        }
    }
    1
}
