//! Questions about a universe that take many steps to answer. They use only a simulation's methods.

pub mod cycles;
pub mod follower;
mod light_cone;
pub mod verify;
