//! Counts of cells in square blocks: what a zoomed-out picture is made from.

use super::{low_bits, set_bits};
use crate::{Point, Rect};

/// Counts for a rectangle of blocks, each 2^`level` cells square, numbered from `origin`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Raster {
    pub origin: Point,
    pub level: u32,
    pub blocks: Rect,
    /// Live cells in each block, row by row. Counts saturate.
    pub live: Vec<u32>,
    /// Cells that the last pass changed, if they were asked for.
    pub changed: Option<Vec<u32>>,
}

/// Cut off at the ends of `i64`, which a screen of large blocks can reach.
fn cells_of(blocks: Rect, origin: Point, level: u32) -> Rect {
    let edge = |block: i64, origin: i64| {
        ((i128::from(block) << level) + i128::from(origin)).clamp(i64::MIN.into(), i64::MAX.into()) as i64
    };
    Rect::spanning(
        edge(blocks.left, origin.x)..edge(blocks.right, origin.x),
        edge(blocks.top, origin.y)..edge(blocks.bottom, origin.y),
    )
}

impl Raster {
    pub fn new(origin: Point, level: u32, blocks: Rect, with_changes: bool) -> Self {
        let zeros = || vec![0; blocks.area() as usize];
        Self { origin, level, blocks, live: zeros(), changed: with_changes.then(zeros) }
    }

    /// The part of `extent` that the blocks cover.
    pub fn cells_within(&self, extent: Rect) -> Option<Rect> {
        cells_of(self.blocks, self.origin, self.level).intersection(extent)
    }

    /// The part of `extent` that the blocks with a live cell span.
    pub fn live_bounds(&self, extent: Rect) -> Option<Rect> {
        let span = |(row, y): (&[u32], i64)| {
            let (first, last) = (row.iter().position(|&count| count > 0)?, row.iter().rposition(|&count| count > 0)?);
            Some(Rect::spanning(first as i64..last as i64 + 1, y..y + 1).moved(self.blocks.left, 0))
        };
        let blocks = self
            .live
            .chunks(self.blocks.width() as usize)
            .zip(self.blocks.rows())
            .filter_map(span)
            .reduce(|a, b| a.union(b))?;
        cells_of(blocks, self.origin, self.level).intersection(extent)
    }

    #[inline]
    pub fn index(&self, block: Point) -> Option<usize> {
        let offset = |block: Point| {
            (block.y - self.blocks.top) as usize * self.blocks.width() as usize + (block.x - self.blocks.left) as usize
        };
        self.blocks.contains(block).then(|| offset(block))
    }

    /// Counts the live and the changed among the 64 cells that start at a position.
    #[inline]
    pub fn add_word(&mut self, start: Point, live: u64, changed: u64) {
        let (x, row) = (start.x - self.origin.x, (start.y - self.origin.y) >> self.level);
        let mut remaining = live | changed;
        while let Some(bit) = set_bits(remaining).next() {
            let column = (x + bit as i64) >> self.level;
            let in_block = remaining & low_bits(((column + 1) << self.level) - x);
            self.add(Point::new(column, row), (live & in_block).count_ones(), (changed & in_block).count_ones());
            remaining &= !in_block;
        }
    }

    #[inline]
    pub fn add(&mut self, block: Point, live: u32, changed: u32) {
        if let Some(index) = self.index(block) {
            self.live[index] = self.live[index].saturating_add(live);
            if let Some(counts) = &mut self.changed {
                counts[index] = counts[index].saturating_add(changed);
            }
        }
    }

    /// Adds the counts of a raster with the same origin and blocks no larger than these.
    pub fn add_raster(&mut self, finer: &Self) {
        let shift = self.level - finer.level;
        let Some(overlap) = cells_of(self.blocks, Point::new(0, 0), shift).intersection(finer.blocks) else { return };
        for y in overlap.rows() {
            let (from, to) =
                (finer.index(Point::new(overlap.left, y)), self.index(Point::new(overlap.left >> shift, y >> shift)));
            let Some((from, to)) = from.zip(to) else { continue };
            let add_row = |sums: &mut [u32], counts: &[u32]| {
                if shift == 0 {
                    let pairs = sums[to..].iter_mut().zip(&counts[from..from + overlap.width() as usize]);
                    return pairs.for_each(|(sum, &count)| *sum = sum.saturating_add(count));
                }
                for (x, &count) in overlap.columns().zip(&counts[from..]) {
                    let sum = &mut sums[to + ((x >> shift) - (overlap.left >> shift)) as usize];
                    *sum = sum.saturating_add(count);
                }
            };
            add_row(&mut self.live, &finer.live);
            if let Some((sums, counts)) = self.changed.as_mut().zip(finer.changed.as_ref()) {
                add_row(sums, counts);
            }
        }
    }
}
