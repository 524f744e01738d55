//! Separates one block of a universe.
//!
//! A block is looked at with a halo so wide that each cluster near it is judged just as it would be in any other
//! block. An object is counted by the block that holds its first cell, so the census does not depend on the cuts.

use gigalife_core::{Rect, Result, Rule, cells::Bitmap};
use gigalife_cpu::small_plane::{DEPTH, SmallPlane};

use super::{
    LONGEST_PERIOD, WIDEST,
    long_range_plane::LongRangePlane,
    plane::Plane,
    separator::{Separation, Separator},
};
use crate::analysis::symmetries::as_table;

/// What is cut off at the halo's edge spoils cells further in, by up to the rule's range in each generation. A first
/// look is safe from that at any range, and a second one from what spreads by up to this many cells a generation.
/// Anything faster can only hide an object, which is then unsettled.
const FASTEST_SPREAD: u64 = 4;

pub enum BlockSeparator {
    Small(Box<Separator>),
    LongRange(Box<Separator<LongRangePlane>>),
}

impl BlockSeparator {
    pub fn new(rule: Rule) -> Result<Self> {
        Ok(match as_table(rule) {
            Some(rule) => Self::Small(Box::new(Separator::new(rule, SmallPlane::new(&rule)?))),
            None => {
                let planes = [LongRangePlane::new(rule)?, LongRangePlane::new(rule)?];
                Self::LongRange(Box::new(Separator::on(rule, planes)))
            }
        })
    }

    pub fn halo(&self) -> i64 {
        let range = match self {
            Self::Small(_) => 1,
            Self::LongRange(separator) => separator.range() as u64,
        };
        (WIDEST + LONGEST_PERIOD * range.min(FASTEST_SPREAD) + 2 * DEPTH * range) as i64
    }

    /// `cells` are those of the block and its halo.
    pub fn separate(&mut self, cells: &Bitmap, block: Rect, generation: u64) -> Result<Separation> {
        match self {
            Self::Small(separator) => separate(separator, cells, block, generation),
            Self::LongRange(separator) => separate(separator, cells, block, generation),
        }
    }
}

fn separate(separator: &mut Separator<impl Plane>, cells: &Bitmap, block: Rect, generation: u64) -> Result<Separation> {
    separator.plane.start_from_bitmap(cells, generation % 2);
    let mut separation = separator.first_look(block.grown(WIDEST as i64), WIDEST);
    separator.second_look(&mut separation, LONGEST_PERIOD, WIDEST);
    separation.doubtful.retain(|cluster| cluster.bounds.intersection(block).is_some());
    separator.last_look(&mut separation);
    separator.check().map(|()| separation)
}
