//! Reads and writes binary PBM (P4, a bit for each cell) and PGM (P5, a byte for each cell), the formats for huge dense
//! universes.

mod header;
pub(super) mod plain;

use std::io::{self, BufReader, Read, Write};

use header::{Header, Raster, SIGNATURE};

pub use super::raw_rows::{Depth, Rows};
use super::{
    brightness::{Brightness, PIECE_PIXELS, TRANSPARENT},
    collector::Collector,
    compression::Input,
    dense,
    document::Document,
    header::Placement,
    metadata::{Body, Metadata},
    rule_file,
    seal::{self, Seal},
};
use crate::{
    cells::Bitmap,
    error::{Error, Result},
    geometry::Rect,
};

/// The longest header that is read. It allows for the longest comments that gigalife writes, plus an embedded rule
/// file.
const LONGEST_HEADER: u64 = 128 << 20;

/// A picture with no grid and no checksum is refused as an endless stream after this many consecutive blank bytes.
const IDLE_BYTES: u64 = 512 << 20;

impl Depth {
    /// Splits a rectangle, in file order, into pieces that are small enough to hold in memory.
    pub fn pieces(self, rect: Rect) -> impl Iterator<Item = Rect> {
        dense::pieces(rect, self.cells_in_a_byte() * dense::PIECE_BYTES)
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

pub fn open<'a>(input: Input<'a>, magic: &[u8], metadata: &mut Metadata) -> Result<Body<'a>> {
    let depth = if magic.starts_with(b"P4") { Depth::Bit } else { Depth::Byte };
    let mut input = BufReader::new(input);
    let mut header = input.by_ref().take(LONGEST_HEADER);
    let raster = Header::read(&mut header, depth.name())?.declare(depth.name(), metadata)?;
    let is_raw = metadata.seal.is_some() && !metadata.is_compressed && !metadata.options.inverts && raster.has_states;
    metadata.raw_rows = is_raw.then_some(Rows { depth, start: LONGEST_HEADER - header.limit() });
    Ok(Box::new(move |metadata, collector| {
        let mut pieces = Pieces { input, picture: raster.rect, idle_bytes: 0 };
        if raster.has_states {
            pieces.read_states(depth, metadata, collector)?;
        } else {
            pieces.read_brightness(raster, metadata, collector)?;
        }
        pieces.finish(metadata)
    }))
}

/// Reverses the bits of each byte, because PBM stores the leftmost cell in a byte's highest bit.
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

/// Reads the pixels that follow a binary Netpbm header, one piece at a time.
struct Pieces<'a> {
    input: BufReader<Input<'a>>,
    picture: Rect,
    idle_bytes: u64,
}

impl Pieces<'_> {
    /// Reads the bytes of one piece of the picture. `stride` is the number of bytes in each of its rows.
    fn read(&mut self, piece: Rect, stride: u64, bytes: &mut Vec<u8>) -> Result<()> {
        bytes.clear();
        let size = stride * piece.height();
        let count = self.input.by_ref().take(size).read_to_end(bytes).map_err(Error::read)? as u64;
        if count < size {
            let row = piece.top.abs_diff(self.picture.top) + count / stride + 1;
            return Err(seal::damaged(&format!("it ends in row {row} of {}", self.picture.height())));
        }
        Ok(())
    }

    /// Whether a piece of the picture is blank, meaning that all of `bytes` equal `byte`. To stop an endless stream,
    /// this fails after [`IDLE_BYTES`] blank bytes in a row, unless the file names a grid or has a checksum.
    fn is_idle(&mut self, bytes: &[u8], byte: u8, metadata: &Metadata) -> Result<bool> {
        let is_idle = bytes.chunks(4096).all(|chunk| *chunk == [byte; 4096][..chunk.len()]);
        self.idle_bytes = if is_idle { self.idle_bytes + bytes.len() as u64 } else { 0 };
        if self.idle_bytes > IDLE_BYTES && metadata.header.grid().is_none() && metadata.seal.is_none() {
            return Err(Error::limit("the picture has gone on for 512 MiB with nothing in it"));
        }
        Ok(is_idle)
    }

    fn read_states(&mut self, depth: Depth, metadata: &mut Metadata, collector: &mut Collector) -> Result<()> {
        let mut bytes = Vec::new();
        for piece in depth.pieces(self.picture) {
            self.read(piece, depth.bytes_across(piece), &mut bytes)?;
            if !metadata.options.inverts && self.is_idle(&bytes, 0, metadata)? {
                continue;
            }
            let bitmap = match depth {
                Depth::Bit => bitmap_of_bits(piece, &mut bytes),
                Depth::Byte => dense::bitmap_of_states(piece, self.picture, std::mem::take(&mut bytes), metadata)?,
            };
            dense::pass_on(&bitmap, metadata, collector)?;
        }
        Ok(())
    }

    fn read_brightness(&mut self, raster: Raster, metadata: &mut Metadata, collector: &mut Collector) -> Result<()> {
        let (mut brightness, mut bytes, is_wide) = (raster.brightness(), Vec::new(), raster.highest > 255);
        for piece in dense::pieces(self.picture, PIECE_PIXELS) {
            self.read(piece, piece.width() << u8::from(is_wide), &mut bytes)?;
            self.is_idle(&bytes, bytes[0], metadata)?;
            let values: Vec<Brightness> = if is_wide {
                bytes.as_chunks().0.iter().map(|&pair| Brightness::from_be_bytes(pair).min(TRANSPARENT - 1)).collect()
            } else {
                bytes.iter().map(|&byte| Brightness::from(byte)).collect()
            };
            brightness.add(piece, &values, metadata, collector)?;
        }
        brightness.finish(metadata, collector)
    }

    fn finish(mut self, metadata: &Metadata) -> Result<()> {
        // Reading past the last row also makes a decompressor verify its checksum.
        let looks = metadata.is_compressed || metadata.seal.is_some();
        let extra = if looks { self.input.read(&mut [0]).map_err(Error::read)? } else { 0 };
        if extra > 0 && metadata.seal.is_some() { Err(seal::damaged("it goes on past its last row")) } else { Ok(()) }
    }
}

pub async fn write(document: &Document<'_>, depth: Depth, out: &mut dyn Write) -> Result<()> {
    let (header, rect) = header(document, depth).await?;
    out.write_all(header.as_bytes()).map_err(Error::write)?;
    for piece in dense::pieces_to_write(rect, depth.cells_in_a_byte(), document) {
        depth.write(&document.read(piece).await?, out).map_err(Error::write)?;
    }
    Ok(())
}

/// Formats a PBM or PGM header. Also returns the rectangle of cells that must follow it.
pub async fn header(document: &Document<'_>, depth: Depth) -> Result<(String, Rect)> {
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
        Seal::new(header, document.digest().await?),
        rule_file::as_comments(header.rule),
        header.rule_field(),
        header.generation,
        document.comment_lines("# name ", "# comment "),
        rect.width(),
        rect.height()
    );
    Ok((top, rect))
}
