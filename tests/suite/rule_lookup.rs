//! How rule files are found, and how they travel with a pattern.

use gigalife::{Pattern, Rule, Simulation};
use gigalife_testing::{
    random_rules::{ONE_CELL, drift},
    *,
};

use crate::program::Program;

pub fn all() -> Vec<Trial> {
    trials![
        the_nearest_file_wins,
        no_file_takes_the_place_of_a_built_in_rule,
        a_file_of_colours_is_passed_over,
        a_name_may_start_like_a_rule_string,
        saved_files_carry_their_rule,
        a_seal_holds_however_the_rule_file_is_laid_out,
        a_sealed_file_keeps_its_built_in_rule,
    ]
}

fn after_a_step(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.run(&format!("run {arguments} --engine reference -g 1 --print")).ok().trim().to_owned()
}

fn the_nearest_file_wins() {
    let sandbox = with_folders(&["patterns", "first", "second"]);
    let paths = "--rule-path first --rule-path second";
    sandbox.write("patterns/a.rle", ONE_CELL);
    sandbox.run("run patterns/a.rle").refused(2, "line 1, column 22: cannot use the rule 'Drift'");
    sandbox.run("run patterns/a.rle --rule-path third").refused(2, "no such folder");
    for (folder, state, letter) in [("second", 2, "B"), ("first", 3, "C"), ("patterns", 4, "D")] {
        sandbox.write(&format!("{folder}/Drift.rule"), drift("Drift", state));
        assert_eq!(after_a_step(&sandbox, &format!("patterns/a.rle {paths}")), letter);
        assert_eq!(after_a_step(&sandbox, &format!("patterns/a.rle {paths} --rule Drift")), letter);
    }
    // The rule inside this pattern file has a state that the rule files on disk lack.
    sandbox.write("patterns/b.rle", format!("x = 3, y = 1, rule = Drift\nA.E!\nprose\n{}", drift("Drift", 5)));
    assert_eq!(after_a_step(&sandbox, &format!("patterns/b.rle {paths}")), "E.E");
    assert_eq!(after_a_step(&sandbox, "patterns/a.rle --rule second/Drift.rule:P3,1"), ".B.");

    sandbox.write("a.rle", ONE_CELL);
    assert!(sandbox.run("convert a.rle - --rule-path first").ok().ends_with(&drift("Drift", 3)));
    let built = Simulation::builder().file(sandbox.path("a.rle")).rule_path(sandbox.path("first")).build().unwrap();
    assert_eq!(built.rule(), Rule::open(sandbox.path("first/Drift.rule")).unwrap());
    assert_eq!(Pattern::open(sandbox.path("patterns/a.rle")).unwrap().rule().unwrap().states(), 5);
}

fn no_file_takes_the_place_of_a_built_in_rule() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "x = 3, y = 1, rule = WireWorld\nA.C!");
    sandbox.write("WireWorld.rule", drift("WireWorld", 3));
    for arguments in ["run a.rle", "run a.rle --rule WireWorld", "convert a.rle -"] {
        sandbox.run(arguments).refused(2, "'WireWorld' is a built-in rule, and WireWorld.rule is another");
    }
    assert_eq!(after_a_step(&sandbox, "a.rle --rule WireWorld.rule"), "C.C");

    // A file WireWorld.rule is accepted if it behaves like the built-in rule of that name. It is refused once a
    // transition is removed, since the name would then be ambiguous.
    let variables =
        |name: char, states: &str| (1..=8).map(|n| format!("var {name}{n}={{{states}}}\n")).collect::<String>();
    let table = format!(
        "@TABLE\nn_states:4\nneighborhood:Moore\nsymmetries:permute\n{}{}1,a1,a2,a3,a4,a5,a6,a7,a8,2\n\
         2,a1,a2,a3,a4,a5,a6,a7,a8,3\n3,1,q2,q3,q4,q5,q6,q7,q8,1\n",
        variables('a', "0,1,2,3"),
        variables('q', "0,2,3")
    );
    sandbox.write("WireWorld.rule", format!("{table}3,1,1,q3,q4,q5,q6,q7,q8,1\n"));
    assert_eq!(Pattern::open(sandbox.path("a.rle")).unwrap().rule(), "WireWorld".parse().ok());
    sandbox.write("WireWorld.rule", table);
    sandbox.run("run a.rle").refused(2, "is another");
}

fn a_file_of_colours_is_passed_over() {
    let sandbox = with_folders(&["rules"]);
    sandbox.write("rules/Drift.rule", drift("Drift", 3));
    for (name, after) in [("WireWorld", "B"), ("Drift", "C"), ("BriansBrain", "B")] {
        let (cells, colours) = (ONE_CELL.replace("Drift", name), format!("@RULE {name}\n@COLORS\n1 0 0 255\n"));
        sandbox.write(&format!("{name}.rule"), &colours);
        for text in [cells.clone(), cells + &colours] {
            sandbox.write("a.rle", text);
            assert_eq!(after_a_step(&sandbox, "a.rle --rule-path rules"), after, "{name}");
        }
    }
}

fn a_name_may_start_like_a_rule_string() {
    for name in ["3way", "B3-test", "23", "S2", "MAPLE", "W111", "2-state"] {
        let sandbox = with_folders(&["elsewhere"]);
        sandbox.write(&format!("{name}.rule"), drift(name, 2));
        sandbox.write("a.rle", ONE_CELL.replace("Drift", name));
        if name.parse::<Rule>().is_ok() {
            sandbox.run("run a.rle").refused(2, "is a built-in rule");
            continue;
        }
        assert_eq!(after_a_step(&sandbox, &format!("a.rle --rule {name}")), "B", "{name}");
        sandbox.run("convert a.rle elsewhere/a.rle").ok();
        assert_eq!(Pattern::open(sandbox.path("elsewhere/a.rle")).unwrap().rule().unwrap().to_string(), name);
    }
}

fn saved_files_carry_their_rule() {
    // WireWorld, Seeds and LifeHistory clash with built-in rules, and "a b,c=d" cannot be written in an RLE header.
    for name in ["Drift", "WireWorld", "Seeds", "LifeHistory", "a b,c=d"] {
        let (here, elsewhere) = (Sandbox::new(), Sandbox::new());
        let path = here.path(&format!("{name}.rule"));
        std::fs::write(&path, drift("Another name", 9)).unwrap();
        let pattern = Pattern::from_states(Rule::open(path).unwrap(), [((0, 0), 1), ((2, 0), 8)]).unwrap();
        for file in ["a.rle", "a.pgm", "a.mc", "a.rle.gz"] {
            pattern.save(elsewhere.path(file)).unwrap();
            let read = Pattern::open(elsewhere.path(file)).unwrap();
            assert_eq!((read.rule(), read.comments()), (pattern.rule(), &[][..]), "{name} {file}");
            assert_eq!(after_a_step(&elsewhere, file), "I.H", "{name} {file}");
        }
        let sealed = String::from_utf8(std::fs::read(elsewhere.path("a.pgm")).unwrap()).unwrap();
        assert!(sealed.replace("0,9 #", "0,7 #").parse::<Pattern>().unwrap_err().to_string().contains("its rule"));
    }
}

fn a_seal_holds_however_the_rule_file_is_laid_out() {
    let (sandbox, plain) = (Sandbox::new(), drift("Drift-a", 2));
    let shared = "@RULE Drift-shared\n@COLORS\n1 9 9 9\n\n\n@ICONS\n";
    for (text, shared_at_first) in [
        (plain.clone(), shared),
        (plain.clone(), ""),
        (format!("# above the heading\n\n{plain}"), ""),
        (plain.replace("@RULE Drift-a", ""), ""),
        (format!("{plain}@RULE Other\nmore words\n  @RULE Drift-a \n\n"), ""),
    ] {
        sandbox.write("Drift-a.rule", &text);
        sandbox.write("Drift-shared.rule", shared_at_first);
        let pattern = Pattern::from_states(Rule::open(sandbox.path("Drift-a.rule")).unwrap(), [((0, 0), 1)]).unwrap();
        pattern.save(sandbox.path("a.pgm")).unwrap();
        sandbox.write("Drift-shared.rule", shared);
        sandbox.run("run a.pgm --topology unbounded -g 0 --engine sparse --checkpoint b.rle").ok();
        assert_eq!(after_a_step(&sandbox, "b.rle"), "B", "{text}");
    }
}

fn a_sealed_file_keeps_its_built_in_rule() {
    for options in ["--engine sparse", "--engine hashlife", "--engine cpu --size 3x1 --topology bounded"] {
        let sandbox = Sandbox::new();
        sandbox.write("a.rle", "x = 3, y = 1, rule = WireWorld\nBAC!");
        sandbox.run(&format!("run a.rle -g 0 --checkpoint saved {options}")).ok();
        sandbox.write("WireWorld.rule", drift("WireWorld", 3));
        assert_eq!(after_a_step(&sandbox, "saved"), "CBA", "{options}");
    }
}
