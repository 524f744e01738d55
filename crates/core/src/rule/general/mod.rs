//! General rules: those with more than two states or a range above 1, which a 512-bit table cannot hold.
//!
//! The reference engine follows a rule's [`Definition`], and the other engines run its [`Compiled`] form.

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

use std::sync::OnceLock;

pub use colours::Colour;
pub use compiled::Compiled;
pub use diagram::Diagram;
pub use gated::Gated;
pub use long_range::{LongRange, Shape};
pub use marks::Marks;
use parking_lot::Mutex;
pub use pointwise::Pointwise;
use rustc_hash::FxHashMap;
pub use tree::Tree;

use super::Table;
use crate::Result;

/// The reference engine caches the next state of up to this many neighbourhoods of a rule table.
const CACHE_CAPACITY: usize = 1 << 18;

#[derive(Debug, PartialEq, Eq)]
pub enum Family {
    /// In a Generations rule only state 1 counts as alive, and a cell that dies decays through the other states.
    Generations(Table),
    /// A long-range rule decays as a Generations rule does, but counts a larger neighbourhood.
    LongRange(LongRange),
    WireWorld,
    Marked(marks::Marked),
    /// The rule is defined by the `@TABLE` section of a rule file.
    Rows(rows::Rows),
    Tree(Tree),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Definition {
    /// The name is the rule's canonical spelling, as written in the header of a pattern file.
    pub name: String,
    /// A rule has from 2 to 256 states.
    pub states: u16,
    pub family: Family,
    pub colours: Vec<Colour>,
    /// Each state has an entry, which is empty if the state has no name.
    pub state_names: Vec<String>,
    /// This is the text of the rule file, if the rule came from one.
    pub source: Option<String>,
}

impl Definition {
    /// Returns a definition with one unnamed state for each colour.
    pub fn new(name: String, family: Family, colours: Vec<Colour>) -> Self {
        let state_names = vec![String::new(); colours.len()];
        Self { name, states: colours.len() as u16, family, colours, state_names, source: None }
    }
}

/// A multi-state or long-range rule. Empty space stays empty under every such rule.
pub struct General {
    pub definition: Definition,
    compiled: OnceLock<Compiled>,
    /// Searching the rows of a rule table is slow, so the next state of each neighbourhood is cached here.
    cache: Mutex<FxHashMap<[u8; 9], u8>>,
}

impl General {
    fn new(definition: Definition) -> Self {
        Self { definition, compiled: OnceLock::new(), cache: Mutex::default() }
    }

    /// Returns the one shared copy of a definition. It lives until the process ends, so that [`Rule`](super::Rule) can
    /// be `Copy`.
    pub fn intern(definition: Definition) -> &'static Self {
        Self::new(definition).interned()
    }

    /// Compiles a rule, and returns its one shared copy. Shared copies are never freed, so compiling comes first: a
    /// rule that is too complex to compile then leaks no memory.
    pub fn intern_compiled(definition: Definition) -> Result<&'static Self> {
        let general = Self::new(definition);
        general.compiled()?;
        Ok(general.interned())
    }

    fn interned(self) -> &'static Self {
        static KNOWN: Mutex<Vec<&General>> = Mutex::new(Vec::new());
        let mut known = KNOWN.lock();
        if let Some(same) = known.iter().find(|general| general.definition == self.definition) {
            return same;
        }
        let general = Box::leak(Box::new(self));
        known.push(general);
        general
    }

    /// Returns the form of the rule that every engine but the reference runs.
    pub fn compiled(&self) -> Result<&Compiled> {
        if let Some(compiled) = self.compiled.get() {
            return Ok(compiled);
        }
        let compiled = Compiled::new(self)?;
        Ok(self.compiled.get_or_init(|| compiled))
    }

    /// Returns a cell's next state, straight from the rule's definition. `state_at` gives the state at an offset from
    /// the cell. Under an alternating B0 rule, this is the step from an even generation.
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

    /// Looks a neighbourhood up in a rule table. If no row matches, the cell keeps its state.
    fn look_up(&self, rows: &rows::Rows, state_at: impl Fn(i64, i64) -> u8) -> u8 {
        let cells = std::array::from_fn(|at| rows.offsets.get(at).map_or(0, |&(dx, dy)| state_at(dx, dy)));
        let mut cache = self.cache.lock();
        if cache.len() == CACHE_CAPACITY {
            cache.clear();
        }
        let search = || rows.first_match(&cells[..rows.offsets.len()]).map_or(cells[0], |(_, state)| state);
        *cache.entry(cells).or_insert_with(search)
    }

    /// Returns a cell's next state under a rule in which a cell that fails to survive decays through the higher states.
    /// The caller says whether the neighbour count calls for birth or survival.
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

/// A panic cannot leave the cache with a wrong entry, so a `Rule` may cross `catch_unwind`.
impl std::panic::RefUnwindSafe for General {}

impl std::hash::Hash for General {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.definition.name.hash(state);
    }
}
