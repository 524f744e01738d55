//! Runs one universe over the ranks of an MPI job.
//!
//! Rank 0 runs the program, and its [`director`] implements the engine contract by sending requests, one at a time.
//! Every rank, 0 included, holds a [`slab`] of rows and answers them. Snapshots stay on the ranks. A pass goes like
//! this:
//!
//! 1. Rank 0 announces the pass, at a depth that every rank's engine can take.
//! 2. Each rank sends its neighbours the [`halos`] that have changed.
//! 3. Meanwhile it steps. The CPU leaves its edge tiles for last, and the GPU steps every awake tile.
//! 4. It receives its halos, and steps the tiles beside the changed pieces (on the GPU, for a second time).

mod cluster;
mod director;
mod division;
mod halos;
mod link;
mod messages;
mod place;
mod rank;
mod row_file;
mod slab;
mod universe;
mod watchdog;

use std::{
    collections::BTreeSet,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use gigalife_core::{Error, Result};
use link::{Link, Topic};
use messages::{Reply, Request, decode, encode};
use parking_lot::{Mutex, MutexGuard};
use place::Place;
use rank::Rank;
use serde::de::DeserializeOwned;
pub use watchdog::Hooks;
use watchdog::{USUAL_PATIENCE, Watchdog};

/// Joins the MPI job. Rank 0 returns at once. The other ranks serve its requests, and return `None` when the job ends.
pub fn join(hooks: Hooks) -> Result<Option<Job>> {
    let patience = Watchdog::patience();
    let mut rank = Rank::new(Link::open(hooks, *patience.as_ref().unwrap_or(&USUAL_PATIENCE))?, hooks.adjust_settings);
    if let Place { rank: 0, ranks, machines, deputy, .. } = rank.link.place {
        // A bad timeout setting is reported after the ranks have joined, so that only rank 0 reports it.
        patience.inspect_err(|_| rank.close())?;
        return Ok(Some(Job { own: Arc::new(Mutex::new(rank)), numbers: Arc::default(), ranks, machines, deputy }));
    }
    (hooks.catch_signals)();
    while let Ok(request) = rank.link.receive(0, Topic::Request) {
        let reply = rank.serve(decode(&request)?);
        rank.link.send(0, Topic::Reply, encode(&reply));
    }
    rank.close();
    Ok(None)
}

/// Rank 0's handle on the whole MPI job.
#[derive(Clone)]
pub struct Job {
    own: Arc<Mutex<Rank>>,
    /// The next unused number by which requests can name a universe or a snapshot.
    numbers: Arc<AtomicU64>,
    ranks: usize,
    machines: usize,
    deputy: usize,
}

impl Job {
    pub fn ranks(&self) -> usize {
        self.ranks
    }

    fn own(&self) -> MutexGuard<'_, Rank> {
        self.own.lock()
    }

    fn new_number(&self) -> u64 {
        self.numbers.fetch_add(1, Ordering::Relaxed)
    }

    /// Sends the requests, which must be sorted by rank, and returns the answers in order. The ranks work in parallel.
    fn ask<T: DeserializeOwned>(&self, requests: impl IntoIterator<Item = (usize, Request)>) -> Result<Vec<T>> {
        let mut own = self.own();
        own.link.require_open()?;
        let (mut own_request, mut others) = (None, Vec::new());
        for (rank, request) in requests {
            if rank == 0 {
                own_request = Some(request);
            } else {
                own.link.send(rank, Topic::Request, encode(&request));
                others.push(rank);
            }
        }
        let mut replies: Vec<Reply> = Vec::from_iter(own_request.map(|request| own.serve(request)));
        for rank in others {
            replies.push(decode(&own.link.receive(rank, Topic::Reply)?)?);
        }
        messages::answers(replies)?.iter().map(|answer| decode(answer)).collect()
    }

    /// Sends the same request to ranks `0..ranks`.
    fn ask_all<T: DeserializeOwned>(&self, ranks: usize, request: Request) -> Result<Vec<T>> {
        self.ask((0..ranks).map(|rank| (rank, request.clone())))
    }

    /// Sets the hint about the latest checkpoint that is printed if the job fails.
    pub fn set_failure_hint(&self, hint: String) {
        let speakers = BTreeSet::from([0, self.deputy]).into_iter();
        // The request can fail only after the job has ended, when the hint no longer matters.
        let _ = self.ask::<()>(speakers.map(|rank| (rank, Request::SetFailureHint(hint.clone()))));
    }

    pub fn with_failure_hint(&self, error: Error) -> Error {
        error.with_advice(self.own().link.failure_hint())
    }

    /// Ends the job, so that the other ranks exit. Every later request fails.
    pub fn end(&self) {
        self.own().close();
    }
}
