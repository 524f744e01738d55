//! Anneals small networks of gates, to find the one that should compile to the fewest instructions.
//!
//! A failure to fuse (a hazard, see `fusion`) costs about as much as a gate, and a rule has many networks of the same
//! size. Counting hazards is slow, so it is left until the number of gates has stopped falling.

use super::{Network, fusion, rewire::rewired, search::SearchState};

// A network's cost is a weighted count of its gates and its hazards (see `fusion`). Each operator in the gates'
// formulas adds 1 more, which only breaks ties.
const GATE_COST: usize = 100;
const HAZARD_COST: usize = 80;

/// An annealing step may raise the cost by a random amount, with this mean.
const TEMPERATURE: f32 = 40.0;

/// The search's budget is charged this much for checking whether a shader compiler could fuse one gate's formula.
const FORMULA_WORK: usize = 70;

/// Anneals from each of `starts` with an equal share of the work, and returns the cheapest network found.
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
            // Rewiring often changes a gate but leaves every wire's truth table the same, which seldom helps. So three
            // in four of those steps are skipped.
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
