//! A row of cells in SIMD registers, and its implementation for the instructions that every CPU has.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use wide::u64x2;

use super::row::Row;

/// For every cell of a row: the cell, its western and eastern neighbours, and the two-bit sum of the three.
#[derive(Clone, Copy)]
pub struct RowSums<V> {
    pub west: V,
    pub centre: V,
    pub east: V,
    pub ones: V,
    pub twos: V,
}

/// A row of cells in SIMD registers. Every method must be inlined into a function that enables its instruction set.
pub trait Vector:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    const FITS_A_REGISTER: bool = false;

    fn load(row: &Row) -> Self;
    fn store(self) -> Row;
    fn splat(word: u64) -> Self;
    fn is_dead(self) -> bool;
    /// The row's western and eastern neighbours. The values that enter at the two ends are arbitrary.
    fn side_neighbours(row: &Row) -> (Self, Self);

    /// Shifts each word up by fewer than 64 bits, or down if `bits` is negative. The incoming bits are arbitrary.
    fn shifted(self, bits: i64) -> Self;

    /// Moves each word to the next lane. The first lane's value is arbitrary.
    fn lanes_up(self) -> Self;
    /// Moves each word to the previous lane. The last lane's value is arbitrary.
    fn lanes_down(self) -> Self;

    /// A full adder, which returns the bits worth 1 and 2 of `a + b + c`. It is called on rows (0, 1, 2), then (1, 2,
    /// 3), and so on. One call's `b ^ c` is thus the next call's `a ^ b`, so the compiler can compute that term once.
    #[inline(always)]
    fn sum(a: Self, b: Self, c: Self) -> (Self, Self) {
        let ones = (a ^ b) ^ c;
        (ones, ones ^ (a ^ b | b ^ c))
    }

    #[inline(always)]
    fn row_sums(row: &Row) -> RowSums<Self> {
        let (centre, (west, east)) = (Self::load(row), Self::side_neighbours(row));
        let (ones, twos) = Self::sum(west, centre, east);
        RowSums { west, centre, east, ones, twos }
    }

    /// Computes Life in twelve gates, the fewest that a random search found. The code has fourteen, but the compiler
    /// shares two with other work: `lower` is the next row's `upper`, and `below.ones ^ below.twos` was already
    /// computed while summing the row below.
    #[inline(always)]
    fn life(above: &RowSums<Self>, middle: &RowSums<Self>, below: &RowSums<Self>) -> Self {
        let (upper, lower) = (above.ones ^ middle.ones, middle.ones ^ below.ones);
        let (one, mixed) = (upper ^ below.ones, upper | lower);
        let two = above.twos ^ below.twos ^ middle.twos;
        let in_range = (mixed | (below.ones ^ below.twos)) ^ (above.twos & middle.twos);
        in_range & !(mixed ^ two) & (one | middle.centre)
    }
}

/// Implements the bitwise operators from one expression for each register of a vector.
macro_rules! operators {
    ($vector:ident, |$a:ident, $b:ident| $and:expr, $or:expr, $xor:expr) => {
        operators!($vector, BitAnd, bitand, |$a, $b| $and);
        operators!($vector, BitOr, bitor, |$a, $b| $or);
        operators!($vector, BitXor, bitxor, |$a, $b| $xor);
        impl Not for $vector {
            type Output = Self;
            #[inline(always)]
            fn not(self) -> Self {
                self ^ Self::splat(u64::MAX)
            }
        }
    };
    ($vector:ident, $operator:ident, $method:ident, |$a:ident, $b:ident| $body:expr) => {
        impl $operator for $vector {
            type Output = Self;
            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                let mut register = 0;
                while register < self.0.len() {
                    let ($a, $b) = (self.0[register], other.0[register]);
                    self.0[register] = $body;
                    register += 1;
                }
                self
            }
        }
    };
}
#[cfg(target_arch = "x86_64")]
pub(super) use operators;

/// A row in the 128-bit registers that every CPU of an architecture has: NEON on AArch64, SSE2 on x86-64.
#[derive(Clone, Copy)]
pub struct Baseline([u64x2; 4]);

operators!(Baseline, |a, b| a & b, a | b, a ^ b);

impl Vector for Baseline {
    #[inline(always)]
    fn load(row: &Row) -> Self {
        Self(bytemuck::cast(row.0))
    }

    #[inline(always)]
    fn store(self) -> Row {
        Row(bytemuck::cast(self.0))
    }

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self([u64x2::splat(word); 4])
    }

    #[inline(always)]
    fn is_dead(self) -> bool {
        (self.0[0] | self.0[1] | self.0[2] | self.0[3]).to_array() == [0; 2]
    }

    #[inline(always)]
    fn shifted(self, bits: i64) -> Self {
        Self(self.0.map(|words| words << bits.max(0) as u32 >> (-bits).max(0) as u32))
    }

    #[inline(always)]
    fn lanes_up(self) -> Self {
        let [a, b, c, d] = self.0;
        Self([across(a, a), across(a, b), across(b, c), across(c, d)])
    }

    #[inline(always)]
    fn lanes_down(self) -> Self {
        let [a, b, c, d] = self.0;
        Self([across(a, b), across(b, c), across(c, d), across(d, d)])
    }

    #[inline(always)]
    fn side_neighbours(row: &Row) -> (Self, Self) {
        let [low_even, high_even, low_odd, high_odd] = Self::load(row).0;
        let west = [across(high_odd << 1, low_odd), across(low_odd, high_odd), low_even, high_even];
        let east = [low_odd, high_odd, across(low_even, high_even), across(high_even, low_even >> 1)];
        (Self(west), Self(east))
    }
}

/// Returns a vector of the second 64-bit word of `left`, followed by the first word of `right`.
#[inline(always)]
fn across(left: u64x2, right: u64x2) -> u64x2 {
    u64x2::from_array([left.to_array()[1], right.to_array()[0]])
}

/// Work that is compiled once for each instruction set. `run` must be `#[inline(always)]`.
pub trait SimdTask {
    type Output;
    fn run<V: Vector>(self) -> Self::Output;
}
