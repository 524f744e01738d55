//! The ring of positions just outside a twisted grid, such as a Klein bottle. The joining of the edges maps these
//! positions to cells inside the grid.

use gigalife_core::{Point, Rect, Topology};

/// The positions just outside the grid that lie in `rect`, one side after another. A corner appears twice.
pub fn positions_within(grid: Rect, rect: Rect) -> impl Iterator<Item = Point> {
    let [top, bottom] = [grid.top - 1, grid.bottom].map(|y| Rect::spanning(rect.columns(), y..y + 1));
    let [left, right] = [grid.left - 1, grid.right].map(|x| Rect::spanning(x..x + 1, rect.rows()));
    [top, bottom, left, right].into_iter().filter_map(move |side| side.intersection(rect)).flat_map(Rect::cells)
}

/// Rectangles around the grid's cells that `rect` sees across a twisted edge. `rect` overhangs by at most one cell.
pub fn seen_within(topology: Topology, rect: Rect) -> Vec<Rect> {
    topology.runs_seen_at(positions_within(topology.extent(), rect))
}
