//! Starts the GPU engine on the unbounded plane, a tube or a strip.

use std::sync::Arc;

use gigalife_core::{Result, Rule, Topology};
use gigalife_cpu::{Engine, Stepper};
use gigalife_gpu::{
    Gpu, Queue,
    engine::{Card, GpuPlane, KernelConfig, probe},
};

use super::{
    AnyStepper, Backend, Settings,
    tuning::{SIDES, SMALL_GRID},
};

/// The kernel configuration for a pattern whose occupied tiles have this many cells. Only a few sizes are told apart,
/// so a growing pattern seldom needs another kernel.
fn config_for(card: Card, cells: u128) -> KernelConfig {
    let side = SIDES.into_iter().find(|&side| cells < 2 * u128::from(side).pow(2)).unwrap_or(SIDES[SIDES.len() - 1]);
    match cells {
        ..SMALL_GRID => card.small(),
        _ if card.is_software => card.for_software(),
        _ => card.candidates_for(side)[0],
    }
}

impl Settings {
    pub(super) async fn start_gpu_plane(&self, device: Arc<Gpu>, rule: Rule, topology: Topology) -> Result<Backend> {
        let queue = Queue::new(device)?;
        let (card, fixed) = (probe(&queue).await?, self.gpu.kernel_config);
        let config_for = move |cells| fixed.unwrap_or_else(|| config_for(card, cells));
        let mut plane = GpuPlane::new(Arc::clone(&queue), rule, topology, !self.no_skip, config_for, self.gpu);
        if let Some(bytes) = self.tiled.memory_limit {
            plane.limit_memory(bytes);
        }
        let mut backend = Backend::stand_in();
        (backend.engine, backend.queue, backend.stepper) =
            (Engine::Gpu, Some(queue), AnyStepper::Plane(Box::new(plane)));
        Ok(backend)
    }
}
