//! Cells without their position, so that a pattern equals a moved copy of itself.

use gigalife_core::{Point, Topology, cells::Tiles, geometry::Edges};

pub type Cell = (Point, u8);

pub struct Shape {
    origin: Point,
    /// From the origin, row by row.
    pub cells: Vec<Cell>,
    /// Whether the origin follows the cells along either axis.
    pub can_move: bool,
    topology: Topology,
}

impl Shape {
    /// Along an axis that wraps, the cells start after their widest gap, if they cannot see each other across it.
    /// Without one they fill the axis, and like those between other edges they are not said to move.
    pub fn new(cells: impl Iterator<Item = Cell>, topology: Topology, range: i64) -> Self {
        let mut cells: Vec<Cell> = cells.collect();
        let [width, height] = topology.sides().map(|side| side.map(|side| side as i64));
        let start = |side: Option<i64>, along: fn(&Cell) -> i64| match side {
            None => cells.iter().map(along).min(),
            Some(side) if topology.edges() == Edges::Wrapped => {
                after_widest_gap(cells.iter().map(along).collect(), side, 2 * range)
            }
            Some(_) => None,
        };
        let (left, top) = (start(width, |(cell, _)| cell.x), start(height, |(cell, _)| cell.y));
        let origin = Point::new(left.unwrap_or(0), top.unwrap_or(0));
        let wrapped = |offset: i64, side: Option<i64>| side.map_or(offset, |side| offset.rem_euclid(side));
        for (cell, _) in &mut cells {
            *cell = Point::new(wrapped(cell.x - origin.x, width), wrapped(cell.y - origin.y, height));
        }
        cells.sort_unstable();
        Self { origin, cells, can_move: left.or(top).is_some(), topology }
    }

    pub fn on_the_plane(cells: impl Iterator<Item = Cell>) -> Self {
        Self::new(cells, Topology::UNBOUNDED, 1)
    }

    pub fn origin(&self) -> Point {
        self.origin
    }

    pub fn to_tiles(&self) -> Tiles {
        self.cells.iter().copied().collect()
    }

    /// The shortest move that takes these cells to the others, if any does.
    pub fn move_to(&self, other: &Self) -> Option<Point> {
        let [width, height] = self.topology.sides().map(|side| side.map(|side| side as i64));
        let shortest = |by: i64, side: Option<i64>| side.map_or(by, |side| (by + side / 2).rem_euclid(side) - side / 2);
        let (from, to) = (self.origin, other.origin);
        (self.cells == other.cells).then(|| Point::new(shortest(to.x - from.x, width), shortest(to.y - from.y, height)))
    }
}

/// `None` unless one gap is the widest, and has at least `least` empty places.
fn after_widest_gap(mut places: Vec<i64>, side: i64, least: i64) -> Option<i64> {
    places.sort_unstable();
    places.dedup();
    let before = std::iter::once(places.last()? - side).chain(places.iter().copied());
    let gaps = places.iter().zip(before).map(|(&place, before)| (place - before - 1, place));
    let (widest, place) = gaps.clone().max()?;
    (widest >= least && gaps.filter(|&(gap, _)| gap == widest).count() == 1).then_some(place)
}
