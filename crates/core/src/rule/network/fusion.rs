//! Chooses a formula for each gate, so that a compiler makes one instruction of each.
//!
//! A shader cannot name a three-input instruction. NVIDIA's compiler first simplifies the two-input
//! operators, with no regard for where a gate ends, and then fuses them greedily. Three things lead
//! it to cut in the wrong places, and each is counted as a hazard:
//!
//! - Two gates join the same two wires in the same way. That term is shared, and so is not fused.
//! - A gate is read just once, by the operator that it ends with. The chain is then reordered.
//! - A term joins a gate to another wire, and the two come from only three wires. It is fused backwards.

use rustc_hash::FxHashMap;

use super::{
    Lookup, Network,
    formula::{Formula, Join, Pair, Term, shortest},
};
use crate::rule::inputs::{INPUTS, ROW_INPUTS};

pub struct Spelling {
    /// One for each gate.
    pub formulas: Vec<&'static Formula>,
    pub hazards: usize,
    /// How many formulas were weighed.
    pub weighed: usize,
}

/// Something in a formula that is a hazard if another gate has it too.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Claim {
    /// A function of two wires, or its inverse: their parity, or a test for the one `case` of their values.
    Term { wires: [usize; 2], case: Option<[bool; 2]> },
    /// An operator that makes a wire, or that alone reads it.
    Chain(usize, Join),
}

/// A formula in its place in a network.
struct Choice {
    formula: &'static Formula,
    claims: Vec<Claim>,
    backward_fusions: usize,
}

/// Gives each gate in turn the formula that suits the others best, twice over.
pub fn spelling(network: &Network) -> Spelling {
    let surroundings = Surroundings::new(network);
    let choices: Vec<Vec<Choice>> = (INPUTS..=network.output()).map(|wire| surroundings.choices(wire)).collect();
    let mut claimed: FxHashMap<Claim, usize> = row_sum_claims().map(|claim| (claim, 1)).collect();
    let mut chosen: Vec<Option<&Choice>> = vec![None; choices.len()];
    let mut hazards = 0;
    for gate in (0..choices.len()).chain(0..choices.len()) {
        if let Some(old) = chosen[gate] {
            for &claim in &old.claims {
                *claimed.entry(claim).or_default() -= 1;
            }
            hazards -= old.hazards(&claimed);
        }
        let best =
            choices[gate].iter().min_by_key(|choice| choice.hazards(&claimed)).expect("every gate has a formula");
        hazards += best.hazards(&claimed);
        for &claim in &best.claims {
            *claimed.entry(claim).or_default() += 1;
        }
        chosen[gate] = Some(best);
    }
    let formulas = chosen.iter().flatten().map(|choice| choice.formula).collect();
    Spelling { formulas, hazards, weighed: choices.iter().map(Vec::len).sum() }
}

impl Choice {
    fn hazards(&self, claimed: &FxHashMap<Claim, usize>) -> usize {
        self.backward_fusions + self.claims.iter().filter_map(|claim| claimed.get(claim)).sum::<usize>()
    }
}

struct Surroundings<'a> {
    network: &'a Network,
    /// The wires that each wire is computed from. A cell has none.
    sources: Vec<Vec<usize>>,
    /// How many gates read each wire.
    readers: Vec<usize>,
}

impl<'a> Surroundings<'a> {
    fn new(network: &'a Network) -> Self {
        let mut sources = Vec::new();
        for wire in 0..INPUTS {
            let west = wire - wire % ROW_INPUTS.len();
            sources.push(if wire < west + 3 { Vec::new() } else { vec![west, west + 1, west + 2] });
        }
        let mut readers = vec![0; network.output() + 1];
        for gate in network.gates() {
            let read = gate.wires_read();
            for &wire in &read {
                readers[wire] += 1;
            }
            sources.push(read);
        }
        Self { network, sources, readers }
    }

    fn choices(&self, wire: usize) -> Vec<Choice> {
        let gate = self.network.gate(wire).without_repeats();
        shortest(gate.truth).iter().map(|formula| self.choice(wire, gate, formula)).collect()
    }

    fn choice(&self, wire: usize, gate: Lookup, formula: &'static Formula) -> Choice {
        let outline = &formula.outline;
        let mut claims: Vec<Claim> = outline.last.map(|join| Claim::Chain(wire, join)).into_iter().collect();
        for &(term, reader) in &outline.reads {
            let input = gate.inputs[term.input];
            let appearances = outline.reads.iter().filter(|(other, _)| other.input == term.input).count();
            if let Some(join) = reader.filter(|_| appearances == 1 && self.readers[input] == 1) {
                claims.push(Claim::Chain(input, if term.is_inverted { join.through_not() } else { join }));
            }
        }
        let mut backward_fusions = 0;
        for &pair in &outline.pairs {
            let claim = term_claim(pair, gate.inputs);
            if !claims.contains(&claim) {
                claims.push(claim);
            }
            backward_fusions += usize::from(self.fuses_backwards(gate.inputs[pair.1.input], gate.inputs[pair.2.input]));
        }
        Choice { formula, claims, backward_fusions }
    }

    fn fuses_backwards(&self, a: usize, b: usize) -> bool {
        let fit_together = |first: &[usize], second: &[usize]| {
            let extra = second.iter().filter(|wire| !first.contains(wire)).count();
            !first.is_empty() && !second.is_empty() && first.len() + extra <= 3
        };
        let [of_a, of_b] = [&self.sources[a], &self.sources[b]];
        fit_together(of_a, &[b]) || fit_together(of_b, &[a]) || fit_together(of_a, of_b)
    }
}

fn term_claim(Pair(join, a, b): Pair, inputs: [usize; 3]) -> Claim {
    let [a, b] = if inputs[a.input] < inputs[b.input] { [a, b] } else { [b, a] };
    let case = (join != Join::Xor).then(|| [a, b].map(|term| term.is_inverted == (join == Join::Or)));
    Claim::Term { wires: moved_north_west([inputs[a.input], inputs[b.input]]), case }
}

/// A kernel steps many rows and words at once, so a term is also shared with its shifted copies.
fn moved_north_west(wires: [usize; 2]) -> [usize; 2] {
    if wires[1] >= INPUTS {
        return wires;
    }
    let [first, second] = wires.map(|wire| wire % ROW_INPUTS.len());
    let rows_up = wires[0] - first;
    let cells_west = if first.max(second) < 3 { first.min(second) } else { 0 };
    wires.map(|wire| wire - rows_up - cells_west)
}

/// A row's sum joins its western and eastern cells in all three ways.
fn row_sum_claims() -> impl Iterator<Item = Claim> {
    let [west, east] = [0, 2].map(|input| Term { input, is_inverted: false });
    [Join::And, Join::Or, Join::Xor].into_iter().map(move |join| term_claim(Pair(join, west, east), [0, 1, 2]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::{
        inputs::{MIDDLE, ONES, TWOS},
        network::lookup::{A, B, C, MAJORITY, PARITY},
    };

    /// The hazards of two gates, where the second reads the first as wire `INPUTS`.
    fn hazards(first: ([usize; 3], u8), second: ([usize; 3], u8)) -> usize {
        let mut network = Network::new();
        network.add(first.0, first.1);
        network.add(second.0, second.1);
        spelling(&network).hazards
    }

    #[test]
    fn a_full_adder_is_written_with_no_shared_term() {
        assert_eq!(hazards((ONES, PARITY), (ONES, MAJORITY)), 0);
    }

    #[test]
    fn a_term_that_must_be_shared_is_a_hazard() {
        let first = ([ONES[0], TWOS[2], TWOS[1]], (A & B) ^ C);
        assert_eq!(hazards(first, ([ONES[0], TWOS[2], INPUTS], (A & B) | C)), 1);
        assert_eq!(hazards(first, ([ONES[0], TWOS[2], INPUTS], (A ^ B) | C)), 0);
    }

    #[test]
    fn a_chain_that_runs_through_two_gates_is_a_hazard() {
        assert_eq!(hazards((ONES, PARITY), ([INPUTS, TWOS[0], MIDDLE[1]], (A ^ B) & C)), 1);
        assert_eq!(hazards((ONES, PARITY), ([INPUTS, TWOS[0], MIDDLE[1]], (A | B) & C)), 0);
    }

    #[test]
    fn joining_a_gate_to_its_own_input_is_a_hazard() {
        assert_eq!(hazards((ONES, PARITY), ([INPUTS, ONES[0], MIDDLE[1]], (A | B) & C)), 1);
    }
}
