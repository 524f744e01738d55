//! Starts the GPU engine on the unbounded plane, a tube or a strip.

use std::sync::Arc;

use gigalife_core::{Message, Result, Rule, Topology};
use gigalife_cpu::{Engine, Stepper};
use gigalife_gpu::{Gpu, Queue, engine::GpuPlane};

use super::{AnyStepper, Backend, Settings, tuning::Kernels};

impl Settings {
    pub(super) async fn start_gpu_plane(
        &self,
        device: Arc<Gpu>,
        rule: Rule,
        topology: Topology,
        notes: &mut Vec<Message>,
    ) -> Result<Backend> {
        let queue = Queue::new(device)?;
        let kernels = Kernels::new(self, &queue, rule, topology, None, notes).await?;
        let fixed = self.gpu.kernel_config;
        // The best kernel depends on the number of cells, but only through a few size classes, so a growing pattern
        // seldom needs another one compiled.
        let config_for = move |cells| fixed.unwrap_or_else(|| kernels.best_for(cells));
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
