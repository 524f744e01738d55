//! Separates one block of a universe, a large square of cells, into objects.
//!
//! A block is read with a halo so wide (472 cells at range 1) that each cluster of cells near it is judged just as it
//! would be from any other block. The block that holds an object's first cell counts it, so the census does not depend
//! on where the blocks' edges fall.

use gigalife_core::{Rect, Result, Rule, cells::Bitmap};
use gigalife_cpu::small_plane::{DEPTH, SmallPlane};

use super::WIDEST;
use crate::analysis::{
    ash::{
        LONGEST_PERIOD,
        long_range_plane::LongRangePlane,
        plane::Plane,
        separator::{Separation, Separator},
    },
    symmetries::as_table,
};

/// A square of the universe is run without the cells beyond its halo, which causes errors that spread inwards by up to
/// the rule's range each generation. The halo is wide enough that they never spoil the 8-generation test for short
/// periods. It also protects the test for long periods, if they spread by at most this many cells a generation. Faster
/// errors can only make an object count as unsettled.
const FASTEST_SPREAD: u64 = 4;

/// Finds the objects in a rectangle, given the cells of the rectangle and its [`halo`], and their generation.
pub type BlockSeparator = Box<dyn FnMut(Rect, &Bitmap, u64) -> Result<Separation> + Send>;

/// Returns the width of the border that must be read around a rectangle to find the objects in it.
pub fn halo(rule: Rule) -> i64 {
    let range = rule.range() as u64;
    (WIDEST + LONGEST_PERIOD * range.min(FASTEST_SPREAD) + 2 * DEPTH * range) as i64
}

pub fn separator(rule: Rule) -> Result<BlockSeparator> {
    Ok(match as_table(rule) {
        Some(rule) => {
            let plane = SmallPlane::new(&rule)?;
            for_blocks(Separator::new(rule, plane.clone(), plane))
        }
        None => for_blocks(Separator::new(rule, LongRangePlane::new(rule)?, LongRangePlane::new(rule)?)),
    })
}

fn for_blocks(mut separator: Separator<impl Plane<Envelope: Send> + Send + 'static>) -> BlockSeparator {
    Box::new(move |block, cells, generation| {
        separator.plane.start_from_bitmap(cells, generation % 2);
        let mut separation = separator.find_short_periods(block.grown(WIDEST as i64), WIDEST);
        separator.find_long_periods(&mut separation, LONGEST_PERIOD, WIDEST);
        separation.unresolved.retain(|cluster| cluster.bounds.intersection(block).is_some());
        separator.find_isolated(&mut separation);
        separator.check().map(|()| separation)
    })
}
