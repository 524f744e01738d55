//! A pattern file that has been read into memory, for these tests. They cannot use `gigalife::Pattern`, because its
//! crate needs wgpu.

use std::{
    io::{Read, Write},
    path::Path,
    str::FromStr,
};

use gigalife_core::{
    Error, Format, Message, Point, Rect, Result, Rule, Topology,
    cells::CellSet,
    format::{Document, Header, ReadOptions, Reader},
};
use gigalife_testing::set;

#[derive(Debug)]
pub struct Pattern {
    header: Header,
    cells: CellSet,
    notes: Vec<Message>,
}

impl Pattern {
    fn from_reader(reader: Reader) -> Result<Self> {
        let (metadata, cells) = reader.collect()?;
        if let CellSet::Tree(tree) = &cells {
            tree.root_summary().require_few_tiles()?;
        }
        Ok(Self { header: metadata.header, cells, notes: metadata.notes })
    }

    pub fn read(input: impl Read) -> Result<Self> {
        Self::from_reader(Reader::new(input, ReadOptions::default())?)
    }

    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_reader(Reader::open(path.as_ref(), ReadOptions::default())?)
    }

    pub fn write(&self, mut output: impl Write, format: Format) -> Result<Vec<String>> {
        let document = pollster::block_on(Document::new(&self.header, self.cells.as_cells(), None))?;
        pollster::block_on(document.write(format, &mut output))
    }

    pub fn cells(&self) -> impl Iterator<Item = Point> {
        self.cells.live_cells()
    }

    pub fn population(&self) -> u64 {
        self.cells.population() as u64
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.cells.bounds()
    }

    pub fn rule(&self) -> Option<Rule> {
        self.header.rule
    }

    pub fn topology(&self) -> Option<Topology> {
        self.header.topology
    }

    pub fn generation(&self) -> u64 {
        self.header.generation
    }

    pub fn name(&self) -> Option<&str> {
        self.header.name.as_deref()
    }

    pub fn comments(&self) -> &[String] {
        &self.header.comments
    }

    pub fn notes(&self) -> &[Message] {
        &self.notes
    }
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::read(text.as_bytes())
    }
}

/// Lists the x, y and state of each cell that is not in state 0, row by row.
pub fn states_of(pattern: &Pattern) -> Vec<(i64, i64, u8)> {
    let mut cells: Vec<_> = pattern.cells.live_states().map(|(cell, state)| (cell.x, cell.y, state)).collect();
    cells.sort_unstable_by_key(|&(x, y, _)| (y, x));
    cells
}

pub fn read(bytes: &[u8]) -> gigalife_testing::CellSet {
    set(Pattern::read(bytes).unwrap().cells())
}

#[track_caller]
pub fn assert_refused(bytes: &[u8], cause: &str) {
    let error = Pattern::read(bytes).unwrap_err().to_string();
    assert!(error.contains(cause), "not '{cause}': {error}");
}

pub fn written(pattern: &Pattern, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    pattern.write(&mut bytes, format).unwrap();
    bytes
}
