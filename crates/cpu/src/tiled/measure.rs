//! Measures births, deaths and bounds, reading only the tiles that can affect them.

use gigalife_core::{Point, Rect, Result, cells::Cells};

use super::{
    TiledEngine,
    space::TileMap,
    states::distinct,
    tile::{TILE_HEIGHT, Tile},
};
use crate::{
    Count, Detail,
    simd::{Row, SimdTask, Vector},
};

/// Counts the births and deaths in one tile, using the CPU's widest SIMD instructions.
struct TileChanges<'a> {
    planes: &'a [TileMap],
    key: Point,
}

impl SimdTask for TileChanges<'_> {
    type Output = [u32; 2];

    #[inline(always)]
    fn run<V: Vector>(self) -> [u32; 2] {
        let mut live = [[Row::DEAD; TILE_HEIGHT as usize]; 2];
        for tile in self.planes.iter().filter_map(|space| space.tiles.get(&self.key)) {
            for (live, rows) in live.iter_mut().zip([&tile.rows, tile.previous.as_ref().unwrap_or(&tile.rows)]) {
                for (y, row) in rows.within(0..TILE_HEIGHT) {
                    live[y as usize] = live[y as usize].zip(row, |a, b| a | b);
                }
            }
        }
        let (mut births, mut deaths) = (0, 0);
        for (now, before) in live[0].iter().zip(&live[1]) {
            births += now.zip(before, |now, before| now & !before).population();
            deaths += now.zip(before, |now, before| before & !now).population();
        }
        [births, deaths]
    }
}

/// The bounding box of a plane's live cells. Only the outermost tiles need to be read.
fn bounds_of(space: &TileMap) -> Option<Rect> {
    let occupied = || space.tiles.iter().filter(|(_, tile)| !tile.rows.is_empty());
    let inner = occupied().map(|(&key, _)| Rect::cell(key)).reduce(|a, b| a.union(b))?.grown(-1);
    let outermost = occupied().filter(|&(&key, _)| !inner.contains(key));
    outermost.filter_map(|(&key, tile)| space.live_bounds(key, &tile.rows)).reduce(|a, b| a.union(b))
}

impl TiledEngine {
    pub(super) fn measure(&self, detail: Detail) -> Result<Count> {
        let planes = if detail.only_odd { &self.planes[..1] } else { &self.planes[..] };
        let population = match planes {
            [space] => self.sum_over_tiles(space, Tile::is_population_cached, |_, tile| tile.population()),
            _ => self.population()?,
        };
        let mut count = Count { population: population.into(), ..Count::default() };
        if detail.changes {
            let tiles = planes.iter().flat_map(|space| &space.tiles);
            let changed = distinct(tiles.filter(|(_, tile)| tile.previous.is_some()).map(|(&key, _)| key));
            let simd = self.passes.simd;
            for [births, deaths] in self.workers.map(&changed, |&key| simd.run(TileChanges { planes, key })) {
                count.births += u128::from(births);
                count.deaths += u128::from(deaths);
            }
        }
        if detail.bounds {
            count.bounds = planes.iter().filter_map(bounds_of).reduce(|a, b| a.union(b));
        }
        Ok(count)
    }
}
