//! Reads and writes pattern files.
//!
//! An input is decompressed by `compression`. Unless it is binary, `text` then decodes it and a `scanner` reads it.
//! `detect` identifies the format, and `reader` calls that format's module. For saving, `writer` passes a `document` to
//! the same modules. No format imports another: shared code has its own modules.
//!
//! Reading and writing both stream, so a file may be larger than memory. An endless input is refused.

pub mod apgcode;
mod brightness;
mod budget;
mod collector;
mod compression;
mod dense;
mod detect;
mod document;
mod fence;
mod hash_rows;
mod header;
mod legend;
mod letters;
mod life;
mod macrocell;
mod matrix;
mod mcell;
mod metadata;
pub mod netpbm;
mod npy;
pub mod plaintext;
pub mod png;
mod raw_rows;
mod reader;
mod rle;
mod rows;
mod rule_file;
mod runs;
mod scanner;
mod seal;
mod text;
mod writer;

pub use budget::{Order, SaveBudget};
pub use collector::{Collector, pass_on};
pub use document::Document;
pub use header::{Header, Placement};
pub use metadata::{Metadata, ReadOptions};
pub use reader::{Content, Reader, stream};
pub use writer::{Format, Target};
