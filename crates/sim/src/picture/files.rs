//! PNG and GIF files, made with no adapter.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use gigalife_core::{
    Error, Rect, Result, Rule,
    cells::{Cells, Tiles},
    format::{
        Header, Room,
        png::{LABEL_KEYWORD, label},
    },
    memory,
    output::OutputFile,
};

use super::{Colouring, Delays, Framing, Inks, Palette, Theme, film::GifWriter};

/// A PNG label of more bytes than this is compressed.
const LONGEST_PLAIN_LABEL: usize = 1024;

pub(super) fn failed(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    Error::write(io::Error::other(cause))
}

/// Adds the [label](crate::format::png::label) that lets a PNG be read back with its rule and position.
pub(super) fn add_label(encoder: &mut png::Encoder<impl Write>, label: Option<String>) -> Result<()> {
    match label {
        // The PNG encoder compresses only Latin-1 text.
        Some(label) if label.len() > LONGEST_PLAIN_LABEL && label.is_ascii() => {
            encoder.add_ztxt_chunk(LABEL_KEYWORD.into(), label).map_err(failed)
        }
        Some(label) => encoder.add_itxt_chunk(LABEL_KEYWORD.into(), label).map_err(failed),
        None => Ok(()),
    }
}

/// Just the cells, in plain colours. They are drawn a band at a time, so a picture may be larger than the room.
pub fn write_cells_png(path: &Path, framing: Framing, cells: &dyn Cells, header: &Header, room: &Room) -> Result<()> {
    let (tree, [width, height]) = (cells.tree()?, framing.size());
    let cells = tree.as_ref().map_or(cells, |tree| tree);
    let (inks, palette) =
        (Inks::of(header.rule.unwrap_or_default(), Theme::Dark), Palette::new(Theme::Dark, Colouring::Plain));
    OutputFile::write(path, |file| {
        let mut encoder = png::Encoder::new(file, width as u32, height as u32);
        if inks.is_some() {
            encoder.set_color(png::ColorType::Rgb);
            // Filters help with gradients. Cells repeat a few colours, which compress better as they are.
            encoder.set_filter(png::Filter::NoFilter);
        } else {
            encoder.set_color(png::ColorType::Indexed);
            encoder.set_palette(palette.colours.as_flattened());
        }
        add_label(&mut encoder, (framing.block == 1).then(|| label(header, framing.rect, framing.zoom)))?;
        let mut writer = encoder.write_header().map_err(failed)?;
        let mut rows = writer.stream_writer_with_size(1 << 16).map_err(failed)?;
        for band in framing.bands(room)? {
            let bytes = match &inks {
                Some(inks) => band.frame(cells, inks, room)?.pixels.into_flattened(),
                None => band.image(cells, room)?.pixels,
            };
            rows.write_all(&bytes).map_err(Error::write)?;
        }
        rows.finish().map_err(failed)?;
        writer.finish().map_err(failed)
    })
}

/// A GIF being written.
pub struct Animation {
    path: PathBuf,
    scale: Option<f64>,
    fps: f64,
    rule: Rule,
    /// `None` on the unbounded plane, where frames wait until their common box is known.
    framing: Option<Framing>,
    waiting: Vec<Tiles>,
    /// From the first frame on.
    encoder: Option<Encoder>,
}

enum Encoder {
    /// Two states need only one table of colours.
    Shades(gif::Encoder<OutputFile>, Delays),
    Inks(GifWriter, Inks),
}

impl Animation {
    pub const USUAL_SIDE: u64 = 640;

    pub fn new(path: &Path, frame: Option<Rect>, scale: Option<f64>, fps: f64, rule: Rule) -> Result<Self> {
        let framing = frame.map(|rect| Framing::new(rect, scale, Self::USUAL_SIDE)).transpose()?;
        Ok(Self { path: path.to_owned(), scale, fps, rule, framing, waiting: Vec::new(), encoder: None })
    }

    pub fn add(&mut self, cells: &dyn Cells) -> Result<()> {
        let Some(framing) = self.framing else {
            self.waiting.push(Tiles::copy_of(cells, Rect::PLANE)?);
            let bytes = self.waiting.last().map_or(0, Tiles::bytes) * self.waiting.len();
            return memory::require(bytes as u128, "a GIF of the unbounded plane with no --region");
        };
        let [width, height] = framing.size().map(|side| side as u16);
        framing.require_memory()?;
        let encoder = match (&mut self.encoder, Inks::of(self.rule, Theme::Dark)) {
            (Some(encoder), _) => encoder,
            (empty, Some(inks)) => {
                empty.insert(Encoder::Inks(GifWriter::create(&self.path, [width, height], self.fps)?, inks))
            }
            (empty, None) => {
                let encoder = start_gif(OutputFile::create(&self.path)?, width, height)?;
                empty.insert(Encoder::Shades(encoder, Delays::new(self.fps)))
            }
        };
        let room = Room::new(None, self.rule.states());
        match encoder {
            Encoder::Inks(writer, inks) => writer.add(&framing.frame(cells, inks, &room)?),
            Encoder::Shades(encoder, delays) => {
                let buffer = framing.image(cells, &room)?.pixels.into();
                let frame = gif::Frame { width, height, delay: delays.next_delay(), buffer, ..Default::default() };
                encoder.write_frame(&frame).map_err(|cause| failed(cause).about(self.path.display()))
            }
        }
    }

    pub fn finish(mut self) -> Result<()> {
        if self.framing.is_none() {
            let bounds = self.waiting.iter().filter_map(Tiles::bounds).reduce(|a, b| a.union(b));
            self.framing = Some(Framing::new(Framing::around(bounds), self.scale, Self::USUAL_SIDE)?);
            std::mem::take(&mut self.waiting).iter().try_for_each(|cells| self.add(cells))?;
        }
        match self.encoder {
            Some(Encoder::Shades(encoder, _)) => encoder.into_inner().map_err(failed)?.commit(&self.path),
            Some(Encoder::Inks(writer, _)) => writer.finish(),
            None => Ok(()),
        }
    }
}

fn start_gif<W: Write>(file: W, width: u16, height: u16) -> Result<gif::Encoder<W>> {
    let palette = Palette::new(Theme::Dark, Colouring::Plain);
    let mut encoder = gif::Encoder::new(file, width, height, palette.colours.as_flattened()).map_err(failed)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
    Ok(encoder)
}
