//! Edits a quadtree by making a new root. Squares are immutable, so the old root stays valid.

use rustc_hash::FxHashMap;

use super::{LEAF_LEVEL, Leaf, STACKED, Square, Store, walk::Placed};
use crate::{
    Rect,
    cells::{Bitmap, low_bits},
};

/// Whether a cut keeps the cells inside a rectangle or those outside it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Inside,
    Outside,
}

impl Store {
    /// Returns a root in which the bitmap's rectangle is replaced with the bitmap's cells.
    pub fn written(&mut self, mut root: Square, bitmap: &Bitmap) -> Square {
        while !Placed::root(root).rect().covers(bitmap.rect()) {
            root = self.expanded(root);
        }
        let root = self.write(Placed::root(root), bitmap);
        self.trimmed(root)
    }

    fn write(&mut self, placed: Placed, bitmap: &Bitmap) -> Square {
        let Placed { square, corner } = placed;
        if placed.rect().intersection(bitmap.rect()).is_none() {
            return square;
        }
        if square.level > LEAF_LEVEL {
            let quarters = placed.quarters(self).map(|quarter| self.write(quarter, bitmap));
            return self.joined(quarters);
        }
        if square.number & STACKED != 0 || bitmap.has_states() {
            let kept = self.leaf_bitmap(square.number, corner).masked(placed.rect(), |start| !bitmap.coverage(start));
            return self.leaf_from(&kept.overlaid(&bitmap.cropped(placed.rect())), corner);
        }
        let old = self.leaves[square.number];
        self.leaf(&Leaf::from_rows(|y| {
            let start = corner.moved(0, y as i64);
            let kept = if square.number == 0 { 0 } else { old.row(y) & !bitmap.coverage(start) as u32 };
            kept | bitmap.word(start) as u32
        }))
    }

    /// Returns a root with only the cells inside, or outside, a rectangle. The time depends on the number of distinct
    /// squares, and not on the rectangle's size.
    pub fn cut(&mut self, root: Square, rect: Rect, kept: Side) -> Square {
        let root = Cut { store: self, rect, kept, known: FxHashMap::default() }.apply(Placed::root(root));
        self.trimmed(root)
    }
}

struct Cut<'a> {
    store: &'a mut Store,
    rect: Rect,
    kept: Side,
    /// Results are memoised by the square and by the part of it that lies inside the rectangle.
    known: FxHashMap<(Square, Rect), Square>,
}

impl Cut<'_> {
    fn apply(&mut self, placed: Placed) -> Square {
        let Placed { square, corner } = placed;
        let all_on = |side: Side| if side == self.kept { square } else { Square { number: 0, ..square } };
        let Some(inside) = placed.rect().intersection(self.rect) else { return all_on(Side::Outside) };
        if inside == placed.rect() || square.number == 0 {
            return all_on(Side::Inside);
        }
        let inside = inside.moved(-corner.x, -corner.y);
        if let Some(&known) = self.known.get(&(square, inside)) {
            return known;
        }
        let result = if square.level == LEAF_LEVEL {
            let (columns, kept) = (low_bits(inside.right) & !low_bits(inside.left), self.kept);
            self.store.combined([square.number], |[old]| {
                Leaf::from_rows(|y| {
                    let mask = if inside.rows().contains(&(y as i64)) { columns as u32 } else { 0 };
                    old.row(y) & if kept == Side::Inside { mask } else { !mask }
                })
            })
        } else {
            let quarters = placed.quarters(self.store).map(|quarter| self.apply(quarter));
            self.store.joined(quarters)
        };
        self.known.insert((square, inside), result);
        result
    }
}
