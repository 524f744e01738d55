//! `--mpi`: rank 0 runs the command, and the other ranks serve it without reading their arguments.

use std::{
    path::Path,
    sync::{Arc, OnceLock},
};

use super::{console, signals::Signals};
use crate::{
    Error, ErrorKind, Result,
    numbers::grouped,
    simulation::{
        Cluster,
        cluster::{self, Hooks, Job},
    },
};

static JOB: OnceLock<Job> = OnceLock::new();

/// Returns whether this process is to run the command. If not, its part in the job is over.
pub fn join() -> Result<bool> {
    Signals::include_user_signal();
    let hooks = Hooks {
        caught_signal: Signals::caught_by_any,
        catch_signals: || _ = Signals::catch(),
        report: |message| console::remark("error", message),
    };
    Ok(cluster::join(hooks)?.is_some_and(|job| JOB.set(job).is_ok()))
}

pub fn leave() {
    JOB.get().inspect(|job| job.end());
}

pub fn cluster() -> Option<Arc<dyn Cluster>> {
    JOB.get().map(|job| Arc::new(job.clone()) as _)
}

pub fn note_checkpoint(path: &Path, generation: u64) {
    if let Some(job) = JOB.get() {
        job.set_last_words(format!(
            "the last good checkpoint is {}, at generation {}",
            path.display(),
            grouped(generation)
        ));
    }
}

/// A lost device ends a job, so its error says where to go on from.
pub fn explained(error: Error) -> Error {
    match JOB.get() {
        Some(job) if error.kind() == ErrorKind::Device => job.with_last_words(error),
        _ => error,
    }
}
