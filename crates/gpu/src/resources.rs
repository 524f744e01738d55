//! Creates buffers, kernels and bind groups on a device, and turns the driver's refusals into errors.

use std::{
    pin::pin,
    task::{Context, Poll, Waker},
};

use bytemuck::Pod;
use gigalife_core::{Error, Result};

use crate::{Gpu, KeptKernel, cache_folder};

/// The most compiled kernels that a device keeps for later universes.
const CACHED_PIPELINES: usize = 64;

/// Takes the result of a future without waiting, and panics if it is not ready. It is for futures that await only
/// wgpu's error scopes, which outside a browser are ready as soon as they are popped.
fn at_once<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => unreachable!("a native error scope was not ready"),
    }
}

impl Gpu {
    /// Runs `create`, and turns the driver's refusal of anything that it made into an error. The device stays usable.
    pub async fn catch_refusal<T>(&self, what: &str, create: impl FnOnce() -> Result<T>) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let (created, [exhausted, invalid, internal]) = {
            // A shader that the driver's own compiler rejects is reported as an internal error.
            let mut scopes = [Internal, Validation, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
            // Scopes must be popped innermost first, even by a panic in `create`.
            scopes.reverse();
            (create(), scopes.map(|scope| scope.pop()))
        };
        let (exhausted, refused) = (exhausted.await, internal.await.or(invalid.await));
        self.check()?;
        let error = match (exhausted, refused) {
            (Some(_), _) => Error::limit(format!("{} is out of memory for {what}", self.adapter.name())),
            (None, Some(cause)) => Error::device(format!("the GPU refused {what}: {cause}")),
            (None, None) => return created,
        };
        if cfg!(target_family = "wasm") {
            // A browser reports a bad kernel late, when `pipeline` has already cached it. So the cache is emptied.
            self.pipelines.lock().clear();
        }
        Err(error)
    }

    /// Creates resources without waiting. A native driver's refusal is returned as an error. A browser answers later,
    /// so its refusal goes to an enclosing [`catch_refusal`](Self::catch_refusal), or else becomes a fault.
    pub fn allocate<T>(&self, what: &str, create: impl FnOnce(&wgpu::Device) -> T) -> Result<T> {
        if cfg!(target_family = "wasm") {
            return Ok(create(&self.device));
        }
        at_once(self.catch_refusal(what, || Ok(create(&self.device))))
    }

    /// Makes wgpu calls that fail only on a failed device, and records any error as a fault of the device. This matters
    /// on a device that the calling program owns, where the error would otherwise go to that program's error handler,
    /// which panics by default. A browser only logs such errors, and needs no guard.
    pub fn guarded<T>(&self, calls: impl FnOnce() -> T) -> T {
        if !self.is_lent() || cfg!(target_family = "wasm") {
            return calls();
        }
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let result = calls();
        if let Some(error) = at_once(scope.pop()) {
            self.signals.report_error(&error);
        }
        result
    }

    /// Queues a write to a buffer, which runs at the start of the next submission.
    pub fn write<T: Pod>(&self, buffer: &wgpu::Buffer, offset: u64, data: &[T]) {
        self.guarded(|| self.queue.write_buffer(buffer, offset, bytemuck::cast_slice(data)));
    }

    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer> {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        let limits = self.device.limits();
        let most = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        if size > most {
            return Err(Error::limit(format!("{label} needs a buffer of {size} bytes, and this device allows {most}")));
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
        self.write(&buffer, 0, words);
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

    /// Compiles a kernel, or takes it from the cache. The cache is keyed by the source alone, so a given source must
    /// always come with the same bind group layouts.
    pub fn pipeline(
        &self,
        label: &str,
        source: String,
        groups: &[Option<&wgpu::BindGroupLayout>],
    ) -> Result<wgpu::ComputePipeline> {
        // The cache is not locked during compilation, since another engine may be running on this device.
        if let Some(pipeline) = self.pipelines.lock().get(&source) {
            return Ok(pipeline.clone());
        }
        // Kernels are cached on disk only for real cards, since a software driver's cache holds nothing worth keeping.
        let folder = cache_folder().filter(|_| !self.adapter.is_software());
        let kept = folder.and_then(|folder| KeptKernel::open(self, &folder.join("pipelines"), &source));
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
                cache: kept.as_ref().map(|kept| &kept.cache),
            })
        })?;
        kept.into_iter().for_each(KeptKernel::save);
        let mut pipelines = self.pipelines.lock();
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
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
        self.guarded(|| self.device.create_bind_group(&descriptor))
    }
}
