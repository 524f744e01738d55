//! How the CPU steps a window of cells under a general rule. The tiled engine and HashLife share it.

mod aligned;
mod diagram;
mod gated;
mod long_range;

use std::ops::Range;

pub use aligned::Aligned;
pub use gated::GatedKernel;
use gigalife_core::{
    Result, Rule,
    rule::general::{Compiled, Diagram},
};
use long_range::LongRangeKernel;

use crate::simd::Logic;

/// A rule in the form that the CPU runs.
pub enum Kernel {
    TwoState(Logic),
    Planes(GatedKernel),
    Bytes(ByteKernel),
}

pub enum ByteKernel {
    Diagram(&'static Diagram),
    LongRange(LongRangeKernel),
}

impl Kernel {
    pub fn new(rule: &Rule) -> Result<Self> {
        let Some(general) = rule.general() else { return Logic::new(rule).map(Self::TwoState) };
        Ok(match general.compiled()? {
            Compiled::Gated(gated) => Self::Planes(GatedKernel::new(gated)?),
            Compiled::Diagram(diagram) => Self::Bytes(ByteKernel::Diagram(diagram)),
            Compiled::LongRange(long) => Self::Bytes(ByteKernel::LongRange(LongRangeKernel::new(long, rule.states()))),
        })
    }
}

/// Cells with a byte for each.
pub struct Bytes<'a> {
    /// Row by row.
    pub cells: &'a mut [u8],
    /// A multiple of 64. It is at most 512 for a range of 1.
    pub width: usize,
    /// The rows outside these are dead.
    pub live: Range<usize>,
    /// The cells outside these are of no concern, or if it `has_walls` dead for good.
    pub columns: Range<usize>,
    pub rows: Range<usize>,
    pub has_walls: bool,
    /// Whether cells that cannot change may be passed over.
    pub skips: bool,
}

impl Bytes<'_> {
    /// The rows that the next generation can change, after `done` others have spoilt the top and the bottom.
    fn next_rows(&mut self, range: usize, done: usize) -> Range<usize> {
        let (height, spoilt) = (self.cells.len() / self.width, (done + 1) * range);
        if !self.live.is_empty() {
            self.live = self.live.start.saturating_sub(range).max(spoilt).max(self.rows.start)
                ..(self.live.end + range).min(height - spoilt).min(self.rows.end);
        }
        self.live.clone()
    }
}

/// Memory that the kernels keep between calls.
#[derive(Default)]
pub struct Scratch {
    diagram: diagram::Scratch,
    long_range: long_range::Scratch,
}

impl ByteKernel {
    /// As [`evolve_from`](Self::evolve_from), under a rule that does not alternate.
    #[inline(always)]
    pub fn evolve(&self, bytes: &mut Bytes, generations: usize, scratch: &mut Scratch) {
        self.evolve_from(0, bytes, generations, scratch);
    }

    /// Steps the cells of the generation `first`. Each generation spoils as many cells on every side as the range is
    /// long. This is inlined, so that its loops become the SIMD of its caller.
    #[inline(always)]
    pub fn evolve_from(&self, first: u64, bytes: &mut Bytes, generations: usize, scratch: &mut Scratch) {
        match self {
            Self::Diagram(diagram) => diagram::evolve(diagram, bytes, generations, &mut scratch.diagram),
            Self::LongRange(kernel) => kernel.evolve(bytes, first, generations, &mut scratch.long_range),
        }
    }
}
