//! Plaintext (`.cells`): a character for each cell.

use std::io::Write;

use super::{
    Placement,
    canvas::{Canvas, Pen},
    preamble::is_fence,
    reader::Body,
    scanner::Scanner,
    writer::Document,
};
use crate::{Error, Point, Rect, Result, cells::Cells};

/// A grid up to this size is written whole, so that it comes back at the same place.
const LARGEST_BOARD: u128 = 1 << 24;

/// No side may be longer, or the empty stretches would be too long to read back.
const LONGEST_SIDE: u64 = 1_000_000;

pub fn is_row(line: &str) -> bool {
    !line.is_empty() && line.chars().all(|c| ".Oo* ".contains(c))
}

/// `y` empty rows have been read already.
pub fn open<'a>(mut scanner: Scanner<'a>, mut y: i64) -> Result<Body<'a>> {
    Ok(Box::new(move |reading, canvas| {
        let (mut width, mut height) = (0, 0);
        let (mut indent, mut has_dots, mut suspect) = (None, false, None);
        loop {
            scanner.skip_blanks()?;
            match scanner.peek()? {
                None => break,
                Some('!' | '#') => reading.header.add_comment(&scanner.rest_of_line()?[1..]),
                Some('`' | '~' | '[') if is_fence(&scanner.preview_line()?) => break,
                Some(_) => {
                    let place = scanner.next_place();
                    let row = read_row(&mut scanner, canvas, Point::new(0, y))?;
                    y += 1;
                    if row.length > 0 {
                        (width, height, has_dots) = (width.max(row.length), y as u64, has_dots || row.has_dots);
                        let has_blanks = row.is_spaced || *indent.get_or_insert(place.1) != place.1;
                        suspect = suspect.or(has_blanks.then_some(place));
                    }
                }
            }
        }
        // With no dots anywhere, the blanks may be what stands for dead cells.
        if let Some(place) = suspect.filter(|_| !has_dots) {
            return Err(Error::pattern(BLANKS).at(place));
        }
        reading.header.placement = Placement::Loose { width, height };
        Ok(())
    }))
}

const BLANKS: &str = "this row has blanks among its cells: write . for a dead cell";

pub struct Row {
    length: u64,
    has_dots: bool,
    is_spaced: bool,
}

/// Reads a line of cells.
pub fn read_row(scanner: &mut Scanner, canvas: &mut Canvas, start: Point) -> Result<Row> {
    let (mut pen, mut length, mut gaps, mut has_dots) = (Pen::default(), 0, 0, false);
    let place = scanner.next_place();
    while let Some(character) = scanner.next_in_line()? {
        match character {
            ' ' => {
                scanner.skip_blanks()?;
                gaps += i64::from(scanner.peek()?.is_some_and(|next| next != '\n'));
                continue;
            }
            'O' | 'o' | '*'
                if pen.run(canvas, start.moved(length, 0), 1).map_err(|error| error.at(scanner.place()))? =>
            {
                scanner.made_progress()
            }
            'O' | 'o' | '*' => {}
            '.' => has_dots = true,
            '[' if scanner.skip("/code]")? => continue,
            '`' if scanner.skip("``")? => continue,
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
    if pen.lift(canvas).map_err(|error| error.at(place))? {
        scanner.made_progress();
    }
    Ok(Row { length: length as u64, has_dots, is_spaced: gaps > 0 })
}

pub fn write(document: &Document, out: &mut dyn Write) -> Result<()> {
    let board = document.board().filter(|board| board.area() <= LARGEST_BOARD).or(document.census.bounds);
    // Golly reads O as the only live cell, and comments as comments, only if the first line is one.
    let described = document.described("!Name: ", "!");
    out.write_all(if described.is_empty() { "!\n" } else { &described }.as_bytes()).map_err(Error::write)?;
    board.map_or(Ok(()), |board| write_rows(document.cells, board, b'O', board.area() > LARGEST_BOARD, out))
}

/// The cells of a rectangle, with `.` for the dead. With `trims`, a row ends at its last live cell.
pub fn write_rows(cells: &dyn Cells, rect: Rect, alive: u8, trims: bool, out: &mut dyn Write) -> Result<()> {
    require_printable(rect)?;
    for piece in rect.pieces(LONGEST_SIDE as usize, 64) {
        let bitmap = cells.read(piece)?;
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

pub fn require_printable(rect: Rect) -> Result<()> {
    if rect.width().max(rect.height()) > LONGEST_SIDE || rect.area() > 1 << 32 {
        let size = format!("{}x{}", rect.width(), rect.height());
        return Err(Error::limit(format!(
            "{size} cells are too many for a character each: the limits are {LONGEST_SIDE} a side and 2^32 in all"
        )));
    }
    Ok(())
}
