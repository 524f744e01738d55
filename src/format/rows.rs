//! Rows with a character for each cell, of which plaintext and Life 1.05 are made.

use super::{
    collector::{Collector, RunBuffer},
    scanner::Scanner,
};
use crate::{
    error::{Error, Result},
    geometry::Point,
};

pub fn is_row(line: &str) -> bool {
    !line.is_empty() && line.chars().all(|c| ".Oo* ".contains(c))
}

/// Whether a line is cells, with any one character for the live.
pub fn is_drawn(line: &str) -> bool {
    let live = line.chars().find_map(Live::of);
    let is_cell = |c: char| c == '.' || live.is_some() && Live::of(c) == live;
    line.starts_with(is_cell) && line.chars().all(|c| is_cell(c) || " ,;".contains(c))
}

pub const BLANKS: &str = "this row has blanks among its cells: write . for a dead cell";

/// What a drawing's live cells are drawn with. A second kind could be another state, so there is only one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Live {
    /// `O`, `o` and `*`, which files mix freely.
    Usual,
    Cross,
    Hash,
}

impl Live {
    #[inline]
    pub fn of(character: char) -> Option<Self> {
        match character {
            'O' | 'o' | '*' => Some(Self::Usual),
            'X' | 'x' => Some(Self::Cross),
            '#' => Some(Self::Hash),
            _ => None,
        }
    }
}

#[cold]
fn not_a_cell(character: char, live: Option<Live>) -> Error {
    let expected = match live {
        None => "O, o, *, X or #",
        Some(Live::Usual) => "O, o or *",
        Some(Live::Cross) => "X",
        Some(Live::Hash) => "#",
    };
    Error::pattern(format!("{character:?} is not a cell: expected . for dead, or {expected} for alive"))
}

/// A line of cells, as far as it has been read.
#[derive(Default)]
pub struct Row {
    start: Point,
    runs: RunBuffer,
    pub length: i64,
    pub has_dots: bool,
    /// Whether commas or semicolons part its cells.
    pub has_separators: bool,
    /// The places between two cells that hold blanks or a separator.
    pub gaps: i64,
    is_in_gap: bool,
    separators_in_gap: u64,
}

impl Row {
    /// True if the collector got a new cell.
    #[inline]
    fn push(&mut self, character: char, live: &mut Option<Live>, collector: &mut Collector) -> Result<bool> {
        if matches!(character, ' ' | ',' | ';') {
            self.is_in_gap = true;
            self.separators_in_gap += u64::from(character != ' ');
            return Ok(false);
        }
        let is_alive = character != '.';
        if is_alive && Live::of(character).is_none_or(|kind| kind != *live.get_or_insert(kind)) {
            return Err(not_a_cell(character, *live));
        }
        if self.is_in_gap {
            self.end_gap()?;
        }
        self.has_dots |= !is_alive;
        self.length += 1;
        Ok(is_alive && self.runs.add(collector, self.start.moved(self.length - 1, 0), 1)?)
    }

    fn end_gap(&mut self) -> Result<()> {
        if self.separators_in_gap > u64::from(self.length > 0) {
            return Err(Error::pattern("this row has an empty field: write . for a dead cell"));
        }
        self.has_separators |= self.separators_in_gap > 0;
        self.gaps += 1;
        self.is_in_gap = false;
        self.separators_in_gap = 0;
        Ok(())
    }

    /// True if the collector got a new cell.
    fn finish(&mut self, collector: &mut Collector) -> Result<bool> {
        // Blanks between all the cells are spacing. Between some, they may stand for dead cells or not.
        if self.gaps > 0 && self.gaps != self.length - 1 {
            return Err(Error::pattern(BLANKS));
        }
        self.runs.flush(collector)
    }
}

/// Reads a line of cells.
pub fn read_row(
    scanner: &mut Scanner,
    collector: &mut Collector,
    start: Point,
    live: &mut Option<Live>,
) -> Result<Row> {
    let (mut row, place) = (Row { start, ..Row::default() }, scanner.next_place());
    while let Some(character) = scanner.next_in_row()? {
        if row.push(character, live, collector).map_err(|error| error.at(scanner.place()))? {
            scanner.made_progress();
        }
    }
    if row.finish(collector).map_err(|error| error.at(place))? {
        scanner.made_progress();
    }
    Ok(row)
}

/// As [`read_row`], for a line that was taken from this place earlier.
pub fn parse_row(
    text: &str,
    (line, column): (u64, u64),
    collector: &mut Collector,
    start: Point,
    live: &mut Option<Live>,
) -> Result<Row> {
    let mut row = Row { start, ..Row::default() };
    for (character, column) in text.chars().zip(column..) {
        row.push(character, live, collector).map_err(|error| error.at((line, column)))?;
    }
    row.finish(collector).map_err(|error| error.at((line, column)))?;
    Ok(row)
}
