//! The file formats.

pub mod apgcode;
mod canvas;
mod header;
mod life;
mod macrocell;
mod pbm;
pub mod plaintext;
mod preamble;
mod reader;
mod rle;
mod scanner;
mod seal;
mod source;
mod writer;

pub use canvas::Canvas;
pub use header::{Header, Placement, Replaced};
pub use reader::Reader;
pub use writer::{Document, Format, Target};
