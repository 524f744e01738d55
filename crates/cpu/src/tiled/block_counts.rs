//! Counts the cells of one tile in square blocks, with bit-sliced adders.
//!
//! A *group* is eight cells side by side, which are the same bit of a row's eight words. A *plane* is a row that holds
//! one binary digit of 512 sums. First the rows of a block are added as planes, and then the words of a group. Only the
//! final sums are converted to integers, a group at a time.

use std::ops::Range;

use gigalife_core::{Point, Rect};

use super::tile::{Rows, TILE_HEIGHT};
use crate::simd::{HALO, Row, TILE_WIDTH, Vector};

const GROUPS: usize = 64;

/// A zoomed-out picture counts cells in blocks of side 2^level. At this level a block is 8 cells wide, which is exactly
/// the group of cells that share one bit position across a row's eight words.
const GROUP_LEVEL: u32 = 3;

/// The number of binary digits needed for the count of live cells in a block that is 8 cells wide and as tall as a
/// tile.
const PLANES: usize = (8 * TILE_HEIGHT).ilog2() as usize + 1;

const _: () = assert!(HALO % 8 == 0 && TILE_WIDTH % 8 == 0, "no group may straddle a block");

/// A mutable view of some rows of a raster's per-block counts.
pub struct Counts<'a> {
    pub level: u32,
    pub blocks: Rect,
    pub sums: &'a mut [u32],
}

/// The position of a tile relative to the blocks of a picture.
#[derive(Clone, Copy)]
pub struct TilePosition {
    /// The tile's top left cell (halo included), relative to the top left cell of block (0, 0).
    pub corner: Point,
    /// The picture's blocks that the tile overlaps.
    pub blocks: Rect,
}

impl TilePosition {
    /// The range of the tile's rows that fall within the picture's blocks.
    #[inline(always)]
    pub fn rows(&self, level: u32) -> Range<i64> {
        let row_at = |block: i64| ((block << level) - self.corner.y).clamp(0, TILE_HEIGHT);
        row_at(self.blocks.top)..row_at(self.blocks.bottom)
    }
}

impl Counts<'_> {
    /// Returns the cell counts of row `y` of a picture's blocks, for only the columns of blocks that `part` spans.
    #[inline(always)]
    pub fn row_mut(&mut self, part: Rect, y: i64) -> &mut [u32] {
        let row = (y - self.blocks.top) as usize * self.blocks.width() as usize;
        &mut self.sums[row + (part.left - self.blocks.left) as usize..][..part.width() as usize]
    }

    #[inline(always)]
    pub fn add<V: Vector>(&mut self, rows: &Rows, place: TilePosition) {
        let (level, TilePosition { corner, blocks }) = (self.level, place);
        let Range { start: mut y, end } = place.rows(level);
        let mut counts = [0; 8 * GROUPS];
        while let Some(occupied) = rows.span_within(y..end) {
            let block_row = (corner.y + occupied.start) >> level;
            y = ((block_row + 1) << level) - corner.y;
            let planes = Planes::of_columns::<V>(rows.stored_within(occupied.start..y));
            let sums = self.row_mut(blocks, block_row);
            match level {
                0 => planes.count::<8>(&mut counts),
                1 => planes.count::<4>(&mut counts),
                2 => planes.count::<2>(&mut counts),
                _ => planes.count::<1>(&mut counts),
            }
            if level <= GROUP_LEVEL {
                let counts = &counts[(blocks.left - (corner.x >> level)) as usize..];
                for (sum, &count) in sums.iter_mut().zip(counts) {
                    *sum = sum.saturating_add(count.into());
                }
                continue;
            }
            let group_at = |block: i64| (((block << level) - corner.x) >> GROUP_LEVEL).clamp(0, GROUPS as i64) as usize;
            for (sum, block) in sums.iter_mut().zip(blocks.columns()) {
                let groups = &counts[group_at(block)..group_at(block + 1)];
                *sum = sum.saturating_add(groups.iter().map(|&count| u32::from(count)).sum());
            }
        }
    }
}

/// One count for each of a row's 512 columns, in bit-sliced form: there is a [`Row`] for each binary digit of the
/// counts, lowest digit first.
struct Planes {
    digits: [Row; PLANES],
    /// How many binary digits are in use. Higher digits are 0.
    used: usize,
}

impl Planes {
    /// Counts the live cells in each column of `rows`, which must not be empty.
    #[inline(always)]
    fn of_columns<V: Vector>(rows: &[Row]) -> Self {
        let mut planes = Self { digits: [Row::DEAD; PLANES], used: rows.len().ilog2() as usize + 1 };
        let (eights, rest) = rows.as_chunks::<8>();
        // This is Harley and Seal's carry-save tree: eight rows take seven adders, and leave one carry to pass on.
        let [mut ones, mut twos, mut fours] = [V::splat(0); 3];
        for rows in eights {
            let (left_twos, right_twos, left_fours, right_fours, carry);
            (ones, left_twos) = V::sum(ones, V::load(&rows[0]), V::load(&rows[1]));
            (ones, right_twos) = V::sum(ones, V::load(&rows[2]), V::load(&rows[3]));
            (twos, left_fours) = V::sum(twos, left_twos, right_twos);
            let (left_twos, right_twos);
            (ones, left_twos) = V::sum(ones, V::load(&rows[4]), V::load(&rows[5]));
            (ones, right_twos) = V::sum(ones, V::load(&rows[6]), V::load(&rows[7]));
            (twos, right_fours) = V::sum(twos, left_twos, right_twos);
            (fours, carry) = V::sum(fours, left_fours, right_fours);
            planes.carry_into(3, carry);
        }
        planes.digits[..3].copy_from_slice(&[ones.store(), twos.store(), fours.store()]);
        for row in rest {
            planes.carry_into(0, V::load(row));
        }
        planes
    }

    #[inline(always)]
    fn carry_into<V: Vector>(&mut self, digit: usize, mut carry: V) {
        for plane in &mut self.digits[digit..self.used] {
            let bits = V::load(plane);
            *plane = (bits ^ carry).store();
            carry = bits & carry;
        }
    }

    /// For each pair of SIMD lanes, adds the counts in the second lane to those in the first. The counts are
    /// bit-sliced, with one row for each binary digit, so this is a ripple-carry addition down the rows.
    #[inline(always)]
    fn add_lanes<const N: usize>(&mut self, pairs: [(usize, usize); N]) {
        let mut carries = [0; N];
        for Row(lanes) in &mut self.digits[..self.used] {
            for (&(first, second), carry) in pairs.iter().zip(&mut carries) {
                let (a, b) = (lanes[first], lanes[second]);
                lanes[first] = a ^ b ^ *carry;
                *carry = a & b | (a ^ b) & *carry;
            }
        }
        for (&(first, _), carry) in pairs.iter().zip(carries) {
            self.digits[self.used].0[first] = carry;
        }
        self.used += 1;
    }

    /// Adds up the counts of adjacent columns, `8 / PARTS` columns at a time, and writes the totals to `counts` from
    /// left to right.
    #[inline(always)]
    fn count<const PARTS: usize>(mut self, counts: &mut [u16; 8 * GROUPS]) {
        let lane = Row::lane_of_word;
        if PARTS < 8 {
            self.add_lanes([(lane(0), lane(1)), (lane(2), lane(3)), (lane(4), lane(5)), (lane(6), lane(7))]);
        }
        if PARTS < 4 {
            self.add_lanes([(lane(0), lane(2)), (lane(4), lane(6))]);
        }
        if PARTS < 2 {
            self.add_lanes([(lane(0), lane(4))]);
        }
        // The `PARTS` totals for each eight columns are packed into one integer, with `field` bits for each total. They
        // take 16 bits in all, or 8 if each total is of a single cell.
        let field = if PARTS == 8 { 1 } else { 16 / PARTS };
        let mut halves = [Row::DEAD; 2];
        for part in 0..PARTS {
            for (digit, plane) in self.digits[..self.used].iter().enumerate() {
                let bit = part * field + digit;
                halves[bit / 8].0[lane(bit % 8)] = plane.0[lane(part * 8 / PARTS)];
            }
        }
        let low = bytes_of_groups(&halves[0]);
        let high = if (PARTS - 1) * field + self.used > 8 { bytes_of_groups(&halves[1]) } else { [0; GROUPS] };
        let mask = u16::MAX >> (16 - field);
        for (group, parts) in counts.as_chunks_mut::<PARTS>().0[..GROUPS].iter_mut().enumerate() {
            let packed = u16::from_le_bytes([low[group], high[group]]);
            for (part, count) in parts.iter_mut().enumerate() {
                *count = packed >> (part * field) & mask;
            }
        }
    }
}

/// Transposes a row into one byte for each run of eight adjacent cells. Those cells share a bit position in the row's
/// eight words, so bit `i` of the byte comes from word `i`.
#[inline(always)]
fn bytes_of_groups(row: &Row) -> [u8; GROUPS] {
    bytemuck::cast(row.in_order().map(u64::to_le))
}
