//! Computes the population, bounds and digest of a strip of cells, using the CPU's widest SIMD instructions.

use gigalife_core::{Census, Rect};

use super::{space::TileMap, states};
use crate::simd::{SimdTask, Vector};

pub struct StripCensus<'a> {
    pub planes: &'a [TileMap],
    /// The rectangles to count. Each one's left edge is at a multiple of 64.
    pub rects: &'a [Rect],
}

impl SimdTask for StripCensus<'_> {
    type Output = Census;

    #[inline(always)]
    fn run<V: Vector>(self) -> Census {
        let mut census = Census::default();
        for &rect in self.rects {
            census = census.merged(Census::of_bitmap(&states::read(self.planes, rect)));
        }
        census
    }
}
