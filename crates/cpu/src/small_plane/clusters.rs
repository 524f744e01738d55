//! Sets of cells on the small plane, such as all the cells that were alive at any time in a run (its envelope), and the
//! clusters that such sets form.

use gigalife_core::{Point, Rect, cells::set_bits};

use super::{
    NO_TILE, ORIGIN, SmallPlane,
    square::{MIDDLE, OWN, SIDE, Square},
};

/// A set of cells, stored as one bit mask for each tile of a particular [`SmallPlane`]. Clearing that plane renumbers
/// its tiles, which makes the set meaningless.
#[derive(Clone, Default)]
pub struct CellMask(Vec<Square>);

impl CellMask {
    pub(super) fn for_tiles(&mut self, count: usize) -> &mut [Square] {
        self.0.resize(count, Square::EMPTY);
        &mut self.0
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
    }
}

/// A group of cells that are connected by steps of at most 2 cells along each axis. Separate clusters are thus far
/// enough apart that no cell has neighbours in two of them.
pub struct Cluster {
    pub bounds: Rect,
    /// Those cells of the cluster that are also in the set `wanted`, which was passed to the search for clusters, in
    /// reading order. The list is empty if the cluster is wider or taller than that search's limit, `widest`.
    pub cells: Vec<Point>,
}

/// Some cells of one row of a tile.
#[derive(Clone, Copy)]
struct Word {
    tile: usize,
    y: usize,
    bits: u64,
}

impl SmallPlane {
    /// Replaces the mask's contents with the plane's live cells.
    pub fn copy_to_mask(&self, mask: &mut CellMask) {
        mask.0.clear();
        mask.0.extend(self.tiles.iter().map(|tile| tile.cells));
    }

    /// Removes from `mask` each cluster of nearby cells that reaches into the rectangle `zone`, and perhaps some
    /// clusters close to it. Each cluster is returned with only those of its cells that are also in `wanted`.
    pub fn take_clusters(&self, mask: &mut CellMask, zone: Rect, wanted: &CellMask, widest: u64) -> Vec<Cluster> {
        mask.for_tiles(self.tiles.len());
        let (mut clusters, mut stack) = (Vec::new(), Vec::new());
        for (number, tile) in self.tiles.iter().enumerate().skip(1) {
            if mask.0[number].is_empty() || tile.rect().intersection(zone).is_none() {
                continue;
            }
            for y in OWN {
                while let bits @ 1.. = mask.0[number].row(y) {
                    let seed = Word { tile: number, y, bits: 1 << bits.trailing_zeros() };
                    clusters.extend(self.flood(mask, seed, wanted, widest, &mut stack));
                }
            }
        }
        clusters
    }

    /// Removes from `mask` the cluster of nearby cells that contains `cell`, and returns it with only those of its
    /// cells that are also in `wanted`. Returns `None` if `cell` is not in `mask`.
    pub fn take_cluster_at(&self, mask: &mut CellMask, cell: Point, wanted: &CellMask, widest: u64) -> Option<Cluster> {
        mask.for_tiles(self.tiles.len());
        let tile = *self.numbers.get(&Rect::cell(cell).blocks(ORIGIN, SIDE, SIDE).corner())? as usize;
        let corner = self.tiles[tile].square_corner();
        let seed = Word { tile, y: (cell.y - corner.y) as usize, bits: 1 << (cell.x - corner.x) };
        self.flood(mask, seed, wanted, widest, &mut Vec::new())
    }

    /// Removes one cluster from the mask by a flood fill from `seed`. `stack` is scratch space.
    fn flood(
        &self,
        mask: &mut CellMask,
        seed: Word,
        wanted: &CellMask,
        widest: u64,
        stack: &mut Vec<Word>,
    ) -> Option<Cluster> {
        take(mask, seed, stack);
        let (mut bounds, mut cells) = (None::<Rect>, Vec::with_capacity(8));
        while let Some(Word { tile, y, bits }) = stack.pop() {
            let start = self.tiles[tile].square_corner().moved(0, y as i64);
            let columns = start.x + i64::from(bits.trailing_zeros())..start.x + i64::from(bits.ilog2()) + 1;
            let span = Rect::spanning(columns, start.y..start.y + 1);
            let grown = bounds.insert(bounds.map_or(span, |bounds| bounds.union(span)));
            if grown.width().max(grown.height()) <= widest {
                let found = wanted.0.get(tile).map_or(0, |square| square.row(y) & bits);
                cells.extend(set_bits(found).map(|x| start.moved(x as i64, 0)));
            } else {
                cells = Vec::new();
            }

            let (around, near) = (&self.tiles[tile].around, widened(bits));
            for y in y - 2..=y + 2 {
                let (middle, y) = match y {
                    _ if y < OWN.start => (MIDDLE - 3, y + SIDE as usize),
                    _ if y >= OWN.end => (MIDDLE + 3, y - SIDE as usize),
                    _ => (MIDDLE, y),
                };
                take(mask, Word { tile: around[middle] as usize, y, bits: near }, stack);
                if near.trailing_zeros() < OWN.start as u32 {
                    take(mask, Word { tile: around[middle - 1] as usize, y, bits: near << SIDE }, stack);
                }
                if near >> OWN.end != 0 {
                    take(mask, Word { tile: around[middle + 1] as usize, y, bits: near >> SIDE }, stack);
                }
            }
        }
        cells.sort_unstable();
        Some(Cluster { bounds: bounds?, cells })
    }
}

fn widened(bits: u64) -> u64 {
    let once = bits | bits << 1 | bits >> 1;
    once | once << 1 | once >> 1
}

/// Performs one step of a flood fill. It removes from `mask` the cells that are in `word`, along with the cells
/// connected to them within the same row, and pushes them on `stack` so that their neighbours are visited.
#[inline]
fn take(mask: &mut CellMask, word: Word, stack: &mut Vec<Word>) {
    let row = mask.0[word.tile].row_mut(word.y);
    let mut bits = *row & word.bits;
    if bits == 0 {
        return;
    }
    debug_assert_ne!(word.tile, NO_TILE);
    while widened(bits) & *row != bits {
        bits = widened(bits) & *row;
    }
    *row &= !bits;
    stack.push(Word { bits, ..word });
}
