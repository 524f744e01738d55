//! Compiling a rule and saving a file must stay within the available memory, or fail with a clear error.

use super::*;

pub fn all() -> Vec<Trial> {
    let mut all: Vec<Trial> =
        trials![a_small_memory_limit_saves_the_same_cells, a_tree_with_too_many_tiles_to_list_is_refused];
    if cfg!(target_os = "linux") {
        all.extend(trials![a_table_that_outgrows_memory_is_refused, saves_keep_within_ulimit]);
    }
    all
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

/// Returns an RLE file with two long rows, 63 apart. An engine stores only those rows, but a writer that held all 64
/// rows at once would need 32 times the memory.
fn two_long_rows(rule: &str, cells: &str, count: usize) -> String {
    format!("#CXRLE Pos=-70,0\nx = 0, y = 0, rule = {rule}\n{0}63${0}!", cells.repeat(count))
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

/// The small memory limit forces the writers to work on parts of rows, and the macrocell writer to forget its nodes.
fn a_small_memory_limit_saves_the_same_cells() {
    let sandbox = Sandbox::new();
    let mut rng = Rng::with_seed(2);
    let noise: String = (0..40_000).map(|_| rng.choice(["A", "B", ".", "C", "9."]).unwrap()).collect();
    for (text, names) in [
        (two_long_rows("/2/4", &noise, 25), &["a.rle", "a.mc"][..]),
        (two_long_rows("Life", "o2bo99b", 9000), &["a.rle", "a.lif", "a.mc", "a.pbm"]),
    ] {
        sandbox.write("in.rle", text);
        let load = |name: &str| Simulation::builder().file(sandbox.path(name)).engine(Engine::Sparse);
        let original = load("in.rle").build().unwrap();
        let limited = load("in.rle").memory_limit(16 << 20).build().unwrap();
        for name in names {
            limited.save(sandbox.path(name)).unwrap();
            assert_eq!(load(name).build().unwrap().census().unwrap(), original.census().unwrap(), "{name}");
        }
    }
}

fn a_tree_with_too_many_tiles_to_list_is_refused() {
    let sandbox = Sandbox::new();
    let tree = (4..=15).fold("[M2]\n*$\n".to_owned(), |text, level| {
        let (child, other) = (level - 3, if level > 6 { level - 3 } else { 0 });
        format!("{text}{level} {child} {other} {other} {other}\n")
    });
    sandbox.write("a.mc", tree);
    let load = || Simulation::builder().file(sandbox.path("a.mc")).engine(Engine::HashLife);
    let limited = load().memory_limit(1 << 20).build().unwrap();
    let error = limited.save(sandbox.path("a.rle")).unwrap_err();
    assert!(error.kind() == ErrorKind::Limit && error.to_string().contains("memory limit"), "{error}");
    limited.save(sandbox.path("b.mc")).unwrap();
    assert_eq!(Pattern::open(sandbox.path("b.mc")).unwrap().population(), 1 << 18);
}
