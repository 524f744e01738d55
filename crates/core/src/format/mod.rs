//! The file formats: from bytes to cells and their metadata, and back.
//!
//! An input goes through `compression`, and unless it is binary becomes `text` once, read through a `scanner`.
//! `detect` tells the format, and `reader` hands over to it. Each format is one file and imports no
//! other: what two of them share lies below both. `writer` hands a `document` to the same files.
//!
//! All of it streams, so an input may be larger than memory, and an endless one is refused.

pub mod apgcode;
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
mod reader;
mod rle;
mod room;
mod rows;
mod rule_file;
mod runs;
mod scanner;
mod seal;
mod text;
mod tones;
mod writer;

pub use collector::{Collector, pass_on};
pub use document::Document;
pub use header::{Header, Placement};
pub use metadata::{Metadata, ReadOptions};
pub use reader::{Content, Reader, stream};
pub use room::{Order, Room};
pub use writer::{Format, Target};
