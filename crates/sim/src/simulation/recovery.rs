//! Carries a simulation on after its device has failed.

use std::{path::Path, sync::Arc};

use gigalife_core::{Error, Result, numbers::grouped};
use gigalife_gpu::Gpu;

use super::{Backend, Settings, Simulation, timeline::Timeline};

/// Faults in a row that are survived. A device that fails again and again will not mend.
const MOST_FAULTS: u32 = 3;

/// Where the cells come back from.
pub enum Fallback<'a> {
    Checkpoint(&'a Path),
    /// Its last snapshot on the way to this generation.
    Timeline(&'a mut Timeline, u64),
}

#[derive(Default)]
pub struct Recovery {
    faults: u32,
    /// If no adapter is left, that is an error, and the CPU engine does not take over.
    pub keeps_engine: bool,
}

impl Recovery {
    /// Forgets the faults so far, as the work has got on since.
    pub fn note_progress(&mut self) {
        self.faults = 0;
    }

    /// Starts the engine afresh at an earlier generation, and returns a note that says so. After an
    /// error the simulation holds no cells.
    ///
    /// `open_device` gives the new device, or `None` for the engine to take the shared one. By then the
    /// simulation has let go of the old one: two sets of textures may not fit, and Direct3D 12 hands
    /// out the same dead device for as long as any handle to it lives.
    pub fn recover(
        &mut self,
        simulation: &mut Simulation,
        fault: Error,
        fallback: Fallback,
        open_device: impl FnOnce() -> Result<Option<Arc<Gpu>>>,
    ) -> Result<String> {
        self.faults += 1;
        // A job of many ranks ends instead, so that its scheduler can start it again on sound machines.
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
