//! One frame as a PNG file.

use std::path::Path;

use crate::{
    Result,
    output::OutputFile,
    picture::{Frame, files::failed},
};

pub fn write_frame_png(path: &Path, frame: &Frame) -> Result<()> {
    OutputFile::write(path, |file| {
        let mut encoder = png::Encoder::new(file, frame.width as u32, frame.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        // Filters help with gradients. Cells repeat a few colours, which compress better as they are.
        encoder.set_filter(png::Filter::NoFilter);
        let mut writer = encoder.write_header().map_err(failed)?;
        writer.write_image_data(frame.pixels.as_flattened()).and_then(|()| writer.finish()).map_err(failed)
    })
}
