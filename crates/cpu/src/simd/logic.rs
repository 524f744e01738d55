//! A rule as SIMD code: Life's or Seeds' own gates, a polynomial in the count, or an interpreted circuit.

use gigalife_core::{
    Result, Rule,
    rule::{MOORE, circuit::Circuit},
};

use super::{
    interpreter::Interpreter,
    row::Row,
    vector::{Trio, Vector},
};

pub enum Logic {
    Life,
    /// B2/S, which is also at the heart of Brian's Brain.
    Seeds,
    /// For even generations and for odd.
    Counting([Polynomial; 2]),
    Circuit(Interpreter),
}

impl Logic {
    pub fn new(rule: &Rule) -> Result<Self> {
        Ok(match [0, 1].map(|parity| rule.step_table(parity).counts(MOORE)) {
            _ if *rule == Rule::life() => Self::Life,
            _ if *rule == Rule::from_counts([2], [])? => Self::Seeds,
            [Some(even), Some(odd)] => Self::Counting([even, odd].map(Polynomial::new)),
            _ => Self::Circuit(Interpreter::new(&Circuit::compile(rule)?, rule.alternates())),
        })
    }

    /// Steps all of `rows` but the first and the last, in place. `wires` is scratch space.
    #[inline(always)]
    pub fn sweep<V: Vector>(&self, rows: &mut [Row], generation: u64, wires: &mut Vec<Row>) {
        match self {
            Self::Life => sweep::<V>(rows, Life),
            Self::Seeds => sweep::<V>(rows, Seeds),
            Self::Counting(by_parity) => {
                let values = &mut [Row::DEAD, V::splat(u64::MAX).store(), Row::DEAD, Row::DEAD];
                sweep::<V>(rows, Counting { polynomial: by_parity[(generation % 2) as usize], values });
            }
            Self::Circuit(interpreter) => interpreter.sweep::<V>(rows, generation, wires),
        }
    }
}

/// A trait and not a closure, which would not inherit the caller's instruction set.
trait Next {
    fn next<V: Vector>(&mut self, above: &Trio<V>, middle: &Trio<V>, below: &Trio<V>) -> V;
}

#[inline(always)]
fn sweep<V: Vector>(rows: &mut [Row], mut rule: impl Next) {
    let (mut first, mut second) = (V::trio(&rows[0]), V::trio(&rows[1]));
    let mut rest = &mut rows[1..];
    // Three rows a turn, so that the sums stay in their registers.
    while let Some(rows) = rest.first_chunk_mut::<4>() {
        let third = V::trio(&rows[1]);
        rows[0] = rule.next(&first, &second, &third).store();
        first = V::trio(&rows[2]);
        rows[1] = rule.next(&second, &third, &first).store();
        second = V::trio(&rows[3]);
        rows[2] = rule.next(&third, &first, &second).store();
        rest = &mut rest[3..];
    }
    while let Some([row, below]) = rest.first_chunk_mut() {
        let third = V::trio(below);
        *row = rule.next(&first, &second, &third).store();
        (first, second, rest) = (second, third, &mut rest[1..]);
    }
}

struct Life;

impl Next for Life {
    #[inline(always)]
    fn next<V: Vector>(&mut self, above: &Trio<V>, middle: &Trio<V>, below: &Trio<V>) -> V {
        V::life(above, middle, below)
    }
}

struct Seeds;

impl Next for Seeds {
    /// The count is 2 if it is even, and just one of its four terms of weight 2 is set.
    #[inline(always)]
    fn next<V: Vector>(&mut self, above: &Trio<V>, middle: &Trio<V>, below: &Trio<V>) -> V {
        let (one, carry) = V::sum(above.ones, middle.ones, below.ones);
        let (twos, fours) = V::sum(above.twos, middle.twos, below.twos);
        (twos ^ carry) & !(one | fours | middle.centre)
    }
}

/// One of the four functions of a cell, as an index into [`Counting::values`].
#[derive(Clone, Copy)]
enum Coefficient {
    Never,
    Always,
    IfAlive,
    IfDead,
}

/// A B/S rule as a polynomial over GF(2) in the bits of the count of all nine cells. The terms are
/// numbered by the bits that they multiply, and the count is at most 9.
#[derive(Clone, Copy)]
pub struct Polynomial([Coefficient; 10]);

impl Polynomial {
    fn new([birth, survival]: [u32; 2]) -> Self {
        let coefficient = |term: usize, counts: u32| {
            (0..=term).filter(|count| count & term == *count).fold(false, |sum, count| sum ^ (counts >> count & 1 == 1))
        };
        Self(std::array::from_fn(|term| match (coefficient(term, birth), coefficient(term, survival << 1)) {
            (false, false) => Coefficient::Never,
            (true, true) => Coefficient::Always,
            (false, true) => Coefficient::IfAlive,
            (true, false) => Coefficient::IfDead,
        }))
    }
}

struct Counting<'a> {
    polynomial: Polynomial,
    /// Of each coefficient, for the row in hand. Loading one is cheaper than working it out from masks.
    values: &'a mut [Row; 4],
}

impl Counting<'_> {
    /// This term and the next, without the bits that both multiply.
    #[inline(always)]
    fn pair<V: Vector>(&self, term: usize, one: V) -> V {
        let (even, odd) = (self.polynomial.0[term] as usize, self.polynomial.0[term + 1] as usize);
        V::load(&self.values[even]) ^ one & V::load(&self.values[odd])
    }
}

impl Next for Counting<'_> {
    #[inline(always)]
    fn next<V: Vector>(&mut self, above: &Trio<V>, middle: &Trio<V>, below: &Trio<V>) -> V {
        self.values[Coefficient::IfAlive as usize] = middle.centre.store();
        self.values[Coefficient::IfDead as usize] = (!middle.centre).store();
        let (one, carry) = V::sum(above.ones, middle.ones, below.ones);
        let (twos, fours) = V::sum(above.twos, middle.twos, below.twos);
        let (two, four, eight) = (twos ^ carry, fours ^ twos & carry, fours & (twos & carry));
        let low = self.pair(0, one) ^ two & self.pair(2, one);
        let high = self.pair(4, one) ^ two & self.pair(6, one);
        low ^ four & high ^ eight & self.pair(8, one)
    }
}
