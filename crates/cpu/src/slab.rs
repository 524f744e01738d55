//! An engine that holds some rows of a grid, while other processes hold the rest.
//!
//! Its questions, edits and pictures are of its own rows, in the whole grid's coordinates. It is given one pass at a
//! time, and never cancelled. It starts on the pass at once, and asks for its halos when only its edges are left.

use gigalife_core::cells::Bitmap;

pub trait Slab {
    /// In generations.
    fn deepest_pass(&self) -> u64;

    /// Whether the pass has gone as far as it can without them.
    fn awaits_halos(&self) -> bool;

    /// Takes the parts of the rows above and below it that differ from what it had, as they were when the pass began.
    /// If the pass is not like the last, or there has been an edit since, all the parts with live cells come too.
    ///
    /// On a torus they may lie off the grid, where the slab sees them. Each starts a multiple of 128 cells from the
    /// grid's left, and ends at another or at its right.
    fn take_halos(&mut self, changes: &[Bitmap]);
}
