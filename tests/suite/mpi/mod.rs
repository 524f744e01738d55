//! Tests of `--mpi` under Open MPI, over this machine's shared memory and loopback interface.

mod checkpoints;
mod commands;
mod failures;
mod remote;
mod stepping;

use std::process::{Child, Command};

use gigalife_testing::*;
use serde_json::Value;

const MPI: Need = Need::Mpi { is_built: cfg!(feature = "mpi") };
const KILL: Need = Need::Program("kill");

/// Options for `mpirun`. The timeout ends a job that hangs.
const OPTIONS: &str = "--allow-run-as-root --oversubscribe --bind-to none --mca oob_tcp_if_include lo \
                       --mca btl_tcp_if_include lo --mca pml ob1 --mca plm isolated --timeout 300";

/// The shell script that starts each rank. It writes the rank's process id to a file. If `FAULTY_RANK` is set, only
/// that rank keeps `GIGALIFE_INJECT`, the variable that simulates a failure.
const WRAPPER: &str = r#"echo $$ > "rank$OMPI_COMM_WORLD_RANK"
[ "${FAULTY_RANK:-$OMPI_COMM_WORLD_RANK}" = "$OMPI_COMM_WORLD_RANK" ] || unset GIGALIFE_INJECT
exec "$@""#;

/// The variable for the seconds that `mpirun` waits before SIGTERM, and again before SIGKILL, when it ends a job.
const KILL_DELAY: &str = "OMPI_MCA_odls_base_sigkill_timeout";

pub fn all() -> Vec<Trial> {
    [checkpoints::all(), commands::all(), failures::all(), remote::all(), stepping::all()]
        .into_iter()
        .flatten()
        .collect()
}

trait Jobs {
    fn job(&self, ranks: usize, arguments: &str) -> Command;
    fn run_on(&self, ranks: usize, arguments: &str) -> Outcome;
    /// Sends a signal to a rank, which must already have written its process id.
    fn signal_rank(&self, rank: usize, signal: &str);
    fn signal(&self, process: u32, signal: &str);
}

impl Jobs for Sandbox {
    fn job(&self, ranks: usize, arguments: &str) -> Command {
        let mut command = self.program("mpirun", &format!("{OPTIONS} -n {ranks} sh -c"));
        command.args([WRAPPER, "sh", env!("CARGO_BIN_EXE_gigalife")]).args(arguments.split_whitespace()).arg("--mpi");
        // Give each job its own temporary folder. Open MPI jobs that start together would race to create a shared one.
        command.env("OMPI_MCA_orte_tmpdir_base", self.path("")).env("OMPI_MCA_btl", "self,vader");
        // Without this, `mpirun` sleeps for two seconds whenever a rank fails.
        command.env(KILL_DELAY, "0");
        // Every rank compiles its own shaders and runs them only briefly, so a software driver's optimiser is not worth
        // its time.
        command.env("GALLIVM_PERF", "nopt");
        command
    }

    fn run_on(&self, ranks: usize, arguments: &str) -> Outcome {
        outcome_of(&mut self.job(ranks, arguments))
    }

    fn signal_rank(&self, rank: usize, signal: &str) {
        self.signal(self.read(&format!("rank{rank}")).trim().parse().unwrap(), signal);
    }

    fn signal(&self, process: u32, signal: &str) {
        assert!(self.program("kill", &format!("-{signal} {process}")).status().unwrap().success());
    }
}

fn outcome_of(command: &mut Command) -> Outcome {
    command.output().unwrap().into()
}

fn ending_of(job: Child) -> Outcome {
    job.wait_with_output().unwrap().into()
}

/// Parses every line of `--json` output, and removes the fields that depend on how the run was made.
#[track_caller]
fn results(outcome: Outcome) -> Vec<Value> {
    let line = |line: &str| {
        let mut fields: serde_json::Map<String, Value> = serde_json::from_str(line).unwrap();
        fields.retain(|name, _| !["engine", "adapter", "seconds", "ranks", "stats"].contains(&name.as_str()));
        Value::Object(fields)
    };
    let lines: Vec<Value> = outcome.ok().lines().map(line).collect();
    assert!(!lines.is_empty());
    lines
}

/// Returns gigalife's error lines, without the messages that `mpirun` adds.
fn errors(outcome: &Outcome) -> Vec<&str> {
    outcome.err.lines().filter(|line| line.starts_with("error:")).collect()
}
