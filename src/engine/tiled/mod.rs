//! The `cpu` and `sparse` engines: tiles that exist only where cells live, stepped with SIMD on all
//! cores, and only near what the last pass changed.
//!
//! The two differ in their promise about memory. `cpu` checks at the start that a full grid would
//! fit, and `sparse` stops when it has grown to a limit.

mod block_counts;
mod census;
mod density;
mod interpreter;
mod job;
mod logic;
mod passes;
mod rim;
mod row;
mod space;
mod tile;
mod vector;
mod workers;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::borrow::Cow;

use census::StripCensus;
use passes::Passes;
use space::Space;
use tile::Tile;
pub use vector::Simd;
// HashLife steps its leaves with the same circuits.
use workers::Workers;
pub(super) use {
    logic::Logic,
    row::Row,
    vector::{Task, Trio, Vector},
};

use super::{HostEngine, Layout, Snapshot};
use crate::{
    Census, Point, Rect, Result, Rule, Topology,
    cells::{Bitmap, Cells, Raster, Soup, occupied_strips},
    memory,
};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub threads: Option<usize>,
    pub memory_limit: Option<u64>,
    /// In place of the widest that the CPU has.
    pub simd: Option<Simd>,
}

pub struct TiledEngine {
    space: Space,
    passes: Passes,
    workers: Workers,
    memory_limit: Option<u64>,
}

/// Refuses a grid that would not fit in memory if it were full.
pub fn require_memory(grid: Rect) -> Result<()> {
    let columns = u128::from(grid.width().div_ceil(row::TILE_WIDTH as u64));
    let per_column = 2 * size_of::<row::Row>() as u64 * grid.height().next_multiple_of(4)
        + 600 * grid.height().div_ceil(tile::TILE_HEIGHT as u64);
    memory::require(columns * u128::from(per_column), &format!("a {}x{} grid", grid.width(), grid.height()))
}

impl TiledEngine {
    pub fn new(rule: Rule, topology: Topology, skips: bool, options: Options) -> Result<Self> {
        Ok(Self {
            space: Space::new(topology),
            passes: Passes::new(&rule, skips, options.simd.unwrap_or_else(Simd::best))?,
            workers: Workers::new(options.threads),
            memory_limit: options.memory_limit,
        })
    }

    /// Replaces a rectangle, tile by tile, with the cells that `source` gives for each tile's part.
    fn overwrite<'a>(&mut self, rect: Rect, source: impl Fn(Rect) -> Cow<'a, Bitmap> + Sync + Send) -> Result<()> {
        for keys in self.space.keys(rect).pieces(256, 4) {
            let space = &self.space;
            let written = self.workers.map(&keys.cells().collect::<Vec<Point>>(), |&key| {
                let part = space.cells_of(key).intersection(rect)?;
                let rows = space.overwritten(key, &source(part));
                // A tile that is written whole is almost sure to change.
                let previous = (part == space.cells_of(key) && !rows.is_empty()).then(|| rows.spare());
                Some((key, part, Tile::new(rows, previous)))
            });
            for (key, part, new) in written.into_iter().flatten() {
                if !new.rows.is_empty() || self.space.tiles.contains_key(&key) {
                    self.space.update(key, |tile| *tile = new);
                    self.passes.edited(part);
                }
            }
            check_memory(self.space.bytes(), self.memory_limit)?;
        }
        Ok(())
    }

    /// `is_known` says which tiles remember their term. Threads are woken only for many that do not.
    fn sum_over_tiles(&self, is_known: fn(&Tile) -> bool, term: impl Fn(Point, &Tile) -> u64 + Sync + Send) -> u64 {
        let tiles = || self.space.tiles.iter().filter(|(_, tile)| !tile.rows.is_empty());
        let unknown: Vec<_> = tiles().filter(|(_, tile)| !is_known(tile)).collect();
        if unknown.len() > 256 {
            self.workers.map(&unknown, |&(&key, tile)| term(key, tile));
        }
        tiles().map(|(&key, tile)| term(key, tile)).fold(0, u64::wrapping_add)
    }
}

const LAYOUT: Layout = Layout {
    name: "tiles",
    decode: |topology, key, words| {
        let mut space = Space::new(topology);
        space.update(key, |tile| *tile = Tile::new(tile::Rows::from_words(words), None));
        space.read(space.occupied().reduce(|a, b| a.union(b)).unwrap_or(space.cells_of(key)))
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
        self.space.occupied().collect()
    }

    fn read(&self, rect: Rect) -> Result<Bitmap> {
        Ok(self.space.read(rect))
    }

    fn census(&self) -> Result<Census> {
        let (space, simd) = (&self.space, self.passes.simd);
        let strips = occupied_strips(self.occupied(), Rect::PLANE, 0);
        let censuses = self.workers.map(&strips, |(_, rects)| simd.run(StripCensus { space, rects }));
        Ok(censuses.into_iter().fold(Census::default(), Census::merged))
    }

    fn population(&self) -> Result<u64> {
        Ok(self.sum_over_tiles(Tile::knows_population, |_, tile| tile.population()))
    }
}

impl HostEngine for TiledEngine {
    fn advance_some(&mut self, generation: u64, limit: u64) -> Result<u64> {
        let Self { space, passes, workers, memory_limit } = self;
        workers.host(passes.is_busy(), || passes.advance_some(space, workers, generation, limit, *memory_limit))
    }

    fn tiles_stepped(&self) -> u64 {
        self.passes.tiles_stepped
    }

    fn write(&mut self, bitmap: &Bitmap) -> Result<()> {
        self.overwrite(bitmap.rect(), |_| Cow::Borrowed(bitmap))
    }

    fn fill(&mut self, grid: Rect, soup: Soup) -> Result<()> {
        self.overwrite(grid, |part| Cow::Owned(soup.bitmap(grid, part)))
    }

    fn fingerprint(&self) -> Result<u64> {
        Ok(self.sum_over_tiles(Tile::knows_hash, |key, tile| tile.hash(key)))
    }

    fn layout(&self) -> Option<Layout> {
        Some(LAYOUT)
    }

    fn snapshot(&self) -> Result<Snapshot> {
        let tiles = self.space.tiles.iter().filter(|(_, tile)| !tile.rows.is_empty());
        Ok(Snapshot::Parts(LAYOUT, tiles.map(|(&key, tile)| (key, tile.rows.to_words())).collect()))
    }

    fn limit_memory(&mut self, bytes: u64) {
        self.memory_limit = Some(bytes);
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.passes.forget();
        self.space = Space::new(self.space.topology);
        for (&key, words) in snapshot.parts() {
            self.space.update(key, |tile| *tile = Tile::new(tile::Rows::from_words(words), None));
        }
        Ok(())
    }

    fn count_into(&self, raster: &mut Raster) -> Result<()> {
        self.count_blocks(raster);
        Ok(())
    }
}
