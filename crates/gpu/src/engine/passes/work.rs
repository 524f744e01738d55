//! What a submission does of one pass: all of it on a small grid, or a slice of it on a large one.

use std::ops::Range;

use gigalife_cpu::Detail;

use super::tiling::TileBox;

/// What decides a pass's effect, besides the cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pass {
    pub depth: u32,
    pub parity: u32,
}

#[derive(Debug)]
pub struct Work {
    pub pass: Pass,
    /// Which texture is current.
    pub side: usize,
    /// If the pass starts here.
    pub start: Option<Start>,
    /// The tiles that may be awake. The others need no plan, no halo and no dispatch.
    pub reach: TileBox,
    pub tiles: Share,
    /// If the pass ends here.
    pub end: Option<End>,
}

impl Work {
    /// What is to be measured after it, if it ends in a count of more than its own tally has.
    pub fn detail(&self) -> Option<Detail> {
        self.end?.count.filter(|detail| !detail.is_plain())
    }
}

/// See `PlanJob` in `shaders/plan.wgsl`.
#[derive(Clone, Copy, Debug)]
pub struct Start {
    pub number: u32,
    pub differs: bool,
    pub recounts: bool,
}

#[derive(Debug)]
pub enum Share {
    /// All that the plan lists. The device dispatches them by itself.
    Listed,
    /// These parts of the sections' lists.
    Slices(Vec<Slice>),
    /// These parts of the sections themselves, for the second time: a slab's halos have changed beside them.
    Again(Vec<Slice>),
}

#[derive(Debug)]
pub struct Slice {
    pub section: usize,
    pub entries: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct End {
    /// More than the pass's depth further on, if every tile is asleep and the pass stands for many.
    pub generation: u64,
    /// If a count is wanted there.
    pub count: Option<Detail>,
}

/// What a finished pass found.
#[derive(Clone, Debug, Default)]
pub struct Activity {
    /// The tiles that it listed, and the box that those span.
    pub awake: u64,
    pub bounds: TileBox,
    /// The tiles that it left with cells in them.
    pub occupied: u64,
}
