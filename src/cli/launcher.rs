//! What `mpirun` or `srun` tells a process about its job, which needs no MPI library.

use super::console;

/// The variables for a process's rank and the number of ranks, under Open MPI, MPICH and Slurm.
const VARIABLES: [[&str; 2]; 3] = [
    ["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"],
    ["PMI_RANK", "PMI_SIZE"],
    ["SLURM_PROCID", "SLURM_STEP_NUM_TASKS"],
];

/// The size of the job, if this is its first process. A process on its own is a job of one.
pub fn ranks_if_first() -> Option<u64> {
    let number = |name: &str| std::env::var(name).ok()?.parse::<u64>().ok();
    let place = VARIABLES.iter().find_map(|[rank, ranks]| number(rank).zip(number(ranks)));
    let (rank, ranks) = place.unwrap_or((0, 1));
    (rank == 0).then_some(ranks)
}

/// Open MPI gives each rank what looks like a terminal, but only copies lines from it. A rank that takes it for
/// the user's is stopped, as any job in the background is.
pub fn imitates_a_terminal() -> bool {
    std::env::var_os("OMPI_COMM_WORLD_RANK").is_some()
}

/// For a command that takes `--mpi`, and was not given it.
pub fn note_if_one_of_many() {
    if let Some(ranks) = ranks_if_first().filter(|&ranks| ranks > 1) {
        console::note(&format!("each of the {ranks} ranks runs a whole universe by itself: add --mpi to split one"));
    }
}
