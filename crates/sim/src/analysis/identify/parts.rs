//! Divides cells of the plane into the parts that do not touch each other for some generations.

use gigalife_core::{Point, Rect, cells::Tiles};

use super::shape::Shape;
use crate::{
    analysis::{
        ash::clusters::{Cell, clusters},
        identify::scratch::{CLUSTERED_CELL_BYTES, ScratchSimulations},
    },
    universe::timeline::Stop,
};

pub struct Part {
    /// The part's cells in the first generation.
    pub cells: Vec<Cell>,
    /// The box around every cell that the part covers.
    pub bounds: Rect,
    /// How far the part has moved, if it has the same shape in the last generation as in the first.
    pub displacement: Option<Point>,
}

/// No cell neighbours two parts during `period` generations, so for that long each part runs as it would alone.
pub fn parts(
    scratch: &mut ScratchSimulations,
    cells: &Tiles,
    generation: u64,
    period: u64,
) -> Result<impl Iterator<Item = Part>, Stop> {
    let mut copy = scratch.start(cells, generation)?;
    let (mut covered, mut later) = (Tiles::default(), cells.clone());
    let mut cover = |cells: &Tiles| cells.live_words().for_each(|(start, word)| _ = covered.or_word(start, word));
    cover(cells);
    for _ in 0..period {
        scratch.advance(&mut copy, 1)?;
        later = scratch.cells_of(&copy)?;
        cover(&later);
    }
    scratch.require_list(covered.count(), CLUSTERED_CELL_BYTES)?;

    Ok(clusters(&covered, 2 * scratch.rule.range()).into_iter().filter_map(move |cluster| {
        let share = |cells: &Tiles| -> Vec<_> {
            cluster.iter().map(|&(cell, _)| (cell, cells.state(cell))).filter(|&(_, state)| state > 0).collect()
        };
        let first = share(cells);
        let [before, after] = [first.clone(), share(&later)].map(|cells| Shape::on_the_plane(cells.into_iter()));
        let bounds = Rect::around(cluster.iter().map(|&(cell, _)| cell))?;
        Some(Part { cells: first, bounds, displacement: before.move_to(&after) })
    }))
}
