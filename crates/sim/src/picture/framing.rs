//! Chooses the size and the scale of a picture that shows just a rectangle of cells.

use std::ops::Range;

use gigalife_core::{Error, Message, Point, Rect, Result, Setting};

use super::Shot;
use crate::Universe;

/// With no scale given, a PNG's longer side has at most this many pixels.
pub const USUAL_PNG_SIDE: u64 = 2048;

const LONGEST_SIDE: u64 = 65535;
const MOST_PIXELS: u64 = 1 << 28;

/// A pixel is at most this many cells wide, which is as far as the camera zooms out.
const LARGEST_BLOCK: u64 = 1 << 56;

/// A rectangle of cells, at a whole number of pixels a cell or of cells a pixel.
#[derive(Clone, Copy, Debug)]
pub struct Framing {
    pub(super) rect: Rect,
    /// The side of a pixel in cells. It is 1 if `zoom` is above 1.
    pub(super) block: u64,
    /// The side of a cell in pixels.
    pub(super) zoom: u64,
}

impl Framing {
    /// `scale` is in pixels a cell, and is rounded to a whole number or the inverse of one. With no scale, the
    /// picture's longer side comes to between half of `usual_side` and all of it.
    pub fn new(rect: Rect, scale: Option<f64>, usual_side: u64) -> Result<Self> {
        let side = rect.width().max(rect.height());
        let (block, zoom) = match scale {
            Some(scale) if !scale.is_finite() || scale <= 0.0 => {
                return Err(Error::invalid(format!("a scale must be above 0, and not {scale}")));
            }
            Some(scale) => {
                (((1.0 / scale).round() as u64).clamp(1, side.min(LARGEST_BLOCK)), (scale.round() as u64).max(1))
            }
            None => (side.div_ceil(usual_side).next_power_of_two(), (usual_side / side).clamp(1, 32)),
        };
        let [width, height] = [rect.width(), rect.height()].map(|side| side.div_ceil(block).saturating_mul(zoom));
        if width.max(height) > LONGEST_SIDE || width * height > MOST_PIXELS {
            let cause = Message::from(format!(
                "a picture of {width}x{height} pixels is past the limits of {LONGEST_SIDE} a side and 2^28 in all"
            ));
            return Err(Error::limit(cause + ": use a smaller " + Setting::Scale + " or " + Setting::Region));
        }
        Ok(Self { rect, block, zoom })
    }

    /// Returns the cells that a picture shows: the region, or else the grid, or else the live cells with a margin.
    pub(super) async fn subject(universe: &Universe, region: Option<Rect>) -> Result<Rect> {
        match region.or(universe.topology().grid()) {
            Some(rect) => Ok(rect),
            None => universe.bounds_with_marks().await.map(Self::around),
        }
    }

    /// Returns the live cells' bounding box with a margin, which is what a picture of the unbounded plane shows.
    pub fn around(bounds: Option<Rect>) -> Rect {
        let bounds = bounds.unwrap_or(Rect::cell(Point::new(0, 0)));
        bounds.grown(1 + (bounds.width().max(bounds.height()) / 32) as i64).intersection(Rect::PLANE).unwrap_or(bounds)
    }

    /// Returns the picture's width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        [self.rect.width(), self.rect.height()].map(|side| (side.div_ceil(self.block) * self.zoom) as u32)
    }

    /// Returns the camera position that lines up the top-left corners of the rectangle and of the picture. It is meant
    /// for a renderer made [`without_edges`](super::Renderer::without_edges).
    pub fn shot(&self) -> Shot {
        self.shot_of_rows(0..self.size()[1])
    }

    /// Returns the camera position for drawing only these rows of the picture's pixels.
    pub(super) fn shot_of_rows(&self, rows: Range<u32>) -> Shot {
        let scale = self.zoom as f64 / self.block as f64;
        let offset = [self.size()[0], rows.start + rows.end].map(|twice| f64::from(twice) / 2.0 / scale);
        Shot { cell: self.rect.corner(), offset, scale }
    }
}
