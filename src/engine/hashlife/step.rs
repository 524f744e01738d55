//! The step at the bottom of the tree, where cells are really computed.

use std::ops::{BitAnd, BitOr, BitXor, Not, Range};

use crate::{
    Result, Rule,
    cells::tree::{Leaf, Quarters, Store},
    engine::tiled::{Logic, Row, Simd, Task, Trio, Vector},
    memory::prefetch,
};

/// Steps whose leaves are fetched ahead.
const AHEAD: usize = 2;

pub struct LeafStepper {
    logic: Logic,
    pub simd: Simd,
    wires: Vec<Row>,
}

impl LeafStepper {
    pub fn new(rule: &Rule, simd: Simd) -> Result<Self> {
        Ok(Self { logic: Logic::new(rule)?, simd, wires: Vec::new() })
    }

    /// Replaces `middles` with the middle of each tile, up to 16 generations on.
    pub fn step(
        &mut self,
        store: &Store,
        tiles: &[Quarters],
        first_generation: u64,
        generations: u64,
        middles: &mut Vec<Leaf>,
    ) {
        middles.clear();
        let generations = first_generation..first_generation + generations;
        self.simd.run(Steps { store, tiles, generations, stepper: self, middles });
    }
}

struct Steps<'a> {
    store: &'a Store,
    tiles: &'a [Quarters],
    generations: Range<u64>,
    stepper: &'a mut LeafStepper,
    middles: &'a mut Vec<Leaf>,
}

impl Task for Steps<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let leaves = &self.store.leaves;
        let fetch = |tile: &Quarters| {
            tile.iter().flat_map(|&number| [0, 4].map(|row| &leaves[number].0[row])).for_each(prefetch)
        };
        self.tiles.iter().take(AHEAD).for_each(fetch);
        for (index, tile) in self.tiles.iter().enumerate() {
            self.tiles.get(index + AHEAD).into_iter().for_each(fetch);
            let quarters = [&leaves[tile[0]], &leaves[tile[1]], &leaves[tile[2]], &leaves[tile[3]]];
            self.middles.push(step::<V>(quarters, self.generations.clone(), self.stepper));
        }
    }
}

#[inline(always)]
fn step<V: Vector>([nw, ne, sw, se]: [&Leaf; 4], generations: Range<u64>, stepper: &mut LeafStepper) -> Leaf {
    // Each word is a whole row of 64 cells, from one of eight strips. The first and the last of `rows` hold
    // what lies above and below each strip.
    let mut rows = [Row::DEAD; 10];
    for (within, row) in rows[1..9].iter_mut().enumerate() {
        for strip in 0..4 {
            row.0[strip] = u64::from(nw.0[within][strip]) | u64::from(ne.0[within][strip]) << 32;
            row.0[4 + strip] = u64::from(sw.0[within][strip]) | u64::from(se.0[within][strip]) << 32;
        }
    }
    for generation in generations {
        let (first, last) = (rows[1].0, rows[8].0);
        rows[0] = Row([0, last[0], last[1], last[2], last[3], last[4], last[5], last[6]]);
        rows[9] = Row([first[1], first[2], first[3], first[4], first[5], first[6], first[7], 0]);
        stepper.logic.sweep::<Strips<V>>(&mut rows, generation, &mut stepper.wires);
    }
    let mut middle = Leaf::EMPTY;
    for (target, row) in middle.0.iter_mut().zip(&rows[1..9]) {
        for (cells, word) in target.iter_mut().zip(&row.0[2..6]) {
            *cells = (word >> 16) as u32;
        }
    }
    middle
}

/// A vector in which every word is a row of its own, with its cells in order.
#[derive(Clone, Copy)]
struct Strips<V>(V);

macro_rules! operator {
    ($operator:ident, $method:ident) => {
        impl<V: Vector> $operator for Strips<V> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    };
}
operator!(BitAnd, bitand);
operator!(BitOr, bitor);
operator!(BitXor, bitxor);

impl<V: Vector> Not for Strips<V> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

#[inline(always)]
fn unwrapped<V: Copy>(trio: &Trio<Strips<V>>) -> Trio<V> {
    Trio { west: trio.west.0, centre: trio.centre.0, east: trio.east.0, ones: trio.ones.0, twos: trio.twos.0 }
}

impl<V: Vector> Vector for Strips<V> {
    #[inline(always)]
    fn load(row: &Row) -> Self {
        Self(V::load(row))
    }

    #[inline(always)]
    fn store(self) -> Row {
        self.0.store()
    }

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self(V::splat(word))
    }

    #[inline(always)]
    fn is_dead(self) -> bool {
        self.0.is_dead()
    }

    #[inline(always)]
    fn beside(row: &Row) -> (Self, Self) {
        (Self::load(row).shifted(1), Self::load(row).shifted(-1))
    }

    #[inline(always)]
    fn shifted(self, bits: i64) -> Self {
        Self(self.0.shifted(bits))
    }

    #[inline(always)]
    fn sum(a: Self, b: Self, c: Self) -> (Self, Self) {
        let (ones, twos) = V::sum(a.0, b.0, c.0);
        (Self(ones), Self(twos))
    }

    #[inline(always)]
    fn life(above: &Trio<Self>, middle: &Trio<Self>, below: &Trio<Self>) -> Self {
        Self(V::life(&unwrapped(above), &unwrapped(middle), &unwrapped(below)))
    }
}
