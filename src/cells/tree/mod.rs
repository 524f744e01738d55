//! Reads and edits the cells of a root: a square whose middle is the origin.

mod leaf;
mod store;
mod table;

pub use leaf::{LEAF_LEVEL, Leaf};
use rustc_hash::FxHashMap;
pub use store::{Square, Store, UNKNOWN};

use crate::{
    Point, Rect,
    cells::{Bitmap, Raster},
};

/// Of the squares that are 64×64 tiles.
pub const TILE_LEVEL: u32 = 6;

/// A root's quarters are whole tiles.
pub const LOWEST_ROOT: u32 = TILE_LEVEL + 1;

/// A root of this level holds the whole plane.
pub const HIGHEST_ROOT: u32 = 63;

/// Where a square lies.
#[derive(Clone, Copy)]
struct Place {
    corner: Point,
    level: u32,
}

impl Place {
    fn of_root(root: Square) -> Self {
        Self { corner: Point::new(-1 << (root.level - 1), -1 << (root.level - 1)), level: root.level }
    }

    fn rect(self) -> Rect {
        let span = |start: i64| start..start.wrapping_add_unsigned(1 << self.level);
        Rect::spanning(span(self.corner.x), span(self.corner.y))
    }

    fn quarter(self, index: usize) -> Self {
        let (level, index) = (self.level - 1, index as i64);
        Self { corner: self.corner.moved((index % 2) << level, (index / 2) << level), level }
    }
}

impl Store {
    /// The same cells, with empty space round them.
    pub fn expanded(&mut self, root: Square) -> Square {
        let [nw, ne, sw, se] = self.branches[root.number as usize].quarters;
        let quarters = self.branches_of([[0, 0, 0, nw], [0, 0, ne, 0], [0, sw, 0, 0], [se, 0, 0, 0]], root.level);
        Square { number: self.branch(quarters, root.level + 1), level: root.level + 1 }
    }

    /// The smallest root with the same cells.
    pub fn trimmed(&mut self, mut root: Square) -> Square {
        while root.level > LOWEST_ROOT {
            let quarters =
                self.branches[root.number as usize].quarters.map(|number| self.branches[number as usize].quarters);
            let [[0, 0, 0, nw], [0, 0, ne, 0], [0, sw, 0, 0], [se, 0, 0, 0]] = quarters else { break };
            root = Square { number: self.branch([nw, ne, sw, se], root.level - 1), level: root.level - 1 };
        }
        root
    }

    /// Replaces a rectangle.
    pub fn written(&mut self, mut root: Square, bitmap: &Bitmap) -> Square {
        while !Place::of_root(root).rect().covers(bitmap.rect()) {
            root = self.expanded(root);
        }
        let number = self.write(root.number, Place::of_root(root), bitmap);
        self.trimmed(Square { number, ..root })
    }

    fn write(&mut self, number: u32, place: Place, bitmap: &Bitmap) -> u32 {
        if place.rect().intersection(bitmap.rect()).is_none() {
            return number;
        }
        if place.level == LEAF_LEVEL {
            let old = self.leaves[number as usize];
            return self.leaf(&Leaf::from_rows(|y| {
                let start = place.corner.moved(0, y as i64);
                let kept = if number == 0 { 0 } else { old.row(y) & !bitmap.coverage(start) as u32 };
                kept | bitmap.word(start) as u32
            }));
        }
        let old = self.branches[number as usize].quarters;
        let quarters = std::array::from_fn(|index| self.write(old[index], place.quarter(index), bitmap));
        self.branch(quarters, place.level)
    }

    /// Gives `visit` each tile in `region` that holds a cell, until it returns false. Says whether it never did.
    pub fn each_tile(&self, root: Square, region: Rect, visit: &mut impl FnMut(Point, u32) -> bool) -> bool {
        self.tiles_of(root.number, Place::of_root(root), region, visit)
    }

    fn tiles_of(&self, number: u32, place: Place, region: Rect, visit: &mut impl FnMut(Point, u32) -> bool) -> bool {
        if number == 0 || place.rect().intersection(region).is_none() {
            return true;
        }
        if place.level == TILE_LEVEL {
            return visit(place.corner, number);
        }
        let quarters = self.branches[number as usize].quarters;
        (0..4).all(|index| self.tiles_of(quarters[index], place.quarter(index), region, visit))
    }

    pub fn rows_of_tile(&self, number: u32) -> [u64; 64] {
        let leaves = self.branches[number as usize].quarters.map(|number| &self.leaves[number as usize]);
        std::array::from_fn(|y| {
            u64::from(leaves[y / 32 * 2].row(y % 32)) | u64::from(leaves[y / 32 * 2 + 1].row(y % 32)) << 32
        })
    }
}

/// What a square holds.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub population: u128,
    /// The tiles that hold a cell.
    pub tiles: u128,
    /// Of the live cells, from the square's middle.
    pub bounds: Option<Rect>,
}

/// Sums over squares, each worked out once. So they cost what the tree does, and not what its cells do.
pub struct Sums<'a> {
    store: &'a Store,
    summaries: FxHashMap<Square, Summary>,
    differences: FxHashMap<(Square, u32), u128>,
}

impl<'a> Sums<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, summaries: FxHashMap::default(), differences: FxHashMap::default() }
    }

    pub fn summary(&mut self, square: Square) -> Summary {
        if square.number == 0 {
            return Summary::default();
        }
        if let Some(&known) = self.summaries.get(&square) {
            return known;
        }
        let mut summary = Summary::default();
        if square.level == LEAF_LEVEL {
            let leaf = &self.store.leaves[square.number as usize];
            let span = |bits: u32| i64::from(bits.trailing_zeros()) - 16..16 - i64::from(bits.leading_zeros());
            let columns = (0..32).fold(0, |all, y| all | leaf.row(y));
            let rows = (0..32).fold(0, |all, y| all | u32::from(leaf.row(y) != 0) << y);
            summary.population = leaf.population().into();
            summary.bounds = Some(Rect::spanning(span(columns), span(rows)));
        } else {
            let offset = |is_far: bool| (if is_far { 1 } else { -1 }) << (square.level - 2);
            for (index, quarter) in self.store.quarters(square).into_iter().enumerate() {
                let part = self.summary(quarter);
                let bounds = part.bounds.map(|bounds| bounds.moved(offset(index % 2 == 1), offset(index >= 2)));
                summary.population += part.population;
                summary.tiles = if square.level == TILE_LEVEL { 1 } else { summary.tiles + part.tiles };
                summary.bounds = [summary.bounds, bounds].into_iter().flatten().reduce(|a, b| a.union(b));
            }
        }
        self.summaries.insert(square, summary);
        summary
    }

    /// The cells in which a square differs from another of its level.
    fn difference(&mut self, square: Square, other: u32) -> u128 {
        if square.number == other {
            return 0;
        }
        if square.level == LEAF_LEVEL {
            let [a, b] = [square.number, other].map(|number| self.store.leaves[number as usize].words());
            return a.iter().zip(b).map(|(a, b)| u128::from((a ^ b).count_ones())).sum();
        }
        if let Some(&known) = self.differences.get(&(square, other)) {
            return known;
        }
        let pairs = self.store.quarters(square).into_iter().zip(self.store.branches[other as usize].quarters);
        let difference = pairs.map(|(quarter, other)| self.difference(quarter, other)).sum();
        self.differences.insert((square, other), difference);
        difference
    }

    /// Counts a root's cells, and those in which it differs from an earlier root of the same level.
    pub fn count_into(&mut self, raster: &mut Raster, root: Square, earlier: u32) {
        let Some(region) = raster.cells_within(Rect::PLANE) else { return };
        let earlier = if raster.changed.is_some() { earlier } else { root.number };
        // The root itself straddles the origin, and so lies in no one block.
        let pairs = self.store.quarters(root).into_iter().zip(self.store.branches[earlier as usize].quarters);
        for (index, (quarter, earlier)) in pairs.enumerate() {
            self.count(raster, region, [quarter.number, earlier], Place::of_root(root).quarter(index));
        }
    }

    fn count(&mut self, raster: &mut Raster, region: Rect, [number, earlier]: [u32; 2], place: Place) {
        if [number, earlier] == [0; 2] || place.rect().intersection(region).is_none() {
            return;
        }
        let square = Square { number, level: place.level };
        if place.level <= raster.level {
            let [live, changed] = [self.summary(square).population, self.difference(square, earlier)];
            let block = Point::new(place.corner.x >> raster.level, place.corner.y >> raster.level);
            raster.add(block, live.try_into().unwrap_or(u32::MAX), changed.try_into().unwrap_or(u32::MAX));
        } else if place.level == LEAF_LEVEL {
            let [now, before] = [number, earlier].map(|number| &self.store.leaves[number as usize]);
            for y in 0..32 {
                raster.add_word(
                    place.corner.moved(0, y as i64),
                    now.row(y).into(),
                    (now.row(y) ^ before.row(y)).into(),
                );
            }
        } else {
            let [now, before] = [number, earlier].map(|number| self.store.branches[number as usize].quarters);
            (0..4).for_each(|index| self.count(raster, region, [now[index], before[index]], place.quarter(index)));
        }
    }
}
