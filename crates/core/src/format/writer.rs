//! Chooses a format and a compression from a file name, and writes cells in them.

use std::{
    io::{BufWriter, Write},
    path::Path,
};

use super::{
    dense,
    document::Document,
    header::{Header, Placement},
    life, macrocell, netpbm, npy, plaintext, rle, rule_file,
};
use crate::{
    cells::OddCells,
    error::{Error, Result},
    geometry::Rect,
    output::OutputFile,
    rule::Rule,
};

/// A format that patterns can be written in. When reading, the format is detected from the content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Run-length encoding (`.rle`) holds any states, the rule, the position and the generation.
    Rle,
    /// Plaintext (`.cells`) has a character for each cell. It holds two states, and no rule, position or generation.
    Plaintext,
    /// Life 1.06 (`.lif`) has a pair of coordinates for each live cell. It holds two states, and no generation.
    Life106,
    /// Golly's quadtree format (`.mc`) holds any states, the rule, the position and the generation.
    Macrocell,
    /// Binary PBM (`.pbm`) has a bit for each cell. It holds two states, the rule, the position, the generation and a
    /// checksum.
    Pbm,
    /// Binary PGM (`.pgm`) has a byte for each cell. It holds any states, the rule, the position, the generation and a
    /// checksum.
    Pgm,
    /// NumPy's `.npy` has rows of `uint8` states. It holds no rule, position, generation or comments.
    Npy,
}

impl Format {
    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        match self {
            Self::Rle => "RLE",
            Self::Plaintext => "plaintext",
            Self::Life106 => "Life 1.06",
            Self::Macrocell => "macrocell",
            Self::Pbm => "PBM",
            Self::Pgm => "PGM",
            Self::Npy => ".npy",
        }
    }

    #[doc(hidden)]
    pub fn holds_states(self) -> bool {
        matches!(self, Self::Rle | Self::Macrocell | Self::Pgm | Self::Npy)
    }

    /// Fails if this format stores every cell, and the region or grid is too large for it.
    #[doc(hidden)]
    pub fn require_size(self, rect: Option<Rect>) -> Result<()> {
        let (Self::Pbm | Self::Pgm | Self::Npy, Some(rect)) = (self, rect) else { return Ok(()) };
        dense::require_size(self.name(), rect.width(), rect.height())
    }

    /// Fails if this format holds two states and the rule needs more. LifeHistory and LifeSuper pass, since they reduce
    /// to live and dead.
    #[doc(hidden)]
    pub fn require_states_of(self, rule: Rule) -> Result<()> {
        if self.holds_states() || rule.without_marks().unwrap_or(rule).states() == 2 {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "{} holds two states, and the rule {rule} has {}: use .rle, .mc or .pgm",
            self.name(),
            rule.states()
        )))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Compression {
    Gzip,
    Zstd,
}

/// A path to save to, with the format and compression to use.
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
            Some("pgm") => Format::Pgm,
            Some("npy") => Format::Npy,
            _ => {
                return Err(Error::invalid(
                    "the name must end in .rle, .cells, .lif, .mc, .pbm, .pgm or .npy, and then perhaps .gz or .zst",
                )
                .about(path.display()));
            }
        };
        Ok(Self { format, ..plain })
    }

    /// Uses the given format whatever the path's extension. Compression still follows a `.gz` or `.zst` ending.
    pub fn in_format(path: &'a Path, format: Format) -> Self {
        let compression = match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "gz" => Some(Compression::Gzip),
            Some(extension) if extension == "zst" => Some(Compression::Zstd),
            _ => None,
        };
        Self { path, format, compression }
    }

    /// Returns whether the file has a bit or a byte for each cell, if it is an uncompressed PBM or PGM in a regular
    /// file. Each row of such a file has a known offset. Any other target gives `None`.
    pub fn raw_depth(&self) -> Option<netpbm::Depth> {
        match self.format {
            _ if self.compression.is_some() || crate::output::is_special(self.path) => None,
            Format::Pbm => Some(netpbm::Depth::Bit),
            Format::Pgm => Some(netpbm::Depth::Byte),
            _ => None,
        }
    }

    /// Writes the cells, and returns a warning for each thing that the format cannot hold.
    pub async fn save(&self, document: &Document<'_>) -> Result<Vec<String>> {
        let mut file = OutputFile::create(self.path)?;
        let notes = self.write(document, &mut file).await.map_err(|error| error.about(self.path.display()))?;
        file.commit(self.path).map(|()| notes)
    }

    async fn write(&self, document: &Document<'_>, file: &mut OutputFile) -> Result<Vec<String>> {
        match self.compression {
            None => document.write(self.format, file).await,
            Some(Compression::Gzip) => {
                let mut encoder = flate2::write::GzEncoder::new(file, flate2::Compression::new(3));
                let notes = document.write(self.format, &mut encoder).await?;
                encoder.finish().map(|_| notes).map_err(Error::write)
            }
            Some(Compression::Zstd) => {
                let mut encoder = zstd::Encoder::new(file, 0).map_err(Error::write)?;
                encoder.include_checksum(true).map_err(Error::write)?;
                let notes = document.write(self.format, &mut encoder).await?;
                encoder.finish().map(|_| notes).map_err(Error::write)
            }
        }
    }
}

impl Document<'_> {
    /// Writes the cells, and returns a warning for each thing that the format cannot hold.
    pub async fn write(&self, format: Format, out: &mut dyn Write) -> Result<Vec<String>> {
        let rule = self.header.rule.unwrap_or_default();
        format.require_states_of(rule)?;
        format.require_size(self.dense_rect())?;
        if let Some(base) = rule.without_marks().filter(|_| !format.holds_states()) {
            let header = Header { rule: Some(base), ..self.header.clone() };
            let live = OddCells(self.source());
            let mut notes = Box::pin(self.with_cells(&header, &live).await?.write(format, out)).await?;
            notes.push(format!("{} cannot hold the marks and walls of {rule}, so they are dropped", format.name()));
            return Ok(notes);
        }
        let mut out = BufWriter::with_capacity(1 << 16, out);
        let write = async {
            match format {
                Format::Rle => rle::write(self, &mut out).await,
                Format::Plaintext => plaintext::write(self, &mut out).await,
                Format::Life106 => life::write(self, &mut out).await,
                Format::Macrocell => macrocell::write(self, &mut out).await,
                Format::Pbm => netpbm::write(self, netpbm::Depth::Bit, &mut out).await,
                Format::Pgm => netpbm::write(self, netpbm::Depth::Byte, &mut out).await,
                Format::Npy => npy::write(self, &mut out).await,
            }
        };
        if format == Format::Macrocell && self.tree().is_some() {
            write.await?;
        } else {
            self.check_writer(write).await?;
        }
        out.flush().map_err(Error::write)?;
        let mut notes = self.loss_notes(format);
        notes.extend(self.cut_comments_note());
        if format == Format::Plaintext {
            notes.extend(plaintext::long_rows_note(self));
        }
        Ok(notes)
    }

    fn loss_notes(&self, format: Format) -> Vec<String> {
        let header = self.header;
        let mut lost = Vec::new();
        match format {
            Format::Pbm | Format::Pgm => return Vec::new(),
            Format::Rle if header.placement == Placement::Fixed => return Vec::new(),
            Format::Rle | Format::Macrocell => return Vec::from_iter(self.widening_note()),
            Format::Life106 => {
                if !rule_file::inline_text(header.rule, "").is_empty() {
                    lost.push("the rule's file".into());
                }
            }
            Format::Plaintext | Format::Npy => {
                if header.rule_field() != Rule::life().to_string() {
                    lost.push(format!("the rule {}", header.rule_field()));
                }
                // A NumPy array stores no position. But an array that covers the whole grid is read back onto the same
                // cells, so it needs no warning that the position is lost.
                let is_whole_grid =
                    format == Format::Npy && header.grid().is_some_and(|grid| self.dense_rect() == Some(grid));
                if header.placement == Placement::Fixed && !is_whole_grid {
                    lost.push("the position".into());
                }
            }
        }
        if header.generation > 0 {
            lost.push(format!("the generation {}", header.generation));
        }
        let notes = lost.iter().map(|what| format!("{} cannot hold {what}, so it is dropped", format.name()));
        notes.chain(self.widening_note().filter(|_| format == Format::Life106)).collect()
    }

    fn widening_note(&self) -> Option<String> {
        let side = self.header.widened_side()?;
        Some(format!(
            "this file opens with an endless or shorter side made {side} cells, as in Golly: .pgm keeps the grid"
        ))
    }
}

#[cfg(test)]
mod tests {
    use std::{
        future::poll_fn,
        pin::pin,
        task::{Context, Poll, Waker},
    };

    use pollster::block_on;

    use super::*;
    use crate::{
        cells::{AsyncCells, Bitmap, CellFuture, Cells, Summary, Tiles},
        error::ErrorKind,
        geometry::{Point, Rect},
    };

    /// Imitates a faulty GPU download: it reports the digest of one set of cells, and returns another.
    struct BadDownload(Tiles, Tiles);

    impl Cells for BadDownload {
        fn occupied(&self) -> Vec<Rect> {
            self.0.occupied()
        }

        fn read(&self, rect: Rect) -> Result<Bitmap> {
            self.1.read(rect)
        }

        fn summary(&self) -> Result<Summary> {
            self.0.summary()
        }
    }

    /// Imitates a GPU whose downloads stay pending until the second field is set to true.
    struct SlowDownload(Tiles, std::cell::Cell<bool>);

    impl AsyncCells for SlowDownload {
        fn fetch_occupied(&self, region: Rect) -> CellFuture<'_, Vec<Rect>> {
            self.0.fetch_occupied(region)
        }

        fn fetch_all<'a>(&'a self, rects: &'a [Rect]) -> CellFuture<'a, Vec<Bitmap>> {
            Box::pin(poll_fn(|_| if self.1.get() { Poll::Ready(self.0.read_all(rects)) } else { Poll::Pending }))
        }

        fn fetch_summary(&self) -> CellFuture<'_, Summary> {
            self.0.fetch_summary()
        }
    }

    #[test]
    fn writers_yield_while_cells_are_downloading() {
        let (header, mut context) = (Header::default(), Context::from_waker(Waker::noop()));
        for (format, ending) in [
            (Format::Rle, &b"\nobo!\n"[..]),
            (Format::Plaintext, b"\nO.O\n"),
            (Format::Life106, b"\n0 1\n2 1\n"),
            (Format::Macrocell, b"\n*.*$\n4 1 0 0 0\n5 2 0 0 0\n6 3 0 0 0\n7 0 0 0 4\n"),
            (Format::Pbm, b"\n3 1\n\xa0"),
            (Format::Pgm, b"\n3 1\n1\n\x01\0\x01"),
            (Format::Npy, b"\n\x01\0\x01"),
        ] {
            let cells = SlowDownload([Point::new(0, 1), Point::new(2, 1)].into_iter().collect(), false.into());
            let mut writing = pin!(async {
                let mut bytes = Vec::new();
                Document::new(&header, &cells, None).await?.write(format, &mut bytes).await.map(|_| bytes)
            });
            assert!(writing.as_mut().poll(&mut context).is_pending(), "{format:?}");
            cells.1.set(true);
            let Poll::Ready(Ok(bytes)) = writing.poll(&mut context) else { panic!("{format:?} did not finish") };
            assert!(bytes.ends_with(ending), "{}", bytes.escape_ascii());
        }
    }

    #[test]
    fn cells_that_came_back_wrong_replace_no_file() {
        let cells = |middle: i64| [-70, middle, 3].map(|x| Point::new(x, 5)).into_iter().collect::<Tiles>();
        let (header, bad) = (Header::default(), BadDownload(cells(1), cells(2)));
        let folder = tempfile::tempdir().unwrap();
        for extension in ["rle", "cells", "lif", "mc", "pbm.zst"] {
            let path = folder.path().join(format!("a.{extension}"));
            let save = |cells: &dyn Cells| {
                block_on(async {
                    Target::from_extension(&path)?.save(&Document::new(&header, cells, None).await?).await
                })
            };
            save(&bad.0).unwrap();
            let good = std::fs::read(&path).unwrap();
            assert_eq!(save(&bad).unwrap_err().kind(), ErrorKind::Device);
            assert_eq!(std::fs::read(&path).unwrap(), good);
        }
    }
}
