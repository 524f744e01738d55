//! Files whose cells have more than two states.

use gigalife::{Builder, Engine, Pattern, Rule, Simulation};
use gigalife_testing::{random_rules::rule, *};

use crate::program::Program;

pub fn all() -> Vec<Trial> {
    trials![
        the_rule_option_decides_which_states_exist,
        a_two_state_output_is_refused_before_the_run,
        printed_states_are_letters,
        the_rule_option_replaces_an_unknown_mcell_game,
        checkpoints_have_the_lowest_version_that_holds_them,
        marks_are_kept_when_asked_for_or_needed,
        every_format_with_states_keeps_marks,
        logged_populations_leave_out_marks,
        a_cycle_is_one_of_states,
    ]
}

fn the_rule_option_decides_which_states_exist() {
    let sandbox = Sandbox::new();
    for header in ["", ", rule = Life", ", rule = /2/3", ", rule = Unheard-of", ", rule = JvN29"] {
        sandbox.write("a.rle", format!("x = 3, y = 1{header}\nABC!"));
        assert_eq!(sandbox.run("run a.rle --rule WireWorld -g 0 --print").ok(), "ABC\n", "{header}");
        sandbox.run("run a.rle --rule 3/2/3").refused(2, "line 2, column 3: the rule 3/2/3 has no state 3");
    }
}

fn a_two_state_output_is_refused_before_the_run() {
    let sandbox = Sandbox::new();
    sandbox.run("run --rule /2/3 --size 8 --engine cpu -g 2^60 -o a.pbm").refused(2, "use .rle, .mc or .pgm");
}

fn printed_states_are_letters() {
    let sandbox = Sandbox::new();
    let printed = |rle: &str| sandbox.run_with_input("run - -g 0 --print", rle.as_bytes()).ok();
    assert_eq!(printed("x = 0, y = 0, rule = /2/25\nA.X$.B!"), "A.X\n.B.\n");
    assert_eq!(printed("x = 0, y = 0, rule = /2/26\nA.pA$.B!"), " A .pA\n . B .\n");
}

fn the_rule_option_replaces_an_unknown_mcell_game() {
    let unknown = b"#MCell\n#GAME Margolus\n#RULE MS,D0\n#L 3A";
    assert_eq!(Sandbox::new().run_with_input("run - --rule Life -g 0 --print", unknown).ok(), "***\n");
}

fn checkpoints_have_the_lowest_version_that_holds_them() {
    let sandbox = Sandbox::new();
    sandbox.write("plane.rle", "x = 4, y = 2, rule = /2/3\n.2A$A2BA!");
    for (index, (universe, start, seal)) in [
        ("--size 40 --rule HighLife --engine cpu", "P4", "format 1 digest"),
        ("--size 40 --rule 345/2/4 --engine cpu", "P5", "format 2 digest"),
        ("--size 40 --rule R2,C0,M1,S6..11,B7..9,NM --engine cpu", "P5", "format 2 digest"),
        ("--size 40 --rule LifeHistory --keep-states --engine cpu", "P5", "format 2 digest"),
        ("plane.rle --engine sparse", "#CXRLE", "format 2 digest"),
        ("plane.rle --engine hashlife", "[M2]", "format 2 tree"),
    ]
    .into_iter()
    .enumerate()
    {
        sandbox.run(&format!("run {universe} -g 7 --checkpoint {index}")).ok();
        let text = String::from_utf8_lossy(&std::fs::read(sandbox.path(&index.to_string())).unwrap()).into_owned();
        assert!(text.starts_with(start) && text.contains(seal), "{universe}");
        let resumed = sandbox.run(&format!("run {index} --until 20 --engine sparse --checkpoint {index} -o a.pgm"));
        assert!(resumed.code == Some(0) && !resumed.err.contains("kept as"), "{}", resumed.err);
        sandbox.run(&format!("run {universe} -g 20 -o b.pgm")).ok();
        assert!(std::fs::read(sandbox.path("a.pgm")).unwrap() == std::fs::read(sandbox.path("b.pgm")).unwrap());
    }
    let soup = |text: &str| Simulation::builder().torus(70, 9).soup(0.4, 3).rule(rule(text)).engine(Engine::Cpu);
    assert_eq!(soup("345/2/4").build().unwrap().summary().unwrap(), soup("Life").build().unwrap().summary().unwrap());
}

fn marks_are_kept_when_asked_for_or_needed() {
    let sandbox = Sandbox::new();
    sandbox.write("marks.rle", "x = 4, y = 1, rule = LifeHistory\nABCD!");
    sandbox.write("wall.rle", "x = 6, y = 1, rule = LifeHistory\nABCD.F!");
    sandbox.write("plain.rle", "x = 3, y = 1, rule = B3/S23\nobo!");
    for (option, rule) in [("", "B3/S23"), ("-o a.cells", "B3/S23"), ("--keep-states", "LifeHistory")] {
        let outcome = sandbox.run(&format!("run marks.rle -g 0 --json {option}"));
        assert_eq!(outcome.json()["rule"], rule);
        assert_eq!(outcome.err.contains("marks are left out"), rule == "B3/S23", "{option}");
    }
    for (arguments, rule, cells) in [
        ("run marks.rle -g 0 -o -", "LifeHistory", "ABCD!"),
        ("run marks.rle --rule LifeSuper -g 0 -o -", "LifeSuper", "ABCD!"),
        ("run marks.rle --rule B3/S23 -g 0 -o -", "B3/S23", "obo!"),
        ("run marks.rle --keep-states --rule HighLife -g 0 -o -", "B36/S23", "obo!"),
        ("run wall.rle -g 0 -o -", "LifeHistory", "ABCD.F!"),
        ("run wall.rle --rule B36/S23History -g 0 -o -", "B36/S23History", "ABCD.F!"),
        ("run wall.rle --rule Life -g 0 -o -", "B3/S23", "obo!"),
        ("run plain.rle --rule LifeHistory -g 0 -o -", "LifeHistory", "A.A!"),
        ("convert marks.rle -", "LifeHistory", "ABCD!"),
    ] {
        let outcome = sandbox.run(arguments);
        assert_eq!(outcome.err.contains("state 6"), arguments.contains("wall.rle --rule Life "), "{arguments}");
        assert!(!outcome.err.contains("marks are left out"), "{arguments}");
        let out = outcome.ok();
        assert!(out.ends_with(&format!("rule = {rule}\n{cells}\n")), "{arguments}: {out}");
    }
    let wall = Pattern::open(sandbox.path("wall.rle")).unwrap();
    assert_eq!((wall.population(), wall.bounds(), wall.states().count()), (2, Some(rect(0, 0, 3, 1)), 5));
    assert_eq!(set(wall.cells()), [(0, 0), (2, 0)].into());
    let states = |builder: Builder| states_of(&builder.build().unwrap().to_pattern().unwrap());
    assert_eq!(states(Simulation::builder().pattern(wall).rule(Rule::life())), [(0, 0, 1), (2, 0, 1)]);
    assert_eq!(states(Simulation::builder().file(sandbox.path("marks.rle")).keep_states(true)).len(), 4);
    assert_eq!(states(Simulation::builder().file(sandbox.path("marks.rle")).rule(rule("LifeSuper"))).len(), 4);
}

/// Loading with `--keep-states`, which keeps LifeHistory's trails and marks, must not change the population, bounds or
/// digest of the result.
fn every_format_with_states_keeps_marks() {
    let sandbox = Sandbox::new();
    sandbox.write("in.rle", "x = 6, y = 3, rule = LifeHistory\n.A2.BC$2.A.D$3A.E!");
    let plain = sandbox.run("run in.rle -g 3 --json").json();
    for name in ["a.rle", "a.rle.gz", "a.mc", "a.pgm", "a.npy", "a.png"] {
        let marked = sandbox.run(&format!("run in.rle -g 3 --keep-states --json -o {name}")).json();
        assert!(["population", "bounds", "digest"].iter().all(|&field| marked[field] == plain[field]), "{name}");
        // The expected cells are those that bgolly gives for the same file.
        let read = sandbox.run(&format!("run {name} --rule LifeHistory --keep-states -g 0 -o -")).ok();
        assert!(read.ends_with("\n.B2.BD$B.2BD$2BABD$.B!\n"), "{name}: {read}");
    }
}

fn logged_populations_leave_out_marks() {
    let sandbox = Sandbox::new();
    sandbox.write("r.rle", "x = 3, y = 3, rule = LifeHistory\n.2A$2A$.A!");
    sandbox.run("run r.rle -g 50 --every 7 --log plain.csv").ok();
    sandbox.run("run r.rle -g 50 --every 7 --log marked.csv --keep-states -o end.rle").ok();
    assert_eq!(sandbox.read("marked.csv"), sandbox.read("plain.csv"));
    assert!(sandbox.read("plain.csv").lines().count() > 7 && sandbox.read("end.rle").contains("LifeHistory"));
}

/// A WireWorld electron circles a ring of eight cells. No cell is born or dies, so only states show the period.
fn a_cycle_is_one_of_states() {
    let sandbox = Sandbox::new();
    sandbox.write("ring.rle", "x = 5, y = 3, rule = WireWorld\n.BAC$C3.C$.3C!");
    for engine in ["reference", "sparse", "hashlife", "cpu --size 70x70"] {
        let result = sandbox.run(&format!("run ring.rle --until-stable --json --engine {engine}")).json();
        assert_eq!(
            (result["period"].as_u64(), result["stable_from"].as_u64()),
            (Some(8), Some(0)),
            "{engine}: {result}"
        );
    }
}
