//! An unbounded plane that is tuned for very many short runs on one thread: soups, and the objects that they leave.
//!
//! The `sparse` engine's tiles are far larger than a soup. This plane's tiles are 48×48 cells, and the `cpu` engine's
//! SIMD code advances them 8 generations at a time, which is called a pass. A tile is stepped only if the last pass, or
//! an edit, changed a cell in the tile or its halo. So objects with a period of 1, 2, 4 or 8 cost nothing.

mod clusters;
mod pass;
mod reading;
mod square;

use std::sync::Arc;

pub use clusters::{CellMask, Cluster};
use gigalife_core::{
    Point, Rect, Result, Rule,
    cells::{Bitmap, set_bits},
};
use rustc_hash::FxHashMap;
use square::{ALL_AROUND, MIDDLE, SIDE, Square};

use crate::simd::{Logic, Row, Simd};

/// The number of generations that a tile is advanced at a time, which is also the width of its halo.
pub const DEPTH: u64 = 8;

/// The corner of the central tile. The origin lies in that tile's middle, so a small pattern there needs no other tile.
const ORIGIN: Point = Point::new(-SIDE / 2, -SIDE / 2);

/// The index of a placeholder tile that is always empty. A tile lists it in place of each neighbour that does not
/// exist.
const NO_TILE: usize = 0;

#[derive(Clone)]
struct Tile {
    cells: Square,
    /// The tile's position, in units of tiles.
    position: Point,
    /// The numbers of the 3×3 tiles centred on this tile, in reading order.
    around: [u32; 9],
    population: u32,
    /// One bit for each tile of the 3×3 block centred on this one. A bit is set if that tile must be stepped next time,
    /// because a cell of this tile changed within it or its halo.
    wakes: u16,
    is_listed: bool,
}

impl Tile {
    const EMPTY: Self = Self {
        cells: Square::EMPTY,
        position: Point::new(0, 0),
        around: [NO_TILE as u32; 9],
        population: 0,
        wakes: 0,
        is_listed: false,
    };

    fn rect(&self) -> Rect {
        Rect::spanning(0..SIDE, 0..SIDE).moved(ORIGIN.x + self.position.x * SIDE, ORIGIN.y + self.position.y * SIDE)
    }

    /// The top left corner of the tile's 64×64 square, which includes the halo.
    fn square_corner(&self) -> Point {
        self.rect().grown(DEPTH as i64).corner()
    }
}

#[derive(Clone)]
pub struct SmallPlane {
    logic: Arc<Logic>,
    simd: Simd,
    tiles: Vec<Tile>,
    numbers: FxHashMap<Point, u32>,
    /// The indices of the tiles whose cells have changed. Only these tiles, and the neighbours that border on a change,
    /// are stepped next time.
    changed: Vec<u32>,
    rearranged: Vec<Rect>,
    /// A rectangle that covers every tile.
    extent: Option<Rect>,
    /// Whether some tiles with live cells may be missing from `changed` because they have settled, and so would be
    /// skipped by the next step.
    has_sleepers: bool,
    generation: u64,
    population: u64,
    tiles_stepped: u64,
    // The remaining fields are scratch buffers, which are reused each time the plane advances.
    awake: Vec<u32>,
    results: Vec<Square>,
    wires: Vec<Row>,
}

impl SmallPlane {
    /// The rule must have two states and a range of 1.
    pub fn new(rule: &Rule) -> Result<Self> {
        Self::with_simd(rule, Simd::best())
    }

    fn with_simd(rule: &Rule, simd: Simd) -> Result<Self> {
        Ok(Self {
            logic: Arc::new(Logic::new(rule)?),
            simd,
            tiles: vec![Tile::EMPTY],
            numbers: FxHashMap::default(),
            changed: Vec::new(),
            rearranged: Vec::new(),
            extent: None,
            has_sleepers: false,
            generation: 0,
            population: 0,
            tiles_stepped: 0,
            awake: Vec::new(),
            results: Vec::new(),
            wires: Vec::new(),
        })
    }

    /// Empties the plane and sets its generation, whose parity matters under an alternating B0 rule.
    pub fn clear(&mut self, generation: u64) {
        self.tiles.truncate(1);
        // Clearing a hash map takes time in proportion to its capacity. Without shrinking, one large pattern would slow
        // down every later run.
        self.numbers.shrink_to(256);
        self.numbers.clear();
        self.changed.clear();
        self.rearranged.clear();
        self.extent = None;
        self.has_sleepers = false;
        self.generation = generation;
        self.population = 0;
        self.tiles_stepped = 0;
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub fn population(&self) -> u64 {
        self.population
    }

    /// How many times any tile has been stepped, by up to [`DEPTH`] generations, since the plane was cleared.
    pub fn tiles_stepped(&self) -> u64 {
        self.tiles_stepped
    }

    /// How many tiles were changed by the latest advance, or by edits since then.
    pub fn tiles_changed(&self) -> usize {
        self.changed.len()
    }

    /// Toggles each of the cells between dead and alive.
    pub fn flip(&mut self, cells: impl IntoIterator<Item = Point>) {
        let mut last = NO_TILE;
        for cell in cells {
            if last == NO_TILE || !self.tiles[last].rect().contains(cell) {
                last = self.tile_at(Rect::cell(cell).blocks(ORIGIN, SIDE, SIDE).corner());
            }
            let tile = &mut self.tiles[last];
            let corner = tile.square_corner();
            let (x, y) = ((cell.x - corner.x) as usize, (cell.y - corner.y) as usize);
            *tile.cells.row_mut(y) ^= 1 << x;
            let change = if tile.cells.row(y) >> x & 1 == 1 { 1 } else { -1 };
            tile.population = tile.population.wrapping_add_signed(change);
            self.population = self.population.wrapping_add_signed(change.into());
            self.wake(last, square::tiles_that_see(x, y));
        }
    }

    /// Adds the live cells of a bitmap.
    pub fn add(&mut self, bitmap: &Bitmap) {
        for position in bitmap.rect().blocks(ORIGIN, SIDE, SIDE).cells() {
            let corner = Tile { position, ..Tile::EMPTY }.square_corner();
            self.add_square(position, &Square::from_rows(|y| bitmap.word(corner.moved(0, y as i64))));
        }
    }

    /// Replaces this plane's cells and generation with those of another plane.
    pub fn copy_from(&mut self, other: &Self) {
        self.clear(other.generation);
        other.occupied().for_each(|tile| self.add_square(tile.position, &tile.cells));
    }

    fn add_square(&mut self, position: Point, cells: &Square) {
        if cells.is_empty() {
            return;
        }
        let number = self.tile_at(position);
        let tile = &mut self.tiles[number];
        self.population -= u64::from(tile.population);
        tile.cells = tile.cells.zip(cells, |old, new| old | new);
        tile.population = tile.cells.population();
        self.population += u64::from(tile.population);
        self.wake(number, cells.tiles_that_see_it());
    }

    /// Advances by [`DEPTH`] generations.
    pub fn pass(&mut self) {
        self.advance(DEPTH, None);
    }

    /// Advances by one generation. No tile is skipped, since a tile that repeats every [`DEPTH`] generations may still
    /// change in one.
    pub fn step(&mut self) {
        self.wake_all();
        self.advance(1, None);
    }

    /// Advances by `passes` × [`DEPTH`] generations, and adds to `envelope` every cell that is alive in any generation
    /// on the way.
    pub fn record(&mut self, passes: u64, envelope: &mut CellMask) {
        // Even settled tiles are stepped for the first `DEPTH` generations, so that their cells are recorded. A tile
        // that is skipped after that is only repeating cells that have been recorded already.
        self.wake_all();
        for _ in 0..passes {
            self.advance(DEPTH, Some(envelope));
        }
    }

    fn wake_all(&mut self) {
        if std::mem::take(&mut self.has_sleepers) {
            for number in 0..self.tiles.len() {
                if self.tiles[number].population > 0 {
                    self.wake(number, self.tiles[number].cells.tiles_that_see_it());
                }
            }
        }
    }

    #[inline(always)]
    fn wake(&mut self, number: usize, tiles: u16) {
        let tile = &mut self.tiles[number];
        if tile.wakes == 0 {
            self.changed.push(number as u32);
        }
        tile.wakes |= tiles | 1 << MIDDLE;
    }

    /// Lists the tiles to step, and creates any of them that do not exist yet.
    fn list_awake(&mut self) {
        self.awake.clear();
        while let Some(waker) = self.changed.pop().map(|number| number as usize) {
            for side in set_bits(std::mem::take(&mut self.tiles[waker].wakes).into()) {
                let mut number = self.tiles[waker].around[side] as usize;
                if number == NO_TILE {
                    let (dx, dy) = ALL_AROUND[side];
                    number = self.tile_at(self.tiles[waker].position.moved(dx, dy));
                }
                if !std::mem::replace(&mut self.tiles[number].is_listed, true) {
                    self.awake.push(number as u32);
                }
            }
        }
    }

    fn tile_at(&mut self, position: Point) -> usize {
        let new = self.tiles.len() as u32;
        let number = *self.numbers.entry(position).or_insert(new);
        if number == new {
            self.tiles.push(Tile { position, ..Tile::EMPTY });
            let rect = self.tiles[new as usize].rect();
            self.extent = Some(self.extent.map_or(rect, |extent| extent.union(rect)));
            for (side, (dx, dy)) in ALL_AROUND.into_iter().enumerate() {
                if let Some(&other) = self.numbers.get(&position.moved(dx, dy)) {
                    self.tiles[new as usize].around[side] = other;
                    self.tiles[other as usize].around[8 - side] = new;
                }
            }
        }
        number as usize
    }
}

#[cfg(test)]
mod tests;
