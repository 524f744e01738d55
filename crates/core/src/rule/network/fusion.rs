//! Chooses a formula for each three-input gate, so that the shader compiler turns each gate into one instruction.
//!
//! WGSL cannot name a three-input instruction. NVIDIA's compiler first simplifies the two-input operators, across the
//! boundaries between gates, and then fuses them greedily. Three patterns, called hazards here, make it fuse the wrong
//! operators:
//!
//! - Two gates join the same two wires in the same way. That term becomes shared, and so is not fused.
//! - A gate has one reader, which applies the gate's own last operator. The compiler then reorders the chain.
//! - A term joins a gate to a wire, and the two depend on only three wires. The term is fused into the earlier gate.

use rustc_hash::FxHashMap;

use super::{
    Lookup, Network,
    formula::{Formula, Join, Pair, Term, shortest},
};
use crate::rule::inputs::{INPUTS, ROW_INPUTS};

pub struct FormulaChoices {
    pub formulas: Vec<&'static Formula>,
    pub hazards: usize,
    /// The number of candidate formulas that were examined, which is charged to the circuit search's budget of work.
    pub considered: usize,
}

/// A feature of a gate's formula. If another gate's formula has the same feature, the shader compiler may fail to turn
/// each of the two gates into one instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Feature {
    /// Part of a gate's formula applies one operator to these two wires. `case` is `None` for an XOR. For an AND or an
    /// OR, `case` is the one pair of wire values whose result differs from the other three pairs' results.
    Term { wires: [usize; 2], case: Option<[bool; 2]> },
    /// This operator is the outermost one in the formula that computes the wire, or is the only one that reads the
    /// wire. If one operator is both, as in `w = a & b` followed by `w & c`, the shader compiler may regroup the
    /// operands across the two gates.
    Chain(usize, Join),
}

/// One way of writing a three-input gate with two-input operators, together with the parts of it that a shader compiler
/// could merge with other gates. Such merging can cost extra instructions.
struct Choice {
    formula: &'static Formula,
    features: Vec<Feature>,
    backward_fusions: usize,
}

/// Chooses how to write each three-input gate with two-input operators. Each gate in turn gets the formula that, given
/// the other gates' formulas, is least likely to stop the shader compiler from making one instruction of each gate.
/// Every gate is visited twice, so that early choices can adapt to later ones.
pub fn choose_formulas(network: &Network) -> FormulaChoices {
    let connections = Connections::new(network);
    let choices: Vec<Vec<Choice>> = (INPUTS..=network.output()).map(|wire| connections.choices(wire)).collect();
    let mut uses: FxHashMap<Feature, usize> = row_sum_features().map(|feature| (feature, 1)).collect();
    let mut chosen: Vec<Option<&Choice>> = vec![None; choices.len()];
    let mut hazards = 0;
    for gate in (0..choices.len()).chain(0..choices.len()) {
        if let Some(old) = chosen[gate] {
            for &feature in &old.features {
                *uses.entry(feature).or_default() -= 1;
            }
            hazards -= old.hazards(&uses);
        }
        let best = choices[gate].iter().min_by_key(|choice| choice.hazards(&uses)).expect("every gate has a formula");
        hazards += best.hazards(&uses);
        for &feature in &best.features {
            *uses.entry(feature).or_default() += 1;
        }
        chosen[gate] = Some(best);
    }
    let formulas = chosen.iter().flatten().map(|choice| choice.formula).collect();
    FormulaChoices { formulas, hazards, considered: choices.iter().map(Vec::len).sum() }
}

impl Choice {
    fn hazards(&self, uses: &FxHashMap<Feature, usize>) -> usize {
        self.backward_fusions + self.features.iter().filter_map(|feature| uses.get(feature)).sum::<usize>()
    }
}

struct Connections<'a> {
    network: &'a Network,
    /// For each wire, this lists the wires that it is computed from: a gate's inputs, or the three cells that a row's
    /// sum adds up. The list is empty for a wire that is a single cell.
    sources: Vec<Vec<usize>>,
    /// For each wire, this counts the gates that read it.
    readers: Vec<usize>,
}

impl<'a> Connections<'a> {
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
        let mut features: Vec<Feature> = outline.last.map(|join| Feature::Chain(wire, join)).into_iter().collect();
        for &(term, reader) in &outline.reads {
            let input = gate.inputs[term.input];
            let appearances = outline.reads.iter().filter(|(other, _)| other.input == term.input).count();
            if let Some(join) = reader.filter(|_| appearances == 1 && self.readers[input] == 1) {
                features.push(Feature::Chain(input, if term.is_inverted { join.through_not() } else { join }));
            }
        }
        let mut backward_fusions = 0;
        for &pair in &outline.pairs {
            let feature = term_feature(pair, gate.inputs);
            if !features.contains(&feature) {
                features.push(feature);
            }
            backward_fusions += usize::from(self.fuses_backwards(gate.inputs[pair.1.input], gate.inputs[pair.2.input]));
        }
        Choice { formula, features, backward_fusions }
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

fn term_feature(Pair(join, a, b): Pair, inputs: [usize; 3]) -> Feature {
    let [a, b] = if inputs[a.input] < inputs[b.input] { [a, b] } else { [b, a] };
    let case = (join != Join::Xor).then(|| [a, b].map(|term| term.is_inverted == (join == Join::Or)));
    Feature::Term { wires: moved_north_west([inputs[a.input], inputs[b.input]]), case }
}

/// Shifts a pair of input wires as far north and west in the 3×3 neighbourhood as they can go, so that pairs which
/// differ only by a shift compare equal. A GPU thread steps many adjacent cells, so one cell's `north & centre` is
/// another's `centre & south`, and the shader compiler shares the two.
fn moved_north_west(wires: [usize; 2]) -> [usize; 2] {
    if wires[1] >= INPUTS {
        return wires;
    }
    let [first, second] = wires.map(|wire| wire % ROW_INPUTS.len());
    let rows_up = wires[0] - first;
    let cells_west = if first.max(second) < 3 { first.min(second) } else { 0 };
    wires.map(|wire| wire - rows_up - cells_west)
}

/// Returns the AND, OR and XOR of a row's west and east cells. The shader already computes these to add up the row, so
/// a gate's formula that repeats one would have it shared, rather than fused into that gate's instruction.
fn row_sum_features() -> impl Iterator<Item = Feature> {
    let [west, east] = [0, 2].map(|input| Term { input, is_inverted: false });
    [Join::And, Join::Or, Join::Xor].into_iter().map(move |join| term_feature(Pair(join, west, east), [0, 1, 2]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::{
        inputs::{MIDDLE, ONES, TWOS},
        network::lookup::{A, B, C, MAJORITY, PARITY},
    };

    /// Builds a network of two gates, and counts the places where the shader compiler might fail to turn a gate into
    /// one instruction. The second gate can read the first as wire `INPUTS`.
    fn hazards(first: ([usize; 3], u8), second: ([usize; 3], u8)) -> usize {
        let mut network = Network::new();
        network.add(first.0, first.1);
        network.add(second.0, second.1);
        choose_formulas(&network).hazards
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
