//! CPU kernels that step a window of cells under multi-state and long-range rules, for the tiled engine and HashLife.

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

/// A window of cells with one byte for each cell's state.
pub struct ByteWindow<'a> {
    /// The states, row by row.
    pub cells: &'a mut [u8],
    /// The window's width is a multiple of 64, and at most 512 under a rule of range 1.
    pub width: usize,
    /// The rows that may hold live cells. All others are dead.
    pub live: Range<usize>,
    /// Only the results for cells within `columns` and `rows` are wanted. If `has_dead_edges` is set, the cells outside
    /// them are off the grid, and must stay dead.
    pub columns: Range<usize>,
    pub rows: Range<usize>,
    pub has_dead_edges: bool,
    /// Whether cells that cannot change may be skipped.
    pub skips: bool,
}

impl ByteWindow<'_> {
    /// Returns the rows to step next, after `done` generations: those within the rule's `range` of a row that may hold
    /// live cells. The top and bottom rows are left out, `range` more with each generation, because they depend on
    /// unknown cells outside the window.
    fn next_rows(&mut self, range: usize, done: usize) -> Range<usize> {
        let (height, invalid) = (self.cells.len() / self.width, (done + 1) * range);
        if !self.live.is_empty() {
            self.live = self.live.start.saturating_sub(range).max(invalid).max(self.rows.start)
                ..(self.live.end + range).min(height - invalid).min(self.rows.end);
        }
        self.live.clone()
    }
}

/// Buffers that the kernels reuse between calls.
#[derive(Default)]
pub struct Scratch {
    diagram: diagram::Scratch,
    long_range: long_range::Scratch,
}

impl ByteKernel {
    /// Steps the cells under a rule that is the same on even and odd generations.
    #[inline(always)]
    pub fn evolve(&self, bytes: &mut ByteWindow, generations: usize, scratch: &mut Scratch) {
        self.evolve_from(0, bytes, generations, scratch);
    }

    /// Steps cells that are at generation `first`. Each generation invalidates a border as wide as the rule's range.
    /// The function is inlined so that its loops use the caller's instruction set.
    #[inline(always)]
    pub fn evolve_from(&self, first: u64, bytes: &mut ByteWindow, generations: usize, scratch: &mut Scratch) {
        match self {
            Self::Diagram(diagram) => diagram::evolve(diagram, bytes, generations, &mut scratch.diagram),
            Self::LongRange(kernel) => kernel.evolve(bytes, first, generations, &mut scratch.long_range),
        }
    }
}
