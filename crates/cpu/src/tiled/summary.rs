//! Computes the population, bounds and digest of a strip of cells, using the CPU's widest SIMD instructions.

use gigalife_core::{Rect, Summary};

use super::{space::TileMap, states};
use crate::simd::{SimdTask, Vector};

pub struct StripSummary<'a> {
    pub planes: &'a [TileMap],
    /// The rectangles to count. Each one's left edge is at a multiple of 64.
    pub rects: &'a [Rect],
}

impl SimdTask for StripSummary<'_> {
    type Output = Summary;

    #[inline(always)]
    fn run<V: Vector>(self) -> Summary {
        let mut summary = Summary::default();
        for &rect in self.rects {
            summary = summary.merged(Summary::of_bitmap(&states::read(self.planes, rect)));
        }
        summary
    }
}
