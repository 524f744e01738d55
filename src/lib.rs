//! Conway's Game of Life and its relatives, on the GPU or on all CPU cores, exact to the cell.
//!
//! ```
//! use gigalife::Simulation;
//!
//! let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
//! let mut life = Simulation::builder().cells(glider).build()?;
//! life.advance(4)?;
//! assert!(glider.iter().all(|&(x, y)| life.is_alive((x + 1, y + 1)).unwrap()));
//! # Ok::<(), gigalife::Error>(())
//! ```
//!
//! A [`Builder`] takes the cells from coordinates, a [`Pattern`], a file or a random soup, with a
//! [`Rule`], a [`Topology`] and an [`Engine`], and gives a [`Simulation`]. The library never prints
//! or exits, and bad input is an [`Error`].
//!
//! The default `cli` feature is the `gigalife` program. Without it, no window or command-line crate is built.

#![cfg_attr(not(feature = "cli"), expect(unused, reason = "the program is the only caller of some parts"))]

mod analysis;
mod cells;
#[cfg(feature = "cli")]
mod cli;
#[cfg_attr(feature = "internals", allow(missing_docs, reason = "only tests see these"))]
mod engine;
mod error;
mod escape;
mod format;
#[cfg(feature = "cli")]
mod gallery;
mod geometry;
mod golly;
#[cfg_attr(feature = "internals", allow(missing_docs, reason = "only tests see these"))]
mod gpu;
mod hash;
mod ink;
mod memory;
mod named;
mod numbers;
mod output;
mod pace;
mod pattern;
#[cfg(feature = "cli")]
#[cfg_attr(feature = "internals", allow(missing_docs, reason = "only tests see these"))]
mod picture;
mod rule;
#[cfg_attr(feature = "internals", allow(missing_docs, reason = "only tests see these"))]
mod simulation;
#[cfg(feature = "cli")]
#[cfg_attr(feature = "internals", allow(missing_docs, reason = "only tests see these"))]
mod viewer;

#[cfg(all(feature = "internals", feature = "cli"))]
#[doc(hidden)]
pub mod internals;

pub use analysis::{
    Difference,
    cycles::Cycle,
    identify::{Identity, PatternKind},
    objects::{ObjectCensus, ObjectCount, Unsettled},
    search::{Lifespan, Search, SoupObject, Symmetry},
    verify::Verification,
};
pub use cells::{Census, Digest, Transform};
/// The entry points of the `gigalife` program, and no part of the library's API.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::{main as __program, main_in_interpreter as __program_in_interpreter};
pub use engine::Engine;
pub use error::{Error, ErrorKind, Result};
pub use format::Format;
pub use geometry::{Point, Rect, Topology};
pub use gpu::adapters;
pub use pattern::{Input, Pattern};
#[cfg(feature = "cli")]
pub use picture::Frame;
pub use rule::{Neighbourhood, Rule};
pub use simulation::{Builder, GridKind, Measurement, Simulation};
