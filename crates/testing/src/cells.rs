//! Sets of cells, which the tests compare.

use std::collections::BTreeSet;

use fastrand::Rng;
use gigalife_core::{Point, Rect};

pub type CellSet = BTreeSet<(i64, i64)>;

pub fn set(cells: impl Iterator<Item = Point>) -> CellSet {
    cells.map(|cell| (cell.x, cell.y)).collect()
}

pub fn at_origin(cells: &CellSet) -> CellSet {
    let (left, top) = (cells.iter().map(|c| c.0).min().unwrap_or(0), cells.iter().map(|c| c.1).min().unwrap_or(0));
    cells.iter().map(|&(x, y)| (x - left, y - top)).collect()
}

pub fn rect(x: i64, y: i64, width: u64, height: u64) -> Rect {
    Rect::new(x, y, width, height).unwrap()
}

pub fn cells_of(rect: Rect) -> impl Iterator<Item = (i64, i64)> {
    (0..rect.height() as i64).flat_map(move |y| (0..rect.width() as i64).map(move |x| (rect.x() + x, rect.y() + y)))
}

/// Counts the cells in each block of 2^`level` cells a side, and lists the blocks row by row.
pub fn counts_in_blocks(cells: impl Iterator<Item = (i64, i64)>, level: u32, blocks: Rect) -> Vec<u32> {
    let mut counts = vec![0; (blocks.width() * blocks.height()) as usize];
    for (x, y) in cells.map(|(x, y)| (x >> level, y >> level)).filter(|&block| blocks.contains(block)) {
        counts[((y - blocks.y()) * blocks.width() as i64 + x - blocks.x()) as usize] += 1;
    }
    counts
}

pub fn random_cells(rng: &mut Rng, within: Rect) -> CellSet {
    cells_of(within).filter(|_| rng.u8(..5) < 2).collect()
}

pub fn random_rect(rng: &mut Rng, within: Rect, longest: u64) -> Rect {
    let (width, height) = (rng.u64(1..=within.width().min(longest)), rng.u64(1..=within.height().min(longest)));
    rect(
        within.x() + rng.u64(..=within.width() - width) as i64,
        within.y() + rng.u64(..=within.height() - height) as i64,
        width,
        height,
    )
}

/// Returns the RGB colour that a live or a dead cell should have when it is drawn with the default dark theme.
pub fn colour_of_cell(is_alive: bool) -> [u8; 3] {
    if is_alive { [226, 236, 244] } else { [14, 17, 22] }
}
