//! Recovers from a fault of the engine's GPU device or the window's.

use std::time::Duration;

use futures_channel::oneshot;
use gigalife_core::{Error, Result};
use gigalife_sim::universe::Fallback;

use super::{Runner, pictures::PictureMaker};
use crate::viewer::messages::Event;

/// After this long without a GPU fault, earlier faults no longer count towards the limit on recoveries.
const FAULT_EXPIRY: Duration = Duration::from_secs(60);

impl Runner {
    /// Restarts the engine on a new device and replays from the last snapshot. With `asks_viewer`, the window releases
    /// the failed device too, and may supply a new one to share.
    pub async fn recover(&mut self, asks_viewer: bool) -> Result<()> {
        let Some(fault) = self.fault.take() else { return Ok(()) };
        let now = self.host.now();
        if self.last_fault.replace(now).is_some_and(|last| now - last > FAULT_EXPIRY) {
            self.recovery.note_progress();
        }
        // Drop everything that holds a handle to the failed device.
        self.loading = Default::default();
        self.analysing = Default::default();
        self.pictures = PictureMaker::default();
        self.settings.device = None;
        self.settings.gpu.fault = None;

        let (generation, link) = (self.destination(), &mut self.link);
        let open_device = async || {
            if !asks_viewer {
                return Ok(None);
            }
            let (sender, answer) = oneshot::channel();
            link.send(Event::NeedsDevice(sender));
            link.set_busy(Some("Restarting the GPU"));
            let device = answer.await.unwrap_or_else(|_| Err(Error::device("the window has closed")));
            // The window may have reported the same fault, which must not trigger a second recovery.
            link.forget_faults();
            device
        };
        let fallback = Fallback::Timeline(&mut self.timeline, generation);
        let adapter = self.universe.adapter();
        let mut text = self.recovery.recover(&mut self.universe, fault, fallback, open_device).await?;
        if self.universe.adapter() != adapter {
            text += &format!(", on {}", self.universe.adapter().unwrap_or("the CPU".into()));
        }
        self.settings.device = self.universe.settings().device.clone();
        self.cells_replaced();
        self.check = None;
        self.seeking = Some((generation, None));
        self.announce_universe(None);
        self.warn(text);
        Ok(())
    }
}
