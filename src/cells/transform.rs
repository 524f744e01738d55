//! Flips and turns, of a selection or of a floating pattern.

use super::Tiles;
use crate::{Error, Point, Rect, Result, numbers::grouped};

/// Live cells that can be copied, pasted, flipped or rotated at once.
const MOST_MOVED: u64 = 50_000_000;

/// A flip or a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transform {
    /// Left and right change places.
    FlipLeftRight,
    /// Top and bottom change places.
    FlipTopBottom,
    /// A quarter turn clockwise.
    Clockwise,
    /// A quarter turn anticlockwise.
    Anticlockwise,
}

impl Transform {
    /// The cells of a rectangle, and the rectangle, turned about its middle.
    pub(crate) fn apply(self, cells: &Tiles, rect: Rect) -> (Tiles, Rect) {
        let (width, height) = (rect.width() as i64, rect.height() as i64);
        let turned = match self {
            Self::FlipLeftRight | Self::FlipTopBottom => rect,
            // Dividing towards zero makes two quarter turns come back to the same rectangle.
            _ => Rect::spanning(0..height, 0..width)
                .moved(rect.left + (width - height) / 2, rect.top + (height - width) / 2),
        };
        let place = |cell: Point| {
            let (x, y) = (cell.x - rect.left, cell.y - rect.top);
            let (x, y) = match self {
                Self::FlipLeftRight => (width - 1 - x, y),
                Self::FlipTopBottom => (x, height - 1 - y),
                Self::Clockwise => (height - 1 - y, x),
                Self::Anticlockwise => (y, width - 1 - x),
            };
            turned.corner().moved(x, y)
        };
        (cells.live_states().map(|(cell, state)| (place(cell), state)).collect(), turned)
    }
}

pub fn require_movable(population: u64) -> Result<()> {
    if population > MOST_MOVED {
        return Err(Error::limit(format!(
            "at most {} live cells can be copied, pasted or turned at once",
            grouped(MOST_MOVED)
        )));
    }
    Ok(())
}
