//! What lies beyond the edges of a twisted grid, such as a Klein bottle: shifted, flipped or turned copies of the grid.

use std::ops::Range;

use gigalife_core::{Point, Rect, Topology};

/// A rectangle of positions beyond a twisted edge, such as a Klein bottle's, which shows a shifted, flipped or turned
/// copy of the rectangle `cells` of the grid.
pub struct Patch {
    pub cells: Rect,
    /// `corner` is the top-left position of the rectangle that lies off the grid, and `first` is the grid cell that
    /// appears there.
    corner: Point,
    first: Point,
    /// Moving one position to the right in the rectangle off the grid moves by `across` among the grid cells that it
    /// shows. Moving one position down moves by `down`.
    across: Point,
    down: Point,
}

impl Patch {
    /// Returns the position beyond the grid's edge at which `cell`, one of the grid cells in `self.cells`, appears.
    #[inline(always)]
    pub fn position_of(&self, cell: Point) -> Point {
        let along = |step: Point| (cell.x - self.first.x) * step.x + (cell.y - self.first.y) * step.y;
        self.corner.moved(along(self.across), along(self.down))
    }
}

/// Splits a row or column of positions beyond the grid's edge into runs that show consecutive grid cells. The positions
/// must lie within one copy of the grid, but a shifted edge can still make their cells wrap around part way. Each run
/// comes with the step from one of its grid cells to the next.
fn runs(grid: Rect, mut line: Range<i64>, cell_at: impl Fn(i64) -> Point) -> impl Iterator<Item = (Range<i64>, Point)> {
    std::iter::from_fn(move || {
        let start = line.clone().next()?;
        let first = cell_at(start);
        let step = if start + 1 < line.end { cell_at(start + 1).moved(-first.x, -first.y) } else { Point::default() };
        let length = match (step.x, step.y) {
            (1, 0) => grid.right - first.x,
            (-1, 0) => first.x + 1 - grid.left,
            (0, 1) => grid.bottom - first.y,
            (0, -1) => first.y + 1 - grid.top,
            _ => 1,
        };
        line.start = line.end.min(start + length);
        Some((start..line.start, step))
    })
}

/// Divides the part of `rect` that lies beyond the edges of a twisted grid, such as a Klein bottle, into rectangles
/// that each show one rectangle of the grid's cells.
pub fn patches(topology: Topology, rect: Rect) -> Vec<Patch> {
    let (grid, mut patches) = (topology.extent(), Vec::new());
    let (width, height) = (grid.width() as i64, grid.height() as i64);
    let cell_at = |x: i64, y: i64| topology.unfold(Point::new(x, y)).expect("a twisted grid has no dead edge");
    let copies = rect.blocks(grid.corner(), width, height).cells().filter(|&copy| copy != Point::default());
    for part in copies.filter_map(|copy| grid.moved(copy.x * width, copy.y * height).intersection(rect)) {
        for (columns, across) in runs(grid, part.columns(), |x| cell_at(x, part.top)) {
            for (rows, down) in runs(grid, part.rows(), |y| cell_at(part.left, y)) {
                let (first, last) = (cell_at(columns.start, rows.start), cell_at(columns.end - 1, rows.end - 1));
                let (cells, corner) =
                    (Rect::cell(first).union(Rect::cell(last)), Point::new(columns.start, rows.start));
                patches.push(Patch { cells, corner, first, across, down });
            }
        }
    }
    patches
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn patches_show_each_position_its_own_cell() {
        for (width, height) in [(1, 1), (2, 2), (3, 2), (4, 7), (10, 6)] {
            for grid in ["Tw+3,h", "Tw,h-1", "Kw*,h", "Kw,h*", "Kw*+1,h", "Kw,h*+1", "Cw,h", "Sw"] {
                let name = grid.replace('w', &width.to_string()).replace('h', &height.to_string());
                let topology: Topology = name.parse().unwrap();
                let (grid, rect) = (topology.extent(), topology.extent().grown(5).moved(1, 0));
                let outside = rect.cells().filter(|&position| !grid.contains(position));
                let expected =
                    BTreeSet::from_iter(outside.map(|position| (position, topology.unfold(position).unwrap())));
                let seen = |patch: Patch| patch.cells.cells().map(move |cell| (patch.position_of(cell), cell));
                assert_eq!(BTreeSet::from_iter(patches(topology, rect).into_iter().flat_map(seen)), expected, "{name}");
            }
        }
    }
}
