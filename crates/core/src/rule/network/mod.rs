//! A two-state rule as a network of three-input gates, for NVIDIA GPUs, where any such gate is one instruction.
//!
//! `search` finds a network: `sketch` builds correct ones, `rewire` makes them smaller, and both use `fit` to find
//! single gates. WGSL has only two-input operators, so `formula` lists the ways to write a gate, `fusion` chooses among
//! them, and `polish` looks for a network that compiles well.

mod fit;
mod formula;
mod fusion;
mod goal;
mod lookup;
mod polish;
mod rewire;
mod search;
mod sketch;

pub use formula::evaluate;
pub use lookup::Lookup;
use lookup::{A, B, C, PARITY};

use super::{
    Rule, Table,
    cache::Cache,
    inputs::{self, INPUTS, MIDDLE, ONES, TWOS},
};
use crate::{Error, ErrorKind, Result};

/// A list of three-input gates in the order of evaluation. The last gate gives the cell's next state.
#[derive(Clone, Debug)]
pub struct Network {
    gates: Vec<Lookup>,
    /// This holds the truth table of each input wire, and then of each gate.
    wires: Vec<Table>,
}

impl Network {
    /// Returns the network that steps a rule's even generations, after checking it on all 512 neighbourhoods.
    ///
    /// Odd generations differ only under a rule with B0 and without S8, whose odd generations are stored inverted. They
    /// use the same network with its inputs and output inverted.
    pub fn compile(rule: &Rule) -> Result<Self> {
        static CACHE: Cache<Network> = Cache::new();
        let table = rule.step_table(0);
        let find =
            |table| if table == Rule::life().table { Self::life() } else { search::search(table, search::FULL_WORK) };
        let network = CACHE.get(table, find);
        if network.table() != table {
            return Err(Error::new(
                ErrorKind::Rule,
                format!("the network compiled for {rule} is wrong; please report this"),
            ));
        }
        Ok(network)
    }

    pub fn gates(&self) -> &[Lookup] {
        &self.gates
    }

    /// Writes each gate as an expression in `&`, `|`, `^` and `~`. `name` gives the name of each wire.
    pub fn expressions(&self, name: impl Fn(usize) -> String) -> Vec<String> {
        let formulas = fusion::choose_formulas(self).formulas;
        self.gates.iter().zip(formulas).map(|(gate, formula)| formula.spell(&gate.inputs.map(&name))).collect()
    }

    fn new() -> Self {
        Self { gates: Vec::new(), wires: inputs::tables() }
    }

    /// Returns a network of six gates for Life. The search found it, and it is written out so that Life needs no
    /// search. Its inner wires have no simple meaning. It reads only the rows' sums and the centre cell, so a GPU
    /// kernel needs no registers for the other cells.
    fn life() -> Self {
        let centre = MIDDLE[1];
        let mut network = Self::new();
        let first = network.add([ONES[0], centre, ONES[1]], PARITY);
        let second = network.add([first, TWOS[1], ONES[0]], A ^ ((B ^ A) | (B ^ C)));
        let third = network.add([second, TWOS[2], TWOS[0]], ((A & B) | (C ^ A)) ^ B);
        let fourth = network.add([ONES[2], first, centre], (A ^ B) | (C & !A));
        let fifth = network.add([centre, TWOS[0], second], A & !(B | C));
        network.add([fourth, fifth, third], A ^ ((A | B) & !C));
        network
    }

    /// Adds a gate, and returns its wire.
    fn add(&mut self, inputs: [usize; 3], truth: u8) -> usize {
        let gate = Lookup { inputs, truth };
        self.gates.push(gate);
        self.wires.push(gate.apply(&self.wires));
        self.output()
    }

    fn gate(&self, wire: usize) -> Lookup {
        self.gates[wire - INPUTS]
    }

    fn output(&self) -> usize {
        self.wires.len() - 1
    }

    fn table(&self) -> Table {
        self.wires[self.output()]
    }

    /// Inverts each inner gate whose output is 1 when all nine cells are dead, and adjusts the gates that read it. Such
    /// a gate would need a `~` around its formula, which can cost an instruction.
    fn normalise_polarity(mut self) -> Self {
        for wire in INPUTS..self.output() {
            if self.wires[wire].get(0) {
                self.wires[wire] = !self.wires[wire];
                self.gates[wire - INPUTS].truth ^= u8::MAX;
                for gate in &mut self.gates {
                    gate.replace_input(wire, wire, true);
                }
            }
        }
        self
    }

    /// Builds a network from the `gates` that `output` depends on. The gates may be given in any order.
    fn rebuilt(&self, gates: &[Lookup], output: usize) -> Self {
        let mut network =
            Self { gates: Vec::with_capacity(gates.len()), wires: Vec::with_capacity(INPUTS + gates.len()) };
        network.wires.extend_from_slice(&self.wires[..INPUTS]);
        network.copy_wire(output, gates, &mut vec![None; gates.len()]);
        network
    }

    /// Copies a wire of `gates` into this network, after the wires that it reads, and returns its new number. `copies`
    /// holds the new numbers of the gates that have been copied already.
    fn copy_wire(&mut self, wire: usize, gates: &[Lookup], copies: &mut [Option<usize>]) -> usize {
        let Some(index) = wire.checked_sub(INPUTS) else { return wire };
        if let Some(copy) = copies[index] {
            return copy;
        }
        let inputs = gates[index].inputs.map(|input| self.copy_wire(input, gates, copies));
        let copy = self.add(inputs, gates[index].truth);
        copies[index] = Some(copy);
        copy
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::{
        hensel::symmetries,
        inputs::is_outer_cell,
        table::{CENTRE, HEXAGONAL, MOORE, VON_NEUMANN},
    };

    /// A small budget for the circuit search, which keeps the tests quick. It is still enough for the search to make
    /// each of its kinds of random change many times.
    const LITTLE_WORK: usize = 500_000;

    /// Evaluates the gates on one neighbourhood, independently of the truth tables that the search keeps.
    fn next_state(network: &Network, neighbourhood: usize) -> bool {
        let mut wires = Vec::new();
        for row in [neighbourhood >> 6, neighbourhood >> 3 & 7, neighbourhood & 7] {
            let sum = row.count_ones() as usize;
            wires.extend([row >> 2, row >> 1 & 1, row & 1, sum & 1, sum >> 1]);
        }
        for gate in network.gates() {
            let [a, b, c] = gate.inputs.map(|input| wires[input]);
            wires.push(usize::from(gate.truth >> (4 * a + 2 * b + c) & 1));
        }
        wires[wires.len() - 1] == 1
    }

    fn checked_search(rule: Rule) -> Network {
        let network = search::search(rule.step_table(0), LITTLE_WORK);
        assert_eq!(Table::from_fn(|index| next_state(&network, index)), rule.step_table(0), "{rule}");
        network
    }

    fn random_counting_rule(neighbours: usize, random: &mut fastrand::Rng) -> Rule {
        Rule::counting(neighbours, random.u32(..512), random.u32(..512))
    }

    fn random_hensel_rule(random: &mut fastrand::Rng) -> Rule {
        let outcomes = Table::from_fn(|_| random.bool());
        Rule::from_fn(|cells| outcomes.get(symmetries(cells.0 & MOORE).min().unwrap() | cells.0 & CENTRE))
    }

    #[test]
    fn networks_are_right_for_random_rules_of_every_family() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..4 {
            checked_search(random_counting_rule(HEXAGONAL, &mut random));
            checked_search(random_counting_rule(VON_NEUMANN, &mut random));
            assert!(checked_search(random_hensel_rule(&mut random)).gates.len() <= 70);
            assert!(checked_search(Rule::from_fn(|_| random.bool())).gates.len() <= 100);
        }
    }

    #[test]
    fn totalistic_rules_read_only_the_sums_of_the_outer_rows() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..20 {
            let rule = random_counting_rule(MOORE, &mut random);
            let network = checked_search(rule);
            assert!(!network.gates.iter().flat_map(|gate| gate.inputs).any(is_outer_cell), "{rule}");
        }
    }

    #[test]
    fn rules_that_need_no_gate_get_one() {
        assert_eq!(checked_search(Rule::from_fn(|_| false)).gates.len(), 1);
        assert_eq!(checked_search(Rule::from_fn(|cells| cells.is_alive())).gates.len(), 1);
        assert_eq!(checked_search(Rule::from_fn(|cells| cells.get(1, -1))).gates.len(), 1);
    }

    #[test]
    fn a_rule_always_gets_the_same_network() {
        let rule: Rule = "B2-a/S12".parse().unwrap();
        assert_eq!(checked_search(rule).gates, checked_search(rule).gates);
    }

    #[test]
    fn well_known_rules_have_few_gates() {
        let bounds = [("B3/S23", 6), ("B36/S23", 8), ("B3678/S34678", 8), ("B2-a/S12", 11), ("B3/S2-i34q", 13)];
        for (name, most) in bounds {
            let rule: Rule = name.parse().unwrap();
            let network = Network::compile(&rule).unwrap();
            assert_eq!(Table::from_fn(|index| next_state(&network, index)), rule.table, "{name}");
            assert!(network.gates.len() <= most, "{name} has {} gates", network.gates.len());
        }
    }
}
