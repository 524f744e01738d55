//! Rules: those with two states on the 3×3 neighbourhood as tables, and the `general` ones.

mod cache;
mod choice;
pub mod circuit;
mod file;
pub mod general;
mod hensel;
pub mod inputs;
mod names;
pub mod network;
mod parse;
mod spell;
mod synthesis;
mod table;

pub use general::Marks;
use general::{Family, General};
pub use parse::RuleField;
pub use table::{MOORE, Table, bit as neighbour_bit};

use crate::{Error, ErrorKind, Result};

/// A cell and the eight around it, as given to [`Rule::from_fn`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Neighbourhood(usize);

impl Neighbourhood {
    /// Whether the cell in the middle is alive.
    pub fn is_alive(self) -> bool {
        self.0 & table::CENTRE != 0
    }

    /// How many of the eight neighbours are alive.
    pub fn live_neighbours(self) -> u8 {
        (self.0 & table::MOORE).count_ones() as u8
    }

    /// Whether the cell at this offset from the middle is alive. Offsets beyond ±1 read as dead.
    pub fn get(self, dx: i32, dy: i32) -> bool {
        (-1..=1).contains(&dx) && (-1..=1).contains(&dy) && self.0 >> (4 - 3 * dy - dx) & 1 == 1
    }
}

/// How a cell's next state follows from the cells around it.
///
/// It parses from Golly's and LifeViewer's spellings of two-state, Generations, Larger than Life, History and
/// Super rules, and from common names. It prints as the canonical spelling. Two-state rules of the 3×3
/// neighbourhood that behave alike are equal.
///
/// ```
/// # use gigalife_core as gigalife;
/// use gigalife::Rule;
///
/// let highlife: Rule = "23/36".parse()?;
/// assert_eq!(highlife.to_string(), "B36/S23");
/// assert_eq!(Rule::from_counts([3, 6], [2, 3])?, highlife);
///
/// let brain: Rule = "Brian's Brain".parse()?;
/// assert_eq!((brain.to_string().as_str(), brain.states()), ("/2/3", 3));
/// # Ok::<(), gigalife::Error>(())
/// ```
///
/// Under a rule in which a cell with no neighbours is born (B0), the background would be alive in
/// every generation or in every odd one. As in Golly, those generations are stored, counted and
/// saved inverted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rule {
    /// Of a general rule, it is never read.
    table: Table,
    general: Option<&'static General>,
}

impl Rule {
    /// Conway's Life, B3/S23.
    pub fn life() -> Self {
        Self::counting(table::MOORE, 1 << 3, 1 << 2 | 1 << 3)
    }

    /// The rule with these numbers of live neighbours for birth and for survival. Fails above 8.
    pub fn from_counts(birth: impl IntoIterator<Item = u8>, survival: impl IntoIterator<Item = u8>) -> Result<Self> {
        let add = |set: u32, count: u8| match count {
            0..=8 => Ok(set | 1 << count),
            _ => Err(Error::new(ErrorKind::Rule, format!("a cell has 8 neighbours, not {count}"))),
        };
        let (birth, survival) = (birth.into_iter().try_fold(0, add)?, survival.into_iter().try_fold(0, add)?);
        Ok(Self::counting(table::MOORE, birth, survival))
    }

    /// The rule that a function describes. It is called once for each of the 512 neighbourhoods.
    ///
    /// ```
    /// # use gigalife_core as gigalife;
    /// use gigalife::Rule;
    ///
    /// let life = Rule::from_fn(|n| n.live_neighbours() == 3 || n.is_alive() && n.live_neighbours() == 2);
    /// assert_eq!(life, Rule::life());
    /// ```
    pub fn from_fn(mut lives: impl FnMut(Neighbourhood) -> bool) -> Self {
        Self::of_table(Table::from_fn(|index| lives(Neighbourhood(index))))
    }

    #[doc(hidden)]
    pub fn of_table(table: Table) -> Self {
        Self { table, general: None }
    }

    pub(crate) fn of_general(general: &'static General) -> Self {
        Self { table: Table::NEVER, general: Some(general) }
    }

    /// `None` if it has two states and a range of 1.
    #[doc(hidden)]
    pub fn general(&self) -> Option<&'static General> {
        self.general
    }

    /// How many states a cell can have, from 2 to 256. State 0 is empty.
    pub fn states(&self) -> u16 {
        self.general.map_or(2, |general| general.definition.states)
    }

    /// The bits of a state.
    #[doc(hidden)]
    pub fn planes(&self) -> usize {
        (self.states() - 1).ilog2() as usize + 1
    }

    /// How far a cell sees, along either axis.
    #[doc(hidden)]
    pub fn range(&self) -> i64 {
        match self.general.map(|general| &general.definition.family) {
            Some(Family::LongRange(rule)) => rule.range,
            _ => 1,
        }
    }

    /// Whether its cells are best seen as hexagons, which do not touch to the north-east or south-west.
    #[doc(hidden)]
    pub fn is_hexagonal(&self) -> bool {
        let Some(general) = self.general else { return hensel::is_hexagonal(&self.table) };
        match &general.definition.family {
            Family::Generations(table) => hensel::is_hexagonal(table),
            Family::LongRange(_) => ["H", ",NA", ",N3"].iter().any(|end| general.definition.name.ends_with(end)),
            Family::Marked(marked) => marked.is_hexagonal(),
            Family::Rows(rows) => rows.offsets.len() == 7,
            Family::WireWorld | Family::Tree(_) => false,
        }
    }

    fn counting(neighbours: usize, birth: u32, survival: u32) -> Self {
        Self::from_fn(|cells| {
            let counts = if cells.is_alive() { survival } else { birth };
            counts >> (cells.0 & neighbours).count_ones() & 1 == 1
        })
    }

    /// Whether odd generations are stored inverted, and so step by another table than even ones.
    #[doc(hidden)]
    pub fn alternates(&self) -> bool {
        match self.general.map(|general| &general.definition.family) {
            Some(Family::LongRange(rule)) => rule.odd.is_some(),
            _ => self.table.get(0) && !self.table.get(table::ALL),
        }
    }

    /// What takes the stored cells of `generation` to the next. It always keeps empty space empty.
    #[doc(hidden)]
    pub fn step_table(&self, generation: u64) -> Table {
        if !self.table.get(0) {
            self.table
        } else if !self.alternates() {
            !self.table.of_inverted_cells()
        } else if generation.is_multiple_of(2) {
            !self.table
        } else {
            self.table.of_inverted_cells()
        }
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::life()
    }
}

impl std::fmt::Debug for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Rule({self})")
    }
}
