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
    /// This counts the formulas that were considered, as a measure of the search's work.
    pub considered: usize,
}

/// A feature of a gate's formula. If another gate's formula has the same feature, the shader compiler may fail to turn
/// each of the two gates into one instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Feature {
    /// Part of the formula combines two wires. Up to inversion, that part is their XOR if `case` is `None`, and
    /// otherwise is true only when the wires have the values in `case`.
    Term { wires: [usize; 2], case: Option<[bool; 2]> },
    /// The operator is the outermost one in the formula that computes this wire, or the only one that reads the wire.
    /// If both are so, the compiler may reorder the operands across the two gates.
    Chain(usize, Join),
}

/// A candidate formula for one gate of a network, with the features by which it could clash with other gates' formulas.
struct Choice {
    formula: &'static Formula,
    features: Vec<Feature>,
    backward_fusions: usize,
}

/// Gives each gate in turn the formula with the fewest hazards, which are the patterns that stop a gate from compiling
/// to one instruction. It goes over the network twice.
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
    /// For each wire, this lists the wires that it is computed from. An input cell has none.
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

/// Shifts a pair of input wires as far north and west in the neighbourhood as they can go, so that shifted copies of a
/// term compare equal. A GPU kernel steps many rows and words at once, so the compiler shares such copies too.
fn moved_north_west(wires: [usize; 2]) -> [usize; 2] {
    if wires[1] >= INPUTS {
        return wires;
    }
    let [first, second] = wires.map(|wire| wire % ROW_INPUTS.len());
    let rows_up = wires[0] - first;
    let cells_west = if first.max(second) < 3 { first.min(second) } else { 0 };
    wires.map(|wire| wire - rows_up - cells_west)
}

/// Returns the terms that the kernel already uses to add up a row: the AND, OR and XOR of the row's west and east
/// cells.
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

    /// Counts the hazards in a network of two gates. The second gate can read the first as wire `INPUTS`.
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
