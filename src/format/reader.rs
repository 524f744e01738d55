//! Opens an input as a header and a stream of cells.

use std::{fs::File, io::Read, path::Path};

use super::{
    apgcode,
    collector::{Collector, Sink},
    compression,
    detect::{self, TextFormat},
    header::Replaced,
    life, macrocell, matrix,
    metadata::{Body, Metadata},
    pbm, plaintext, rle,
    scanner::Scanner,
    text::TextDecoder,
};
use crate::{
    cells::Tiles,
    error::{Error, Result},
};

pub struct Reader<'a> {
    pub metadata: Metadata,
    pub is_pbm: bool,
    body: Body<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(input: impl Read + 'a, replaced: Replaced) -> Result<Self> {
        let input = compression::decompress(Box::new(input))?;
        let mut metadata = Metadata { replaced, is_compressed: input.is_compressed, ..Metadata::default() };
        let is_pbm = detect::is_pbm(&input.magic)?;
        let body = if is_pbm {
            pbm::open(input.bytes, &mut metadata)?
        } else {
            open_text(Scanner::new(TextDecoder::new(input.bytes, &input.magic)), &mut metadata)?
        };
        Ok(Self { metadata, is_pbm, body })
    }

    pub fn open(path: &Path, replaced: Replaced) -> Result<Self> {
        Self::new(File::open(path).map_err(Error::read)?, replaced)
    }

    pub fn collect(mut self) -> Result<(Metadata, Tiles)> {
        let mut collector = Collector::default();
        (self.body)(&mut self.metadata, &mut collector)?;
        let cells = collector.finish();
        self.metadata.verify(&cells)?;
        Ok((self.metadata, cells))
    }

    /// Passes the cells on in pieces, and returns those that are left: all, if the input is small. The
    /// caller verifies them afterwards. `is_bounded` says that the sink has a grid.
    pub fn stream(mut self, sink: Sink, is_bounded: bool) -> Result<(Metadata, Tiles)> {
        let mut collector = Collector::streaming(sink, is_bounded);
        (self.body)(&mut self.metadata, &mut collector)?;
        Ok((self.metadata, collector.finish()))
    }
}

fn open_text<'a>(mut scanner: Scanner<'a>, metadata: &mut Metadata) -> Result<Body<'a>> {
    let format = detect::text_format(&mut scanner, metadata)?;
    // Comments do not count against the empty rows below them.
    scanner.made_progress();
    match format {
        TextFormat::Rle { position, has_header } => rle::open(scanner, metadata, position, has_header),
        TextFormat::Plaintext { empty_rows } => plaintext::open(scanner, empty_rows),
        TextFormat::Life => life::open(scanner, metadata),
        TextFormat::Macrocell => macrocell::open(scanner, metadata),
        TextFormat::Matrix => matrix::open(scanner),
        TextFormat::Apgcode => apgcode::open(scanner),
    }
}
