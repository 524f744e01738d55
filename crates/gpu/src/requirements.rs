//! The features and limits that the kernels need of a device, and those that they can make use of.

use gigalife_core::{Error, Result};

use crate::Workgroups;

/// The features and limits that are worth asking of an adapter, for a device that will step universes.
///
/// Subgroups make the step kernel faster, and larger textures and buffers let it take larger grids in fewer pieces.
/// A device with wgpu's default features and limits works too.
pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        label: Some("gigalife"),
        required_features: adapter.features() & (wgpu::Features::SUBGROUP | wgpu::Features::PIPELINE_CACHE),
        required_limits: adapter.limits(),
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    }
}

/// Refuses a device on which some kernel could not run. The limits on sizes are checked as each grid is allocated.
pub fn require_limits(limits: &wgpu::Limits) -> Result<()> {
    let needed = wgpu::Limits {
        max_bind_groups: 2,
        max_dynamic_uniform_buffers_per_pipeline_layout: 1,
        max_uniform_buffers_per_shader_stage: 2,
        max_sampled_textures_per_shader_stage: 2,
        max_storage_textures_per_shader_stage: 1,
        max_storage_buffers_per_shader_stage: 5,
        max_texture_dimension_2d: 2048,
        max_compute_invocations_per_workgroup: 256,
        max_compute_workgroup_size_x: 256,
        max_compute_workgroup_storage_size: 12 << 10,
        max_compute_workgroups_per_dimension: Workgroups::MOST,
        min_uniform_buffer_offset_alignment: crate::queue::JOB_STRIDE as u32,
        ..limits.clone()
    };
    let mut shortfalls = Vec::new();
    needed.check_limits_with_fail_fn(limits, false, |name, needed, given| {
        shortfalls.push(format!("{name} is {given}, and {needed} is needed"));
    });
    if shortfalls.is_empty() {
        return Ok(());
    }
    Err(Error::limit(format!("the device's limits are too low: {}", shortfalls.join("; "))))
}
