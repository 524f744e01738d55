//! Reads and counts cells under multi-state rules, whose states are spread over several bit planes.

use gigalife_core::{
    Point, Rect,
    cells::{Bitmap, Raster, Tints},
};

use super::{
    TiledEngine,
    space::TileMap,
    tile::{Rows, TILE_HEIGHT},
};
use crate::simd::Row;

/// The cells for a picture are counted this many tiles at a time. Each tile's counts are held separately until they are
/// added to the picture, so this bounds the memory that they take.
const COUNTED_AT_ONCE: usize = 64;

/// Copies a rectangle of all planes into a bitmap. It is inlined so that it uses its caller's instruction set.
#[inline(always)]
pub fn read(planes: &[TileMap], rect: Rect) -> Bitmap {
    match planes {
        [space] => space.read(rect),
        _ => Bitmap::from_planes(planes.iter().map(|space| space.read(rect)).collect()),
    }
}

pub fn distinct(keys: impl Iterator<Item = Point>) -> Vec<Point> {
    let mut keys: Vec<Point> = keys.collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

impl TiledEngine {
    /// The keys of the tiles that hold a cell in any bit plane.
    pub(super) fn occupied_keys(&self) -> Vec<Point> {
        let tiles = self.planes.iter().flat_map(|space| &space.tiles);
        distinct(tiles.filter(|(_, tile)| !tile.rows.is_empty()).map(|(&key, _)| key))
    }

    pub(super) fn population_of_states(&self) -> u64 {
        let population = |&key: &Point| {
            let mut any = [Row::DEAD; TILE_HEIGHT as usize];
            for (y, row) in self.planes.iter().flat_map(|space| space.rows(key).within(0..TILE_HEIGHT)) {
                any[y as usize] = any[y as usize].zip(row, |a, b| a | b);
            }
            any.iter().filter(|&row| *row != Row::DEAD).map(|row| u64::from(row.population())).sum::<u64>()
        };
        self.workers.map(&self.occupied_keys(), population).into_iter().sum()
    }

    pub(super) fn count_states(&self, raster: &mut Raster) {
        let Some(shown) = raster.cells_within(self.planes[0].topology.extent()) else { return };
        let keys = distinct(self.planes.iter().flat_map(|space| space.tiles_in(shown)).map(|(key, _)| key));
        for keys in keys.chunks(COUNTED_AT_ONCE) {
            let parts = self.workers.map(keys, |&key| self.count_tile(key, shown, raster));
            parts.iter().flatten().for_each(|part| add(raster, part));
        }
    }

    /// Counts one tile's cells in the blocks of a picture. The counts go in a small new raster with the same settings
    /// as `whole`, to be added to it later.
    fn count_tile(&self, key: Point, shown: Rect, whole: &Raster) -> Option<Raster> {
        let others = self.planes.iter().enumerate().map(|(bit, space)| {
            let previous = space.tiles.get(&key).and_then(|tile| tile.previous.as_ref());
            previous.or_else(|| self.passes.adjacent_rows(key, bit)).filter(|_| whole.changed.is_some())
        });
        let (others, space): (Vec<Option<&Rows>>, _) = (others.collect(), &self.planes[0]);
        let now: Vec<&Rows> = self.planes.iter().map(|space| space.rows(key)).collect();
        let all = now.iter().chain(others.iter().flatten());
        let rect =
            all.filter_map(|rows| space.live_bounds(key, rows)).reduce(|a, b| a.union(b))?.intersection(shown)?;
        let bitmap = |planes: &mut dyn Iterator<Item = &Rows>| {
            let plane = |rows: &Rows| {
                let mut bitmap = Bitmap::new(rect);
                space.draw(key, rows, &mut bitmap);
                bitmap
            };
            Bitmap::from_planes(planes.map(plane).collect())
        };
        let has_changed = others.iter().any(Option::is_some);
        let before = has_changed.then(|| bitmap(&mut others.iter().zip(&now).map(|(other, now)| other.unwrap_or(now))));

        let blocks = rect.blocks(whole.origin, 1 << whole.level, 1 << whole.level);
        let mut part = Raster::new(whole.origin, whole.level, blocks, has_changed);
        part.tints = whole
            .tints
            .as_ref()
            .map(|tints| Tints { lights: tints.lights.clone(), sums: vec![[0.0; 3]; part.live.len()] });
        part.add_states(&bitmap(&mut now.iter().copied()), before.as_ref());
        Some(part)
    }
}

fn add(raster: &mut Raster, part: &Raster) {
    for (at, block) in part.blocks.cells().enumerate() {
        raster.add(block, part.live[at], part.changed.as_ref().map_or(0, |changed| changed[at]));
        if let (Some(index), Some(tints), Some(added)) = (raster.index(block), &mut raster.tints, &part.tints) {
            tints.sums[index].iter_mut().zip(added.sums[at]).for_each(|(sum, light)| *sum += light);
        }
    }
}
