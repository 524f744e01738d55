//! Records dispatches and copies, and submits them to the device.

use std::sync::Arc;

use bytemuck::Pod;
use gigalife_core::Result;
use web_time::Instant;

use super::{
    Loss, Program, Purpose, Queue, Submission,
    queue::{ExpectedReadback, JOB_SLOTS, JOB_STRIDE, MOST_COPY_RUNS},
};

pub enum Workgroups<'a> {
    Direct(u32),
    /// The number of workgroups is read from a buffer, at this offset.
    Indirect(&'a wgpu::Buffer, u64),
}

impl Workgroups<'_> {
    /// The most workgroups that every backend allows in one dispatch.
    pub const MOST: u32 = 65535;
}

/// Commands being recorded for a submission. A queue can have only one batch at a time, since batches share its buffer
/// of dispatch arguments.
pub struct Batch<'a> {
    queue: &'a Arc<Queue>,
    started: Instant,
    serial: u32,
    /// The arguments of the dispatches recorded so far, one slot each.
    jobs: Vec<u8>,
    /// The numbers that the readback should hold: each run of consecutive copy commands writes one, to prove that the
    /// driver ran it.
    copy_sentinels: Vec<u32>,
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
            copy_sentinels: Vec::new(),
            is_copying: false,
            pass: None,
            encoder: queue.gpu.encoder(),
        }
    }

    /// Records a dispatch whose arguments are `job`. `group` comes from [`Queue::dispatch_group`].
    pub fn dispatch(
        &mut self,
        program: &Program,
        group: &wgpu::BindGroup,
        job: impl Pod,
        workgroups: Workgroups,
    ) -> Result<()> {
        if self.jobs.len() == JOB_SLOTS * JOB_STRIDE {
            // The argument buffer is full, so the remaining dispatches go into another submission.
            self.pass = None;
            self.write_jobs();
            self.queue.gpu.submit(std::mem::replace(&mut self.encoder, self.queue.gpu.encoder()))?;
            self.serial = self.queue.next_serial();
        }
        let offset = self.jobs.len();
        self.jobs.extend_from_slice(bytemuck::bytes_of(&job));
        self.jobs.resize(offset + JOB_STRIDE, 0);
        self.is_copying = false;
        let pass = self.pass.get_or_insert_with(|| self.queue.gpu.begin_pass(&mut self.encoder));
        pass.set_pipeline(&program.pipeline);
        pass.set_bind_group(0, &program.buffers, &[]);
        pass.set_bind_group(1, group, &[offset as u32]);
        match workgroups {
            Workgroups::Direct(count) => pass.dispatch_workgroups(count, 1, 1),
            Workgroups::Indirect(buffer, offset) => pass.dispatch_workgroups_indirect(buffer, offset),
        }
        Ok(())
    }

    /// Gives the encoder for copy commands between dispatches. wgpu puts consecutive copies in a command buffer of
    /// their own, which a driver can drop silently. So each such run also copies the submission's serial number, to be
    /// checked on readback. Dispatches need no such proof, since kernels count the work that they do.
    pub fn copies(&mut self) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        if !std::mem::replace(&mut self.is_copying, true) {
            debug_assert!((self.copy_sentinels.len() as u64) < MOST_COPY_RUNS);
            self.encoder.copy_buffer_to_buffer(
                &self.queue.jobs,
                0,
                &self.queue.copy_sentinels,
                4 * self.copy_sentinels.len() as u64,
                4,
            );
            self.copy_sentinels.push(self.serial);
        }
        &mut self.encoder
    }

    fn write_jobs(&mut self) {
        // The submission's serial number goes in the last buffer write queued. If the host reads that number back, the
        // driver has run the earlier writes too.
        self.jobs[..4].copy_from_slice(&self.serial.to_ne_bytes());
        self.queue.gpu.write(&self.queue.jobs, 0, &self.jobs);
        self.queue.count_dispatches(self.jobs.len() / JOB_STRIDE - 1);
        self.jobs.truncate(JOB_STRIDE);
    }

    /// Submits the batch. `copy` records the commands that put `size` bytes of results into the readback buffer.
    pub fn submit(
        mut self,
        purpose: Purpose,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Submission> {
        self.pass = None;
        let (queue, sentinels_size) = (self.queue, 4 * self.copy_sentinels.len() as u64);
        let buffer = queue.readback_buffer(size + sentinels_size + 4)?;
        let loss = queue.take_loss();
        if loss.is_some() {
            self.encoder = queue.gpu.encoder();
        }
        if loss != Some(Loss::Everything) {
            copy(&mut self.encoder, &buffer);
            if sentinels_size > 0 {
                self.encoder.copy_buffer_to_buffer(&queue.copy_sentinels, 0, &buffer, size, sentinels_size);
            }
            self.encoder.copy_buffer_to_buffer(&queue.jobs, 0, &buffer, size + sentinels_size, 4);
        }
        self.write_jobs();
        let index = queue.gpu.submit(self.encoder)?;
        let sentinels = [&self.copy_sentinels[..], &[self.serial]].concat();
        Ok(queue.track(index, purpose, ExpectedReadback { buffer, size, sentinels, started: self.started }))
    }

    /// Submits the batch, and reads back the given number of bytes from the start of each buffer.
    pub fn submit_reading(self, purpose: Purpose, parts: &[(&wgpu::Buffer, u64)]) -> Result<Submission> {
        self.submit(purpose, parts.iter().map(|(_, size)| size).sum(), |encoder, target| {
            let mut offset = 0;
            for &(source, size) in parts {
                encoder.copy_buffer_to_buffer(source, 0, target, offset, size);
                offset += size;
            }
        })
    }
}
