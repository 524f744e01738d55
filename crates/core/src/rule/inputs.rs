//! The input wires of a rule's circuit: the three cells of each row of the neighbourhood, and their two-bit sum.

use super::Table;

/// A circuit has these inputs for each of the three rows of a neighbourhood: the row's three cells, and the two bits of
/// their sum. Engines compute a row's sum once, and use it for three rows of output.
pub const ROW_INPUTS: [&str; 5] = ["west", "centre", "east", "ones", "twos"];

/// The number of input wires. They are numbered first, as the [`ROW_INPUTS`] of each row from the top. Wires from this
/// number upwards are the outputs of gates.
pub const INPUTS: usize = 3 * ROW_INPUTS.len();

const fn input(row: usize, which: usize) -> usize {
    row * ROW_INPUTS.len() + which
}

pub const ONES: [usize; 3] = [input(0, 3), input(1, 3), input(2, 3)];
pub const TWOS: [usize; 3] = [input(0, 4), input(1, 4), input(2, 4)];
pub const MIDDLE: [usize; 3] = [input(1, 0), input(1, 1), input(1, 2)];

/// These are the wires of the eight neighbours, clockwise from the north.
pub const RING: [usize; 8] =
    [input(0, 1), input(0, 2), input(1, 2), input(2, 2), input(2, 1), input(2, 0), input(1, 0), input(0, 0)];

/// Returns whether a wire is a single cell of the neighbourhood's top or bottom row.
pub fn is_outer_cell(wire: usize) -> bool {
    RING.contains(&wire) && !MIDDLE.contains(&wire)
}

/// Returns the truth table of each input wire.
pub fn tables() -> Vec<Table> {
    let table = |wire: usize| {
        Table::from_fn(|index| {
            let row = index >> (6 - 3 * (wire / ROW_INPUTS.len())) & 7;
            let sum = row.count_ones() as usize;
            [row >> 2, row >> 1, row, sum, sum >> 1][wire % ROW_INPUTS.len()] & 1 == 1
        })
    };
    (0..INPUTS).map(table).collect()
}
