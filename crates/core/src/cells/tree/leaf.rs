//! The squares of 32×32 cells at the bottom of the quadtree.

use super::table::{Item, fold};

/// A leaf's side is 2 to this power.
pub const LEAF_LEVEL: u32 = 5;

/// A square of 32×32 cells. Row `y` is at `[y % 8][y / 8]`, with its leftmost cell in the lowest bit. Each inner array
/// thus holds four rows that are 8 apart. The SIMD code steps such rows side by side, so it loads an inner array as a
/// vector with no shuffling.
#[derive(Clone, Copy, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Leaf(pub [[u32; 4]; 8]);

impl Leaf {
    pub const EMPTY: Self = Self([[0; 4]; 8]);

    pub fn from_rows(mut row: impl FnMut(usize) -> u32) -> Self {
        Self(std::array::from_fn(|within| std::array::from_fn(|strip| row(8 * strip + within))))
    }

    pub fn row(&self, y: usize) -> u32 {
        self.0[y % 8][y / 8]
    }

    pub fn words(&self) -> &[u64; 16] {
        bytemuck::cast_ref(self)
    }

    pub fn population(&self) -> u32 {
        self.words().iter().map(|word| word.count_ones()).sum()
    }

    /// Returns the central 32×32 cells of four leaves: north-west, north-east, south-west and south-east.
    pub fn middle_of([nw, ne, sw, se]: [&Self; 4]) -> Self {
        Self(std::array::from_fn(|within| {
            let joined =
                |west: &Self, east: &Self, strip: usize| west.0[within][strip] >> 16 | east.0[within][strip] << 16;
            [joined(nw, ne, 2), joined(nw, ne, 3), joined(sw, se, 0), joined(sw, se, 1)]
        }))
    }
}

impl Item for Leaf {
    type Key = Self;

    fn new(key: &Self) -> Self {
        *key
    }

    fn key(&self) -> &Self {
        self
    }

    #[inline(always)]
    fn hash(key: &Self) -> u64 {
        // Each pair of words is mixed with its own constant, so that moving cells within the leaf changes the hash.
        let pairs = key.words().as_chunks::<2>().0.iter().zip(1u64..);
        let terms = pairs.map(|(&[a, b], place)| fold(a ^ place.wrapping_mul(0x2545_f491_4f6c_dd1d), b));
        fold(terms.fold(0, u64::wrapping_add), 0)
    }
}
