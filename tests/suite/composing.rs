//! The `--soup-size` and `--place` options.

use gigalife::Topology;
use gigalife_testing::{patterns::pattern, *};

use crate::program::Program;

pub fn all() -> Vec<Trial> {
    trials![
        a_patch_on_the_command_line,
        a_vast_pattern_is_placed_as_a_tree[Need::Program("prlimit")],
        place_composes_a_universe,
        place_refuses_what_it_cannot_do,
    ]
}

fn a_patch_on_the_command_line() {
    let sandbox = Sandbox::new();
    let run = |arguments: &str| sandbox.run(&format!("run {arguments} -g 0 --engine sparse --json"));
    let digest = run("--size 20x9 --soup 0.3 --seed 4").json()["digest"].clone();
    for (grid, rule) in [("", "B3/S23"), ("--size 64", "B3/S23:T64,64"), ("--topology bounded", "B3/S23:P4096,4096")] {
        let result = run(&format!("--soup-size 20x9 --soup 0.3 --seed 4 {grid}")).json();
        assert_eq!((&result["digest"], result["rule"].as_str()), (&digest, Some(rule)));
    }
    run("--soup-size 65x3 --size 64").refused(2, "larger than the grid");
    run("--soup-size 0x3").refused(2, "the soup's size");
    run("--soup-size 2000000000").refused(2, "memory");
    run("--soup-size 8 glider").refused(2, "cannot be used with");
    run("--soup-size 8 --scene soup").refused(2, "cannot be used with");
}

fn a_vast_pattern_is_placed_as_a_tree() {
    let sandbox = Sandbox::new();
    let limited = |arguments: &str| {
        let mut command = sandbox.program("prlimit", "--data=150000000");
        command.arg(env!("CARGO_BIN_EXE_gigalife")).args(format!("run {arguments} --threads 2 --json").split(' '));
        Outcome::from(command.output().unwrap()).json()
    };
    // The gun's top-left corner is at the origin. So placing it at 0,0 after 10^8 generations must give the same cells
    // as running it for that long.
    let [placed, run] = ["--place gosper-gun@0,0,+1e8 -g 0", "gosper-gun -g 1e8"].map(limited);
    assert!(placed["digest"].is_string() && placed["engine"] == "hashlife");
    assert_eq!((&placed["digest"], &placed["bounds"]), (&run["digest"], &run["bounds"]));
    // Gosper's gun has 36 cells, and adds a glider of 5 in every 30 generations.
    let both = limited("block --place gosper-gun@7,9,+3e15 -g 30");
    assert_eq!(both["population"], 4 + 36 + 5 * 100_000_000_000_001u64);
}

fn place_composes_a_universe() {
    let sandbox = Sandbox::new();
    sandbox.write("a@1,2.rle", "#CXRLE Pos=7,7 Gen=40\nx = 3, y = 1, rule = B36/S23:T50,50\n3o!");
    sandbox.write("marked.rle", "x = 3, y = 1, rule = LifeHistory\nABC!");
    let cells = |arguments: &str| {
        let saved = pattern(&sandbox.run(&format!("run {arguments} -g 0 --engine sparse -o -")).ok());
        let rule = format!("{}{}", saved.rule().unwrap(), saved.topology().unwrap_or(Topology::UNBOUNDED));
        (rule, saved.generation(), states_of(&saved))
    };
    let column = |x: i64, y: i64| vec![(x, y, 1), (x, y + 1, 1), (x, y + 2, 1)];
    assert_eq!(cells("--place a@1,2.rle@-3,-4,+1"), ("B36/S23".into(), 0, column(-3, -4)));
    assert_eq!(cells("--place a@1,2.rle@2,1,rcw --size 9 --rule B3/S23"), ("B3/S23:T9,9".into(), 0, column(2, 1)));
    assert_eq!(cells("--place blinker@0,0,flip,+1_000_000_000_001").2, column(0, 0));
    let (rule, generation, both) = cells("a@1,2.rle --place blinker@0,0,swap_xy");
    assert_eq!((rule.as_str(), generation, &both[..3], both.len()), ("B36/S23:T50,50", 40, &column(0, 0)[..], 6));
    assert_eq!(cells("--place marked.rle@0,0").2, [(0, 0, 1), (2, 0, 1)]);
    assert_eq!(sandbox.run("run --place marked.rle@0,0,flip_x --keep-states -g 0 --print").ok(), "CBA\n");
    sandbox.write("wall.rle", "x = 2, y = 1, rule = LifeHistory\nAF!");
    assert_eq!(sandbox.run("run --place wall.rle@0,0 --rule LifeHistory -g 0 --print").ok(), "AF\n");
    assert_eq!(cells("--soup 1 --soup-size 2 --place xs4_33@5,5").2.len(), 8);
    let piped = sandbox.run_with_input("run --place -@1,1 -g 0 --json", b"3o!");
    assert_eq!(piped.json()["bounds"]["x"], 1);
    assert_eq!(sandbox.run("verify --place glider@0,0 --place glider@9,9,flip -g 9 --json").json()["complete"], true);
    sandbox.run("run --place diehard@0,0,+200").refused(0, "adds nothing");
}

fn place_refuses_what_it_cannot_do() {
    let sandbox = Sandbox::new();
    sandbox.write("high.rle", "x = 3, y = 1, rule = B36/S23\n3o!");
    sandbox.write("life.rle", "x = 3, y = 1, rule = B3/S23\n3o!");
    sandbox.write("wire.rle", "x = 1, y = 1, rule = WireWorld\nC!");
    sandbox.run("run glider -g 4 --checkpoint state").ok();
    let cases = [
        ("glider", "PATTERN@X,Y"),
        ("@1,1", "PATTERN@X,Y"),
        ("glider@1", "PATTERN@X,Y"),
        ("glider@1,2,3", "PATTERN@X,Y"),
        ("glider@1,2,+1,rcw", "PATTERN@X,Y"),
        ("glider@1,2,left", "swap_xy_flip"),
        ("glider@1,2,+x", "whole number"),
        ("glidr@1,2", "no built-in"),
        ("none.rle@1,2", "none.rle"),
        ("glider@4000000000000000000,0", "end of the plane"),
        ("gosper-gun@0,0,+1e12 --engine sparse", "too large for the sparse engine"),
        ("gosper-gun@0,0,+1e12 --size 99 --engine cpu", "larger than the grid"),
        ("acorn@0,0,+1e6 --rule B2/S --memory-limit 2M", "memory limit of 2.0 MiB"),
        ("glider@0,0 --topology torus", "--size"),
        ("life.rle@0,0 --place high.rle@9,9", "high.rle at (9, 9): its rule is B36/S23"),
        ("high.rle@0,0 life.rle", "its rule is B36/S23"),
        ("wire.rle@0,0 --rule B3/S23", "no state 3"),
        ("glider@0,0,+1 --rule B03/S23", "out of step"),
        ("life.rle@0,0 --log life.rle", "overwrite"),
        ("block@20,0 state --checkpoint state", "again"),
        ("-@0,0 -", "standard input can be read only once"),
    ];
    for (arguments, cause) in cases {
        sandbox.run(&format!("run --place {arguments}")).refused(2, cause);
    }
    assert_eq!(sandbox.run("run state --place block@20,0 --checkpoint next --json").json()["population"], 9);
}
