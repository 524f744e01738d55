//! Opens an input as a header and a stream of cells.

use std::{fs::File, io::Read, path::Path};

use super::{
    Header, Replaced,
    canvas::{Canvas, Sink},
    pbm, preamble,
    scanner::Scanner,
    seal::Seal,
    source,
};
use crate::{
    Error, Pattern, Rect, Result,
    cells::{Cells, Tiles},
};

/// What has been learnt of an input so far.
#[derive(Default)]
pub struct Reading {
    pub header: Header,
    /// The box that the input declares its cells to lie in.
    pub declared: Option<Rect>,
    pub seal: Option<Seal>,
    pub notes: Vec<String>,
    replaced: Replaced,
    /// The cells are LifeHistory or LifeSuper states.
    pub by_parity: bool,
    pub is_compressed: bool,
}

impl Reading {
    pub fn set_rule(&mut self, text: &str) -> Result<()> {
        self.by_parity = self.header.set_rule(text, self.replaced)?;
        Ok(())
    }

    /// Whether a cell in this state is alive.
    pub fn is_alive(&mut self, state: u32) -> Result<bool> {
        const WALLS: &str = "state 6 (a wall) is read as dead, so the pattern may not run as it does in Golly";
        if state > if self.by_parity { 25 } else { 1 } {
            let rule = if self.by_parity { "LifeHistory or LifeSuper" } else { "a two-state rule" };
            return Err(Error::pattern(format!(
                "{rule} has no state {state}, and other multi-state rules are not supported"
            )));
        }
        if state == 6 && !self.notes.iter().any(|note| note == WALLS) {
            self.notes.push(WALLS.into());
        }
        Ok(state % 2 == 1)
    }

    /// Checks the cells against the input's seal, if it has one.
    pub fn verify(&self, cells: &(impl Cells + ?Sized)) -> Result<()> {
        self.seal.as_ref().map_or(Ok(()), |seal| seal.verify(&self.header, cells.census()?.digest))
    }
}

/// Reads the rest of an input.
pub type Body<'a> = Box<dyn FnOnce(&mut Reading, &mut Canvas) -> Result<()> + 'a>;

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
            preamble::open(Scanner::new(source.bytes), &mut reading)?
        };
        Ok(Self { reading, body })
    }

    pub fn open(path: &Path, replaced: Replaced) -> Result<Self> {
        Self::new(File::open(path).map_err(Error::read)?, replaced)
    }

    pub fn collect(mut self) -> Result<Pattern> {
        let mut canvas = Canvas::default();
        (self.body)(&mut self.reading, &mut canvas)?;
        let cells: Tiles = canvas.finish()?;
        self.reading.verify(&cells)?;
        Ok(Pattern { header: self.reading.header, cells, notes: self.reading.notes })
    }

    /// Passes the cells on in pieces. The caller verifies them afterwards.
    pub fn stream(mut self, sink: Sink) -> Result<Reading> {
        let mut canvas = Canvas::streaming(sink);
        (self.body)(&mut self.reading, &mut canvas)?;
        canvas.finish().map(|_| self.reading)
    }
}
