//! Steps those tiles of a [`SmallPlane`] in which cells may change. Tiles that have settled are skipped.

use std::ops::Range;

use super::{
    CellMask, DEPTH, SmallPlane, Tile,
    square::{SIDE, Square, bounds_of_strips, tiles_that_see_strips},
};
use crate::simd::{
    Logic, Row, Simd, SimdTask, Vector,
    strips::{HEIGHT, step_strips},
};

/// `SmallPlane::rearranged` reports a tile's changed cells as a possible spaceship only if their bounding box is at
/// most this wide and tall. The changes that a common spaceship makes in [`DEPTH`] generations fit in that size.
const SMALL_CHANGE: u64 = 24;

impl SmallPlane {
    /// Advances by at most [`DEPTH`] generations. A tile counts as settled only if a full `DEPTH` generations leave it
    /// unchanged, so after a shorter advance every occupied tile is stepped again next time.
    pub(super) fn advance(&mut self, generations: u64, envelope: Option<&mut CellMask>) {
        self.list_awake();
        self.rearranged.clear();
        if self.results.len() < self.awake.len() {
            self.results.resize(self.awake.len(), Square::EMPTY);
        }
        let envelope = envelope.map(|envelope| envelope.for_tiles(self.tiles.len()));
        self.simd.run(Pass { plane: self, generations, envelope });
        self.has_sleepers = generations == DEPTH;
        self.generation = self.generation.wrapping_add(generations);
        self.tiles_stepped += self.awake.len() as u64;
    }
}

struct Pass<'a> {
    plane: &'a mut SmallPlane,
    generations: u64,
    envelope: Option<&'a mut [Square]>,
}

impl SimdTask for Pass<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(mut self) {
        let plane = self.plane;
        let (simd, mut rows) = (plane.simd, [Row::DEAD; HEIGHT]);
        for (&number, result) in plane.awake.iter().zip(&mut plane.results) {
            gather(&plane.tiles, number as usize, &mut rows);
            let (logic, wires, parity) = (&plane.logic, &mut plane.wires, plane.generation % 2);
            match &mut self.envelope {
                None if self.generations == DEPTH => pass::<V>(simd, logic, &mut rows, parity, wires),
                None => step::<V>(simd, logic, &mut rows, parity..parity + self.generations, wires),
                Some(envelope) => {
                    for generation in parity..parity + self.generations {
                        step::<V>(simd, logic, &mut rows, generation..generation + 1, wires);
                        for (at, covered) in envelope[number as usize].0.iter_mut().enumerate() {
                            *covered = (V::load(covered) | own_part::<V>(&rows, at)).store();
                        }
                    }
                }
            }
            for (at, row) in result.0.iter_mut().enumerate() {
                *row = own_part::<V>(&rows, at).store();
            }
        }
        for index in 0..plane.awake.len() {
            keep::<V>(plane, index, self.generations == DEPTH);
        }
    }
}

/// Advances one tile by [`DEPTH`] generations. It stops half way if every cell that can still affect the tile is as it
/// was two generations earlier, because the remaining generations would then end on the same cells. This is common,
/// since many tiles are stepped only for nearby activity that never reaches them.
#[inline(always)]
fn pass<V: Vector>(simd: Simd, logic: &Logic, rows: &mut [Row; HEIGHT], first: u64, wires: &mut Vec<Row>) {
    let half_way = first + DEPTH / 2;
    step::<V>(simd, logic, rows, first..half_way - 2, wires);
    let earlier = *rows;
    step::<V>(simd, logic, rows, half_way - 2..half_way, wires);
    let mut differing = V::splat(0);
    for (at, near) in Square::NEAR.0.iter().enumerate() {
        differing = differing | (V::load(&earlier[at + 1]) ^ V::load(&rows[at + 1])) & V::load(near);
    }
    if !differing.is_dead() {
        step::<V>(simd, logic, rows, half_way..first + DEPTH, wires);
    }
}

/// Steps a tile through the given generations. A debug build makes a real call here instead of inlining, because the
/// unoptimised inlined copies together would overflow a thread's stack.
#[inline(always)]
fn step<V: Vector>(simd: Simd, logic: &Logic, rows: &mut [Row; HEIGHT], generations: Range<u64>, wires: &mut Vec<Row>) {
    let step = Step { logic, rows, generations, wires };
    if cfg!(debug_assertions) { simd.run(step) } else { step.run::<V>() }
}

struct Step<'a> {
    logic: &'a Logic,
    rows: &'a mut [Row; HEIGHT],
    generations: Range<u64>,
    wires: &'a mut Vec<Row>,
}

impl SimdTask for Step<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        step_strips::<V>(self.logic, self.rows, self.generations, self.wires);
    }
}

#[inline(always)]
fn own_part<V: Vector>(rows: &[Row; HEIGHT], at: usize) -> V {
    V::load(&rows[at + 1]) & V::load(&Square::OWN.0[0])
}

/// Copies a tile and its halo into `rows`.
#[inline(always)]
fn gather(tiles: &[Tile], number: usize, rows: &mut [Row; HEIGHT]) {
    let around = &tiles[number].around;
    let square = |side: usize| &tiles[around[side] as usize].cells.0;
    let (above, beside, below) =
        ([square(0), square(1), square(2)], [square(3), square(4), square(5)], [square(6), square(7), square(8)]);
    for (at, row) in rows[1..9].iter_mut().enumerate() {
        *row = joined(beside, at);
    }
    // Each word position holds a strip of eight rows. Strips 0 and 7 are this tile's halo, and are copied from the last
    // own strip (6) of the tiles above and the first own strip (1) of the tiles below.
    for (at, row) in rows[1..9].iter_mut().enumerate() {
        row.0[0] = joined_word(above, at, 6);
        row.0[7] = joined_word(below, at, 1);
    }
}

#[inline(always)]
fn joined(squares: [&[Row; 8]; 3], at: usize) -> Row {
    let mut row = Row::DEAD;
    for (strip, word) in row.0.iter_mut().enumerate() {
        *word = joined_word(squares, at, strip);
    }
    row
}

#[inline(always)]
fn joined_word([west, middle, east]: [&[Row; 8]; 3], at: usize, strip: usize) -> u64 {
    west[at].0[strip] >> SIDE | middle[at].0[strip] | east[at].0[strip] << SIDE
}

/// Stores the new cells of a tile that was just stepped. Each tile that has one of the changed cells in itself or its
/// halo is marked to be stepped next time.
#[inline(always)]
fn keep<V: Vector>(plane: &mut SmallPlane, index: usize, may_sleep: bool) {
    let (number, result) = (plane.awake[index], &plane.results[index]);
    let tile = &mut plane.tiles[number as usize];
    tile.is_listed = false;
    // A tile counts as settled only if a full `DEPTH` generations leave it unchanged. After fewer generations, every
    // live cell is treated as changed, so that its tile is stepped again.
    let (mut differing, counts_live) = (V::splat(0), V::splat(if may_sleep { 0 } else { u64::MAX }));
    for (row, new) in tile.cells.0.iter_mut().zip(&result.0) {
        let (old, new) = (V::load(row), V::load(new));
        differing = differing | old ^ new | old & counts_live;
        *row = new.store();
    }
    if differing.is_dead() {
        return;
    }
    let population = result.population_with::<V>();
    let differing = differing.store().0;
    if may_sleep && population == tile.population {
        let (bounds, corner) = (bounds_of_strips(differing), tile.square_corner());
        if bounds.width().max(bounds.height()) <= SMALL_CHANGE {
            plane.rearranged.push(bounds.moved(corner.x, corner.y));
        }
    }
    plane.population = plane.population + u64::from(population) - u64::from(tile.population);
    tile.population = population;
    plane.wake(number as usize, tiles_that_see_strips(differing));
}
