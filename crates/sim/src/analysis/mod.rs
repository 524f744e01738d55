//! Analyses that take many steps: verification, cycle detection, identification, object censuses and soup searches.

pub mod cycles;
mod difference;
pub mod follower;
pub mod identify;
mod light_cone;
pub mod objects;
mod rhythm;
pub mod search;
mod symmetries;
mod track;
mod until_stable;
pub mod verify;

pub use difference::Difference;
