//! A gate that computes any function of three wires, given as an eight-bit truth table.

use crate::rule::Table;

/// `A`, `B` and `C` are the truth tables of a gate's three inputs. So an expression such as `A & !B` evaluates to the
/// truth table of the gate that computes it.
pub const A: u8 = 0xf0;
pub const B: u8 = 0xcc;
pub const C: u8 = 0xaa;

pub const PARITY: u8 = A ^ B ^ C;
pub const MAJORITY: u8 = A & B | A & C | B & C;

/// Each input, when it is 1, adds its weight to the index into the gate's truth table.
const WEIGHTS: [u8; 3] = [4, 2, 1];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lookup {
    pub inputs: [usize; 3],
    /// Bit `4a + 2b + c` is the output for the inputs `a`, `b` and `c`.
    pub truth: u8,
}

impl Lookup {
    /// Returns the truth table of the gate's output, given the truth table of every wire.
    pub fn apply(self, wires: &[Table]) -> Table {
        let [a, b, c] = self.inputs;
        let select = |wire: usize, low: Table, high: Table| low ^ (wires[wire] & (low ^ high));
        let output = |case: u8| Table::constant(self.truth >> case & 1 == 1);
        let by_c = |case: u8| select(c, output(case), output(case + 1));
        select(a, select(b, by_c(0), by_c(2)), select(b, by_c(4), by_c(6)))
    }

    /// Returns an equivalent gate that ignores any input that repeats an earlier one.
    pub fn without_repeats(mut self) -> Self {
        for (earlier, later) in [(0, 1), (0, 2), (1, 2)] {
            if self.inputs[earlier] == self.inputs[later] {
                let [from, to] = [WEIGHTS[earlier], WEIGHTS[later]];
                self.reorder_cases(|case| if case & from == 0 { case & !to } else { case | to });
            }
        }
        self
    }

    /// Returns the distinct wires that the gate's output depends on.
    pub fn wires_read(self) -> Vec<usize> {
        let truth = self.without_repeats().truth;
        let matters = |input: usize| (truth ^ truth << WEIGHTS[input]) & [A, B, C][input] != 0;
        (0..3).filter(|&input| matters(input)).map(|input| self.inputs[input]).collect()
    }

    /// Makes the gate read the wire `new` instead of `old`. `new` is a copy of `old`, or its inverse if `is_inverse`.
    pub fn replace_input(&mut self, old: usize, new: usize, is_inverse: bool) {
        for (input, weight) in WEIGHTS.into_iter().enumerate() {
            if self.inputs[input] != old {
                continue;
            }
            self.inputs[input] = new;
            if is_inverse {
                self.reorder_cases(|case| case ^ weight);
            }
        }
    }

    /// Permutes the gate's eight-entry truth table, so that entry `case` takes the value that entry `source(case)` had.
    fn reorder_cases(&mut self, source: impl Fn(u8) -> u8) {
        self.truth = (0..8).map(|case| (self.truth >> source(case) & 1) << case).sum();
    }
}
