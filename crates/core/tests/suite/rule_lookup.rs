//! Finding and reading rule files.

use gigalife_core::{ErrorKind, Rule};
use gigalife_testing::{
    random_rules::{ONE_CELL, drift},
    *,
};

use crate::pattern::Pattern;

pub fn all() -> Vec<Trial> {
    trials![
        an_installed_golly_comes_last[Need::Golly],
        a_name_stays_inside_the_folders,
        an_inline_rule_may_be_quoted,
        errors_name_the_file_and_the_line,
        rule_files_may_be_in_any_encoding,
    ]
}

fn an_installed_golly_comes_last() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "x = 1, y = 1, rule = Langtons-Loops\nA!");
    let states = || Pattern::open(sandbox.path("a.rle")).unwrap().rule().unwrap().states();
    assert_eq!(states(), 8);
    sandbox.write("Langtons-Loops.rule", drift("Langtons-Loops", 2));
    assert_eq!(states(), 3);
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
