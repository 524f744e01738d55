//! The reference, kept in step with a running simulation so that the two can be shown side by side.
//!
//! It knows nothing of edits. After one, or a step back, or a change of rule, begin another.

use std::ops::Range;

use gigalife_core::{
    Error, Point, Rect, Result,
    cells::{Bitmap, Cells, Moved, Raster, low_bits, set_bits},
    geometry::Edges,
};
use gigalife_cpu::reference::Reference;

use super::light_cone::LightCone;
use crate::{Difference, Simulation};

/// The most cells that the reference steps in a few milliseconds.
const WHOLE_GRID: u128 = 1 << 20;

const WINDOW_WIDTH: u64 = 1024;
const WINDOW_HEIGHT: u64 = 768;

/// Two of the deepest passes: the second is the first that can skip tiles. A longer range divides it.
const CONE_DEPTH: u64 = 48;

const MOST_MARKS: usize = 1000;

pub struct Follower {
    reference: Reference,
    /// Turns the universe's coordinates into the reference's.
    offset: Point,
    /// Of the simulation's topology.
    extent: Rect,
    range: i64,
    generation: u64,
    /// `None` if the whole grid is followed.
    reach: Option<u64>,
    /// The reference's cells of the window, in the universe's coordinates.
    cells: Bitmap,
    /// The same, before the last `catch_up` that advanced.
    previous: Bitmap,
}

/// How a simulation's cells stand beside the reference's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Comparison {
    pub cells_checked: u64,
    pub differing: u64,
    /// Its generation is the one that was compared. The fault may be older.
    pub first: Option<Difference>,
    /// The first 1,000 cells that differ, row by row.
    pub marks: Vec<Point>,
}

impl Follower {
    /// Follows a small grid whole and for ever, and otherwise the middle of `view` for a while.
    pub fn begin(simulation: &Simulation, view: Rect) -> Result<Self> {
        let topology = simulation.topology();
        let (extent, generation) = (topology.extent(), simulation.generation());
        let range = simulation.rule().range();
        let (reference, offset, window, reach) = if extent.area() <= WHOLE_GRID / range as u128 {
            let mut reference = Reference::new(simulation.rule(), topology)?;
            simulation.read(extent)?.live_states().for_each(|(cell, state)| reference.set(cell, state));
            (reference, Point::new(0, 0), extent, None)
        } else {
            let window = window_for(view, extent, range);
            // Across a twisted edge, only the first cell outwards is defined.
            let is_cut = topology.edges() == Edges::Twisted && !extent.covers(window.grown(CONE_DEPTH as i64));
            let depth = if is_cut { 1 } else { (CONE_DEPTH / range as u64).max(1) };
            let cone = LightCone::of(simulation, window, depth)?;
            (cone.reference, cone.offset, window, Some(depth))
        };
        let cells = read_window(&reference, offset, window)?;
        Ok(Self { reference, offset, extent, range, generation, reach, previous: cells.clone(), cells })
    }

    /// The cells that are followed.
    pub fn window(&self) -> Rect {
        self.cells.rect()
    }

    pub fn is_whole(&self) -> bool {
        self.reach.is_none()
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// How many more generations it can follow.
    pub fn reach(&self) -> u64 {
        self.reach.unwrap_or(u64::MAX)
    }

    /// Whether it has every cell that a new follower of this view would have.
    pub fn suits(&self, view: Rect) -> bool {
        self.window().covers(window_for(view, self.extent, self.range))
    }

    /// Steps the reference to the simulation's generation, and compares every cell of the window.
    /// Fails, and changes nothing, if that generation is behind or out of reach.
    pub fn catch_up(&mut self, simulation: &Simulation) -> Result<Comparison> {
        let target = simulation.generation();
        let Some(steps) = target.checked_sub(self.generation).filter(|&steps| steps <= self.reach()) else {
            return Err(Error::invalid(format!(
                "the reference is at generation {}, and cannot follow to generation {target}",
                self.generation
            )));
        };
        if steps > 0 {
            (self.generation..target).try_for_each(|generation| self.reference.step(generation))?;
            self.generation = target;
            self.reach = self.reach.map(|reach| reach - steps);
            let cells = read_window(&self.reference, self.offset, self.window())?;
            self.previous = std::mem::replace(&mut self.cells, cells);
        }

        let found = simulation.read(self.window())?;
        let wrong = found.difference(&self.cells);
        let marks: Vec<Point> = wrong.live_cells().take(MOST_MARKS).collect();
        Ok(Comparison {
            cells_checked: self.window().area() as u64,
            differing: wrong.live_words().map(|(_, word)| u64::from(word.count_ones())).sum(),
            first: marks
                .first()
                .map(|&cell| Difference::new(simulation, cell, found.state(cell), self.cells.state(cell))),
            marks,
        })
    }

    /// Adds the reference's cells to the counts of the blocks that the raster covers.
    pub fn count_into(&self, raster: &mut Raster) {
        if self.cells.has_states() || self.previous.has_states() || raster.tints.is_some() {
            return raster.add_states(&self.cells, Some(&self.previous));
        }
        let Some(shown) = raster.cells_within(self.window()) else { return };
        for y in shown.rows() {
            for start in shown.columns().step_by(64).map(|x| Point::new(x, y)) {
                let inside = low_bits(shown.right - start.x);
                let live = self.cells.word(start) & inside;
                let changed = live ^ (self.previous.word(start) & inside);
                match raster.index(start.moved(-raster.origin.x, -raster.origin.y)).filter(|_| raster.level == 0) {
                    // Where blocks are cells, the word's bits are counts side by side.
                    Some(first) => {
                        add_bits(&mut raster.live[first..], live);
                        raster.changed.iter_mut().for_each(|counts| add_bits(&mut counts[first..], changed));
                    }
                    None => raster.add_word(start, live, changed),
                }
            }
        }
    }
}

fn add_bits(counts: &mut [u32], word: u64) {
    set_bits(word).for_each(|bit| counts[bit] = counts[bit].saturating_add(1));
}

fn read_window(reference: &Reference, offset: Point, window: Rect) -> Result<Bitmap> {
    Moved { cells: reference, offset: Point::new(-offset.x, -offset.y) }.read(window)
}

/// The part of a view that is followed. For a view that misses the extent, it is the nearest edge.
fn window_for(view: Rect, extent: Rect, range: i64) -> Rect {
    // A cell costs the reference as much more as the range is longer.
    let [width, height] = [WINDOW_WIDTH, WINDOW_HEIGHT].map(|side| side / range.isqrt() as u64);
    let cut = |view: Range<i64>, extent: Range<i64>, longest: u64| {
        let start = view.start.clamp(extent.start, extent.end - 1);
        let end = view.end.clamp(start + 1, extent.end);
        let length = end.abs_diff(start).min(longest) as i64;
        let first = view.start.midpoint(view.end).saturating_sub(length / 2).clamp(start, end - length);
        first..first + length
    };
    Rect::spanning(cut(view.columns(), extent.columns(), width), cut(view.rows(), extent.rows(), height))
}

#[cfg(test)]
mod tests;
