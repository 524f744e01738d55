//! Restarts a universe from a snapshot or a checkpoint after its GPU has failed.

use std::{path::Path, sync::Arc};

use gigalife_core::{Error, Result, numbers::grouped};
use gigalife_gpu::Gpu;

use super::{Backend, Settings, Universe, timeline::Timeline};

/// Recovery gives up after this many consecutive faults, since such a device is unlikely to mend.
const MOST_FAULTS: u32 = 3;

/// The source from which the cells are restored after a fault.
pub enum Fallback<'a> {
    Checkpoint(&'a Path),
    /// Restore the last snapshot in this history that is at or before this generation.
    Timeline(&'a mut Timeline, u64),
}

#[derive(Default)]
pub struct Recovery {
    faults: u32,
    /// Whether to restart on the engine that was in use. Recovery then fails if no GPU adapter is left, instead of
    /// falling back to the CPU.
    pub keeps_engine: bool,
}

impl Recovery {
    /// Resets the count of consecutive faults, because the run has made progress since the last one.
    pub fn note_progress(&mut self) {
        self.faults = 0;
    }

    /// Restarts the engine at an earlier generation, and returns a note for the user. If this fails, the universe is
    /// left with no cells.
    ///
    /// `open_device` returns the new device, or `None` to use the shared one. It is called after the old device is
    /// released: two sets of textures may not fit, and Direct3D 12 hands out the same dead device for as long as any
    /// handle to it lives.
    pub async fn recover(
        &mut self,
        universe: &mut Universe,
        fault: Error,
        fallback: Fallback<'_>,
        open_device: impl AsyncFnOnce() -> Result<Option<Arc<Gpu>>>,
    ) -> Result<String> {
        self.faults += 1;
        universe.settings.note_fault(&fault);
        let is_lent = universe.queue().is_some_and(|queue| queue.gpu.is_lent());
        // An MPI job ends instead of recovering, so that its scheduler can restart it on sound machines.
        // A device that the calling program supplied can only be replaced by that program.
        if self.faults > MOST_FAULTS || universe.settings.cluster.is_some() || is_lent {
            return Err(fault);
        }
        let source = match fallback {
            Fallback::Checkpoint(_) => "checkpoint",
            Fallback::Timeline(..) => "snapshot",
        };
        match self.restart(universe, fallback, open_device).await {
            Ok(()) => {
                Ok(format!("{fault}; continuing from the {source} at generation {}", grouped(universe.generation())))
            }
            Err(error) => Err(Error::device(error.about(format!("{fault}, and resuming failed")).message().clone())),
        }
    }

    async fn restart(
        &self,
        universe: &mut Universe,
        fallback: Fallback<'_>,
        open_device: impl AsyncFnOnce() -> Result<Option<Arc<Gpu>>>,
    ) -> Result<()> {
        let engine = if self.keeps_engine { universe.engine() } else { universe.settings.engine };
        universe.earlier_stats = universe.stats();
        universe.backend = Backend::stand_in();
        // `auto` and the kernel tuner may hold spare universes on the failed device, so `auto` starts afresh and tuning
        // ends.
        let was_racing = universe.race.take().is_some();
        universe.tuner = None;
        universe.settings.device = None;
        universe.settings.gpu.fault = None;
        Gpu::forget_failed();
        universe.settings.device = open_device().await?;

        let mut builder = Universe::builder();
        builder.settings = Settings { engine, ..universe.settings.clone() };
        let adopt = |universe: &mut Universe, new: Universe| {
            universe.backend = new.backend;
            universe.race = new.race.filter(|_| was_racing);
        };
        match fallback {
            Fallback::Checkpoint(path) => {
                // Only the command line has checkpoint files, and it may block. The blocking `build` streams the file
                // into the engine, where the async one would first hold all the cells in memory.
                let loaded = builder.file(path).build()?.into_universe();
                universe.set_generation(loaded.generation());
                adopt(universe, loaded);
                Ok(())
            }
            Fallback::Timeline(timeline, generation) => {
                adopt(universe, builder.rule(universe.rule()).topology(universe.topology()).build_universe().await?);
                timeline.go_back(universe, generation).await
            }
        }
    }
}
