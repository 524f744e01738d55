//! Finds a small network for any table, by a tournament of random walks.
//!
//! Many networks are sketched. In each round every one is rewired at random for a while, and the
//! smaller half go on to the next. The last two are polished. The noise is seeded, and effort is counted in work and not in
//! time, so a rule always gets the same network.

use super::{Network, polish::polished, rewire::rewired, sketch::sketch};
use crate::rule::{
    Table,
    choice::Noise,
    inputs::{INPUTS, is_outer_cell},
};

/// The work of a full search. A unit is about 4 ns, so this is about 150 ms.
pub const FULL_WORK: usize = 40_000_000;

const SKETCHES: usize = 32;
const ROUNDS: usize = 4;

/// How many gates larger than its best a walk may get.
const SLACK: usize = 3;

/// What every part of a search draws on and adds to.
#[derive(Default)]
pub struct Effort {
    pub noise: Noise,
    pub work: usize,
}

pub fn search(table: Table, work: usize) -> Network {
    let inputs = readable_inputs(table);
    let mut effort = Effort::default();
    let mut networks: Vec<Network> = (0..SKETCHES).map(|_| sketch(table, &inputs, &mut effort)).collect();
    let polishing = work / 3;
    for _ in 0..ROUNDS {
        let share = (work - polishing) / ROUNDS / networks.len();
        for network in &mut networks {
            shrink(network, &inputs, share, &mut effort);
        }
        networks.sort_by_key(|network| network.gates.len());
        networks.truncate(networks.len() / 2);
    }
    polished(&networks, &inputs, polishing, &mut effort)
}

/// Leaves out the single cells of the outer rows if their sums are enough, so that an engine need
/// only keep the sums.
fn readable_inputs(table: Table) -> Vec<usize> {
    let packed_left = |row: usize| [0b000, 0b100, 0b110, 0b111][row.count_ones() as usize];
    let with_same_sums = |index: usize| packed_left(index >> 6) << 6 | index & 0b111_000 | packed_left(index & 7);
    let sums_are_enough = table == Table::from_fn(|index| table.get(with_same_sums(index)));
    (0..INPUTS).filter(|&wire| !(sums_are_enough && is_outer_cell(wire))).collect()
}

/// Walks from `best` for this much work, and leaves in it the smallest network on the way.
fn shrink(best: &mut Network, inputs: &[usize], work: usize, effort: &mut Effort) {
    let end = effort.work + work;
    let mut current = best.clone();
    while effort.work < end {
        let Some(next) = rewired(&current, inputs, best.gates.len() + SLACK, effort) else { continue };
        current = next;
        if current.gates.len() <= best.gates.len() {
            best.clone_from(&current);
        }
    }
}
