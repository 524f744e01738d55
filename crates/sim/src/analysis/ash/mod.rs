//! Separates ash into still lifes, oscillators and spaceships.
//!
//! The cells are sorted into clusters (`separator`), which are run alone (`classifier`) and cut into strict objects
//! (`split`). They run on the small plane, or at longer ranges on the `sparse` engine (`plane`).
//!
//! A census and a soup search both use that separator, with limits of their own. Identifying a pattern uses only
//! `envelope` and `track`: it takes any number of states, any period and any width, and needs no strict objects.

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
