use super::*;
use crate::rule::general::Compiled;

fn table(states: u16, neighbourhood: &str, symmetry: &str, rows: &str) -> String {
    format!("@RULE Test\n@TABLE\nn_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:{symmetry}\n{rows}\n")
}

fn general(text: &str) -> &'static General {
    Rule::from_rule_file("Test", text, None).unwrap().general().unwrap()
}

const TREE: &str = "@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n1 0 1\n2 0 0\n3 1 1\n4 2 2\n5 3 3\n";

#[test]
fn mistakes_are_named_with_their_line() {
    let line = |rows: &str| table(3, "oneDimensional", "none", rows);
    let all: String = (0..256).map(|state| format!("{state},")).collect();
    let wide = |row: &str| {
        table(256, "Moore", "permute", &format!("var a={{{all}}}\nvar b={{a}}\nvar c={{a}}\nvar d={{a}}\n{row}"))
    };
    let cases = [
        (table(1, "Moore", "none", ""), 3, "from 2 to 256"),
        (table(3, "Margolus", "none", ""), 4, "'Margolus'"),
        (table(3, "hexagonal", "rotate4", ""), 5, "rotate6reflect"),
        ("@TABLE\nn_states:3\n0,1".into(), 1, "neighborhood"),
        (line("0,1,2"), 6, "4 entries"),
        (line("\n0,1,3,1"), 7, "'3'"),
        (line("0,1,x,1"), 6, "'x'"),
        (line("0,{1,2},1"), 6, "'{1'"),
        (line("var a={}"), 6, "name and states"),
        (line("var a={1,2}\n1,1,1,a"), 7, "not among"),
        (line("0101\nsymmetries:reflect"), 7, "before"),
        (line("0101\n0002"), 7, "empty space"),
        (wide("1,a,a,b,b,c,c,d,d,2"), 10, "combinations"),
        (wide("1,a,a,b,b,0,0,0,0,2"), 10, "too complex"),
        (TREE.replace("=4", "=6"), 3, "4 or 8"),
        (TREE.replace("=5", "=4000000000"), 4, "5 nodes"),
        (TREE.replace("1 0 1", "1 0 2"), 5, "'2'"),
        (TREE.replace("3 1 1", "3 1 0"), 7, "level 2"),
        (TREE.replace("3 1 1", "3 1"), 7, "2 numbers"),
        (TREE.replace("5 3 3", "4 2 2"), 9, "level 5"),
        (TREE.replace("1 0 1", "1 1 1"), 9, "empty space"),
    ];
    for (text, line, cause) in cases {
        let error = Rule::from_rule_file("Test", &text, None).unwrap_err();
        assert!(error.to_string().contains(cause), "{cause}: {error}");
        assert_eq!(error.line_and_column(), Some((line, 1)), "{error}");
    }
}

#[test]
fn colours_and_names_are_read_or_borrowed() {
    let plain = table(4, "Moore", "none", "");
    assert_eq!(general(&plain).definition.colours, [[48; 3], [255, 0, 0], [255, 128, 0], [255, 255, 0]]);
    let looks = "@COLORS\n0 1 2 3 dark\n10 0 0 30 0 200\n3 7 7 7\n9 1 1 1\nwords\n@NAMES\n2 a wire\n9 none\n";
    let borrowed = Rule::from_rule_file("Test", &plain, Some(looks)).unwrap().general().unwrap();
    for general in [general(&format!("{plain}{looks}")), borrowed] {
        assert_eq!(general.definition.colours, [[1, 2, 3], [10, 0, 0], [20, 0, 100], [7; 3]]);
        assert_eq!(general.definition.state_names, ["", "", "a wire", ""]);
    }
    assert!(general(borrowed.definition.source.as_ref().unwrap()) == borrowed);
}

#[test]
fn a_table_is_gated_only_if_one_bit_of_each_neighbour_decides() {
    let is_gated = |rows: &str| {
        let text = table(3, "oneDimensional", "reflect", &format!("var a={{0,1,2}}\nvar q={{0,2}}\n{rows}"));
        matches!(general(&text).compiled().unwrap(), Compiled::Gated(_))
    };
    assert!(is_gated(""));
    assert!(is_gated("0,1,a,1\n2,1,a,0\n1,1,q,2"));
    assert!(!is_gated("0,1,0,1"), "all three states differ as neighbours");
    assert!(!is_gated("0,1,1,1\n0,1,q,2"), "a state has three outcomes");
    assert!(!is_gated("0,1,1,1\n2,1,q,1"), "two unseen states count differently");
}

/// The test tries all 4⁵ von Neumann neighbourhoods, under a table whose rows overlap, so that their order matters.
#[test]
fn diagrams_agree_with_their_rows_everywhere() {
    let rows = "var b={3,1,2}\nvar a={2,0,1}\nvar c={0,3}\n1,a,b,a,c,b\na,b,c,1,b,a\n3,a,b,c,2,a\nb,a,a,c,c,c";
    for symmetry in ["none", "rotate4", "rotate4reflect", "reflect_horizontal", "permute"] {
        let general = general(&table(4, "vonNeumann", symmetry, rows));
        let Compiled::Diagram(diagram) = general.compiled().unwrap() else { panic!("{symmetry}") };
        for cells in 0..1 << 10 {
            let place = |dx, dy| diagram.offsets.iter().position(|&at| at == (dx, dy));
            let state_at = |dx, dy| place(dx, dy).map_or(0, |at| (cells >> (2 * at) & 3) as u8);
            assert_eq!(diagram.next_state(state_at), general.next_state(state_at), "{symmetry} {cells}");
        }
    }
}

#[test]
fn a_table_for_wireworld_takes_few_gates() {
    let variables: String = (1..=8).map(|n| format!("var a{n}={{0,1,2,3}}\nvar q{n}={{0,2,3}}\n")).collect();
    let rows = "3,1,a2,q3,q4,q5,q6,q7,q8,1\n1,a1,a2,a3,a4,a5,a6,a7,a8,2\n2,a1,a2,a3,a4,a5,a6,a7,a8,3";
    let general = general(&table(4, "Moore", "permute", &(variables + rows)));
    let Compiled::Gated(gated) = general.compiled().unwrap() else { panic!("it is not gated") };
    assert_eq!(gated.inner.to_string(), "B12/S");
    assert!(gated.seen.gates.len() + gated.next.gates.len() <= 6);
}
