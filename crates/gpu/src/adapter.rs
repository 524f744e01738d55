//! Finds GPU adapters, and ranks them.

use gigalife_core::{Error, ErrorKind, Result};

use super::{
    shared::shared,
    visible::{AMD, Identity, from_environment, limits_on_cards, visible},
    vulkan,
};

#[derive(Clone)]
pub struct Adapter {
    pub handle: wgpu::Adapter,
    pub info: wgpu::AdapterInfo,
    /// The adapter's place in the list that it came from. It tells identical cards apart.
    pub number: usize,
}

/// Creates a wgpu instance for the backends that `WGPU_BACKEND` allows.
pub fn instance(descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    super::fork::note_loading_drivers();
    let mut descriptor = descriptor.with_env();
    // wgpu would run an extra compute pass to validate each indirect dispatch. That is not needed, since our kernels
    // never ask for more workgroups than the limit.
    descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
    // wgpu's `memory_budget_thresholds` must stay off. On a card without resizable BAR they refuse uploads once a heap
    // of 256 MiB is full, and that loses the device. Grids are checked against `Gpu::free_memory` instead.
    wgpu::Instance::new(descriptor)
}

/// The names of the GPU adapters that `Builder::adapter` chooses from, the best first. An adapter's number is its index
/// here. Cards that Slurm, `CUDA_VISIBLE_DEVICES` or a similar variable hides from this process are left out.
#[cfg(not(target_family = "wasm"))]
pub fn adapters() -> Vec<String> {
    crate::block_on(Adapter::all()).iter().map(Adapter::name).collect()
}

impl Adapter {
    /// Lists every adapter that can run compute shaders and that this process may use, best first.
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
            .map(|handle| Self { info: handle.get_info(), handle, number: 0 })
            .collect()
    }

    fn ranked(listed: Vec<Self>) -> Vec<Self> {
        let identities: Vec<Identity> = listed.iter().map(Self::identity).collect();
        let mut adapters: Vec<Self> =
            visible(&identities, &from_environment).into_iter().map(|index| listed[index].clone()).collect();
        adapters.sort_by_key(|adapter| {
            let is_gl = adapter.info.backend == wgpu::Backend::Gl;
            (
                adapter.is_software(),
                adapter.info.device_type != wgpu::DeviceType::DiscreteGpu,
                is_gl,
                adapter.subgroup_sizes().is_none(),
            )
        });
        adapters.into_iter().enumerate().map(|(number, adapter)| Self { number, ..adapter }).collect()
    }

    fn identity(&self) -> Identity {
        let address = self.address().unwrap_or_default().to_owned();
        let uuid = match vulkan::facts(&self.handle) {
            // `ROCR_VISIBLE_DEVICES` names an AMD card by the serial number that Linux reports, and not by Vulkan's
            // UUID.
            Some(_) if self.info.vendor == AMD => {
                std::fs::read_to_string(format!("/sys/bus/pci/devices/{address}/unique_id")).unwrap_or_default()
            }
            Some(facts) => format!("{:032x}", u128::from_be_bytes(facts.uuid)),
            None => String::new(),
        };
        Identity {
            vendor: (!self.is_software()).then_some(self.info.vendor),
            backend: self.info.backend,
            is_discrete: self.info.device_type == wgpu::DeviceType::DiscreteGpu,
            address,
            uuid,
            model: self.info.device,
            memory: self.memory().unwrap_or(0),
        }
    }

    /// The card's PCI address. Under Direct3D 12 wgpu gives identical cards the same one, so only Vulkan's is used.
    pub fn address(&self) -> Option<&str> {
        let address = self.info.device_pci_bus_id.as_str();
        (self.info.backend == wgpu::Backend::Vulkan && !address.is_empty()).then_some(address)
    }

    /// Picks the best adapter that [matches](Self::matching) `wanted`.
    pub fn choose(adapters: Vec<Self>, wanted: Option<&str>) -> Result<Self> {
        Ok(Self::matching(adapters, wanted)?.swap_remove(0))
    }

    /// Keeps the adapter whose number is `wanted`, or those whose names contain it, and fails if there are none.
    pub fn matching(mut adapters: Vec<Self>, wanted: Option<&str>) -> Result<Vec<Self>> {
        let text = wanted.unwrap_or("").to_lowercase();
        let matches = |adapter: &Self| is_wanted(&text, adapter.number, &adapter.name());
        if adapters.iter().any(matches) {
            adapters.retain(matches);
            return Ok(adapters);
        }
        let limits = limits_on_cards().map_or(String::new(), |limits| format!("; {limits}"));
        if adapters.is_empty() {
            let backends = std::env::var("WGPU_BACKEND")
                .map_or("Vulkan, Metal, DirectX 12 or OpenGL".into(), |names| format!("WGPU_BACKEND={names}"));
            return Err(Error::new(
                ErrorKind::NoAdapter,
                format!("no GPU adapter with compute shaders was found for {backends}{limits}"),
            ));
        }
        let names: Vec<String> = adapters.iter().map(|other| format!("{}: {}", other.number, other.name())).collect();
        let missing = match as_number(&text) {
            Some(number) => format!("no adapter has the number {number}"),
            None => format!("no adapter's name contains '{text}'"),
        };
        Err(Error::invalid(format!("{missing}; there are {}{limits}", names.join("; "))))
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
        Some(vulkan::facts(&self.handle)?.memory)
    }

    pub fn uses_host_memory(&self) -> bool {
        self.is_software() || self.info.device_type == wgpu::DeviceType::IntegratedGpu
    }
}

/// Reads the user's choice of adapter as its index, if it is one or two digits. More digits are part of a name, as in
/// 4090.
fn as_number(wanted: &str) -> Option<usize> {
    wanted.parse().ok().filter(|_| wanted.len() <= 2)
}

/// Whether an adapter matches the user's choice `wanted`, which is an index or a lower-case part of a name.
fn is_wanted(wanted: &str, number: usize, name: &str) -> bool {
    as_number(wanted).map_or_else(|| name.to_lowercase().contains(wanted), |wanted| wanted == number)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_short_number_is_never_taken_for_part_of_a_name() {
        let names = ["GeForce RTX 3090", "GeForce RTX 3090", "GeForce RTX 4090", "Arc A770"];
        let found = |wanted| (0..4).filter(|&at| super::is_wanted(wanted, at, names[at])).collect::<Vec<_>>();
        let wanted = ["0", "1", "3", "4", "90", "3090", "4090", "770", "rtx", ""];
        let expected: [&[usize]; 10] = [&[0], &[1], &[3], &[], &[], &[0, 1], &[2], &[3], &[0, 1, 2], &[0, 1, 2, 3]];
        assert_eq!(wanted.map(found), expected);
    }
}
