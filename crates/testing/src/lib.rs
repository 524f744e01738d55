//! The harness and the helpers that gigalife's tests share.

mod cells;
#[cfg(feature = "engines")]
pub mod colours;
#[cfg(feature = "engines")]
mod engines;
pub mod files;
pub mod golly;
mod harness;
#[cfg(feature = "engines")]
mod pair;
#[cfg(feature = "engines")]
pub mod patterns;
pub mod random_rules;
mod sandbox;

pub use cells::*;
#[cfg(feature = "engines")]
pub use engines::*;
pub use harness::*;
#[cfg(feature = "engines")]
pub use pair::Pair;
pub use sandbox::*;
