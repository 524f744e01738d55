//! Chooses an engine for a universe, and says why if the choice is not the obvious one.

use std::sync::Arc;

use crate::{
    Engine, Error, ErrorKind, Result, Rule, Topology,
    engine::{
        Stepper,
        gpu::{self, GpuEngine},
        reference::Reference,
        tiled::{self, TiledEngine},
    },
    geometry::Edges,
    gpu::Gpu,
    memory,
};

pub const SOFTWARE_NOTE: &str = "the adapter is a software one, and --engine cpu is faster";

/// How to run a universe, as opposed to what is in it.
#[derive(Clone, Default)]
pub struct Settings {
    pub engine: Option<Engine>,
    pub adapter: Option<String>,
    /// A device that is open already, such as the window's.
    pub device: Option<Arc<Gpu>>,
    /// The named engine is only for grids. The window sets this, to open any file.
    pub plane_is_sparse: bool,
    pub no_skip: bool,
    pub gpu: gpu::Options,
    pub tiled: tiled::Options,
}

impl Settings {
    /// The settings for carrying on with a new device.
    pub fn after_fault(&self) -> Self {
        Self { device: None, gpu: gpu::Options { fault: None, ..self.gpu }, ..self.clone() }
    }

    pub fn start(&self, rule: Rule, topology: Topology, notes: &mut Vec<String>) -> Result<(Engine, Box<dyn Stepper>)> {
        if self.tiled.threads.is_some_and(|threads| !(1..=4096).contains(&threads)) {
            return Err(Error::invalid("the number of threads must be from 1 to 4096"));
        }
        let start = |engine: Engine| Ok((engine, self.start_engine(engine, rule, topology)?));
        match (self.engine, topology.grid()) {
            (_, None) if self.plane_is_sparse => start(Engine::Sparse),
            (Some(engine), _) => start(engine),
            (None, None) => start(Engine::Sparse),
            (None, Some(_)) => match start(Engine::Gpu) {
                Err(error) if Error::kind(&error) == ErrorKind::NoAdapter && self.adapter.is_none() => {
                    notes.push(format!("{error}, so the cpu engine is used"));
                    start(Engine::Cpu)
                }
                Ok((engine, stepper)) => {
                    if stepper.as_gpu().is_some_and(|engine| engine.bands.gpu.adapter.is_software()) {
                        notes.push(SOFTWARE_NOTE.into());
                    }
                    Ok((engine, stepper))
                }
                Err(error) => Err(error),
            },
        }
    }

    fn start_engine(&self, engine: Engine, rule: Rule, topology: Topology) -> Result<Box<dyn Stepper>> {
        let tiled = |memory_limit: Option<u64>| {
            TiledEngine::new(rule, topology, !self.no_skip, tiled::Options { memory_limit, ..self.tiled })
        };
        Ok(match (engine, topology.grid()) {
            (Engine::Gpu | Engine::Cpu, None) => {
                return Err(Error::invalid(format!(
                    "the {engine} engine needs a bounded grid: give a size, or use the sparse engine"
                )));
            }
            (Engine::Gpu, Some(_)) => {
                let device = self.device.clone().map_or_else(|| Gpu::open(self.adapter.as_deref()), Ok)?;
                Box::new(GpuEngine::new(device, rule, topology, !self.no_skip, self.gpu)?)
            }
            (Engine::Cpu, Some(grid)) => {
                tiled::require_memory(grid)?;
                Box::new(tiled(None)?)
            }
            (Engine::Sparse, grid) => {
                // These two visit tiles whether or not anything lives there.
                if let Some(grid) = grid.filter(|_| self.no_skip || topology.edges() == Edges::Twisted) {
                    tiled::require_memory(grid)?;
                }
                Box::new(tiled(Some(self.tiled.memory_limit.unwrap_or_else(default_memory_limit)))?)
            }
            (Engine::Reference, _) => Box::new(Reference::new(rule, topology)?),
        })
    }
}

/// Half, so that there is room to save the result.
fn default_memory_limit() -> u64 {
    static LIMIT: std::sync::OnceLock<u64> = std::sync::OnceLock::new();
    *LIMIT.get_or_init(|| memory::available().map_or(4 << 30, |free| free / 2))
}
