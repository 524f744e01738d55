//! Opens an input as a header and a stream of cells.

use std::{
    fs::File,
    io::{Cursor, Read},
    path::Path,
};

use super::{
    apgcode,
    collector::{Collector, Sink},
    compression,
    detect::{self, BinaryFormat, TextFormat},
    life, macrocell, matrix, mcell,
    metadata::{Body, Metadata, ReadOptions},
    netpbm, npy, plaintext, png, rle,
    scanner::Scanner,
    text::TextDecoder,
};
use crate::{
    cells::{CellSet, Tiles},
    error::{Error, Result},
};

pub struct Reader<'a> {
    pub metadata: Metadata,
    pub is_netpbm: bool,
    pub content: Content<'a>,
}

pub enum Content<'a> {
    Unread(Body<'a>),
    /// The cells of a format that is read all at once, because their position is not known until its last line.
    Whole(CellSet),
}

impl<'a> Reader<'a> {
    pub fn new(input: impl Read + 'a, options: ReadOptions) -> Result<Self> {
        let input = compression::decompress(Box::new(input))?;
        let mut metadata = Metadata::new(options, input.is_compressed);
        let format = detect::binary_format(&input.magic)?;
        let content = match format {
            Some(BinaryFormat::Netpbm) => Content::Unread(netpbm::open(input.bytes, &input.magic, &mut metadata)?),
            Some(BinaryFormat::Npy) => Content::Unread(npy::open(input.bytes, &mut metadata)?),
            Some(BinaryFormat::Png) => match png::open(input.bytes, &mut metadata)? {
                png::Picture::Pixels(body) => Content::Unread(body),
                png::Picture::Embedded(_) if metadata.options.inverts => {
                    return Err(Error::invalid("a picture can be inverted only if its cells fill it in whole pixels"));
                }
                png::Picture::Embedded(text) => {
                    open_text(Scanner::new(TextDecoder::new(Box::new(Cursor::new(text)))), &mut metadata)?
                }
            },
            None => open_text(Scanner::new(TextDecoder::new(input.bytes)), &mut metadata)?,
        };
        Ok(Self { metadata, is_netpbm: format == Some(BinaryFormat::Netpbm), content })
    }

    /// Opens a pattern file, and puts its folder first in the search path for rule files.
    pub fn open(path: &Path, mut options: ReadOptions) -> Result<Self> {
        options.rule_path.splice(0..0, path.parent().map(Path::to_owned));
        Self::new(File::open(path).map_err(Error::read)?, options)
    }

    pub fn collect(mut self) -> Result<(Metadata, CellSet)> {
        let cells = match self.content {
            Content::Whole(cells) => cells,
            Content::Unread(body) => {
                let mut collector = Collector::default();
                body(&mut self.metadata, &mut collector)?;
                CellSet::Tiles(collector.finish())
            }
        };
        let cells = self.metadata.finalise_set(cells)?;
        Ok((self.metadata, cells))
    }
}

/// Reads the cells and passes them to `sink` in batches. Returns the last batch, which is all the cells of a small
/// input. The caller must then call [`Metadata::finalise`]. `is_bounded` says whether the sink is a bounded grid.
pub fn stream(body: Body, metadata: &mut Metadata, sink: Sink, is_bounded: bool) -> Result<Tiles> {
    let mut collector = Collector::streaming(sink, is_bounded);
    body(metadata, &mut collector)?;
    Ok(collector.finish())
}

fn open_text<'a>(mut scanner: Scanner<'a>, metadata: &mut Metadata) -> Result<Content<'a>> {
    let format = detect::text_format(&mut scanner, metadata)?;
    if !matches!(format, TextFormat::Matrix | TextFormat::PlainNetpbm) {
        metadata.options.refuse_inverting()?;
    }
    // To stop endless streams, the scanner refuses input that goes on too long without a live cell. Its count restarts
    // after the header, so that long comments and the empty rows below them do not exceed the limit together.
    scanner.made_progress();
    let body = match format {
        TextFormat::Rle { position, has_header } => rle::open(scanner, metadata, position, has_header),
        TextFormat::Plaintext { empty_rows } => plaintext::open(scanner, empty_rows),
        TextFormat::Life => life::open(scanner, metadata),
        TextFormat::Macrocell => return macrocell::read(scanner, metadata).map(CellSet::Tree).map(Content::Whole),
        TextFormat::MCell => return mcell::read(scanner, metadata).map(CellSet::Tiles).map(Content::Whole),
        TextFormat::Matrix => matrix::open(scanner),
        TextFormat::PlainNetpbm => netpbm::plain::open(scanner, metadata),
        TextFormat::Apgcode => apgcode::open(scanner),
    };
    body.map(Content::Unread)
}
