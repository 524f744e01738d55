//! How the options of the program affect the reading of a pattern file.

use gigalife::Pattern;
use gigalife_testing::{files::GLIDER, *};

use crate::program::Program;

pub fn all() -> Vec<Trial> {
    trials![
        a_letter_keeps_its_state_under_another_rule,
        a_matrix_may_hold_states,
        a_bitmap_gives_its_size_to_a_grid,
        control_characters_are_shown_escaped,
    ]
}

fn a_letter_keeps_its_state_under_another_rule() {
    // Under a multi-state rule the letter B means state 2, even if `--rule` replaces the file's rule.
    let sandbox = Sandbox::new();
    sandbox.write("brain.rle", "x = 2, y = 1, rule = /2/3\n2B!");
    sandbox.run("run brain.rle --rule Life").refused(2, "no state 2");
}

/// Under WireWorld, a first row of 0, 1, 2 holds valid states, so it is not taken for column labels.
fn a_matrix_may_hold_states() {
    let sandbox = Sandbox::new();
    for text in ["0,1,2\n1,3,0", "012\n130", "[[0, 1, 2], [1, 3, 0]]", ",0,1,2\n0,0,1,2\n1,1,3,0", "0.0 1.0 2.0\n1 3 0"]
    {
        let outcome = sandbox.run_with_input("run - --rule WireWorld -g 0 --print", text.as_bytes());
        assert_eq!(outcome.ok(), ".AB\nAC.\n", "{text:?}");
    }
    for heading in ["row,a,b,c", "\ta\tb\tc", "\"V1\" \"V2\" \"V3\""] {
        let text = format!("{heading}\n0,0,1,0\n1,0,0,1\n2,1,1,1\n");
        let outcome = sandbox.run_with_input("run - --rule WireWorld -g 0 --print", text.as_bytes());
        assert_eq!(outcome.ok(), ".A.\n..A\nAAA\n", "{heading}");
    }
    sandbox.run_with_input("run - --rule WireWorld", b"0,1,2\n0,1,0\n0,0,1").refused(0, "is read as cells");
    sandbox.run_with_input("run - --rule WireWorld", b"0,4,0\n1,1,1").refused(2, "WireWorld has no state 4");
}

fn a_bitmap_gives_its_size_to_a_grid() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pbm", b"P4\n5 4\n\x40\x20\xe0\0");
    sandbox.write("a.csv", "0,1,0,0,0\n0,0,1,0,0\n1,1,1,0,0\n0,0,0,0,0\n");
    for name in ["a.pbm", "a.csv"] {
        for (option, grid) in [("--topology torus", ":T5,4"), ("--topology bounded", ":P5,4"), ("", "")] {
            sandbox.run(&format!("run {name} {option} -g 0 --engine sparse -o out.rle")).ok();
            let saved = Pattern::open(sandbox.path("out.rle")).unwrap();
            assert_eq!(saved.topology().map(|topology| topology.to_string()).unwrap_or_default(), grid);
            let corner = if grid.is_empty() { 0 } else { -2 };
            assert_eq!(set(saved.cells()), GLIDER.map(|(x, y)| (x + corner, y + corner)).into());
        }
    }
}

fn control_characters_are_shown_escaped() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.rle", "x = 1, y = 1, rule = B3/S23:\u{1b}[2J\u{9b}é\no!");
    sandbox.run("run grid.rle").refused(2, r"':\u{1b}[2J\u{9b}é'");
    sandbox.run("run \u{1b}]0;a\u{7}.rle").refused(2, r"\u{1b}]0;a\u{7}.rle: cannot read");
    sandbox.run("run glider \u{1b}[2J.rle").refused(2, r"'\u{1b}[2J.rle'");
}
