//! Steps a square of 64×64 cells with SIMD. The square is cut into eight strips of eight rows, and each SIMD lane steps
//! one strip.

use std::ops::{BitAnd, BitOr, BitXor, Not, Range};

use crate::simd::{Logic, Row, RowSums, Vector};

/// The number of SIMD vectors that hold 64×64 cells for stepping. The square is cut into eight strips of eight rows,
/// and each vector holds one row of every strip. Two more vectors hold the rows just above and just below each strip.
pub const HEIGHT: usize = 10;

/// Steps 64×64 cells. Cells outside are unknown, so each generation makes one more cell invalid at every edge.
#[inline(always)]
pub fn step_strips<V: Vector>(logic: &Logic, rows: &mut [Row; HEIGHT], generations: Range<u64>, wires: &mut Vec<Row>) {
    if let Logic::Life = logic {
        for _ in generations {
            join_strips::<V>(rows);
            if V::FITS_A_REGISTER {
                life_in_strips::<V>(rows, 0..8);
            } else {
                life_in_strips::<V>(rows, 0..4);
                life_in_strips::<V>(rows, 4..8);
            }
        }
    } else {
        for generation in generations {
            join_strips::<V>(rows);
            logic.sweep::<Strips<V>>(rows, generation, wires);
        }
    }
}

/// Steps part of a 64×64 square by one generation of Life. Each SIMD lane holds a strip of eight rows, and only the
/// lanes in `strips` are stored, so the compiler drops the work on the others. That matters under AVX2, whose registers
/// cannot hold the neighbour sums of all eight lanes.
#[inline(always)]
fn life_in_strips<V: Vector>(rows: &mut [Row; HEIGHT], strips: Range<usize>) {
    let (mut above, mut middle) = (Strips::<V>::row_sums(&rows[0]), Strips::row_sums(&rows[1]));
    for y in 1..HEIGHT - 1 {
        let below = Strips::row_sums(&rows[y + 1]);
        let next = Strips::life(&above, &middle, &below).store();
        rows[y].0[strips.clone()].copy_from_slice(&next.0[strips.clone()]);
        (above, middle) = (middle, below);
    }
}

/// Each SIMD lane holds a strip of eight rows. This copies into each lane the row just above its strip and the row just
/// below, from the adjacent lanes. Whole vectors are stored, since a load that spans several recent smaller stores
/// stalls until those reach the cache.
#[inline(always)]
fn join_strips<V: Vector>(rows: &mut [Row; HEIGHT]) {
    rows[0] = V::load(&rows[8]).lanes_up().store();
    rows[9] = V::load(&rows[1]).lanes_down().store();
}

/// A SIMD vector in which each 64-bit word is a separate row of 64 consecutive cells. In a plain [`Row`], by contrast,
/// the eight words interleave the cells of one long row.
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
fn unwrapped<V: Copy>(sums: &RowSums<Strips<V>>) -> RowSums<V> {
    RowSums { west: sums.west.0, centre: sums.centre.0, east: sums.east.0, ones: sums.ones.0, twos: sums.twos.0 }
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
    fn side_neighbours(row: &Row) -> (Self, Self) {
        (Self::load(row).shifted(1), Self::load(row).shifted(-1))
    }

    #[inline(always)]
    fn shifted(self, bits: i64) -> Self {
        Self(self.0.shifted(bits))
    }

    #[inline(always)]
    fn lanes_up(self) -> Self {
        Self(self.0.lanes_up())
    }

    #[inline(always)]
    fn lanes_down(self) -> Self {
        Self(self.0.lanes_down())
    }

    #[inline(always)]
    fn sum(a: Self, b: Self, c: Self) -> (Self, Self) {
        let (ones, twos) = V::sum(a.0, b.0, c.0);
        (Self(ones), Self(twos))
    }

    #[inline(always)]
    fn life(above: &RowSums<Self>, middle: &RowSums<Self>, below: &RowSums<Self>) -> Self {
        Self(V::life(&unwrapped(above), &unwrapped(middle), &unwrapped(below)))
    }
}
