//! Records dispatches and copies, and submits them.

use std::{sync::Arc, time::Instant};

use bytemuck::Pod;
use gigalife_core::Result;

use super::{
    Loss, Purpose, Queue, Receipt,
    queue::{Expected, JOB_SLOTS, JOB_STRIDE, MOST_MARKS},
};

/// A compiled kernel. Its bind group 1 has its job at binding 0, and then its storage buffers.
pub struct Program {
    pipeline: wgpu::ComputePipeline,
    buffers: wgpu::BindGroup,
}

impl Program {
    /// `first_group` is the layout of its bind group 0, which each dispatch supplies.
    pub fn new(
        queue: &Queue,
        label: &str,
        source: String,
        first_group: &wgpu::BindGroupLayout,
        buffers: &[&wgpu::Buffer],
    ) -> Result<Self> {
        let binding =
            |ty, has_dynamic_offset| wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
        let mut types = vec![binding(wgpu::BufferBindingType::Storage { read_only: false }, false); 1 + buffers.len()];
        types[0] = binding(wgpu::BufferBindingType::Uniform, true);
        let layout = queue.gpu.layout(wgpu::ShaderStages::COMPUTE, &types);

        let job =
            wgpu::BufferBinding { buffer: &queue.jobs, offset: 0, size: wgpu::BufferSize::new(JOB_STRIDE as u64) };
        let storage = buffers.iter().map(|buffer| buffer.as_entire_binding());
        Ok(Self {
            pipeline: queue.gpu.pipeline(label, source, &[Some(first_group), Some(&layout)])?,
            buffers: queue.gpu.bind(&layout, std::iter::once(wgpu::BindingResource::Buffer(job)).chain(storage)),
        })
    }
}

pub enum Workgroups<'a> {
    Direct(u32),
    /// As many as a buffer says at this offset.
    Indirect(&'a wgpu::Buffer, u64),
}

impl Workgroups<'_> {
    /// In one dispatch, on every backend.
    pub const MOST: u32 = 65535;
}

/// Commands on their way to the device. A queue has one batch at a time, as they share its job buffer.
pub struct Batch<'a> {
    queue: &'a Arc<Queue>,
    started: Instant,
    serial: u32,
    /// What the job buffer is to hold.
    jobs: Vec<u8>,
    /// The serial number that each run of copies so far leaves as its mark.
    marks: Vec<u32>,
    is_copying: bool,
    pass: Option<wgpu::ComputePass<'static>>,
    encoder: wgpu::CommandEncoder,
}

impl<'a> Batch<'a> {
    pub fn new(queue: &'a Arc<Queue>) -> Self {
        Self {
            queue,
            started: Instant::now(),
            serial: queue.next_serial(),
            jobs: vec![0; JOB_STRIDE],
            marks: Vec::new(),
            is_copying: false,
            pass: None,
            encoder: queue.gpu.encoder(),
        }
    }

    pub fn dispatch(
        &mut self,
        program: &Program,
        first_group: &wgpu::BindGroup,
        job: impl Pod,
        workgroups: Workgroups,
    ) -> Result<()> {
        if self.jobs.len() == JOB_SLOTS * JOB_STRIDE {
            // The rest needs the job buffer afresh, and so a submission of its own.
            self.flush()?;
            self.serial = self.queue.next_serial();
        }
        let offset = self.jobs.len();
        self.jobs.extend_from_slice(bytemuck::bytes_of(&job));
        self.jobs.resize(offset + JOB_STRIDE, 0);
        self.is_copying = false;
        let pass =
            self.pass.get_or_insert_with(|| self.encoder.begin_compute_pass(&Default::default()).forget_lifetime());
        pass.set_pipeline(&program.pipeline);
        pass.set_bind_group(0, first_group, &[]);
        pass.set_bind_group(1, &program.buffers, &[offset as u32]);
        match workgroups {
            Workgroups::Direct(count) => pass.dispatch_workgroups(count, 1, 1),
            Workgroups::Indirect(buffer, offset) => pass.dispatch_workgroups_indirect(buffer, offset),
        }
        Ok(())
    }

    /// For copies between dispatches. wgpu gives each run of them a command buffer of its own, which a
    /// driver can drop on its own, so each leaves a mark. Kernels count their work themselves.
    pub fn copies(&mut self) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        if !std::mem::replace(&mut self.is_copying, true) {
            debug_assert!((self.marks.len() as u64) < MOST_MARKS);
            self.encoder.copy_buffer_to_buffer(&self.queue.jobs, 0, &self.queue.marks, 4 * self.marks.len() as u64, 4);
            self.marks.push(self.serial);
        }
        &mut self.encoder
    }

    fn flush(&mut self) -> Result<wgpu::SubmissionIndex> {
        self.pass = None;
        // This is the last of the writes that wgpu sends ahead of the commands, so the sentinel vouches for those too.
        self.jobs[..4].copy_from_slice(&self.serial.to_ne_bytes());
        self.queue.gpu.queue.write_buffer(&self.queue.jobs, 0, &self.jobs);
        self.jobs.truncate(JOB_STRIDE);
        self.queue.gpu.submit(std::mem::replace(&mut self.encoder, self.queue.gpu.encoder()))
    }

    /// Submits the batch. Its result is the `size` bytes with which `copy` fills a buffer.
    pub fn submit(
        mut self,
        purpose: Purpose,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Receipt> {
        self.pass = None;
        let (queue, marks_size) = (self.queue, 4 * self.marks.len() as u64);
        let buffer = queue.readback_buffer(size + marks_size + 4)?;
        let loss = queue.take_loss();
        if loss.is_some() {
            self.encoder = queue.gpu.encoder();
        }
        if loss != Some(Loss::Everything) {
            copy(&mut self.encoder, &buffer);
            self.encoder.copy_buffer_to_buffer(&queue.marks, 0, &buffer, size, marks_size);
            self.encoder.copy_buffer_to_buffer(&queue.jobs, 0, &buffer, size + marks_size, 4);
        }
        let index = self.flush()?;
        let sentinels = [&self.marks[..], &[self.serial]].concat();
        Ok(queue.receipt(index, purpose, Expected { buffer, size, sentinels, started: self.started }))
    }

    /// Submits the batch. Its result is the start of each of these buffers in turn, so many bytes of each.
    pub fn submit_reading(self, purpose: Purpose, parts: &[(&wgpu::Buffer, u64)]) -> Result<Receipt> {
        self.submit(purpose, parts.iter().map(|(_, size)| size).sum(), |encoder, target| {
            let mut offset = 0;
            for &(source, size) in parts {
                encoder.copy_buffer_to_buffer(source, 0, target, offset, size);
                offset += size;
            }
        })
    }
}
