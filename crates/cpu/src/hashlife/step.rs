//! HashLife's base case: it steps a tile of four leaves, 64×64 cells, with the CPU engine's kernels.

use std::ops::Range;

use gigalife_core::{
    Result, Rule,
    cells::{
        gathered_bits, spread_bits,
        tree::{Leaf, Quarters, Stack, Store},
    },
    memory::prefetch,
};

use crate::{
    general,
    general::{ByteKernel, ByteWindow, GatedKernel, Kernel},
    simd::{
        Logic, Row, Simd, SimdTask, Vector,
        strips::{HEIGHT, step_strips},
    },
};

/// While one 64×64 tile is stepped, the quadtree leaves of the tile this many places later in the list are prefetched
/// into the CPU cache.
const AHEAD: usize = 2;

pub struct LeafStepper {
    kernel: Kernel,
    planes: usize,
    pub simd: Simd,
    scratch: Scratch,
}

#[derive(Default)]
struct Scratch {
    /// For each tile, the central 32×32 cells after stepping, as one leaf for each bit plane.
    middles: Vec<Leaf>,
    window: Vec<Row>,
    wires: Vec<Row>,
    general: general::Scratch,
}

impl LeafStepper {
    /// Compiles the stepper for a rule, which must have a range of 1.
    pub fn new(rule: &Rule, simd: Simd) -> Result<Self> {
        Ok(Self { kernel: Kernel::new(rule)?, planes: rule.planes(), simd, scratch: Scratch::default() })
    }

    /// Advances each 64×64 tile by up to 16 generations, and fills `numbers` with the index of the quadtree leaf that
    /// holds each tile's central 32×32 cells.
    pub fn step(
        &mut self,
        store: &mut Store,
        tiles: &[Quarters],
        first_generation: u64,
        generations: u64,
        numbers: &mut Vec<u32>,
    ) {
        let (generations, planes, scratch) =
            (first_generation..first_generation + generations, self.planes, &mut self.scratch);
        scratch.middles.clear();
        match &self.kernel {
            Kernel::TwoState(kernel) => self.simd.run(Steps { store, tiles, generations, planes, kernel, scratch }),
            Kernel::Planes(kernel) => self.simd.run(Steps { store, tiles, generations, planes, kernel, scratch }),
            Kernel::Bytes(kernel) => self.simd.run(Steps { store, tiles, generations, planes, kernel, scratch }),
        }
        store.leaves.intern_all(&self.scratch.middles, numbers);
        if planes > 1 {
            for tile in 0..tiles.len() {
                let mut stack = Stack([0; 8]);
                stack.0[..planes].copy_from_slice(&numbers[tile * planes..][..planes]);
                numbers[tile] = store.stacked(stack).number;
            }
            numbers.truncate(tiles.len());
        }
    }
}

struct Steps<'a, K> {
    store: &'a Store,
    tiles: &'a [Quarters],
    generations: Range<u64>,
    planes: usize,
    kernel: &'a K,
    scratch: &'a mut Scratch,
}

impl SimdTask for Steps<'_, Logic> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let leaves = &self.store.leaves;
        let fetch = |tile: &Quarters| {
            tile.iter().flat_map(|&number| [0, 4].map(|row| &leaves[number].0[row])).for_each(prefetch)
        };
        self.tiles.iter().take(AHEAD).for_each(fetch);
        for (index, &tile) in self.tiles.iter().enumerate() {
            self.tiles.get(index + AHEAD).into_iter().for_each(fetch);
            let mut rows = [Row::DEAD; HEIGHT];
            load(self.store, tile, &mut rows);
            step_strips::<V>(self.kernel, &mut rows, self.generations.clone(), &mut self.scratch.wires);
            self.scratch.middles.push(middle(&rows));
        }
    }
}

impl SimdTask for Steps<'_, GatedKernel> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let (Scratch { middles, window, wires, .. }, kernel) = (self.scratch, self.kernel);
        window.resize(kernel.window_length(HEIGHT), Row::DEAD);
        for tile in self.tiles {
            let [nw, ne, sw, se] = tile.map(|number| self.store.stack(number).0);
            for (bit, rows) in window.as_chunks_mut().0[..self.planes].iter_mut().enumerate() {
                load(self.store, [nw[bit], ne[bit], sw[bit], se[bit]], rows);
            }
            kernel.compute_visible::<V>(window, HEIGHT, 1..HEIGHT - 1);
            for _ in self.generations.clone() {
                let seen = &mut window.as_chunks_mut().0[self.planes];
                step_strips::<V>(&kernel.inner, seen, 0..1, wires);
                kernel.compute_next::<V>(window, HEIGHT, 1..HEIGHT - 1);
            }
            middles.extend(window.as_chunks().0[..self.planes].iter().map(middle));
        }
    }
}

impl SimdTask for Steps<'_, ByteKernel> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        for tile in self.tiles {
            // The tile is unpacked to a byte per cell, row by row, with eight cells to a word.
            let mut words = [[0u64; 8]; 64];
            for (quarter, &number) in tile.iter().enumerate() {
                for (bit, leaf) in self.store.stack(number).0.into_iter().enumerate().filter(|&(_, leaf)| leaf != 0) {
                    for (y, row) in words[quarter / 2 * 32..][..32].iter_mut().enumerate() {
                        for (word, cells) in
                            row[quarter % 2 * 4..].iter_mut().zip(self.store.leaves[leaf].row(y).to_le_bytes())
                        {
                            *word |= (spread_bits(cells) << bit).to_le();
                        }
                    }
                }
            }
            let mut bytes = ByteWindow {
                cells: bytemuck::cast_slice_mut(&mut words),
                width: 64,
                live: 0..64,
                columns: 0..64,
                rows: 0..64,
                has_dead_edges: false,
                skips: true,
            };
            self.kernel.evolve(&mut bytes, self.generations.clone().count(), &mut self.scratch.general);
            for bit in 0..self.planes {
                let eight = |y: usize, word: usize| gathered_bits(u64::from_le(words[16 + y][word]) >> bit);
                self.scratch.middles.push(Leaf::from_rows(|y| {
                    u32::from_le_bytes([eight(y, 2), eight(y, 3), eight(y, 4), eight(y, 5)])
                }));
            }
        }
    }
}

/// Loads four leaves into SIMD rows, with each word holding one 64-cell row of the tile.
#[inline(always)]
fn load(store: &Store, [nw, ne, sw, se]: Quarters, rows: &mut [Row; HEIGHT]) {
    let [nw, ne, sw, se] = [&store.leaves[nw], &store.leaves[ne], &store.leaves[sw], &store.leaves[se]];
    for (within, row) in rows[1..9].iter_mut().enumerate() {
        for strip in 0..4 {
            row.0[strip] = u64::from(nw.0[within][strip]) | u64::from(ne.0[within][strip]) << 32;
            row.0[4 + strip] = u64::from(sw.0[within][strip]) | u64::from(se.0[within][strip]) << 32;
        }
    }
}

#[inline(always)]
fn middle(rows: &[Row; HEIGHT]) -> Leaf {
    let mut middle = Leaf::EMPTY;
    for (target, row) in middle.0.iter_mut().zip(&rows[1..9]) {
        for (cells, word) in target.iter_mut().zip(&row.0[2..6]) {
            *cells = (word >> 16) as u32;
        }
    }
    middle
}
