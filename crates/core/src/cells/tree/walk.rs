//! Visits a quadtree's squares at their positions. Every copy of a square is visited, so the time grows with the area.

use super::{LEAF_LEVEL, Square, Store, TILE_LEVEL};
use crate::{Point, Rect, cells::Bitmap};

/// The centre of every quadtree, given as the top-left cell of the root's south-east quarter. As in Golly, this is one
/// row below the origin, so that a macrocell file's nodes line up with the quadtree's squares.
pub const MIDDLE: Point = Point::new(0, 1);

/// A square of a quadtree, with the position of its top-left cell.
#[derive(Clone, Copy)]
pub struct Placed {
    pub square: Square,
    pub corner: Point,
}

impl Placed {
    pub fn root(square: Square) -> Self {
        let offset = -1 << (square.level - 1);
        Self { square, corner: MIDDLE.moved(offset, offset) }
    }

    #[inline]
    pub fn rect(self) -> Rect {
        let span = |start: i64| start..start.wrapping_add_unsigned(1 << self.square.level);
        Rect::spanning(span(self.corner.x), span(self.corner.y))
    }

    #[inline]
    pub fn quarters(self, store: &Store) -> [Self; 4] {
        let ([nw, ne, sw, se], half) = (store.quarters(self.square), 1 << (self.square.level - 1));
        let placed = |square: Square, dx: i64, dy: i64| Self { square, corner: self.corner.moved(dx, dy) };
        [placed(nw, 0, 0), placed(ne, half, 0), placed(sw, 0, half), placed(se, half, half)]
    }

    /// Calls `visit` on each non-empty square of `level` that meets `region`, and stops if `visit` returns false.
    /// Returns true if the walk was completed.
    pub fn walk(self, store: &Store, level: u32, region: Rect, visit: &mut impl FnMut(Self) -> bool) -> bool {
        let is_wanted = |part: &Self| part.square.number != 0 && part.rect().intersection(region).is_some();
        let mut parts = self.quarters(store).into_iter().filter(is_wanted);
        if self.square.level == level + 1 {
            parts.all(visit)
        } else {
            parts.all(|part| part.walk(store, level, region, visit))
        }
    }
}

impl Store {
    pub fn read(&self, root: Square, rect: Rect) -> Bitmap {
        let mut planes = vec![Bitmap::new(rect)];
        Placed::root(root).walk(self, LEAF_LEVEL, rect, &mut |Placed { square, corner }| {
            for (bit, leaf) in self.stack(square.number).0.into_iter().enumerate().filter(|&(_, leaf)| leaf != 0) {
                planes.resize_with(planes.len().max(bit + 1), || Bitmap::new(rect));
                for (y, row) in (0..32).map(|y| (y as i64, self.leaves[leaf].row(y))).filter(|&(_, row)| row != 0) {
                    planes[bit].or_word(corner.moved(0, y), row.into());
                }
            }
            true
        });
        Bitmap::from_planes(planes)
    }

    /// Lists the occupied tiles that meet `region`, or returns `None` if there are more than `most`.
    pub fn tiles_in(&self, root: Square, region: Rect, most: u64) -> Option<Vec<Rect>> {
        let mut tiles = Vec::new();
        let mut list = |tile: Placed| {
            tiles.extend(tile.rect().intersection(Rect::PLANE));
            tiles.len() as u64 <= most
        };
        Placed::root(root).walk(self, TILE_LEVEL, region, &mut list).then_some(tiles)
    }
}
