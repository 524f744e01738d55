//! One universe over the ranks of an MPI job.
//!
//! Rank 0 runs the program, and its [`director`] keeps the engine contract by sending requests. Every rank, 0 included,
//! holds a [`slab`] of rows and answers them. Ranks send one another only [`halos`]. One request is under way at a time.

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
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use gigalife_core::{Error, Result};
use link::{Link, Topic};
use messages::{Reply, Request, decode, encode};
use place::Place;
use rank::Rank;
use serde::de::DeserializeOwned;
pub use watchdog::Hooks;
use watchdog::{USUAL_PATIENCE, Watchdog};

/// Joins the job. Rank 0 returns at once. The others serve it, and return `None` when it has ended.
pub fn join(hooks: Hooks) -> Result<Option<Job>> {
    let patience = Watchdog::patience();
    let mut rank = Rank::new(Link::open(hooks, *patience.as_ref().unwrap_or(&USUAL_PATIENCE))?, hooks.adjust_settings);
    if let Place { rank: 0, ranks, machines, deputy, .. } = rank.link.place {
        // Only now is it known which rank should speak of a bad setting.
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

/// All the ranks, as rank 0 sees them.
#[derive(Clone)]
pub struct Job {
    own: Arc<Mutex<Rank>>,
    /// How many universes and snapshots have been given one.
    numbers: Arc<AtomicU64>,
    ranks: usize,
    machines: usize,
    deputy: usize,
}

impl Job {
    fn own(&self) -> MutexGuard<'_, Rank> {
        self.own.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn new_number(&self) -> u64 {
        self.numbers.fetch_add(1, Ordering::Relaxed)
    }

    /// The ranks are in order, and so are their answers. They work at the same time.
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

    /// The same request to the first so many ranks.
    fn ask_all<T: DeserializeOwned>(&self, ranks: usize, request: Request) -> Result<Vec<T>> {
        self.ask((0..ranks).map(|rank| (rank, request.clone())))
    }

    /// Sets what is said of the checkpoint when the job fails.
    pub fn set_last_words(&self, words: String) {
        let speakers = BTreeSet::from([0, self.deputy]).into_iter();
        // It fails only once the job has ended.
        let _ = self.ask::<()>(speakers.map(|rank| (rank, Request::SetLastWords(words.clone()))));
    }

    pub fn with_last_words(&self, error: Error) -> Error {
        error.followed_by(self.own().link.last_words())
    }

    /// Lets the other ranks go. Every later request fails.
    pub fn end(&self) {
        self.own().close();
    }
}
