//! The eight ways to flip and turn cells.

use std::{fmt, str::FromStr};

use super::Tiles;
use crate::{Error, Point, Rect, Result, numbers::grouped};

/// Live cells that can be copied, pasted, flipped or rotated at once.
const MOST_MOVED: u64 = 50_000_000;

/// A flip or a turn, as seen on the screen, where `y` grows downwards.
///
/// It is read from and written as its name in Golly's scripts, which each variant gives. Case, `_` and `-` do not
/// matter. `rot90`, `rot180` and `rot270` count anticlockwise, and `transpose` is `swap_xy`.
///
/// ```
/// # use gigalife_core as gigalife;
/// assert_eq!("rcw".parse::<gigalife::Transform>()?, gigalife::Transform::Clockwise);
/// # Ok::<(), gigalife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Transform {
    /// `identity`: no change.
    #[default]
    Identity,
    /// `flip_x`: left and right change places.
    FlipLeftRight,
    /// `flip_y`: top and bottom change places.
    FlipTopBottom,
    /// `rcw`: a quarter turn clockwise.
    Clockwise,
    /// `rccw`: a quarter turn anticlockwise.
    Anticlockwise,
    /// `flip`: a half turn.
    HalfTurn,
    /// `swap_xy`: a flip that keeps the top left and bottom right corners.
    FlipDiagonal,
    /// `swap_xy_flip`: a flip that keeps the other two corners.
    FlipAntidiagonal,
}

impl Transform {
    #[doc(hidden)]
    pub const ALL: [Self; 8] = [
        Self::Identity,
        Self::FlipLeftRight,
        Self::FlipTopBottom,
        Self::Clockwise,
        Self::Anticlockwise,
        Self::HalfTurn,
        Self::FlipDiagonal,
        Self::FlipAntidiagonal,
    ];

    /// Its own first.
    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Identity => &["identity"],
            Self::FlipLeftRight => &["flip_x"],
            Self::FlipTopBottom => &["flip_y"],
            Self::Clockwise => &["rcw", "rot270"],
            Self::Anticlockwise => &["rccw", "rot90"],
            Self::HalfTurn => &["flip", "rot180"],
            Self::FlipDiagonal => &["swap_xy", "transpose"],
            Self::FlipAntidiagonal => &["swap_xy_flip"],
        }
    }

    /// Where a cell goes, if the cell at the origin stays.
    #[doc(hidden)]
    pub fn of_cell(self, Point { x, y }: Point) -> Point {
        match self {
            Self::Identity => Point::new(x, y),
            Self::FlipLeftRight => Point::new(-x, y),
            Self::FlipTopBottom => Point::new(x, -y),
            Self::Clockwise => Point::new(-y, x),
            Self::Anticlockwise => Point::new(y, -x),
            Self::HalfTurn => Point::new(-x, -y),
            Self::FlipDiagonal => Point::new(y, x),
            Self::FlipAntidiagonal => Point::new(-y, -x),
        }
    }

    /// Where a rectangle goes, if the cell at the origin stays.
    pub(crate) fn of_rect(self, rect: Rect) -> Rect {
        let [first, last] = [rect.corner(), Point::new(rect.right - 1, rect.bottom - 1)].map(|cell| self.of_cell(cell));
        Rect::cell(first).union(Rect::cell(last))
    }

    /// The cells of a rectangle, turned, with the turned rectangle's top left at `corner`.
    pub(crate) fn apply_at(self, cells: &Tiles, rect: Rect, corner: Point) -> Tiles {
        let turned = self.of_rect(rect);
        let place = |cell: Point| self.of_cell(cell).moved(-turned.left, -turned.top).moved(corner.x, corner.y);
        cells.live_states().map(|(cell, state)| (place(cell), state)).collect()
    }

    /// The cells of a rectangle, and the rectangle, turned about its middle.
    #[doc(hidden)]
    pub fn apply(self, cells: &Tiles, rect: Rect) -> (Tiles, Rect) {
        let turned = self.of_rect(rect);
        let (width, height) = (turned.width() as i64, turned.height() as i64);
        // Dividing towards zero makes two quarter turns come back to the same rectangle.
        let corner = rect.corner().moved((rect.width() as i64 - width) / 2, (rect.height() as i64 - height) / 2);
        (self.apply_at(cells, rect, corner), Rect::spanning(0..width, 0..height).moved(corner.x, corner.y))
    }
}

impl fmt::Display for Transform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.names()[0])
    }
}

impl FromStr for Transform {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let letters = |name: &str| name.replace(['_', '-'], "").to_ascii_lowercase();
        let is_named = |transform: &Self| transform.names().iter().any(|name| letters(name) == letters(text));
        Self::ALL.into_iter().find(is_named).ok_or_else(|| {
            let names = Self::ALL.map(|transform| transform.names()[0]).join(", ");
            Error::invalid(format!("there is no transform '{text}'; there are: {names}"))
        })
    }
}

pub fn require_movable(population: u64) -> Result<()> {
    if population > MOST_MOVED {
        return Err(Error::limit(format!(
            "at most {} live cells can be copied, placed or turned at once",
            grouped(MOST_MOVED)
        )));
    }
    Ok(())
}
