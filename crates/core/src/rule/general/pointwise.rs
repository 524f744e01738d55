//! Small circuits over the bits of one cell's state. They have at most nine inputs, so the truth table of a wire fits
//! in the 512 bits of a [`Table`].

use crate::rule::{
    Table,
    circuit::{Gate, Operator},
};

/// A circuit over the bits of one cell's state. Its wires are numbered with the inputs first, and then the gates.
pub struct Pointwise {
    pub inputs: usize,
    pub gates: Vec<Gate>,
    pub outputs: Vec<usize>,
}

impl Pointwise {
    /// Finds a circuit with `outputs` bits that computes `value` wherever that is `Some`. `value(0)` must be 0.
    pub fn of(inputs: usize, outputs: usize, value: impl Fn(usize) -> Option<u8>) -> Self {
        let value = |index: usize| if index < 1 << inputs { value(index) } else { None };
        let matters = Table::from_fn(|index| value(index).is_some());
        let goals: Vec<Table> =
            (0..outputs).map(|bit| Table::from_fn(|index| value(index).is_some_and(|v| v >> bit & 1 == 1))).collect();
        let attempt = |counts: bool, backwards: bool| {
            let mut draft = Draft::new(inputs);
            if counts {
                draft.add_counter(outputs);
            }
            let mut wires = vec![0; outputs];
            for step in 0..outputs {
                let bit = if backwards { outputs - 1 - step } else { step };
                wires[bit] = draft.build(goals[bit], matters & !goals[bit]);
            }
            draft.finish(&wires)
        };
        let attempts = [attempt(false, false), attempt(false, true), attempt(true, false), attempt(true, true)];
        attempts.into_iter().min_by_key(|circuit| circuit.gates.len()).expect("there are four")
    }

    /// Evaluates the circuit on the bits of `index`, and returns the outputs as bits, lowest first.
    pub fn value(&self, index: usize) -> u8 {
        let mut wires: Vec<bool> = (0..self.inputs).map(|bit| index >> bit & 1 == 1).collect();
        for &Gate(operator, a, b) in &self.gates {
            wires.push(operator.apply(wires[a], wires[b]));
        }
        self.outputs.iter().rev().fold(0, |value, &wire| value << 1 | u8::from(wires[wire]))
    }
}

struct Draft {
    inputs: usize,
    gates: Vec<Gate>,
    wires: Vec<Table>,
}

impl Draft {
    fn new(inputs: usize) -> Self {
        let wires = (0..inputs).map(|bit| Table::from_fn(|index| index >> bit & 1 == 1)).collect();
        Self { inputs, gates: Vec::new(), wires }
    }

    fn add(&mut self, operator: Operator, a: usize, b: usize) -> usize {
        self.gates.push(Gate(operator, a, b));
        self.wires.push(operator.apply(self.wires[a], self.wires[b]));
        self.wires.len() - 1
    }

    /// Adds wires for the bits of `state + 1`. A dying cell of a Generations rule advances to that state, and the
    /// greedy search for gates would not discover an incrementer by itself.
    fn add_counter(&mut self, bits: usize) {
        let mut carry = 0;
        for bit in 1..bits {
            self.add(Operator::Xor, bit, carry);
            carry = self.add(Operator::And, bit, carry);
        }
    }

    /// Finds or builds a wire that is 1 for every input value in the set `on`, and 0 for every one in `off`. The wire
    /// may have any value for the other inputs.
    fn build(&mut self, on: Table, off: Table) -> usize {
        let fits = |wire: Table| ((on & !wire) | (off & wire)).is_never();
        if let Some(wire) = self.wires.iter().position(|&wire| fits(wire)) {
            return wire;
        }
        for a in 0..self.wires.len() {
            for b in 0..self.wires.len() {
                let mut operators = [Operator::And, Operator::Or, Operator::Xor, Operator::AndNot].into_iter();
                if let Some(operator) = operators.find(|operator| fits(operator.apply(self.wires[a], self.wires[b]))) {
                    return self.add(operator, a, b);
                }
            }
        }
        if let Some((operator, wire, on, off)) = self.best_last_gate(on, off) {
            let rest = self.build(on, off);
            return self.add(operator, rest, wire);
        }
        // No existing wire makes a useful operand for the final gate, which happens only if `on` holds at least two
        // cases. So `on` is split in two by an input bit on which its cases differ. A wire is built for each part, and
        // an OR joins the two.
        let mut inputs = self.wires[..self.inputs].iter().rev().copied();
        let input = inputs.find(|&input| !(on & input).is_never() && !(on & !input).is_never()).expect("0 gives 0");
        let (with, without) = (self.build(on & input, off), self.build(on & !input, off));
        self.add(Operator::Or, with, without)
    }

    /// Chooses the final gate of a wire that must be 1 in `on` and 0 in `off`. One operand is an existing wire, picked
    /// to leave the least for the other operand to decide. Returns the operator, the existing wire, and the cases in
    /// which the other operand must be 1 and 0.
    fn best_last_gate(&self, on: Table, off: Table) -> Option<(Operator, usize, Table, Table)> {
        let mut choices = Vec::new();
        for (wire, &table) in self.wires.iter().enumerate() {
            if (off & table).is_never() {
                choices.push((Operator::Or, wire, on & !table, off));
            }
            if (on & !table).is_never() {
                choices.push((Operator::And, wire, on, off & table));
            }
            if (on & table).is_never() {
                choices.push((Operator::AndNot, wire, on, off & !table));
            }
        }
        let pairs = |on: Table, off: Table| on.count() * off.count();
        choices.retain(|&(_, _, rest_on, rest_off)| pairs(rest_on, rest_off) < pairs(on, off));
        choices.into_iter().min_by_key(|&(_, _, on, off)| pairs(on, off))
    }

    /// Returns the finished circuit, without the gates that no output depends on.
    fn finish(self, outputs: &[usize]) -> Pointwise {
        let mut is_used = vec![false; self.wires.len()];
        outputs.iter().for_each(|&wire| is_used[wire] = true);
        for (index, &Gate(_, a, b)) in self.gates.iter().enumerate().rev() {
            if is_used[self.inputs + index] {
                is_used[a] = true;
                is_used[b] = true;
            }
        }
        let mut renumbered: Vec<usize> = (0..self.wires.len()).collect();
        let mut gates = Vec::new();
        for (wire, &Gate(operator, a, b)) in (self.inputs..).zip(&self.gates).filter(|(wire, _)| is_used[*wire]) {
            renumbered[wire] = self.inputs + gates.len();
            gates.push(Gate(operator, renumbered[a], renumbered[b]));
        }
        Pointwise { inputs: self.inputs, gates, outputs: outputs.iter().map(|&wire| renumbered[wire]).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn circuits_are_right_for_random_functions() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..60 {
            let (inputs, outputs) = (2 + round % 4, 1 + round % 4);
            let mut values: Vec<_> = (0..1 << inputs).map(|_| Some(random.u8(..1 << outputs))).collect();
            values[random.usize(..1 << inputs)] = None;
            values[0] = Some(0);
            let circuit = Pointwise::of(inputs, outputs, |index| values[index]);
            for (index, value) in values.iter().enumerate() {
                assert!(value.is_none_or(|value| circuit.value(index) == value), "{values:?}");
            }
        }
    }
}
