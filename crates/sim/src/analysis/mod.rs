//! Analyses that take many steps: verification, cycle detection, identification, object censuses and soup searches.

mod ash;
mod checker;
pub mod cycles;
mod difference;
pub mod follower;
mod growth_code;
pub mod identify;
mod names;
pub mod objects;
mod populations;
pub mod search;
mod settle;
mod symmetries;
mod until_stable;
pub mod verify;

pub use difference::Difference;

/// The boundary state of LifeHistory and LifeSuper, which is the only marking state that affects live cells.
const WALL: u8 = 6;
