//! Wraps a wgpu device: creates resources on it, and turns its faults into errors.
//!
//! After any fault the device is never trusted again. A refused allocation or a rejected shader is not a fault.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, Mutex, OnceLock, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use gigalife_core::{Error, ErrorKind, Result};
use rustc_hash::FxHashMap;

use super::{Adapter, flight::SUBMISSION_TIME, require_own_drivers};

/// The most compiled kernels that a device keeps for later universes.
const CACHED_PIPELINES: usize = 64;

pub struct Gpu {
    pub adapter: Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The subgroup size that kernels really get, once probed. The inner `None` means no subgroups.
    pub subgroup_size: OnceLock<Option<u32>>,
    /// The first fault reported. No result from the device is trusted after it.
    fault: Arc<OnceLock<String>>,
    loss: Arc<OnceLock<String>>,
    pipelines: Mutex<FxHashMap<String, wgpu::ComputePipeline>>,
    submitting: Mutex<()>,
    draws_frames: AtomicBool,
}

impl Gpu {
    /// Opens a new device on the adapter.
    pub fn on(adapter: Adapter) -> Result<Arc<Self>> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("gigalife"),
            required_features: adapter.handle.features() & wgpu::Features::SUBGROUP,
            required_limits: adapter.handle.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.handle.request_device(&descriptor))
            .map_err(|cause| Error::new(ErrorKind::NoAdapter, format!("cannot open {}: {cause}", adapter.name())))?;
        let (fault, loss) = (Arc::new(OnceLock::new()), Arc::new(OnceLock::new()));
        let on_error = Arc::clone(&fault);
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| format!("the GPU reported an error: {error}"));
        }));
        let on_loss = Arc::clone(&loss);
        device.set_device_lost_callback(move |reason, message| {
            on_loss.get_or_init(|| format!("the GPU device was lost ({reason:?}) {message}").trim_end().to_owned());
        });
        Ok(Arc::new(Self {
            adapter,
            device,
            queue,
            subgroup_size: OnceLock::new(),
            fault,
            loss,
            pipelines: Mutex::default(),
            submitting: Mutex::default(),
            draws_frames: AtomicBool::new(false),
        }))
    }

    /// Notes that a window draws on this device too, so that engines started later keep their submissions short.
    pub fn share_with_window(&self) {
        self.draws_frames.store(true, Ordering::Relaxed);
    }

    /// How long one submission should keep the device busy. With a window, all queued submissions fit in a frame.
    pub fn submission_time(&self) -> Duration {
        SUBMISSION_TIME / if self.draws_frames.load(Ordering::Relaxed) { 3 } else { 1 }
    }

    /// Runs `work` while no other thread can submit. Configuring a surface fails if a submission overlaps it.
    pub fn alone<T>(&self, work: impl FnOnce() -> T) -> T {
        let _turn = self.submitting.lock().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    pub fn check(&self) -> Result<()> {
        require_own_drivers(ErrorKind::Device)?;
        self.loss.get().or(self.fault.get()).map_or(Ok(()), |fault| Err(self.fail(fault)))
    }

    /// Records a fault that the driver did not report, and returns it as an error.
    pub fn fail(&self, fault: &str) -> Error {
        // A lost device is announced only during a poll, later than the errors that the loss causes.
        let _ = catch_unwind(AssertUnwindSafe(|| self.device.poll(wgpu::PollType::wait_indefinitely())));
        Error::device(self.loss.get().unwrap_or_else(|| self.fault.get_or_init(|| fault.to_owned())))
    }

    /// Blocks until all submitted work has finished.
    pub fn wait(&self) -> Result<()> {
        self.poll(wgpu::PollType::wait_indefinitely())
    }

    /// Polls the device, which runs the callbacks of finished work.
    pub fn poll(&self, how: wgpu::PollType) -> Result<()> {
        // wgpu's `poll` panics if it finds the device lost.
        match catch_unwind(AssertUnwindSafe(|| self.device.poll(how))) {
            Ok(Ok(_)) => self.check(),
            Ok(Err(cause)) => Err(self.fail(&format!("waiting for the GPU failed: {cause}"))),
            Err(_) => Err(self.fail("the GPU device was lost")),
        }
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<wgpu::SubmissionIndex> {
        let commands = encoder.finish();
        self.check()?;
        let index = self
            .alone(|| catch_unwind(AssertUnwindSafe(|| self.queue.submit([commands]))))
            .map_err(|_| self.fail("the GPU device was lost"))?;
        self.check().map(|()| index)
    }

    /// Runs `create`, and turns any refusal by the driver into an error. The device stays usable.
    pub fn allocate<T>(&self, what: &str, create: impl FnOnce(&wgpu::Device) -> T) -> Result<T> {
        // A shader that the driver's own compiler rejects is reported as an internal error.
        let internal = self.device.push_error_scope(wgpu::ErrorFilter::Internal);
        let invalid = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let exhausted = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let created = create(&self.device);
        let [exhausted, invalid, internal] =
            [exhausted, invalid, internal].map(|scope| pollster::block_on(scope.pop()));
        self.check()?;
        if exhausted.is_some() {
            return Err(Error::limit(format!("{} is out of memory for {what}", self.adapter.name())));
        }
        match internal.or(invalid) {
            Some(cause) => Err(Error::device(format!("the GPU refused {what}: {cause}"))),
            None => Ok(created),
        }
    }

    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer> {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        let most = self.device.limits().max_storage_buffer_binding_size;
        if size > most {
            return Err(Error::limit(format!(
                "{label} needs a buffer of {size} bytes, and this adapter allows {most}"
            )));
        }
        let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        self.allocate(label, |device| device.create_buffer(&descriptor))
    }

    pub fn storage(&self, label: &str, size: u64) -> Result<wgpu::Buffer> {
        self.buffer(
            label,
            size,
            wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::INDIRECT,
        )
    }

    /// Creates a storage buffer that holds these words from the next submission on.
    pub fn storage_of(&self, label: &str, words: &[u32]) -> Result<wgpu::Buffer> {
        let buffer = self.storage(label, size_of_val(words) as u64)?;
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(words));
        Ok(buffer)
    }

    pub fn shader(&self, label: &str, source: &str) -> wgpu::ShaderModule {
        let descriptor =
            wgpu::ShaderModuleDescriptor { label: Some(label), source: wgpu::ShaderSource::Wgsl(source.into()) };
        let mut checks = wgpu::ShaderRuntimeChecks::checked();
        checks.force_loop_bounding = false;
        // SAFETY: the only check dropped is that loops end. The shaders are this project's own, and each of their loops
        // counts up to a bound that it does not change.
        unsafe { self.device.create_shader_module_trusted(descriptor, checks) }
    }

    /// Compiles a kernel, or takes it from the cache. The source is the key, so it must always have the same layouts.
    pub fn pipeline(
        &self,
        label: &str,
        source: String,
        groups: &[Option<&wgpu::BindGroupLayout>],
    ) -> Result<wgpu::ComputePipeline> {
        // The cache is not locked during compilation, since another engine may be running on this device.
        let cache = || self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pipeline) = cache().get(&source) {
            return Ok(pipeline.clone());
        }
        let pipeline = self.allocate(label, |device| {
            let layout =
                wgpu::PipelineLayoutDescriptor { label: Some(label), bind_group_layouts: groups, immediate_size: 0 };
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(label),
                layout: Some(&device.create_pipeline_layout(&layout)),
                module: &self.shader(label, &source),
                entry_point: Some("main"),
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        })?;
        let mut pipelines = cache();
        if pipelines.len() == CACHED_PIPELINES {
            pipelines.clear();
        }
        pipelines.insert(source, pipeline.clone());
        Ok(pipeline)
    }

    /// Creates a bind group layout whose bindings are numbered in order.
    pub fn layout(&self, visibility: wgpu::ShaderStages, types: &[wgpu::BindingType]) -> wgpu::BindGroupLayout {
        let entries: Vec<_> = (0..)
            .zip(types)
            .map(|(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None })
            .collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    }

    pub fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}
