//! Separates ash into still lifes, oscillators and spaceships.
//!
//! The cells are sorted into clusters (`separator`), which are run alone (`classifier`) and cut into strict objects
//! (`split`). Rules of range 1 are stepped by `SmallPlane`, and longer ranges by the `sparse` engine (`plane`).

pub mod classifier;
pub mod clusters;
pub mod envelope;
pub mod long_range_plane;
mod neighbourhood;
pub mod plane;
pub mod separator;
mod split;
pub mod track;

/// The longest period of an object that a census recognises.
pub const LONGEST_PERIOD: u64 = 256;
