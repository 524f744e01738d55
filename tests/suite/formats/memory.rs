//! Compiling a rule and saving a file keep within the memory that there is, or say that they cannot.

use super::*;

pub fn all() -> Vec<Trial> {
    if cfg!(target_os = "linux") { trials![a_table_that_outgrows_memory_is_refused] } else { Vec::new() }
}

/// Runs the program with so many megabytes for its data.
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
