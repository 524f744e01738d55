//! The slabs and snapshots that one MPI rank holds, and how it answers rank 0's requests.

use std::{collections::BTreeMap, sync::Arc};

use gigalife_core::{Error, Rect, Result, Rule, Topology, format::ReadOptions};
use gigalife_cpu::{Engine, tiled};
use gigalife_gpu::{Adapter, Gpu, block_on, engine::bands};
use gigalife_sim::{
    Input,
    universe::{GpuUse, Settings},
};

use super::{
    division::Division,
    halos::Halos,
    link::Link,
    messages::{Failure, Opened, Reply, Request, Setup, encode},
    slab::{Kept, Slab, unknown},
};

pub struct Rank {
    pub link: Link,
    /// A rank may hold several slabs, because the viewer opens a new universe before it drops the old one.
    slabs: BTreeMap<u64, Slab>,
    snapshots: BTreeMap<u64, Kept>,
    device: Option<Arc<Gpu>>,
    adjust_settings: fn(&mut Settings),
}

fn universe_of(setup: &Setup) -> Result<(Rule, Topology)> {
    let pattern =
        Input::Bytes(setup.universe.to_vec()).read(ReadOptions { keeps_marks: true, ..Default::default() })?;
    Ok((pattern.rule().unwrap_or_default(), pattern.topology().ok_or_else(unknown)?))
}

impl Rank {
    pub fn new(link: Link, adjust_settings: fn(&mut Settings)) -> Self {
        Self { link, slabs: BTreeMap::new(), snapshots: BTreeMap::new(), device: None, adjust_settings }
    }

    pub fn close(&mut self) {
        self.slabs.clear();
        self.link.close();
    }

    pub fn serve(&mut self, request: Request) -> Reply {
        self.answer(request).map(Into::into).map_err(|error| Failure {
            kind: error.kind(),
            message: error.message().clone(),
            source: format!("rank {} on {}", self.link.place.rank, self.link.place.host),
        })
    }

    fn answer(&mut self, request: Request) -> Result<Vec<u8>> {
        match request {
            Request::SetFailureHint(hint) => self.link.set_failure_hint(hint),
            Request::Check(setup) => self.check(&setup)?,
            Request::Open(number, setup) => return Ok(encode(&self.open(number, &setup)?)),
            Request::Forget(number) => {
                self.slabs.remove(&number);
                self.snapshots.remove(&number);
            }
            Request::Compare(first, second) => {
                let [first, second] = [first, second].map(|number| self.snapshots.get(&number).ok_or_else(unknown));
                return Ok(encode(&(first?.0 == second?.0)));
            }
            Request::Of(number, task) => {
                let slab = self.slabs.get_mut(&number).ok_or_else(unknown)?;
                return slab.perform(task, &mut self.link, &mut self.snapshots);
            }
        }
        Ok(Vec::new())
    }

    /// Opens this rank's GPU. The ranks on a machine take, round-robin, the adapters of the same type as the best one.
    /// Errors are ignored here, since starting the engine reports them.
    fn device_for(&mut self, setup: &Setup) -> Option<Arc<Gpu>> {
        if setup.engine == Engine::Cpu.name() {
            return None;
        }
        if self.device.is_none() {
            let mut adapters = Adapter::matching(block_on(Adapter::all()), setup.adapter.as_deref()).ok()?;
            let best = adapters[0].info.clone();
            // Keep to one graphics API, such as Vulkan, since each API lists the same cards again.
            adapters.retain(|other| (other.info.backend, other.info.device_type) == (best.backend, best.device_type));
            self.device = block_on(Gpu::open(adapters.swap_remove(self.link.place.turn_among(adapters.len())))).ok();
        }
        self.device.clone()
    }

    fn check(&mut self, setup: &Setup) -> Result<()> {
        let (rule, topology) = universe_of(setup)?;
        let slabs = Division::new(topology, self.link.place.ranks).slabs;
        let height: u64 = self.link.place.neighbours.iter().filter_map(|&rank| slabs.get(rank)).map(Rect::height).sum();
        let rows = Rect::spanning(topology.extent().columns(), 0..height as i64);
        let checked = match self.device_for(setup) {
            Some(gpu) if gpu.adapter.uses_host_memory() => bands::require_memory(&gpu, rows, rule.planes()),
            None if setup.engine != Engine::Gpu.name() => tiled::require_memory(rows, rule),
            _ => Ok(()),
        };
        checked.map_err(|error: Error| error.about("this machine's share"))
    }

    fn open(&mut self, number: u64, setup: &Setup) -> Result<Opened> {
        let (rule, topology) = universe_of(setup)?;
        let rows = Division::new(topology, self.link.place.ranks).slabs[self.link.place.rank];
        let mut settings = Settings {
            engine: setup.engine.parse()?,
            gpu_use: if setup.keeps_to_gpu { GpuUse::Always } else { GpuUse::IfFaster },
            adapter: setup.adapter.clone(),
            device: self.device_for(setup),
            no_skip: setup.no_skip,
            ..Settings::default()
        };
        settings.tiled.threads = Some(setup.threads.unwrap_or(self.link.place.cores));
        settings.tiled.slab = Some(rows);
        settings.gpu.slab = Some(rows);
        (self.adjust_settings)(&mut settings);
        let mut notes = Vec::new();
        let mut backend = block_on(settings.start(rule, topology, &mut notes))?;
        let opened = Opened {
            engine: backend.engine.to_string(),
            adapter: backend.adapter(),
            deepest_pass: backend.stepper.as_slab().ok_or_else(unknown)?.deepest_pass(),
            seams: backend.seams.clone(),
            notes,
        };
        self.slabs.insert(number, Slab { backend, rule, topology, rows, halos: Halos::default() });
        Ok(opened)
    }
}
