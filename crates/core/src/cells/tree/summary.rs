//! Totals over a quadtree, memoised for each square, so that their cost depends on the nodes and not the population.

use rustc_hash::FxHashMap;

use super::{LEAF_LEVEL, Square, Store, TILE_LEVEL, walk::MIDDLE};
use crate::{
    Digest, Error, Rect, Result,
    hash::{SEEDS, absorb, mix},
    numbers::grouped,
};

/// A tree with more occupied tiles than this is too large to list tile by tile, or to compute a digest for.
pub const MOST_TILES: u64 = 1 << 23;

/// The population, bounds and other totals of one square of a quadtree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SquareSummary {
    pub population: u128,
    /// This counts the occupied 64×64 tiles, and saturates.
    pub tiles: u64,
    /// The number of non-empty 32-cell rows in all of the square's leaves, counting every copy of a leaf. It saturates.
    pub runs: u64,
    /// The population of the square's bottom row. Pictures need it separately, because that row may fall in the next
    /// row of a picture's blocks.
    pub last_row: u64,
    /// This hash is of the tree's structure, unlike a universe's digest, which is of the cells' coordinates. Saved
    /// files hold it as a checksum, so its formula must never change.
    pub hash: Digest,
    /// The bounding box of the live cells is relative to the square's centre.
    bounds: Option<Rect>,
}

impl SquareSummary {
    /// Returns the bounding box of the live cells on the plane. The square must be a root.
    pub fn bounds(&self) -> Option<Rect> {
        self.bounds.map(|bounds| bounds.moved(MIDDLE.x, MIDDLE.y))
    }

    pub fn is_vast(&self) -> bool {
        self.tiles > MOST_TILES
    }

    /// Describes the tree's size for an error message.
    pub fn describe_size(&self) -> String {
        let tiles = if self.tiles == u64::MAX { "more than 2^64".into() } else { grouped(self.tiles) };
        format!("its {} cells lie in {tiles} tiles of 64x64", grouped(self.population))
    }

    /// Fails if the tree has too many occupied tiles to be processed tile by tile.
    pub fn require_few_tiles(&self) -> Result<()> {
        if self.is_vast() { Err(too_many_tiles(&self.describe_size())) } else { Ok(()) }
    }

    fn of_leaf(store: &Store, number: u32) -> Self {
        let leaf = store.differing(number, 0);
        let span = |bits: u32| i64::from(bits.trailing_zeros()) - 16..16 - i64::from(bits.leading_zeros());
        let columns = (0..32).fold(0, |all, y| all | leaf.row(y));
        let rows = (0..32).fold(0, |all, y| all | u32::from(leaf.row(y) != 0) << y);
        let mut hash = [0u32; 2];
        for (bit, plane) in store.stack(number).0.into_iter().enumerate().filter(|&(_, plane)| plane != 0) {
            for (y, row) in (0..32).map(|y| (32 * bit + y, store.leaves[plane].row(y))).filter(|&(_, row)| row != 0) {
                hash.iter_mut()
                    .zip(SEEDS)
                    .for_each(|(sum, seed)| *sum = sum.wrapping_add(mix(mix(seed ^ y as u32) ^ row)));
            }
        }
        Self {
            population: leaf.population().into(),
            tiles: 1,
            runs: rows.count_ones().into(),
            last_row: leaf.row(31).count_ones().into(),
            hash: Digest(hash),
            bounds: Some(Rect::spanning(span(columns), span(rows))),
        }
    }

    fn of_branch(level: u32, parts: [Self; 4]) -> Self {
        let last_row = parts[2].last_row + parts[3].last_row;
        let mut sum = Self { last_row, hash: Digest(SEEDS.map(|seed| mix(seed ^ level))), ..Self::default() };
        let offset = |is_far: bool| (if is_far { 1 } else { -1 }) << (level - 2);
        for (index, part) in parts.iter().enumerate() {
            let bounds = part.bounds.map(|bounds| bounds.moved(offset(index % 2 == 1), offset(index >= 2)));
            sum.population += part.population;
            sum.tiles = if level == TILE_LEVEL { 1 } else { sum.tiles.saturating_add(part.tiles) };
            sum.runs = sum.runs.saturating_add(part.runs);
            sum.hash.0 = sum.hash.0.map(|state| absorb(state, part.hash.to_bits()));
            sum.bounds = [sum.bounds, bounds].into_iter().flatten().reduce(|a, b| a.union(b));
        }
        sum
    }
}

pub fn too_many_tiles(found: &str) -> Error {
    Error::limit(format!(
        "the pattern is too large to take out of its tree: {found}, and the limit is {}. It can be saved as \
         macrocell (.mc), or in part",
        grouped(MOST_TILES)
    ))
}

/// A memo of the population, bounds and other totals of each quadtree node in one [`Store`]. It becomes invalid once
/// garbage collection renumbers the nodes.
#[derive(Default)]
pub struct Summaries {
    known: FxHashMap<Square, SquareSummary>,
    /// The memo `known` is cleared once it has more entries than this. By then most entries are for squares that
    /// belonged only to earlier versions of the tree.
    most: usize,
}

impl Summaries {
    /// Returns the totals of a root. This is cheap if the root shares most of its squares with the previous one.
    pub fn of_root(&mut self, store: &Store, root: Square) -> SquareSummary {
        if self.known.len() > self.most {
            self.known.clear();
        }
        let was_empty = self.known.is_empty();
        let summary = self.of(store, root);
        if was_empty {
            self.most = (3 * self.known.len()).max(100_000);
        }
        summary
    }

    pub fn of(&mut self, store: &Store, square: Square) -> SquareSummary {
        if square.number == 0 {
            return SquareSummary::default();
        }
        if let Some(&known) = self.known.get(&square) {
            return known;
        }
        let summary = if square.level == LEAF_LEVEL {
            SquareSummary::of_leaf(store, square.number)
        } else {
            SquareSummary::of_branch(square.level, store.quarters(square).map(|quarter| self.of(store, quarter)))
        };
        self.known.insert(square, summary);
        summary
    }
}
