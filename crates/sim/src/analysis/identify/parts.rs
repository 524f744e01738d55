//! Runs cells of the plane for a period, and finds which of their parts recur.

use gigalife_core::{Point, cells::Tiles};

use super::{
    scratch::{CLUSTERED_CELL_BYTES, ScratchSimulations},
    shape::Shape,
};
use crate::{
    analysis::ash::envelope::{Envelope, Part},
    universe::timeline::Stop,
};

/// Divides the cells into parts that do not interact for `period` generations. Each part comes with how far it has
/// moved by then, or `None` if it does not have its first shape again.
pub fn parts(
    scratch: &mut ScratchSimulations,
    cells: &Tiles,
    generation: u64,
    period: u64,
) -> Result<Vec<(Part, Option<Point>)>, Stop> {
    let mut copy = scratch.start(cells, generation)?;
    let (mut envelope, mut last) = (Envelope::starting_with(cells.clone()), cells.clone());
    for _ in 0..period {
        scratch.advance(&mut copy, 1)?;
        last = scratch.cells_of(&copy)?;
        envelope.add(&last);
    }
    scratch.require_list(envelope.cell_count(), CLUSTERED_CELL_BYTES)?;
    let with_displacement = |part: Part| {
        let before = Shape::on_the_plane(part.first.iter().copied());
        let displacement = before.move_to(&Shape::on_the_plane(part.cells_in(&last).into_iter()));
        (part, displacement)
    };
    Ok(envelope.parts(scratch.rule.range()).map(with_displacement).collect())
}
