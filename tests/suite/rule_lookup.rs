//! How rule files are found, and how they travel with a pattern.

use gigalife::{ErrorKind, Pattern, Rule, Simulation};
use libtest_mimic::Trial;

use crate::{Need, support::*, trials};

pub fn all() -> Vec<Trial> {
    trials![
        the_nearest_file_wins,
        an_installed_golly_comes_last[Need::Golly],
        no_file_takes_the_place_of_a_built_in_rule,
        a_file_of_colours_is_passed_over,
        a_name_may_start_like_a_rule_string,
        a_name_stays_inside_the_folders,
        an_inline_rule_may_be_quoted,
        errors_name_the_file_and_the_line,
        rule_files_may_be_in_any_encoding,
        saved_files_carry_their_rule,
        a_seal_holds_however_the_rule_file_is_laid_out,
        a_sealed_file_keeps_its_built_in_rule,
    ]
}

/// Returns a rule file in which a lone cell in state 1 changes to `state`, which is also the rule's highest state.
pub fn drift(name: &str, state: u8) -> String {
    let settings = format!("n_states:{}\nneighborhood:vonNeumann\nsymmetries:none", u16::from(state) + 1);
    format!("@RULE {name}\n\nSome ``` words.\n@TABLE\n{settings}\n1,0,0,0,0,{state} # the one change\n")
}

const ONE_CELL: &str = "x = 1, y = 1, rule = Drift\nA!\n";

fn after_a_step(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.run(&format!("run {arguments} --engine reference -g 1 --print")).ok().trim().to_owned()
}

fn with_folders(folders: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    folders.iter().for_each(|folder| std::fs::create_dir_all(sandbox.path(folder)).unwrap());
    sandbox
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

fn an_installed_golly_comes_last() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "x = 1, y = 1, rule = Langtons-Loops\nA!");
    let states = || Pattern::open(sandbox.path("a.rle")).unwrap().rule().unwrap().states();
    assert_eq!(states(), 8);
    sandbox.write("Langtons-Loops.rule", drift("Langtons-Loops", 2));
    assert_eq!(states(), 3);
}

fn no_file_takes_the_place_of_a_built_in_rule() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "x = 3, y = 1, rule = WireWorld\nA.C!");
    sandbox.write("WireWorld.rule", drift("WireWorld", 3));
    for arguments in ["run a.rle", "run a.rle --rule WireWorld", "convert a.rle -"] {
        sandbox.run(arguments).refused(2, "'WireWorld' is a built-in rule, and WireWorld.rule is another");
    }
    assert_eq!(after_a_step(&sandbox, "a.rle --rule WireWorld.rule"), "C.C");

    // A WireWorld.rule that behaves like the built-in rule is accepted, and is refused once a row is missing.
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

fn a_name_stays_inside_the_folders() {
    let sandbox = with_folders(&["patterns/sub"]);
    sandbox.write("Drift.rule", drift("Drift", 2));
    sandbox.write("patterns/sub/Drift.rule", drift("Drift", 2));
    let whole = sandbox.path("Drift").display().to_string();
    for name in
        ["../Drift", "..\\Drift", "sub/Drift", "sub/../../Drift", "../Drift.rule", &whole, &format!("{whole}.rule")]
    {
        sandbox.write("patterns/a.rle", ONE_CELL.replace("Drift", name));
        assert!(Pattern::open(sandbox.path("patterns/a.rle")).is_err(), "{name}");
    }
}

fn an_inline_rule_may_be_quoted() {
    let text = format!("{ONE_CELL}{}{}", drift("Other", 2), drift("Drift", 4).replace("``` ", ""));
    let rule = text.parse::<Pattern>().unwrap().rule().unwrap();
    assert_eq!((rule.to_string().as_str(), rule.states()), ("Drift", 5));
    for quoted in [
        format!("Look:\n```\n{text}```\nNice, no?"),
        format!("[code]{}[/code]", text.trim_end()),
        format!("  {}", text.replace('\n', "\r\n  ")),
    ] {
        assert_eq!(quoted.parse::<Pattern>().unwrap().rule(), Some(rule), "{quoted}");
    }
}

fn errors_name_the_file_and_the_line() {
    let (sandbox, bad) = (Sandbox::new(), drift("Drift", 2).replace("1,0,0", "1,q,0"));
    sandbox.write("Drift.rule", &bad);
    let error = Rule::open(sandbox.path("Drift.rule")).unwrap_err();
    assert!(error.to_string().contains("Drift.rule") && error.line_and_column().unwrap().0 == 8, "{error}");
    assert_eq!(Rule::open(sandbox.path("None.rule")).unwrap_err().kind(), ErrorKind::Read);
    for (inline, line) in [(bad, 10), (drift("Other", 2), 3)] {
        let error = format!("{ONE_CELL}{inline}").parse::<Pattern>().unwrap_err();
        assert_eq!((error.kind(), error.line_and_column().unwrap().0), (ErrorKind::Rule, line), "{error}");
    }
    let error = format!("x = 2, y = 1, rule = Drift\nBC!\n{}", drift("Drift", 2)).parse::<Pattern>().unwrap_err();
    assert_eq!(error.line_and_column(), Some((2, 2)), "{error}");
    sandbox.write("Long.rule", "# words\n".repeat(3 << 20));
    assert_eq!(Rule::open(sandbox.path("Long.rule")).unwrap_err().kind(), ErrorKind::Limit);
}

fn rule_files_may_be_in_any_encoding() {
    let (sandbox, text) = (Sandbox::new(), drift("Drift", 2));
    let open = |bytes: Vec<u8>| {
        sandbox.write("Drift.rule", bytes);
        Rule::open(sandbox.path("Drift.rule")).unwrap()
    };
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let plain = open(text.into());
    assert_eq!(open(windows.encode_utf16().flat_map(u16::to_le_bytes).collect()), plain);
    assert_eq!(open(windows.into()), plain);
}

fn saved_files_carry_their_rule() {
    // Three of the names belong to built-in rules, and the last could not be written in an RLE header.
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
