//! Separates one block of a universe.
//!
//! A block is looked at with a halo so wide that each cluster near it is judged just as it would be in any other
//! block. An object is counted by the block that holds its first cell, so the census does not depend on the cuts.

use super::{
    LONGEST_PERIOD, WIDEST,
    general::GeneralSeparator,
    separator::{Separation, Separator},
};
use crate::{
    Rect, Result, Rule,
    cells::Bitmap,
    engine::small_plane::{DEPTH, SmallPlane},
};

pub enum BlockSeparator {
    Small(Box<Separator>),
    General(GeneralSeparator),
}

impl BlockSeparator {
    pub fn new(rule: Rule) -> Result<Self> {
        Ok(match rule.general() {
            None => Self::Small(Box::new(Separator::new(rule, SmallPlane::new(&rule)?))),
            Some(_) => Self::General(GeneralSeparator::new(rule)),
        })
    }

    pub fn halo(&self) -> i64 {
        match self {
            // What is cut off at the halo's edge spoils a cell further in each generation.
            Self::Small(_) => (WIDEST + LONGEST_PERIOD + 2 * DEPTH) as i64,
            Self::General(separator) => separator.halo(),
        }
    }

    /// `cells` are those of the block and its halo.
    pub fn separate(&mut self, cells: &Bitmap, block: Rect, generation: u64) -> Result<Separation> {
        let separator = match self {
            Self::Small(separator) => separator,
            Self::General(separator) => return separator.separate(cells, block),
        };
        separator.plane.clear(generation % 2);
        separator.plane.add(cells);
        let mut separation = separator.first_look(block.grown(WIDEST as i64), WIDEST);
        separator.second_look(&mut separation, LONGEST_PERIOD, WIDEST);
        separation.doubtful.retain(|cluster| cluster.bounds.intersection(block).is_some());
        separator.last_look(&mut separation);
        Ok(separation)
    }
}
