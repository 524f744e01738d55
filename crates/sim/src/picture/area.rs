//! The part of a universe that a picture covers.

use std::ops::Range;

use gigalife_core::{Rect, Topology, geometry::Edges};

use super::Camera;

/// The widest margin round the view. A pan finds these blocks drawn already, and with their heat.
const MARGIN: i64 = 64;

/// Sizes are multiples of this, so that a zoom seldom needs new buffers.
const GRAIN: i64 = 16;

/// A rectangle of blocks, each 2^`level` cells square, numbered from the topology's origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub topology: Topology,
    pub level: u32,
    /// On a torus the area starts on the grid, and may run on across the seam, but never laps itself.
    pub start: [i64; 2],
    pub size: [usize; 2],
}

/// The blocks of one axis that lie on one side of a torus's seam.
pub struct Run {
    /// Of the first block, in the area.
    pub offset: usize,
    pub blocks: Range<i64>,
}

/// A part of an area that no seam cuts.
pub struct Part {
    pub offset: [usize; 2],
    pub blocks: Rect,
}

impl Area {
    /// What a camera sees, with a margin. `None` if that is all off the grid.
    pub fn around(camera: &Camera) -> Option<Self> {
        Self::seen_by(camera, 1)
    }

    /// Whether this has the camera's level and all that it sees, with at least half of the margin left.
    pub fn suits(&self, camera: &Camera) -> bool {
        let covers = |needed: Self| {
            (0..2).all(|axis| {
                needed.runs(axis).iter().all(|run| {
                    let covering = |own: &Run| own.blocks.start <= run.blocks.start && run.blocks.end <= own.blocks.end;
                    self.runs(axis).iter().any(covering)
                })
            })
        };
        self.level == camera.level() && Self::seen_by(camera, 2).is_none_or(covers)
    }

    /// With the margin divided by `narrowing`.
    fn seen_by(camera: &Camera, narrowing: i64) -> Option<Self> {
        let level = camera.level();
        let mut area = Self { topology: camera.topology(), level, start: [0; 2], size: [0; 2] };
        for axis in 0..2 {
            let in_view = (f64::from(camera.sheet()[axis]) / camera.scale() / f64::from(level).exp2()) as i64 + 4;
            let margin = (in_view / 4 + GRAIN).min(MARGIN) / narrowing;
            let length = in_view + 2 * margin;
            let length = if narrowing == 1 { length + GRAIN - length % GRAIN } else { length };
            let start = (camera.span(axis).start >> level) as i64 - margin;
            let blocks = match area.period(axis) {
                None => start..start + length,
                Some(period) if camera.wraps() && length >= period => 0..period,
                Some(period) if camera.wraps() => start.rem_euclid(period)..start.rem_euclid(period) + length,
                Some(period) => start.max(0)..(start + length).min(period),
            };
            area.start[axis] = blocks.start;
            area.size[axis] = usize::try_from(blocks.end - blocks.start).ok().filter(|&size| size > 0)?;
        }
        Some(area)
    }

    /// All of `cells`, which lie on the grid, in about `side` blocks a side at most.
    pub fn whole(topology: Topology, cells: Rect, side: u64) -> Self {
        let level = cells.width().max(cells.height()).div_ceil(side).next_power_of_two().ilog2();
        let blocks = cells.blocks(topology.origin(), 1 << level, 1 << level);
        let size = [blocks.width() as usize, blocks.height() as usize];
        Self { topology, level, start: [blocks.left, blocks.top], size }
    }

    /// The cells that it covers, if it does not cross a seam.
    pub fn cells(&self) -> Rect {
        let (origin, extent) = (self.topology.origin(), self.topology.extent());
        let span = |axis: usize, origin: i64| {
            let edge = |block: i64| (block << self.level) + origin;
            edge(self.start[axis])..edge(self.start[axis] + self.size[axis] as i64)
        };
        Rect::spanning(span(0, origin.x), span(1, origin.y)).intersection(extent).unwrap_or(extent)
    }

    /// The grid's side in blocks.
    fn period(&self, axis: usize) -> Option<i64> {
        self.topology.sides()[axis].map(|side| side.div_ceil(1 << self.level) as i64)
    }

    /// The same, if the grid wraps, and otherwise 0.
    pub fn wrap(&self, axis: usize) -> i64 {
        self.period(axis).filter(|_| self.topology.edges() == Edges::Wrapped).unwrap_or(0)
    }

    /// A row, between the ones above and below it. At the ends it stands in for the one that is missing.
    pub fn rows_round(&self, row: usize) -> [usize; 3] {
        [row.saturating_sub(1), row, (row + 1).min(self.size[1] - 1)]
    }

    pub fn runs(&self, axis: usize) -> Vec<Run> {
        let (start, end) = (self.start[axis], self.start[axis] + self.size[axis] as i64);
        match self.period(axis).filter(|&period| end > period) {
            Some(period) => vec![
                Run { offset: 0, blocks: start..period },
                Run { offset: (period - start) as usize, blocks: 0..end - period },
            ],
            None => vec![Run { offset: 0, blocks: start..end }],
        }
    }

    pub fn parts(&self) -> Vec<Part> {
        let mut parts = Vec::new();
        for down in self.runs(1) {
            for across in self.runs(0) {
                let blocks = Rect::spanning(across.blocks, down.blocks.clone());
                parts.push(Part { offset: [across.offset, down.offset], blocks });
            }
        }
        parts
    }
}
