//! Rows of cells in vector registers, and the circuits that step them. Every CPU engine but the reference uses these.

mod instruction_set;
mod interpreter;
mod logic;
mod row;
pub mod strips;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use instruction_set::Simd;
pub use interpreter::run_gate;
pub use logic::Logic;
pub use row::{HALO, Row, TILE_WIDTH};
pub use vector::{RowSums, SimdTask, Vector};
