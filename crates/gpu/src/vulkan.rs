//! Asks Vulkan for the facts about a card that wgpu does not report.

pub struct Facts {
    pub uuid: [u8; 16],
    /// The size of the card's own memory in bytes.
    pub memory: u64,
    /// How many more bytes of the card's memory this process can expect to get, beyond what it and others hold now.
    pub free_memory: Option<u64>,
}

/// Asks Vulkan for a card's UUID and memory. Returns `None` for an adapter of another graphics API.
#[cfg(any(windows, target_os = "linux"))]
pub fn facts(adapter: &wgpu::Adapter) -> Option<Facts> {
    use ash::vk;

    // SAFETY: the Vulkan handles are only read, and the guard keeps them alive meanwhile.
    let adapter = unsafe { adapter.as_hal::<wgpu::hal::api::Vulkan>() }?;
    let (shared, capabilities) = (adapter.shared_instance(), adapter.physical_device_capabilities());
    if shared.instance_api_version().min(capabilities.properties().api_version) < vk::API_VERSION_1_1 {
        return None;
    }
    let has_budget = capabilities.supports_extension(ash::ext::memory_budget::NAME);
    let mut identity = vk::PhysicalDeviceIDProperties::default();
    let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut identity);
    let mut memory = vk::PhysicalDeviceMemoryProperties2::default();
    if has_budget {
        memory = memory.push_next(&mut budget);
    }
    // SAFETY: both calls only fill in these structs. They are part of Vulkan 1.1, and the budget is asked for only if
    // the card has its extension.
    unsafe {
        shared.raw_instance().get_physical_device_properties2(adapter.raw_physical_device(), &mut properties);
        shared.raw_instance().get_physical_device_memory_properties2(adapter.raw_physical_device(), &mut memory);
    }
    // Textures go in the card's largest heap. Without resizable BAR the card also has a small heap, which the host can
    // map.
    let heaps = memory.memory_properties;
    let (index, heap) = (heaps.memory_heaps_as_slice().iter().enumerate())
        .filter(|(_, heap)| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL))
        .max_by_key(|(_, heap)| heap.size)?;
    Some(Facts {
        uuid: identity.device_uuid,
        memory: heap.size,
        free_memory: has_budget.then(|| budget.heap_budget[index].saturating_sub(budget.heap_usage[index])),
    })
}

#[cfg(not(any(windows, target_os = "linux")))]
pub fn facts(_adapter: &wgpu::Adapter) -> Option<Facts> {
    None
}
