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

pub const BLANKS: &str = "this row has blanks among its cells: write . for a dead cell";

pub struct Row {
    pub length: u64,
    pub has_dots: bool,
    pub is_spaced: bool,
}

/// Reads a line of cells.
pub fn read_row(scanner: &mut Scanner, collector: &mut Collector, start: Point) -> Result<Row> {
    let (mut runs, mut length, mut gaps, mut has_dots) = (RunBuffer::default(), 0, 0, false);
    let place = scanner.next_place();
    while let Some(character) = scanner.next_in_row()? {
        match character {
            ' ' => {
                scanner.skip_blanks()?;
                gaps += i64::from(scanner.peek()?.is_some_and(|next| next != '\n'));
                continue;
            }
            'O' | 'o' | '*' => {
                let is_new =
                    runs.add(collector, start.moved(length, 0), 1).map_err(|error| error.at(scanner.place()))?;
                if is_new {
                    scanner.made_progress();
                }
            }
            '.' => has_dots = true,
            _ => {
                return Err(
                    scanner.error(format!("{character:?} is not a cell: expected . for dead, or O, o or * for alive"))
                );
            }
        }
        length += 1;
    }
    // Blanks between all the cells are spacing. Between some, they may stand for dead cells or not.
    if gaps > 0 && gaps != length - 1 {
        return Err(Error::pattern(BLANKS).at(place));
    }
    if runs.flush(collector).map_err(|error| error.at(place))? {
        scanner.made_progress();
    }
    Ok(Row { length: length as u64, has_dots, is_spaced: gaps > 0 })
}
