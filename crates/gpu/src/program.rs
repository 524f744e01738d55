//! Compiles a kernel, and lays out its two bind groups.
//!
//! Group 0 holds the kernel's storage buffers, which stay the same. Group 1 holds all that differs from one dispatch to
//! the next: the arguments, and then any textures. Setting a group makes wgpu bind every later one again, so with this
//! order a run of dispatches costs the host only one bind each.

use gigalife_core::Result;

use super::{Queue, queue::JOB_STRIDE};

/// A compiled kernel with its storage buffers.
pub struct Program {
    pub(super) pipeline: wgpu::ComputePipeline,
    pub(super) buffers: wgpu::BindGroup,
}

fn buffer_binding(ty: wgpu::BufferBindingType, has_dynamic_offset: bool) -> wgpu::BindingType {
    wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None }
}

impl Program {
    /// Binds the buffers that the kernel writes, and after them those that it only reads, which need no barrier between
    /// dispatches. `dispatch_layout` comes from [`Queue::dispatch_layout`].
    pub fn new(
        queue: &Queue,
        label: &str,
        source: String,
        dispatch_layout: &wgpu::BindGroupLayout,
        written: &[&wgpu::Buffer],
        read: &[&wgpu::Buffer],
    ) -> Result<Self> {
        let storage = |read_only| buffer_binding(wgpu::BufferBindingType::Storage { read_only }, false);
        let types = [vec![storage(false); written.len()], vec![storage(true); read.len()]].concat();
        let layout = queue.gpu.layout(wgpu::ShaderStages::COMPUTE, &types);
        Ok(Self {
            pipeline: queue.gpu.pipeline(label, source, &[Some(&layout), Some(dispatch_layout)])?,
            buffers: queue.gpu.bind(&layout, written.iter().chain(read).map(|buffer| buffer.as_entire_binding())),
        })
    }
}

impl Queue {
    /// Lays out the bind group that is given with each dispatch: the dispatch's arguments, and then `others`.
    pub fn dispatch_layout(&self, others: &[wgpu::BindingType]) -> wgpu::BindGroupLayout {
        let types = [&[buffer_binding(wgpu::BufferBindingType::Uniform, true)], others].concat();
        self.gpu.layout(wgpu::ShaderStages::COMPUTE, &types)
    }

    /// Makes a bind group of a [`dispatch_layout`](Self::dispatch_layout), for use in this queue's batches only.
    pub fn dispatch_group(&self, layout: &wgpu::BindGroupLayout, others: &[wgpu::BindingResource]) -> wgpu::BindGroup {
        let job = wgpu::BufferBinding { buffer: &self.jobs, offset: 0, size: wgpu::BufferSize::new(JOB_STRIDE as u64) };
        self.gpu.bind(layout, std::iter::once(wgpu::BindingResource::Buffer(job)).chain(others.iter().cloned()))
    }
}
