//! PNG and GIF files, made with no adapter.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{Colouring, Image, Palette, Theme};
use crate::{
    Error, Point, Rect, Result,
    cells::{Cells, Tiles, low_bits, set_bits, strips},
    memory,
    output::OutputFile,
};

const LONGEST_SIDE: u64 = 65535;
const MOST_PIXELS: u64 = 1 << 28;

/// Hundredths of a second that a GIF shows each frame.
const FRAME_DELAY: u16 = 6;

/// What a picture shows, and at what size.
#[derive(Clone, Copy, Debug)]
pub struct Framing {
    rect: Rect,
    /// A pixel's side in cells, or a cell's side in pixels. One of them is 1.
    block: u64,
    zoom: u64,
}

impl Framing {
    /// `scale` is in pixels a cell, and is rounded to a whole number or the inverse of one. Without
    /// it, the longer side comes to between half of `usual_side` and all of it.
    pub fn new(rect: Rect, scale: Option<f64>, usual_side: u64) -> Result<Self> {
        let side = rect.width().max(rect.height());
        let (block, zoom) = match scale {
            Some(scale) => (((1.0 / scale).round() as u64).clamp(1, side), (scale.round() as u64).max(1)),
            None => (side.div_ceil(usual_side).next_power_of_two(), (usual_side / side).clamp(1, 32)),
        };
        let [width, height] = [rect.width(), rect.height()].map(|side| side.div_ceil(block).saturating_mul(zoom));
        if width.max(height) > LONGEST_SIDE || width * height > MOST_PIXELS {
            return Err(Error::limit(format!(
                "a picture of {width}x{height} pixels is past the limits of {LONGEST_SIDE} a side and 2^28 in all: use a smaller --scale or --region"
            )));
        }
        Ok(Self { rect, block, zoom })
    }

    /// The live cells' box with a margin, for a universe that has no frame of its own.
    pub fn around(bounds: Option<Rect>) -> Rect {
        let bounds = bounds.unwrap_or(Rect::cell(Point::new(0, 0)));
        bounds.grown(1 + (bounds.width().max(bounds.height()) / 32) as i64).intersection(Rect::PLANE).unwrap_or(bounds)
    }

    pub fn image(&self, cells: &dyn Cells) -> Result<Image> {
        let [width, height] = [self.rect.width(), self.rect.height()].map(|side| side.div_ceil(self.block) as usize);
        let (mut counts, block) = (vec![0u32; width * height], self.block as i64);
        for strip in strips(cells, self.rect, 0) {
            for (start, mut word) in strip?.live_words() {
                let (row, x) =
                    (&mut counts[((start.y - self.rect.top) / block) as usize * width..], start.x - self.rect.left);
                while let Some(bit) = set_bits(word).next() {
                    let column = (x + bit as i64) / block;
                    let in_block = word & low_bits((column * block - x).saturating_add(block));
                    row[column as usize] = row[column as usize].saturating_add(in_block.count_ones());
                    word &= !in_block;
                }
            }
        }
        Ok(Image::shaded(width, &counts, None, (self.block as f32).powi(2)).enlarged(self.zoom as usize))
    }
}

fn failed(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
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
    /// `None` on the unbounded plane, where frames wait until their common box is known.
    framing: Option<Framing>,
    waiting: Vec<Tiles>,
    encoder: Option<gif::Encoder<OutputFile>>,
}

impl Animation {
    const USUAL_SIDE: u64 = 640;

    pub fn new(path: &Path, frame: Option<Rect>, scale: Option<f64>) -> Result<Self> {
        let framing = frame.map(|rect| Framing::new(rect, scale, Self::USUAL_SIDE)).transpose()?;
        Ok(Self { path: path.to_owned(), scale, framing, waiting: Vec::new(), encoder: None })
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
        let frame = gif::Frame { width, height, delay: FRAME_DELAY, buffer: image.pixels.into(), ..Default::default() };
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
