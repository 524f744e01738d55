//! Makes a root with other cells. Squares never change, so the old root stays as it was.

use rustc_hash::FxHashMap;

use super::{LEAF_LEVEL, Leaf, STACKED, Square, Store, walk::Placed};
use crate::{
    Rect,
    cells::{Bitmap, low_bits},
};

/// Which cells a cut keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Inside,
    Outside,
}

impl Store {
    /// Replaces a rectangle.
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

    /// Keeps the cells on one side of a rectangle's edge, in time that follows the tree however long that is.
    pub fn cut(&mut self, root: Square, rect: Rect, kept: Side) -> Square {
        let root = Cut { store: self, rect, kept, known: FxHashMap::default() }.apply(Placed::root(root));
        self.trimmed(root)
    }
}

struct Cut<'a> {
    store: &'a mut Store,
    rect: Rect,
    kept: Side,
    /// By a square, and the part of it that is inside.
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
