//! Binary PBM (P4) with a bit for each cell, and PGM (P5) with a byte: the dense formats for huge universes.

use std::io::{BufRead, BufReader, Read, Take, Write};

use super::{
    collector::Collector,
    compression::Input,
    document::Document,
    header::{Placement, parse_generation, parse_position},
    metadata::{Body, Metadata},
    rule_file,
    seal::{self, Seal},
};
use crate::{
    cells::Bitmap,
    error::{Error, Result},
    geometry::{Point, Rect},
};

const LONGEST_SIDE: u64 = 2_000_000_000;
const MOST_CELLS: u128 = 1 << 40;
/// It has room for the most comments that are written, and for a rule file.
const LONGEST_HEADER: u64 = 128 << 20;

/// Dead cells in a row, in bytes, after which a picture with no grid is taken for an endless stream.
const IDLE_BYTES: u64 = 512 << 20;

/// The comment that names this program. Where it stands, the seal must too.
const SIGNATURE: &str = "written by gigalife";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    Bit,
    Byte,
}

impl Depth {
    fn name(self) -> &'static str {
        if self == Self::Bit { "PBM" } else { "PGM" }
    }

    fn cells_in_a_byte(self) -> u64 {
        if self == Self::Bit { 8 } else { 1 }
    }
}

fn require_size(depth: Depth, width: u64, height: u64) -> Result<()> {
    if width.max(height) > LONGEST_SIDE || u128::from(width) * u128::from(height) > MOST_CELLS {
        return Err(Error::limit(format!(
            "a {width}x{height} {} is too large: the limits are {LONGEST_SIDE} a side and 2^40 cells",
            depth.name()
        )));
    }
    Ok(())
}

/// Pieces in the file's order, of at most 16 MiB: whole rows, or parts of one long row.
fn pieces(depth: Depth, rect: Rect) -> impl Iterator<Item = Rect> {
    let cells = depth.cells_in_a_byte() << 24;
    let rows = cells / rect.width().next_multiple_of(64);
    rect.pieces(cells as usize, rows.clamp(1, 256) as usize)
}

pub fn open<'a>(input: Input<'a>, magic: &[u8], metadata: &mut Metadata) -> Result<Body<'a>> {
    let depth = if magic.starts_with(b"P4") { Depth::Bit } else { Depth::Byte };
    let mut input = BufReader::new(input);
    let (position, width, height) = read_header(&mut input.by_ref().take(LONGEST_HEADER), depth, metadata)?;
    require_size(depth, width, height)?;
    let corner = position.unwrap_or_default();
    let rect = Rect::new(corner.x, corner.y, width, height)?;
    metadata.declared = Some(rect);
    metadata.bitmap_size = Some((width, height));
    metadata.header.placement = position.map_or(Placement::Loose { width, height }, |_| Placement::Fixed);
    Ok(Box::new(move |metadata, collector| read_cells(&mut input, depth, rect, metadata, collector)))
}

fn read_header(
    input: &mut Take<impl BufRead>,
    depth: Depth,
    metadata: &mut Metadata,
) -> Result<(Option<Point>, u64, u64)> {
    let (mut position, mut fields, mut field, mut is_signed) = (None, Vec::new(), String::new(), false);
    let (mut line, mut column) = (1, 0);
    let name = depth.name();
    while fields.len() < if depth == Depth::Bit { 3 } else { 4 } {
        if input.limit() == 0 {
            return Err(Error::limit(format!("the {name} header is longer than the limit of 128 MiB")));
        }
        let byte = input.by_ref().bytes().next().transpose().map_err(Error::read)?;
        column += 1;
        let byte = byte.ok_or_else(|| seal::damaged(&format!("its {name} header does not end")).at((line, column)))?;
        if byte == b'#' {
            let mut comment = vec![b'#'];
            input.read_until(b'\n', &mut comment).map_err(Error::read)?;
            let comment = String::from_utf8_lossy(&comment);
            let taken = match comment.strip_prefix(rule_file::COMMENT_TAG) {
                Some(text) => metadata.inline_rules.add_comment(text.trim_end_matches(['\r', '\n']), line),
                None => take_comment(comment[1..].trim(), metadata, &mut position),
            };
            taken.map_err(|error| error.at((line, column)))?;
            is_signed |= comment[1..].trim() == SIGNATURE;
        } else if !byte.is_ascii_whitespace() {
            field.push(byte.into());
            continue;
        }
        if !field.is_empty() {
            let number = if fields.is_empty() { Some(4) } else { field.parse().ok() };
            fields.push(number.ok_or_else(|| {
                let what = if fields.len() < 3 { "width and height" } else { "highest value" };
                Error::pattern(format!("expected the picture's {what}"))
                    .at((line, column - field.chars().count() as u64))
            })?);
            field.clear();
        }
        if matches!(byte, b'\n' | b'#') {
            line += 1;
            column = 0;
        }
    }
    if let Some(highest) = fields.get(3).filter(|highest| !(1..=255).contains(*highest)) {
        return Err(Error::pattern(format!("the PGM's highest value is {highest}, and it must be from 1 to 255")));
    }
    if is_signed && metadata.seal.is_none() {
        return Err(seal::damaged("its digest line is missing"));
    }
    Ok((position, fields[1], fields[2]))
}

fn take_comment(comment: &str, metadata: &mut Metadata, position: &mut Option<Point>) -> Result<()> {
    match (comment.split_once(' ').unwrap_or((comment, "")), Seal::parse(comment)?) {
        (_, Some(seal)) => metadata.seal = Some(seal),
        (("rule", rule), _) => metadata.set_rule(rule)?,
        (("generation", generation), _) => metadata.header.generation = parse_generation(generation)?,
        (("position", corner), _) => *position = Some(parse_position(corner)?),
        (("name", name), _) => metadata.header.name = Some(name.to_owned()),
        (("comment", text), _) => metadata.header.comments.push(text.to_owned()),
        _ if comment == SIGNATURE => {}
        _ => metadata.header.add_comment(comment),
    }
    Ok(())
}

/// PBM has the leftmost cell in each byte's highest bit.
fn mirrored_bytes(word: u64) -> u64 {
    word.reverse_bits().swap_bytes()
}

fn bitmap_of_bits(piece: Rect, bytes: &mut Vec<u8>) -> Bitmap {
    let stride = piece.width().div_ceil(8) as usize;
    bytes.extend([0; 8]);
    Bitmap::from_words(piece, |start| {
        let at = (start.y - piece.top) as usize * stride + (start.x - piece.left) as usize / 8;
        mirrored_bytes(bytes[at..].first_chunk().map_or(0, |&word| u64::from_le_bytes(word)))
    })
}

/// A state that the rule lacks is placed by its row and column in the picture.
fn bitmap_of_states(piece: Rect, picture: Rect, states: Vec<u8>, metadata: &mut Metadata) -> Result<Bitmap> {
    let mut is_met = [false; 256];
    for (index, &state) in (0..).zip(&states) {
        if !std::mem::replace(&mut is_met[usize::from(state)], true) {
            let row = piece.top.abs_diff(picture.top) + index / piece.width();
            let column = piece.left.abs_diff(picture.left) + index % piece.width();
            metadata.state(state.into(), (row + 1, column + 1)).map_err(|error| error.about("in the picture"))?;
        }
    }
    Ok(Bitmap::from_states(piece, states))
}

fn read_cells(
    input: &mut impl Read,
    depth: Depth,
    rect: Rect,
    metadata: &mut Metadata,
    collector: &mut Collector,
) -> Result<()> {
    let (mut bytes, mut idle) = (Vec::new(), 0);
    for piece in pieces(depth, rect) {
        let stride = piece.width().div_ceil(depth.cells_in_a_byte()) as usize;
        let size = stride * piece.height() as usize;
        bytes.clear();
        if input.by_ref().take(size as u64).read_to_end(&mut bytes).map_err(Error::read)? < size {
            return Err(seal::damaged(&format!(
                "it ends in row {} of {}",
                (piece.top - rect.top) as usize + bytes.len() / stride + 1,
                rect.height()
            )));
        }
        if bytes.chunks(4096).all(|chunk| *chunk == [0; 4096][..chunk.len()]) {
            idle += size as u64;
            if idle > IDLE_BYTES && metadata.header.grid().is_none() && metadata.seal.is_none() {
                return Err(Error::limit("the picture has gone on for 512 MiB with no live cell"));
            }
            continue;
        }
        idle = 0;
        collector.bitmap(&match depth {
            Depth::Bit => bitmap_of_bits(piece, &mut bytes),
            Depth::Byte => bitmap_of_states(piece, rect, std::mem::take(&mut bytes), metadata)?,
        })?;
    }
    // This also takes a decompressor to its checksum.
    let extra =
        if metadata.is_compressed || metadata.seal.is_some() { input.read(&mut [0]).map_err(Error::read)? } else { 0 };
    if extra > 0 && metadata.seal.is_some() { Err(seal::damaged("it goes on past its last row")) } else { Ok(()) }
}

pub fn write_pbm(document: &Document, out: &mut dyn Write) -> Result<()> {
    write(document, Depth::Bit, out)
}

pub fn write_pgm(document: &Document, out: &mut dyn Write) -> Result<()> {
    write(document, Depth::Byte, out)
}

fn write(document: &Document, depth: Depth, out: &mut dyn Write) -> Result<()> {
    let header = document.header;
    let board = document.board().filter(|board| board.area() <= MOST_CELLS);
    let rect = board.or(document.bounds).unwrap_or(Rect::cell(Point::new(0, 0)));
    require_size(depth, rect.width(), rect.height())?;
    let position = if header.placement == Placement::Fixed {
        format!("# position {},{}\n", rect.left, rect.top)
    } else {
        String::new()
    };
    let (magic, highest) = match depth {
        Depth::Bit => ("P4", String::new()),
        Depth::Byte => ("P5", format!("{}\n", header.states() - 1)),
    };
    let top = format!(
        "{magic}\n# {SIGNATURE}\n# {}\n{}# rule {}\n# generation {}\n{position}{}{} {}\n{highest}",
        Seal::new(header, document.digest()?),
        rule_file::as_comments(header.rule),
        header.rule_field(),
        header.generation,
        document.described("# name ", "# comment "),
        rect.width(),
        rect.height()
    );
    out.write_all(top.as_bytes()).map_err(Error::write)?;
    for piece in pieces(depth, rect) {
        let (bitmap, stride) = (document.read(piece)?, piece.width().div_ceil(8) as usize);
        if depth == Depth::Byte {
            out.write_all(&bitmap.to_states()).map_err(Error::write)?;
            continue;
        }
        for y in piece.rows() {
            let row: Vec<[u8; 8]> = bitmap.row(y).iter().map(|&word| mirrored_bytes(word).to_le_bytes()).collect();
            out.write_all(&row.as_flattened()[..stride]).map_err(Error::write)?;
        }
    }
    Ok(())
}
