//! Uses simulated annealing on a rule's smallest networks of gates, to find the one that should compile to the fewest
//! GPU instructions.
//!
//! A rule has many networks of the same size. They differ in their hazards: the places where the shader compiler may
//! fail to turn a gate into one instruction (see `fusion`). A hazard costs about as much as a gate. Counting hazards is
//! slow, so it is left until the number of gates has stopped falling.

use super::{Network, fusion, rewire::rewired};
use crate::rule::heuristics::SearchState;

// A network's cost is a weighted count of its gates and of its hazards, the places where the shader compiler may fail
// to turn a gate into one instruction. Each operator in the gates' formulas adds 1 more, which only breaks ties.
const GATE_COST: usize = 100;
const HAZARD_COST: usize = 80;

/// A step of simulated annealing is accepted if it raises the network's cost by less than a random amount, which has
/// this mean.
const TEMPERATURE: f32 = 40.0;

/// The circuit search measures its effort in units of work rather than time. Checking whether one way of writing a gate
/// would compile to a single instruction costs this many units.
const FORMULA_WORK: usize = 70;

/// Runs simulated annealing from each network in `starts`, giving each an equal share of the `work` budget. Returns the
/// network that should compile to the fewest instructions.
pub fn polished(starts: &[Network], inputs: &[usize], work: usize, state: &mut SearchState) -> Network {
    let mut best = starts[0].clone().normalise_polarity();
    let mut best_cost = cost(&best, state);
    for start in starts {
        let end = state.work + work / starts.len();
        let mut current = start.clone().normalise_polarity();
        let mut current_cost = cost(&current, state);
        while state.work < end {
            if current_cost < best_cost {
                best.clone_from(&current);
                best_cost = current_cost;
            }
            let Some(next) = rewired(&current, inputs, start.gates.len() + 2, state) else { continue };
            // A random change often alters a gate but leaves every wire's truth table the same, which seldom lowers the
            // cost. Computing the cost is slow, so three in four such changes are skipped.
            let next = next.normalise_polarity();
            if next.wires == current.wires && state.noise.below(4) != 0 {
                continue;
            }
            let next_cost = cost(&next, state);
            let allowance = -TEMPERATURE * state.noise.fraction().ln();
            if next_cost as f32 <= current_cost as f32 + allowance {
                current = next;
                current_cost = next_cost;
            }
        }
    }
    best
}

fn cost(network: &Network, state: &mut SearchState) -> usize {
    let chosen = fusion::choose_formulas(network);
    state.work += FORMULA_WORK * chosen.considered;
    let operators: usize = chosen.formulas.iter().map(|formula| formula.operators).sum();
    GATE_COST * network.gates.len() + HAZARD_COST * chosen.hazards + operators
}
