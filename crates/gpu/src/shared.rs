//! The devices that all the simulations of a process share, with the kernels that they have compiled.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gigalife_core::{ErrorKind, Result};

use super::{Adapter, Gpu, require_own_drivers};

/// Each with the text by which its adapter was asked for. Several texts may lead to one device.
type Devices = Vec<(Option<String>, Arc<Gpu>)>;

/// Those that still work.
fn devices() -> MutexGuard<'static, Devices> {
    static DEVICES: Mutex<Devices> = Mutex::new(Vec::new());
    let mut devices = DEVICES.lock().unwrap_or_else(PoisonError::into_inner);
    devices.retain(|(_, gpu)| gpu.check().is_ok());
    devices
}

impl Gpu {
    /// The device of the best adapter, or of the best whose name contains `wanted`. It stays open until it fails.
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

    /// Lets go of the shared devices that have failed.
    pub fn forget_failed() {
        drop(devices());
    }
}
