//! Keeps the simple reference engine in step with a running universe, so that the two can be shown side by side.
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

/// The reference engine follows the whole of a grid of up to this many cells, since it steps one in a few milliseconds.
const WHOLE_GRID: u128 = 1 << 20;

const WINDOW_WIDTH: u64 = 1024;
const WINDOW_HEIGHT: u64 = 768;

/// The reference engine follows a rectangle of a large universe for this many generations, divided by the rule's range.
/// The fast engines step up to 24 generations at once, and skip unchanged tiles only from the second such batch on, so
/// two batches are needed to test the skipping.
const CONE_DEPTH: u64 = 48;

pub struct Follower {
    checker: Checker,
    /// The rectangle that holds the universe's whole grid or plane.
    extent: Rect,
    range: i64,
    /// The cells that the reference engine has computed in the rectangle being compared, in the universe's coordinates.
    cells: Bitmap,
    /// The reference engine's cells before it last advanced, kept so that a picture can show which cells changed.
    previous: Bitmap,
}

impl Follower {
    /// Starts the reference engine on a copy of the universe. A small grid is copied whole, and can be followed for
    /// ever. Of a larger universe only the middle of `view` is followed, for up to 48 generations.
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

    /// The rectangle in which the reference engine follows the universe.
    pub fn window(&self) -> Rect {
        self.checker.window
    }

    pub fn is_whole(&self) -> bool {
        self.checker.reach.is_none()
    }

    pub fn generation(&self) -> u64 {
        self.checker.generation
    }

    /// For how many more generations the reference engine's partial copy of the universe stays exact.
    pub fn reach(&self) -> u64 {
        self.checker.reach.unwrap_or(u64::MAX)
    }

    /// Whether this follower already covers every cell that a new one started for `view` would, so that it can be kept.
    pub fn suits(&self, view: Rect) -> bool {
        self.window().covers(window_for(view, self.extent, self.range))
    }

    /// Steps the reference engine to the universe's generation, and compares their cells. Of a large universe it holds
    /// only a window, whose exact part shrinks with each generation. Fails, and changes nothing, if the generation is
    /// in its past, or too far ahead for that window.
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

    /// Adds the reference engine's live and changed cells to `raster`, a picture's counts for each square block of
    /// cells.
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
                    // At zoom level 0 the picture has a count for each cell, so the 64 cells of a word go to
                    // consecutive counts.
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

/// Returns the rectangle that the reference engine follows: the middle of `view`, cut to the grid and to a size that is
/// quick to step. A view that misses the grid gets the grid's nearest edge.
fn window_for(view: Rect, extent: Rect, range: i64) -> Rect {
    // The reference engine's cost per cell grows with the rule's range, so the rectangle's area is divided by the
    // range.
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
