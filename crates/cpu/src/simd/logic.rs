//! Steps rows under a two-state rule with SIMD. Life and Seeds have hand-made circuits, other B/S rules are a
//! polynomial in the bits of the neighbour count, and the remaining rules are interpreted circuits.

use gigalife_core::{
    Result, Rule,
    rule::{MOORE, circuit::Circuit},
};

use super::{
    interpreter::Interpreter,
    row::Row,
    vector::{RowSums, Vector},
};

pub enum Logic {
    Life,
    /// The rule B2/S, which Brian's Brain also uses for its births.
    Seeds,
    /// Any other B/S rule. Even and odd generations have their own polynomials, which differ only under B0.
    CountRule([Polynomial; 2]),
    Circuit(Interpreter),
}

impl Logic {
    pub fn new(rule: &Rule) -> Result<Self> {
        Ok(match [0, 1].map(|parity| rule.step_table(parity).counts(MOORE)) {
            _ if *rule == Rule::life() => Self::Life,
            _ if *rule == Rule::from_counts([2], [])? => Self::Seeds,
            [Some(even), Some(odd)] => Self::CountRule([even, odd].map(Polynomial::new)),
            _ => Self::Circuit(Interpreter::new(&Circuit::compile(rule)?, rule.alternates())),
        })
    }

    /// Advances all of `rows` but the first and the last by one generation, in place. `wires` is scratch space.
    #[inline(always)]
    pub fn sweep<V: Vector>(&self, rows: &mut [Row], generation: u64, wires: &mut Vec<Row>) {
        match self {
            Self::Life => sweep::<V>(rows, Life),
            Self::Seeds => sweep::<V>(rows, Seeds),
            Self::CountRule(by_parity) => {
                let values = &mut [Row::DEAD, V::splat(u64::MAX).store(), Row::DEAD, Row::DEAD];
                sweep::<V>(rows, CountRule { polynomial: by_parity[(generation % 2) as usize], values });
            }
            Self::Circuit(interpreter) => interpreter.sweep::<V>(rows, generation, wires),
        }
    }
}

/// Computes a row's next generation. This is a trait with an inlined method, rather than a closure, because a closure
/// would not be compiled with the SIMD instructions that its caller enables.
trait RowRule {
    fn next<V: Vector>(&mut self, above: &RowSums<V>, middle: &RowSums<V>, below: &RowSums<V>) -> V;
}

#[inline(always)]
fn sweep<V: Vector>(rows: &mut [Row], mut rule: impl RowRule) {
    let (mut first, mut second) = (V::row_sums(&rows[0]), V::row_sums(&rows[1]));
    let mut rest = &mut rows[1..];
    // Each row's sums are used three times, as the row below, the middle row and the row above. Unrolling the loop by
    // three rows lets them stay in the same registers throughout.
    while let Some(rows) = rest.first_chunk_mut::<4>() {
        let third = V::row_sums(&rows[1]);
        rows[0] = rule.next(&first, &second, &third).store();
        first = V::row_sums(&rows[2]);
        rows[1] = rule.next(&second, &third, &first).store();
        second = V::row_sums(&rows[3]);
        rows[2] = rule.next(&third, &first, &second).store();
        rest = &mut rest[3..];
    }
    while let Some([row, below]) = rest.first_chunk_mut() {
        let third = V::row_sums(below);
        *row = rule.next(&first, &second, &third).store();
        (first, second, rest) = (second, third, &mut rest[1..]);
    }
}

struct Life;

impl RowRule for Life {
    #[inline(always)]
    fn next<V: Vector>(&mut self, above: &RowSums<V>, middle: &RowSums<V>, below: &RowSums<V>) -> V {
        V::life(above, middle, below)
    }
}

struct Seeds;

impl RowRule for Seeds {
    /// Under Seeds, only a dead cell with two neighbours is born. Adding the three rows' two-bit sums leaves bits worth
    /// 1, 2, 2 and 4 cells, so the total is 2 if exactly one of the bits worth 2 is set, and no other.
    #[inline(always)]
    fn next<V: Vector>(&mut self, above: &RowSums<V>, middle: &RowSums<V>, below: &RowSums<V>) -> V {
        let (one, carry) = V::sum(above.ones, middle.ones, below.ones);
        let (twos, fours) = V::sum(above.twos, middle.twos, below.twos);
        (twos ^ carry) & !(one | fours | middle.centre)
    }
}

/// One coefficient of the [`Polynomial`] that expresses a B/S rule in the bits of the neighbour count. A coefficient is
/// 0, 1, the centre cell or its inverse, and its discriminant is an index into [`CountRule::values`].
#[derive(Clone, Copy)]
enum Coefficient {
    Never,
    Always,
    IfAlive,
    IfDead,
}

/// A B/S rule as a polynomial over GF(2) in the four bits of the 3×3 count of live cells, which is an XOR of ANDs.
/// Entry `i` is the coefficient of the AND of the count bits that are set in `i`. Ten entries are enough, since the
/// count is at most 9.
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

struct CountRule<'a> {
    polynomial: Polynomial,
    /// The four values that a coefficient of the rule's polynomial can have for the current row: all zeros, all ones,
    /// the row's cells, and their inverse. Loading one by index is cheaper than computing it from masks.
    values: &'a mut [Row; 4],
}

impl CountRule<'_> {
    /// The rule is a polynomial over GF(2) in the bits of the neighbour count. This returns
    /// `c[term] ^ (one & c[term + 1])`, where `c` holds the coefficients, `term` is even, and `one` is the count's
    /// lowest bit. The caller multiplies the result by the count's higher bits.
    #[inline(always)]
    fn pair<V: Vector>(&self, term: usize, one: V) -> V {
        let (even, odd) = (self.polynomial.0[term] as usize, self.polynomial.0[term + 1] as usize);
        V::load(&self.values[even]) ^ one & V::load(&self.values[odd])
    }
}

impl RowRule for CountRule<'_> {
    #[inline(always)]
    fn next<V: Vector>(&mut self, above: &RowSums<V>, middle: &RowSums<V>, below: &RowSums<V>) -> V {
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
