//! The three forms in which engines run multi-state and long-range rules.
//!
//! Engines store each bit of a cell's state in its own bit plane. A compiled form is checked against the rule's
//! definition: a gated form on every arrangement of live neighbours, and a diagram on samples.

use super::{Diagram, Family, Gated, General, LongRange, row_diagram, wireworld};
use crate::{Error, ErrorKind, Result, rule::table};

/// A decision diagram is checked on this many sample neighbourhoods, since there are too many to try them all.
const SAMPLES: usize = 256;

pub enum Compiled {
    Gated(Gated),
    Diagram(Diagram),
    /// Larger than Life and HROT rules count a large neighbourhood, and cells decay as [`General::aged`] says.
    LongRange(LongRange),
}

impl Compiled {
    /// Compiles a rule, and checks the result against the rule's definition.
    pub fn new(general: &General) -> Result<Self> {
        let states = general.definition.states;
        let of_diagram = |diagram| Gated::of_diagram(&diagram, states).map_or(Self::Diagram(diagram), Self::Gated);
        let compiled = match &general.definition.family {
            Family::LongRange(rule) => Self::LongRange(rule.clone()),
            Family::Generations(table) => {
                Self::Gated(Gated::new(states, |state| state == 1, *table, |state, lives| general.aged(state, lives)))
            }
            Family::WireWorld => Self::Gated(wireworld::gated()),
            Family::Marked(marked) => Self::Diagram(marked.diagram()?),
            Family::Rows(rows) => of_diagram(row_diagram::compile(rows, states)?),
            Family::Tree(tree) => of_diagram(tree.diagram(states)?),
        };
        let is_right = match &compiled {
            Self::Gated(gated) => gated.agrees_with(states, |state_at| general.next_state(state_at)),
            Self::Diagram(diagram) => (0..SAMPLES).all(|seed| is_diagram_right(diagram, general, seed)),
            Self::LongRange(_) => true,
        };
        let wrong = || format!("the form compiled for {} is wrong; please report this", general.definition.name);
        if is_right { Ok(compiled) } else { Err(Error::new(ErrorKind::Rule, wrong())) }
    }
}

impl Gated {
    /// Returns whether these circuits give the same next state as `next_state`, for each centre state and each of the
    /// 256 arrangements of live neighbours. If several states count as alive, or as dead, not every combination is
    /// tried: the neighbours cycle through those states from one case to the next.
    pub fn agrees_with(&self, states: u16, next_state: impl Fn(&dyn Fn(i64, i64) -> u8) -> u8) -> bool {
        let states = || (0..states).map(|state| state as u8);
        let (seen, unseen): (Vec<u8>, Vec<u8>) = states().partition(|&state| self.seen.value(state.into()) == 1);
        let is_right = |middle: u8, arrangement: usize| {
            let state_at = |dx: i64, dy: i64| {
                let kind = if arrangement & table::bit(dx, dy) == 0 { &unseen } else { &seen };
                let turn = arrangement + usize::from(middle) + table::bit(dx, dy).ilog2() as usize;
                if (dx, dy) == (0, 0) { middle } else { kind[turn % kind.len()] }
            };
            let lives = self.inner.table.get(arrangement + table::CENTRE * usize::from(seen.contains(&middle)));
            self.next.value(usize::from(middle) | usize::from(lives) << self.seen.inputs) == next_state(&state_at)
        };
        let last = if seen.is_empty() { 0 } else { table::MOORE };
        let mut arrangements = (0..=last).filter(|arrangement| arrangement & table::CENTRE == 0);
        unseen.contains(&0) && arrangements.all(|arrangement| states().all(|middle| is_right(middle, arrangement)))
    }
}

fn is_diagram_right(diagram: &Diagram, general: &General, seed: usize) -> bool {
    let cells = diagram.sample(general.definition.states, seed);
    let state_at = |dx, dy| diagram.offsets.iter().position(|&at| at == (dx, dy)).map_or(0, |at| cells[at]);
    diagram.next_state(state_at) == general.next_state(state_at)
}
