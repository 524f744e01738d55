//! A two-state rule as a circuit of two-input gates, which CPUs and all GPUs but NVIDIA's run on many cells at once.

use std::ops::{BitAnd, BitOr, BitXor, Not};

pub use super::inputs::{INPUTS, ROW_INPUTS};
use super::{
    Table,
    inputs::{self, MIDDLE, ONES, TWOS},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    And,
    Or,
    Xor,
    /// This gate computes `a & !b`.
    AndNot,
}

impl Operator {
    #[inline(always)]
    pub fn apply<T>(self, a: T, b: T) -> T
    where
        T: BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>,
    {
        match self {
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::AndNot => a & !b,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gate(pub Operator, pub usize, pub usize);

/// A list of two-input gates in the order of evaluation. The last gate gives the cell's next state.
#[derive(Clone, Debug)]
pub struct Circuit {
    pub gates: Vec<Gate>,
}

impl Circuit {
    pub(super) fn table(&self) -> Table {
        let mut draft = Draft::default();
        let output = self.gates.iter().fold(0, |_, &Gate(operator, a, b)| draft.add(operator, a, b));
        draft.wires[output]
    }
}

/// A circuit under construction, with the truth table of each wire.
#[derive(Clone)]
pub struct Draft {
    pub wires: Vec<Table>,
    gates: Vec<Gate>,
}

impl Default for Draft {
    fn default() -> Self {
        Self { wires: inputs::tables(), gates: Vec::new() }
    }
}

impl Draft {
    pub fn add(&mut self, operator: Operator, a: usize, b: usize) -> usize {
        self.gates.push(Gate(operator, a, b));
        self.wires.push(operator.apply(self.wires[a], self.wires[b]));
        self.wires.len() - 1
    }

    /// Adds a full adder, and returns its sum and carry wires.
    fn full_adder(&mut self, [a, b, c]: [usize; 3]) -> (usize, usize) {
        let (either, both) = (self.add(Operator::Xor, a, b), self.add(Operator::And, a, b));
        let carried = self.add(Operator::And, either, c);
        (self.add(Operator::Xor, either, c), self.add(Operator::Or, carried, both))
    }

    /// Adds gates that count the live cells of the neighbourhood. Returns five wires, one worth 1 cell and four worth 2
    /// cells each, whose values add up to the count.
    fn partial_count(&mut self, with_centre: bool) -> (usize, [usize; 4]) {
        // These two gates add the west and east neighbours. They cost nothing at run time, since engines already
        // compute them while adding up the three cells of the middle row.
        let beside = (self.add(Operator::Xor, MIDDLE[0], MIDDLE[2]), self.add(Operator::And, MIDDLE[0], MIDDLE[2]));
        let (ones, twos) = if with_centre { (ONES[1], TWOS[1]) } else { beside };
        let (one, carry) = self.full_adder([ONES[0], ONES[2], ones]);
        (one, [TWOS[0], TWOS[2], twos, carry])
    }

    /// Adds a wire for each binary digit of the number of live cells. The search for a rule's circuit starts with these
    /// wires available, since most rules depend on that count.
    pub fn add_count(&mut self, with_centre: bool) {
        let (_, [a, b, c, d]) = self.partial_count(with_centre);
        let (two, four) = self.full_adder([a, b, c]);
        let other_four = self.add(Operator::And, two, d);
        self.add(Operator::Xor, two, d);
        self.add(Operator::Xor, four, other_four);
        self.add(Operator::And, four, other_four);
    }

    /// Builds Life's circuit. The neighbour count is held as one bit of weight 1 and four bits of weight 2. A cell
    /// lives if exactly one of those four is set (a count of 2 or 3), and either the count is odd or the cell is alive.
    pub(super) fn life() -> Circuit {
        use Operator::{And, Or, Xor};
        let mut draft = Self::default();
        let (one, [a, b, c, d]) = draft.partial_count(false);
        let (first_pair, second_pair) = (draft.add(Xor, a, b), draft.add(Xor, c, d));
        let odd = draft.add(Xor, first_pair, second_pair);
        let (first_pair, second_pair) = (draft.add(Or, a, b), draft.add(Or, c, d));
        let one_pair_only = draft.add(Xor, first_pair, second_pair);
        let (exactly_one, supported) = (draft.add(And, odd, one_pair_only), draft.add(Or, one, MIDDLE[1]));
        let output = draft.add(And, exactly_one, supported);
        draft.finish(output)
    }

    /// Returns the finished circuit, without the gates that `output` does not depend on.
    pub fn finish(mut self, output: usize) -> Circuit {
        let output = if output < INPUTS { self.add(Operator::Or, output, output) } else { output };
        let mut used = vec![false; output + 1];
        used[output] = true;
        for wire in (INPUTS..=output).rev() {
            let Gate(_, a, b) = self.gates[wire - INPUTS];
            used[a] |= used[wire];
            used[b] |= used[wire];
        }
        let mut renamed: Vec<usize> = (0..=output).collect();
        let mut gates = Vec::new();
        for wire in (INPUTS..=output).filter(|&wire| used[wire]) {
            let Gate(operator, a, b) = self.gates[wire - INPUTS];
            renamed[wire] = INPUTS + gates.len();
            gates.push(Gate(operator, renamed[a], renamed[b]));
        }
        Circuit { gates }
    }
}
