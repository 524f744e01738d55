//! Writes one frame as a PNG file.

use std::path::Path;

use gigalife_core::{Result, output::OutputFile};

use crate::picture::{
    Frame,
    files::{add_label, failed},
};

/// Writes a frame as a PNG file. A label lets the picture be read back as cells.
pub fn write_frame_png(path: &Path, frame: &Frame, label: Option<String>) -> Result<()> {
    OutputFile::write(path, |file| {
        let mut encoder = png::Encoder::new(file, frame.width as u32, frame.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        // PNG filters help with gradients, but cells repeat a few colours, which compress better unfiltered.
        encoder.set_filter(png::Filter::NoFilter);
        add_label(&mut encoder, label)?;
        let mut writer = encoder.write_header().map_err(failed)?;
        writer.write_image_data(frame.pixels.as_flattened()).and_then(|()| writer.finish()).map_err(failed)
    })
}
