//! The interface of an engine that holds a slab, meaning some rows of a grid whose other rows are held by other
//! processes.
//!
//! The engine reads, edits and draws only its own rows, in the whole grid's coordinates. It is asked for one pass at a
//! time, which is a step of one or more generations, and is never cancelled. It starts each pass at once, and asks for
//! its halos (the rows just above and below the slab) when only its edges are left to step.

use gigalife_core::cells::Bitmap;

pub trait Slab {
    /// The most generations that the engine can advance between two exchanges of halo rows with other processes.
    fn deepest_pass(&self) -> u64;

    /// Whether the engine has stepped all that it can, and now needs the halo rows from other processes to step its own
    /// top and bottom rows.
    fn awaits_halos(&self) -> bool;

    /// Receives the halos, which are the other processes' rows just above and below this engine's, as they were before
    /// the current step of several generations. Only the pieces that have changed need be given. But after an edit, or
    /// if this step differs from the last in length or in starting parity, every piece with live cells must be given
    /// too.
    ///
    /// On a torus the pieces may lie off the grid, next to this engine's rows. Each starts a multiple of 128 cells from
    /// the grid's left edge, and ends at another multiple or at the right edge.
    fn take_halos(&mut self, changes: &[Bitmap]);
}
