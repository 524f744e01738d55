//! Reads what `mpirun` or `srun` tells a process about its job. This needs no MPI library.

use super::console;

/// The variables for a process's rank and the number of ranks, under Open MPI, MPICH and Slurm.
const VARIABLES: [[&str; 2]; 3] = [
    ["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"],
    ["PMI_RANK", "PMI_SIZE"],
    ["SLURM_PROCID", "SLURM_STEP_NUM_TASKS"],
];

/// Returns this process's rank and the number of ranks. A process started on its own is rank 0 of 1.
pub fn place() -> (u64, u64) {
    let number = |name: &str| std::env::var(name).ok()?.parse::<u64>().ok();
    VARIABLES.iter().find_map(|[rank, ranks]| number(rank).zip(number(ranks))).unwrap_or((0, 1))
}

/// Returns the number of ranks if this process is rank 0.
pub fn ranks_if_first() -> Option<u64> {
    let (rank, ranks) = place();
    (rank == 0).then_some(ranks)
}

/// Returns whether standard output only looks like a terminal. Open MPI gives each rank a pseudo-terminal just to
/// collect its output, and a rank that uses that terminal interactively is stopped like a background job.
pub fn imitates_a_terminal() -> bool {
    std::env::var_os("OMPI_COMM_WORLD_RANK").is_some()
}

/// Warns if a launcher started several ranks without `--mpi`, since each then runs the whole universe by itself.
pub fn note_if_one_of_many() {
    if let Some(ranks) = ranks_if_first().filter(|&ranks| ranks > 1) {
        console::note(&format!("each of the {ranks} ranks runs a whole universe by itself: add --mpi to split one"));
    }
}
