//! Reads MCell's format (`.mcl`), and places the cells as Golly does.

mod rule;

use rule::{HISTORY_STATES, Meaning};

use super::{
    collector::{Collector, RunBuffer},
    letters,
    metadata::Metadata,
    runs::Cursor,
    scanner::Scanner,
};
use crate::{
    Error, Result,
    cells::{Moved, Tiles},
    geometry::{Point, Rect, Topology, off_the_plane},
};

/// The rule and board settings from the lines above an MCell file's cells.
#[derive(Default)]
struct Board {
    /// Whether a `#GOLLY` line has named the rule, in which case `#GAME` and `#RULE` are ignored.
    has_golly_rule: bool,
    game: String,
    /// The text of all the `#RULE` lines, since a long rule takes several.
    rule: String,
    /// The position of the first `#RULE` line, or else of the `#GAME` line, for error messages.
    rule_place: Option<(u64, u64)>,
    /// Whether the rule is MCell's table for LifeHistory, which numbers the marked states differently from Golly.
    renumbers_states: bool,
    size: Option<(u64, u64)>,
    wraps: bool,
}

pub fn read(mut scanner: Scanner, metadata: &mut Metadata) -> Result<Tiles> {
    let mut board = Board::default();
    let has_cells = find_cells(&mut scanner, |line, place| board.take_line(line, place, metadata))?;
    if let Some(place) = board.rule_place.filter(|_| !board.has_golly_rule) {
        board.take_rule(metadata).map_err(|error| error.at(place))?;
    }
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
    pollster::block_on(Tiles::fetch_from(&Moved { cells: &cells, offset }, Rect::PLANE))
}

/// Advances to the cells of the next `#L` line, passing other lines to `take_line`. Returns false if there is no `#L`
/// line left.
fn find_cells(scanner: &mut Scanner, mut take_line: impl FnMut(&str, (u64, u64)) -> Result<()>) -> Result<bool> {
    while let Some(first) = scanner.start_line()? {
        let place = scanner.next_place();
        match first {
            '\n' => drop(scanner.next()?),
            '#' if scanner.skip("#L ")? => return Ok(true),
            '#' => take_line(&scanner.comment()?, place).map_err(|error| error.at(place))?,
            _ => return Err(Error::pattern("each line of an MCell file starts with #, and cells with #L").at(place)),
        }
    }
    Ok(false)
}

/// Splits a line into its keyword, in upper case, and the remaining text.
fn split(line: &str) -> (String, &str) {
    let (keyword, text) = line.split_once(' ').unwrap_or((line, ""));
    (keyword.to_ascii_uppercase(), text)
}

impl Board {
    fn take_line(&mut self, line: &str, place: (u64, u64), metadata: &mut Metadata) -> Result<()> {
        let (keyword, text) = split(line);
        match &keyword[..] {
            "#GOLLY" if !self.has_golly_rule && self.rule.is_empty() => {
                self.has_golly_rule = true;
                metadata.set_rule(text.trim())?;
            }
            "#GAME" => {
                self.game = text.trim().into();
                self.rule_place.get_or_insert(place);
            }
            "#RULE" => {
                if self.rule.is_empty() {
                    self.rule_place = Some(place);
                }
                self.rule += text.trim();
            }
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

    fn take_rule(&mut self, metadata: &mut Metadata) -> Result<()> {
        match rule::meaning(&self.game, &self.rule) {
            Ok(Meaning::RuleString) => metadata.set_rule(&self.rule),
            Ok(Meaning::Rule(rule)) => metadata.take_rule(Ok(rule)),
            Ok(Meaning::RenumberedHistory) => {
                self.renumbers_states = true;
                metadata.set_rule("LifeHistory")
            }
            Err(error) => metadata.take_rule(Err(error)),
        }
    }

    fn read_cells(&self, scanner: &mut Scanner, metadata: &mut Metadata, collector: &mut Collector) -> Result<()> {
        let (mut cursor, mut runs) = (Cursor::new(Point::default()), RunBuffer::default());
        let mut has_unknown_state = false;
        loop {
            let Some(character) = scanner.next_in_row()? else {
                if find_cells(scanner, |line, _| take_late_line(line, metadata))? {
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
            if self.renumbers_states {
                state = HISTORY_STATES.get(state as usize).copied().unwrap_or(state);
            }
            if state >= metadata.header.rule.unwrap_or(metadata.rule_in_use()).states().into() {
                has_unknown_state = true;
                state = 1;
            }
            let (start, length) = cursor.take_run()?;
            if runs.add_state(collector, start, length, metadata.state(state, scanner.place())?)? {
                scanner.made_progress();
            }
        }
        if has_unknown_state {
            metadata.notes.push("states that the rule lacks are read as state 1, as in MCell and Golly".into());
        }
        if cursor.has_count() {
            metadata.notes.push("the file may be cut off: it ends in a count".into());
        }
        runs.flush(collector).map(drop)
    }

    /// The offset that centres the cells on the board. They move from its top-left corner by half of the spare space,
    /// rounded up.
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
        "#GOLLY" | "#GAME" | "#RULE" | "#BOARD" | "#WRAP" => {
            return Err(Error::pattern(format!("{keyword} must stand above the cells")));
        }
        _ => {}
    }
    Ok(())
}
