//! The `cpu` and `sparse` engines. Tiles exist only where cells live, and are stepped with SIMD on all cores, but only
//! near cells that have just changed.
//!
//! A hash map holds tiles of 464×256 cells, each of which stores only its non-empty rows. A pass advances a tile by up
//! to 24 generations within the L1 cache. Under a rule with more states, each bit of the states is a plane of such
//! tiles.
//!
//! The two engines differ only in how they bound memory. `cpu` checks at the start that a full grid would fit, and
//! `sparse` stops when it has grown to a limit.

mod block_counts;
mod density;
mod general_job;
mod job;
mod measure;
mod passes;
mod rim;
mod slab;
mod space;
mod states;
mod summary;
mod tile;
mod workers;

use std::borrow::Cow;

use gigalife_core::{
    Point, Rect, Result, Rule, Summary, Topology,
    cells::{Bitmap, Cells, Raster, Soup, occupied_strips},
    memory,
};
use passes::Passes;
use space::TileMap;
use summary::StripSummary;
use tile::{Rows, Tile};
pub use workers::Workers;

use super::{
    Count, Detail, HostEngine, Layout, Slab, Snapshot,
    simd::{Row, Simd, TILE_WIDTH},
};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub threads: Option<usize>,
    pub memory_limit: Option<u64>,
    /// The instruction set to use instead of the widest that the CPU has.
    pub simd: Option<Simd>,
    /// The rows that this engine holds, if other MPI ranks hold the rest of the grid.
    pub slab: Option<Rect>,
}

pub struct TiledEngine {
    /// One plane of tiles for each bit of the states, lowest bit first.
    planes: Vec<TileMap>,
    passes: Passes,
    workers: Workers,
    memory_limit: Option<u64>,
}

/// Refuses a grid that would not fit in memory if it were full.
pub fn require_memory(grid: Rect, rule: Rule) -> Result<()> {
    let columns = u128::from(grid.width().div_ceil(TILE_WIDTH as u64));
    let per_column = 2 * size_of::<Row>() as u64 * grid.height().next_multiple_of(4)
        + 600 * grid.height().div_ceil(tile::TILE_HEIGHT as u64);
    memory::require(
        rule.planes() as u128 * columns * u128::from(per_column),
        format!("a {}x{} grid", grid.width(), grid.height()),
    )
}

impl TiledEngine {
    pub fn new(rule: Rule, topology: Topology, skips: bool, options: Options) -> Result<Self> {
        let planes = || (0..rule.planes()).map(|_| TileMap::new(topology)).collect();
        let mut passes = Passes::new(&rule, topology, skips, options.simd.unwrap_or_else(Simd::best))?;
        passes.slab = options.slab.map(|rows| slab::SlabHalos { rows, halos: planes(), defers_edges: false });
        Ok(Self {
            planes: planes(),
            passes,
            workers: Workers::new(options.threads),
            memory_limit: options.memory_limit,
        })
    }

    /// Overwrites a rectangle of one bit plane, tile by tile. `source` is called with the part of the rectangle that
    /// lies in each tile, and returns the new cells for that part.
    fn overwrite<'a>(
        &mut self,
        bit: usize,
        rect: Rect,
        source: impl Fn(Rect) -> Cow<'a, Bitmap> + Sync + Send,
    ) -> Result<()> {
        for keys in self.planes[bit].keys(rect).pieces(256, 4) {
            let space = &self.planes[bit];
            let written = self.workers.map(&keys.cells().collect::<Vec<Point>>(), |&key| {
                let part = space.cells_of(key).intersection(rect)?;
                let rows = space.overwritten(key, &source(part));
                // A tile that has been completely overwritten will almost surely change when it is next stepped, so the
                // buffer for its new cells is allocated now.
                let previous = (part == space.cells_of(key) && !rows.is_empty()).then(|| rows.spare());
                Some((key, part, Tile::new(rows, previous)))
            });
            for (key, part, new) in written.into_iter().flatten() {
                if !new.rows.is_empty() || self.planes[bit].tiles.contains_key(&key) {
                    self.planes[bit].update(key, |tile| *tile = new);
                    self.passes.edited(part);
                }
            }
            check_memory(passes::bytes_of_planes(&self.planes), self.memory_limit)?;
        }
        Ok(())
    }

    /// Sums `term` over the occupied tiles, each of which caches its own value. If `is_cached` shows that many tiles
    /// have no value yet, their values are first computed in parallel.
    fn sum_over_tiles(
        &self,
        space: &TileMap,
        is_cached: fn(&Tile) -> bool,
        term: impl Fn(Point, &Tile) -> u64 + Sync + Send,
    ) -> u64 {
        let tiles = || space.tiles.iter().filter(|(_, tile)| !tile.rows.is_empty());
        let unknown: Vec<_> = tiles().filter(|(_, tile)| !is_cached(tile)).collect();
        if unknown.len() > 256 {
            self.workers.map(&unknown, |&(&key, tile)| term(key, tile));
        }
        tiles().map(|(&key, tile)| term(key, tile)).fold(0, u64::wrapping_add)
    }
}

/// The engine's snapshot format. Each piece of a snapshot holds one tile, as its bit planes one after the other.
const LAYOUT: Layout = Layout {
    name: "tiles",
    decode: |topology, key, words| {
        let plane = |rows: Rows| {
            let mut space = TileMap::new(topology);
            space.update(key, |tile| *tile = Tile::new(rows, None));
            space
        };
        let planes: Vec<TileMap> = Rows::all_from_words(words).map(plane).collect();
        let occupied = planes.iter().flat_map(TileMap::occupied).reduce(|a, b| a.union(b));
        states::read(&planes, occupied.unwrap_or(planes[0].cells_of(key)))
    },
};

fn check_memory(used: usize, limit: Option<u64>) -> Result<()> {
    match limit.filter(|&limit| used as u64 > limit) {
        Some(limit) => Err(memory::outgrown(limit)),
        None => Ok(()),
    }
}

impl Cells for TiledEngine {
    fn occupied(&self) -> Vec<Rect> {
        self.planes.iter().flat_map(TileMap::occupied).collect()
    }

    fn read(&self, rect: Rect) -> Result<Bitmap> {
        Ok(states::read(&self.planes, rect))
    }

    fn summary(&self) -> Result<Summary> {
        let (planes, simd) = (&self.planes[..], self.passes.simd);
        let strips = occupied_strips(self.occupied(), Rect::PLANE, 0);
        let summaries = self.workers.map(&strips, |(_, rects)| simd.run(StripSummary { planes, rects }));
        Ok(summaries.into_iter().fold(Summary::default(), Summary::merged))
    }

    fn population(&self) -> Result<u64> {
        let [space] = &self.planes[..] else { return Ok(self.population_of_states()) };
        Ok(self.sum_over_tiles(space, Tile::is_population_cached, |_, tile| tile.population()))
    }
}

impl HostEngine for TiledEngine {
    fn advance_some(&mut self, generation: u64, limit: u64) -> Result<u64> {
        let Self { planes, passes, workers, memory_limit } = self;
        workers.run_in_pool(passes.was_parallel(), || {
            passes.advance_some(planes, workers, generation, limit, *memory_limit)
        })
    }

    fn tiles_stepped(&self) -> u64 {
        self.passes.tiles_stepped
    }

    fn count(&self, detail: Detail) -> Result<Count> {
        self.measure(detail)
    }

    fn write(&mut self, bitmap: &Bitmap) -> Result<()> {
        for bit in 0..self.planes.len() {
            let plane = bitmap.plane(bit);
            self.overwrite(bit, bitmap.rect(), |_| Cow::Borrowed(&plane))?;
        }
        Ok(())
    }

    fn fill(&mut self, rect: Rect, soup: Soup) -> Result<()> {
        let Some(own) = rect.intersection(self.passes.own_rows()) else { return Ok(()) };
        (1..self.planes.len()).try_for_each(|bit| self.overwrite(bit, own, |part| Cow::Owned(Bitmap::new(part))))?;
        self.overwrite(0, own, |part| Cow::Owned(soup.bitmap(rect, part)))
    }

    fn fingerprint(&self) -> Result<u64> {
        let hashes = self
            .planes
            .iter()
            .map(|space| self.sum_over_tiles(space, Tile::is_hash_cached, |key, tile| tile.hash(key)));
        Ok(hashes.fold(0, |all, hash| all.rotate_left(7) ^ hash))
    }

    fn layout(&self) -> Option<Layout> {
        Some(LAYOUT)
    }

    fn snapshot(&self) -> Result<Snapshot> {
        let words = |key: Point| {
            let mut words = Vec::new();
            self.planes.iter().for_each(|space| space.rows(key).add_words(&mut words));
            (key, words)
        };
        Ok(Snapshot::Parts(LAYOUT, self.occupied_keys().into_iter().map(words).collect()))
    }

    fn limit_memory(&mut self, bytes: u64) {
        self.memory_limit = Some(bytes);
    }

    fn as_slab(&mut self) -> Option<&mut dyn Slab> {
        self.passes.slab.is_some().then_some(self)
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.passes.wake_all();
        self.planes.iter_mut().for_each(|space| *space = TileMap::new(space.topology));
        for (&key, words) in snapshot.parts() {
            for (space, rows) in self.planes.iter_mut().zip(Rows::all_from_words(words)) {
                space.update(key, |tile| *tile = Tile::new(rows, None));
            }
        }
        Ok(())
    }

    fn count_into(&self, raster: &mut Raster) -> Result<()> {
        if self.planes.len() == 1 {
            self.count_blocks(raster)
        } else {
            self.count_states(raster)
        }
        Ok(())
    }
}
