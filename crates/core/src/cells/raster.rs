//! Counts of the cells in square blocks, from which a zoomed-out picture is made.

use super::{Bitmap, gathered_bits, low_bits, set_bits};
use crate::{Point, Rect};

/// Cell counts for a rectangle of blocks. A block is 2^`level` cells a side, and block (0, 0) starts at `origin`.
#[derive(Clone, Debug, PartialEq)]
pub struct Raster {
    pub origin: Point,
    pub level: u32,
    pub blocks: Rect,
    /// This holds the number of live cells in each block, row by row. Counts saturate.
    pub live: Vec<u32>,
    /// This holds the number of cells in each block that the latest step changed, if the caller asked for it.
    pub changed: Option<Vec<u32>>,
    /// Each count is the number of cells divided by 2^`unit`, rounded up. `unit` is 0 unless the blocks are so large,
    /// and a quadtree has so many cells, that plain counts could overflow a `u32`.
    pub unit: u32,
    /// This holds the summed colours of each block's live cells, if the caller asked for them.
    pub tints: Option<Tints>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tints {
    /// Each state has a colour in linear RGB. State 0 contributes nothing.
    pub lights: Vec<[f32; 3]>,
    /// The sum of the cells' colours in each block. Dividing it by the block's count of cells gives the mean colour.
    pub sums: Vec<[f32; 3]>,
}

#[derive(Clone, Copy)]
pub enum Layer {
    Live,
    Changed,
}

/// Returns the cells that some blocks cover, clamped to the range of `i64`, which a zoomed-out view can exceed.
fn cells_of(blocks: Rect, origin: Point, level: u32) -> Rect {
    let edge = |block: i64, origin: i64| {
        ((i128::from(block) << level) + i128::from(origin)).clamp(i64::MIN.into(), i64::MAX.into()) as i64
    };
    Rect::spanning(
        edge(blocks.left, origin.x)..edge(blocks.right, origin.x),
        edge(blocks.top, origin.y)..edge(blocks.bottom, origin.y),
    )
}

/// Returns the state bytes of up to 64 cells from `start`, which is inside the bitmap. A live cell's 0 means state 1.
#[inline]
fn stored_from(bitmap: &Bitmap, start: Point) -> &[u8] {
    let (rect, Some(states)) = (bitmap.rect(), &bitmap.states) else { return &[0; 64] };
    let first = (start.y - rect.top) as usize * rect.width() as usize + (start.x - rect.left) as usize;
    &states[first..][..(rect.right - start.x).min(64) as usize]
}

/// Returns a mask of the 64 cells from `start` whose states differ between two bitmaps of the same rectangle.
#[inline]
fn changed_word(now: &Bitmap, before: &Bitmap, start: Point) -> u64 {
    let (live, was_live) = (now.word(start), before.word(start));
    let mut changed = live ^ was_live;
    if live & was_live != 0 {
        let (mut differs, pairs) = ([0; 64], stored_from(now, start).iter().zip(stored_from(before, start)));
        differs.iter_mut().zip(pairs).for_each(|(differs, (&a, &b))| *differs = u8::from(a.max(1) != b.max(1)));
        for (index, &eight) in differs.as_chunks().0.iter().enumerate() {
            changed |= u64::from(gathered_bits(u64::from_le_bytes(eight))) << (8 * index);
        }
    }
    changed
}

impl Raster {
    pub fn new(origin: Point, level: u32, blocks: Rect, with_changes: bool) -> Self {
        let zeros = || vec![0; blocks.area() as usize];
        Self { origin, level, blocks, live: zeros(), changed: with_changes.then(zeros), unit: 0, tints: None }
    }

    /// Returns the part of `extent` that the raster's blocks cover.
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

    /// Adds the live and the changed cells among the 64 from `start` to the counts of their blocks.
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

    /// Adds a multi-state bitmap to the counts. `before` holds the same rectangle before the latest step, if it
    /// changed.
    pub fn add_states(&mut self, now: &Bitmap, before: Option<&Bitmap>) {
        let Some(shown) = self.cells_within(now.rect()) else { return };
        let before = before.filter(|_| self.changed.is_some());
        for y in shown.rows() {
            for x in shown.columns().step_by(64) {
                let (start, inside) = (Point::new(x, y), low_bits(shown.right - x));
                let live = now.word(start) & inside;
                let changed = before.map_or(0, |before| changed_word(now, before, start) & inside);
                if live | changed != 0 {
                    self.add_word_of_states(start, live, changed, stored_from(now, start));
                }
            }
        }
    }

    /// Adds up to 64 multi-state cells to their blocks' counts and colours. The cells must all lie within the raster.
    #[inline]
    fn add_word_of_states(&mut self, start: Point, live: u64, changed: u64, states: &[u8]) {
        let (x, level) = (start.x - self.origin.x, self.level);
        let row = ((start.y - self.origin.y) >> level) - self.blocks.top;
        let (first, left) = (row as usize * self.blocks.width() as usize, self.blocks.left);
        // This closure splits a word's set bits by block, and yields each block's index with its bits.
        let by_block = |mut word: u64| {
            std::iter::from_fn(move || {
                let column = (x + set_bits(word).next()? as i64) >> level;
                let in_block = word & low_bits(((column + 1) << level) - x);
                word &= !in_block;
                Some((first + (column - left) as usize, in_block))
            })
        };
        for (index, cells) in by_block(live) {
            self.live[index] = self.live[index].saturating_add(cells.count_ones());
            let Some(Tints { lights, sums }) = &mut self.tints else { continue };
            // The colours of this word's cells are summed first, and only then added to the block's total. Added one by
            // one to a large `f32` total, they would be lost to rounding.
            let mut sum = [0.0; 3];
            for light in set_bits(cells).filter_map(|bit| lights.get(usize::from(states[bit].max(1)))) {
                sum = [sum[0] + light[0], sum[1] + light[1], sum[2] + light[2]];
            }
            sums[index].iter_mut().zip(sum).for_each(|(total, sum)| *total += sum);
        }
        if let Some(counts) = &mut self.changed {
            for (index, cells) in by_block(changed) {
                counts[index] = counts[index].saturating_add(cells.count_ones());
            }
        }
    }

    /// Adds the counts of a row of blocks that starts at block `first`. Their `level` may be finer than the raster's.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn states_are_counted_as_they_would_be_one_by_one() {
        let (mut rng, rect, origin) = (fastrand::Rng::with_seed(2), Rect::spanning(-70..131, -9..30), Point::new(3, 1));
        for (level, most) in [(0, [5, 5]), (1, [1, 5]), (3, [5, 1]), (7, [5, 5])] {
            let [now, before] = most.map(|most| Bitmap::from_state_fn(rect, |_| rng.u8(..=most) * rng.u8(..2)));
            let mut found = Raster::new(origin, level, Rect::spanning(-5..90, -1..7), true);
            let lights: Vec<_> = (0..6u8).map(|state| [1.0, f32::from(state), f32::from(state % 2)]).collect();
            let mut sums = vec![[0.0; 3]; found.live.len()];
            let mut expected = found.clone();
            found.tints = Some(Tints { lights: lights.clone(), sums: sums.clone() });
            found.add_states(&now, Some(&before));
            for cell in rect.cells() {
                let (block, state) = (Point::new((cell.x - 3) >> level, (cell.y - 1) >> level), now.state(cell));
                expected.add(block, (state > 0).into(), (state != before.state(cell)).into());
                if let Some(index) = expected.index(block).filter(|_| state > 0) {
                    (0..3).for_each(|channel| sums[index][channel] += lights[usize::from(state)][channel]);
                }
            }
            expected.tints = Some(Tints { lights, sums });
            assert!(found == expected, "level {level}");
        }
    }
}
