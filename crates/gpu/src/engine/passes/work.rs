//! The part of a pass that one submission runs: the whole pass on a small grid, or a slice of it on a large grid.

use std::ops::Range;

use gigalife_cpu::Detail;

use super::tiling::TileBox;

/// The two things, besides the cells, that decide what a pass computes.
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
    /// Whether the plan kernel lists the tiles to step. Otherwise the pass steps every tile.
    pub is_planned: bool,
    /// The arguments for the plan kernel, if the pass starts in this submission.
    pub start: Option<Start>,
    /// The box of tiles that may be awake. Tiles outside it need no plan, halo or dispatch.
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

/// The arguments of a pass's plan. `PlanJob` in `shaders/plan.wgsl` documents the fields.
#[derive(Clone, Copy, Debug)]
pub struct Start {
    pub number: u32,
    pub differs: bool,
    pub recounts: bool,
}

#[derive(Debug)]
pub enum TileSelection {
    /// Step all the tiles that the plan lists, by an indirect dispatch.
    Listed,
    /// Step these ranges of the sections' lists of awake tiles, or of their tiles if the pass has no plan.
    Slices(Vec<Slice>),
    /// Step these ranges of the sections' tiles a second time, because a slab's halos changed beside them.
    Again(Vec<Slice>),
}

#[derive(Debug)]
pub struct Slice {
    pub section: usize,
    pub entries: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct End {
    /// The generation reached. If every tile is asleep, one pass may advance by more than its depth.
    pub generation: u64,
    /// What to count at that generation, if a count is wanted.
    pub count: Option<Detail>,
}

/// What a finished pass found out about the tiles.
#[derive(Clone, Debug, Default)]
pub struct Activity {
    /// The number of tiles that the pass listed as awake. `bounds` is the box that they span.
    pub awake: u64,
    pub bounds: TileBox,
    /// The number of tiles that the pass changed.
    pub changed: u64,
    /// The number of tiles that hold cells after the pass.
    pub occupied: u64,
}
