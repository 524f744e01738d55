//! Says what a pattern is.

mod growth_code;
mod names;

pub use growth_code::{GROWTH_GENERATIONS, linear_growth_code};
pub use names::name_of;
