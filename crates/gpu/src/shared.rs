//! One device for each adapter, which all the universes of a process share along with its compiled kernels.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gigalife_core::{ErrorKind, Result};

use super::{Adapter, Gpu, require_own_drivers};

/// The open devices, each with the adapter name that was asked for. Several names may lead to one device.
type Devices = Vec<(Option<String>, Arc<Gpu>)>;

/// Locks the list of shared devices, and drops those that have failed.
fn devices() -> MutexGuard<'static, Devices> {
    static DEVICES: Mutex<Devices> = Mutex::new(Vec::new());
    let mut devices = DEVICES.lock().unwrap_or_else(PoisonError::into_inner);
    devices.retain(|(_, gpu)| gpu.check().is_ok());
    devices
}

impl Gpu {
    /// The shared device of the best adapter whose name contains `wanted`. It stays open until it fails.
    pub fn shared(wanted: Option<&str>) -> Result<Arc<Self>> {
        require_own_drivers(ErrorKind::NoAdapter)?;
        let mut devices = devices();
        if let Some((_, gpu)) = devices.iter().find(|(asked, _)| asked.as_deref() == wanted) {
            return Ok(Arc::clone(gpu));
        }
        let adapter = Adapter::choose(Adapter::all(), wanted)?;
        let gpu = match devices.iter().find(|(_, gpu)| gpu.adapter.info == adapter.info) {
            Some((_, gpu)) => Arc::clone(gpu),
            None => Self::on(adapter)?,
        };
        devices.push((wanted.map(str::to_owned), Arc::clone(&gpu)));
        Ok(gpu)
    }

    /// Drops the shared devices that have failed.
    pub fn forget_failed() {
        drop(devices());
    }
}
