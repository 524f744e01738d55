//! Coordinates, as in Golly: x grows to the right and y downwards.

mod topology;

use std::{cmp::Ordering, fmt, ops::Range};

pub use topology::{Edges, Topology};

use crate::{Error, Result};

/// No coordinate is further from 0 than this, so that the difference of two coordinates fits an `i64`.
pub const COORDINATE_LIMIT: i64 = 4_000_000_000_000_000_000;

/// The position of a cell. `x` grows to the right and `y` downwards. Points sort row by row.
///
/// ```
/// # use gigalife_core as gigalife;
/// use gigalife::Point;
///
/// assert_eq!(Point::from((3, -1)), Point::new(3, -1));
/// assert!(Point::new(9, 0) < Point::new(0, 1));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    /// The cell's column, which grows to the right.
    pub x: i64,
    /// The cell's row, which grows downwards.
    pub y: i64,
}

impl Point {
    /// Returns the position in column `x` of row `y`.
    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    #[doc(hidden)]
    pub const fn moved(self, dx: i64, dy: i64) -> Self {
        Self::new(self.x + dx, self.y + dy)
    }
}

impl Ord for Point {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.y, self.x).cmp(&(other.y, other.x))
    }
}

impl PartialOrd for Point {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<(i64, i64)> for Point {
    fn from((x, y): (i64, i64)) -> Self {
        Self { x, y }
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

/// A rectangle of at least one cell.
///
/// ```
/// # use gigalife_core as gigalife;
/// use gigalife::Rect;
///
/// let rect = Rect::new(-5, -4, 10, 8)?;
/// assert!(rect.contains((4, 3)) && !rect.contains((5, 3)));
/// # Ok::<(), gigalife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    #[doc(hidden)]
    pub left: i64,
    #[doc(hidden)]
    pub top: i64,
    /// The right edge is exclusive: it is one past the last column.
    #[doc(hidden)]
    pub right: i64,
    /// The bottom edge is exclusive: it is one past the last row.
    #[doc(hidden)]
    pub bottom: i64,
}

impl Rect {
    /// This rectangle holds every cell of the unbounded plane.
    #[doc(hidden)]
    pub const PLANE: Self = Self {
        left: -COORDINATE_LIMIT,
        top: -COORDINATE_LIMIT,
        right: COORDINATE_LIMIT + 1,
        bottom: COORDINATE_LIMIT + 1,
    };

    /// Returns the rectangle whose top-left cell is (`x`, `y`).
    ///
    /// Fails if a side is 0, or if a cell would lie more than 4 × 10¹⁸ from the origin.
    pub fn new(x: i64, y: i64, width: u64, height: u64) -> Result<Self> {
        if width == 0 || height == 0 {
            return Err(Error::invalid("a rectangle's width and height must be at least 1"));
        }
        let corner = x.checked_add_unsigned(width).zip(y.checked_add_unsigned(height));
        corner
            .map(|(right, bottom)| Self { left: x, top: y, right, bottom })
            .filter(|rect| Self::PLANE.covers(*rect))
            .ok_or_else(off_the_plane)
    }

    /// Returns the rectangle's leftmost column.
    pub fn x(&self) -> i64 {
        self.left
    }

    /// Returns the rectangle's top row.
    pub fn y(&self) -> i64 {
        self.top
    }

    /// Returns the number of columns in the rectangle.
    pub fn width(&self) -> u64 {
        self.right.abs_diff(self.left)
    }

    /// Returns the number of rows in the rectangle.
    pub fn height(&self) -> u64 {
        self.bottom.abs_diff(self.top)
    }

    /// Returns whether the cell lies inside the rectangle.
    pub fn contains(&self, cell: impl Into<Point>) -> bool {
        let cell = cell.into();
        self.columns().contains(&cell.x) && self.rows().contains(&cell.y)
    }

    /// Makes a rectangle without checks. Neither range may be empty.
    #[doc(hidden)]
    pub const fn spanning(columns: Range<i64>, rows: Range<i64>) -> Self {
        Self { left: columns.start, top: rows.start, right: columns.end, bottom: rows.end }
    }

    #[doc(hidden)]
    pub const fn cell(cell: Point) -> Self {
        Self::spanning(cell.x..cell.x + 1, cell.y..cell.y + 1)
    }

    /// Returns the bounding box of the cells, or `None` if there are none.
    #[doc(hidden)]
    pub fn around(cells: impl IntoIterator<Item = Point>) -> Option<Self> {
        cells.into_iter().map(Self::cell).reduce(|a, b| a.union(b))
    }

    /// Returns a rectangle that is centred on the origin, as Golly centres a grid.
    #[doc(hidden)]
    pub const fn centred(width: i64, height: i64) -> Self {
        Self::spanning(-(width / 2)..width - width / 2, -(height / 2)..height - height / 2)
    }

    #[doc(hidden)]
    pub fn corner(&self) -> Point {
        Point::new(self.left, self.top)
    }

    #[doc(hidden)]
    pub fn columns(&self) -> Range<i64> {
        self.left..self.right
    }

    #[doc(hidden)]
    pub fn rows(&self) -> Range<i64> {
        self.top..self.bottom
    }

    #[doc(hidden)]
    pub fn area(&self) -> u128 {
        u128::from(self.width()) * u128::from(self.height())
    }

    /// Returns the rectangle's cells, row by row.
    #[doc(hidden)]
    pub fn cells(self) -> impl Iterator<Item = Point> {
        self.rows().flat_map(move |y| self.columns().map(move |x| Point::new(x, y)))
    }

    #[doc(hidden)]
    pub fn covers(&self, other: Self) -> bool {
        self.union(other) == *self
    }

    #[doc(hidden)]
    pub fn intersection(&self, other: Self) -> Option<Self> {
        let columns = self.left.max(other.left)..self.right.min(other.right);
        let rows = self.top.max(other.top)..self.bottom.min(other.bottom);
        (!columns.is_empty() && !rows.is_empty()).then(|| Self::spanning(columns, rows))
    }

    #[doc(hidden)]
    pub fn union(&self, other: Self) -> Self {
        Self::spanning(
            self.left.min(other.left)..self.right.max(other.right),
            self.top.min(other.top)..self.bottom.max(other.bottom),
        )
    }

    #[doc(hidden)]
    pub fn moved(&self, dx: i64, dy: i64) -> Self {
        Self::spanning(self.left + dx..self.right + dx, self.top + dy..self.bottom + dy)
    }

    #[doc(hidden)]
    pub fn grown(&self, margin: i64) -> Self {
        Self::spanning(self.left - margin..self.right + margin, self.top - margin..self.bottom + margin)
    }

    /// Cuts the rectangle into pieces of at most this size, row by row.
    #[doc(hidden)]
    pub fn pieces(self, width: usize, height: usize) -> impl Iterator<Item = Self> {
        self.rows().step_by(height).flat_map(move |y| {
            let rows = y..self.bottom.min(y + height as i64);
            let piece = move |x: i64| Self::spanning(x..self.right.min(x + width as i64), rows.clone());
            self.columns().step_by(width).map(piece)
        })
    }

    /// Divides the plane into `width` × `height` blocks from `origin`, and returns the indices of the blocks that the
    /// rectangle touches.
    #[doc(hidden)]
    pub fn blocks(&self, origin: Point, width: i64, height: i64) -> Self {
        let local = self.moved(-origin.x, -origin.y);
        Self::spanning(
            local.left.div_euclid(width)..(local.right - 1).div_euclid(width) + 1,
            local.top.div_euclid(height)..(local.bottom - 1).div_euclid(height) + 1,
        )
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{} at {}", self.width(), self.height(), self.corner())
    }
}

/// Returns the error for a cell past [`COORDINATE_LIMIT`].
pub fn off_the_plane() -> Error {
    Error::limit("a cell would lie past the end of the plane, 4e18 cells from the origin")
}
