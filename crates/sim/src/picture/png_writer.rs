//! Writes PNG files, with the label that lets a picture be read back as cells.

use std::{io::Write, path::Path};

use gigalife_core::{Error, Result, format::png::LABEL_KEYWORD, output::OutputFile};

use super::{Colour, Frame};

/// The PNG text that lets a picture be read back as cells is compressed if it has more bytes than this.
const LONGEST_PLAIN_LABEL: usize = 1024;

pub fn encoder_failed(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    Error::write(std::io::Error::other(cause))
}

/// Writes a PNG's header. Its pixels are then indices into the palette, or RGB if there is no palette.
pub fn start_png<W: Write>(
    file: W,
    [width, height]: [u32; 2],
    label: Option<String>,
    palette: Option<&[Colour]>,
    filter: png::Filter,
) -> Result<png::Writer<W>> {
    let mut encoder = png::Encoder::new(file, width, height);
    encoder.set_filter(filter);
    encoder.set_color(if palette.is_some() { png::ColorType::Indexed } else { png::ColorType::Rgb });
    if let Some(palette) = palette {
        encoder.set_palette(palette.as_flattened());
    }
    let labelled = match label {
        // The PNG encoder can compress only Latin-1 text, so other text is stored as it is.
        Some(label) if label.len() > LONGEST_PLAIN_LABEL && label.is_ascii() => {
            encoder.add_ztxt_chunk(LABEL_KEYWORD.into(), label)
        }
        Some(label) => encoder.add_itxt_chunk(LABEL_KEYWORD.into(), label),
        None => Ok(()),
    };
    labelled.and_then(|()| encoder.write_header()).map_err(encoder_failed)
}

pub fn write_frame_png(path: &Path, frame: &Frame, label: Option<String>) -> Result<()> {
    OutputFile::write(path, |file| {
        // PNG filters help with gradients, but cells repeat a few colours, which compress better unfiltered.
        let size = [frame.width, frame.height].map(|side| side as u32);
        let mut png = start_png(file, size, label, None, png::Filter::NoFilter)?;
        png.write_image_data(frame.pixels.as_flattened()).and_then(|()| png.finish()).map_err(encoder_failed)
    })
}
