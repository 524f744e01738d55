//! The part of a universe that a picture covers.

use std::ops::Range;

use gigalife_core::{Rect, Topology, geometry::Edges};

use super::Camera;

/// The widest margin that is drawn round the view, so that a pan finds it ready. It is in blocks: the squares of cells
/// that are each drawn in one colour.
const MARGIN: i64 = 64;

/// A picture's width and height are rounded up to multiples of this, so that a zoom seldom needs new buffers.
const GRAIN: i64 = 16;

/// Limits on a picture that is asked for by another process: its side in blocks (squares of cells drawn in one colour),
/// and the log2 of a block's side. No real camera exceeds either.
const LONGEST_SIDE: i128 = 1 << 16;
const HIGHEST_LEVEL: u32 = 58;

/// The part of a universe that a picture covers: a rectangle of blocks, each 2^`level` cells square and drawn in one
/// colour. Blocks are aligned to the topology's origin, and not to the view, so they do not flicker as the camera
/// moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub topology: Topology,
    pub level: u32,
    /// The column and row of the top-left block. On a torus it lies on the grid, and the area may wrap past the grid's
    /// right or bottom edge, but never so far as to overlap itself.
    pub start: [i64; 2],
    pub size: [usize; 2],
}

/// A range of a picture's columns or rows that does not wrap around the edge of a torus.
pub struct Run {
    /// The index, within the whole picture, of this range's first column or row.
    pub offset: usize,
    pub blocks: Range<i64>,
}

/// A rectangle of a picture that does not wrap around an edge of a torus.
pub struct Part {
    pub offset: [usize; 2],
    pub blocks: Rect,
}

impl Area {
    /// Returns the area that a camera sees, with a margin, or `None` if the whole view is off the grid.
    pub fn around(camera: &Camera) -> Option<Self> {
        Self::seen_by(camera, 1)
    }

    /// Returns whether a picture of this area will do for the camera: it has the right resolution, and covers the view
    /// with at least half of the usual margin to spare.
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

    /// Returns the area that a camera sees, plus a margin for panning. The usual margin is divided by `narrowing`.
    fn seen_by(camera: &Camera, narrowing: i64) -> Option<Self> {
        let level = camera.level();
        let mut area = Self { topology: camera.topology(), level, start: [0; 2], size: [0; 2] };
        for axis in 0..2 {
            let in_view = (f64::from(camera.sheet()[axis]) / camera.scale() / f64::from(level).exp2()) as i64 + 4;
            // A camera made `without_edges` is for pictures of a fixed rectangle, and so needs no room to pan or zoom.
            let may_move = camera.shows_edges();
            let margin = if may_move { (in_view / 4 + GRAIN).min(MARGIN) / narrowing } else { 0 };
            let length = in_view + 2 * margin;
            let length = if may_move && narrowing == 1 { length + GRAIN - length % GRAIN } else { length };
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

    /// Returns an area that covers `cells`, which must lie on the grid, for a picture of at most about `side` by
    /// `side`.
    pub fn whole(topology: Topology, cells: Rect, side: u64) -> Self {
        let level = cells.width().max(cells.height()).div_ceil(side).next_power_of_two().ilog2();
        let blocks = cells.blocks(topology.origin(), 1 << level, 1 << level);
        let size = [blocks.width() as usize, blocks.height() as usize];
        Self { topology, level, start: [blocks.left, blocks.top], size }
    }

    /// Returns whether a real camera could see this area. Areas that come from another process are checked with this.
    pub fn is_valid(&self) -> bool {
        let is_valid_along = |axis: usize| {
            let (start, size) = (i128::from(self.start[axis]), self.size[axis] as i128);
            let (starts, longest) = match self.period(axis).map(i128::from) {
                Some(period) => (0..period, if self.wrap(axis) > 0 { period } else { period - start }),
                None => {
                    let reach = (1 << 62 >> self.level) + LONGEST_SIDE;
                    (-reach..reach, LONGEST_SIDE)
                }
            };
            starts.contains(&start) && (1..=longest.min(LONGEST_SIDE)).contains(&size)
        };
        self.level <= HIGHEST_LEVEL && (0..2).all(is_valid_along)
    }

    /// Returns the cells that the area covers. The area must not wrap around an edge of a torus.
    pub fn cells(&self) -> Rect {
        let (origin, extent) = (self.topology.origin(), self.topology.extent());
        let span = |axis: usize, origin: i64| {
            let edge = |block: i64| (block << self.level) + origin;
            edge(self.start[axis])..edge(self.start[axis] + self.size[axis] as i64)
        };
        Rect::spanning(span(0, origin.x), span(1, origin.y)).intersection(extent).unwrap_or(extent)
    }

    /// Returns the grid's side in blocks of 2^`level` cells, or `None` along an unbounded axis.
    fn period(&self, axis: usize) -> Option<i64> {
        self.topology.sides()[axis].map(|side| side.div_ceil(1 << self.level) as i64)
    }

    /// Returns the grid's side in blocks of 2^`level` cells if the grid wraps around, and otherwise 0.
    pub fn wrap(&self, axis: usize) -> i64 {
        self.period(axis).filter(|_| self.topology.edges() == Edges::Wrapped).unwrap_or(0)
    }

    /// Returns the indices of the row above, the row itself and the row below, clamped to the area.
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
