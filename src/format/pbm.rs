//! Binary PBM (P4), a bit for each cell: the dense format for huge universes.

use std::io::{BufRead, BufReader, Read, Take, Write};

use super::{
    collector::Collector,
    compression::Input,
    document::Document,
    header::{Placement, parse_generation, parse_position},
    metadata::{Body, Metadata},
    seal::{self, Seal},
};
use crate::{
    cells::Bitmap,
    error::{Error, Result},
    geometry::{Point, Rect},
};

const LONGEST_SIDE: u64 = 2_000_000_000;
const MOST_CELLS: u128 = 1 << 40;
const LONGEST_HEADER: u64 = 64 << 20;

/// Dead cells in a row, in bytes, after which a picture with no grid is taken for an endless stream.
const IDLE_BYTES: u64 = 512 << 20;

/// The comment that names this program. Where it stands, the seal must too.
const SIGNATURE: &str = "written by gigalife";

fn require_size(width: u64, height: u64) -> Result<()> {
    if width.max(height) > LONGEST_SIDE || u128::from(width) * u128::from(height) > MOST_CELLS {
        return Err(Error::limit(format!(
            "a {width}x{height} PBM is too large: the limits are {LONGEST_SIDE} a side and 2^40 cells"
        )));
    }
    Ok(())
}

/// Pieces in the file's order, of at most 16 MiB: whole rows, or parts of one long row.
fn pieces(rect: Rect) -> impl Iterator<Item = Rect> {
    const CELLS: u64 = 1 << 27;
    let rows = CELLS / rect.width().next_multiple_of(64);
    rect.pieces(CELLS as usize, rows.clamp(1, 256) as usize)
}

pub fn open<'a>(input: Input<'a>, metadata: &mut Metadata) -> Result<Body<'a>> {
    let mut input = BufReader::new(input);
    let (position, width, height) = read_header(&mut input.by_ref().take(LONGEST_HEADER), metadata)?;
    require_size(width, height)?;
    let corner = position.unwrap_or_default();
    let rect = Rect::new(corner.x, corner.y, width, height)?;
    metadata.declared = Some(rect);
    metadata.bitmap_size = Some((width, height));
    metadata.header.placement = position.map_or(Placement::Loose { width, height }, |_| Placement::Fixed);
    Ok(Box::new(move |metadata, collector| read_cells(&mut input, rect, metadata, collector)))
}

fn read_header(input: &mut Take<impl BufRead>, metadata: &mut Metadata) -> Result<(Option<Point>, u64, u64)> {
    let (mut position, mut fields, mut field, mut is_signed) = (None, Vec::new(), String::new(), false);
    let (mut line, mut column) = (1, 0);
    while fields.len() < 3 {
        if input.limit() == 0 {
            return Err(Error::limit("the PBM header is longer than the limit of 64 MiB"));
        }
        let byte = input.by_ref().bytes().next().transpose().map_err(Error::read)?;
        column += 1;
        let byte = byte.ok_or_else(|| seal::damaged("its PBM header does not end").at((line, column)))?;
        if byte == b'#' {
            let mut comment = Vec::new();
            input.read_until(b'\n', &mut comment).map_err(Error::read)?;
            let comment = String::from_utf8_lossy(&comment);
            is_signed |= comment.trim() == SIGNATURE;
            take_comment(comment.trim(), metadata, &mut position).map_err(|error| error.at((line, column)))?;
        } else if !byte.is_ascii_whitespace() {
            field.push(byte.into());
            continue;
        }
        if !field.is_empty() {
            let number = if fields.is_empty() { Some(4) } else { field.parse().ok() };
            fields.push(number.ok_or_else(|| {
                Error::pattern("expected the picture's width and height")
                    .at((line, column - field.chars().count() as u64))
            })?);
            field.clear();
        }
        if matches!(byte, b'\n' | b'#') {
            line += 1;
            column = 0;
        }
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

fn read_cells(input: &mut impl Read, rect: Rect, metadata: &Metadata, collector: &mut Collector) -> Result<()> {
    let (mut bytes, mut idle) = (Vec::new(), 0);
    for piece in pieces(rect) {
        let stride = piece.width().div_ceil(8) as usize;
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
        bytes.extend([0; 8]);
        collector.bitmap(&Bitmap::from_words(piece, |start| {
            let at = (start.y - piece.top) as usize * stride + (start.x - piece.left) as usize / 8;
            mirrored_bytes(bytes[at..].first_chunk().map_or(0, |&word| u64::from_le_bytes(word)))
        }))?;
    }
    // This also takes a decompressor to its checksum.
    let extra =
        if metadata.is_compressed || metadata.seal.is_some() { input.read(&mut [0]).map_err(Error::read)? } else { 0 };
    if extra > 0 && metadata.seal.is_some() { Err(seal::damaged("it goes on past its last row")) } else { Ok(()) }
}

pub fn write(document: &Document, out: &mut dyn Write) -> Result<()> {
    let header = document.header;
    let board = document.board().filter(|board| board.area() <= MOST_CELLS);
    let rect = board.or(document.bounds).unwrap_or(Rect::cell(Point::new(0, 0)));
    require_size(rect.width(), rect.height())?;
    let position = if header.placement == Placement::Fixed {
        format!("# position {},{}\n", rect.left, rect.top)
    } else {
        String::new()
    };
    let top = format!(
        "P4\n# {SIGNATURE}\n# {}\n# rule {}\n# generation {}\n{position}{}{} {}\n",
        Seal::new(header, document.digest()?),
        header.rule_field(),
        header.generation,
        document.described("# name ", "# comment "),
        rect.width(),
        rect.height()
    );
    out.write_all(top.as_bytes()).map_err(Error::write)?;
    for piece in pieces(rect) {
        let (bitmap, stride) = (document.read(piece)?, piece.width().div_ceil(8) as usize);
        for y in piece.rows() {
            let row: Vec<[u8; 8]> = bitmap.row(y).iter().map(|&word| mirrored_bytes(word).to_le_bytes()).collect();
            out.write_all(&row.as_flattened()[..stride]).map_err(Error::write)?;
        }
    }
    Ok(())
}
