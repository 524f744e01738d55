//! Rules that no table of the 3×3 neighbourhood can hold: those with more states, or a longer range.

pub mod colours;
mod compiled;
mod diagram;
mod gated;
mod long_range;
mod marks;
mod pointwise;
mod row_diagram;
pub mod rows;
mod tree;
pub mod wireworld;

use std::sync::{Mutex, OnceLock, PoisonError};

pub use colours::Colour;
pub use compiled::Compiled;
pub use diagram::Diagram;
pub use gated::Gated;
pub use long_range::{LongRange, Shape};
pub use marks::Marks;
pub use pointwise::Pointwise;
use rustc_hash::FxHashMap;
pub use tree::Tree;

use super::Table;
use crate::Result;

/// How many neighbourhoods of a table the reference remembers.
const MAX_REMEMBERED: usize = 1 << 18;

#[derive(Debug, PartialEq, Eq)]
pub enum Family {
    /// The table sees only cells in state 1. One that does not survive passes through the other states.
    Generations(Table),
    /// The same, with counts over a larger neighbourhood.
    LongRange(LongRange),
    WireWorld,
    Marked(marks::Marked),
    /// From a rule file.
    Rows(rows::Rows),
    Tree(Tree),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Definition {
    /// The canonical spelling, as a file's header has it.
    pub name: String,
    /// From 2 to 256.
    pub states: u16,
    pub family: Family,
    /// One for each state.
    pub colours: Vec<Colour>,
    /// One for each state, empty if it has none.
    pub state_names: Vec<String>,
    /// The rule file that it was read from.
    pub source: Option<String>,
}

impl Definition {
    /// With a state for each colour, and no names for them.
    pub fn new(name: String, family: Family, colours: Vec<Colour>) -> Self {
        let state_names = vec![String::new(); colours.len()];
        Self { name, states: colours.len() as u16, family, colours, state_names, source: None }
    }
}

/// Under every one of them, empty space stays empty.
pub struct General {
    pub definition: Definition,
    compiled: OnceLock<Compiled>,
    /// What the rows of a table gave, since it takes long to go through them.
    remembered: Mutex<FxHashMap<[u8; 9], u8>>,
}

impl General {
    fn new(definition: Definition) -> Self {
        Self { definition, compiled: OnceLock::new(), remembered: Mutex::default() }
    }

    /// Each is kept until the process ends, so that a [`Rule`](super::Rule) can be `Copy`. Equal ones are one.
    pub fn intern(definition: Definition) -> &'static Self {
        Self::new(definition).kept()
    }

    /// The same, for a rule that may be too complex to compile. One that is, is not kept.
    pub fn intern_compiled(definition: Definition) -> Result<&'static Self> {
        let general = Self::new(definition);
        general.compiled()?;
        Ok(general.kept())
    }

    fn kept(self) -> &'static Self {
        static KNOWN: Mutex<Vec<&General>> = Mutex::new(Vec::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(same) = known.iter().find(|general| general.definition == self.definition) {
            return same;
        }
        let general = Box::leak(Box::new(self));
        known.push(general);
        general
    }

    /// The form that engines run. The reference does not use it.
    pub fn compiled(&self) -> Result<&Compiled> {
        if let Some(compiled) = self.compiled.get() {
            return Ok(compiled);
        }
        let compiled = Compiled::new(self)?;
        Ok(self.compiled.get_or_init(|| compiled))
    }

    /// The next state of a cell, straight from the definition. `state_at` is asked about offsets within the range.
    /// If the rule alternates, this is the step from an even generation.
    pub fn next_state(&self, state_at: impl Fn(i64, i64) -> u8) -> u8 {
        let is_alive = |dx, dy| state_at(dx, dy) == 1;
        match &self.definition.family {
            Family::Generations(table) => self.aged(state_at(0, 0), table.of_cells(is_alive)),
            Family::LongRange(rule) => {
                let count = rule.offsets().filter(|&(dx, dy)| is_alive(dx, dy)).count();
                self.aged(state_at(0, 0), rule.lives(is_alive(0, 0), count as u32))
            }
            Family::WireWorld => wireworld::next_state(state_at),
            Family::Marked(marked) => marked.next_state(state_at),
            Family::Rows(rows) => self.look_up(rows, state_at),
            Family::Tree(tree) => tree.next_state(state_at),
        }
    }

    /// With no row that matches, a cell keeps its state.
    fn look_up(&self, rows: &rows::Rows, state_at: impl Fn(i64, i64) -> u8) -> u8 {
        let cells = std::array::from_fn(|at| rows.offsets.get(at).map_or(0, |&(dx, dy)| state_at(dx, dy)));
        let mut remembered = self.remembered.lock().unwrap_or_else(PoisonError::into_inner);
        if remembered.len() == MAX_REMEMBERED {
            remembered.clear();
        }
        let search = || rows.first_match(&cells[..rows.offsets.len()]).map_or(cells[0], |(_, state)| state);
        *remembered.entry(cells).or_insert_with(search)
    }

    /// For the families in which cells age: what a state becomes, given whether it is born or survives.
    pub fn aged(&self, state: u8, lives: bool) -> u8 {
        match (state, lives) {
            (0 | 1, true) => 1,
            (0, false) => 0,
            _ => ((u16::from(state) + 1) % self.definition.states) as u8,
        }
    }
}

impl PartialEq for General {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for General {}

impl std::hash::Hash for General {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.definition.name.hash(state);
    }
}
