//! Builds a correct but large network of gates, for the search to start from.
//!
//! The network begins with wires that rules often depend on. If no wire or single gate then gives the wanted truth
//! table, the neighbourhoods are split in two by the value of the most informative wire. Each half is built separately,
//! and a gate joins the halves.

use super::{
    Network,
    fit::{Candidate, cheapest_gate},
    goal::Goal,
    lookup::{A, B, C, MAJORITY, PARITY},
};
use crate::rule::{
    Table,
    heuristics::{SearchState, conditional_entropy},
    inputs::{INPUTS, MIDDLE, ONES, RING, TWOS},
};

/// The first network for a rule is built by splitting the neighbourhoods on the wire that best predicts the output. To
/// vary the networks, each wire's score is raised at random by up to this fraction. Much more noise gives larger
/// networks.
const SPLIT_NOISE: f32 = 0.1;

/// The circuit search measures its effort in units of work rather than time. Scoring how well one wire's value predicts
/// the wanted output costs this many units.
const SPLIT_WORK: usize = 30;

/// Builds a network for `table` that reads only `inputs`, which must be enough to determine the table.
pub fn sketch(table: Table, inputs: &[usize], state: &mut SearchState) -> Network {
    let mut network = Network::new();
    if inputs.len() == INPUTS && state.noise.below(2) == 0 {
        add_symmetric_wires(&mut network);
    } else {
        add_count(&mut network, state.noise.below(2) == 0);
    }
    let goal = Goal::new(table, !Table::NEVER);
    let mut sketch = Sketch { network, inputs, state };
    let decider = sketch.decide(goal);
    // A network's output must be its last gate, but `decider` may be an input wire, or the inverse of the rule's truth
    // table. So one more gate is added, which copies or inverts `decider`.
    let output = sketch.join(goal, [decider; 3]);
    sketch.network.rebuilt(&sketch.network.gates, output)
}

/// Adds two full adders that begin counting the live cells. Most rules depend on that count, so these wires are good
/// building blocks.
fn add_count(network: &mut Network, with_centre: bool) {
    let ones = if with_centre { ONES } else { [ONES[0], MIDDLE[0], MIDDLE[2]] };
    network.add(ones, PARITY);
    let carry = network.add(ones, MAJORITY);
    let twos = if with_centre { TWOS } else { [TWOS[0], carry, TWOS[2]] };
    network.add(twos, PARITY);
    network.add(twos, MAJORITY);
}

/// Adds wires that are invariant under rotation and reflection. With them, a random isotropic (Hensel) rule needs about
/// half as many gates.
fn add_symmetric_wires(network: &mut Network) {
    let [edges, corners] = [0, 1].map(|first| [first, first + 2, first + 4, first + 6]);
    for places in [edges, corners] {
        // The loop runs once for the four orthogonal neighbours, and once for the four diagonal ones. Its gates compute
        // the two low bits of how many of the four are alive, and whether two opposite ones are both alive.
        let [a, b, c, d] = places.map(|place| RING[place]);
        let one = network.add([a, b, c], PARITY);
        let two = network.add([a, b, c], MAJORITY);
        network.add([one, d, d], A ^ B);
        network.add([two, one, d], A ^ (B & C));
        let opposite = network.add([a, c, c], A & B);
        network.add([opposite, b, d], A | (B & C));
    }
    // These gates compute whether each of three counts is odd: the live diagonal neighbours that touch exactly one live
    // orthogonal neighbour, those that touch two, and the live orthogonal neighbours that lie between two live diagonal
    // ones.
    for (places, truth) in [(corners, A & (B ^ C)), (corners, A & B & C), (edges, A & B & C)] {
        let with_sides = |place: usize| [RING[place], RING[(place + 1) % 8], RING[(place + 7) % 8]];
        let [a, b, c, d] = places.map(|place| network.add(with_sides(place), truth));
        let odd = network.add([a, b, c], PARITY);
        network.add([odd, d, d], A ^ B);
    }
}

struct Sketch<'a> {
    network: Network,
    inputs: &'a [usize],
    state: &'a mut SearchState,
}

impl Sketch<'_> {
    /// Finds or builds a wire that has the values that `goal` asks for, or else the exact inverse of those values.
    fn decide(&mut self, goal: Goal) -> usize {
        if goal.is_constant() {
            return MIDDLE[1];
        }
        let wires = &self.network.wires;
        let readable = self.inputs.iter().copied().chain(INPUTS..wires.len());
        let mut candidates: Vec<Candidate> = readable.map(|wire| Candidate { wire, keeps: 0 }).collect();
        if let Some(known) = candidates.iter().find(|candidate| goal.is_decided_by(wires[candidate.wire])) {
            return known.wire;
        }
        self.state.noise.shuffle(&mut candidates);
        if let Some(gate) = cheapest_gate(goal, wires, &candidates, 0, 1, self.state) {
            return self.network.add(gate.inputs, gate.truth);
        }

        let selector = self.most_informative(goal, &candidates);
        let side = self.network.wires[selector].equal_to(self.state.noise.below(2) == 0);
        let first = self.decide(goal.within(side));
        // The neighbourhoods have been split in two by the value of the wire `selector`, and the wire `first` gives the
        // right output on one side. The wire for the other side either gives the output directly, or gives a correction
        // to XOR with `first`. A final gate then combines the three.
        let is_from_scratch = self.state.noise.below(2) == 0;
        let rest = if is_from_scratch { goal } else { Goal::new(goal.set ^ self.network.wires[first], goal.care()) };
        let second = self.decide(rest.within(!side));
        self.join(goal, [selector, first, second])
    }

    fn most_informative(&mut self, goal: Goal, candidates: &[Candidate]) -> usize {
        self.state.work += SPLIT_WORK * candidates.len();
        let mut best_score = f32::MAX;
        let mut best = candidates[0].wire;
        for &Candidate { wire, .. } in candidates {
            let Some(entropy) = conditional_entropy(goal.set, goal.care(), self.network.wires[wire]) else { continue };
            let score = entropy * (1.0 + SPLIT_NOISE * self.state.noise.fraction());
            if score < best_score {
                best_score = score;
                best = wire;
            }
        }
        best
    }

    fn join(&mut self, goal: Goal, inputs: [usize; 3]) -> usize {
        let gate = goal.gate_on(inputs, &self.network.wires, &mut self.state.noise);
        self.network.add(inputs, gate.expect("the inputs were made to decide the goal").truth)
    }
}
