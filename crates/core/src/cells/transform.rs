//! The eight ways to flip and turn cells.

use std::{fmt, str::FromStr};

use super::Tiles;
use crate::{Error, Point, Rect, Result, numbers::grouped};

/// At most this many live cells can be copied, pasted, flipped or rotated at once.
const MOST_MOVED: u64 = 50_000_000;

/// A flip or a turn, as seen on the screen, where `y` grows downwards.
///
/// A transform parses from, and prints as, its name in Golly's scripts. Case, `_` and `-` do not matter. `rot90`,
/// `rot180` and `rot270` count anticlockwise, and `transpose` is `swap_xy`.
///
/// ```
/// # use gigalife_core as gigalife;
/// assert_eq!("rcw".parse::<gigalife::Transform>()?, gigalife::Transform::Clockwise);
/// # Ok::<(), gigalife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Transform {
    /// `identity` leaves the cells as they are.
    #[default]
    Identity,
    /// `flip_x` swaps left and right.
    FlipLeftRight,
    /// `flip_y` swaps top and bottom.
    FlipTopBottom,
    /// `rcw` is a quarter turn clockwise.
    Clockwise,
    /// `rccw` is a quarter turn anticlockwise.
    Anticlockwise,
    /// `flip` is a half turn.
    HalfTurn,
    /// `swap_xy` reflects in the diagonal from the top left to the bottom right.
    FlipDiagonal,
    /// `swap_xy_flip` reflects in the diagonal from the top right to the bottom left.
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

    /// Returns the names that a transform parses from. It prints as the first.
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

    /// Transforms a cell about the origin.
    pub(crate) fn of_cell(self, Point { x, y }: Point) -> Point {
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

    /// Transforms a rectangle about the origin.
    pub(crate) fn of_rect(self, rect: Rect) -> Rect {
        let [first, last] = [rect.corner(), Point::new(rect.right - 1, rect.bottom - 1)].map(|cell| self.of_cell(cell));
        Rect::cell(first).union(Rect::cell(last))
    }

    /// Transforms the cells of a rectangle, and puts the new rectangle's top left at `corner`.
    pub(crate) fn apply_at(self, cells: &Tiles, rect: Rect, corner: Point) -> Tiles {
        let turned = self.of_rect(rect);
        let place = |cell: Point| self.of_cell(cell).moved(-turned.left, -turned.top).moved(corner.x, corner.y);
        cells.live_states().map(|(cell, state)| (place(cell), state)).collect()
    }

    /// Transforms the cells of a rectangle about its centre, and returns them with the new rectangle.
    #[doc(hidden)]
    pub fn apply(self, cells: &Tiles, rect: Rect) -> (Tiles, Rect) {
        let turned = self.of_rect(rect);
        let (width, height) = (turned.width() as i64, turned.height() as i64);
        // The corner moves by half the change in size, which keeps the centre in place. The division rounds towards
        // zero, so the shifts of two quarter turns cancel, and give back the original rectangle.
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
