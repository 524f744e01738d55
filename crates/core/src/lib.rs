//! Plain data and its files: errors, geometry, rules, cells and formats.

pub mod batching;
pub mod cells;
pub mod colours;
pub mod error;
pub mod escape;
pub mod format;
pub mod geometry;
pub mod golly;
pub mod hash;
pub mod memory;
mod message;
pub mod numbers;
pub mod output;
pub mod rule;

pub use cells::{Digest, Summary, Transform};
pub use error::{Error, ErrorKind, Result};
pub use format::Format;
pub use geometry::{Point, Rect, Topology};
pub use message::{Message, Setting};
pub use rule::{Neighbourhood, Rule};
