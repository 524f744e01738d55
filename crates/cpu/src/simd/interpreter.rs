//! Interprets any rule's circuit. Each gate is applied to a block of rows, so the cost of dispatching it is shared.

use std::cell::Cell;

use gigalife_core::rule::circuit::{Circuit, Gate, INPUTS, Operator, ROW_INPUTS};

use super::{row::Row, vector::Vector};

/// Each gate is applied to this many rows at a time. That is enough to hide the cost of dispatching on the gate's
/// operator, and few enough to keep all the wires' values in the L1 cache.
const BLOCK: usize = 8;

/// The interpreter steps `BLOCK` rows at a time. It stores each input of the circuit for this many rows, which adds the
/// neighbouring row above and the one below.
const INPUT_ROWS: usize = BLOCK + 2;

/// One gate of the circuit. Its operands and result are offsets of blocks of rows in the scratch space.
struct Step {
    operator: Operator,
    operands: [usize; 2],
    result: usize,
}

pub struct Interpreter {
    steps: Vec<Step>,
    scratch_rows: usize,
    output: usize,
    alternates: bool,
}

impl Interpreter {
    pub fn new(circuit: &Circuit, alternates: bool) -> Self {
        let mut last_use = vec![0; INPUTS + circuit.gates.len()];
        for (index, &Gate(_, a, b)) in circuit.gates.iter().enumerate() {
            (last_use[a], last_use[b]) = (index, index);
        }
        let input = |wire: usize| wire % ROW_INPUTS.len() * INPUT_ROWS + wire / ROW_INPUTS.len();
        let mut offsets: Vec<usize> = (0..INPUTS).map(input).collect();
        let (mut steps, mut free, mut scratch_rows) = (Vec::new(), Vec::new(), ROW_INPUTS.len() * INPUT_ROWS);
        for (index, &Gate(operator, a, b)) in circuit.gates.iter().enumerate() {
            let operands = [Some(a), (b != a).then_some(b)].into_iter().flatten();
            free.extend(operands.filter(|&wire| wire >= INPUTS && last_use[wire] == index).map(|wire| offsets[wire]));
            let result = free.pop().unwrap_or(scratch_rows);
            scratch_rows = scratch_rows.max(result + BLOCK);
            offsets.push(result);
            steps.push(Step { operator, operands: [offsets[a], offsets[b]], result });
        }
        Self { steps, scratch_rows, output: offsets[offsets.len() - 1], alternates }
    }

    /// Advances all of `rows` but the first and the last by one generation, in place.
    #[inline(always)]
    pub fn sweep<V: Vector>(&self, rows: &mut [Row], generation: u64, scratch: &mut Vec<Row>) {
        scratch.resize(self.scratch_rows, Row::DEAD);
        // Under a rule with B0 and without S8, odd generations use the same circuit with its inputs and output
        // inverted. The inputs include each row's two-bit sum of three cells. Inverting the cells turns a sum s into 3
        // - s, which just inverts both its bits.
        let flip = V::splat(if self.alternates && generation % 2 == 1 { u64::MAX } else { 0 });
        let mut above = rows[0];
        for top in (1..rows.len() - 1).step_by(BLOCK) {
            let bottom = (top + BLOCK).min(rows.len() - 1);
            for at in 0..bottom - top + 2 {
                let sums = V::row_sums(if at == 0 { &above } else { &rows[top + at - 1] });
                let inputs = [sums.west, sums.centre, sums.east, sums.ones, sums.twos];
                for (column, input) in scratch.as_chunks_mut::<INPUT_ROWS>().0.iter_mut().zip(inputs) {
                    column[at] = (input ^ flip).store();
                }
            }
            self.run_gates::<V>(Cell::from_mut(&mut scratch[..]).as_slice_of_cells());
            above = rows[bottom - 1];
            for (row, output) in rows[top..bottom].iter_mut().zip(&scratch[self.output..]) {
                *row = (V::load(output) ^ flip).store();
            }
        }
    }

    #[inline(always)]
    fn run_gates<V: Vector>(&self, scratch: &[Cell<Row>]) {
        for step in &self.steps {
            let block = |offset: usize| &scratch[offset..offset + BLOCK];
            run_gate::<V>(step.operator, [block(step.operands[0]), block(step.operands[1]), block(step.result)]);
        }
    }
}

/// Applies a gate to two blocks of rows, and writes the result to a third. The blocks may be the same memory.
#[inline(always)]
pub fn run_gate<V: Vector>(operator: Operator, blocks: [&[Cell<Row>]; 3]) {
    // Matching outside the loop lets each arm be compiled with a constant operator.
    match operator {
        Operator::And => run_known_gate::<V>(Operator::And, blocks),
        Operator::Or => run_known_gate::<V>(Operator::Or, blocks),
        Operator::Xor => run_known_gate::<V>(Operator::Xor, blocks),
        Operator::AndNot => run_known_gate::<V>(Operator::AndNot, blocks),
    }
}

#[inline(always)]
fn run_known_gate<V: Vector>(operator: Operator, [a, b, result]: [&[Cell<Row>]; 3]) {
    for (result, (a, b)) in result.iter().zip(a.iter().zip(b)) {
        result.set(operator.apply(V::load(&a.get()), V::load(&b.get())).store());
    }
}
