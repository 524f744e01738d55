//! Patterns: sets of cells outside any simulation.

pub mod builtin;

use std::{
    io::{Read, Write},
    path::Path,
    str::FromStr,
};

use crate::{
    cells::{CellSet, Moved},
    error::{Error, Result},
    format::{Collector, Document, Format, Header, Placement, Reader, Replaced, Target},
    geometry::{Point, Rect, Topology},
    rule::Rule,
};

/// A set of live cells outside any simulation, with what its file said about it.
///
/// It is read from RLE, plaintext, Life 1.05 and 1.06, macrocell, PBM, a matrix of 0 and 1 or an
/// apgcode, plain or compressed with gzip or zstd. The format is told from the content.
///
/// ```
/// use gigalife::{Format, Pattern};
///
/// let glider: Pattern = ".O.\n..O\nOOO".parse()?;
/// assert_eq!(glider.population(), 5);
///
/// let mut rle = Vec::new();
/// glider.write(&mut rle, Format::Rle)?;
/// assert_eq!(rle, b"x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n");
/// # Ok::<(), gigalife::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Pattern {
    pub(crate) header: Header,
    /// Few enough to be listed, in any pattern that the library hands out.
    pub(crate) cells: CellSet,
    pub(crate) notes: Vec<String>,
}

impl Pattern {
    /// The pattern in which just these cells are alive. Fails for one over 4 × 10¹⁸ from the origin.
    ///
    /// ```
    /// let blinker = gigalife::Pattern::from_cells([(-1, 0), (0, 0), (1, 0)])?;
    /// assert_eq!(blinker.bounds().map(|bounds| bounds.x()), Some(-1));
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub fn from_cells(cells: impl IntoIterator<Item = impl Into<Point>>) -> Result<Self> {
        let mut collector = Collector::default();
        for cell in cells {
            collector.word(cell.into(), 1)?;
        }
        Ok(Self { cells: CellSet::Tiles(collector.finish()), ..Self::default() })
    }

    /// A classic by its name, such as `glider`, `acorn` or `gosper-gun`.
    ///
    /// ```
    /// assert_eq!(gigalife::Pattern::builtin("acorn")?.population(), 7);
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub fn builtin(name: &str) -> Result<Self> {
        let Some(builtin) = builtin::find(name) else {
            let names = builtin::BUILTINS.each_ref().map(|builtin| builtin.name).join(", ");
            return Err(Error::invalid(format!("no built-in pattern is named '{name}'; there are: {names}")));
        };
        Ok(builtin.rle.parse::<Self>()?.with_name(builtin.name).with_comment(builtin.description))
    }

    /// Reads a file. [`Builder::file`](crate::Builder::file) loads a large one with no copy in between, and
    /// takes a macrocell file with more cells than could be listed.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Reader::open(path.as_ref(), Replaced::default())
            .and_then(Self::from_reader)
            .and_then(Self::unless_vast)
            .map_err(|error| error.about(path.as_ref().display()))
    }

    /// Reads a stream.
    pub fn read(input: impl Read) -> Result<Self> {
        Self::from_reader(Reader::new(input, Replaced::default())?)?.unless_vast()
    }

    pub(crate) fn unless_vast(self) -> Result<Self> {
        if let CellSet::Tree(tree) = &self.cells {
            tree.summary().require_few_tiles()?;
        }
        Ok(self)
    }

    /// It may be a tree of any size.
    pub(crate) fn from_reader(reader: Reader) -> Result<Self> {
        let (metadata, cells) = reader.collect()?;
        Ok(Self { header: metadata.header, cells, notes: metadata.notes })
    }

    /// Writes a file in the format of its extension: `.rle`, `.cells`, `.lif`, `.mc` or `.pbm`, and
    /// then perhaps `.gz` or `.zst`. If that fails, an older file of the name is left as it was.
    ///
    /// Returns a note for each thing that the format cannot hold.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        let target = Target::from_extension(path.as_ref())?;
        self.with_document(|document| target.save(document))
    }

    /// Writes to a stream, and returns a note for each thing that the format cannot hold.
    pub fn write(&self, mut output: impl Write, format: Format) -> Result<Vec<String>> {
        self.with_document(|document| document.write(format, &mut output))
    }

    /// A pattern with a grid is written where it lands on it, since only RLE can leave that open.
    fn with_document(&self, write: impl FnOnce(&Document) -> Result<Vec<String>>) -> Result<Vec<String>> {
        let (mut notes, grid) = (Vec::new(), self.header.grid());
        let offset = self.header.placement.fitting_offset(self.bounds(), grid, &mut notes)?;
        let header =
            Header { placement: grid.map_or(self.header.placement, |_| Placement::Fixed), ..self.header.clone() };
        notes.extend(write(&Document::new(&header, &Moved { cells: self.cells.as_cells(), offset }, None)?)?);
        Ok(notes)
    }

    /// The live cells, in no particular order. With no position in its file, the first row starts at (0, 0).
    pub fn cells(&self) -> impl Iterator<Item = Point> {
        self.cells.live_cells()
    }

    /// How many cells are alive.
    pub fn population(&self) -> u64 {
        self.cells.population() as u64
    }

    /// The smallest rectangle that holds the live cells, or `None` if there are none.
    pub fn bounds(&self) -> Option<Rect> {
        self.cells.bounds()
    }

    /// The rule, if the file named one.
    pub fn rule(&self) -> Option<Rule> {
        self.header.rule
    }

    /// The grid, if the file's rule had a suffix.
    pub fn topology(&self) -> Option<Topology> {
        self.header.topology
    }

    /// The generation that the cells are of.
    pub fn generation(&self) -> u64 {
        self.header.generation
    }

    /// The name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.header.name.as_deref()
    }

    /// The comment lines.
    pub fn comments(&self) -> &[String] {
        &self.header.comments
    }

    /// Warnings from reading, for instance that the file may be cut off.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Sets the name.
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.header.name = Some(name.into());
        self
    }

    /// Adds a comment.
    pub fn with_comment(mut self, comment: impl Into<String>) -> Self {
        self.header.comments.push(comment.into());
        self
    }
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::read(text.as_bytes())
    }
}
