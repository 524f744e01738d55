//! Parses rows with a character for each cell, as plaintext and Life 1.05 have.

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

/// Whether a line is a row of `.` and one kind of live cell character.
pub fn is_drawn(line: &str) -> bool {
    let live = line.chars().find_map(LiveCharacter::of);
    let is_cell = |c: char| c == '.' || live.is_some() && LiveCharacter::of(c) == live;
    line.starts_with(is_cell) && line.chars().all(|c| is_cell(c) || " ,;".contains(c))
}

/// Whether a line is a row with repeat counts, such as `12.3O`, as the dblife program writes.
pub fn is_counted(line: &str) -> bool {
    line.ends_with(['.', 'O']) && line.chars().all(|c| c.is_ascii_digit() || ".O".contains(c))
}

/// Whether a line holds cursor commands of the dblife program, such as `2k1h@!`.
pub fn is_cursor_move(line: &str) -> bool {
    let moves = line.trim_end().strip_suffix("@!").or(line.trim_end().strip_suffix('@'));
    moves.is_some_and(|moves| moves.chars().all(|c| c.is_ascii_digit() || "hjkl ".contains(c)))
}

pub const BLANKS: &str = "this row has blanks among its cells: write . for a dead cell";

/// The character that a drawing uses for live cells. Only one kind is allowed, because a second might mean another
/// state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LiveCharacter {
    /// Live cells are `O`, `o` or `*`, which files mix freely.
    Usual,
    Cross,
    Hash,
}

impl LiveCharacter {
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
fn not_a_cell(character: char, live: Option<LiveCharacter>) -> Error {
    let expected = match live {
        None => "O, o, *, X or #",
        Some(LiveCharacter::Usual) => "O, o or *",
        Some(LiveCharacter::Cross) => "X",
        Some(LiveCharacter::Hash) => "#",
    };
    Error::pattern(format!("{character:?} is not a cell: expected . for dead, or {expected} for alive"))
}

/// The state of the parser within one row of cells.
#[derive(Default)]
pub struct Row {
    start: Point,
    runs: RunBuffer,
    pub length: i64,
    pub has_dots: bool,
    /// Whether commas or semicolons separate the row's cells.
    pub has_separators: bool,
    /// The number of places in this row where spaces or a separator stand between two cells.
    pub gaps: i64,
    is_in_gap: bool,
    separators_in_gap: u64,
    /// Whether a repeat count may precede a cell.
    takes_counts: bool,
    count: Option<i64>,
}

impl Row {
    /// Parses the next character of a row of cells. Returns true if that added a live cell that the pattern did not
    /// have yet.
    #[inline]
    fn push(&mut self, character: char, live: &mut Option<LiveCharacter>, collector: &mut Collector) -> Result<bool> {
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
        if is_alive && LiveCharacter::of(character).is_none_or(|kind| kind != *live.get_or_insert(kind)) {
            return Err(not_a_cell(character, *live));
        }
        if self.is_in_gap {
            self.end_gap()?;
        }
        self.has_dots |= !is_alive;
        let (start, count) = (self.start.moved(self.length, 0), self.count.take());
        // The dblife program, whose rows have repeat counts such as `12.3O`, writes no count below 2. So a 0 or 1 here
        // was probably meant as a cell.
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

    /// Ends the row, and passes on its buffered cells. Returns true if that added a live cell that the pattern did not
    /// have yet.
    fn finish(&mut self, collector: &mut Collector) -> Result<bool> {
        if self.count.is_some() {
            return Err(Error::pattern("this row ends in a count: expected . or O after it"));
        }
        // Spaces between all the cells are only layout. Spaces between just some of them might be dead cells, so they
        // are refused.
        if self.gaps > 0 && self.gaps != self.length - 1 {
            return Err(Error::pattern(BLANKS));
        }
        self.runs.flush(collector)
    }
}

/// Reads one row of cells from the scanner.
pub fn read_row(
    scanner: &mut Scanner,
    collector: &mut Collector,
    start: Point,
    live: &mut Option<LiveCharacter>,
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

/// Parses a row of cells from text that was read earlier, at the given line and column.
pub fn parse_row(
    text: &str,
    (line, column): (u64, u64),
    collector: &mut Collector,
    start: Point,
    live: &mut Option<LiveCharacter>,
) -> Result<Row> {
    let mut row = Row { start, ..Row::default() };
    for (character, column) in text.chars().zip(column..) {
        row.push(character, live, collector).map_err(|error| error.at((line, column)))?;
    }
    row.finish(collector).map_err(|error| error.at((line, column)))?;
    Ok(row)
}
