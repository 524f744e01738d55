//! Anneals small networks of gates, to find the one that should compile to the fewest instructions.
//!
//! A failure to fuse (a hazard, see `fusion`) costs about as much as a gate, and a rule has many networks of the same
//! size. Counting hazards is slow, so it is left until the number of gates has stopped falling.

use super::{Network, fusion, rewire::rewired, search::Effort};

// A network's cost counts its gates and hazards by these weights. Each operator adds 1, which only breaks ties.
const GATE_COST: usize = 100;
const HAZARD_COST: usize = 80;

/// An annealing step may raise the cost by a random amount, with this mean.
const TEMPERATURE: f32 = 40.0;

/// Counting the hazards of one formula counts as this many units of work.
const FORMULA_WORK: usize = 70;

/// Anneals from each of `starts` with an equal share of the work, and returns the cheapest network found.
pub fn polished(starts: &[Network], inputs: &[usize], work: usize, effort: &mut Effort) -> Network {
    let mut best = starts[0].clone().normalise_polarity();
    let mut best_cost = cost(&best, effort);
    for start in starts {
        let end = effort.work + work / starts.len();
        let mut current = start.clone().normalise_polarity();
        let mut current_cost = cost(&current, effort);
        while effort.work < end {
            if current_cost < best_cost {
                best.clone_from(&current);
                best_cost = current_cost;
            }
            let Some(next) = rewired(&current, inputs, start.gates.len() + 2, effort) else { continue };
            // Rewiring often yields the same wires from other gates, which seldom helps. So most such steps are
            // skipped.
            let next = next.normalise_polarity();
            if next.wires == current.wires && effort.noise.usize(..4) != 0 {
                continue;
            }
            let next_cost = cost(&next, effort);
            let allowance = -TEMPERATURE * effort.noise.f32().ln();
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
