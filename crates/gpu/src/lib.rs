//! The GPU device: adapters, faults as errors, shader assembly, and submissions with their results.

mod adapter;
mod batch;
mod busy;
mod device;
pub mod engine;
mod fork;
mod in_flight;
mod kept_kernels;
#[cfg(not(target_family = "wasm"))]
mod polling;
mod program;
mod queue;
mod requirements;
mod resources;
mod shared;
mod signals;
mod textures;
mod visible;
mod vulkan;
pub mod wgsl;

#[cfg(not(target_family = "wasm"))]
pub use adapter::adapters;
pub use adapter::{Adapter, instance};
pub use batch::{Batch, Workgroups};
pub use device::Gpu;
pub use fork::{has_inherited_drivers, require_own_drivers};
pub use in_flight::{FLIGHT_TIME, InFlight};
pub use kept_kernels::{KeptKernel, cache_folder};
#[cfg(not(target_family = "wasm"))]
pub use polling::block_on;
pub use program::Program;
pub use queue::{Loss, Purpose, Queue, Readback, Submission};
pub use requirements::device_descriptor;
pub use textures::{UINT_TEXTURE, storage_texture, texture};
pub use visible::limits_on_cards;
