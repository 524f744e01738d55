//! Rules in which a cell sees one bit of each neighbour.

use super::Pointwise;
use crate::rule::{
    Rule, Table,
    table::{ALL, CENTRE},
};

/// A rule in which a cell sees one bit of each neighbour. So it is a two-state rule between two small circuits,
/// and runs on bit planes at a good part of Life's speed.
pub struct Gated {
    /// From a state's bits, lowest first, to the bit that its neighbours see.
    pub seen: Pointwise,
    /// A two-state rule over those bits, with no birth on 0.
    pub inner: Rule,
    /// From a state's bits, and then the inner rule's result, to the next state's bits.
    pub next: Pointwise,
}

impl Gated {
    /// The circuits are right for the states that there are, and the results that `inner` can give for each.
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

    pub fn next_state(&self, state_at: impl Fn(i64, i64) -> u8) -> u8 {
        let result = self.inner.table.of_cells(|dx, dy| self.seen.value(state_at(dx, dy).into()) == 1);
        self.next.value(usize::from(state_at(0, 0)) | usize::from(result) << self.seen.inputs)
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

    /// Compiling checks the circuits against the definition.
    #[test]
    fn gates_grow_with_the_bits_of_a_state() {
        for states in (3..=20).chain([25, 48, 64, 100, 129, 255, 256usize]) {
            let gates = gate_count(&format!("345/2/{states}"));
            println!("{states}: {gates}");
            assert!(gates <= 10 * ((states - 1).ilog2() as usize + 1), "{states} states take {gates} gates");
        }
    }
}
