//! Seeded random cells. `shaders/soup.wgsl` is the twin on the GPU, and neither may change.

use super::Bitmap;
use crate::{
    Error, Rect, Result,
    hash::{SEEDS, absorb, mix},
};

/// A density and a seed, which decide each cell from its distance to a top-left corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Soup {
    /// The chance that a cell is alive, in units of 2^-24.
    pub threshold: u32,
    pub keys: [u32; 2],
    /// Where it lies in a universe, unless it fills the grid.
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

    /// Cells `32 * column` and onwards of a row. Each binary digit of the threshold, lowest first,
    /// halves the chance so far and adds its own half.
    fn run_of_32(&self, column: u32, row: u32) -> u32 {
        let first = mix(mix(self.keys[0] ^ row) ^ column);
        let second = mix(mix(self.keys[1] ^ column) ^ row);
        let certain = 0u32.wrapping_sub(self.threshold >> Self::PRECISION);
        (self.threshold.trailing_zeros()..Self::PRECISION).fold(certain, |cells, digit| {
            let random = mix(mix(first.wrapping_add(digit)) ^ second);
            if self.threshold >> digit & 1 == 1 { cells | random } else { cells & random }
        })
    }

    /// Some rows of the soup that fills `whole`, in pieces that are small enough to hold.
    pub fn bitmaps(self, whole: Rect, rows: Rect) -> impl Iterator<Item = Bitmap> {
        rows.pieces(1 << 16, 256).map(move |piece| self.bitmap(whole, piece))
    }

    /// The part `rect` of a soup that fills `whole`, and up to 31 columns to the left of that part.
    pub fn bitmap(&self, whole: Rect, rect: Rect) -> Bitmap {
        Bitmap::from_words(Rect { left: rect.left - (rect.left - whole.left) % 32, ..rect }, |start| {
            let (column, row) = (((start.x - whole.left) / 32) as u32, (start.y - whole.top) as u32);
            u64::from(self.run_of_32(column, row)) | u64::from(self.run_of_32(column + 1, row)) << 32
        })
    }
}
