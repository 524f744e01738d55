//! The options that affect how a universe is run, and which engines and devices they allow.

use std::{
    num::NonZero,
    path::PathBuf,
    sync::{Arc, OnceLock, atomic::AtomicBool},
    time::Duration,
};

use gigalife_core::{Error, ErrorKind, Message, Result, Rule, Topology};
use gigalife_cpu::{Engine, tiled};
use gigalife_gpu::{
    Adapter, Gpu,
    engine::{self, KernelConfig},
};

use super::{AutoThresholds, Backend, forecast::Hardware};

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
    pub cluster: Option<Arc<dyn Cluster>>,
    pub no_skip: bool,
    /// The folders to search for rule files, after the pattern's own folder.
    pub rule_path: Vec<PathBuf>,
    /// Whether LifeHistory and LifeSuper files keep all their states even when none affects the live cells.
    pub keeps_states: bool,
    /// A callback that shows the user each remark that `auto` makes during a run, such as that it has switched engines.
    pub on_note: Option<fn(&Message)>,
    pub auto_thresholds: AutoThresholds,
    pub rehearsal: Option<Rehearsal>,
    pub gpu: engine::Options,
    pub tiled: tiled::Options,
}

/// A group of processes that can hold a universe between them.
pub trait Cluster: Send + Sync {
    fn start(&self, settings: &Settings, rule: Rule, topology: Topology, notes: &mut Vec<Message>) -> Result<Backend>;
}

/// Settings with which a test runs kernel tuning on a grid of any size, on any adapter, with made-up timings.
#[derive(Clone)]
pub struct Rehearsal {
    /// The kernel configurations to time, with the default first.
    pub candidates: Vec<KernelConfig>,
    /// The kernel to use if the default one gives wrong results.
    pub fallback: KernelConfig,
    pub file: PathBuf,
    /// The test's own flag for whether a GPU has failed. It replaces the process-wide flag, so tests do not affect each
    /// other.
    pub has_faulted: Arc<AtomicBool>,
    /// The made-up time that a generation takes on each kernel.
    pub generation_cost: fn(KernelConfig) -> Duration,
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
        adapter.device_type != wgpu::DeviceType::Cpu || self.auto_thresholds.pretends_card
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
        self.auto_thresholds.compiles_aside && !is_gl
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
}

pub(super) fn require_hashlife_rule(rule: Rule) -> Result<()> {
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
