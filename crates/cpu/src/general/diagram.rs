//! Steps cells by walking a rule's decision diagram, eight cells at a time, and only next to cells that just changed.

use gigalife_core::{cells::set_bits, rule::general::Diagram};

use super::ByteWindow;

#[derive(Default)]
pub struct Scratch {
    /// One word for each row, with a bit for each group of eight cells that the last generation changed.
    changed: Vec<u64>,
    /// The groups of eight cells that this generation changes: each one's offset and new states.
    changes: Vec<(usize, [u8; 8])>,
    /// A copy of the cells with padding at both ends, so that the corner cells' neighbours can be read.
    padded: Vec<u8>,
}

const MARGIN: usize = 8;

pub fn evolve(diagram: &Diagram, bytes: &mut ByteWindow, generations: usize, scratch: &mut Scratch) {
    let (Scratch { changed, changes, padded }, width) = (scratch, bytes.width);
    padded.clear();
    [&[0; MARGIN], &*bytes.cells, &[0; MARGIN]].iter().for_each(|part| padded.extend_from_slice(part));
    // Only cells near a change are stepped. Empty space stays empty, so at first just the live cells count as changed.
    let occupied =
        |row: &[u8]| row.as_chunks().0.iter().rev().fold(0, |all, &eight| all << 1 | u64::from(eight != [0; 8]));
    changed.clear();
    changed.extend(bytes.cells.chunks(width).map(occupied));
    let offsets: Vec<isize> = diagram.offsets.iter().map(|&(dx, dy)| (dy * width as i64 + dx) as isize).collect();
    let whole_row = u64::MAX >> (64 - width / 8);

    for done in 0..generations {
        changes.clear();
        for y in bytes.next_rows(1, done) {
            let near = if bytes.skips { changed[y - 1] | changed[y] | changed[y + 1] } else { whole_row };
            for x in set_bits((near | near << 1 | near >> 1) & whole_row).map(|block| 8 * block) {
                let at = MARGIN + y * width + x;
                let mut next = walk(diagram, &offsets, padded, at);
                if x < bytes.columns.start || x + 8 > bytes.columns.end {
                    (0..8).filter(|cell| !bytes.columns.contains(&(x + cell))).for_each(|cell| next[cell] = 0);
                }
                if next != padded[at..at + 8] {
                    changes.push((at, next));
                }
            }
        }
        changed.fill(0);
        for &(at, next) in &*changes {
            padded[at..at + 8].copy_from_slice(&next);
            changed[(at - MARGIN) / width] |= 1 << ((at - MARGIN) % width / 8);
        }
    }
    bytes.cells.copy_from_slice(&padded[MARGIN..padded.len() - MARGIN]);
}

/// Computes the next states of eight cells. Their walks of the diagram are independent, so the loads overlap.
#[inline(always)]
fn walk(diagram: &Diagram, offsets: &[isize], cells: &[u8], first: usize) -> [u8; 8] {
    let mut places = [diagram.root; 8];
    for &offset in offsets {
        for (place, &state) in places.iter_mut().zip(&cells[first.wrapping_add_signed(offset)..][..8]) {
            *place = diagram.entries[*place as usize + usize::from(state)];
        }
    }
    std::array::from_fn(|cell| places[cell] as u8)
}
