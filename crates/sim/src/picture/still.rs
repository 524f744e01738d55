//! The plain picture of a simulation's cells, each a whole number of pixels or a whole fraction of one.

use std::path::Path;

use gigalife_core::{Error, Rect, Result};

use super::{Colouring, Frame, Framing, Inks, Palette, Theme, write_cells_png};
use crate::Simulation;

pub const USUAL_PNG_SIDE: u64 = 2048;

impl Simulation {
    /// A picture of a region, or else of the grid, or else of the live cells with a margin. It needs the `cli` feature.
    ///
    /// `scale` is in pixels a cell, and is rounded to a whole number or the inverse of one. Without it, the picture is
    /// at most 2048 pixels a side. Fails past 65,535 a side or 2²⁸ in all.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// let life = gigalife::Simulation::builder().torus(30, 20).soup(0.5, 1).build()?;
    /// let picture = life.picture(None, Some(2.0))?;
    /// assert_eq!((picture.width, picture.height), (60, 40));
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub fn picture(&self, region: Option<Rect>, scale: Option<f64>) -> Result<Frame> {
        let (framing, room) = (self.framing(region, scale)?, self.room_to_save());
        framing.require_memory()?;
        if let Some(inks) = Inks::of(self.rule(), Theme::Dark) {
            return framing.frame(self, &inks, &room);
        }
        let (image, palette) = (framing.image(self, &room)?, Palette::new(Theme::Dark, Colouring::Plain));
        let pixels = image.pixels.iter().map(|&index| palette.colours[usize::from(index)]).collect();
        Ok(Frame { width: image.width, height: image.height, pixels })
    }

    /// Writes that [`picture`](Self::picture) as a PNG file.
    pub fn save_picture(&self, path: impl AsRef<Path>, region: Option<Rect>, scale: Option<f64>) -> Result<()> {
        write_cells_png(path.as_ref(), self.framing(region, scale)?, self, self.header(), &self.room_to_save())
    }

    fn framing(&self, region: Option<Rect>, scale: Option<f64>) -> Result<Framing> {
        if let Some(scale) = scale.filter(|scale| !scale.is_finite() || *scale <= 0.0) {
            return Err(Error::invalid(format!("a scale must be above 0, and not {scale}")));
        }
        let rect = match region.or(self.topology().grid()) {
            Some(rect) => rect,
            None => Framing::around(self.bounds_with_marks()?),
        };
        Framing::new(rect, scale, USUAL_PNG_SIDE)
    }
}
