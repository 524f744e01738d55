//! Chooses and starts an engine for a universe, and adds a note when the choice may surprise the user.

use std::{path::PathBuf, sync::Arc};

use gigalife_core::{Error, ErrorKind, Message, Result, Rule, Setting, Topology, memory};
use gigalife_cpu::{Engine, hashlife::HashLife, reference::Reference, tiled, tiled::TiledEngine};
use gigalife_gpu::{Gpu, Queue, engine, engine::GpuEngine};

use super::{
    backend::{AnyStepper, Backend},
    race, tuning,
};

pub fn software_note() -> Message {
    Message::from("the adapter is a software one, and ") + Setting::CpuEngine + " is faster"
}

/// The options that affect how a universe is run, but not its cells.
#[derive(Clone, Default)]
pub struct Settings {
    pub engine: Engine,
    pub adapter: Option<String>,
    /// An open device to run on, such as the window's.
    pub device: Option<Arc<Gpu>>,
    /// Whether another engine may stand in when the named one cannot run. The viewer sets this, to open any file.
    pub engine_is_preference: bool,
    /// The MPI job to split the universe over.
    pub cluster: Option<Arc<dyn super::Cluster>>,
    pub no_skip: bool,
    /// The folders to search for rule files, after the pattern's own folder.
    pub rule_path: Vec<PathBuf>,
    /// Whether LifeHistory and LifeSuper files keep all their states even when none affects the live cells.
    pub keeps_states: bool,
    /// Called with an explanation when start-up will take some seconds. The library itself never prints.
    pub on_wait: Option<fn(&str)>,
    /// Called with a note the first time that `auto` switches engines during a run.
    pub on_move: Option<fn(&str)>,
    pub race_terms: race::Terms,
    pub gpu: engine::Options,
    pub tiled: tiled::Options,
}

impl Settings {
    /// Whether `auto` may switch between `sparse` and HashLife. Not with skipping off, since HashLife always skips.
    pub(super) fn chooses_as_it_goes(&self, rule: Rule, topology: Topology) -> bool {
        let is_open = self.engine == Engine::Auto || self.engine_is_preference && !self.engine.takes(topology);
        is_open && Engine::HashLife.takes(topology) && require_hashlife_rule(rule).is_ok() && !self.no_skip
    }

    pub async fn start(&self, rule: Rule, topology: Topology, notes: &mut Vec<Message>) -> Result<Backend> {
        if self.tiled.threads.is_some_and(|threads| !(1..=4096).contains(&threads)) {
            return Err(Error::invalid("the number of threads must be from 1 to 4096"));
        }
        if let Some(cluster) = &self.cluster {
            return cluster.start(self, rule, topology, notes);
        }
        if self.no_skip && self.engine == Engine::HashLife && Engine::HashLife.takes(topology) {
            notes.push("the hashlife engine always skips: use sparse to step every cell".into());
        }
        let start = |engine: Engine| self.start_engine(engine, rule, topology);
        let can_run = |engine: Engine| engine.takes(topology);
        match Some(self.engine).filter(|&engine| engine != Engine::Auto) {
            Some(engine) if can_run(engine) => return start(engine).await,
            Some(engine) if !self.engine_is_preference && !engine.abilities().takes_grids => {
                return Err(Error::invalid(format!(
                    "the {engine} engine runs only the unbounded plane, and this is a grid"
                )));
            }
            Some(engine) if !self.engine_is_preference => {
                return Err(Error::invalid(format!(
                    "the {engine} engine needs a bounded grid: give a size, or use the sparse engine"
                )));
            }
            _ if topology.grid().is_none() => return start(Engine::Sparse).await,
            _ => {}
        }
        if let Err(error) = require_gpu_rule(rule, topology) {
            let backend = start(Engine::Cpu).await?;
            notes.push(error.message().clone() + ", and is used");
            return Ok(backend);
        }
        match start(Engine::Gpu).await {
            Err(error) if error.kind() == ErrorKind::NoAdapter && self.adapter.is_none() => {
                notes.push(error.message().clone() + ", so the cpu engine is used");
                start(Engine::Cpu).await
            }
            Ok(backend) if backend.queue.as_ref().is_some_and(|queue| queue.gpu.adapter.is_software()) => {
                notes.push(software_note());
                Ok(backend)
            }
            started => started,
        }
    }

    async fn start_engine(&self, engine: Engine, rule: Rule, topology: Topology) -> Result<Backend> {
        let tiled = |memory_limit: Option<u64>| {
            let options = tiled::Options { memory_limit, ..self.tiled };
            Ok(Backend::on_host(engine, TiledEngine::new(rule, topology, !self.no_skip, options)?))
        };
        match engine {
            Engine::Gpu => self.start_gpu(rule, topology).await,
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
            // The sparse engine, which is also where `auto` starts.
            _ => {
                // With skipping off every tile of the grid is stepped, so the whole grid must fit in memory.
                if let Some(grid) = topology.grid().filter(|_| self.no_skip) {
                    tiled::require_memory(grid, rule)?;
                }
                tiled(Some(memory::budget(self.tiled.memory_limit)))
            }
        }
    }

    async fn start_gpu(&self, rule: Rule, topology: Topology) -> Result<Backend> {
        require_gpu_rule(rule, topology)?;
        let device = match &self.device {
            Some(device) => Arc::clone(device),
            None => Gpu::shared(self.adapter.as_deref()).await?,
        };
        if topology.grid().is_none() {
            return self.start_gpu_plane(device, rule, topology).await;
        }
        let held = self.gpu.slab.unwrap_or(topology.extent());
        engine::bands::require_memory(&device, held, rule.planes())?;
        let queue = Queue::new(device)?;
        let config = match self.gpu.kernel_config {
            Some(config) => config,
            // Tuning builds universes of its own, and a recursive future must be boxed.
            None => Box::pin(tuning::kernel_config_for(&queue, held, self.on_wait)).await?,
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

fn require_hashlife_rule(rule: Rule) -> Result<()> {
    if rule.range() > 1 {
        return Err(Error::invalid(format!(
            "the hashlife engine takes no range above 1, and {rule} has one: use sparse"
        )));
    }
    if rule.general().is_some() && rule.alternates() {
        return Err(Error::invalid(format!("the hashlife engine cannot run the B0 of {rule}: use sparse")));
    }
    Ok(())
}

fn require_gpu_rule(rule: Rule, topology: Topology) -> Result<()> {
    if rule.general().is_some() && rule.alternates() {
        let cause = Message::from(format!("the gpu engine cannot run the B0 of {rule}; "));
        return Err(Error::invalid(cause + Setting::CpuEngine + " takes it"));
    }
    engine::require_runnable(&rule, &topology)
}
