//! Multi-state rules in which a cell only needs to know whether each neighbour counts as alive.

use super::{Diagram, Pointwise};
use crate::rule::{
    Rule, Table,
    table::{self, ALL, CENTRE},
};

/// A table with more states than this runs as a decision diagram, since its circuits would cost more.
const MAX_TABLE_STATES: u16 = 32;

/// A multi-state rule that runs in three stages. A small circuit reduces each cell's state to alive or dead, a
/// two-state rule steps those bits, and a second circuit combines the result with the cell's state. Generations and
/// WireWorld have this form, which runs on bit planes at a good part of Life's speed.
pub struct Gated {
    /// This circuit maps a state's bits, lowest first, to whether the cell's neighbours count it as alive.
    pub seen: Pointwise,
    /// The two-state rule that is applied once every cell has been reduced to alive or dead. It never has B0.
    pub inner: Rule,
    /// This circuit computes the bits of a cell's next state. Its inputs are the bits of the current state, and then
    /// the result of the two-state rule `inner` for that cell.
    pub next: Pointwise,
}

impl Gated {
    /// Builds the two circuits of a multi-state rule. `is_seen` says which states count as live neighbours, `inner` is
    /// the two-state rule that steps those, and `next` gives a cell's next state from its state and the result of
    /// `inner`. The circuits may give any output for inputs that cannot occur.
    pub fn new(states: u16, is_seen: impl Fn(u8) -> bool, inner: Table, next: impl Fn(u8, bool) -> u8) -> Self {
        let planes = (states - 1).ilog2() as usize + 1;
        let state_of = |bits: usize| (bits < states.into()).then_some(bits as u8);
        let mut can_give = [[false; 2]; 2];
        for index in 0..=ALL {
            can_give[usize::from(index & CENTRE != 0)][usize::from(inner.get(index))] = true;
        }
        Self {
            seen: Pointwise::of(planes, 1, |bits| state_of(bits).map(|state| is_seen(state).into())),
            inner: Rule::of_table(inner),
            next: Pointwise::of(planes + 1, planes, |bits| {
                let (state, result) = (state_of(bits % (1 << planes))?, bits >> planes);
                can_give[usize::from(is_seen(state))][result].then(|| next(state, result == 1))
            }),
        }
    }

    /// Converts a rule's decision diagram to this faster form. That is possible only if a cell's next state depends on
    /// just its own state and on which of its neighbours count as alive.
    pub fn of_diagram(diagram: &Diagram, states: u16) -> Option<Self> {
        if states > MAX_TABLE_STATES {
            return None;
        }
        let levels = diagram.levels(states).into_iter().zip(&diagram.offsets);
        let nodes: Vec<u32> = levels.filter(|(_, offset)| **offset != (0, 0)).flat_map(|(level, _)| level).collect();
        let look_alike = |a: u8, b: u8| nodes.iter().all(|&at| diagram.child(at, a) == diagram.child(at, b));
        let seen: Vec<u8> = (0..states as u8).filter(|&state| !look_alike(state, 0)).collect();
        let sample = seen.first().copied().unwrap_or(0);
        if !seen.iter().all(|&state| look_alike(state, sample)) {
            return None;
        }

        // The aim is a two-state rule whose result, together with the centre cell's state, determines the next state.
        // Its truth table has one half for centre cells that count as dead, and one for those that count as alive. A
        // half is true for the arrangements of neighbours that give the centre a different next state than having no
        // live neighbours does.
        let mut halves = [None; 2];
        let mut outcomes = Vec::new();
        for middle in 0..states as u8 {
            let outcome = |index: usize| {
                let neighbour = |dx, dy| if index & table::bit(dx, dy) == 0 { 0 } else { sample };
                diagram.next_state(|dx, dy| if (dx, dy) == (0, 0) { middle } else { neighbour(dx, dy) })
            };
            let alone = outcome(0);
            let other = (0..=ALL).map(outcome).find(|&state| state != alone);
            outcomes.push([alone, other.unwrap_or(alone)]);
            let Some(other) = other else { continue };
            let differs = Table::from_fn(|index| outcome(index) != alone);
            let half = *halves[usize::from(seen.contains(&middle))].get_or_insert(differs);
            if half != differs || differs != Table::from_fn(|index| outcome(index) == other) {
                return None;
            }
        }
        let inner =
            Table::from_fn(|index| halves[usize::from(index & CENTRE != 0)].is_some_and(|half| half.get(index)));
        let next = |state: u8, result: bool| outcomes[usize::from(state)][usize::from(result)];
        Some(Self::new(states, |state| seen.contains(&state), inner, next))
    }
}

#[cfg(test)]
mod tests {
    use crate::{Rule, rule::general::Compiled};

    fn gate_count(text: &str) -> usize {
        let rule: Rule = text.parse().unwrap();
        let Compiled::Gated(gated) = rule.general().unwrap().compiled().unwrap() else { panic!("{text} is not gated") };
        gated.seen.gates.len() + gated.next.gates.len()
    }

    #[test]
    fn well_known_rules_have_few_gates() {
        for (text, most) in [("Brian's Brain", 1), ("Star Wars", 7), ("WireWorld", 5)] {
            assert!(gate_count(text) <= most, "{text} has {} gates", gate_count(text));
        }
    }

    /// The test only counts gates, since compiling already checks the circuits against the rule's definition.
    #[test]
    fn gates_grow_with_the_bits_of_a_state() {
        for states in (3..=17).chain([25, 100, 256usize]) {
            let gates = gate_count(&format!("345/2/{states}"));
            assert!(gates <= 7 * ((states - 1).ilog2() as usize + 1), "{states} states take {gates} gates");
        }
    }
}
