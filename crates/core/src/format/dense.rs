//! Code shared by the dense formats, which store a value for every cell: PBM, PGM, `.npy` and PNG.

use super::{
    collector::Collector,
    document::Document,
    header::{Placement, parse_generation, parse_position},
    metadata::Metadata,
    rule_file,
    seal::Seal,
};
use crate::{
    cells::Bitmap,
    error::{Error, Result},
    geometry::{Point, Rect},
};

const LONGEST_SIDE: u64 = 2_000_000_000;
const MOST_CELLS: u128 = 1 << 40;

/// The number of bytes of a dense file that are read or written at a time.
pub const PIECE_BYTES: u64 = 16 << 20;

/// Fails if a rectangle is too large for a dense format. `name` names the format in the error message.
pub fn require_size(name: &str, width: u64, height: u64) -> Result<()> {
    if width.max(height) > LONGEST_SIDE || u128::from(width) * u128::from(height) > MOST_CELLS {
        return Err(Error::limit(format!(
            "a {width}x{height} {name} is too large: the limits are {LONGEST_SIDE} a side and 2^40 cells"
        )));
    }
    Ok(())
}

/// Records a dense file's size and position in the metadata, and returns the rectangle that its cells cover.
pub fn declare(name: &str, position: Option<Point>, width: u64, height: u64, metadata: &mut Metadata) -> Result<Rect> {
    require_size(name, width, height)?;
    let corner = position.unwrap_or_default();
    let rect = Rect::new(corner.x, corner.y, width, height)?;
    metadata.declared = Some(rect);
    metadata.bitmap_size = Some((width, height));
    metadata.header.placement = position.map_or(Placement::Unpositioned { width, height }, |_| Placement::Fixed);
    Ok(rect)
}

pub fn rect_to_write(name: &str, document: &Document) -> Result<Rect> {
    let rect = document.dense_rect().unwrap_or(Rect::cell(Point::new(0, 0)));
    require_size(name, rect.width(), rect.height()).map(|()| rect)
}

/// Splits a rectangle, in file order, into pieces of at most `cells` cells, which must be a multiple of 64. A piece is
/// several whole rows, or part of one long row.
pub fn pieces(rect: Rect, cells: u64) -> impl Iterator<Item = Rect> {
    let rows = cells / rect.width().next_multiple_of(64);
    rect.pieces(cells as usize, rows.clamp(1, 256) as usize)
}

/// Splits a rectangle, in file order, into pieces that fit the memory available for saving.
pub fn pieces_to_write(rect: Rect, cells_in_a_byte: u64, document: &Document) -> impl Iterator<Item = Rect> + use<> {
    let wanted = (rect.area() / u128::from(cells_in_a_byte)).clamp(1 << 16, PIECE_BYTES.into()) as u64;
    pieces(rect, cells_in_a_byte * document.budget.buffer_size(wanted).next_multiple_of(64))
}

/// Parses a `#` comment from a Netpbm header or a PNG text chunk. It may give the rule, generation, position, name or
/// checksum.
pub fn take_comment(line: &str, number: u64, metadata: &mut Metadata, position: &mut Option<Point>) -> Result<()> {
    if let Some(text) = line.strip_prefix(rule_file::COMMENT_TAG) {
        return metadata.inline_rules.add_comment(text.trim_end_matches(['\r', '\n']), number);
    }
    let comment = line.strip_prefix('#').unwrap_or(line).trim();
    match (comment.split_once(' ').unwrap_or((comment, "")), Seal::parse(comment)?) {
        (_, Some(seal)) => metadata.seal = Some(seal),
        (("rule", rule), _) => metadata.set_rule(rule)?,
        (("generation", generation), _) => metadata.header.generation = parse_generation(generation)?,
        (("position", corner), _) => *position = Some(parse_position(corner)?),
        (("name", name), _) => metadata.header.name = Some(name.to_owned()),
        (("comment", text), _) => metadata.header.comments.push(text.to_owned()),
        _ => metadata.header.add_comment(comment),
    }
    Ok(())
}

pub fn highest(values: &[u8]) -> u8 {
    values.iter().fold(0, |highest, &value| highest.max(value))
}

/// Converts one piece of a picture from states to a bitmap. If the rule lacks a state, the error gives that pixel's row
/// and column.
pub fn bitmap_of_states(piece: Rect, picture: Rect, states: Vec<u8>, metadata: &mut Metadata) -> Result<Bitmap> {
    if highest(&states) > 1 {
        let mut is_seen = [false; 256];
        for (index, &state) in (0..).zip(&states) {
            if !std::mem::replace(&mut is_seen[usize::from(state)], true) {
                let row = piece.top.abs_diff(picture.top) + index / piece.width();
                let column = piece.left.abs_diff(picture.left) + index % piece.width();
                metadata.state(state.into(), (row + 1, column + 1)).map_err(|error| error.about("in the picture"))?;
            }
        }
    }
    Ok(Bitmap::from_states(piece, states))
}

/// Passes a bitmap to the collector, swapping live and dead cells if the options ask for that.
pub fn pass_on(bitmap: &Bitmap, metadata: &mut Metadata, collector: &mut Collector) -> Result<()> {
    if !metadata.options.inverts {
        return collector.bitmap(bitmap);
    }
    if metadata.seal.is_some() {
        metadata.before_inverting.get_or_insert_default().add(bitmap);
    }
    collector.bitmap(&Bitmap::from_words(bitmap.rect(), |start| !bitmap.word(start)))
}
