//! Counts the live and changed cells in each block of a picture, with the tiles divided among threads.

use gigalife_core::{Point, Rect, cells::Raster};

use super::{
    TiledEngine,
    block_counts::{Counts, TilePosition},
    tile::{Rows, TILE_HEIGHT, Tile},
};
use crate::simd::{SimdTask, Vector};

/// Fewer tiles than this are counted on one thread, since waking the others would take longer.
const PARALLEL_THRESHOLD: usize = 8;

/// A tile that overlaps the picture.
struct VisibleTile<'a> {
    key: Point,
    place: TilePosition,
    /// Whether the whole tile lies within one block of the picture.
    is_in_one_block: bool,
    /// The tile's current cells, or `None` if the tile is empty now and is getting its first cells from a step that is
    /// still in progress.
    tile: Option<&'a Tile>,
    /// The tile's cells before its latest step, or after a step that is still in progress, to compare with its current
    /// cells. This is `None` if the picture does not show changes, or the tile has none.
    other: Option<&'a Rows>,
}

/// One thread's work: some tiles, and the counts that only this thread writes.
struct CountTask<'a> {
    tiles: &'a [VisibleTile<'a>],
    live: Counts<'a>,
    changed: Counts<'a>,
}

impl TiledEngine {
    /// Adds the cells to a raster, whose blocks must be aligned to the topology's origin.
    pub(super) fn count_blocks(&self, raster: &mut Raster) {
        debug_assert_eq!(raster.origin, self.planes[0].topology.origin());
        let tiles = self.visible_tiles(raster);
        if 1 << raster.level <= TILE_HEIGHT {
            self.count_small_blocks(tiles, raster);
        } else {
            self.count_large_blocks(&tiles, raster);
        }
    }

    fn visible_tiles(&self, raster: &Raster) -> Vec<VisibleTile<'_>> {
        let (space, origin, side) = (&self.planes[0], raster.origin, 1 << raster.level);
        let Some(rect) = raster.cells_within(space.topology.extent()) else { return Vec::new() };
        let wants_changes = raster.changed.is_some();
        let show = |key: Point, tile, other: Option<_>| {
            let touched = space.cells_of(key).blocks(origin, side, side);
            let corner = space.corner(key).moved(-origin.x, -origin.y);
            let place = TilePosition { corner, blocks: touched.intersection(raster.blocks)? };
            Some(VisibleTile {
                key,
                place,
                is_in_one_block: touched.area() == 1,
                tile,
                other: other.filter(|_| wants_changes),
            })
        };
        let mut shown = Vec::new();
        for (key, tile) in space.tiles_in(rect) {
            shown.extend(show(key, Some(tile), tile.previous.as_ref().or_else(|| self.passes.adjacent_rows(key, 0))));
        }
        if wants_changes {
            let keys = space.keys(rect);
            for (key, rows) in self.passes.all_adjacent_rows() {
                if keys.contains(key) && !space.tiles.contains_key(&key) {
                    shown.extend(show(key, None, Some(rows)));
                }
            }
        }
        shown
    }

    /// Counts the cells in picture blocks that are no taller than a tile. No block then spans two rows of tiles, so
    /// each row of tiles is a separate task, which writes straight into its own rows of the raster.
    fn count_small_blocks(&self, mut tiles: Vec<VisibleTile>, raster: &mut Raster) {
        tiles.sort_unstable_by_key(|shown| shown.key);
        let (level, width, mut next_row) = (raster.level, raster.blocks.width() as usize, raster.blocks.top);
        let (mut live, mut changed) = (&mut raster.live[..], raster.changed.as_deref_mut().unwrap_or_default());
        let mut tasks = Vec::new();
        for tiles in tiles.chunk_by(|a, b| a.key.y == b.key.y) {
            let blocks = Rect::spanning(raster.blocks.columns(), next_row..tiles[0].place.blocks.bottom);
            let length = blocks.height() as usize * width;
            tasks.push(CountTask {
                tiles,
                live: Counts { level, blocks, sums: live.split_off_mut(..length).unwrap_or_default() },
                changed: Counts { level, blocks, sums: changed.split_off_mut(..length).unwrap_or_default() },
            });
            next_row = blocks.bottom;
        }
        let (simd, is_parallel) = (self.passes.simd, tasks.len() > 1 && tiles.len() >= PARALLEL_THRESHOLD);
        self.workers.for_each(is_parallel, &mut tasks, |share| simd.run(share));
    }

    /// Counts the cells in picture blocks that are taller than a tile. Several threads' tiles may then share a block,
    /// so each tile is counted separately, and the results are added afterwards.
    fn count_large_blocks(&self, tiles: &[VisibleTile], raster: &mut Raster) {
        let (simd, level) = (self.passes.simd, raster.level);
        let counts = self.workers.map(tiles, |shown| {
            let (mut live, mut changed, blocks) = ([0; 2], [0; 2], shown.place.blocks);
            simd.run(&mut CountTask {
                tiles: std::slice::from_ref(shown),
                live: Counts { level, blocks, sums: &mut live },
                changed: Counts { level, blocks, sums: &mut changed },
            });
            (live, changed)
        });
        for (shown, (live, changed)) in tiles.iter().zip(counts) {
            for (index, block) in shown.place.blocks.cells().enumerate() {
                raster.add(block, live[index], changed[index]);
            }
        }
    }
}

impl SimdTask for &mut CountTask<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let (absent, mut changes) = (Rows::default(), Rows::default());
        for shown in self.tiles {
            match shown.tile {
                // The tile caches its population, so unchanged cells are not recounted for every frame.
                Some(tile) if shown.is_in_one_block => {
                    let sum = &mut self.live.row_mut(shown.place.blocks, shown.place.blocks.top)[0];
                    *sum = sum.saturating_add(tile.population() as u32);
                }
                Some(tile) => self.live.add::<V>(&tile.rows, shown.place),
                None => {}
            }
            if let Some(other) = shown.other {
                let rows = shown.tile.map_or(&absent, |tile| &tile.rows);
                changes.set_to_difference::<V>(rows, other, shown.place.rows(self.changed.level));
                self.changed.add::<V>(&changes, shown.place);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use gigalife_core::{
        Rule, Topology,
        cells::{Bitmap, Cells, Soup},
    };

    use super::*;
    use crate::{HostEngine, simd::Simd, tiled::Options};

    fn engine(topology: Topology, simd: Simd) -> TiledEngine {
        let options = Options { simd: Some(simd), threads: Some(2), ..Options::default() };
        TiledEngine::new(Rule::life(), topology, true, options).unwrap()
    }

    /// Counts, one cell at a time, the live cells of `now` and the cells in which `other` differs.
    fn counted(mut raster: Raster, now: &Bitmap, other: &Bitmap) -> Raster {
        let (origin, level) = (raster.origin, raster.level);
        let block = |cell: Point| Point::new((cell.x - origin.x) >> level, (cell.y - origin.y) >> level);
        now.live_cells().for_each(|cell| raster.add(block(cell), 1, u32::from(!other.get(cell))));
        other.live_cells().for_each(|cell| raster.add(block(cell), 0, u32::from(!now.get(cell))));
        raster
    }

    #[test]
    fn counts_are_exact_at_every_level_anywhere() {
        let mut rng = Rng::with_seed(1);
        let far = Rect::centred(1500, 900).moved(-3 << 60, 1 << 56);
        let torus = Topology::torus(1403, 777).unwrap();
        let plane = Topology::UNBOUNDED;
        for (topology, area) in [(torus, torus.extent()), (plane, Rect::centred(1500, 900)), (plane, far)] {
            for simd in Simd::supported() {
                // A completely live tile gives the largest possible counts, to test that none overflows. Thin patches
                // of cells test tiles that have empty rows between their occupied ones.
                let mut engine = engine(topology, simd);
                let full = Rect::spanning(10..1000, 10..530).moved(area.left, area.top);
                let mut write_patches = |engine: &mut TiledEngine| {
                    for _ in 0..30 {
                        let (x, y) =
                            (rng.i64(area.left + 5..area.right - 310), rng.i64(area.top + 5..area.bottom - 30));
                        let patch = Rect::spanning(0..rng.i64(1..300), 0..rng.i64(1..20)).moved(x, y);
                        engine.write(&Bitmap::from_fn(patch, |_| rng.bool())).unwrap();
                    }
                };
                write_patches(&mut engine);
                engine.fill(full, Soup::new(1.0, 1).unwrap()).unwrap();
                let mut other = engine.read(area).unwrap();
                for is_stepped in [false, true] {
                    if is_stepped {
                        write_patches(&mut engine);
                        other = engine.read(area).unwrap();
                        while engine.advance_some(0, 2).unwrap() == 0 {}
                    }
                    let now = engine.read(area).unwrap();
                    for level in (0..=11).chain([40, 56]) {
                        let margin = if level % 2 == 0 { -101 } else { 77 };
                        let blocks = area.grown(margin).blocks(topology.origin(), 1 << level, 1 << level);
                        let mut found = Raster::new(topology.origin(), level, blocks, is_stepped);
                        found.live.fill(5);
                        let expected = counted(found.clone(), &now, &other);
                        engine.count_into(&mut found).unwrap();
                        assert!(found == expected, "{area}, {}, level {level}, {is_stepped}", simd.name());
                    }
                }
            }
        }
    }

    #[test]
    fn an_unfinished_pass_still_shows_changes() {
        let topology = Topology::torus(2000, 1300).unwrap();
        let grid = topology.extent();
        let tile = |x: i64, y: i64| Rect::spanning(0..464, 0..256).moved(grid.left + 464 * x, grid.top + 256 * y);
        let start = || {
            let mut engine = engine(topology, Simd::best());
            // The soup will spread into empty tiles. The two lone cells will die, one in the first tile to be stepped
            // and one in a late tile, so that an interrupted step has handled only one of them.
            let soup = tile(1, 1).union(tile(2, 2)).grown(-2);
            engine.fill(soup, Soup::new(0.4, 1).unwrap()).unwrap();
            for lone in [tile(0, 0), tile(1, 4)] {
                engine.write(&Bitmap::from_fn(Rect::cell(lone.corner().moved(50, 50)), |_| true)).unwrap();
            }
            engine
        };
        let mut whole = start();
        let mut generations = vec![whole.read(grid).unwrap()];
        for (generation, depth) in [(0, 1), (1, 24)] {
            while whole.advance_some(generation, depth).unwrap() == 0 {}
            generations.push(whole.read(grid).unwrap());
        }
        for jobs in [1, 5, 8] {
            let mut engine = start();
            while engine.advance_some(0, 1).unwrap() == 0 {}
            // Writing a block to an empty tile covers the case of a tile that is due to be stepped, but has no earlier
            // cells to compare with.
            let block = Rect::centred(2, 2).moved(tile(3, 4).left + 99, tile(3, 4).top + 99);
            engine.write(&Bitmap::from_fn(block, |_| true)).unwrap();
            let last_done = engine.passes.begin_pass(&mut engine.planes, 1, jobs);
            let with_block = |cells: &Bitmap, cell: Point| cells.get(cell) || block.contains(cell);
            let now = Bitmap::from_fn(grid, |cell| with_block(&generations[1], cell));
            let other = Bitmap::from_fn(grid, |cell| {
                let is_done = engine.planes[0].keys(Rect::cell(cell)).corner() <= last_done;
                with_block(&generations[if is_done { 2 } else { 0 }], cell)
            });
            for level in [0, 4, 10] {
                let blocks = grid.blocks(grid.corner(), 1 << level, 1 << level);
                let mut found = Raster::new(grid.corner(), level, blocks, true);
                let expected = counted(found.clone(), &now, &other);
                engine.count_into(&mut found).unwrap();
                assert!(found == expected, "{jobs} jobs, level {level}");
            }
        }
    }
}
