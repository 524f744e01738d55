//! Describes the work in one submission to the GPU. A pass advances the grid by several generations, and a submission
//! runs whole passes on a small grid, or a slice of one pass on a large grid.

use std::ops::Range;

use gigalife_cpu::Detail;

use super::tiling::TileBox;

/// What decides the result of a pass over the grid, besides the cells: its number of generations, and for an
/// alternating B0 rule whether the first is odd.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pass {
    pub depth: u32,
    pub parity: u32,
}

#[derive(Debug)]
pub struct Work {
    pub pass: Pass,
    /// Which texture of each pair holds the cells that this work starts from.
    pub side: usize,
    /// Whether a kernel first lists the tiles that may change, so that only those are stepped. If not, every tile is
    /// stepped.
    pub is_planned: bool,
    /// The arguments of the kernel that lists the tiles to step, if the pass starts in this submission.
    pub start: Option<Start>,
    /// The box of tiles that may change. Tiles outside it need not be examined, given halo rows or stepped.
    pub reach: TileBox,
    pub tiles: TileSelection,
    /// Where the pass ends, if it ends in this submission.
    pub end: Option<End>,
}

impl Work {
    /// What to measure after this work, if it ends at a generation for which more than the population was requested.
    pub fn detail(&self) -> Option<Detail> {
        self.end?.count.filter(|detail| !detail.is_plain())
    }
}

/// The arguments of the kernel that lists the tiles to step. `PlanJob` in `shaders/plan.wgsl` documents the fields.
#[derive(Clone, Copy, Debug)]
pub struct Start {
    pub number: u32,
    pub differs: bool,
    pub recounts: bool,
}

#[derive(Debug)]
pub enum TileSelection {
    /// Step all the tiles that the device has listed as liable to change, by an indirect dispatch.
    Listed,
    /// Step these parts of the device's lists of tiles that may change. If no lists were made, step these ranges of the
    /// tiles themselves.
    Slices(Vec<Slice>),
    /// Step these ranges of tiles a second time, because new border rows beside them have come from another MPI rank.
    Again(Vec<Slice>),
}

#[derive(Debug)]
pub struct Slice {
    pub section: usize,
    pub entries: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct End {
    /// The generation reached. If no tile can change any more, one pass stands for many, and so may advance by any
    /// number of generations.
    pub generation: u64,
    /// What to count at that generation, if a count is wanted.
    pub count: Option<Detail>,
}

/// What a finished pass found out about the tiles.
#[derive(Clone, Debug, Default)]
pub struct Activity {
    /// The number of tiles that the pass had to step. `bounds` is the box that they span.
    pub awake: u64,
    pub bounds: TileBox,
    /// The number of tiles that the pass changed.
    pub changed: u64,
    /// The number of tiles that hold cells after the pass.
    pub occupied: u64,
}
