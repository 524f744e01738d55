//! Analyses that take many steps: verification, cycle detection, identification, object censuses and soup searches.
//!
//! An analysis of a universe is an `async` function, which waits for the universe's device and never blocks on it.
//! Identifying a pattern and separating ash then work on private copies on the CPU, which never have to wait.

mod ash;
mod checker;
pub mod cycles;
mod difference;
pub mod follower;
mod growth_code;
pub mod identify;
mod methods;
mod names;
pub mod objects;
mod populations;
pub mod search;
mod settle;
mod symmetries;
pub mod verify;

pub use difference::Difference;
pub use names::name_of;

/// The boundary state of LifeHistory and LifeSuper. Unlike their other extra states it affects the live cells beside
/// it, so a pattern that has it cannot be treated as plain Life.
const WALL: u8 = 6;
