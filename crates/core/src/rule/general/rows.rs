//! The `@TABLE` of a rule file: a list of rows, of which the first that matches gives a cell's next state.

/// A set of cell states, with one bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct States([u64; 4]);

impl States {
    pub fn of(members: &[u8]) -> Self {
        let mut words = [0; 4];
        members.iter().for_each(|&state| words[usize::from(state / 64)] |= 1 << (state % 64));
        Self(words)
    }

    pub fn contains(&self, state: u8) -> bool {
        self.0[usize::from(state / 64)] >> (state % 64) & 1 == 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    AnyOf(States),
    /// The cell's state must equal the value of a variable that appears more than once in the table's row. This is the
    /// variable's index in [`Row::bound`].
    Bound(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    State(u8),
    Bound(usize),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Row {
    pub line: u64,
    /// The first input is for the centre cell, and the rest are for its neighbours.
    pub inputs: Vec<Input>,
    pub output: Output,
    /// A variable is bound if it appears more than once in the row. Each list holds one such variable's values in the
    /// order in which they are tried, and the first variable changes fastest.
    pub bound: Vec<Vec<u8>>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Symmetry {
    /// The permutations of the neighbours under which a row may match. Each one gives, for every neighbour, the
    /// neighbour that takes its place.
    Orders(Vec<Vec<usize>>),
    AnyOrder,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Rows {
    /// The first offset is the centre cell's, and the rest are its neighbours'.
    pub offsets: Vec<(i64, i64)>,
    pub symmetry: Symmetry,
    pub rows: Vec<Row>,
}

/// The most bound variables, meaning those that appear more than once, in one row of a rule table. A row has at most
/// ten entries, so at most five variables can appear twice.
const MAX_BOUND: usize = 5;

impl Input {
    fn takes(&self, state: u8, values: &[u8]) -> bool {
        match self {
            Self::AnyOf(states) => states.contains(state),
            Self::Bound(variable) => values[*variable] == state,
        }
    }
}

impl Output {
    pub fn state(self, values: &[u8]) -> u8 {
        match self {
            Self::State(state) => state,
            Self::Bound(variable) => values[variable],
        }
    }
}

impl Rows {
    /// Returns the first row that matches a neighbourhood, and the next state that the row gives.
    pub fn first_match(&self, cells: &[u8]) -> Option<(&Row, u8)> {
        let is_ruled_out = |row: &Row| matches!(row.inputs[0], Input::AnyOf(states) if !states.contains(cells[0]));
        let mut rows = self.rows.iter().filter(|row| !is_ruled_out(row));
        rows.find_map(|row| Some((row, self.try_values(row, cells, [0; MAX_BOUND], row.bound.len())?)))
    }

    /// A variable that appears more than once in a row of a rule table must have the same value each time. This tries
    /// each combination of values for the first `open` such variables, and returns the next state if the row matches.
    /// Values that no cell of the neighbourhood has are skipped.
    fn try_values(&self, row: &Row, cells: &[u8], mut values: [u8; MAX_BOUND], open: usize) -> Option<u8> {
        let Some(variable) = open.checked_sub(1) else {
            return self.matches(row, cells, &values).then(|| row.output.state(&values));
        };
        row.bound[variable].iter().filter(|value| cells.contains(value)).find_map(|&value| {
            values[variable] = value;
            self.try_values(row, cells, values, variable)
        })
    }

    fn matches(&self, row: &Row, cells: &[u8], values: &[u8]) -> bool {
        let neighbours = cells.len() - 1;
        let fits = |input: usize, neighbour: usize| row.inputs[1 + input].takes(cells[1 + neighbour], values);
        row.inputs[0].takes(cells[0], values)
            && match &self.symmetry {
                Symmetry::Orders(orders) => orders.iter().any(|order| (0..neighbours).all(|at| fits(at, order[at]))),
                Symmetry::AnyOrder => can_pair_off(neighbours, 0, &fits, &mut [false; 256]),
            }
    }
}

/// Returns whether each remaining input of a row can be matched to a different neighbour outside the bit set `used`.
fn can_pair_off(count: usize, used: usize, fits: &impl Fn(usize, usize) -> bool, tried: &mut [bool; 256]) -> bool {
    let input = used.count_ones() as usize;
    if std::mem::replace(&mut tried[used], true) {
        return false;
    }
    let mut free = (0..count).filter(|neighbour| used >> neighbour & 1 == 0);
    input == count
        || free.any(|neighbour| fits(input, neighbour) && can_pair_off(count, used | 1 << neighbour, fits, tried))
}
