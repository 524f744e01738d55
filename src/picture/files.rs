//! PNG and GIF files, made with no adapter.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{Colouring, Delays, Framing, Image, Palette, Theme};
use crate::{
    Error, Rect, Result,
    cells::{Cells, Tiles},
    memory,
    output::OutputFile,
};

pub(super) fn failed(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    Error::write(io::Error::other(cause))
}

pub fn write_png(path: &Path, image: &Image, palette: &Palette) -> Result<()> {
    OutputFile::write(path, |file| {
        let mut encoder = png::Encoder::new(file, image.width as u32, image.height as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette.colours.as_flattened());
        let mut writer = encoder.write_header().map_err(failed)?;
        writer.write_image_data(&image.pixels).and_then(|()| writer.finish()).map_err(failed)
    })
}

/// A GIF being written.
pub struct Animation {
    path: PathBuf,
    scale: Option<f64>,
    delays: Delays,
    /// `None` on the unbounded plane, where frames wait until their common box is known.
    framing: Option<Framing>,
    waiting: Vec<Tiles>,
    encoder: Option<gif::Encoder<OutputFile>>,
}

impl Animation {
    pub const USUAL_SIDE: u64 = 640;

    pub fn new(path: &Path, frame: Option<Rect>, scale: Option<f64>, fps: f64) -> Result<Self> {
        let framing = frame.map(|rect| Framing::new(rect, scale, Self::USUAL_SIDE)).transpose()?;
        Ok(Self { path: path.to_owned(), scale, delays: Delays::new(fps), framing, waiting: Vec::new(), encoder: None })
    }

    pub fn add(&mut self, cells: &dyn Cells) -> Result<()> {
        let Some(framing) = self.framing else {
            self.waiting.push(Tiles::copy_of(cells, Rect::PLANE)?);
            let bytes = self.waiting.last().map_or(0, Tiles::bytes) * self.waiting.len();
            return memory::require(bytes as u128, "a GIF of the unbounded plane with no --region");
        };
        let image = framing.image(cells)?;
        let (width, height) = (image.width as u16, image.height as u16);
        let encoder = match &mut self.encoder {
            Some(encoder) => encoder,
            empty => empty.insert(start_gif(OutputFile::create(&self.path)?, width, height)?),
        };
        let delay = self.delays.next_delay();
        let frame = gif::Frame { width, height, delay, buffer: image.pixels.into(), ..Default::default() };
        encoder.write_frame(&frame).map_err(|cause| failed(cause).about(self.path.display()))
    }

    pub fn finish(mut self) -> Result<()> {
        if self.framing.is_none() {
            let bounds = self.waiting.iter().filter_map(Tiles::bounds).reduce(|a, b| a.union(b));
            self.framing = Some(Framing::new(Framing::around(bounds), self.scale, Self::USUAL_SIDE)?);
            std::mem::take(&mut self.waiting).iter().try_for_each(|cells| self.add(cells))?;
        }
        self.encoder.map_or(Ok(()), |encoder| encoder.into_inner().map_err(failed)?.commit(&self.path))
    }
}

fn start_gif<W: Write>(file: W, width: u16, height: u16) -> Result<gif::Encoder<W>> {
    let palette = Palette::new(Theme::Dark, Colouring::Plain);
    let mut encoder = gif::Encoder::new(file, width, height, palette.colours.as_flattened()).map_err(failed)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
    Ok(encoder)
}
