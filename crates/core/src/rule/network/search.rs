//! Finds a small network of three-input gates for any two-state rule, by a tournament of random walks.
//!
//! The search starts from many correct but large networks. Each round makes random changes that preserve their output,
//! and keeps the smaller half of them. The last two are then tuned to compile well. The random numbers are seeded, and
//! effort is counted in units of work rather than time, so a rule always gets the same network.

use super::{Network, polish::polished, rewire::rewired, sketch::sketch};
use crate::rule::{
    Table,
    heuristics::{Noise, SearchState},
    inputs::{INPUTS, is_outer_cell},
};

/// The budget of a full search for a rule's circuit. Effort is counted in units of work rather than time, so that the
/// result is repeatable. A unit takes about 4 ns, so the search takes about 150 ms.
pub const FULL_WORK: usize = 40_000_000;

const SKETCHES: usize = 32;
const ROUNDS: usize = 4;

/// While the search makes random changes to a network, the network may have up to this many gates more than the
/// smallest one found so far.
const SLACK: usize = 3;

pub fn search(table: Table, work: usize) -> Network {
    let inputs = readable_inputs(table);
    let mut state = SearchState { noise: Noise::default(), work: 0 };
    let mut networks: Vec<Network> = (0..SKETCHES).map(|_| sketch(table, &inputs, &mut state)).collect();
    let polishing = work / 3;
    for _ in 0..ROUNDS {
        let share = (work - polishing) / ROUNDS / networks.len();
        for network in &mut networks {
            shrink(network, &inputs, share, &mut state);
        }
        networks.sort_by_key(|network| network.gates.len());
        networks.truncate(networks.len() / 2);
    }
    polished(&networks, &inputs, polishing, &mut state)
}

/// Returns the input wires that a network may read. The single cells of the top and bottom rows are left out if the
/// rule needs only those rows' sums, since a kernel then keeps fewer values in registers.
fn readable_inputs(table: Table) -> Vec<usize> {
    let packed_left = |row: usize| [0b000, 0b100, 0b110, 0b111][row.count_ones() as usize];
    let with_same_sums = |index: usize| packed_left(index >> 6) << 6 | index & 0b111_000 | packed_left(index & 7);
    let sums_are_enough = table == Table::from_fn(|index| table.get(with_same_sums(index)));
    (0..INPUTS).filter(|&wire| !(sums_are_enough && is_outer_cell(wire))).collect()
}

/// Makes random changes to the network `best` that preserve its output, until the `work` budget is spent. `best` is
/// left as the network with the fewest gates that was seen.
fn shrink(best: &mut Network, inputs: &[usize], work: usize, state: &mut SearchState) {
    let end = state.work + work;
    let mut current = best.clone();
    while state.work < end {
        let Some(next) = rewired(&current, inputs, best.gates.len() + SLACK, state) else { continue };
        current = next;
        if current.gates.len() <= best.gates.len() {
            best.clone_from(&current);
        }
    }
}
