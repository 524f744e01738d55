//! Lets the tiled engine's circuits step eight rows of 64 cells side by side.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::engine::tiled::{Row, Trio, Vector};

/// The rows that hold 64×64 cells. Each word is a whole row of 64 cells, from one of eight strips. The first and the
/// last of the rows hold what lies above and below each strip.
pub const HEIGHT: usize = 10;

/// Fills the first and the last of the rows.
#[inline(always)]
pub fn join_strips(rows: &mut [Row; HEIGHT]) {
    let (first, last) = (rows[1].0, rows[8].0);
    rows[0] = Row([0, last[0], last[1], last[2], last[3], last[4], last[5], last[6]]);
    rows[9] = Row([first[1], first[2], first[3], first[4], first[5], first[6], first[7], 0]);
}

/// A vector in which every word is a row of its own, with its cells in order.
#[derive(Clone, Copy)]
pub struct Strips<V>(V);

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
