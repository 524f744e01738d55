//! Records the envelope of a pattern, which is every cell that is alive at any time, and divides it into parts.
//!
//! This works for any rule, on copies of an engine's cells. The small plane records the same in bit masks as it steps,
//! which is far quicker, but only for two states at a range of 1.

use gigalife_core::{Point, Rect, cells::Tiles};

use super::clusters::{Cell, clusters};

#[derive(Default)]
pub struct Envelope {
    /// The cells of the generation at which recording began.
    first: Tiles,
    covered: Tiles,
}

/// A cluster of an envelope. No cell neighbours two parts, so while it was recorded each part ran as it would alone.
pub struct Part {
    pub bounds: Rect,
    covered: Vec<Point>,
    /// The cells that the part began with.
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
    /// Returns this part's cells in one of the generations that were recorded.
    pub fn cells_in(&self, generation: &Tiles) -> Vec<Cell> {
        self.covered.iter().map(|&cell| (cell, generation.state(cell))).filter(|&(_, state)| state > 0).collect()
    }
}
