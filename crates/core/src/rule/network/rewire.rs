//! Rewires a network at one random gate, without changing the network's output.
//!
//! A gate matters only in the neighbourhoods where inverting it would change the output. Anything that agrees with the
//! gate there can replace it: another wire, one new gate, or two. Gates that fed only the old gate are then dropped.
//! Most changes save nothing, but they lead on to changes that do.

use super::{
    Lookup, Network,
    fit::{Candidate, cheapest_gate},
    goal::Goal,
};
use crate::rule::{Table, heuristics::SearchState, inputs::INPUTS};

// This fraction of the random changes to a network replaces one gate with two. The size of the networks found depends
// little on the exact value of this constant or of the next three.
const PAIR_SHARE: f32 = 0.4;
/// This fraction of the random changes to a network may make it one gate larger, to escape a local minimum.
const GROWTH_SHARE: f32 = 0.15;
/// A gate may be replaced by two new ones, of which the first feeds the second. The second gate's other two inputs are
/// guessed at random, up to this many times.
const PAIR_TRIES: usize = 4;
/// When a gate is replaced by two new ones, two of their inputs are guessed at random. This fraction of the guesses is
/// drawn from the wires just upstream of the old gate.
const NEARBY_SHARE: f32 = 0.7;

/// The circuit search measures its effort in units of work rather than time. Evaluating and rebuilding a network costs
/// this many units for each gate.
const GATE_WORK: usize = 20;

/// Makes one random attempt to change a network without changing its output, by replacing one of its gates. The result
/// has at most `most_gates` gates.
pub fn rewired(network: &Network, inputs: &[usize], most_gates: usize, state: &mut SearchState) -> Option<Network> {
    state.work += GATE_WORK * network.gates.len();
    let target = INPUTS + state.noise.below(network.gates.len());
    let replacement = Replacement::new(network, target, inputs, state);
    let gates = match replacement.bypassed() {
        Some(gates) => gates,
        None => {
            let may_grow = network.gates.len() < most_gates && state.noise.fraction() < GROWTH_SHARE;
            let allowance = replacement.freed + u32::from(may_grow);
            if allowance > 0 && state.noise.fraction() < PAIR_SHARE {
                (0..PAIR_TRIES).find_map(|_| replacement.with_two_gates(allowance, state))?
            } else {
                replacement.with_one_gate(state)?
            }
        }
    };
    Some(network.rebuilt(&gates, network.output()))
}

/// One gate of a network that is to be replaced without changing the network's output. Each method tries one kind of
/// replacement, and returns the whole changed network as an unordered list of gates.
struct Replacement<'a> {
    network: &'a Network,
    target: usize,
    goal: Goal,
    /// The replacement may read these wires, which do not depend on the target gate. Their order is random.
    candidates: Vec<Candidate>,
    /// The number of gates that feed only the gate being replaced, and so can be removed with it.
    freed: u32,
}

impl<'a> Replacement<'a> {
    fn new(network: &'a Network, target: usize, inputs: &[usize], state: &mut SearchState) -> Self {
        let output = network.output();
        let mut depends = vec![false; output + 1];
        let mut inverted = network.wires.clone();
        depends[target] = true;
        inverted[target] = !inverted[target];
        for wire in target + 1..=output {
            let gate = network.gate(wire);
            if gate.inputs.iter().any(|&input| depends[input]) {
                depends[wire] = true;
                inverted[wire] = gate.apply(&inverted);
            }
        }
        let goal = Goal::new(network.wires[target], inverted[output] ^ network.wires[output]);

        let (keeps, freed) = gates_kept_by_wires(network, target);
        let readable = inputs.iter().copied().chain(INPUTS..output).filter(|&wire| !depends[wire]);
        let mut candidates: Vec<Candidate> = readable.map(|wire| Candidate { wire, keeps: keeps[wire] }).collect();
        state.noise.shuffle(&mut candidates);
        Self { network, target, goal, candidates, freed }
    }

    /// Removes the target gate if an existing wire can stand in for it.
    fn bypassed(&self) -> Option<Vec<Lookup>> {
        if self.target == self.network.output() {
            return None;
        }
        let wires = &self.network.wires;
        let other = self.candidates.iter().find(|candidate| self.goal.is_decided_by(wires[candidate.wire]))?.wire;
        let is_inverse = wires[other] & self.goal.care() != self.goal.set;
        let mut gates = self.network.gates.clone();
        for gate in &mut gates {
            gate.replace_input(self.target, other, is_inverse);
        }
        Some(gates)
    }

    fn with_one_gate(&self, state: &mut SearchState) -> Option<Vec<Lookup>> {
        let gate = cheapest_gate(self.goal, &self.network.wires, &self.candidates, 0, self.freed + 1, state)?;
        Some(self.with_target(gate))
    }

    /// Replaces the target gate with two new gates, an inner one that feeds an outer one. The outer gate's other two
    /// inputs are guessed, and a search finds the inner gate. `allowance` limits the cost in gates, which counts the
    /// inner gate and any gates that fed only the target but are still needed.
    fn with_two_gates(&self, allowance: u32, state: &mut SearchState) -> Option<Vec<Lookup>> {
        let a = self.guess_input(state)?;
        let b = self.guess_input(state)?;
        let kept = a.keeps | b.keeps;
        if a.wire == b.wire || kept.count_ones() >= allowance {
            return None;
        }
        // The outer gate reads the two guessed wires and the new inner gate. For each of the four pairs of values of
        // the guessed wires, either those values already determine the output, or the inner gate must supply it. In the
        // second case a coin toss decides whether the inner gate supplies it inverted.
        let wires = &self.network.wires;
        let mut inner_goal = Goal { set: Table::NEVER, clear: Table::NEVER };
        for case in 0..4 {
            let open = self.goal.within(wires[a.wire].equal_to(case & 2 != 0) & wires[b.wire].equal_to(case & 1 != 0));
            if !open.is_constant() {
                let is_inverse = state.noise.below(2) == 0;
                inner_goal.set = inner_goal.set | if is_inverse { open.clear } else { open.set };
                inner_goal.clear = inner_goal.clear | if is_inverse { open.set } else { open.clear };
            }
        }
        let inner = cheapest_gate(inner_goal, wires, &self.candidates, kept, allowance, state)?;

        let with_inner = [&wires[..], &[inner.apply(wires)]].concat();
        let outer = self.goal.gate_on([a.wire, b.wire, wires.len()], &with_inner, &mut state.noise).ok()?;
        let mut gates = self.with_target(outer);
        gates.push(inner);
        Some(gates)
    }

    /// Picks a random wire as an input for the gates that will replace the target gate. It is usually one or two gates
    /// upstream of the target, since those wires are known to affect it.
    fn guess_input(&self, state: &mut SearchState) -> Option<Candidate> {
        let noise = &mut state.noise;
        if noise.fraction() >= NEARBY_SHARE {
            return Some(noise.pick(&self.candidates));
        }
        let mut wire = noise.pick(&self.network.gate(self.target).inputs);
        if wire >= INPUTS && noise.below(2) == 0 {
            wire = noise.pick(&self.network.gate(wire).inputs);
        }
        self.candidates.iter().copied().find(|candidate| candidate.wire == wire)
    }

    fn with_target(&self, gate: Lookup) -> Vec<Lookup> {
        let mut gates = self.network.gates.clone();
        gates[self.target - INPUTS] = gate;
        gates
    }
}

/// Finds the gates that feed only `target`, and so could be removed with it. Returns, for each wire, the bit set of
/// those gates that are needed to compute the wire. The second result is the number of such gates.
fn gates_kept_by_wires(network: &Network, target: usize) -> (Vec<u128>, u32) {
    let output = network.output();
    let mut is_needed = vec![false; output + 1];
    is_needed[output] = true;
    for wire in (INPUTS..=output).rev() {
        if is_needed[wire] && wire != target {
            for input in network.gate(wire).inputs {
                is_needed[input] = true;
            }
        }
    }
    let mut keeps = vec![0u128; output + 1];
    let mut freed = 0;
    for wire in (INPUTS..target).filter(|&wire| !is_needed[wire]) {
        let [a, b, c] = network.gate(wire).inputs;
        // Each removable gate gets one bit of a `u128`, so beyond 128 gates several share a bit. The search may then
        // underestimate how many gates a wire needs, but the network that it finds is still correct.
        keeps[wire] = 1 << (freed % u128::BITS) | keeps[a] | keeps[b] | keeps[c];
        freed += 1;
    }
    (keeps, freed)
}
