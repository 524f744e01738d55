//! MCell's format (`.mcl`), read as Golly reads it.

use super::{
    collector::{Collector, RunBuffer},
    letters,
    metadata::Metadata,
    runs::Cursor,
    scanner::Scanner,
};
use crate::{
    Error, ErrorKind, Result,
    cells::{Moved, Tiles},
    geometry::{Point, Rect, Topology, off_the_plane},
};

/// How MCell's numeric tables for Life and for Life with a history begin. No other is understood.
const LIFE_TABLE: &str = "1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1";
const HISTORY_TABLE: &str = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";

/// What the lines above the cells say.
#[derive(Default)]
struct Board {
    has_rule: bool,
    /// The history table goes on to marked cells, which it numbers in its own way.
    has_own_marks: bool,
    size: Option<(u64, u64)>,
    wraps: bool,
}

pub fn read(mut scanner: Scanner, metadata: &mut Metadata) -> Result<Tiles> {
    let mut board = Board::default();
    let has_cells = find_cells(&mut scanner, |line| board.take_line(line, metadata))?;
    if let Some((width, height)) = board.size {
        metadata.set_grid(if board.wraps {
            Topology::torus(width, height)
        } else {
            Topology::bounded(width, height)
        }?)?;
    }
    let mut collector = Collector::default();
    if has_cells {
        board.read_cells(&mut scanner, metadata, &mut collector).map_err(|error| error.at(scanner.place()))?;
    }
    let cells = collector.finish();
    let Some(bounds) = cells.bounds() else { return Ok(cells) };
    let offset = board.offset(bounds);
    if !Rect::PLANE.covers(bounds.moved(offset.x, offset.y)) {
        return Err(off_the_plane());
    }
    Tiles::copy_of(&Moved { cells: &cells, offset }, Rect::PLANE)
}

/// Goes to the cells of the next `#L` line, and hands over the lines on the way. False if there is none.
fn find_cells(scanner: &mut Scanner, mut take_line: impl FnMut(&str) -> Result<()>) -> Result<bool> {
    while let Some(first) = scanner.start_line()? {
        let place = scanner.next_place();
        match first {
            '\n' => drop(scanner.next()?),
            '#' if scanner.skip("#L ")? => return Ok(true),
            '#' => take_line(&scanner.comment()?).map_err(|error| error.at(place))?,
            _ => return Err(Error::pattern("each line of an MCell file starts with #, and cells with #L").at(place)),
        }
    }
    Ok(false)
}

/// The keyword in capitals, and the rest.
fn split(line: &str) -> (String, &str) {
    let (keyword, text) = line.split_once(' ').unwrap_or((line, ""));
    (keyword.to_ascii_uppercase(), text)
}

impl Board {
    fn take_line(&mut self, line: &str, metadata: &mut Metadata) -> Result<()> {
        let (keyword, text) = split(line);
        match &keyword[..] {
            "#GOLLY" | "#RULE" if !self.has_rule => self.take_rule(text.trim(), metadata)?,
            "#BOARD" => {
                let sides = text.split_once(['x', 'X']).map(|(a, b)| (a.trim().parse(), b.trim().parse()));
                let Some((Ok(width), Ok(height))) = sides else {
                    return Err(Error::pattern("expected a size such as 200x100 after #BOARD"));
                };
                Topology::bounded(width, height)?;
                self.size = Some((width, height));
            }
            "#WRAP" => {
                let wraps = text.trim().parse::<u32>().map_err(|_| Error::pattern("expected 0 or 1 after #WRAP"))?;
                self.wraps = wraps != 0;
            }
            "#D" => metadata.header.add_comment(text),
            _ => {}
        }
        Ok(())
    }

    fn take_rule(&mut self, text: &str, metadata: &mut Metadata) -> Result<()> {
        self.has_rule = true;
        if let Some(rest) = text.strip_prefix(HISTORY_TABLE) {
            self.has_own_marks = rest.starts_with(',');
            return metadata.set_rule("LifeHistory");
        }
        let is_table = text.split(',').take(6).filter(|entry| entry.parse::<u8>().is_ok()).count() == 6;
        metadata.set_rule(if text.starts_with(LIFE_TABLE) { "B3/S23" } else { text }).map_err(|error| {
            let message = "MCell's numeric tables are not supported: name a rule on a #GOLLY line above this one";
            if is_table { Error::new(ErrorKind::Rule, message) } else { error }
        })
    }

    fn read_cells(&self, scanner: &mut Scanner, metadata: &mut Metadata, collector: &mut Collector) -> Result<()> {
        let (mut cursor, mut runs) = (Cursor::new(Point::default()), RunBuffer::default());
        let mut has_stray_state = false;
        loop {
            let Some(character) = scanner.next_in_row()? else {
                if find_cells(scanner, |line| take_late_line(line, metadata))? {
                    continue;
                }
                break;
            };
            let mut state = match character {
                '0'..='9' => {
                    cursor.add_digit(character)?;
                    continue;
                }
                '$' => {
                    cursor.end_rows()?;
                    continue;
                }
                ' ' => continue,
                '.' => 0,
                'A'..='X' => letters::state_of(0, character),
                'a'..='j' if let Some(capital @ 'A'..='X') = scanner.peek()? => {
                    scanner.next()?;
                    letters::state_of(character as u32 - 'a' as u32 + 1, capital)
                }
                _ => {
                    return Err(Error::pattern(format!(
                        "{character:?} is not a cell: expected a count, ., A to X or $"
                    )));
                }
            };
            state = match state {
                3 if self.has_own_marks => 5,
                5 if self.has_own_marks => 3,
                8 if self.has_own_marks => 4,
                state => state,
            };
            if state >= metadata.header.rule.unwrap_or(metadata.rule_in_use()).states().into() {
                has_stray_state = true;
                state = 1;
            }
            let (start, length) = cursor.take_run()?;
            if runs.add_state(collector, start, length, metadata.state(state, scanner.place())?)? {
                scanner.made_progress();
            }
        }
        if has_stray_state {
            metadata.notes.push("states that the rule lacks are read as state 1, as in MCell and Golly".into());
        }
        if cursor.has_count() {
            metadata.notes.push("the file may be cut off: it ends in a count".into());
        }
        runs.flush(collector).map(drop)
    }

    /// From the board's top-left corner, cells move by half of the room that they leave, rounded up.
    fn offset(&self, bounds: Rect) -> Point {
        let Some((width, height)) = self.size else { return Point::default() };
        let along = |side: u64, taken: u64| (side.saturating_sub(taken).div_ceil(2)) as i64 - (side / 2) as i64;
        Point::new(along(width, bounds.width()), along(height, bounds.height()))
    }
}

fn take_late_line(line: &str, metadata: &mut Metadata) -> Result<()> {
    let (keyword, text) = split(line);
    match &keyword[..] {
        "#D" => metadata.header.add_comment(text),
        "#GOLLY" | "#RULE" | "#BOARD" | "#WRAP" => {
            return Err(Error::pattern(format!("{keyword} must stand above the cells")));
        }
        _ => {}
    }
    Ok(())
}
