//! Stands in for `ranks.rs` in a build without the `mpi` feature.

use std::sync::Arc;

use gigalife_core::{Error, Result};
use gigalife_sim::universe::Cluster;

use super::launcher;

/// Refuses `--mpi`. Of the processes that a launcher has started, only the first reports the error.
pub fn join() -> Result<bool> {
    if launcher::ranks_if_first().is_none() {
        return Ok(false);
    }
    Err(Error::invalid(
        "this build has no MPI: install an MPI library and libclang (on Debian, libopenmpi-dev and libclang-dev), and \
         run `cargo install --locked --path . --features mpi` in gigalife's source",
    ))
}

pub fn leave() {}

pub fn cluster() -> Option<Arc<dyn Cluster>> {
    None
}

pub fn set_failure_hint(_hint: String) {}

pub fn with_failure_hint(error: Error) -> Error {
    error
}
