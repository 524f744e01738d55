//! Under `--mpi`, rank 0 runs the command, and the other ranks serve it without reading their arguments.

use std::sync::{Arc, OnceLock};

use gigalife_core::{Error, ErrorKind, Result};
use gigalife_mpi::{Hooks, Job};
use gigalife_sim::universe::Cluster;

use super::{console, launcher, signals::Signals};

static JOB: OnceLock<Job> = OnceLock::new();

/// Joins the MPI job. Rank 0 returns true at once, to run the command. Other ranks serve it, and then return false.
pub fn join() -> Result<bool> {
    let hooks = Hooks {
        caught_signal: Signals::caught_by_any,
        catch_signals: || _ = Signals::catch(),
        report: |message| console::remark("error", message),
        adjust_settings: |_settings| {
            #[cfg(feature = "fault-injection")]
            crate::inject::inject_device_fault(_settings);
        },
    };
    // The launcher's variables are read first, since an MPI library that starts by itself may set its own.
    let (place, launched) = launcher::place();
    let Some(job) = gigalife_mpi::join(hooks)? else { return Ok(false) };
    let joined = JOB.get_or_init(|| job).ranks() as u64;
    // If MPI cannot reach the launcher, every process becomes an MPI job of one rank. Each would run the whole
    // universe, and all would write the same files. So all of them stop, and only the launcher's first process reports
    // the error.
    match (launched > joined, place) {
        (false, _) => Ok(true),
        (true, 1..) => Ok(false),
        (true, 0) => Err(Error::invalid(format!(
            "the launcher started {launched} processes, but MPI's job has only {joined}: use `srun --mpi=pmix`, or the \
             mpirun of the MPI library that this program was built with"
        ))),
    }
}

pub fn leave() {
    JOB.get().inspect(|job| job.end());
}

pub fn cluster() -> Option<Arc<dyn Cluster>> {
    JOB.get().map(|job| Arc::new(job.clone()) as _)
}

/// Sets the hint that is added to the error if the job loses a rank or a device.
pub fn set_failure_hint(hint: String) {
    if let Some(job) = JOB.get() {
        job.set_failure_hint(hint);
    }
}

/// Adds to a device error the hint that says where to resume from, since a lost device ends the whole job.
pub fn with_failure_hint(error: Error) -> Error {
    match JOB.get() {
        Some(job) if error.kind() == ErrorKind::Device => job.with_failure_hint(error),
        _ => error,
    }
}
