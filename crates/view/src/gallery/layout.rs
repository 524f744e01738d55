//! How a scene's first cells are laid out.

use gigalife_core::{
    Error, Point, Rect, Result, Topology,
    cells::Soup,
    hash::{absorb, mix},
};
use gigalife_sim::{Builder, Pattern};

use super::circuit::pascals_triangle;

/// A scene has at most this many guns or seeds along a side, so that it is quick to build on a grid of any size.
const MOST_COPIES_ACROSS: u64 = 128;

const SEED_SIDE: i64 = 12;

/// The kaleidoscope's soup reaches this far from the centre. A much smaller soup may burn out.
const KALEIDOSCOPE_RADIUS: i64 = 240;

#[derive(Clone, Copy)]
pub enum Layout {
    /// A single pattern, given as RLE.
    Single(&'static str),
    /// Four copies of a pattern that travels east, turned to travel apart.
    Pinwheel(&'static str),
    /// A soup of this density that fills the grid.
    Soup(f64),
    /// A square of soup with all of a square's symmetries.
    Kaleidoscope,
    /// Small soups, about `spacing` cells apart.
    Seeds { spacing: u64 },
    /// Glider guns that face random ways, about `spacing` cells apart.
    Guns { spacing: u64 },
    /// A WireWorld circuit that works out Pascal's triangle.
    PascalsTriangle,
}

impl Layout {
    pub fn is_random(self) -> bool {
        !matches!(self, Self::Single(_) | Self::Pinwheel(_) | Self::PascalsTriangle)
    }

    /// Adds the layout's cells to a builder.
    pub fn apply(self, builder: Builder, topology: Topology, seed: u64) -> Result<Builder> {
        let grid = || topology.grid().ok_or_else(|| Error::invalid("this scene needs a bounded grid"));
        let mut cells = match self {
            Self::Single(rle) => return Ok(builder.pattern(rle.parse()?)),
            Self::Pinwheel(rle) => return Ok(builder.cells(pinwheel(&rle.parse()?))),
            Self::Soup(density) => return Ok(builder.soup(density, seed)),
            Self::PascalsTriangle => {
                return Ok(builder.pattern(Pattern::from_states("WireWorld".parse()?, pascals_triangle())?));
            }
            Self::Kaleidoscope => kaleidoscope(seed)?,
            Self::Seeds { spacing } => {
                let (speck, mut cells) = (Rect::centred(SEED_SIDE, SEED_SIDE), Vec::new());
                for (place, random) in scattered(grid()?, spacing, seed) {
                    let soup = Soup::new(0.5, random.into())?.bitmap(speck, speck);
                    cells.extend(soup.live_cells().map(|cell| cell.moved(place.x, place.y)));
                }
                cells
            }
            Self::Guns { spacing } => {
                let (gun, mut cells) = (Pattern::builtin("gosper-gun")?, Vec::new());
                for (place, random) in scattered(grid()?, spacing, seed) {
                    let [across, down] = [1, 2].map(|bit| if random & bit == 0 { 1 } else { -1 });
                    cells.extend(gun.cells().map(|cell| place.moved(across * cell.x, down * cell.y)));
                }
                cells
            }
        };
        cells.retain(|&cell| topology.extent().contains(cell));
        Ok(builder.cells(cells))
    }
}

fn pinwheel(blade: &Pattern) -> Vec<Point> {
    /// The pinwheel's four copies of the pattern start this far from the middle, so that none meets another's debris
    /// for thousands of generations.
    const HUB: i64 = 200;
    let turns = |Point { x, y }| [(x, y), (-y, x), (-x, -y), (y, -x)].map(Point::from);
    blade.cells().flat_map(|cell| turns(cell.moved(HUB, 0))).collect()
}

fn kaleidoscope(seed: u64) -> Result<Vec<Point>> {
    let quadrant = Rect::spanning(0..KALEIDOSCOPE_RADIUS, 0..KALEIDOSCOPE_RADIUS);
    let soup = Soup::new(0.4, seed)?.bitmap(quadrant, quadrant);
    // Mirror between cells and not through them. A grid with even sides is symmetric in the same way, so the pattern
    // keeps its left-right and top-bottom symmetry when it wraps round the edges.
    let mirrored = |(x, y): (i64, i64)| [(x, y), (-1 - x, y), (x, -1 - y), (-1 - x, -1 - y)].map(Point::from);
    let octant = soup.live_cells().filter(|cell| cell.y <= cell.x);
    Ok(octant.flat_map(|Point { x, y }| [(x, y), (y, x)]).flat_map(mirrored).collect())
}

/// Cuts the grid into rectangles about `spacing` cells wide. For each, returns a random position away from its borders,
/// and a spare random number for the caller.
fn scattered(grid: Rect, spacing: u64, seed: u64) -> impl Iterator<Item = (Point, u32)> {
    let [across, down] = [grid.width(), grid.height()].map(|side| (side / spacing).clamp(1, MOST_COPIES_ACROSS));
    let (width, height) = (grid.width() / across, grid.height() / down);
    (0..across * down).map(move |plot| {
        let [x, y, spare] = [1, 2, 3].map(|stream| mix(absorb(absorb(stream, seed), plot)));
        let within = |side: u64, random: u32| side / 5 + u64::from(random) % (side * 3 / 5).max(1);
        let (x, y) = (plot % across * width + within(width, x), plot / across * height + within(height, y));
        (grid.corner().moved(x as i64, y as i64), spare)
    })
}
