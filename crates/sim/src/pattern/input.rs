//! The sources that a pattern can be read from.

use std::{
    io::Cursor,
    path::{Path, PathBuf},
};

use gigalife_core::{
    Result,
    format::{ReadOptions, Reader},
};

use crate::Pattern;

/// A pattern, or a source of one in any format. It is not read until a simulation is built, when the rule and grid
/// options are known.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Input {
    /// The path of a pattern file.
    File(PathBuf),
    /// The process's standard input.
    StandardInput,
    /// The contents of a pattern file, held in memory.
    Bytes(Vec<u8>),
    /// A pattern that has already been read.
    Pattern(Box<Pattern>),
}

pub enum Opened {
    Unread(Box<Reader<'static>>),
    Pattern(Box<Pattern>),
}

impl From<Pattern> for Input {
    fn from(pattern: Pattern) -> Self {
        Self::Pattern(Box::new(pattern))
    }
}

impl Input {
    /// The name by which errors and warnings refer to this input.
    #[doc(hidden)]
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::StandardInput => "standard input".into(),
            Self::Bytes(_) => "the pattern".into(),
            Self::Pattern(pattern) => pattern.name().unwrap_or("the pattern").into(),
        }
    }

    #[doc(hidden)]
    pub fn is_unread(&self) -> bool {
        !matches!(self, Self::Pattern(_))
    }

    #[doc(hidden)]
    pub fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    pub(crate) fn open(self, options: ReadOptions) -> Result<Opened> {
        let reader = match self {
            Self::File(path) => Reader::open(&path, options),
            Self::StandardInput => Reader::new(std::io::stdin(), options),
            Self::Bytes(bytes) => Reader::new(Cursor::new(bytes), options),
            Self::Pattern(pattern) => return Ok(Opened::Pattern(pattern)),
        };
        reader.map(|reader| Opened::Unread(Box::new(reader)))
    }

    /// Reads the whole pattern. A macrocell file stays a quadtree, so it may have any number of cells.
    #[doc(hidden)]
    pub fn read(self, options: ReadOptions) -> Result<Pattern> {
        match self.open(options)? {
            Opened::Unread(reader) => Pattern::from_reader(*reader),
            Opened::Pattern(pattern) => Ok(*pattern),
        }
    }
}
