//! Opens an input as a header and a stream of cells.

use std::{fs::File, io::Read, path::Path};

use super::{
    canvas::{Canvas, Sink},
    detect,
    header::Replaced,
    metadata::{Body, Reading},
    pbm,
    scanner::Scanner,
    source,
};
use crate::{
    cells::Tiles,
    error::{Error, Result},
};

pub struct Reader<'a> {
    pub reading: Reading,
    body: Body<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(input: impl Read + 'a, replaced: Replaced) -> Result<Self> {
        let source = source::open(Box::new(input))?;
        let mut reading = Reading { replaced, is_compressed: source.is_compressed, ..Reading::default() };
        let body = if source.is_bitmap {
            pbm::open(source.bytes, &mut reading)?
        } else {
            detect::open(Scanner::new(source.bytes), &mut reading)?
        };
        Ok(Self { reading, body })
    }

    pub fn open(path: &Path, replaced: Replaced) -> Result<Self> {
        Self::new(File::open(path).map_err(Error::read)?, replaced)
    }

    pub fn collect(mut self) -> Result<(Reading, Tiles)> {
        let mut canvas = Canvas::default();
        (self.body)(&mut self.reading, &mut canvas)?;
        let cells: Tiles = canvas.finish()?;
        self.reading.verify(&cells)?;
        Ok((self.reading, cells))
    }

    /// Passes the cells on in pieces. The caller verifies them afterwards.
    pub fn stream(mut self, sink: Sink) -> Result<Reading> {
        let mut canvas = Canvas::streaming(sink);
        (self.body)(&mut self.reading, &mut canvas)?;
        canvas.finish().map(|_| self.reading)
    }
}
