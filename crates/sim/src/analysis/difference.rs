//! A cell on which an engine and the reference disagree.

use std::fmt;

use gigalife_core::{Point, Rule};

use crate::Simulation;

/// A cell on which an engine and the reference disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difference {
    generation: u64,
    cell: Point,
    found: u8,
    expected: u8,
    rule: Rule,
}

impl Difference {
    pub(super) fn new(simulation: &Simulation, cell: Point, found: u8, expected: u8) -> Self {
        Self { generation: simulation.generation(), cell, found, expected, rule: simulation.rule() }
    }

    /// The first generation in which the engine is wrong.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The first wrong cell of that generation, in reading order.
    pub fn cell(&self) -> Point {
        self.cell
    }

    /// Whether the wrong cell is alive in the reference.
    pub fn should_be_alive(&self) -> bool {
        self.rule.is_live_state(self.expected)
    }

    /// The state that the reference gives the wrong cell.
    pub fn expected_state(&self) -> u8 {
        self.expected
    }

    /// The state that the engine gives the wrong cell.
    pub fn found_state(&self) -> u8 {
        self.found
    }

    fn describe(&self, state: u8) -> String {
        let name = self.rule.general().and_then(|general| general.definition.state_names.get(usize::from(state)));
        match name.filter(|name| !name.is_empty()) {
            _ if self.rule.states() == 2 => if state == 0 { "dead" } else { "alive" }.into(),
            Some(name) => format!("state {state} ({name})"),
            None => format!("state {state}"),
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (found, expected) = (self.describe(self.found), self.describe(self.expected));
        write!(f, "generation {}, cell {}: {found}, but {expected} in the reference", self.generation, self.cell)
    }
}
