//! Chooses and starts an engine for a universe, and adds a note when the choice may surprise the user.

use std::sync::Arc;

use gigalife_core::{Error, ErrorKind, Message, Result, Rule, Topology, memory};
use gigalife_cpu::{Engine, hashlife::HashLife, reference::Reference, tiled, tiled::TiledEngine};
use gigalife_gpu::{Queue, engine, engine::GpuEngine};

use super::{
    Universe,
    backend::{AnyStepper, Backend},
    forecast::Load,
    settings::{GpuUse, Settings, host_engine, require_gpu_rule, require_hashlife_rule},
    tuning::Kernels,
};

impl Settings {
    /// Starts an engine for a universe whose cells are not known yet. A grid is assumed to be filled.
    pub async fn start(&self, rule: Rule, topology: Topology, notes: &mut Vec<Message>) -> Result<Backend> {
        self.start_for(rule, topology, Load::unknown(topology), notes).await
    }

    pub(super) async fn empty_universe(&self, rule: Rule, topology: Topology, load: Load) -> Result<Universe> {
        let mut notes = Vec::new();
        let backend = self.start_for(rule, topology, load, &mut notes).await?;
        Ok(Universe { notes: notes.into(), ..Universe::empty(backend, rule, topology, self.clone()) })
    }

    /// Starts an engine for an empty universe. `load` says how many cells it is about to be given, which guides `auto`.
    pub(super) async fn start_for(
        &self,
        rule: Rule,
        topology: Topology,
        load: Load,
        notes: &mut Vec<Message>,
    ) -> Result<Backend> {
        if self.tiled.threads.is_some_and(|threads| !(1..=4096).contains(&threads)) {
            return Err(Error::invalid("the number of threads must be from 1 to 4096"));
        }
        if let Some(cluster) = &self.cluster {
            return cluster.start(self, rule, topology, notes);
        }
        if self.no_skip && self.engine == Engine::HashLife && Engine::HashLife.takes(topology) {
            notes.push("the hashlife engine always skips: use sparse to step every cell".into());
        }
        match self.engine {
            _ if self.leaves_choice(topology) => self.start_auto(rule, topology, load, notes).await,
            Engine::Gpu => self.start_gpu(rule, topology, notes).await,
            engine if engine.takes(topology) => self.start_on_host(engine, rule, topology),
            engine if !engine.abilities().takes_grids => {
                Err(Error::invalid(format!("the {engine} engine runs only the unbounded plane, and this is a grid")))
            }
            engine => Err(Error::invalid(format!(
                "the {engine} engine needs a bounded grid: give a size, or use the sparse engine"
            ))),
        }
    }

    /// Starts `auto`'s first engine: on the CPU, unless the GPU is asked for or the universe is large. A long run may
    /// move to the GPU later.
    async fn start_auto(
        &self,
        rule: Rule,
        topology: Topology,
        load: Load,
        notes: &mut Vec<Message>,
    ) -> Result<Backend> {
        let (host, is_asked_for) = (host_engine(topology), self.gpu_use(topology) == GpuUse::Always);
        let load = topology.grid().filter(|_| self.no_skip).map_or(load, |_| Load::unknown(topology));
        let on_host = self.start_on_host(host, rule, topology);
        let wants_gpu = match self.gpu_use(topology) {
            GpuUse::Always => !load.is_mostly_empty(),
            GpuUse::IfFaster => on_host.is_err() || self.hardware().is_worth_starting_on(load),
            GpuUse::Never => false,
        };
        if !wants_gpu {
            return on_host;
        }
        if let Err(error) = require_gpu_rule(rule, topology) {
            notes.extend((host == Engine::Cpu).then(|| error.message().clone() + ", and is used"));
            return on_host;
        }
        let on_gpu = async {
            if !is_asked_for {
                self.require_card(rule, topology).await?;
            }
            self.start_gpu(rule, topology, notes).await
        };
        match on_gpu.await {
            Err(error) if !is_asked_for || error.kind() == ErrorKind::NoAdapter && self.adapter.is_none() => {
                notes.push(error.message().clone() + format!(", so the {host} engine is used"));
                on_host.map_err(|refusal| if error.kind() == ErrorKind::Limit { error } else { refusal })
            }
            started => started,
        }
    }

    /// Starts one of the engines that run on the CPU.
    pub(super) fn start_on_host(&self, engine: Engine, rule: Rule, topology: Topology) -> Result<Backend> {
        let tiled = |memory_limit: Option<u64>| {
            let options = tiled::Options { memory_limit, ..self.tiled };
            Ok(Backend::on_host(engine, TiledEngine::new(rule, topology, !self.no_skip, options)?))
        };
        match engine {
            Engine::Cpu => {
                tiled::require_memory(self.tiled.slab.unwrap_or(topology.extent()), rule)?;
                tiled(None)
            }
            Engine::HashLife => {
                require_hashlife_rule(rule)?;
                let limit = memory::budget(self.tiled.memory_limit);
                Ok(Backend::on_host(engine, HashLife::new(rule, self.tiled.simd, limit)?))
            }
            Engine::Reference => Ok(Backend::on_host(engine, Reference::new(rule, topology)?)),
            // Only `Engine::Sparse` reaches this arm.
            _ => {
                // If settled regions are not skipped, every tile of the grid is stepped, so the whole grid must fit in
                // memory.
                if let Some(grid) = topology.grid().filter(|_| self.no_skip) {
                    tiled::require_memory(grid, rule)?;
                }
                tiled(Some(memory::budget(self.tiled.memory_limit)))
            }
        }
    }

    async fn start_gpu(&self, rule: Rule, topology: Topology, notes: &mut Vec<Message>) -> Result<Backend> {
        require_gpu_rule(rule, topology)?;
        let device = self.open_device().await?;
        if topology.grid().is_none() {
            return self.start_gpu_plane(device, rule, topology, notes).await;
        }
        let held = self.gpu.slab.unwrap_or(topology.extent());
        engine::bands::require_memory(&device, held, rule.planes())?;
        let queue = Queue::new(device)?;
        let config = match self.gpu.kernel_config {
            Some(config) => config,
            None => Kernels::new(self, &queue, rule, topology, Some(held.area()), notes).await?.best_for(held.area()),
        };
        let engine = GpuEngine::new(Arc::clone(&queue), rule, topology, !self.no_skip, config, self.gpu).await?;
        Ok(Backend {
            engine: Engine::Gpu,
            queue: Some(queue),
            kernel_config: Some(engine.kernel_config()),
            seams: engine.seams(),
            stepper: AnyStepper::Gpu(Box::new(engine)),
            split: None,
            has_steps_queued: false,
        })
    }
}
