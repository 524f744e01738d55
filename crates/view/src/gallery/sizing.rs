//! Chooses a scene's size from the kind of hardware, without timing it, so that the scene opens at once.

use std::num::NonZero;

use gigalife_core::memory;
use gigalife_cpu::Engine;
use gigalife_gpu::Adapter;
use gigalife_sim::universe::Settings;
use wgpu::DeviceType;

const NARROWEST: u64 = 512;

/// The hardware that will step the cells.
#[derive(Clone, Copy)]
enum Processor {
    Reference,
    Cpu { threads: usize },
    Gpu { kind: DeviceType },
}

/// Returns the width, a power of two, of the largest 16:10 grid that the chosen hardware should hold and step fast
/// enough to watch.
pub async fn side_for(settings: &Settings) -> u64 {
    let adapter = match (settings.engine, &settings.device) {
        (Engine::Gpu | Engine::Auto, Some(device)) => Some(device.adapter.clone()),
        // If there is no adapter, starting the engine later falls back to the CPU or reports the error.
        (Engine::Gpu | Engine::Auto, None) => Adapter::choose(Adapter::all().await, settings.adapter.as_deref()).ok(),
        _ => None,
    };
    let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
    let processor = match &adapter {
        Some(adapter) => Processor::Gpu { kind: adapter.info.device_type },
        None if settings.engine == Engine::Reference => Processor::Reference,
        None => Processor::Cpu { threads: settings.tiled.threads.unwrap_or(usize::MAX).min(cores()) },
    };
    let on_card = adapter.filter(|adapter| !adapter.uses_host_memory()).and_then(|adapter| adapter.memory());
    side_within(processor, [memory::available(), on_card, settings.tiled.memory_limit].into_iter().flatten().min())
}

fn side_within(processor: Processor, memory: Option<u64>) -> u64 {
    let mut side = match processor {
        Processor::Reference => NARROWEST,
        Processor::Cpu { threads: ..4 } | Processor::Gpu { kind: DeviceType::Cpu } => 4096,
        Processor::Cpu { threads: 4..16 } | Processor::Gpu { kind: DeviceType::VirtualGpu | DeviceType::Other } => 8192,
        Processor::Cpu { threads: 16.. } | Processor::Gpu { kind: DeviceType::IntegratedGpu } => 16384,
        Processor::Gpu { kind: DeviceType::DiscreteGpu } => 32768,
    };
    // Memory must hold 16 copies of the grid: two for the engine, and the rest for snapshots to step back to.
    let bytes_of_16_copies = |side: u64| 16 * (side * side * 10 / 16) / 8;
    while side > NARROWEST && memory.is_some_and(|memory| bytes_of_16_copies(side) > memory) {
        side /= 2;
    }
    side
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_side_follows_the_processor_and_shrinks_to_fit_the_memory() {
        let card = Processor::Gpu { kind: DeviceType::DiscreteGpu };
        assert_eq!(side_within(Processor::Gpu { kind: DeviceType::Cpu }, None), 4096);
        assert_eq!([2, 8, 64].map(|threads| side_within(Processor::Cpu { threads }, None)), [4096, 8192, 16384]);
        assert_eq!([8 << 30, 1 << 30, 0].map(|bytes| side_within(card, Some(bytes))), [32768, 16384, 512]);
    }

    #[test]
    fn the_settings_choose_the_processor() {
        let mut settings = Settings { engine: Engine::Reference, ..Settings::default() };
        assert_eq!(gigalife_sim::block_on(side_for(&settings)), 512);
        settings.engine = Engine::Sparse;
        settings.tiled.threads = Some(1);
        assert_eq!(gigalife_sim::block_on(side_for(&settings)), 4096);
        settings.tiled.memory_limit = Some(2 << 20);
        assert_eq!(gigalife_sim::block_on(side_for(&settings)), 1024);
    }
}
