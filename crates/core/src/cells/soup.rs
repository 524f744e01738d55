//! Seeded random soups. `shaders/soup.wgsl` makes the same cells on the GPU, and a seed's cells must never change.

use super::Bitmap;
use crate::{
    Error, Rect, Result,
    hash::{SEEDS, absorb, mix},
};

/// A random soup. Each cell depends only on the density, the seed, and its offset from the soup's top-left corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Soup {
    /// This is the probability that a cell is alive, in units of 2^-24.
    pub threshold: u32,
    pub keys: [u32; 2],
    /// The soup covers this rectangle of the universe, or the whole grid if it is `None`.
    pub patch: Option<Rect>,
}

impl Soup {
    pub const PRECISION: u32 = 24;

    pub fn new(density: f64, seed: u64) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::invalid(format!("a soup's density must be from 0 to 1, not {density}")));
        }
        let threshold = (density * f64::from(1u32 << Self::PRECISION)).round() as u32;
        Ok(Self { threshold, keys: SEEDS.map(|start| absorb(start, seed)), patch: None })
    }

    /// Returns 32 cells of a row, from cell `32 * column`. For each binary digit of the density, lowest first, a random
    /// word is ANDed into the cells if the digit is 0, or ORed if it is 1. AND turns a cell's chance of being alive
    /// from p into p/2, and OR into p/2 + 1/2, so the chance ends up equal to the density.
    fn run_of_32(&self, column: u32, row: u32) -> u32 {
        let first = mix(mix(self.keys[0] ^ row) ^ column);
        let second = mix(mix(self.keys[1] ^ column) ^ row);
        let certain = 0u32.wrapping_sub(self.threshold >> Self::PRECISION);
        (self.threshold.trailing_zeros()..Self::PRECISION).fold(certain, |cells, digit| {
            let random = mix(mix(first.wrapping_add(digit)) ^ second);
            if self.threshold >> digit & 1 == 1 { cells | random } else { cells & random }
        })
    }

    /// Generates some rows of a soup that covers `whole`, in pieces that are small enough to hold in memory.
    pub fn bitmaps(self, whole: Rect, rows: Rect) -> impl Iterator<Item = Bitmap> {
        rows.pieces(1 << 16, 256).map(move |piece| self.bitmap(whole, piece))
    }

    /// Generates only the cells in `rect` of a soup that covers the rectangle `whole`. Cells are generated 32 at a
    /// time, so the bitmap may start up to 31 columns left of `rect`.
    pub fn bitmap(&self, whole: Rect, rect: Rect) -> Bitmap {
        Bitmap::from_words(Rect { left: rect.left - (rect.left - whole.left) % 32, ..rect }, |start| {
            let (column, row) = (((start.x - whole.left) / 32) as u32, (start.y - whole.top) as u32);
            u64::from(self.run_of_32(column, row)) | u64::from(self.run_of_32(column + 1, row)) << 32
        })
    }
}
