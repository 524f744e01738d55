//! Chooses a format and a compression, and gives each format's writer the same view of the cells.

use std::{
    io::{BufWriter, Write},
    path::Path,
};

use super::{Header, Placement, life, macrocell, pbm, plaintext, rle, seal};
use crate::{
    Census, Error, Rect, Result, Rule,
    cells::{Cells, Strip, strips},
    output::OutputFile,
};

/// Golly cuts longer lines, and takes the rest of a comment for cells.
const LONGEST_COMMENT: usize = 4000;

/// A format that patterns can be written in. Reading needs none: formats are told by their content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Run-length encoding, `.rle`. It holds everything.
    Rle,
    /// A character for each cell, `.cells`. It holds no rule, position or generation.
    Plaintext,
    /// A pair of coordinates for each cell, `.lif`. It holds no generation.
    Life106,
    /// Golly's quadtree, `.mc`. It holds everything.
    Macrocell,
    /// Binary PBM, `.pbm`: a bit for each cell. It holds everything, and a digest.
    Pbm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Compression {
    Gzip,
    Zstd,
}

/// What a file's name asks for.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    pub path: &'a Path,
    pub format: Format,
    compression: Option<Compression>,
}

impl<'a> Target<'a> {
    pub fn from_extension(path: &'a Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let plain = Self::in_format(path, Format::Rle);
        let format = match name.rsplit('.').nth(plain.compression.is_some().into()).filter(|_| name.contains('.')) {
            Some("rle") => Format::Rle,
            Some("cells") => Format::Plaintext,
            Some("lif" | "life") => Format::Life106,
            Some("mc") => Format::Macrocell,
            Some("pbm") => Format::Pbm,
            _ => {
                return Err(Error::invalid(
                    "the name must end in .rle, .cells, .lif, .mc or .pbm, and then perhaps .gz or .zst",
                )
                .about(path.display()));
            }
        };
        Ok(Self { format, ..plain })
    }

    /// Only the compression follows the name.
    pub fn in_format(path: &'a Path, format: Format) -> Self {
        let compression = match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "gz" => Some(Compression::Gzip),
            Some(extension) if extension == "zst" => Some(Compression::Zstd),
            _ => None,
        };
        Self { path, format, compression }
    }

    /// Returns a note for each thing that the format cannot hold.
    pub fn save(&self, document: &Document) -> Result<Vec<String>> {
        OutputFile::write(self.path, |file| match self.compression {
            None => document.write(self.format, file),
            Some(Compression::Gzip) => {
                let mut encoder = flate2::write::GzEncoder::new(file, flate2::Compression::new(3));
                let notes = document.write(self.format, &mut encoder)?;
                encoder.finish().map(|_| notes).map_err(Error::write)
            }
            Some(Compression::Zstd) => {
                let mut encoder = zstd::Encoder::new(file, 0).map_err(Error::write)?;
                encoder.include_checksum(true).map_err(Error::write)?;
                let notes = document.write(self.format, &mut encoder)?;
                encoder.finish().map(|_| notes).map_err(Error::write)
            }
        })
    }
}

/// Cells and their header, ready to be written.
pub struct Document<'a> {
    pub header: &'a Header,
    pub cells: &'a dyn Cells,
    region: Option<Rect>,
    /// Of the cells within the region.
    pub census: Census,
    /// Whether RLE gets a seal. PBM always does.
    pub is_sealed: bool,
}

impl<'a> Document<'a> {
    pub fn new(header: &'a Header, cells: &'a dyn Cells, region: Option<Rect>) -> Result<Self> {
        let census = region.map_or_else(|| cells.census(), |region| Census::of_region(cells, region))?;
        Ok(Self { header, cells, region, census, is_sealed: false })
    }

    /// Returns a note for each thing that the format cannot hold.
    pub fn write(&self, format: Format, out: &mut dyn Write) -> Result<Vec<String>> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        let write = match format {
            Format::Rle => rle::write,
            Format::Plaintext => plaintext::write,
            Format::Life106 => life::write,
            Format::Macrocell => macrocell::write,
            Format::Pbm => pbm::write,
        };
        write(self, &mut out)?;
        out.flush().map_err(Error::write)?;
        Ok(self.dropped_by(format))
    }

    fn dropped_by(&self, format: Format) -> Vec<String> {
        let (header, is_plaintext) = (self.header, format == Format::Plaintext);
        let name = if is_plaintext { "plaintext" } else { "Life 1.06" };
        let losses = [
            (
                is_plaintext && header.rule_field() != Rule::life().to_string(),
                format!("the rule {}", header.rule_field()),
            ),
            (is_plaintext && header.placement == Placement::Fixed, "the position".into()),
            (
                (is_plaintext || format == Format::Life106) && header.generation > 0,
                format!("the generation {}", header.generation),
            ),
        ];
        losses
            .into_iter()
            .filter(|(is_lost, _)| *is_lost)
            .map(|(_, what)| format!("{name} cannot hold {what}, so it is dropped"))
            .collect()
    }

    pub fn strips(&self, phase: i64) -> impl Iterator<Item = Result<Strip>> {
        self.census.bounds.into_iter().flat_map(move |bounds| strips(self.cells, bounds, phase))
    }

    /// The live cells' box, or for a pattern with no position the frame by which a grid centres it.
    pub fn frame(&self) -> Option<Rect> {
        let Placement::Loose { width, height } = self.header.placement else { return self.census.bounds };
        let frame = Rect::new(0, 0, width, height).unwrap_or(Rect::spanning(0..1, 0..1));
        self.census.bounds.map(|bounds| bounds.union(frame))
    }

    /// What a format that spells out dead cells should show, if that is not too much.
    pub fn board(&self) -> Option<Rect> {
        self.region.or(self.header.grid().filter(|_| self.header.placement == Placement::Fixed)).or(self.frame())
    }

    /// The name and the comments, each line with its prefix. No part of them can start a line of its own.
    pub fn described(&self, name_prefix: &str, comment_prefix: &str) -> String {
        let ends_line = |c: char| c.is_control() && c != '\t' || matches!(c, '\u{2028}' | '\u{2029}');
        let name = self.header.name.iter().map(|name| (name_prefix, name.replace(ends_line, " ")));
        let comments = self
            .header
            .comments
            .iter()
            .flat_map(|comment| comment.split(ends_line))
            .map(|line| (comment_prefix, line.to_owned()));
        let mut text = String::new();
        for (mut prefix, line) in name.chain(comments) {
            let characters: Vec<char> = line.chars().collect();
            for part in characters.chunks(LONGEST_COMMENT).chain(characters.is_empty().then_some(&[][..])) {
                let part: String = part.iter().collect();
                // A blank keeps a comment from passing for a seal.
                text += format!("{prefix}{}{part}", if seal::resembles(&part) { " " } else { "" }).trim_end();
                text.push('\n');
                prefix = comment_prefix;
            }
        }
        text
    }
}
