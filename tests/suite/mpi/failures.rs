//! An MPI job that cannot continue must end, and report the cause only once.

use gigalife_testing::*;

use super::{Jobs, KILL, KILL_DELAY, MPI, OPTIONS, ending_of, errors, outcome_of};
use crate::long_runs::generation_in;

pub fn all() -> Vec<Trial> {
    trials![
        bad_input_gives_one_message[MPI],
        a_forgotten_flag_gets_one_note[MPI],
        a_job_smaller_than_the_launchers_does_not_run[MPI],
        with_no_display_the_window_gives_way_to_a_run[MPI],
        a_lost_device_names_its_rank_and_the_checkpoint[Need::Gpu, MPI],
        a_silent_rank_is_named_with_the_checkpoint[MPI, KILL],
    ]
}

fn bad_input_gives_one_message() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.rle", "x = 3, y = 3\nbo$2b?$3o!");
    for (arguments, code, cause) in [
        ("run bad.rle --size 99", 2, "bad.rle"),
        ("run --size 99 --no-such-flag", 2, "--no-such-flag"),
        ("run --size 99 --rule B9/S", 2, "B9/S"),
        ("--size 99 --terminal", 2, "not a pipe or mpirun"),
        ("run glider", 2, "the unbounded plane: choose a size"),
        ("run --rule B3/S23:K90*,70", 2, "a Klein bottle"),
        ("run --rule B3/S23:T90+1,70", 2, "a shifted torus"),
        ("run --rule B3/S23:C90,70", 2, "a cross-surface"),
        ("run --rule B3/S23:S90", 2, "a sphere"),
        ("run glider --rule B3/S23:T0,70", 2, "a tube"),
        ("run --size 99 --engine hashlife", 2, "not hashlife"),
        ("run --size 20000000 --engine cpu", 2, "needs"),
        ("run --size 99 --engine gpu --adapter no-such-card", 2, "adapter"),
        ("run --size 99 --engine cpu --checkpoint no/such/folder", 3, "no/such/folder"),
    ] {
        let outcome = sandbox.run_on(3, arguments);
        outcome.refused(code, cause);
        assert_eq!(errors(&outcome).len(), 1, "{}", outcome.err);
    }
    let outcome = outcome_of(sandbox.job(3, "run --size 99").env("GIGALIFE_MPI_TIMEOUT", "soon"));
    outcome.refused(2, "not 'soon'");
    assert_eq!(errors(&outcome).len(), 1, "{}", outcome.err);
}

fn a_forgotten_flag_gets_one_note() {
    let sandbox = Sandbox::new();
    let notes = |outcome: Outcome| outcome.err.matches("add --mpi").count();
    let without_flag = |ranks: usize| {
        let mut job = sandbox.program("mpirun", &format!("{OPTIONS} -n {ranks}"));
        job.env("OMPI_MCA_orte_tmpdir_base", sandbox.path(""));
        notes(outcome_of(job.args([env!("CARGO_BIN_EXE_gigalife"), "run", "glider"])))
    };
    assert_eq!([without_flag(1), without_flag(3)], [0, 1]);
    assert_eq!(notes(sandbox.run_on(3, "run --size 99 --engine cpu")), 0);
}

/// Imitates a launch in which MPI fails to join the processes: Slurm's variables say that there are four tasks, but
/// each process finds itself alone in its MPI job.
fn a_job_smaller_than_the_launchers_does_not_run() {
    let sandbox = Sandbox::new();
    let task = |place: u32, tasks: u32| {
        let slurm = format!("env -u OMPI_COMM_WORLD_RANK SLURM_PROCID={place} SLURM_STEP_NUM_TASKS={tasks}");
        let mut job = sandbox.program("mpirun", &format!("{OPTIONS} -n 1 {slurm}"));
        job.env("OMPI_MCA_orte_tmpdir_base", sandbox.path("")).env("OMPI_MCA_btl", "self");
        outcome_of(job.arg(env!("CARGO_BIN_EXE_gigalife")).args("run --mpi --size 99 --engine cpu -o a.rle".split(' ')))
    };
    task(0, 4).refused(2, "started 4 processes, but MPI's job has only 1");
    let other = task(3, 4);
    assert!(errors(&other).is_empty() && other.out.is_empty() && !sandbox.path("a.rle").exists(), "{}", other.err);
    assert!(task(0, 1).ok().contains("generation 100") && sandbox.path("a.rle").exists());
}

fn with_no_display_the_window_gives_way_to_a_run() {
    let outcome = Sandbox::new().run_on(2, "glider --size 99 --engine cpu");
    assert!(outcome.err.contains("so this is `gigalife run`"), "{}", outcome.err);
    assert!(outcome.ok().contains("generation 100: population 5,"));
}

fn a_lost_device_names_its_rank_and_the_checkpoint() {
    for (rank, fault, cause) in [(0, "lose:50", "lost"), (2, "lose:50", "lost"), (1, "drop:50", "dropped")] {
        let sandbox = Sandbox::new();
        let run = "run --size 300 --engine gpu -g 100 --every 10 --checkpoint state --checkpoint-every 0";
        let mut job = sandbox.job(3, run);
        // Leave the other ranks alive for as long as usual, since they must not report the failure again.
        job.env_remove(KILL_DELAY);
        let outcome = outcome_of(job.env("GIGALIFE_INJECT", fault).env("FAULTY_RANK", rank.to_string()));
        outcome.refused(3, cause);
        let generation = generation_in(&sandbox, "state").unwrap();
        let [error] = errors(&outcome)[..] else { panic!("{}", outcome.err) };
        assert!(error.contains(&format!("rank {rank} on ")) && generation <= 50, "{error}");
        assert!(error.ends_with(&format!("the last good checkpoint is state, at generation {generation}")), "{error}");
    }
}

/// `mpirun` does not notice a stopped process, so SIGSTOP imitates a rank whose machine has hung.
fn a_silent_rank_is_named_with_the_checkpoint() {
    for rank in [0, 2] {
        let sandbox = Sandbox::new();
        let run = "run --size 300 --rule B34/S34 --engine cpu -g 999999999 --every 24 --log a.csv --checkpoint state";
        let job = sandbox.job(3, run).env_remove(KILL_DELAY).env("GIGALIFE_MPI_TIMEOUT", "4").spawn().unwrap();
        eventually("steps", || std::fs::read_to_string(sandbox.path("a.csv")).ok().filter(|log| log.contains("\n48,")));
        sandbox.signal_rank(rank, "STOP");
        let outcome = ending_of(job);
        let error =
            format!("error: rank {rank} has stopped answering; the last good checkpoint is state, at generation 0");
        assert_eq!((outcome.code, errors(&outcome)), (Some(3), vec![error.as_str()]), "{}", outcome.err);
    }
}
