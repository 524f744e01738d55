//! The ways in which a run could lose its files, or another's.

use libtest_mimic::Trial;

use crate::{Need, support::*, trials};

pub fn all() -> Vec<Trial> {
    trials![a_read_only_file_is_refused_before_the_run, a_dangling_link_is_written_through[Need::Program("ln")],]
}

fn names(sandbox: &Sandbox) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path("")).unwrap();
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn a_read_only_file_is_refused_before_the_run() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "o!");
    let mut permissions = std::fs::metadata(sandbox.path("a.rle")).unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(sandbox.path("a.rle"), permissions).unwrap();
    for command in ["run glider -g 99999999999 -o", "run glider --log", "run glider --checkpoint", "convert glider"] {
        sandbox.run(&format!("{command} a.rle")).refused(3, "read-only");
        assert_eq!((sandbox.read("a.rle").as_str(), names(&sandbox).len()), ("o!", 1));
    }
}

fn a_dangling_link_is_written_through() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("runs")).unwrap();
    for link in ["../real.rle runs/link.rle", "runs/link.rle a.rle"] {
        assert!(sandbox.program("ln", &format!("-s {link}")).status().unwrap().success());
    }
    sandbox.run("run block -o a.rle").ok();
    sandbox.write("usual", "");
    let [real, usual] = ["real.rle", "usual"].map(|name| std::fs::metadata(sandbox.path(name)).unwrap().permissions());
    assert!(sandbox.path("a.rle").is_symlink() && sandbox.read("real.rle").contains("2o$2o!") && real == usual);
}
