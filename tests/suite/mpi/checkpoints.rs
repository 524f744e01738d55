//! An MPI job writes the same checkpoints as a single process, whatever its number of ranks.

use std::time::Duration;

use fastrand::Rng;
use gigalife_testing::*;

use super::{Jobs, KILL, MPI, ending_of, errors, results};
use crate::{long_runs::generation_in, program::Program};

#[cfg(unix)]
const SIGUSR1: i32 = libc::SIGUSR1;
/// Other systems have no such signal, and there the test that sends it is ignored.
#[cfg(not(unix))]
const SIGUSR1: i32 = 0;

pub fn all() -> Vec<Trial> {
    trials![
        checkpoints_move_between_any_numbers_of_ranks[Need::Gpu, MPI],
        a_damaged_checkpoint_is_refused_once[MPI],
        ten_kills_lose_nothing[MPI, KILL],
        a_signal_to_any_rank_saves_first[MPI, KILL],
    ]
}

fn checkpoints_move_between_any_numbers_of_ranks() {
    for (universe, file) in [
        ("--size 1001x333", "a.pbm"),
        ("--size 131x77 --topology bounded --rule 345/2/4", "a.pgm"),
        ("--size 131x77 --rule B03/S23", "a.pbm.zst"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("run {universe} --engine cpu -g 25 --checkpoint alone-{file}")).ok();
        sandbox.run_on(3, &format!("run {universe} --engine gpu -g 25 --checkpoint {file}")).ok();
        assert!(sandbox.bytes(file) == sandbox.bytes(&format!("alone-{file}")), "{file}");
        sandbox.run_on(5, &format!("run {file} --engine cpu --until 60 --checkpoint {file}")).ok();
        sandbox.run(&format!("run {file} --engine cpu --until 71 --checkpoint {file}")).ok();
        assert_eq!(
            results(sandbox.run_on(2, &format!("run {file} --engine gpu --until 100 --json"))),
            results(sandbox.run(&format!("run {universe} --engine cpu -g 100 --json")))
        );
    }
}

fn a_damaged_checkpoint_is_refused_once() {
    let sandbox = Sandbox::new();
    sandbox.run("run --size 256 --engine cpu -g 5 --checkpoint a.pbm").ok();
    let whole = sandbox.bytes("a.pbm");
    let mut changed = whole.clone();
    changed[whole.len() - 100] ^= 4;
    for bytes in [&changed[..], &whole[..whole.len() - 100]] {
        sandbox.write("b.pbm", bytes);
        let (alone, split) = (sandbox.run("run b.pbm --engine cpu"), sandbox.run_on(3, "run b.pbm --engine cpu"));
        split.refused(2, "b.pbm");
        assert_eq!(errors(&split), errors(&alone));
    }
}

fn ten_kills_lose_nothing() {
    let (sandbox, mut rng, mut ranks) = (Sandbox::new(), Rng::with_seed(3), 0);
    let (soup, saving) = (
        "--size 301x203 --rule B34/S34",
        "--engine cpu --every 7 --log a.csv --checkpoint state --checkpoint-every 0.01",
    );
    for _ in 0..10 {
        let before = generation_in(&sandbox, "state");
        ranks = rng.choice([2, 3, 4, 5].into_iter().filter(|&other| other != ranks).collect::<Vec<_>>()).unwrap();
        let source = before.map_or(soup, |_| "state");
        let job = sandbox.job(ranks, &format!("run {source} --until 999999999 {saving}")).spawn().unwrap();
        eventually("a new checkpoint", || (generation_in(&sandbox, "state") > before.or(Some(0))).then_some(()));
        std::thread::sleep(Duration::from_micros(rng.u64(..40_000)));
        let victim = rng.usize(..ranks);
        sandbox.signal_rank(victim, "KILL");
        ending_of(job).refused(137, &format!("rank {victim} "));
    }
    let end = generation_in(&sandbox, "state").unwrap() + 100;
    let resumed = sandbox.run_on(16, &format!("run state --until {end} {saving} --json")).json();
    let unbroken = sandbox.run(&format!("run {soup} --engine cpu --until {end} --every 7 --log b.csv --json")).json();
    assert_eq!(resumed["digest"], unbroken["digest"]);
    assert!(sandbox.read("a.csv") == sandbox.read("b.csv"));
}

/// A signal to any one rank must make the job save a checkpoint before it ends. The case with `None` signals `mpirun`,
/// which passes the signal on to every rank.
fn a_signal_to_any_rank_saves_first() {
    for (rank, signal, code) in [(Some(0), "INT", 130), (Some(2), "TERM", 143), (None, "USR1", 128 + SIGUSR1)] {
        let (sandbox, soup) = (Sandbox::new(), "--size 301x203 --rule B34/S34 --engine cpu --json");
        let job = sandbox.job(3, &format!("run {soup} -g 999999999 --checkpoint state")).spawn().unwrap();
        eventually("the first checkpoint", || generation_in(&sandbox, "state"));
        match rank {
            Some(rank) => sandbox.signal_rank(rank, signal),
            None => sandbox.signal(job.id(), signal),
        }
        let outcome = ending_of(job);
        outcome.refused(code, "interrupted");
        let unbroken = sandbox.run(&format!("run {soup} -g {}", outcome.json()["generation"])).json();
        let saved = sandbox.run("run state -g 0 --engine cpu --json").json();
        assert_eq!([&saved["generation"], &saved["digest"]], [&unbroken["generation"], &unbroken["digest"]]);
    }
}
