//! Compares a fast engine's cells with those of the simple reference engine, and describes where they disagree.

use std::fmt;

use gigalife_core::{Point, Rule, cells::Bitmap};

use crate::Universe;

const MOST_LISTED: usize = 1000;

/// The result of comparing a universe's cells with those that the reference engine computed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Comparison {
    pub cells_checked: u64,
    pub differing: u64,
    /// The first cell that differs in the generation compared. The engine may have gone wrong in an earlier generation.
    pub first: Option<Difference>,
    /// The first 1,000 cells that differ, row by row.
    pub differing_cells: Vec<Point>,
}

impl Comparison {
    /// Compares the cells `found` in a rectangle of the universe with those `expected` by the reference engine.
    pub fn of(universe: &Universe, found: &Bitmap, expected: &Bitmap) -> Self {
        let wrong = found.difference(expected);
        let differing_cells: Vec<Point> = wrong.live_cells().take(MOST_LISTED).collect();
        let difference = |&cell: &Point| Difference::new(universe, cell, found.state(cell), expected.state(cell));
        Self {
            cells_checked: found.rect().area() as u64,
            differing: wrong.live_words().map(|(_, word)| u64::from(word.count_ones())).sum(),
            first: differing_cells.first().map(difference),
            differing_cells,
        }
    }
}

/// A cell on which the engine being checked and the simple reference engine disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difference {
    generation: u64,
    cell: Point,
    found: u8,
    expected: u8,
    rule: Rule,
}

impl Difference {
    pub(super) fn new(universe: &Universe, cell: Point, found: u8, expected: u8) -> Self {
        Self { generation: universe.generation(), cell, found, expected, rule: universe.rule() }
    }

    /// The first generation in which the engine is wrong.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The first wrong cell, in reading order, of the first generation in which the engine is wrong.
    pub fn cell(&self) -> Point {
        self.cell
    }

    /// Whether the cell that the engine got wrong is alive according to the reference engine.
    pub fn should_be_alive(&self) -> bool {
        self.rule.is_live_state(self.expected)
    }

    /// The correct state of the cell, as the reference engine computed it.
    pub fn expected_state(&self) -> u8 {
        self.expected
    }

    /// The wrong state that the engine being checked gave the cell.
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
