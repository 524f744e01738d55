//! An engine that holds a slab: some rows of a grid whose other rows are held by other processes.
//!
//! The engine reads, edits and draws only its own rows, in the whole grid's coordinates. It is given one pass at a
//! time, and is never cancelled. It starts each pass at once, and asks for its halos (the rows just above and below the
//! slab) when only its edges are left to step.

use gigalife_core::cells::Bitmap;

pub trait Slab {
    /// The most generations that one pass can advance.
    fn deepest_pass(&self) -> u64;

    /// Whether the pass has gone as far as it can without the halos.
    fn awaits_halos(&self) -> bool;

    /// Takes the pieces of the halos that have changed, as they were when the pass began. After an edit, or when the
    /// pass differs from the last in depth or parity, every piece with live cells must be given too.
    ///
    /// On a torus the pieces may lie off the grid, next to the slab. Each starts a multiple of 128 cells from the
    /// grid's left edge, and ends at another multiple or at the right edge.
    fn take_halos(&mut self, changes: &[Bitmap]);
}
