//! Counts a tree's cells into the blocks of a picture, in time that follows the picture.

use rustc_hash::FxHashMap;

use super::{LEAF_LEVEL, Square, Store, Summaries, walk::Placed};
use crate::{Point, Rect, cells::Raster};

/// A count for a square, and the part of that which lies in its last row.
type Split = [u128; 2];

struct Counter<'a> {
    store: &'a Store,
    summaries: &'a mut Summaries,
    raster: &'a mut Raster,
    region: Rect,
    differences: FxHashMap<(Square, u32), Split>,
}

/// Counts a root's cells, and those in which it differs from an earlier root of the same level.
pub fn count_into(store: &Store, summaries: &mut Summaries, [root, earlier]: [Square; 2], raster: &mut Raster) {
    let Some(region) = raster.cells_within(Rect::PLANE) else { return };
    let earlier = if raster.changed.is_some() { earlier } else { root };
    if summaries.of(store, root).population.max(summaries.of(store, earlier).population) > (u32::MAX / 2).into() {
        raster.unit = (2 * raster.level).saturating_sub(31);
    }
    // The root itself straddles the origin, and so lies in no one column of blocks.
    Counter { store, summaries, raster, region, differences: FxHashMap::default() }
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
            // Squares lie a row lower than blocks do, so the last row may be in the next block.
            let mut add = |y: i64, counts: Split| {
                let [live, changed] = counts.map(|count| count.div_ceil(1 << self.raster.unit) as u32);
                self.raster.add(Point::new(corner.x >> level, y >> level), live, changed);
            };
            add(corner.y, [live[0] - live[1], changed[0] - changed[1]]);
            add(placed.rect().bottom - 1, [live[1], changed[1]]);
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

    /// The cells in which a square differs from another of its level.
    fn difference(&mut self, square: Square, other: u32) -> Split {
        if square.number == other {
            return [0; 2];
        }
        if let Some(&known) = self.differences.get(&(square, other)) {
            return known;
        }
        let difference = if square.level == LEAF_LEVEL {
            let [a, b] = [square.number, other].map(|number| &self.store.leaves[number]);
            let all = a.words().iter().zip(b.words()).map(|(a, b)| u128::from((a ^ b).count_ones())).sum();
            [all, (a.row(31) ^ b.row(31)).count_ones().into()]
        } else {
            let (ours, theirs) = (self.store.quarters(square), self.store.branches(square.level)[other].quarters);
            let parts = [0, 1, 2, 3].map(|index| self.difference(ours[index], theirs[index]));
            [parts.iter().map(|part| part[0]).sum(), parts[2][1] + parts[3][1]]
        };
        self.differences.insert((square, other), difference);
        difference
    }
}
