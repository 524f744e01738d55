//! The ring of positions just outside a twisted grid, each of which shows a cell from elsewhere.

use gigalife_core::{Point, Rect, Topology};

/// Those of the ring that lie in `rect`, side by side. A corner comes twice.
pub fn positions_within(grid: Rect, rect: Rect) -> impl Iterator<Item = Point> {
    let [top, bottom] = [grid.top - 1, grid.bottom].map(|y| Rect::spanning(rect.columns(), y..y + 1));
    let [left, right] = [grid.left - 1, grid.right].map(|x| Rect::spanning(x..x + 1, rect.rows()));
    [top, bottom, left, right].into_iter().filter_map(move |side| side.intersection(rect)).flat_map(Rect::cells)
}

/// A few rectangles that hold the cells which the ring shows in `rect`. That reaches at most one cell off the grid.
pub fn seen_within(topology: Topology, rect: Rect) -> Vec<Rect> {
    topology.runs_seen_at(positions_within(topology.extent(), rect))
}
