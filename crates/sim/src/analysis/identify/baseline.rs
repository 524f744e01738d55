//! Detects that the whole pattern has recurred, in the same place or in another.

use std::cell::OnceCell;

use gigalife_core::{
    Point, Result, Summary, Topology,
    cells::{Cells, Tiles},
    geometry::Edges,
};
use gigalife_cpu::Engine;

use super::{scratch::ScratchSimulations, shape::Shape};
use crate::{Simulation, analysis::ash::clusters::Cell, universe::timeline::Stop};

/// The memory needed for each live cell when comparing shapes. Lists of the cells of two earlier generations and of the
/// present one are held at once, with spare room.
const CELL_BYTES: u64 = 4 * size_of::<Cell>() as u64;

/// An earlier generation of a pattern, with which later generations are compared.
pub struct Baseline {
    pub generation: u64,
    pub cells: Tiles,
    pub summary: Summary,
    /// The cells relative to their own corner, for recognising a moved copy. The list is made on demand, since it takes
    /// much memory and is seldom needed.
    shape: OnceCell<Shape>,
}

impl Baseline {
    pub fn new(scratch: &ScratchSimulations, copy: &Simulation) -> Result<Self> {
        let (cells, summary) = (scratch.cells_of(copy)?, Cells::summary(copy)?);
        Ok(Self { generation: copy.generation(), cells, summary, shape: OnceCell::new() })
    }

    /// If `copy` now holds this earlier generation's cells again, perhaps moved, returns how far they have moved.
    pub fn move_to(&self, scratch: &mut ScratchSimulations, copy: &Simulation) -> Result<Option<Point>, Stop> {
        let (then, now) = (self.summary, Cells::summary(copy)?);
        if then == now && scratch.cells_of(copy)? == self.cells {
            return Ok(Some(Point::default()));
        }
        let size = |summary: Summary| summary.bounds.map(|bounds| (bounds.width(), bounds.height()));
        let wraps = scratch.topology.edges() == Edges::Wrapped;
        if !wraps && (then.bounds == now.bounds || size(then) != size(now)) {
            return Ok(None);
        }
        scratch.require_list(then.population, CELL_BYTES)?;
        let shape_of = |cells: &Tiles| Shape::new(cells.live_states(), scratch.topology, scratch.rule.range());
        let shape = self.shape.get_or_init(|| shape_of(&self.cells));
        if !shape.can_move {
            return Ok(None);
        }
        match shape.move_to(&shape_of(&scratch.cells_of(copy)?)) {
            Some(by) if wraps => self.move_when_unrolled(scratch, shape, by, copy.generation()),
            by => Ok(by),
        }
    }

    /// On a torus, cells can seem to move when they do not: two blinkers in opposite phases, half way round from each
    /// other, change places in every generation. So the cells are run again on a grid that is unbounded along each axis
    /// on which they `seem` to move. That run also tells a long move from the short one the other way round.
    fn move_when_unrolled(
        &self,
        scratch: &mut ScratchSimulations,
        shape: &Shape,
        seem: Point,
        until: u64,
    ) -> Result<Option<Point>, Stop> {
        let [width, height] = scratch.topology.sides();
        let unrolled: Topology = match [width.filter(|_| seem.x == 0), height.filter(|_| seem.y == 0)] {
            [None, None] => Topology::UNBOUNDED,
            [width, height] => format!(":T{},{}", width.unwrap_or(0), height.unwrap_or(0)).parse()?,
        };
        let cells = shape.cells.iter().filter_map(|&(cell, state)| Some((unrolled.resolve(cell)?, state))).collect();
        let mut copy = scratch.start_on(Engine::Sparse, unrolled, &cells, self.generation)?;
        scratch.advance_to(&mut copy, until)?;
        let [before, after] = [&cells, &scratch.cells_of(&copy)?]
            .map(|cells| Shape::new(cells.live_states(), unrolled, scratch.rule.range()));
        let goes_alike = |by: &Point| {
            let is_whole_laps = |gap: i64, side: Option<u64>| side.map_or(gap, |side| gap % side as i64) == 0;
            is_whole_laps(by.x - seem.x, width) && is_whole_laps(by.y - seem.y, height)
        };
        Ok(before.move_to(&after).filter(goes_alike))
    }
}
