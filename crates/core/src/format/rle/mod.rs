//! Reads and writes RLE (run-length encoding), with Golly's `#CXRLE` extension.

mod write;

pub use write::write;

use super::{
    collector::{Collector, RunBuffer},
    header::{Placement, parse_generation, parse_position},
    letters,
    metadata::{Body, Metadata},
    runs::Cursor,
    scanner::Scanner,
    seal,
};
use crate::{
    Message,
    error::{Error, Result},
    geometry::{Point, Rect},
};

/// The longest rule field that is read. A long-range rule may include its whole neighbourhood or a long list of counts.
const LONGEST_RULE: usize = 1 << 20;

pub fn is_header(line: &str) -> bool {
    line.strip_prefix(['x', 'X']).is_some_and(|rest| rest.trim_start().starts_with('='))
}

/// Whether a line could be the body of a two-state RLE pattern.
pub fn is_body(line: &str) -> bool {
    let cells = line.split('!').next().unwrap_or(line);
    cells.chars().all(|c| c.is_ascii_digit() || "bo$ ".contains(c)) && !line.trim().is_empty()
}

/// Whether a line could be RLE in the rarer letters `B`, `O`, `x`, `y` and `z`. It must have a `$`, so that ordinary
/// words do not match.
pub fn is_body_in_other_letters(line: &str) -> bool {
    let cells = line.split('!').next().unwrap_or(line);
    cells.contains('$') && is_body(&cells.replace(['B', 'O', 'x', 'y', 'z'], "o"))
}

/// Parses the position and generation from the fields of a `#CXRLE` line.
pub fn take_extension(fields: &str, position: &mut Option<Point>, generation: &mut u64) -> Result<()> {
    // Spaces around `=` and after a comma are removed first, because spaces also separate the fields.
    let words: Vec<&str> = fields.split_whitespace().collect();
    let fields = words.join(" ").replace(" =", "=").replace("= ", "=").replace(", ", ",");
    for (key, value) in fields.split(' ').filter_map(|field| field.split_once('=')) {
        if key.eq_ignore_ascii_case("pos") {
            *position = Some(parse_position(value)?);
        } else if key.eq_ignore_ascii_case("gen") {
            *generation = parse_generation(value)?;
        }
    }
    Ok(())
}

pub fn open<'a>(
    mut scanner: Scanner<'a>,
    metadata: &mut Metadata,
    position: Option<Point>,
    has_header: bool,
) -> Result<Body<'a>> {
    let size = has_header.then(|| read_header(&mut scanner, metadata)).transpose()?;
    let start = position.unwrap_or_default();
    metadata.declared = size.and_then(|(width, height)| Rect::new(start.x, start.y, width, height).ok());
    let place = move |metadata: &mut Metadata, (width, height): (u64, u64)| {
        metadata.header.placement = position.map_or(Placement::Unpositioned { width, height }, |_| Placement::Fixed);
    };
    place(metadata, size.unwrap_or_default());
    Ok(Box::new(move |metadata, collector| {
        let body = read_body(&mut scanner, metadata, collector, start).map_err(|error| error.at(scanner.place()))?;
        place(metadata, size.unwrap_or((body.width, body.height)));
        if let Some((_, height)) = size.filter(|&(_, height)| !body.is_closed && body.height < height) {
            metadata.notes.push(
                format!("the file may be cut off: it ends without '!' after {} of its {height} rows", body.height)
                    .into(),
            );
        }
        if metadata.seal.is_some() && !body.is_closed {
            return Err(seal::damaged("it ends without '!'"));
        }
        if metadata.awaits_rule_file() && body.is_closed {
            metadata.inline_rules.add_rest(&mut scanner, metadata.is_fenced)?;
        }
        metadata.resolve_pending_rule()?;
        if metadata.is_compressed { scanner.drain() } else { Ok(()) }
    }))
}

/// Reads the header's `key = value` fields, up to the end of the line or the first cell on it. Returns the declared
/// width and height.
fn read_header(scanner: &mut Scanner, metadata: &mut Metadata) -> Result<(u64, u64)> {
    let (mut width, mut height) = (0, None);
    loop {
        scanner.take_while(|c| " ,;".contains(c))?;
        let line = scanner.preview_line()?;
        let Some(key) = field_key(&line) else {
            let missing = || Error::pattern("expected 'y = ' and the height").at(scanner.next_place());
            return Ok((width, height.ok_or_else(missing)?));
        };
        scanner.take_while(|c| c != '=')?;
        scanner.next()?;
        scanner.skip_blanks()?;
        let (key, place) = (key.to_ascii_lowercase(), scanner.next_place());
        if key == "rule" {
            let line =
                if line.contains(",C") { scanner.preview_line_up_to(LONGEST_RULE) } else { scanner.preview_line() }?;
            let text = rule_value(&line);
            metadata.set_provisional_rule(text.trim_end_matches([' ', ',', ';']), place)?;
            scanner.skip(text)?;
            continue;
        }
        let value = scanner.take_while(|c| !" ,;".contains(c))?;
        let side = || {
            value.parse().map_err(|_| {
                Error::pattern(format!("expected a number of cells, not '{:.24}'", value.escape_debug().to_string()))
                    .at(place)
            })
        };
        match &key[..] {
            "x" => width = side()?,
            "y" => height = Some(side()?),
            _ => {}
        }
    }
}

/// The key of the `key = value` field that starts a line, if one does.
fn field_key(line: &str) -> Option<&str> {
    let (key, _) = line.split_once('=')?;
    let key = key.trim_end();
    key.chars().all(|c| c.is_ascii_alphabetic()).then_some(key)
}

/// Finds the rule at the start of `line`. A rule may contain spaces and commas, so it extends to the next field or to
/// the cells.
fn rule_value(line: &str) -> &str {
    let before_end = line.split_once('!').map_or(line, |(before, _)| before);
    let mut rule = line;
    // The `=` in a MAP rule's base64 padding does not start a new field.
    if let Some((before_equals, _)) = before_end.split_once('=')
        && let Some((value, next_key)) = before_equals.rsplit_once(',')
        && !next_key.contains("MAP")
    {
        rule = value;
    }
    match rule.split_once(' ') {
        Some((value, cells)) if cells.contains(['$', '!']) => value,
        _ => rule,
    }
}

struct Extent {
    width: u64,
    height: u64,
    is_closed: bool,
}

fn read_body(
    scanner: &mut Scanner,
    metadata: &mut Metadata,
    collector: &mut Collector,
    start: Point,
) -> Result<Extent> {
    let (mut cursor, mut runs) = (Cursor::new(start), RunBuffer::default());
    let mut has_two_states = metadata.has_two_states();
    let (mut has_capitals, mut has_states) = (false, false);
    let is_closed = loop {
        let Some(character) = scanner.next_symbol()? else { break false };
        let state = match character {
            '0'..='9' => {
                cursor.add_digit(character)?;
                continue;
            }
            'b' => 0,
            'o' => 1,
            '$' => {
                cursor.end_rows()?;
                continue;
            }
            ' ' | '\n' => continue,
            '!' => break true,
            '#' => {
                let place = scanner.place();
                match scanner.comment()? {
                    line if line.starts_with("r ") && metadata.names_a_rule() => {
                        let note = Message::from("a #r line below the rule is ignored, as in Golly 5");
                        metadata.notes.extend((!metadata.notes.contains(&note)).then_some(note));
                    }
                    line if line.starts_with("r ") => metadata.set_rule(&line[2..]).map_err(|error| error.at(place))?,
                    line => metadata.header.add_comment(line.strip_prefix(['C', 'c']).unwrap_or(&line)),
                }
                has_two_states = metadata.has_two_states();
                continue;
            }
            '.' | 'A' | 'B' | 'O' if has_two_states => {
                has_states |= matches!(character, '.' | 'A');
                has_capitals |= matches!(character, 'B' | 'O');
                if has_states && has_capitals {
                    return Err(Error::pattern(
                        "beside . and A, B and O are the states 2 and 15, which a two-state rule does not have",
                    ));
                }
                matches!(character, 'A' | 'O').into()
            }
            'x' | 'y' if has_two_states && matches!(scanner.peek()?, Some('B' | 'O')) => 1,
            'z' if has_two_states => 1,
            '.' => 0,
            'A'..='X' => metadata.state(letters::state_of(0, character), scanner.place())?,
            'p'..='y' => metadata.state(read_prefixed_state(scanner, character, has_two_states)?, scanner.place())?,
            _ => return Err(not_a_cell(character, has_two_states)),
        };
        let (first, length) = cursor.take_run()?;
        if runs.add_state(collector, first, length, state)? {
            scanner.made_progress();
        }
    };
    if cursor.has_count() && (is_closed || metadata.declared.is_none()) {
        return Err(Error::pattern("a count must be followed by a cell or $"));
    }
    runs.flush(collector)?;
    let (width, height) = cursor.size();
    Ok(Extent { width, height, is_closed })
}

#[cold]
fn not_a_cell(character: char, has_two_states: bool) -> Error {
    let cells = if has_two_states { "b, o" } else { "., a state from A to yO" };
    Error::pattern(format!("{character:?} is not a cell: expected a count, {cells}, $ or !"))
}

/// Reads a state that starts with a letter from `p` to `y`. Golly reads any of these letters alone as a live cell. Only
/// `x` and `y`, which old files use, are accepted alone here, so that prose is not read as cells.
fn read_prefixed_state(scanner: &mut Scanner, prefix: char, has_two_states: bool) -> Result<u32> {
    match scanner.peek()? {
        Some(letter @ 'A'..='X') => {
            scanner.next().map(|_| letters::state_of(prefix as u32 - letters::FIRST_PREFIX as u32 + 1, letter))
        }
        _ if prefix >= 'x' => Ok(1),
        _ => Err(not_a_cell(prefix, has_two_states)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_ends_at_the_next_field_or_the_cells() {
        for (line, rule) in [
            ("B3/S23:T10,8", "B3/S23:T10,8"),
            ("B3/S23:T10,8, h = 0", "B3/S23:T10,8"),
            ("Day & Night", "Day & Night"),
            ("MAPAAAAAA==:T10,8", "MAPAAAAAA==:T10,8"),
            ("B3/S23 2o$2o! period=1, x=2", "B3/S23"),
            ("B3/S23:T10,8 3o! a, b=2", "B3/S23:T10,8"),
        ] {
            assert_eq!(rule_value(line), rule);
        }
    }

    #[test]
    fn extension_fields_may_be_spaced() {
        let mut position = None;
        let mut generation = 0;
        take_extension("  pos = -1, 2   Other=x GEN =7", &mut position, &mut generation).unwrap();
        assert_eq!((position, generation), (Some(Point::new(-1, 2)), 7));
    }
}
