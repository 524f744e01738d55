//! Finds GPU adapters, and ranks them.

use gigalife_core::{Error, ErrorKind, Result};

use super::shared::shared;

#[derive(Clone)]
pub struct Adapter {
    pub handle: wgpu::Adapter,
    pub info: wgpu::AdapterInfo,
}

/// Creates a wgpu instance for the backends that `WGPU_BACKEND` allows.
pub fn instance(descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    super::fork::note_loading_drivers();
    wgpu::Instance::new(with_our_settings(descriptor))
}

fn with_our_settings(descriptor: wgpu::InstanceDescriptor) -> wgpu::InstanceDescriptor {
    // `with_env` resets `memory_budget_thresholds`, so it must be called before a threshold is set below.
    let mut descriptor = descriptor.with_env();
    // Validating indirect dispatches adds a pass to each, and our kernels never exceed the dispatch limit.
    descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
    // An allocation that is refused can be reported, whereas a driver that overcommits loses the device later.
    descriptor.memory_budget_thresholds.for_resource_creation = Some(95);
    descriptor
}

/// The names of the GPU adapters that `Builder::adapter` chooses from, the best first.
#[cfg(not(target_family = "wasm"))]
pub fn adapters() -> Vec<String> {
    crate::block_on(Adapter::all()).iter().map(Adapter::name).collect()
}

impl Adapter {
    /// Lists every adapter that can run compute shaders, best first.
    pub async fn all() -> Vec<Self> {
        if super::has_inherited_drivers() {
            return Vec::new();
        }
        let load_drivers = || async {
            let instance = instance(wgpu::InstanceDescriptor::new_without_display_handle());
            let on_gl = Self::listed(&instance, wgpu::Backends::GL).await;
            (instance, on_gl)
        };
        let (instance, on_gl) = shared().drivers.get_or_init(load_drivers).await;
        // Adapters other than GL's are listed afresh each time, since a cached adapter would keep a lost device alive.
        let mut adapters = Self::listed(instance, wgpu::Backends::all() - wgpu::Backends::GL).await;
        adapters.extend_from_slice(on_gl);
        Self::ranked(adapters)
    }

    pub async fn of(instance: &wgpu::Instance) -> Vec<Self> {
        Self::ranked(Self::listed(instance, wgpu::Backends::all()).await)
    }

    async fn listed(instance: &wgpu::Instance, backends: wgpu::Backends) -> Vec<Self> {
        instance
            .enumerate_adapters(backends)
            .await
            .into_iter()
            .filter(|handle| handle.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS))
            .map(|handle| Self { info: handle.get_info(), handle })
            .collect()
    }

    fn ranked(mut adapters: Vec<Self>) -> Vec<Self> {
        adapters.sort_by_key(|adapter| {
            let is_gl = adapter.info.backend == wgpu::Backend::Gl;
            (
                adapter.is_software(),
                adapter.info.device_type != wgpu::DeviceType::DiscreteGpu,
                is_gl,
                adapter.subgroup_sizes().is_none(),
            )
        });
        adapters
    }

    /// Picks the best adapter whose name contains `wanted`.
    pub fn choose(adapters: Vec<Self>, wanted: Option<&str>) -> Result<Self> {
        Ok(Self::matching(adapters, wanted)?.swap_remove(0))
    }

    /// Keeps the adapters whose names contain `wanted`, and fails if there are none.
    pub fn matching(mut adapters: Vec<Self>, wanted: Option<&str>) -> Result<Vec<Self>> {
        let text = wanted.unwrap_or("").to_lowercase();
        let matches = |adapter: &Self| adapter.name().to_lowercase().contains(&text);
        if adapters.iter().any(matches) {
            adapters.retain(matches);
            return Ok(adapters);
        }
        if adapters.is_empty() {
            let backends = std::env::var("WGPU_BACKEND")
                .map_or("Vulkan, Metal, DirectX 12 or OpenGL".into(), |names| format!("WGPU_BACKEND={names}"));
            return Err(Error::new(
                ErrorKind::NoAdapter,
                format!("no GPU adapter with compute shaders was found for {backends}"),
            ));
        }
        let names: Vec<String> = adapters.iter().map(Self::name).collect();
        Err(Error::invalid(format!("no adapter's name contains '{text}'; there are: {}", names.join("; "))))
    }

    pub fn name(&self) -> String {
        format!("{} on {:?}", self.info.name, self.info.backend)
    }

    pub fn driver(&self) -> String {
        format!("{} {}", self.info.driver, self.info.driver_info).trim().to_owned()
    }

    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// The smallest and largest subgroup sizes, if shaders can use subgroups.
    pub fn subgroup_sizes(&self) -> Option<(u32, u32)> {
        self.handle
            .features()
            .contains(wgpu::Features::SUBGROUP)
            .then_some((self.info.subgroup_min_size, self.info.subgroup_max_size))
    }

    /// The size of the card's own memory in bytes. wgpu does not report it, so it is known only on Vulkan.
    pub fn memory(&self) -> Option<u64> {
        #[cfg(any(windows, target_os = "linux"))]
        {
            const DEVICE_LOCAL: u32 = 1;
            // SAFETY: the Vulkan handles are only read, and the `as_hal` guard keeps them alive meanwhile.
            let memory = unsafe {
                let adapter = self.handle.as_hal::<wgpu::hal::api::Vulkan>()?;
                let instance = adapter.shared_instance().raw_instance();
                instance.get_physical_device_memory_properties(adapter.raw_physical_device())
            };
            let heaps = memory.memory_heaps_as_slice().iter().filter(|heap| heap.flags.as_raw() & DEVICE_LOCAL != 0);
            Some(heaps.map(|heap| heap.size).sum())
        }
        #[cfg(not(any(windows, target_os = "linux")))]
        None
    }

    pub fn uses_host_memory(&self) -> bool {
        self.is_software() || self.info.device_type == wgpu::DeviceType::IntegratedGpu
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_memory_threshold_reaches_the_instance() {
        let descriptor = super::with_our_settings(wgpu::InstanceDescriptor::new_without_display_handle());
        assert_eq!(descriptor.memory_budget_thresholds.for_resource_creation, Some(95));
    }
}
