//! Where cells lie in the view: in squares, or in hexagons.
//!
//! Pictures are laid out on a sheet, on which cells are squares whatever the lattice. For hexagons the sheet is then
//! widened, and each row moved half a cell to the left of the one above, which takes the north-east and south-west
//! cells out of the ring round a cell. Rows keep their height.

use gigalife_core::Rule;

/// Of a hexagon, in the heights of a row: 2/√3.
pub const HEXAGON_WIDTH: f64 = 1.154_700_538_379_251_5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lattice {
    Square,
    Hexagonal,
}

impl Lattice {
    pub fn of(rule: Rule) -> Self {
        if rule.is_hexagonal() { Self::Hexagonal } else { Self::Square }
    }

    /// A distance on the sheet, as it is seen.
    pub fn in_view(self, [x, y]: [f64; 2]) -> [f64; 2] {
        match self {
            Self::Square => [x, y],
            Self::Hexagonal => [(x - y / 2.0) * HEXAGON_WIDTH, y],
        }
    }

    /// A distance in the view, on the sheet.
    pub fn on_sheet(self, [x, y]: [f64; 2]) -> [f64; 2] {
        match self {
            Self::Square => [x, y],
            Self::Hexagonal => [x / HEXAGON_WIDTH + y / 2.0, y],
        }
    }

    /// The size in view of the box round a rectangle of the sheet.
    pub fn box_round(self, [width, height]: [f64; 2]) -> [f64; 2] {
        [self.in_view([width, -height])[0], height]
    }
}

/// The three cells whose middles are round a place on the sheet, which is given in cells. Each has its nearness, and
/// these add up to 1. The place is in the hexagon of the first. `shaders/draw.wgsl` has the twin of this.
#[inline]
pub fn hexagons_round(place: [f64; 2]) -> [([i64; 2], f64); 3] {
    let [left, top] = place.map(|at| (at - 0.5).floor());
    let (across, down) = (place[0] - 0.5 - left, place[1] - 0.5 - top);
    let (x, y) = (left as i64, top as i64);
    let mut cells = [
        ([x, y], 1.0 - across.max(down)),
        (if across > down { [x + 1, y] } else { [x, y + 1] }, (across - down).abs()),
        ([x + 1, y + 1], across.min(down)),
    ];
    cells.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
    cells
}
