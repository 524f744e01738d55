//! Carries on after a fault of the engine's device or of the window's.

use std::{
    sync::mpsc,
    time::{Duration, Instant},
};

use gigalife_core::{Error, Result};
use gigalife_sim::simulation::Fallback;

use super::{Runner, watching::Watcher};
use crate::viewer::messages::Event;

/// A fault this long after the last is counted as the first.
const FAULT_MEMORY: Duration = Duration::from_secs(60);

impl Runner {
    /// Replays from the last snapshot on a new device. If it `asks_viewer`, that lets go of the old one too, and
    /// may give a new one to share.
    pub fn recover(&mut self, asks_viewer: bool) -> Result<()> {
        let Some(fault) = self.fault.take() else { return Ok(()) };
        if self.last_fault.replace(Instant::now()).is_some_and(|last| last.elapsed() > FAULT_MEMORY) {
            self.recovery.note_progress();
        }
        // All of these hold the device.
        self.loading = Default::default();
        self.analysing = Default::default();
        self.watcher = Watcher::default();
        self.settings.device = None;
        self.settings.gpu.fault = None;

        let (generation, link) = (self.destination(), &mut self.link);
        let open_device = || {
            if !asks_viewer {
                return Ok(None);
            }
            let (sender, answer) = mpsc::channel();
            link.send(Event::NeedsDevice(sender));
            link.set_busy(Some("Restarting the GPU"));
            let device = answer.recv().unwrap_or_else(|_| Err(Error::device("the window has closed")));
            // The window may have met the same fault.
            link.forget_faults();
            device
        };
        let fallback = Fallback::Timeline(&mut self.timeline, generation);
        let adapter = self.simulation.adapter();
        let mut text = self.recovery.recover(&mut self.simulation, fault, fallback, open_device)?;
        if self.simulation.adapter() != adapter {
            text += &format!(", on {}", self.simulation.adapter().unwrap_or("the CPU".into()));
        }
        self.settings.device = self.simulation.settings().device.clone();
        self.cells_replaced();
        self.check = None;
        self.seeking = Some((generation, None));
        self.announce_universe(None);
        self.warn(text);
        Ok(())
    }
}
