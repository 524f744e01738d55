//! Reads and writes plaintext (`.cells`), which has a character for each cell. After a `!` comment, cells may have
//! repeat counts, as in the dblife program.

use std::io::Write;

use super::{
    collector::Collector,
    document::Document,
    hash_rows::HashRows,
    header::{Header, Placement},
    letters,
    metadata::{Body, Metadata},
    rows::{BLANKS, LiveCharacter, Row, is_cursor_move, parse_row, read_row},
    scanner::Scanner,
};
use crate::{
    cells::Bitmap,
    error::{Error, Result},
    geometry::{Point, Rect},
};

/// Plaintext stores no position. So a grid of up to this many cells is written whole, dead margins included, which puts
/// the pattern in the same place when it is read back.
const LARGEST_WHOLE_GRID: u128 = 1 << 24;

/// The largest width or height that is written as plaintext. A larger pattern could have an empty stretch so long that
/// gigalife's reader would refuse the file as an endless stream.
const LONGEST_SIDE: u64 = 1_000_000;

const LONGEST_GOLLY_ROW: u64 = 20_000;

/// Opens a plaintext pattern. Format detection has already consumed its first `empty_rows` rows.
pub fn open<'a>(mut scanner: Scanner<'a>, empty_rows: i64) -> Result<Body<'a>> {
    Ok(Box::new(move |metadata, collector| read(&mut scanner, empty_rows, metadata, collector)))
}

/// The size and style of the plaintext rows that have been read so far.
#[derive(Default)]
struct Drawing {
    y: i64,
    live: Option<LiveCharacter>,
    width: u64,
    height: u64,
    has_dots: bool,
    first_indent: Option<u64>,
    first_row_with_blanks: Option<(u64, u64)>,
}

impl Drawing {
    /// Starts a drawing from lines such as `##..` that were set aside as possible comments, now that `#` is known to
    /// mean a live cell.
    fn of_hashes(held: HashRows, header: &mut Header, collector: &mut Collector) -> Result<Self> {
        let (y, lines) = held.into_rows(header)?;
        let mut drawing = Self { y, ..Self::default() };
        lines.iter().try_for_each(|line| drawing.parse(&line.text, line.place, collector))?;
        Ok(drawing)
    }

    fn parse(&mut self, text: &str, place: (u64, u64), collector: &mut Collector) -> Result<()> {
        let row = parse_row(text, place, collector, Point::new(0, self.y), &mut self.live)?;
        self.add(&row, place);
        Ok(())
    }

    fn add(&mut self, row: &Row, (line, column): (u64, u64)) {
        self.y += 1;
        if row.length > 0 {
            self.width = self.width.max(row.length as u64);
            self.height = self.y as u64;
            self.has_dots |= row.has_dots;
            let indent = *self.first_indent.get_or_insert(column);
            if row.gaps > 0 || column != indent {
                self.first_row_with_blanks.get_or_insert((line, column));
            }
        }
    }
}

fn read(scanner: &mut Scanner, y: i64, metadata: &mut Metadata, collector: &mut Collector) -> Result<()> {
    let (mut drawing, mut held) = (Drawing { y, ..Drawing::default() }, std::mem::take(&mut metadata.hash_rows));
    let takes_counts = metadata.has_plaintext_comment;
    while let Some(first) = scanner.start_line()? {
        let place = scanner.next_place();
        if first == '!' || first == '#' && drawing.live != Some(LiveCharacter::Hash) {
            let line = scanner.comment()?;
            if first == '#' {
                held.add_comment(&line, place, drawing.y, &metadata.header);
            }
            metadata.header.add_comment(&line[1..]);
        } else if takes_counts && !matches!(first, '.' | 'O' | '\n') && is_cursor_move(&scanner.preview_line()?) {
            if drawing.live.is_some() {
                return Err(Error::pattern("dblife's commands are supported only above the cells").at(place));
            }
            // Files from the dblife program may have lines of cursor commands, such as `2k1h@!`. As in Golly, the
            // commands are ignored, and their line counts as an empty row.
            scanner.rest_of_line()?;
            drawing.y += 1;
        } else if drawing.live.is_none() && held.is_open() {
            let line = scanner.rest_of_row()?;
            held.add_row(&line, place);
            if line.chars().find_map(LiveCharacter::of) == Some(LiveCharacter::Hash) {
                drawing = Drawing::of_hashes(std::mem::take(&mut held), &mut metadata.header, collector)?;
            } else {
                drawing.parse(&line, place, collector)?;
            }
        } else {
            let row = read_row(scanner, collector, Point::new(0, drawing.y), &mut drawing.live, takes_counts)?;
            drawing.add(&row, place);
        }
    }
    if drawing.live.is_none() && held.is_drawing() {
        drawing = Drawing::of_hashes(held, &mut metadata.header, collector)?;
    } else {
        metadata.notes.extend(held.into_note().map(Into::into));
    }
    // In a pattern with no `.` at all, spaces within a row could be either dead cells or layout, so they are an error.
    if let Some(place) = drawing.first_row_with_blanks.filter(|_| !drawing.has_dots) {
        return Err(Error::pattern(BLANKS).at(place));
    }
    metadata.header.placement = Placement::Unpositioned { width: drawing.width, height: drawing.height };
    Ok(())
}

fn dense_rect(document: &Document) -> Option<Rect> {
    document.dense_rect().filter(|rect| rect.area() <= LARGEST_WHOLE_GRID).or(document.bounds)
}

pub fn long_rows_note(document: &Document) -> Option<String> {
    let width = dense_rect(document)?.width();
    (width > LONGEST_GOLLY_ROW).then(|| {
        format!("Golly splits plaintext rows past {LONGEST_GOLLY_ROW} cells, and these reach {width}: save RLE for it")
    })
}

pub async fn write(document: &Document<'_>, out: &mut dyn Write) -> Result<()> {
    // The first line must be a `!` comment. Otherwise Golly reads the file as a bare text drawing, in which any later
    // comments become cells.
    let comments = document.comment_lines("!Name: ", "!");
    out.write_all(if comments.is_empty() { "!\n" } else { &comments }.as_bytes()).map_err(Error::write)?;
    let Some(rect) = dense_rect(document) else { return Ok(()) };
    write_rows(|piece| document.read(piece), rect, b'O', rect.area() > LARGEST_WHOLE_GRID, out).await
}

/// Writes a rectangle as rows of `.` and the `alive` character. If `trims` is set, each row ends at its last live cell.
pub async fn write_rows(
    read: impl AsyncFn(Rect) -> Result<Bitmap>,
    rect: Rect,
    alive: u8,
    trims: bool,
    out: &mut dyn Write,
) -> Result<()> {
    require_printable(rect)?;
    for piece in whole_rows(rect) {
        let bitmap = read(piece).await?;
        for y in piece.rows() {
            let row = bitmap.row(y);
            let mut line: Vec<u8> = (0..piece.width() as usize)
                .map(|x| if row[x / 64] >> (x % 64) & 1 == 1 { alive } else { b'.' })
                .collect();
            if trims {
                line.truncate(line.iter().rposition(|&cell| cell == alive).map_or(0, |last| last + 1));
            }
            line.push(b'\n');
            out.write_all(&line).map_err(Error::write)?;
        }
    }
    Ok(())
}

/// Writes a rectangle as rows of RLE's state letters. Every cell takes two characters if any of the rule's states needs
/// a prefix.
pub async fn write_letters(
    read: impl AsyncFn(Rect) -> Result<Bitmap>,
    rect: Rect,
    states: u16,
    out: &mut dyn Write,
) -> Result<()> {
    require_printable(rect)?;
    let skipped = usize::from(letters::encode((states - 1) as u8)[0] == b' ');
    for piece in whole_rows(rect) {
        for row in read(piece).await?.to_states().chunks(piece.width() as usize) {
            let cells = row.iter().flat_map(|&state| letters::encode(state).into_iter().skip(skipped));
            out.write_all(&cells.chain([b'\n']).collect::<Vec<u8>>()).map_err(Error::write)?;
        }
    }
    Ok(())
}

/// Splits a rectangle into groups of whole rows, each of at most about two million cells.
fn whole_rows(rect: Rect) -> impl Iterator<Item = Rect> {
    rect.pieces(LONGEST_SIDE as usize, (2 * LONGEST_SIDE / rect.width()).min(64) as usize)
}

pub fn require_printable(rect: Rect) -> Result<()> {
    if rect.width().max(rect.height()) > LONGEST_SIDE || rect.area() > 1 << 32 {
        let size = format!("{}x{}", rect.width(), rect.height());
        return Err(Error::limit(format!(
            "{size} cells are too many for a character each: the limits are {LONGEST_SIDE} a side and 2^32 in all"
        )));
    }
    Ok(())
}
