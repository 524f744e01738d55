//! A rule as SIMD code: Life's own gates, a sum with constant masks, or an interpreted circuit.

use super::{
    row::Row,
    vector::{Trio, Vector},
};
use crate::{
    Result, Rule,
    rule::{
        MOORE,
        circuit::{Circuit, Gate, INPUTS},
    },
};

pub enum Logic {
    Life,
    /// For even generations and for odd.
    Counting(Box<[Counting; 2]>),
    Circuit {
        circuit: Circuit,
        alternates: bool,
    },
}

impl Logic {
    pub fn new(rule: &Rule) -> Result<Self> {
        Ok(match [0, 1].map(|parity| rule.step_table(parity).counts(MOORE)) {
            _ if *rule == Rule::life() => Self::Life,
            [Some(even), Some(odd)] => Self::Counting(Box::new([Counting::new(even), Counting::new(odd)])),
            _ => Self::Circuit { circuit: Circuit::compile(rule)?, alternates: rule.alternates() },
        })
    }

    /// Steps all of `rows` but the first and the last, in place. `wires` is scratch space.
    #[inline(always)]
    pub fn sweep<V: Vector>(&self, rows: &mut [Row], generation: u64, wires: &mut Vec<Row>) {
        match self {
            Self::Life => sweep::<V>(rows, Life),
            Self::Counting(by_parity) => sweep::<V>(rows, &by_parity[(generation % 2) as usize]),
            Self::Circuit { circuit, alternates } => {
                wires.resize(INPUTS + circuit.gates.len(), Row::DEAD);
                let flip = if *alternates && generation % 2 == 1 { u64::MAX } else { 0 };
                sweep::<V>(rows, Interpreter { gates: &circuit.gates, wires, flip });
            }
        }
    }
}

/// A trait and not a closure, which would not inherit the caller's instruction set.
trait Next {
    fn next<V: Vector>(&mut self, above: &Trio<V>, middle: &Trio<V>, below: &Trio<V>) -> V;
}

#[inline(always)]
fn sweep<V: Vector>(rows: &mut [Row], mut rule: impl Next) {
    let (mut first, mut second) = (V::load(&rows[0]).trio(), V::load(&rows[1]).trio());
    let mut at = 1;
    // Three rows a turn, so that the sums stay in their registers.
    while at + 3 < rows.len() {
        let rows = &mut rows[at..at + 4];
        let third = V::load(&rows[1]).trio();
        rows[0] = rule.next(&first, &second, &third).store();
        first = V::load(&rows[2]).trio();
        rows[1] = rule.next(&second, &third, &first).store();
        second = V::load(&rows[3]).trio();
        rows[2] = rule.next(&third, &first, &second).store();
        at += 3;
    }
    while at + 1 < rows.len() {
        let third = V::load(&rows[at + 1]).trio();
        rows[at] = rule.next(&first, &second, &third).store();
        (first, second) = (second, third);
        at += 1;
    }
}

struct Life;

impl Next for Life {
    #[inline(always)]
    fn next<V: Vector>(&mut self, above: &Trio<V>, middle: &Trio<V>, below: &Trio<V>) -> V {
        V::life(above, middle, below)
    }
}

/// A B/S rule as a polynomial over GF(2) in the cell and the bits of the count of all nine.
pub struct Counting {
    /// By the set of variables in the term: the cell, then the count's three low bits.
    terms: [u64; 16],
    /// What a count of 8 or 9 adds: always, with the cell, and with the lowest bit.
    eights: [u64; 3],
}

impl Counting {
    fn new([birth, survival]: [u32; 2]) -> Self {
        let lives = |total: usize, cell: usize| 0u64.wrapping_sub(u64::from([birth, survival << 1][cell] >> total & 1));
        let mut terms: [u64; 16] = std::array::from_fn(|inputs| lives(inputs >> 1, inputs & 1));
        for variable in [1, 2, 4, 8] {
            for term in (0..16).filter(|term| term & variable != 0) {
                terms[term] ^= terms[term - variable];
            }
        }
        let [dead_8, live_8, live_9] =
            [(8, 0), (8, 1), (9, 1)].map(|(total, cell)| lives(total, cell) ^ lives(total - 8, cell));
        Self { terms, eights: [dead_8, dead_8 ^ live_8, live_8 ^ live_9] }
    }

    /// The four terms from `first` on, in the cell and the lowest bit.
    #[inline(always)]
    fn quarter<V: Vector>(&self, first: usize, cell: V, one: V) -> V {
        let terms = &self.terms[first..first + 4];
        (V::splat(terms[0]) ^ cell & V::splat(terms[1])) ^ one & (V::splat(terms[2]) ^ cell & V::splat(terms[3]))
    }
}

impl Next for &Counting {
    #[inline(always)]
    fn next<V: Vector>(&mut self, above: &Trio<V>, middle: &Trio<V>, below: &Trio<V>) -> V {
        let (one, carry) = V::sum(above.ones, middle.ones, below.ones);
        let (twos, fours) = V::sum(above.twos, middle.twos, below.twos);
        let (cell, two, four, eight) = (middle.centre, twos ^ carry, fours ^ twos & carry, fours & twos & carry);
        let low = self.quarter(0, cell, one) ^ two & self.quarter(4, cell, one);
        let high = self.quarter(8, cell, one) ^ two & self.quarter(12, cell, one);
        low ^ four & high
            ^ eight & (V::splat(self.eights[0]) ^ cell & V::splat(self.eights[1]) ^ one & V::splat(self.eights[2]))
    }
}

struct Interpreter<'a> {
    gates: &'a [Gate],
    wires: &'a mut [Row],
    /// Inverts inputs and output. Inverting three cells inverts both bits of their sum too.
    flip: u64,
}

impl Next for Interpreter<'_> {
    #[inline(always)]
    fn next<V: Vector>(&mut self, above: &Trio<V>, middle: &Trio<V>, below: &Trio<V>) -> V {
        let flip = V::splat(self.flip);
        for (wires, trio) in self.wires.as_chunks_mut::<5>().0.iter_mut().zip([above, middle, below]) {
            for (wire, input) in wires.iter_mut().zip([trio.west, trio.centre, trio.east, trio.ones, trio.twos]) {
                *wire = (input ^ flip).store();
            }
        }
        let mut output = flip;
        for (&Gate(operator, a, b), wire) in self.gates.iter().zip(INPUTS..) {
            output = operator.apply(V::load(&self.wires[a]), V::load(&self.wires[b]));
            self.wires[wire] = output.store();
        }
        output ^ flip
    }
}
