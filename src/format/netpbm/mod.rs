//! Binary PBM (P4) with a bit for each cell, and PGM (P5) with a byte: the dense formats for huge universes.

use std::io::{self, BufRead, BufReader, Read, Take, Write};

use serde::{Deserialize, Serialize};

use super::{
    collector::Collector,
    compression::Input,
    dense::{self, Greys},
    document::Document,
    header::Placement,
    metadata::{Body, Metadata},
    rule_file,
    seal::{self, Seal},
};
use crate::{
    cells::Bitmap,
    error::{Error, Result},
    geometry::{Point, Rect},
};

/// It has room for the most comments that are written, and for a rule file.
const LONGEST_HEADER: u64 = 128 << 20;

/// Dead cells in a row, in bytes, after which a picture with no grid is taken for an endless stream.
const IDLE_BYTES: u64 = 512 << 20;

/// The comment that names this program. Where it stands, the seal must too.
const SIGNATURE: &str = "written by gigalife";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Depth {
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

    pub fn bytes_across(self, rect: Rect) -> u64 {
        rect.width().div_ceil(self.cells_in_a_byte())
    }

    /// In the file's order, and each small enough to hold.
    pub fn pieces(self, rect: Rect) -> impl Iterator<Item = Rect> {
        dense::pieces(rect, self.cells_in_a_byte())
    }

    pub fn write(self, bitmap: &Bitmap, out: &mut dyn Write) -> io::Result<()> {
        if self == Self::Byte {
            return out.write_all(&bitmap.to_states());
        }
        for y in bitmap.rect().rows() {
            let row: Vec<[u8; 8]> = bitmap.row(y).iter().map(|&word| mirrored_bytes(word).to_le_bytes()).collect();
            out.write_all(&row.as_flattened()[..self.bytes_across(bitmap.rect()) as usize])?;
        }
        Ok(())
    }
}

/// Where the cells lie in a file that is not compressed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Rows {
    pub depth: Depth,
    /// The header's length.
    pub start: u64,
}

impl Rows {
    pub fn offset(self, picture: Rect, y: i64) -> u64 {
        self.start + self.depth.bytes_across(picture) * y.abs_diff(picture.top)
    }
}

/// What a header says besides the metadata.
struct Fields {
    position: Option<Point>,
    width: u64,
    height: u64,
    highest: u64,
}

pub fn open<'a>(input: Input<'a>, magic: &[u8], metadata: &mut Metadata) -> Result<Body<'a>> {
    let depth = if magic.starts_with(b"P4") { Depth::Bit } else { Depth::Byte };
    let mut input = BufReader::new(input);
    let mut header = input.by_ref().take(LONGEST_HEADER);
    let Fields { position, width, height, highest } = read_header(&mut header, depth, metadata)?;
    let rect = dense::declare(depth.name(), position, width, height, metadata)?;
    // Other programs write 255 whatever the values mean. Ours is the rule's highest state.
    let greys = (highest == 255 && metadata.header.states() < 256).then(Greys::default);
    let is_raw = metadata.seal.is_some() && !metadata.is_compressed && !metadata.options.inverts && greys.is_none();
    metadata.raw_rows = is_raw.then_some(Rows { depth, start: LONGEST_HEADER - header.limit() });
    Ok(Box::new(move |metadata, collector| read_cells(&mut input, depth, rect, greys, metadata, collector)))
}

fn read_header(input: &mut Take<impl BufRead>, depth: Depth, metadata: &mut Metadata) -> Result<Fields> {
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
            if comment[1..].trim() == SIGNATURE {
                is_signed = true;
            } else {
                dense::take_comment(&comment, line, metadata, &mut position)
                    .map_err(|error| error.at((line, column)))?;
            }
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
    Ok(Fields { position, width: fields[1], height: fields[2], highest: fields.get(3).copied().unwrap_or(1) })
}

/// PBM has the leftmost cell in each byte's highest bit.
fn mirrored_bytes(word: u64) -> u64 {
    word.reverse_bits().swap_bytes()
}

pub fn bitmap_of_bits(piece: Rect, bytes: &mut Vec<u8>) -> Bitmap {
    let stride = piece.width().div_ceil(8) as usize;
    bytes.extend([0; 8]);
    Bitmap::from_words(piece, |start| {
        let at = (start.y - piece.top) as usize * stride + (start.x - piece.left) as usize / 8;
        mirrored_bytes(bytes[at..].first_chunk().map_or(0, |&word| u64::from_le_bytes(word)))
    })
}

fn read_cells(
    input: &mut impl Read,
    depth: Depth,
    rect: Rect,
    mut greys: Option<Greys>,
    metadata: &mut Metadata,
    collector: &mut Collector,
) -> Result<()> {
    let (mut bytes, mut idle) = (Vec::new(), 0);
    for piece in depth.pieces(rect) {
        let stride = depth.bytes_across(piece) as usize;
        let size = stride * piece.height() as usize;
        bytes.clear();
        if input.by_ref().take(size as u64).read_to_end(&mut bytes).map_err(Error::read)? < size {
            return Err(seal::damaged(&format!(
                "it ends in row {} of {}",
                (piece.top - rect.top) as usize + bytes.len() / stride + 1,
                rect.height()
            )));
        }
        if !metadata.options.inverts && bytes.chunks(4096).all(|chunk| *chunk == [0; 4096][..chunk.len()]) {
            idle += size as u64;
            if idle > IDLE_BYTES && metadata.header.grid().is_none() && metadata.seal.is_none() {
                return Err(Error::limit("the picture has gone on for 512 MiB with no live cell"));
            }
            continue;
        }
        idle = 0;
        if let Some(greys) = &mut greys {
            greys.turn_into_states(&mut bytes, metadata);
        }
        let bitmap = match depth {
            Depth::Bit => bitmap_of_bits(piece, &mut bytes),
            Depth::Byte => dense::bitmap_of_states(piece, rect, std::mem::take(&mut bytes), metadata)?,
        };
        dense::pass_on(&bitmap, metadata, collector)?;
    }
    greys.map_or(Ok(()), |greys| greys.finish(metadata))?;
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
    let (header, rect) = header(document, depth)?;
    out.write_all(header.as_bytes()).map_err(Error::write)?;
    depth.pieces(rect).try_for_each(|piece| depth.write(&document.read(piece)?, out).map_err(Error::write))
}

/// With the cells that are to follow it.
pub fn header(document: &Document, depth: Depth) -> Result<(String, Rect)> {
    let header = document.header;
    let rect = dense::rect_to_write(depth.name(), document)?;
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
    Ok((top, rect))
}
