//! Run-length encoding, with Golly's `#CXRLE` extension.

use std::io::{self, Write};

use super::{
    collector::{Collector, RunBuffer},
    document::Document,
    header::{Placement, parse_generation, parse_position},
    metadata::{Body, Metadata},
    scanner::Scanner,
    seal::{self, Seal},
};
use crate::{
    cells::low_bits,
    error::{Error, Result},
    geometry::{Point, Rect, off_the_plane},
};

/// Longer runs are refused, and longer gaps are written as several.
const LONGEST_RUN: i64 = 1_000_000_000_000_000;

const LINE_LENGTH: usize = 70;

pub fn is_header(line: &str) -> bool {
    line.strip_prefix(['x', 'X']).is_some_and(|rest| rest.trim_start().starts_with('='))
}

/// Whether a line could be two-state cells.
pub fn is_body(line: &str) -> bool {
    let cells = line.split('!').next().unwrap_or(line);
    cells.chars().all(|c| c.is_ascii_digit() || "bo$ ".contains(c)) && !line.trim().is_empty()
}

/// Whether a line could be cells in the rarer letters. Words are made of those too, so it must show a `$`.
pub fn is_body_in_other_letters(line: &str) -> bool {
    let cells = line.split('!').next().unwrap_or(line);
    cells.contains('$') && is_body(&cells.replace(['B', 'O', 'x', 'y', 'z'], "o"))
}

/// Takes the fields of a `#CXRLE` line.
pub fn take_extension(fields: &str, position: &mut Option<Point>, generation: &mut u64) -> Result<()> {
    // People put blanks around = and after the comma, and blanks also part the fields.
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
        metadata.header.placement = position.map_or(Placement::Loose { width, height }, |_| Placement::Fixed);
    };
    place(metadata, size.unwrap_or_default());
    Ok(Box::new(move |metadata, collector| {
        let body = read_body(&mut scanner, metadata, collector, start).map_err(|error| error.at(scanner.place()))?;
        place(metadata, size.unwrap_or((body.width, body.height)));
        if let Some((_, height)) = size.filter(|&(_, height)| !body.is_closed && body.height < height) {
            metadata.notes.push(format!(
                "the file may be cut off: it ends without '!' after {} of its {height} rows",
                body.height
            ));
        }
        if metadata.seal.is_some() && !body.is_closed {
            return Err(seal::damaged("it ends without '!'"));
        }
        if metadata.is_compressed { scanner.drain() } else { Ok(()) }
    }))
}

/// Reads `key = value` fields, and stops at the end of the line or where cells begin on it.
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
            let line = scanner.preview_line()?;
            let text = rule_value(&line);
            metadata.set_rule(text.trim_end_matches([' ', ',', ';'])).map_err(|error| error.at(place))?;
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

/// A rule's name may hold blanks and its grid commas, so it runs to the next field or to the cells.
fn rule_value(line: &str) -> &str {
    let before_end = line.split_once('!').map_or(line, |(before, _)| before);
    let mut rule = line;
    // The padding of a MAP rule is an = that starts no field.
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
    let (mut at, mut count, mut runs) = (start, None::<i64>, RunBuffer::default());
    let (mut right, mut bottom) = (start.x, start.y);
    let (mut has_capitals, mut has_states) = (false, false);
    let is_closed = loop {
        let Some(character) = scanner.next_symbol()? else { break false };
        let state = match character {
            '0'..='9' => {
                let number = 10 * count.unwrap_or(0) + i64::from(character as u8 - b'0');
                if number > LONGEST_RUN {
                    return Err(Error::limit("a run is longer than the limit of 10^15 cells"));
                }
                count = Some(number);
                continue;
            }
            'b' => Some(false),
            'o' => Some(true),
            '$' => None,
            ' ' | '\n' => continue,
            '!' => break true,
            '#' => {
                let place = scanner.place();
                match scanner.comment()? {
                    // As in Golly, the later of this and the header's rule wins.
                    line if line.starts_with("r ") => metadata.set_rule(&line[2..]).map_err(|error| error.at(place))?,
                    line => metadata.header.add_comment(line.strip_prefix(['C', 'c']).unwrap_or(&line)),
                }
                continue;
            }
            '.' | 'A' | 'B' | 'O' if metadata.has_two_states() => {
                has_states |= matches!(character, '.' | 'A');
                has_capitals |= matches!(character, 'B' | 'O');
                if has_states && has_capitals {
                    return Err(Error::pattern(
                        "beside . and A, B and O are the states 2 and 15, which a two-state rule does not have",
                    ));
                }
                Some(matches!(character, 'A' | 'O'))
            }
            'x' | 'y' if metadata.has_two_states() && matches!(scanner.peek()?, Some('B' | 'O')) => Some(true),
            'z' if metadata.has_two_states() => Some(true),
            '.' => Some(false),
            'A'..='X' => Some(metadata.is_alive(character as u32 - '@' as u32)?),
            'p'..='y' => Some(metadata.is_alive(read_prefixed_state(scanner, character)?)?),
            _ => return Err(Error::pattern(format!("{character:?} is not a cell: expected a count, b, o, $ or !"))),
        };
        let length = count.take().unwrap_or(1);
        if length == 0 {
            return Err(Error::pattern("a run cannot have the length 0"));
        }
        if let Some(is_alive) = state {
            if is_alive && runs.add(collector, at, length)? {
                scanner.made_progress();
            }
            at.x += length;
            right = right.max(at.x);
            bottom = at.y + 1;
        } else {
            at = Point::new(start.x, at.y + length);
        }
        if at.x > Rect::PLANE.right || at.y > Rect::PLANE.bottom {
            return Err(off_the_plane());
        }
    };
    if count.is_some() && (is_closed || metadata.declared.is_none()) {
        return Err(Error::pattern("a count must be followed by b, o or $"));
    }
    runs.flush(collector)?;
    Ok(Extent { width: right.abs_diff(start.x), height: bottom.max(at.y).abs_diff(start.y), is_closed })
}

/// Golly takes `p` to `y` alone as a live cell, and old files use `x` and `y` so. Only those two are
/// taken here, so that prose does not turn into cells.
fn read_prefixed_state(scanner: &mut Scanner, prefix: char) -> Result<u32> {
    match scanner.peek()? {
        Some(letter @ 'A'..='X') => {
            scanner.next().map(|_| 24 * (prefix as u32 - 'o' as u32) + letter as u32 - '@' as u32)
        }
        _ if prefix >= 'x' => Ok(1),
        _ => Err(Error::pattern(format!("{prefix:?} is not a cell: expected a count, b, o, $ or !"))),
    }
}

pub fn write(document: &Document, out: &mut dyn Write) -> Result<()> {
    let (header, frame) = (document.header, document.frame());
    let mut top = String::new();
    let position = frame
        .filter(|_| header.placement == Placement::Fixed)
        .map(|frame| format!(" Pos={},{}", frame.left, frame.top));
    let generation = (header.generation > 0).then(|| format!(" Gen={}", header.generation));
    if position.is_some() || generation.is_some() {
        top += &format!("#CXRLE{}{}\n", position.unwrap_or_default(), generation.unwrap_or_default());
    }
    if document.is_sealed {
        top += &format!("#C {}\n", Seal::new(header, document.digest()?));
    }
    top += &document.described("#N ", "#C ");
    let (width, height) = frame.map_or((0, 0), |frame| (frame.width(), frame.height()));
    writeln!(out, "{top}x = {width}, y = {height}, rule = {}", header.rule_field()).map_err(Error::write)?;

    let corner = frame.map_or(Point::default(), |frame| frame.corner());
    let mut encoder = Encoder { out, line: Vec::new(), left: corner.x, at: corner, alive: 0 };
    for strip in document.strips(0) {
        strip?.live_words().try_for_each(|(start, word)| encoder.word(start, word)).map_err(Error::write)?;
    }
    encoder.finish().map_err(Error::write)
}

struct Encoder<'a> {
    out: &'a mut dyn Write,
    line: Vec<u8>,
    left: i64,
    /// Just past the last live cell, and how many live cells before it are still to be written.
    at: Point,
    alive: i64,
}

impl Encoder<'_> {
    fn word(&mut self, start: Point, mut word: u64) -> io::Result<()> {
        while word != 0 {
            let first = i64::from(word.trailing_zeros());
            let length = i64::from((word >> first).trailing_ones());
            if start.moved(first, 0) != self.at {
                let alive = std::mem::take(&mut self.alive);
                self.run(alive, b'o')?;
                self.run(start.y - self.at.y, b'$')?;
                self.run(start.x + first - if start.y == self.at.y { self.at.x } else { self.left }, b'b')?;
            }
            self.alive += length;
            self.at = start.moved(first + length, 0);
            word &= !low_bits(first + length);
        }
        Ok(())
    }

    fn run(&mut self, mut length: i64, tag: u8) -> io::Result<()> {
        while length > 0 {
            let (count, item_start) = (length.min(LONGEST_RUN), self.line.len());
            match count {
                1 => {}
                2..=9 => self.line.push(b'0' + count as u8),
                _ => write!(self.line, "{count}")?,
            }
            self.line.push(tag);
            if self.line.len() > LINE_LENGTH {
                self.line.insert(item_start, b'\n');
                self.out.write_all(&self.line[..=item_start])?;
                self.line.drain(..=item_start);
            }
            length -= count;
        }
        Ok(())
    }

    fn finish(mut self) -> io::Result<()> {
        self.run(self.alive, b'o')?;
        self.run(1, b'!')?;
        self.line.push(b'\n');
        self.out.write_all(&self.line)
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
