//! Walks on from small networks to the one that should compile to the fewest instructions.
//!
//! A hazard (see `fusion`) costs about as much as a gate, and a rule has many networks of the same
//! size. Weighing hazards is slow, so it is left until the size has settled.

use super::{Network, fusion, rewire::rewired, search::Effort};

// The parts of a network's cost. An operator counts 1, and so only settles ties.
const GATE_COST: usize = 100;
const HAZARD_COST: usize = 80;

/// The mean of the random rise in cost that a step is allowed.
const TEMPERATURE: f32 = 40.0;

/// The work of weighing one formula in its place.
const FORMULA_WORK: usize = 70;

/// The cheapest network on walks from `starts`, which share the work.
pub fn polished(starts: &[Network], inputs: &[usize], work: usize, effort: &mut Effort) -> Network {
    let mut best = starts[0].clone().upright();
    let mut best_cost = cost(&best, effort);
    for start in starts {
        let end = effort.work + work / starts.len();
        let mut current = start.clone().upright();
        let mut current_cost = cost(&current, effort);
        while effort.work < end {
            if current_cost < best_cost {
                best.clone_from(&current);
                best_cost = current_cost;
            }
            let Some(next) = rewired(&current, inputs, start.gates.len() + 2, effort) else { continue };
            // A step often puts back a gate that makes the same wire, and seldom gains by it.
            let next = next.upright();
            if next.wires == current.wires && effort.noise.below(4) != 0 {
                continue;
            }
            let next_cost = cost(&next, effort);
            let allowance = -TEMPERATURE * effort.noise.fraction().ln();
            if next_cost as f32 <= current_cost as f32 + allowance {
                current = next;
                current_cost = next_cost;
            }
        }
    }
    best
}

fn cost(network: &Network, effort: &mut Effort) -> usize {
    let spelling = fusion::spelling(network);
    effort.work += FORMULA_WORK * spelling.weighed;
    let operators: usize = spelling.formulas.iter().map(|formula| formula.operators).sum();
    GATE_COST * network.gates.len() + HAZARD_COST * spelling.hazards + operators
}
