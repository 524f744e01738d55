//! Population, bounds and digest. `shaders/census.wgsl` is the twin on the GPU.

use std::fmt;

use super::{Bitmap, Cells, strips};
use crate::{
    Point, Rect, Result,
    hash::{SEEDS, absorb, mix},
};

/// A 64-bit hash of the live cells' coordinates, the same on every engine and in every release.
///
/// It prints as 16 hexadecimal digits. It detects accidents, and is not cryptographic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest(pub(crate) [u32; 2]);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}{:08x}", self.0[0], self.0[1])
    }
}

/// A summary of the live cells.
///
/// ```
/// use gigalife::Simulation;
///
/// let census = Simulation::builder().cells([(0, 0), (4, 1)]).build()?.census()?;
/// assert_eq!(census.population(), 2);
/// assert_eq!(census.bounds().map(|bounds| bounds.width()), Some(5));
/// # Ok::<(), gigalife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Census {
    pub(crate) population: u64,
    pub(crate) bounds: Option<Rect>,
    pub(crate) digest: Digest,
}

impl Census {
    /// How many cells are alive.
    pub fn population(&self) -> u64 {
        self.population
    }

    /// The smallest rectangle that holds them, or `None` if there are none.
    pub fn bounds(&self) -> Option<Rect> {
        self.bounds
    }

    /// The hash of their coordinates.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    pub(crate) fn of_region(cells: &(impl Cells + ?Sized), region: Rect) -> Result<Self> {
        let mut census = Self::default();
        for strip in strips(cells, region, 0) {
            census = strip?.bitmaps.iter().map(Self::of_bitmap).fold(census, Self::merged);
        }
        Ok(census)
    }

    /// Of a bitmap that starts at a multiple of 64.
    pub(crate) fn of_bitmap(bitmap: &Bitmap) -> Self {
        let mut census = Self::default();
        bitmap.rect().rows().for_each(|y| census.add_row(Point::new(bitmap.rect().left, y), bitmap.row(y)));
        census
    }

    /// Counts consecutive words of a row. `start.x` is a multiple of 64, and each run of 32 cells
    /// is given whole.
    #[inline]
    pub(crate) fn add_row(&mut self, start: Point, words: &[u64]) {
        let Some((first, last)) =
            words.iter().position(|&word| word != 0).zip(words.iter().rposition(|&word| word != 0))
        else {
            return;
        };
        let left = start.x + 64 * first as i64 + i64::from(words[first].trailing_zeros());
        let right = start.x + 64 * (last as i64 + 1) - i64::from(words[last].leading_zeros());
        let mut row = Self { bounds: Some(Rect::spanning(left..right, start.y..start.y + 1)), ..Self::default() };
        let keys = SEEDS.map(|seed| absorb(seed, start.y as u64));
        let mut far = (i64::MAX, keys);
        for (&word, x) in words[first..=last].iter().zip((start.x + 64 * first as i64..).step_by(64)) {
            if word == 0 {
                continue;
            }
            row.population += u64::from(word.count_ones());
            // The first half of `absorb` is the same for 2^37 cells on end.
            if x >> 37 != far.0 {
                far = (x >> 37, keys.map(|key| mix(key ^ (x >> 37) as u32)));
            }
            for (cells, column) in [(word as u32, x >> 5), ((word >> 32) as u32, (x >> 5) + 1)] {
                for (sum, key) in row.digest.0.iter_mut().zip(far.1) {
                    let term = mix(mix(key ^ column as u32) ^ cells);
                    *sum = sum.wrapping_add(if cells == 0 { 0 } else { term });
                }
            }
        }
        *self = self.merged(row);
    }

    /// The census of two sets of cells that share no run of 32.
    #[inline]
    pub(crate) fn merged(self, other: Self) -> Self {
        Self {
            population: self.population + other.population,
            bounds: self.bounds.zip(other.bounds).map(|(a, b)| a.union(b)).or(self.bounds).or(other.bounds),
            digest: Digest([0, 1].map(|i| self.digest.0[i].wrapping_add(other.digest.0[i]))),
        }
    }
}
