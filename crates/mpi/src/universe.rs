//! Rank 0's handles on a universe and its snapshots, whose cells are spread over all the ranks.

use std::sync::atomic::{AtomicBool, Ordering};

use gigalife_core::{Digest, Result, Rule};
use gigalife_cpu::Remote;
use gigalife_sim::universe::{RowFile, Split, Stats};
use serde::de::DeserializeOwned;

use super::{
    Job,
    division::Division,
    messages::{Request, Task, total},
};

/// Owns a numbered universe or snapshot on the ranks, and tells them to free it when dropped.
pub struct Lease {
    job: Job,
    pub number: u64,
    /// How many ranks hold a part of the universe or snapshot.
    holders: usize,
}

impl Lease {
    pub fn new(job: &Job, holders: usize) -> Self {
        Self { job: job.clone(), number: job.new_number(), holders }
    }

    pub fn ask_all<T: DeserializeOwned>(&self, request: Request) -> Result<Vec<T>> {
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
    pub lease: Lease,
    pub division: Division,
    pub rule: Rule,
    pub adapter: Option<String>,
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
