//! Counts a quadtree's cells into the blocks of a picture, in time that depends on the picture's size.

use rustc_hash::FxHashMap;

use super::{LEAF_LEVEL, Square, Store, Summaries, walk::Placed};
use crate::{Point, Rect, cells::Raster};

/// The number of cells in a whole square, and the number in its bottom row alone. The bottom row is counted separately
/// because it may fall in the next row of a picture's blocks.
type CountWithLastRow = [u128; 2];

struct Counter<'a> {
    store: &'a Store,
    summaries: &'a mut Summaries,
    raster: &'a mut Raster,
    region: Rect,
    differences: FxHashMap<(Square, u32), CountWithLastRow>,
    /// This memo holds two sums of cell colours for each square: one without its bottom row, and one of that row alone.
    /// The bottom row is summed separately because it may fall in the next row of a picture's blocks.
    lights: FxHashMap<Square, [[f64; 3]; 2]>,
}

/// Counts a root's live cells into a raster, and the cells that differ from an earlier root of the same level.
pub fn count_into(store: &Store, summaries: &mut Summaries, [root, earlier]: [Square; 2], raster: &mut Raster) {
    let Some(region) = raster.cells_within(Rect::PLANE) else { return };
    let earlier = if raster.changed.is_some() { earlier } else { root };
    if summaries.of(store, root).population.max(summaries.of(store, earlier).population) > (u32::MAX / 2).into() {
        raster.unit = (2 * raster.level).saturating_sub(31);
    }
    // The origin is a corner of the picture's blocks and lies inside the root, so the root never fits in one block.
    // Counting therefore starts from the root's four quarters.
    Counter { store, summaries, raster, region, differences: FxHashMap::default(), lights: FxHashMap::default() }
        .count_quarters(Placed::root(root), earlier);
}

impl Counter<'_> {
    fn count_quarters(&mut self, placed: Placed, earlier: Square) {
        for (quarter, earlier) in placed.quarters(self.store).into_iter().zip(self.store.quarters(earlier)) {
            if quarter.square.number | earlier.number != 0 && quarter.rect().intersection(self.region).is_some() {
                self.count(quarter, earlier);
            }
        }
    }

    fn count(&mut self, placed: Placed, earlier: Square) {
        let (Placed { square, corner }, level) = (placed, self.raster.level);
        if square.level <= level {
            let summary = self.summaries.of(self.store, square);
            let live = [summary.population, summary.last_row.into()];
            let changed = self.difference(square, earlier.number);
            // As in Golly, the quadtree is centred on (0, 1), so its squares lie one row lower than the picture's
            // blocks, which are aligned with (0, 0). A square's bottom row may therefore fall in the next block down,
            // and is added separately.
            let lights = if self.raster.tints.is_some() { self.light(square) } else { Default::default() };
            let upper = (corner.y, [live[0] - live[1], changed[0] - changed[1]]);
            for ((y, counts), light) in
                [upper, (placed.rect().bottom - 1, [live[1], changed[1]])].into_iter().zip(lights)
            {
                self.add(Point::new(corner.x >> level, y >> level), counts, light);
            }
        } else if square.level == LEAF_LEVEL && (self.store.has_states() || self.raster.tints.is_some()) {
            let before = (earlier != square).then(|| self.store.leaf_bitmap(earlier.number, corner));
            self.raster.add_states(&self.store.leaf_bitmap(square.number, corner), before.as_ref());
        } else if square.level == LEAF_LEVEL {
            let [now, before] = [square, earlier].map(|leaf| &self.store.leaves[leaf.number]);
            for y in 0..32 {
                let changed = now.row(y) ^ before.row(y);
                self.raster.add_word(corner.moved(0, y as i64), now.row(y).into(), changed.into());
            }
        } else {
            self.count_quarters(placed, earlier);
        }
    }

    fn add(&mut self, block: Point, counts: [u128; 2], light: [f64; 3]) {
        let unit = 1 << self.raster.unit;
        let [live, changed] = counts.map(|count| count.div_ceil(unit) as u32);
        self.raster.add(block, live, changed);
        if let (Some(index), Some(tints)) = (self.raster.index(block), &mut self.raster.tints) {
            // To fit 32 bits, the block's cell count was divided by `unit` and rounded up. The sum of the cells'
            // colours is scaled by the same factor, so that dividing it by the count still gives the mean colour.
            let scale = f64::from(live) / counts[0].max(1) as f64;
            tints.sums[index].iter_mut().zip(light).for_each(|(sum, light)| *sum += (light * scale) as f32);
        }
    }

    fn light(&mut self, square: Square) -> [[f64; 3]; 2] {
        let mut sums = [[0.0; 3]; 2];
        if let Some(&known) = self.lights.get(&square).or((square.number == 0).then_some(&sums)) {
            return known;
        }
        let mut add = |is_last_row: bool, light: [f64; 3]| {
            sums[usize::from(is_last_row)].iter_mut().zip(light).for_each(|(sum, light)| *sum += light);
        };
        if square.level == LEAF_LEVEL {
            let lights = self.raster.tints.as_ref().map_or(&[][..], |tints| &tints.lights);
            for (cell, state) in self.store.leaf_bitmap(square.number, Point::new(0, 0)).live_states() {
                add(cell.y == 31, lights.get(usize::from(state)).map_or([0.0; 3], |light| light.map(f64::from)));
            }
        } else {
            for (index, quarter) in self.store.quarters(square).into_iter().enumerate() {
                let [upper, last_row] = self.light(quarter);
                add(false, upper);
                add(index >= 2, last_row);
            }
        }
        self.lights.insert(square, sums);
        sums
    }

    /// Counts the cells in which a square differs from another square of the same level.
    fn difference(&mut self, square: Square, other: u32) -> CountWithLastRow {
        if square.number == other {
            return [0; 2];
        }
        if let Some(&known) = self.differences.get(&(square, other)) {
            return known;
        }
        let difference = if square.level == LEAF_LEVEL {
            let cells = self.store.differing(square.number, other);
            [cells.population().into(), cells.row(31).count_ones().into()]
        } else {
            let (ours, theirs) = (self.store.quarters(square), self.store.branches(square.level)[other].quarters);
            let parts = [0, 1, 2, 3].map(|index| self.difference(ours[index], theirs[index]));
            [parts.iter().map(|part| part[0]).sum(), parts[2][1] + parts[3][1]]
        };
        self.differences.insert((square, other), difference);
        difference
    }
}
