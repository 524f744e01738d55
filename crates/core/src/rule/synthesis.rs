//! Finds a small circuit of two-input gates for any two-state rule under which empty space stays empty.
//!
//! The search works on goals, each a truth table together with the neighbourhoods in which it matters. If no existing
//! wire or single gate meets a goal, those neighbourhoods are split in two by the value of some wire, which gives two
//! easier goals. That wire is chosen greedily with seeded random noise, and the smallest of many attempts wins, so a
//! rule always gets the same circuit.

use rustc_hash::FxHashMap;

use super::{
    Rule, Table,
    cache::Cache,
    circuit::{Circuit, Draft, Operator},
    heuristics::{Noise, conditional_entropy},
};
use crate::{Error, ErrorKind, Result};

/// The search stops once it has examined this many wires, which takes some tens of milliseconds.
const EFFORT: usize = 400_000;

impl Circuit {
    /// Returns the circuit that steps a rule's even generations, after checking it on all 512 neighbourhoods.
    ///
    /// Odd generations differ only under a rule with B0 and without S8, whose odd generations are stored inverted. They
    /// use the same circuit with its inputs and output inverted.
    pub fn compile(rule: &Rule) -> Result<Self> {
        static CACHE: Cache<Circuit> = Cache::new();
        let table = rule.step_table(0);
        let circuit = if table == Rule::life().table { Draft::life() } else { CACHE.get(table, search) };
        if circuit.table() != table {
            return Err(Error::new(
                ErrorKind::Rule,
                format!("the circuit compiled for {rule} is wrong; please report this"),
            ));
        }
        Ok(circuit)
    }
}

fn search(table: Table) -> Circuit {
    let starts = [false, true].map(|with_centre| {
        let mut draft = Draft::default();
        draft.add_count(with_centre);
        draft
    });
    let mut search = Search { draft: Draft::default(), noise: Noise::default(), effort: 0 };
    let mut best = search.attempt(&starts[0], table);
    for start in starts.iter().cycle() {
        if search.effort > EFFORT {
            break;
        }
        let circuit = search.attempt(start, table);
        if circuit.gates.len() < best.gates.len() {
            best = circuit;
        }
    }
    best
}

struct Search {
    draft: Draft,
    noise: Noise,
    effort: usize,
}

/// A wire, or its inverse.
#[derive(Clone, Copy)]
struct Literal {
    wire: usize,
    inverted: bool,
}

impl std::ops::Not for Literal {
    type Output = Self;
    fn not(self) -> Self {
        Self { inverted: !self.inverted, ..self }
    }
}

impl Search {
    fn attempt(&mut self, start: &Draft, table: Table) -> Circuit {
        self.draft = start.clone();
        // `meet` may return a wire that still has to be inverted, but not here. Every wire is 0 when all nine cells are
        // dead, and so is the rule's table. An inverted wire would be 1 there, and so cannot equal the table.
        let output = self.meet(table, !Table::NEVER).wire;
        self.draft.clone().finish(output)
    }

    fn value(&self, literal: Literal) -> Table {
        let table = self.draft.wires[literal.wire];
        if literal.inverted { !table } else { table }
    }

    fn literals(&self) -> impl Iterator<Item = Literal> + use<> {
        (0..self.draft.wires.len()).flat_map(|wire| [false, true].map(|inverted| Literal { wire, inverted }))
    }

    fn and(&mut self, a: Literal, b: Literal) -> Literal {
        let wire = match (a.inverted, b.inverted) {
            (false, false) => self.draft.add(Operator::And, a.wire, b.wire),
            (false, true) => self.draft.add(Operator::AndNot, a.wire, b.wire),
            (true, false) => self.draft.add(Operator::AndNot, b.wire, a.wire),
            (true, true) => self.draft.add(Operator::Or, a.wire, b.wire),
        };
        Literal { wire, inverted: a.inverted && b.inverted }
    }

    fn xor(&mut self, a: Literal, b: Literal) -> Literal {
        Literal { wire: self.draft.add(Operator::Xor, a.wire, b.wire), inverted: a.inverted != b.inverted }
    }

    /// Finds or builds a wire, possibly inverted, that equals `goal` wherever `care` is set.
    fn meet(&mut self, goal: Table, care: Table) -> Literal {
        self.effort += self.draft.wires.len();
        let goal = goal & care;
        let known: FxHashMap<Table, Literal> =
            self.literals().map(|literal| (self.value(literal) & care, literal)).collect();
        if let Some(&literal) = known.get(&goal) {
            return literal;
        }
        for a in self.literals().filter(|a| !a.inverted) {
            if let Some(&b) = known.get(&(goal ^ self.value(a) & care)) {
                return self.xor(a, b);
            }
        }
        self.one_and(goal, care)
            .or_else(|| Some(!self.one_and(goal ^ care, care)?))
            .unwrap_or_else(|| self.split(goal, care))
    }

    fn one_and(&mut self, goal: Table, care: Table) -> Option<Literal> {
        let covering: Vec<Literal> = self.literals().filter(|&a| self.value(a) & goal == goal).collect();
        let mut pairs = covering.iter().enumerate().flat_map(|(at, &a)| covering[..at].iter().map(move |&b| (a, b)));
        let (a, b) = pairs.find(|&(a, b)| self.value(a) & self.value(b) & care == goal)?;
        Some(self.and(a, b))
    }

    fn split(&mut self, goal: Table, care: Table) -> Literal {
        let mut best = (f32::MAX, Literal { wire: 0, inverted: false });
        for wire in 0..self.draft.wires.len() {
            if let Some(entropy) = conditional_entropy(goal, care, self.draft.wires[wire]) {
                let score = entropy * (1.0 + 0.3 * self.noise.fraction());
                if score < best.0 {
                    best = (score, Literal { wire, inverted: self.noise.fraction() < 0.5 });
                }
            }
        }
        let selector = best.1;
        for side in [selector, !selector] {
            let (inside, outside) = (care & self.value(side), care & !self.value(side));
            if goal & outside == Table::NEVER {
                let rest = self.meet(goal, inside);
                return self.and(side, rest);
            }
            if goal & outside == outside {
                let rest = self.meet(!goal, inside);
                return !self.and(side, rest);
            }
        }
        // The wire `selector` splits the problem in two. First build a wire that equals `goal` wherever `selector` is
        // 0. Then XOR it with a correction that applies only where `selector` is 1.
        let guess = self.meet(goal, care & !self.value(selector));
        let correction = self.meet(goal ^ self.value(guess), care & self.value(selector));
        let correction = self.and(selector, correction);
        self.xor(guess, correction)
    }
}
