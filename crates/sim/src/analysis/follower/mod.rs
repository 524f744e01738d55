//! The reference, kept in step with a running universe so that the two can be shown side by side.
//!
//! A follower is not told about edits. After an edit, a step back or a change of rule, begin a new follower.

use std::ops::Range;

use gigalife_core::{
    Error, Point, Rect, Result,
    cells::{AsyncCells, Bitmap, Cells, Raster, low_bits, set_bits},
};

use super::{
    checker::{Checker, cuts_cones},
    difference::Comparison,
};
use crate::Universe;

/// A grid of up to this many cells is followed whole, since the reference steps it in a few milliseconds.
const WHOLE_GRID: u128 = 1 << 20;

const WINDOW_WIDTH: u64 = 1024;
const WINDOW_HEIGHT: u64 = 768;

/// A window is followed for this many generations, which is two of the engines' deepest passes. Two are needed because
/// an engine skips unchanged tiles only from the second pass on. Under a long-range rule the number is divided by the
/// range.
const CONE_DEPTH: u64 = 48;

pub struct Follower {
    checker: Checker,
    /// The rectangle that holds the universe's whole grid or plane.
    extent: Rect,
    range: i64,
    /// The reference's cells of the window, in the universe's coordinates.
    cells: Bitmap,
    /// The window's cells before the reference last advanced, for pictures of what changed.
    previous: Bitmap,
}

impl Follower {
    /// Follows a small grid whole and for ever. Of a larger universe, follows the middle of `view` for a few passes.
    pub async fn begin(universe: &Universe, view: Rect) -> Result<Self> {
        let (extent, range) = (universe.topology().extent(), universe.rule().range());
        let checker = if extent.area() <= WHOLE_GRID / range as u128 {
            Checker::of_whole(universe).await?
        } else {
            let window = window_for(view, extent, range);
            let is_cut = cuts_cones(universe) && !extent.covers(window.grown(CONE_DEPTH as i64));
            let depth = if is_cut { 1 } else { (CONE_DEPTH / range as u64).max(1) };
            Checker::of_window(universe, window, depth).await?
        };
        let cells = checker.read(checker.window)?;
        Ok(Self { checker, extent, range, previous: cells.clone(), cells })
    }

    /// The cells that are followed.
    pub fn window(&self) -> Rect {
        self.checker.window
    }

    pub fn is_whole(&self) -> bool {
        self.checker.reach.is_none()
    }

    pub fn generation(&self) -> u64 {
        self.checker.generation
    }

    /// How many more generations the reference can follow exactly.
    pub fn reach(&self) -> u64 {
        self.checker.reach.unwrap_or(u64::MAX)
    }

    /// Whether the window already holds every cell that a new follower of `view` would follow.
    pub fn suits(&self, view: Rect) -> bool {
        self.window().covers(window_for(view, self.extent, self.range))
    }

    /// Steps the reference to the universe's generation, and compares every cell of the window.
    /// Fails, and changes nothing, if that generation is behind or out of reach.
    pub async fn catch_up(&mut self, universe: &Universe) -> Result<Comparison> {
        let target = universe.generation();
        let Some(steps) = target.checked_sub(self.checker.generation).filter(|&steps| steps <= self.reach()) else {
            return Err(Error::invalid(format!(
                "the reference is at generation {}, and cannot follow to generation {target}",
                self.checker.generation
            )));
        };
        if steps > 0 {
            (0..steps).try_for_each(|_| self.checker.step())?;
            let cells = self.checker.read(self.window())?;
            self.previous = std::mem::replace(&mut self.cells, cells);
        }
        Ok(Comparison::of(universe, &universe.fetch(self.window()).await?, &self.cells))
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
                    // At level 0 each block is one cell, so the word's bits go to consecutive counts.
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

/// Returns the part of a view that is followed. A view that misses the grid gets the grid's nearest edge.
fn window_for(view: Rect, extent: Rect, range: i64) -> Rect {
    // The reference's cost per cell grows with the range, so the window's area is divided by the range.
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
