//! Computes the population, bounding box and digest of cells that arrive in pieces of any alignment.

use super::{Bitmap, Cells, Summary, Tiles};
use crate::{Point, Result};

#[derive(Default)]
pub struct RunningSummary {
    whole_words: Summary,
    /// The digest hashes each aligned run of 32 cells whole, but the edge of an added bitmap may cut through a run. So
    /// the 64-cell words that an edge cuts are gathered here, and hashed once all the bitmaps have been added.
    cut_words: Tiles,
}

impl RunningSummary {
    /// Adds a piece, which must not overlap any earlier piece.
    pub fn add(&mut self, piece: &Bitmap) {
        let rect = piece.rect();
        let first = (rect.left + 63) & !63;
        let end = (rect.right & !63).max(first);
        if piece.has_states() {
            self.whole_words.digest.add_states(piece.live_states());
        }
        let mut words = Vec::new();
        for y in rect.rows() {
            words.clear();
            words.extend((first..end).step_by(64).map(|x| piece.word(Point::new(x, y))));
            self.whole_words.add_row(Point::new(first, y), &words);
            for start in [first - 64, end].map(|x| Point::new(x, y)) {
                self.cut_words.or_word(start, piece.word(start));
            }
        }
    }

    pub fn finish(self) -> Result<Summary> {
        Ok(self.whole_words.merged(self.cut_words.summary()?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Rect, cells::Soup};

    #[test]
    fn it_does_not_matter_where_the_cuts_are() {
        let rect = Rect::spanning(-201..300, -3..4);
        let mut cells = Tiles::default();
        cells.or_bitmap(&Soup::new(0.5, 1).unwrap().bitmap(rect, rect));
        for width in [1, 7, 64, 73, 200, 501] {
            let mut running = RunningSummary::default();
            rect.pieces(width, 3).for_each(|piece| running.add(&cells.read(piece).unwrap()));
            assert_eq!(running.finish().unwrap(), cells.summary().unwrap(), "{width}");
        }
    }
}
