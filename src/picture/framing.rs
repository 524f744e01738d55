//! The cells that a saved picture shows, and its scale, which need not be a power of two.

use super::Image;
use crate::{
    Error, Point, Rect, Result,
    cells::{Cells, low_bits, set_bits, strips},
};

const LONGEST_SIDE: u64 = 65535;
const MOST_PIXELS: u64 = 1 << 28;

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
        let framing = Self { rect, block, zoom };
        let [width, height] = framing.size();
        if width.max(height) > LONGEST_SIDE || width * height > MOST_PIXELS {
            return Err(Error::limit(format!(
                "a picture of {width}x{height} pixels is past the limits of {LONGEST_SIDE} a side and 2^28 in all: use a smaller --scale or --region"
            )));
        }
        Ok(framing)
    }

    /// In pixels.
    pub fn size(&self) -> [u64; 2] {
        [self.rect.width(), self.rect.height()].map(|side| side.div_ceil(self.block).saturating_mul(self.zoom))
    }

    /// Pixels a cell.
    pub fn scale(&self) -> f64 {
        self.zoom as f64 / self.block as f64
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
        Ok(Image::shaded(width, &counts, (self.block as f32).powi(2)).enlarged(self.zoom as usize))
    }
}
