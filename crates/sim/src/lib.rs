//! A universe and all that can be done with one: choosing its engine, stepping, editing, saving, analysis and pictures.

pub mod analysis;
mod named;
pub mod pattern;
pub mod picture;
pub mod sabotage;
pub mod universe;

pub use analysis::{
    Difference,
    cycles::Cycle,
    identify::{Identity, PatternKind},
    objects::{ObjectCensus, ObjectCount, Unsettled},
    search::{Lifespan, Search, SoupObject, Symmetry},
    verify::Verification,
};
pub use gigalife_core::{
    Census, Digest, Error, ErrorKind, Format, Message, Neighbourhood, Point, Rect, Result, Rule, Setting, Topology,
    Transform,
};
pub use gigalife_cpu::Engine;
pub use gigalife_gpu::adapters;
pub use pattern::{Input, Pattern};
pub use picture::Frame;
pub use universe::{Builder, GridKind, Measurement, Simulation};
