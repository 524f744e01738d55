//! Starts a universe on all the ranks of an MPI job.

use std::sync::{Arc, atomic::AtomicBool};

use gigalife_core::{Error, Format, Message, Result, Rule, Setting, Topology};
use gigalife_cpu::Engine;
use gigalife_sim::{
    Pattern,
    universe::{AnyStepper, Backend, Cluster, GpuUse, Settings},
};

use super::{
    Job,
    director::Director,
    division::Division,
    link::LONGEST_MESSAGE,
    messages::{Opened, Request, Setup, Task},
    universe::{Lease, Universe},
};

fn require_splittable(engine: Engine, topology: Topology) -> Result<()> {
    if let Some(name) = topology.unusual_name() {
        let advice = if topology == Topology::UNBOUNDED { ": choose a size" } else { "" };
        let cause = format!(" splits a torus or a grid with dead edges, and this is {name}{advice}");
        return Err(Error::invalid(Message::from(Setting::Mpi) + cause));
    }
    if !engine.splits() {
        let cause = format!(" runs the gpu and cpu engines, and not {engine}");
        return Err(Error::invalid(Message::from(Setting::Mpi) + cause));
    }
    Ok(())
}

fn setup_of(settings: &Settings, rule: Rule, topology: Topology) -> Result<Setup> {
    let engine = settings.engine;
    require_splittable(engine, topology)?;
    let (mut empty, mut universe) = (Pattern::default(), Vec::new());
    empty.header.rule = Some(rule);
    empty.header.topology = Some(topology);
    empty.write(&mut universe, Format::Rle)?;
    Ok(Setup {
        universe: universe.into(),
        engine: engine.to_string(),
        keeps_to_gpu: settings.gpu_use == GpuUse::Always,
        adapter: settings.adapter.clone(),
        threads: settings.tiled.threads,
        no_skip: settings.no_skip,
    })
}

impl Cluster for Job {
    fn start(&self, settings: &Settings, rule: Rule, topology: Topology, notes: &mut Vec<Message>) -> Result<Backend> {
        let (setup, division) = (setup_of(settings, rule, topology)?, Division::new(topology, self.ranks));
        let lease = Lease::new(self, division.slabs.len());
        lease.ask_all::<()>(Request::Check(setup.clone()))?;
        let opened: Vec<Opened> = lease.ask_all(Request::Open(lease.number, setup))?;
        for note in opened.iter().flat_map(|slab| &slab.notes) {
            if !notes.contains(note) {
                notes.push(note.clone());
            }
        }
        let depth = opened.iter().map(|slab| slab.deepest_pass).min().unwrap_or(1);
        let halo = depth as i64 * rule.range();
        // A rank's top and bottom halos may go to the same neighbour in one message. Allow for the size of three halos,
        // which leaves room for the encoding's overhead.
        if 3 * halo as u128 * rule.planes() as u128 * u128::from(topology.extent().width().div_ceil(8))
            > LONGEST_MESSAGE
        {
            let cause = Message::from("the grid is too wide for ") + Setting::Mpi;
            return Err(Error::limit(cause + ": its halos would pass MPI's limit of 2 GiB"));
        }
        let own_seams = opened.iter().flat_map(|slab| slab.seams.iter().copied());
        let seams = division.slabs[1..].iter().map(|slab| slab.top).chain(own_seams).collect();
        let adapter = opened[0].adapter.clone();
        let universe = Arc::new(Universe { lease, division, rule, adapter, is_edited: AtomicBool::new(false) });
        universe.ask_all::<()>(Task::Connect(halo))?;
        Ok(Backend {
            engine: opened[0].engine.parse()?,
            stepper: AnyStepper::Other(Box::new(Director::new(Arc::clone(&universe), depth))),
            queue: None,
            kernel_config: None,
            seams,
            split: Some(universe),
            has_steps_queued: false,
        })
    }
}
