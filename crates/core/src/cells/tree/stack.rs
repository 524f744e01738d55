//! Multi-state squares of 32×32 cells, stored as a stack of leaves with one leaf for each bit of the state.

use super::{Leaf, Square, Stack, Store};
use crate::{Point, Rect, cells::Bitmap};

impl Store {
    /// Builds a multi-state leaf from several others, by calling `combine` on the two-state leaves that hold each bit
    /// of their states. A bit that is 0 throughout all the inputs is skipped, so `combine` must map empty leaves to the
    /// empty leaf.
    pub fn combined<const N: usize>(&mut self, numbers: [u32; N], combine: impl Fn([&Leaf; N]) -> Leaf) -> Square {
        let (stacks, mut stack) = (numbers.map(|number| self.stack(number).0), Stack([0; 8]));
        for (bit, number) in
            stack.0.iter_mut().enumerate().filter(|&(bit, _)| stacks.iter().any(|stack| stack[bit] != 0))
        {
            let leaf = combine(stacks.each_ref().map(|stack| &self.leaves[stack[bit]]));
            *number = self.leaves.intern(&leaf);
        }
        self.stacked(stack)
    }

    /// Returns the cells whose states differ between the 32×32 squares numbered `a` and `b`. Number 0 is the empty
    /// square, so comparing a square with 0 gives its live cells.
    #[inline]
    pub fn differing(&self, a: u32, b: u32) -> Leaf {
        let mut cells = Leaf::EMPTY;
        for (a, b) in self.stack(a).0.into_iter().zip(self.stack(b).0).filter(|(a, b)| a != b) {
            let pairs = self.leaves[a].0.as_flattened().iter().zip(self.leaves[b].0.as_flattened());
            cells.0.as_flattened_mut().iter_mut().zip(pairs).for_each(|(row, (a, b))| *row |= a ^ b);
        }
        cells
    }

    /// Returns a leaf-level square as a bitmap with states, with its top left at `corner`.
    pub fn leaf_bitmap(&self, number: u32, corner: Point) -> Bitmap {
        let (rect, stack) = (Rect::spanning(0..32, 0..32).moved(corner.x, corner.y), self.stack(number).0);
        let plane =
            |&leaf: &u32| Bitmap::from_words(rect, |start| self.leaves[leaf].row((start.y - corner.y) as usize).into());
        Bitmap::from_planes(
            stack[..=stack.iter().rposition(|&leaf| leaf != 0).unwrap_or(0)].iter().map(plane).collect(),
        )
    }

    /// Returns the leaf-level square that holds the 32×32 cells of a bitmap from `corner`.
    pub fn leaf_from(&mut self, bitmap: &Bitmap, corner: Point) -> Square {
        let part = bitmap.cropped(Rect::spanning(0..32, 0..32).moved(corner.x, corner.y));
        let mut stack = Stack([0; 8]);
        for (bit, number) in stack.0.iter_mut().enumerate().take(if part.has_states() { 8 } else { 1 }) {
            let plane = part.plane(bit);
            *number = self.leaves.intern(&Leaf::from_rows(|y| plane.word(corner.moved(0, y as i64)) as u32));
        }
        self.stacked(stack)
    }
}
