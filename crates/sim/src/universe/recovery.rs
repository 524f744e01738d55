//! Restarts a simulation from a snapshot or a checkpoint after its GPU has failed.

use std::{path::Path, sync::Arc};

use gigalife_core::{Error, Result, numbers::grouped};
use gigalife_gpu::Gpu;

use super::{Backend, Settings, Simulation, timeline::Timeline};

/// Recovery gives up after this many consecutive faults, since such a device is unlikely to mend.
const MOST_FAULTS: u32 = 3;

/// The source from which the cells are restored after a fault.
pub enum Fallback<'a> {
    Checkpoint(&'a Path),
    /// Restore the timeline's last snapshot at or before this generation.
    Timeline(&'a mut Timeline, u64),
}

#[derive(Default)]
pub struct Recovery {
    faults: u32,
    /// Whether to fail when no GPU adapter is left, instead of falling back to the CPU engine.
    pub keeps_engine: bool,
}

impl Recovery {
    /// Resets the count of consecutive faults, because the run has made progress since the last one.
    pub fn note_progress(&mut self) {
        self.faults = 0;
    }

    /// Restarts the engine at an earlier generation, and returns a note for the user. If this fails, the simulation is
    /// left with no cells.
    ///
    /// `open_device` returns the new device, or `None` to use the shared one. It is called after the old device is
    /// released: two sets of textures may not fit, and Direct3D 12 hands out the same dead device for as long as any
    /// handle to it lives.
    pub fn recover(
        &mut self,
        simulation: &mut Simulation,
        fault: Error,
        fallback: Fallback,
        open_device: impl FnOnce() -> Result<Option<Arc<Gpu>>>,
    ) -> Result<String> {
        self.faults += 1;
        // An MPI job ends instead of recovering, so that its scheduler can restart it on sound machines.
        if self.faults > MOST_FAULTS || simulation.settings.cluster.is_some() {
            return Err(fault);
        }
        let source = match fallback {
            Fallback::Checkpoint(_) => "checkpoint",
            Fallback::Timeline(..) => "snapshot",
        };
        match self.restart(simulation, fallback, open_device) {
            Ok(()) => {
                Ok(format!("{fault}; continuing from the {source} at generation {}", grouped(simulation.generation())))
            }
            Err(error) => Err(Error::device(format!("{fault}, and resuming failed: {error}"))),
        }
    }

    fn restart(
        &self,
        simulation: &mut Simulation,
        fallback: Fallback,
        open_device: impl FnOnce() -> Result<Option<Arc<Gpu>>>,
    ) -> Result<()> {
        let engine = if self.keeps_engine { Some(simulation.engine()) } else { simulation.settings.engine };
        simulation.earlier_stats = simulation.stats();
        simulation.backend = Backend::stand_in();
        simulation.settings.device = None;
        simulation.settings.gpu.fault = None;
        Gpu::forget_failed();
        simulation.settings.device = open_device()?;

        let mut builder = Simulation::builder();
        builder.settings = Settings { engine, ..simulation.settings.clone() };
        match fallback {
            Fallback::Checkpoint(path) => {
                let loaded = builder.file(path).build()?;
                simulation.set_generation(loaded.generation());
                simulation.backend = loaded.backend;
                Ok(())
            }
            Fallback::Timeline(timeline, generation) => {
                simulation.backend = builder.rule(simulation.rule()).topology(simulation.topology()).build()?.backend;
                timeline.go_back(simulation, generation)
            }
        }
    }
}
