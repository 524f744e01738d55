//! Long runs of the program: `--until-stable`, checkpoints, signals and failed writes.

use std::time::Duration;

use fastrand::Rng;
use gigalife::Pattern;
use gigalife_testing::*;

use crate::program::Program;

pub fn all() -> Vec<Trial> {
    trials![
        the_glider_has_period_40[Need::Gpu],
        marks_do_not_change_a_cycle,
        until_stable_reports_nothing_past_the_cycle,
        until_stable_keeps_a_limited_backlog,
        until_stable_at_the_limits,
        twenty_kills_lose_nothing,
        signals_stop_and_save[Need::Program("kill")],
        a_finished_run_can_be_extended,
        a_repeated_command_keeps_the_old_checkpoint,
        a_result_too_large_for_its_format_is_kept,
        damaged_checkpoints_are_refused,
        the_memory_limit_saves_first,
        a_log_that_failed_is_resumed_with_no_gap[Need::Gpu, Need::Program("sh")],
        a_failed_write_leaves_the_last_good_file[Need::Program("sh")],
        a_failed_checkpoint_names_the_last_good_one[Need::Program("sh")],
    ]
}

fn the_glider_has_period_40() {
    let result = Sandbox::new().run("run glider --size 10 --until-stable --engine gpu --json").json();
    assert_eq!([&result["period"], &result["stable_from"], &result["generation"]], [40, 0, 40]);
}

fn marks_do_not_change_a_cycle() {
    let sandbox = Sandbox::new();
    for (universe, cycle) in [("glider --size 20 --engine cpu", [80, 0]), ("diehard --engine hashlife", [1, 130])] {
        let result = sandbox.run(&format!("run {universe} --rule LifeHistory --until-stable -o a.rle --json")).json();
        assert_eq!([&result["period"], &result["stable_from"]], cycle);
        sandbox.run(&format!("run {universe} --rule LifeHistory -g {} -o b.rle", cycle[0] + cycle[1])).ok();
        assert!(sandbox.read("a.rle").contains("B$") && sandbox.read("a.rle") == sandbox.read("b.rle"));
    }
}

fn until_stable_reports_nothing_past_the_cycle() {
    let sandbox = Sandbox::new();
    let result = sandbox.run("run diehard --until-stable --every 10 --log a.csv --json").json();
    assert_eq!([&result["period"], &result["stable_from"], &result["generation"]], [1, 130, 131]);
    sandbox.run("run diehard -g 131 --every 10 --log b.csv").ok();
    assert_eq!(sandbox.read("a.csv"), sandbox.read("b.csv"));
    sandbox.run("run diehard --until-stable --every 10 --log c.csv --checkpoint state --checkpoint-every 0").ok();
    assert_eq!(sandbox.read("c.csv"), sandbox.read("b.csv"));
    let capped = sandbox.run("run glider --until-stable -g 500 --json").json();
    assert!(capped["period"].is_null() && capped["stable_from"].is_null() && capped["generation"] == 500);
}

/// With `--until-stable`, frames are held in memory until it is known that they come before the first repeat. This run
/// makes more than may be held, which forces early checks for a cycle, and the GIF must be unaffected.
fn until_stable_keeps_a_limited_backlog() {
    let sandbox = Sandbox::new();
    let run = "run --soup-size 2048 --rule B34/S34 --engine sparse -g 200 --every 2 --scale 0.05";
    sandbox.run(&format!("{run} -o a.gif --until-stable")).ok();
    sandbox.run(&format!("{run} -o b.gif")).ok();
    assert!(std::fs::read(sandbox.path("a.gif")).unwrap() == std::fs::read(sandbox.path("b.gif")).unwrap());
}

fn until_stable_at_the_limits() {
    let sandbox = Sandbox::new();
    for (generation, options) in [(u64::MAX, ""), (u64::MAX, "--every 1"), (u64::MAX - 5, "-g 5")] {
        sandbox.write("a.rle", format!("#CXRLE Gen={generation}\nx = 3, y = 1\n3o!"));
        sandbox.run(&format!("run a.rle --until-stable {options}")).refused(2, "2^64");
    }
    // The glider reaches the end of the coordinate range soon after generation 380. The search for a cycle steps a
    // little past the limit given by `-g`, and overflowing there must not make the run fail.
    sandbox.write("a.rle", "#CXRLE Pos=3999999999999999900,0\nx = 3, y = 3\nbo$2bo$3o!");
    assert!(sandbox.run("run a.rle --until-stable -g 380").ok().contains("not yet repeating"));
}

pub fn generation_in(sandbox: &Sandbox, name: &str) -> Option<u64> {
    sandbox
        .path(name)
        .exists()
        .then(|| Pattern::open(sandbox.path(name)).expect("a checkpoint is always whole").generation())
}

fn twenty_kills_lose_nothing() {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(2));
    let (soup, saving) =
        ("--size 300x200 --rule B34/S34", "--every 7 --log a.csv --checkpoint state --checkpoint-every 0.01");
    for round in 0..20 {
        let before = generation_in(&sandbox, "state");
        let (source, engine) = (before.map_or(soup, |_| "state"), ["cpu", "sparse", "reference"][round % 3]);
        let mut child =
            sandbox.command(&format!("run {source} --engine {engine} --until 999999999 {saving}")).spawn().unwrap();
        if round % 2 == 0 {
            eventually("a new checkpoint", || (generation_in(&sandbox, "state") > before).then_some(()));
        }
        std::thread::sleep(Duration::from_micros(rng.u64(..40_000)));
        child.kill().unwrap();
        assert!(!child.wait().unwrap().success());
    }
    let end = generation_in(&sandbox, "state").unwrap() + 100;
    let resumed = sandbox.run(&format!("run state --engine cpu --until {end} {saving} --json")).json();
    let unbroken = sandbox.run(&format!("run {soup} --engine cpu --until {end} --every 7 --log b.csv --json")).json();
    assert_eq!(resumed["digest"], unbroken["digest"]);
    assert!(sandbox.read("a.csv") == sandbox.read("b.csv"));
}

fn signals_stop_and_save() {
    for (signal, code) in [("INT", 130), ("TERM", 143), ("USR1", if cfg!(target_os = "linux") { 138 } else { 158 })] {
        let sandbox = Sandbox::new();
        let child = sandbox
            .command("run gosper-gun --engine sparse -g 999999999999 --checkpoint state -o out.mc --json")
            .spawn()
            .unwrap();
        eventually("the first checkpoint", || generation_in(&sandbox, "state"));
        assert!(sandbox.program("kill", &format!("-{signal} {}", child.id())).status().unwrap().success());
        let outcome = Outcome::from(child.wait_with_output().unwrap());
        outcome.refused(code, "interrupted");
        let unbroken = sandbox.run(&format!("run gosper-gun -g {} --json", outcome.json()["generation"])).json();
        for name in ["state", "out.mc"] {
            assert_eq!(sandbox.run(&format!("run {name} -g 0 --json")).json()["digest"], unbroken["digest"]);
        }
    }
}

fn a_finished_run_can_be_extended() {
    let sandbox = Sandbox::new();
    sandbox.run("run acorn --rule B03/S23 -g 25 --every 10 --log a.csv --checkpoint state").ok();
    let resumed = sandbox.run("run state --until 44 --every 10 --log a.csv --json").json();
    let unbroken = sandbox.run("run acorn --rule B03/S23 -g 44 --every 10 --log b.csv --json").json();
    assert_eq!((&resumed["digest"], sandbox.read("a.csv")), (&unbroken["digest"], sandbox.read("b.csv")));
}

fn a_repeated_command_keeps_the_old_checkpoint() {
    let sandbox = Sandbox::new();
    sandbox.run("run acorn -g 50 --log a.csv --checkpoint state").ok();
    sandbox.run("run acorn -g 1 --log a.csv --checkpoint state").refused(0, "state.old");
    assert!(generation_in(&sandbox, "state.old") == Some(50) && sandbox.read("a.csv.old").contains("\n50,"));
}

fn a_result_too_large_for_its_format_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "3o$o$bo5$11bo$12bo$10b3o!");
    sandbox.run("run a.rle --engine sparse -g 280000 -o b.cells").refused(2, "b.cells.rle");
    assert_eq!(generation_in(&sandbox, "b.cells.rle"), Some(280_000));
}

/// A checkpoint that is truncated or has a flipped bit must either be refused or still hold the same universe.
fn damaged_checkpoints_are_refused() {
    let sandbox = Sandbox::new();
    for universe in ["acorn --engine sparse", "--size 24x16 --engine cpu"] {
        sandbox.run(&format!("run {universe} -g 77 --checkpoint state")).ok();
        let whole = std::fs::read(sandbox.path("state")).unwrap();
        let read = |bytes: &[u8]| {
            Pattern::read(bytes).ok().map(|pattern| {
                (set(pattern.cells()), pattern.generation(), pattern.rule().unwrap_or_default(), pattern.topology())
            })
        };
        let original = read(&whole).unwrap();
        for at in 0..whole.len() {
            assert!(
                at == whole.len() - 1 && universe.starts_with("acorn") || read(&whole[..at]).is_none(),
                "cut at {at}"
            );
            for bit in [1, 4, 32] {
                let mut changed = whole.clone();
                changed[at] ^= bit;
                assert!(
                    read(&changed).is_none_or(|found| found == original),
                    "byte {at} of {}",
                    String::from_utf8_lossy(&changed)
                );
            }
        }
        sandbox.write("cut", &whole[..whole.len() - 5]);
        sandbox.run("run cut").refused(2, "cut off or damaged");
    }
}

fn the_memory_limit_saves_first() {
    let sandbox = Sandbox::new();
    let outcome = sandbox.run("run r-pentomino --rule B12/S1 -g 99999 --memory-limit 1M -o a.rle --json");
    outcome.refused(2, "memory limit of 1.0 MiB");
    assert_eq!(sandbox.run("run a.rle -g 0 --json").json()["digest"], outcome.json()["digest"]);
}

fn a_failed_write_leaves_the_last_good_file() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "o!");
    let script = format!(
        "trap '' XFSZ; ulimit -f 4; exec '{}' run --size 900 --engine cpu -g 1 -o a.rle",
        env!("CARGO_BIN_EXE_gigalife")
    );
    Outcome::from(sandbox.program("sh", "-c").arg(script).output().unwrap()).refused(3, "a.rle: cannot write");
    assert_eq!((sandbox.read("a.rle").as_str(), std::fs::read_dir(sandbox.path("")).unwrap().count()), ("o!", 1));
}

/// The acorn grows until its checkpoint exceeds the limit on file size.
fn a_failed_checkpoint_names_the_last_good_one() {
    // The three cases fail at a periodic checkpoint, at the final checkpoint when the output file fails too, and at the
    // first checkpoint of a resumed run.
    for (run, generations) in [
        ("acorn -g 5000 --every 10 --checkpoint-every 0", 1..5000),
        ("acorn -g 5000 -o out.rle", 0..1),
        ("state -g 10", 4000..4001),
    ] {
        let sandbox = Sandbox::new();
        if run.starts_with("state") {
            sandbox.run("run acorn -g 4000 --checkpoint state").ok();
        }
        let program = env!("CARGO_BIN_EXE_gigalife");
        let script = format!("trap '' XFSZ; ulimit -f 2; exec '{program}' run {run} --checkpoint state");
        let outcome = Outcome::from(sandbox.program("sh", "-c").arg(script).output().unwrap());
        let generation = generation_in(&sandbox, "state").unwrap();
        assert!(generations.contains(&generation), "{run}: {generation}");
        outcome.refused(3, "state: cannot write");
        let named = format!("checkpoint is state at generation {generation}\n");
        assert!(outcome.err.replace(',', "").contains(&named), "{}", outcome.err);
    }
}

fn a_log_that_failed_is_resumed_with_no_gap() {
    let sandbox = Sandbox::new();
    let options = "--until 3000 --every 1 --engine gpu --log a.csv --checkpoint a.pbm";
    let script =
        format!("trap '' XFSZ; ulimit -f 8; exec '{}' run --size 64 {options}", env!("CARGO_BIN_EXE_gigalife"));
    Outcome::from(sandbox.program("sh", "-c").arg(script).output().unwrap()).refused(3, "stopped at generation");
    sandbox.run(&format!("run a.pbm {options}")).ok();
    sandbox.run("run --size 64 --until 3000 --every 1 --engine cpu --log b.csv").ok();
    assert_eq!(sandbox.read("a.csv"), sandbox.read("b.csv"));
}
