//! Tells kernels what to do, and records their dispatches.

use bytemuck::{Pod, Zeroable};

use crate::{Result, gpu::Gpu};

/// The twin of `Job` in `shaders/band.wgsl`, which explains the fields.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Job {
    pub width: u32,
    pub height: u32,
    pub columns: u32,
    pub folds: u32,
    pub fold_shift: u32,
    pub top: u32,
    pub rows: u32,
    pub halo: u32,
    pub first: u32,
    pub count: u32,
    pub tiles_across: u32,
    pub tiles_down: u32,
    pub a: [u32; 4],
    pub b: [u32; 4],
}

/// No adapter needs dynamic offsets further apart.
pub const JOB_STRIDE: usize = 256;

/// Dispatches in one submission. The device starts on these while the next are recorded.
pub const JOBS_PER_SUBMISSION: usize = 64;

/// Workgroups in one dispatch, on every backend.
pub const MOST_WORKGROUPS: u32 = 65535;

/// The workgroup size of every kernel but the step.
pub const INVOCATIONS: u32 = 64;

/// A compiled kernel with its buffers.
pub struct Program {
    pipeline: wgpu::ComputePipeline,
    buffers: wgpu::BindGroup,
}

impl Program {
    pub fn new(
        gpu: &Gpu,
        label: &str,
        source: String,
        band: &wgpu::BindGroupLayout,
        buffers: &[&wgpu::Buffer],
    ) -> Result<Self> {
        let ty = wgpu::BufferBindingType::Storage { read_only: false };
        let storage = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let layout = gpu.layout(wgpu::ShaderStages::COMPUTE, &vec![storage; buffers.len()]);
        Ok(Self {
            pipeline: gpu.pipeline(label, source, &[Some(band), Some(&layout)])?,
            buffers: gpu.bind(&layout, buffers.iter().map(|buffer| buffer.as_entire_binding())),
        })
    }
}

pub enum Workgroups<'a> {
    /// Enough for `job.count` invocations.
    Covering,
    /// `job.count` of them.
    Counted,
    /// As many as a buffer says at this offset.
    Indirect(&'a wgpu::Buffer, u64),
}

/// Commands on their way to the device.
pub struct Batch<'a> {
    gpu: &'a Gpu,
    job_buffer: &'a wgpu::Buffer,
    jobs: Vec<u8>,
    pass: Option<wgpu::ComputePass<'static>>,
    encoder: wgpu::CommandEncoder,
}

impl<'a> Batch<'a> {
    pub fn new(gpu: &'a Gpu, job_buffer: &'a wgpu::Buffer) -> Self {
        Self { gpu, job_buffer, jobs: Vec::new(), pass: None, encoder: gpu.encoder() }
    }

    pub fn dispatch(
        &mut self,
        program: &Program,
        band: &wgpu::BindGroup,
        job: Job,
        workgroups: Workgroups,
    ) -> Result<()> {
        if self.jobs.len() == JOBS_PER_SUBMISSION * JOB_STRIDE {
            self.gpu.submit(std::mem::replace(self, Self::new(self.gpu, self.job_buffer)).finish())?;
        }
        let offset = self.jobs.len();
        self.jobs.extend_from_slice(bytemuck::bytes_of(&job));
        self.jobs.resize(offset + JOB_STRIDE, 0);
        let pass =
            self.pass.get_or_insert_with(|| self.encoder.begin_compute_pass(&Default::default()).forget_lifetime());
        pass.set_pipeline(&program.pipeline);
        pass.set_bind_group(0, band, &[offset as u32]);
        pass.set_bind_group(1, &program.buffers, &[]);
        match workgroups {
            Workgroups::Covering => pass.dispatch_workgroups(job.count.div_ceil(INVOCATIONS), 1, 1),
            Workgroups::Counted => pass.dispatch_workgroups(job.count, 1, 1),
            Workgroups::Indirect(buffer, offset) => pass.dispatch_workgroups_indirect(buffer, offset),
        }
        Ok(())
    }

    /// For copies between dispatches.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        &mut self.encoder
    }

    /// The encoder must be submitted before another batch finishes, as they share the job buffer.
    pub fn finish(self) -> wgpu::CommandEncoder {
        drop(self.pass);
        if !self.jobs.is_empty() {
            self.gpu.queue.write_buffer(self.job_buffer, 0, &self.jobs);
        }
        self.encoder
    }

    pub fn run(self) -> Result<()> {
        let gpu = self.gpu;
        gpu.submit(self.finish())?;
        gpu.wait()
    }
}
