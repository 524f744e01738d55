//! Rows with a character for each cell, of which plaintext and Life 1.05 are made.

use super::{
    collector::{Collector, RunBuffer},
    runs::with_digit,
    scanner::Scanner,
};
use crate::{
    error::{Error, Result},
    geometry::{Point, Rect, off_the_plane},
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

/// Whether a line is cells with counts, as dblife writes them: `12.3O`.
pub fn is_counted(line: &str) -> bool {
    line.ends_with(['.', 'O']) && line.chars().all(|c| c.is_ascii_digit() || ".O".contains(c))
}

/// Whether a line is dblife's commands to move its cursor, such as `2k1h@!`.
pub fn is_cursor_move(line: &str) -> bool {
    let moves = line.trim_end().strip_suffix("@!").or(line.trim_end().strip_suffix('@'));
    moves.is_some_and(|moves| moves.chars().all(|c| c.is_ascii_digit() || "hjkl ".contains(c)))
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
    /// Whether a count may stand before a cell.
    takes_counts: bool,
    count: Option<i64>,
}

impl Row {
    /// True if the collector got a new cell.
    #[inline]
    fn push(&mut self, character: char, live: &mut Option<Live>, collector: &mut Collector) -> Result<bool> {
        if self.takes_counts
            && let Some(digit) = character.to_digit(10)
        {
            self.count = Some(with_digit(self.count, digit)?);
            return Ok(false);
        }
        if matches!(character, ' ' | ',' | ';') && self.count.is_none() {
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
        let (start, count) = (self.start.moved(self.length, 0), self.count.take());
        // dblife writes no count below 2, so such a digit is more likely meant as a cell.
        if let Some(digit @ ..2) = count {
            return Err(not_a_cell(if digit == 0 { '0' } else { '1' }, *live));
        }
        self.length += count.unwrap_or(1);
        if self.length > Rect::PLANE.right {
            return Err(off_the_plane());
        }
        Ok(is_alive && self.runs.add(collector, start, count.unwrap_or(1))?)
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
        if self.count.is_some() {
            return Err(Error::pattern("this row ends in a count: expected . or O after it"));
        }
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
    takes_counts: bool,
) -> Result<Row> {
    let (mut row, place) = (Row { start, takes_counts, ..Row::default() }, scanner.next_place());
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
