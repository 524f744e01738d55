//! Counts of cells in square blocks: what a zoomed-out picture is made from.

use super::{Bitmap, low_bits, set_bits};
use crate::{Point, Rect};

/// Counts for a rectangle of blocks, each 2^`level` cells square, numbered from `origin`.
#[derive(Clone, Debug, PartialEq)]
pub struct Raster {
    pub origin: Point,
    pub level: u32,
    pub blocks: Rect,
    /// Live cells in each block, row by row. Counts saturate.
    pub live: Vec<u32>,
    /// Cells that the last pass changed, if they were asked for.
    pub changed: Option<Vec<u32>>,
    /// Counts are of 2^`unit` cells, rounded up. It is 0 unless a tree has too many for 32 bits.
    pub unit: u32,
    /// The colours of the live cells, if they were asked for.
    pub tints: Option<Tints>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tints {
    /// The light of each state: red, green and blue, in proportion to its energy. State 0 has none.
    pub lights: Vec<[f32; 3]>,
    /// For each block, the sum over its cells, in the same units as the counts.
    pub sums: Vec<[f32; 3]>,
}

#[derive(Clone, Copy)]
pub enum Layer {
    Live,
    Changed,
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
        Self { origin, level, blocks, live: zeros(), changed: with_changes.then(zeros), unit: 0, tints: None }
    }

    /// The part of `extent` that the blocks cover.
    pub fn cells_within(&self, extent: Rect) -> Option<Rect> {
        cells_of(self.blocks, self.origin, self.level).intersection(extent)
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

    /// Counts cells with states. `before` is of the same rectangle, if the last pass may have changed it.
    pub fn add_states(&mut self, now: &Bitmap, before: Option<&Bitmap>) {
        now.live_words().for_each(|(start, word)| self.add_word(start, word, 0));
        if let Some(before) = before.filter(|_| self.changed.is_some()) {
            now.difference(before).live_words().for_each(|(start, word)| self.add_word(start, 0, word));
        }
        let Some(mut tints) = self.tints.take() else { return };
        for (cell, state) in now.live_states() {
            let block = Point::new((cell.x - self.origin.x) >> self.level, (cell.y - self.origin.y) >> self.level);
            if let Some((index, light)) = self.index(block).zip(tints.lights.get(usize::from(state))) {
                tints.sums[index].iter_mut().zip(light).for_each(|(sum, light)| *sum += light);
            }
        }
        self.tints = Some(tints);
    }

    /// Adds counts for blocks side by side from `first` on, at a `level` no coarser than this one.
    pub fn add_row(&mut self, layer: Layer, level: u32, first: Point, counts: &[u32]) {
        let shift = self.level - level;
        let row = Rect::spanning(0..counts.len() as i64, 0..1).moved(first.x, first.y);
        let Some(overlap) = cells_of(self.blocks, Point::new(0, 0), shift).intersection(row) else { return };
        let Some(start) = self.index(Point::new(overlap.left >> shift, overlap.top >> shift)) else { return };
        let sums = match (layer, &mut self.changed) {
            (Layer::Live, _) => &mut self.live[start..],
            (Layer::Changed, Some(changed)) => &mut changed[start..],
            (Layer::Changed, None) => return,
        };
        let counts = &counts[(overlap.left - first.x) as usize..][..overlap.width() as usize];
        if shift == 0 {
            return sums.iter_mut().zip(counts).for_each(|(sum, &count)| *sum = sum.saturating_add(count));
        }
        for (x, &count) in overlap.columns().zip(counts) {
            let sum = &mut sums[((x >> shift) - (overlap.left >> shift)) as usize];
            *sum = sum.saturating_add(count);
        }
    }
}
