//! Compiling a rule and saving a file must stay within the available memory, or fail with a clear error.

use fastrand::Rng;
use gigalife_testing::{files::two_long_rows, *};

use crate::program::Program;

pub fn all() -> Vec<Trial> {
    if cfg!(target_os = "linux") {
        trials![a_table_that_outgrows_memory_is_refused, saves_keep_within_ulimit,]
    } else {
        Vec::new()
    }
}

/// Runs the program with its data segment limited to `megabytes`.
fn run_within(sandbox: &Sandbox, megabytes: u32, arguments: &str) -> Outcome {
    let mut shell = sandbox.program("sh", "-c");
    let script = format!("ulimit -d {} && exec \"$0\" {arguments} --threads 1", megabytes * 1000);
    shell.args([&script, env!("CARGO_BIN_EXE_gigalife")]).output().unwrap().into()
}

fn a_table_that_outgrows_memory_is_refused() {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(1));
    let mut table = "@TABLE\nn_states:24\nneighborhood:Moore\nsymmetries:permute\n".to_owned();
    for _ in 0..600 {
        table += &(0..10).map(|_| format!("{},", rng.u8(1..24))).chain(["\n".into()]).collect::<String>();
    }
    sandbox.write("Wide.rule", table);
    run_within(&sandbox, 150, "run block --rule Wide.rule -g 1").refused(2, "compiling the rule needs");
}

fn saves_keep_within_ulimit() {
    let sandbox = Sandbox::new();
    sandbox.write("rows.rle", two_long_rows("Life", "oo400b", 20_000));
    let digest =
        |arguments: &str| sandbox.run(&format!("run {arguments} -g 0 --engine sparse --json")).json()["digest"].clone();
    for (universe, name) in [
        ("rows.rle", "a.rle"),
        ("rows.rle", "a.lif"),
        ("rows.rle", "a.mc"),
        ("--size 6000", "a.mc"),
        ("--size 70000x256 --rule /2/3 --soup 0.001", "a.pgm.zst"),
        ("--size 4096", "a.png --scale 1"),
    ] {
        run_within(&sandbox, 60, &format!("run {universe} -g 0 --engine sparse -o {name}")).ok();
        assert_eq!(digest(name.trim_end_matches(" --scale 1")), digest(universe), "{universe} as {name}");
    }
}
