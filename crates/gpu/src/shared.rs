//! One device for each adapter, which all the universes of a process share along with its compiled kernels.

use std::sync::Arc;

use gigalife_core::{ErrorKind, Result};
use parking_lot::{Mutex, MutexGuard};

use super::{Adapter, Gpu, require_own_drivers};

/// The open devices, each with the text by which a caller chose its adapter. Several texts may lead to one device.
type Devices = Vec<(Option<String>, Arc<Gpu>)>;

#[derive(Default)]
pub struct Shared {
    /// The wgpu instance and its GL adapters, kept for the life of the process because drivers load slowly, and some
    /// crash if unloaded while in use. GL adapters are listed only once: each listing puts a new lock around the same
    /// GL context, so two threads could use the context at once, and panic.
    pub drivers: async_lock::OnceCell<(wgpu::Instance, Vec<Adapter>)>,
    devices: Mutex<Devices>,
    /// This is held while a device is being opened, so that two tasks do not each open one.
    opening: async_lock::Mutex<()>,
}

#[cfg(not(target_family = "wasm"))]
pub fn shared() -> &'static Shared {
    static SHARED: std::sync::OnceLock<Shared> = std::sync::OnceLock::new();
    SHARED.get_or_init(Shared::default)
}

/// The shared state in a browser. GPU handles cannot cross threads there, so each thread has its own `Shared`, which
/// lives as long as the page.
#[cfg(target_family = "wasm")]
pub fn shared() -> &'static Shared {
    thread_local!(static SHARED: &'static Shared = Box::leak(Box::default()));
    SHARED.with(|shared| *shared)
}

/// Locks the list of shared devices, and drops those that have failed.
fn devices() -> MutexGuard<'static, Devices> {
    let mut devices = shared().devices.lock();
    devices.retain(|(_, gpu)| gpu.signals.failure().is_none());
    devices
}

impl Gpu {
    /// The shared device of the best adapter that `wanted` names or numbers. It stays open until it fails.
    pub async fn shared(wanted: Option<&str>) -> Result<Arc<Self>> {
        require_own_drivers(ErrorKind::NoAdapter)?;
        let _turn = shared().opening.lock().await;
        if let Some((_, gpu)) = devices().iter().find(|(asked, _)| asked.as_deref() == wanted) {
            return Ok(Arc::clone(gpu));
        }
        let adapter = Adapter::choose(Adapter::all().await, wanted)?;
        let is_same = |other: &Adapter| (other.number, &other.info) == (adapter.number, &adapter.info);
        let open = devices().iter().map(|(_, gpu)| gpu).find(|gpu| is_same(&gpu.adapter)).cloned();
        let gpu = match open {
            Some(gpu) => gpu,
            None => Self::open(adapter).await?,
        };
        devices().push((wanted.map(str::to_owned), Arc::clone(&gpu)));
        Ok(gpu)
    }

    /// Drops the shared devices that have failed.
    pub fn forget_failed() {
        drop(devices());
    }
}
