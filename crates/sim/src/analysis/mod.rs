//! Questions about a universe that take many steps to answer. They use only a simulation's methods.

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
