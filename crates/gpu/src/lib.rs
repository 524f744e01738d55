//! The GPU device: adapters, faults as errors, shader assembly, and submissions with their results.

mod adapter;
mod batch;
mod device;
pub mod engine;
mod flight;
mod fork;
mod polling;
mod queue;
mod requirements;
mod resources;
mod shared;
mod signals;
mod textures;
pub mod wgsl;

pub use adapter::{Adapter, adapters, instance};
pub use batch::{Batch, Program, Workgroups};
pub use device::Gpu;
pub use flight::{FLIGHT_TIME, Flight};
pub use fork::{has_inherited_drivers, require_own_drivers};
pub use polling::block_on;
pub use queue::{Loss, Purpose, Queue, Readback, Receipt};
pub use requirements::device_descriptor;
pub use textures::{UINT_TEXTURE, storage_texture, texture};
