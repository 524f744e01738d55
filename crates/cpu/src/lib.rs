//! The engines, which hold a universe's cells and step them, and the trait that they all implement.

mod contract;
mod general;
pub mod hashlife;
mod host;
mod kind;
pub mod reference;
pub mod simd;
mod slab;
pub mod small_plane;
mod snapshot;
mod steps;
pub mod tiled;

pub use contract::Stepper;
pub use host::{HostEngine, OnHost};
pub use kind::Engine;
pub use slab::Slab;
pub use snapshot::{Layout, Remote, Snapshot};
pub use steps::{Count, Detail, Progress, Status, Steps};

/// The result of a read or an edit, once the engine's device has done the work. A CPU engine's is ready at once.
pub type EngineFuture<'a, T> = std::pin::Pin<Box<dyn Future<Output = gigalife_core::Result<T>> + 'a>>;

pub fn ready<'a, T: 'a>(result: gigalife_core::Result<T>) -> EngineFuture<'a, T> {
    Box::pin(std::future::ready(result))
}
