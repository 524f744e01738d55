//! Faults that tests inject into the real program by setting `GIGALIFE_INJECT=KIND:N`.

use std::sync::{
    Arc, Weak,
    atomic::{AtomicBool, AtomicU64, Ordering},
};

use gigalife_core::{Point, Result};
use gigalife_gpu::{Gpu, engine::Fault};
use gigalife_sim::{
    Simulation,
    sabotage::sabotage,
    universe::{GpuUse, Settings},
};
use parking_lot::Mutex;

fn injected(kind: &str) -> Option<u64> {
    std::env::var("GIGALIFE_INJECT").ok()?.strip_prefix(kind)?.strip_prefix(':')?.parse().ok()
}

/// Applies `lose:N` and `drop:N`, which make the GPU engine fail once at generation N, and `texture:N`, which limits
/// the sides of its textures to N texels. With any of them `auto` is made to use the GPU, or the fault might never
/// happen.
pub(crate) fn inject_device_fault(settings: &mut Settings) {
    settings.gpu.longest_side = injected("texture").map(|side| side as u32);
    settings.gpu.fault = [(Fault::LostDevice, "lose"), (Fault::DroppedPass, "drop")]
        .into_iter()
        .find_map(|(fault, kind)| Some((fault, injected(kind)?)));
    if settings.gpu.fault.is_some() || settings.gpu.longest_side.is_some() || injects_sharing() {
        settings.gpu_use = GpuUse::Always;
    }
}

/// Applies `flip:N`, which inverts the cell at the origin at generation N.
pub(crate) fn inject_wrong_cell(simulation: &mut Simulation) -> Result<()> {
    injected("flip").map_or(Ok(()), |generation| sabotage(simulation, generation, Point::new(0, 0)))
}

/// Whether `GIGALIFE_SHARE_DEVICE` is set. It makes the engine share the window's device on any adapter, as it does on
/// a real card.
pub(crate) fn injects_sharing() -> bool {
    std::env::var_os("GIGALIFE_SHARE_DEVICE").is_some()
}

/// The device that the `lose-in-frame` fault has destroyed.
static DESTROYED: Mutex<Weak<Gpu>> = Mutex::new(Weak::new());

/// Applies `lose-in-frame:N`, which destroys the device once, at generation N, while the window holds a frame.
pub(crate) fn inject_loss_in_frame(gpu: &Arc<Gpu>, generation: u64) {
    static HAS_STRUCK: AtomicBool = AtomicBool::new(false);
    if injected("lose-in-frame").is_some_and(|from| generation >= from) && !HAS_STRUCK.swap(true, Ordering::Relaxed) {
        gpu.device.destroy();
        *DESTROYED.lock() = Arc::downgrade(gpu);
    }
}

/// Applies the test fault `refuse-surface:N`: on Vulkan, configuring the window's surface works N times and then always
/// fails. This function also imitates Direct3D 12, where no new device works while a handle to a destroyed device is
/// alive.
pub(crate) fn inject_bad_surface(gpu: &Gpu, configuration: wgpu::SurfaceConfiguration) -> wgpu::SurfaceConfiguration {
    static CONFIGURED: AtomicU64 = AtomicU64::new(0);
    let is_vulkan = gpu.adapter.info.backend == wgpu::Backend::Vulkan;
    let refuses =
        is_vulkan && injected("refuse-surface").is_some_and(|most| CONFIGURED.fetch_add(1, Ordering::Relaxed) >= most);
    if refuses || DESTROYED.lock().strong_count() > 0 {
        return wgpu::SurfaceConfiguration { width: 0, ..configuration };
    }
    configuration
}
