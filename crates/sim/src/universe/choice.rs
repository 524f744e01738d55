//! Chooses and starts an engine for a universe, and adds a note when the choice may surprise the user.

use std::{
    num::NonZero,
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use gigalife_core::{Error, ErrorKind, Message, Result, Rule, Topology, memory};
use gigalife_cpu::{Engine, hashlife::HashLife, reference::Reference, tiled, tiled::TiledEngine};
use gigalife_gpu::{Adapter, Gpu, Queue, engine, engine::GpuEngine};

use super::{
    Universe,
    backend::{AnyStepper, Backend},
    race::{
        self,
        forecast::{Hardware, Load},
    },
    tuning::{Kernels, Rehearsal},
};

/// The best GPU adapter, set once this process has listed the adapters. It holds `None` if the machine has none.
static BEST_ADAPTER: OnceLock<Option<wgpu::AdapterInfo>> = OnceLock::new();

/// The policy by which the `auto` engine uses the GPU.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum GpuUse {
    #[default]
    IfFaster,
    /// `auto` uses the GPU whenever that can hold the universe, even if it is only a software adapter.
    Always,
    Never,
}

/// The options that affect how a universe is run, but not its cells.
#[derive(Clone, Default)]
pub struct Settings {
    pub engine: Engine,
    pub gpu_use: GpuUse,
    pub adapter: Option<String>,
    /// An open device to run on, such as the window's.
    pub device: Option<Arc<Gpu>>,
    /// Whether another engine may be used when the named one cannot run the universe. The viewer sets this, so that it
    /// can open any file.
    pub engine_is_preference: bool,
    /// The MPI job to split the universe over.
    pub cluster: Option<Arc<dyn super::Cluster>>,
    pub no_skip: bool,
    /// The folders to search for rule files, after the pattern's own folder.
    pub rule_path: Vec<PathBuf>,
    /// Whether LifeHistory and LifeSuper files keep all their states even when none affects the live cells.
    pub keeps_states: bool,
    /// A callback that shows the user each remark that `auto` makes during a run, such as that it has switched engines.
    pub on_note: Option<fn(&Message)>,
    pub race_terms: race::Terms,
    pub rehearsal: Option<Rehearsal>,
    pub gpu: engine::Options,
    pub tiled: tiled::Options,
}

/// The CPU's tiled engine for this topology.
pub(super) fn host_engine(topology: Topology) -> Engine {
    if Engine::Cpu.takes(topology) { Engine::Cpu } else { Engine::Sparse }
}

impl Settings {
    /// Whether the engine is left to `auto`. That is also so if the named engine is only a preference and might fail:
    /// it cannot run this topology, or it is the GPU on the plane, where a pattern may outgrow the card.
    pub(super) fn leaves_choice(&self, topology: Topology) -> bool {
        let may_fail = !self.engine.takes(topology) || self.engine == Engine::Gpu && topology.grid().is_none();
        self.engine == Engine::Auto || self.engine_is_preference && may_fail
    }

    /// Whether `auto` may use HashLife. It may not if the skipping of settled regions is off, since HashLife always
    /// skips.
    pub(super) fn may_use_tree(&self, rule: Rule, topology: Topology) -> bool {
        Engine::HashLife.takes(topology) && require_hashlife_rule(rule).is_ok() && !self.no_skip
    }

    /// The policy by which `auto` uses the GPU. It always does if the user named the `gpu` engine, or, on a finite
    /// grid, chose an adapter or supplied a device. On the plane an adapter or a device only says which card to use if
    /// any, since HashLife may be far faster than any card.
    pub(super) fn gpu_use(&self, topology: Topology) -> GpuUse {
        let names_card = self.adapter.is_some() || self.device.as_ref().is_some_and(|device| device.is_lent());
        let is_named = self.engine == Engine::Gpu || names_card && topology.grid().is_some();
        if self.gpu_use == GpuUse::IfFaster && is_named { GpuUse::Always } else { self.gpu_use }
    }

    pub(super) fn for_engine(&self, engine: Engine) -> Self {
        Self { engine, engine_is_preference: false, ..self.clone() }
    }

    pub(super) fn threads(&self) -> usize {
        self.tiled.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, NonZero::get))
    }

    /// The adapter that the GPU engine would use. The outer `None` means that the adapters have not been listed yet,
    /// and the inner one that there is none.
    fn known_adapter(&self) -> Option<Option<&wgpu::AdapterInfo>> {
        match &self.device {
            Some(device) => Some(Some(&device.adapter.info)),
            None => BEST_ADAPTER.get().filter(|_| self.adapter.is_none()).map(Option::as_ref),
        }
    }

    fn is_card(&self, adapter: &wgpu::AdapterInfo) -> bool {
        adapter.device_type != wgpu::DeviceType::Cpu || self.race_terms.pretends_card
    }

    pub(super) fn hardware(&self) -> Hardware {
        match self.known_adapter() {
            None => Hardware::Unknown,
            Some(Some(adapter)) if self.is_card(adapter) => Hardware::Card,
            Some(_) => Hardware::NoCard,
        }
    }

    /// Whether another thread may compile kernels. All OpenGL devices share one context, and wgpu panics if a thread
    /// waits too long for it.
    pub(super) fn may_compile_aside(&self) -> bool {
        let is_gl = self.known_adapter().flatten().is_some_and(|adapter| adapter.backend == wgpu::Backend::Gl);
        self.race_terms.compiles_aside && !is_gl
    }

    /// Fails unless there is a hardware GPU that can run the rule. This may load the drivers, but opens no device.
    pub(super) async fn require_card(&self, rule: Rule, topology: Topology) -> Result<()> {
        require_gpu_rule(rule, topology)?;
        let is_card = match self.known_adapter() {
            Some(Some(adapter)) => self.is_card(adapter),
            _ => {
                let best = Adapter::choose(Adapter::all().await, self.adapter.as_deref());
                self.note_adapter(best.as_ref().ok());
                self.is_card(&best?.info)
            }
        };
        let cause = match self.adapter {
            Some(_) => "the chosen GPU adapter is a software one",
            None => "there is only a software GPU adapter",
        };
        if is_card { Ok(()) } else { Err(Error::new(ErrorKind::NoAdapter, cause)) }
    }

    fn note_adapter(&self, best: Option<&Adapter>) {
        if self.adapter.is_none() {
            BEST_ADAPTER.get_or_init(|| best.map(|adapter| adapter.info.clone()));
        }
    }

    pub(super) async fn open_device(&self) -> Result<Arc<Gpu>> {
        match &self.device {
            Some(device) => Ok(Arc::clone(device)),
            None => Gpu::shared(self.adapter.as_deref()).await.inspect(|gpu| self.note_adapter(Some(&gpu.adapter))),
        }
    }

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

pub(super) fn require_gpu_rule(rule: Rule, topology: Topology) -> Result<()> {
    if rule.general().is_some() && rule.alternates() {
        let cause = Message::from(format!("the gpu engine cannot run the B0 of {rule}; "));
        return Err(Error::invalid(cause + engine::cpu_engine_for(&topology) + " takes it"));
    }
    engine::require_runnable(&rule, &topology)
}
