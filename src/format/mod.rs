//! The file formats.

pub mod apgcode;
mod collector;
mod compression;
mod detect;
mod document;
mod fence;
mod header;
mod life;
mod macrocell;
mod metadata;
mod pbm;
pub mod plaintext;
mod reader;
mod rle;
mod rows;
mod scanner;
mod seal;
mod text;
mod writer;

pub use collector::Collector;
pub use document::Document;
pub use header::{Header, Placement, Replaced};
pub use reader::Reader;
pub use writer::{Format, Target};
