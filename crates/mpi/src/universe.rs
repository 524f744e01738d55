//! Rank 0's handles on a universe and its snapshots, whose cells are spread over all the ranks.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use gigalife_core::{Digest, Error, Format, Message, Result, Rule, Setting, Topology};
use gigalife_cpu::{Engine, Remote};
use gigalife_sim::{
    Pattern,
    universe::{AnyStepper, Backend, Cluster, GpuUse, RowFile, Settings, Split, Stats},
};
use serde::de::DeserializeOwned;

use super::{
    Job,
    director::Director,
    division::Division,
    link::LONGEST_MESSAGE,
    messages::{Opened, Request, Setup, Task, total},
};

/// Owns a numbered universe or snapshot on the ranks, and tells them to free it when dropped.
struct Lease {
    job: Job,
    number: u64,
    /// How many ranks hold a part of the universe or snapshot.
    holders: usize,
}

impl Lease {
    fn new(job: &Job, holders: usize) -> Self {
        Self { job: job.clone(), number: job.new_number(), holders }
    }

    fn ask_all<T: DeserializeOwned>(&self, request: Request) -> Result<Vec<T>> {
        self.job.ask_all(self.holders, request)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // The request can fail only after the job has ended, when there is nothing left to free.
        let _ = self.ask_all::<()>(Request::Forget(self.number));
    }
}

pub struct Universe {
    lease: Lease,
    pub division: Division,
    pub rule: Rule,
    adapter: Option<String>,
    /// Whether the cells were edited since they were last stepped, in which case all halos must be sent again.
    pub is_edited: AtomicBool,
}

impl Universe {
    pub fn ask_all<T: DeserializeOwned>(&self, task: Task) -> Result<Vec<T>> {
        self.lease.ask_all(Request::Of(self.lease.number, task))
    }

    /// Sends each task to its rank. The tasks must be sorted by rank.
    pub fn ask<T: DeserializeOwned>(&self, tasks: impl IntoIterator<Item = (usize, Task)>) -> Result<Vec<T>> {
        self.lease.job.ask(tasks.into_iter().map(|(rank, task)| (rank, Request::Of(self.lease.number, task))))
    }

    pub fn edit(&self, tasks: impl IntoIterator<Item = (usize, Task)>) -> Result<()> {
        self.is_edited.store(true, Ordering::Relaxed);
        self.ask::<()>(tasks).map(drop)
    }

    pub fn edit_all(&self, task: Task) -> Result<()> {
        self.edit((0..self.lease.holders).map(|rank| (rank, task.clone())))
    }

    pub fn snapshot(&self) -> Result<Box<dyn Remote>> {
        let lease = Lease::new(&self.lease.job, self.lease.holders);
        let bytes: u128 = self.ask_all::<u128>(Task::Snapshot(lease.number))?.iter().sum();
        Ok(Box::new(RemoteSnapshot { bytes: bytes / self.machines() as u128, lease }))
    }
}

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

impl Split for Universe {
    fn ranks(&self) -> usize {
        self.lease.job.ranks
    }

    fn machines(&self) -> usize {
        self.lease.job.machines
    }

    fn adapter(&self) -> Option<String> {
        self.adapter.clone()
    }

    fn stats(&self) -> Stats {
        self.ask_all(Task::Stats)
            .unwrap_or_default()
            .into_iter()
            .fold(Stats::default(), |total, slab: Stats| total + slab)
    }

    fn write_rows(&self, file: RowFile) -> Result<Digest> {
        Ok(total(self.ask_all(Task::WriteRows(file))?).digest)
    }

    fn read_rows(&self, file: RowFile) -> Result<()> {
        self.edit_all(Task::ReadRows(file))
    }
}

struct RemoteSnapshot {
    lease: Lease,
    bytes: u128,
}

impl Remote for RemoteSnapshot {
    fn number(&self) -> u64 {
        self.lease.number
    }

    fn bytes(&self) -> u128 {
        self.bytes
    }

    fn has_cells_of(&self, other: &dyn Remote) -> bool {
        let verdicts = self.lease.ask_all::<bool>(Request::Compare(self.number(), other.number()));
        verdicts.is_ok_and(|verdicts| !verdicts.contains(&false))
    }
}
