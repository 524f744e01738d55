//! Records the envelope of a pattern, which is every cell that is alive at any time, and divides it into parts that
//! never interacted.
//!
//! This works for any rule, on copies of an engine's cells. `SmallPlane`, the stepper for small patterns, records
//! envelopes far more quickly, but only for rules of two states and a range of 1.

use gigalife_core::{Point, Rect, cells::Tiles};

use super::clusters::{Cell, clusters};

#[derive(Default)]
pub struct Envelope {
    /// The cells of the generation at which recording began.
    first: Tiles,
    covered: Tiles,
}

/// A clump of an envelope (the cells that were ever alive) so far from the others that no cell neighbours two clumps.
/// While the envelope was recorded, each part therefore ran as it would alone.
pub struct Part {
    pub bounds: Rect,
    covered: Vec<Point>,
    /// The part's live cells in the generation at which recording began.
    pub first: Vec<Cell>,
}

impl Envelope {
    pub fn starting_with(first: Tiles) -> Self {
        let mut envelope = Self::default();
        envelope.add(&first);
        Self { first, ..envelope }
    }

    pub fn add(&mut self, cells: &Tiles) {
        cells.live_words().for_each(|(start, word)| _ = self.covered.or_word(start, word));
    }

    pub fn cell_count(&self) -> u64 {
        self.covered.count()
    }

    /// Divides the envelope into the parts that did not interact, under a rule of this range.
    pub fn parts(&self, range: i64) -> impl Iterator<Item = Part> {
        clusters(&self.covered, 2 * range).into_iter().filter_map(|cluster| {
            let covered: Vec<Point> = cluster.into_iter().map(|(cell, _)| cell).collect();
            let part = Part { bounds: Rect::around(covered.iter().copied())?, covered, first: Vec::new() };
            Some(Part { first: part.cells_in(&self.first), ..part })
        })
    }
}

impl Part {
    /// Returns those live cells of `generation`, a copy of the whole pattern, that lie in this part of the envelope.
    pub fn cells_in(&self, generation: &Tiles) -> Vec<Cell> {
        self.covered.iter().map(|&cell| (cell, generation.state(cell))).filter(|&(_, state)| state > 0).collect()
    }
}
