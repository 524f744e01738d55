//! Where each row of cells lies in a binary PBM or PGM file.

use serde::{Deserialize, Serialize};

use crate::geometry::Rect;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Depth {
    Bit,
    Byte,
}

impl Depth {
    pub(super) fn name(self) -> &'static str {
        if self == Self::Bit { "PBM" } else { "PGM" }
    }

    pub(super) fn cells_in_a_byte(self) -> u64 {
        if self == Self::Bit { 8 } else { 1 }
    }

    pub fn bytes_across(self, rect: Rect) -> u64 {
        rect.width().div_ceil(self.cells_in_a_byte())
    }
}

/// The layout of the rows in an uncompressed PBM or PGM file.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Rows {
    pub depth: Depth,
    /// The byte offset of the first row, which is the length of the header.
    pub start: u64,
}

impl Rows {
    pub fn offset(self, picture: Rect, y: i64) -> u64 {
        self.start + self.depth.bytes_across(picture) * y.abs_diff(picture.top)
    }
}
