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
    cells::{CellSet, Tiles, Tree},
    error::{Error, Result},
};

pub struct Reader<'a> {
    pub metadata: Metadata,
    pub is_pbm: bool,
    pub content: Content<'a>,
}

pub enum Content<'a> {
    Unread(Body<'a>),
    /// It is read whole at once, since it cannot be placed until its last line.
    Tree(Tree),
}

impl<'a> Reader<'a> {
    pub fn new(input: impl Read + 'a, replaced: Replaced) -> Result<Self> {
        let input = compression::decompress(Box::new(input))?;
        let mut metadata = Metadata { replaced, is_compressed: input.is_compressed, ..Metadata::default() };
        let is_pbm = detect::is_pbm(&input.magic)?;
        let content = if is_pbm {
            Content::Unread(pbm::open(input.bytes, &mut metadata)?)
        } else {
            open_text(Scanner::new(TextDecoder::new(input.bytes, &input.magic)), &mut metadata)?
        };
        Ok(Self { metadata, is_pbm, content })
    }

    pub fn open(path: &Path, replaced: Replaced) -> Result<Self> {
        Self::new(File::open(path).map_err(Error::read)?, replaced)
    }

    pub fn collect(mut self) -> Result<(Metadata, CellSet)> {
        let cells = match self.content {
            Content::Tree(tree) => CellSet::Tree(tree),
            Content::Unread(body) => {
                let mut collector = Collector::default();
                body(&mut self.metadata, &mut collector)?;
                CellSet::Tiles(collector.finish())
            }
        };
        self.metadata.verify(cells.as_cells())?;
        Ok((self.metadata, cells))
    }
}

/// Passes the cells on in pieces, and returns those that are left: all, if the input is small. The
/// caller verifies them afterwards. `is_bounded` says that the sink has a grid.
pub fn stream(body: Body, metadata: &mut Metadata, sink: Sink, is_bounded: bool) -> Result<Tiles> {
    let mut collector = Collector::streaming(sink, is_bounded);
    body(metadata, &mut collector)?;
    Ok(collector.finish())
}

fn open_text<'a>(mut scanner: Scanner<'a>, metadata: &mut Metadata) -> Result<Content<'a>> {
    let format = detect::text_format(&mut scanner, metadata)?;
    // Comments do not count against the empty rows below them.
    scanner.made_progress();
    let body = match format {
        TextFormat::Rle { position, has_header } => rle::open(scanner, metadata, position, has_header),
        TextFormat::Plaintext { empty_rows } => plaintext::open(scanner, empty_rows),
        TextFormat::Life => life::open(scanner, metadata),
        TextFormat::Macrocell => return macrocell::read(scanner, metadata).map(Content::Tree),
        TextFormat::Matrix => matrix::open(scanner),
        TextFormat::Apgcode => apgcode::open(scanner),
    };
    body.map(Content::Unread)
}
