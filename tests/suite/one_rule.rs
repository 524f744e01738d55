//! Tests of the rule that gigalife overwrites a file only if it was named as an output, or is the checkpoint or log
//! that the run continues. Any other file in the way is renamed and kept.

use std::collections::BTreeMap;

use fastrand::Rng;
use gigalife::{Engine, Pattern, Simulation};
use gigalife_testing::{files::fuzz_rounds, *};

use crate::{long_runs::generation_in, program::Program};

pub fn all() -> Vec<Trial> {
    trials![
        random_commands_keep_what_they_may_not_replace,
        a_rescued_result_replaces_nothing,
        frames_may_not_be_the_input_or_the_checkpoint[Need::Program("ln")],
        a_checkpoint_of_another_universe_is_kept,
        only_a_whole_universe_replaces_its_input,
        an_output_that_can_hold_marks_keeps_them,
        every_format_can_be_numbered,
        a_resumed_run_has_the_frames_of_an_unbroken_one[Need::Program("kill")],
        a_saved_bookmark_is_followed,
        a_resumed_run_keeps_its_earlier_film,
        a_fresh_run_leaves_no_mix_of_two_films,
        nothing_is_set_aside_onto_a_claimed_name,
    ]
}

type Folder = BTreeMap<String, Vec<u8>>;

fn contents(sandbox: &Sandbox) -> Folder {
    sandbox.names().into_iter().map(|name| (name.clone(), std::fs::read(sandbox.path(&name)).unwrap())).collect()
}

/// Returns the contents of `f0.EXTENSION`, `f1.EXTENSION` and so on, and panics if the numbering has a gap.
fn frames(folder: &Folder, extension: &str) -> Vec<Vec<u8>> {
    let count = folder.keys().filter(|name| name.starts_with('f') && name.ends_with(extension)).count();
    (0..count).map(|number| folder[&format!("f{number}.{extension}")].clone()).collect()
}

/// Whether the reference engine turns each frame's cells into those of the next frame.
fn is_one_film(frames: &[Vec<u8>]) -> bool {
    frames.windows(2).all(|pair| {
        let [before, after] = [0, 1].map(|index| Pattern::read(&pair[index][..]).unwrap());
        let distance = after.generation().saturating_sub(before.generation());
        let mut reference = Simulation::builder().pattern(before).engine(Engine::Reference).build().unwrap();
        reference.advance(distance).unwrap();
        distance > 0 && live(&reference) == set(after.cells())
    })
}

fn random_commands_keep_what_they_may_not_replace() {
    // Inputs, outputs, logs and checkpoints all draw from these few names, so that they often collide.
    const NAMES: [&str; 8] = ["a.rle", "b.rle", "a.rle.old", "f1.rle", "c.pbm", "d.csv", "e.gif", "g.png"];
    let (mut ran, mut refused, mut set_aside) = (0, 0, 0);
    for seed in 0..fuzz_rounds(12) {
        let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(seed as u64));
        sandbox.write("a.rle", "#C My only copy\nx = 3, y = 3\nb2o$2o$bo!");
        sandbox.write("d.csv", "my notes");
        let mut last_checkpoint = None;
        for _ in 0..30 {
            let before = contents(&sandbox);
            let mut some_name = |chance: u8| (rng.u8(..10) < chance).then(|| NAMES[rng.usize(..NAMES.len())]);
            let (mut input, mut output, log, mut checkpoint) = (some_name(6), some_name(6), some_name(3), some_name(4));
            if rng.u8(..3) == 0 && last_checkpoint.is_some() {
                (input, checkpoint) = (last_checkpoint, last_checkpoint);
            }
            input = input.filter(|name| before.contains_key(*name));
            output = if rng.u8(..3) == 0 { Some("f%d.rle") } else { output };
            let crops = output != Some("f%d.rle") && rng.u8(..4) == 0;
            let source = input.map_or(format!("--size 24 --seed {}", rng.u32(..)), String::from);
            let mut command = format!("run {source} --engine cpu -g {} --every 4", rng.u8(..14));
            for (option, name) in [("-o", output), ("--log", log), ("--checkpoint", checkpoint)] {
                command.extend(name.map(|name| format!(" {option} {name}")));
            }
            command += if crops { " --region 0,0,2,2" } else { "" };
            let start = input.and_then(|name| Pattern::read(&before[name][..]).ok()).map(|start| start.generation());

            let outcome = sandbox.run(&command);
            let (after, context) = (contents(&sandbox), format!("seed {seed}: {command}: {}", outcome.err));
            if outcome.code != Some(0) {
                assert!(outcome.code == Some(2) && after == before, "{context}");
                refused += 1;
                continue;
            }
            for (name, bytes) in before.iter().filter(|(_, bytes)| !after.values().any(|kept| kept == *bytes)) {
                let is = |role: Option<&str>| role == Some(name);
                let is_whole = !crops && [".rle", ".pbm"].iter().any(|ending| name.ends_with(ending));
                let was_resumed = input.is_some() && input == checkpoint;
                let is_earlier_film = name == "e.gif" && was_resumed && start > Some(0) && input == last_checkpoint;
                let is_named_output = is(output) && (!is(input) || is_whole) && !is_earlier_film;
                // A resumed run may rewrite the log's rows from its starting generation on. Every earlier row must
                // still be there.
                let is_in_new_log = |row: &str| {
                    let generation = row.split(',').next().unwrap().parse().ok();
                    generation >= start.or(Some(0)) || sandbox.read(name).lines().any(|new| new == row)
                };
                let is_continued =
                    is(checkpoint) && is(input) || is(log) && String::from_utf8_lossy(bytes).lines().all(is_in_new_log);
                assert!(is_named_output || is_continued, "{name} is lost: {context}");
            }
            assert!(after.keys().all(|name| !name.starts_with('.')), "{context}");
            assert!(output != Some("f%d.rle") || is_one_film(&frames(&after, "rle")), "{context}");
            (ran, set_aside) = (ran + 1, set_aside + usize::from(outcome.err.contains("kept as")));
            last_checkpoint = checkpoint.or(last_checkpoint.filter(|name| before[*name] == after[*name]));
        }
    }
    assert!(ran > refused && refused > 0 && set_aside > ran / 4, "{ran} ran, {refused} refused, {set_aside} set aside");
}

fn a_rescued_result_replaces_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run("run gosper-gun -g 1e15 -o a.rle --log a.rle.mc").refused(2, "is in a.rle-2.mc");
    assert!(sandbox.read("a.rle.mc").starts_with("generation,population\n"));
    sandbox.run("run gosper-gun -g 2e15 -o a.rle").refused(2, "is in a.rle-3.mc");
    let saved = ["a.rle-2.mc", "a.rle-3.mc"];
    let generations = saved.map(|name| sandbox.run(&format!("run {name} -g 0 --json")).json()["generation"].clone());
    assert_eq!(generations, [10u64.pow(15), 2 * 10u64.pow(15)]);
}

fn frames_may_not_be_the_input_or_the_checkpoint() {
    let sandbox = Sandbox::new();
    sandbox.run("run glider -o f2.png").ok();
    sandbox.write("mine.rle", "3o!");
    assert!(sandbox.program("ln", "-s mine.rle f7.rle").status().unwrap().success());
    let before = contents(&sandbox);
    for command in [
        "f2.png -o f%d.png",
        "mine.rle -o f%d.rle",
        "--place ./f2.png@0,0 -o f%d.png",
        "glider -o f%d.png --checkpoint f3.png",
        "glider -o f%03d.npy --log ./f1000.npy",
    ] {
        sandbox.run(&format!("run {command}")).refused(2, "would overwrite");
        assert!(contents(&sandbox) == before, "{command}");
    }
    sandbox.run("run f2.png -g 0 --frame 8 -o f%02d.png").ok();
}

fn a_checkpoint_of_another_universe_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.run("run acorn -g 5 --checkpoint state").ok();
    let earlier = sandbox.read("state");
    sandbox.run("run glider -g 50 -o later.rle").ok();
    sandbox.run("run later.rle --checkpoint state").refused(0, "kept as state.old");
    assert_eq!(sandbox.read("state.old"), earlier);
}

fn only_a_whole_universe_replaces_its_input() {
    for (command, is_kept) in [
        ("in.rle -g 1", false),
        ("in.rle --place block@9,9", false),
        ("in.rle --region 0,0,1,1", true),
        ("block --place in.rle@9,9", true),
        ("- --region 0,0,1,1", cfg!(target_os = "linux")),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("in.rle", "3o!");
        let mut run = sandbox.command(&format!("run {command} -o ./in.rle"));
        Outcome::from(run.stdin(std::fs::File::open(sandbox.path("in.rle")).unwrap()).output().unwrap()).ok();
        assert_ne!(sandbox.read("in.rle"), "3o!");
        assert_eq!(contents(&sandbox).get("in.rle.old"), is_kept.then(|| b"3o!".to_vec()).as_ref(), "{command}");
    }
}

fn an_output_that_can_hold_marks_keeps_them() {
    let sandbox = Sandbox::new();
    sandbox.write("history.rle", "x = 6, y = 1, rule = LifeHistory\n3A2.D!");
    // Where the blinker's ends die, LifeHistory leaves state 2. The marked cell in state 4 stays as it is.
    let expected = [(1, -1, 1), (0, 0, 2), (1, 0, 1), (2, 0, 2), (5, 0, 4), (1, 1, 1)];
    for (option, name) in [
        ("-o a.rle", "a.rle"),
        ("-o a.mc", "a.mc"),
        ("-o f%d.pgm", "f1.pgm"),
        ("-o a.png", "a.png"),
        ("--checkpoint state", "state"),
    ] {
        assert_eq!(sandbox.run(&format!("run history.rle -g 1 {option} --json")).json()["population"], 3);
        let saved = Simulation::builder().file(sandbox.path(name)).keep_states(true).build().unwrap();
        assert_eq!(states_of(&saved.to_pattern().unwrap()), expected, "{option}");
    }
    assert!(sandbox.run("run history.rle -g 1 -o -").ok().contains("BAB2.D"));
}

fn every_format_can_be_numbered() {
    let soup = "run --size 20x12 --engine cpu --region -5,-4,9,7";
    for extension in ["rle", "cells", "lif", "mc", "pbm", "pgm", "npy", "npy.zst"] {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("{soup} -g 11 --from 3 --every 5 -o f%d.{extension}")).ok();
        let alone = [3, 5, 10, 11].map(|generation| {
            sandbox.run(&format!("{soup} -g {generation} -o alone.{extension}")).ok();
            contents(&sandbox)[&format!("alone.{extension}")].clone()
        });
        assert!(frames(&contents(&sandbox), extension) == alone, "{extension}");
    }
    // The search for a cycle steps past the first repeat. The frames of those extra generations must not be left
    // behind.
    let sandbox = Sandbox::new();
    sandbox.run("run diehard --until-stable --every 50 -o f%d.rle").ok();
    let film = frames(&contents(&sandbox), "rle");
    assert!(film.iter().map(|frame| Pattern::read(&frame[..]).unwrap().generation()).eq([0, 50, 100, 131]));
    assert!(is_one_film(&film));
    sandbox.run("run diehard --until-stable --every 50 --frame 300x200 --theme light -o f%d.png").ok();
    let cells = |file: &Vec<u8>| set(Pattern::read(&file[..]).unwrap().cells());
    assert!(frames(&contents(&sandbox), "png").iter().map(cells).eq(film.iter().map(cells)));
}

fn a_resumed_run_has_the_frames_of_an_unbroken_one() {
    for options in ["-o f%d.rle", "--frame 16 -o f%d.png", "--until-stable -o f%d.rle"] {
        let (broken, unbroken, extension) = (Sandbox::new(), Sandbox::new(), &options[options.len() - 3..]);
        let (soup, options) = ("--size 24 --rule B34/S34", format!("--engine reference --every 70 {options}"));
        let saving = "--checkpoint state --checkpoint-every 0.01";
        broken.run(&format!("run {soup} --until 140 {options} {saving}")).ok();
        for signal in ["INT", "KILL", "TERM", "KILL"] {
            let later = generation_in(&broken, "state").map(|generation| generation + 150);
            let child = broken.command(&format!("run state --until 1e9 {options} {saving}")).spawn().unwrap();
            eventually("a later checkpoint", || (generation_in(&broken, "state") > later).then_some(()));
            assert!(broken.program("kill", &format!("-{signal} {}", child.id())).status().unwrap().success());
            assert!(!child.wait_with_output().unwrap().status.success());
        }
        let end = generation_in(&broken, "state").unwrap() + 200;
        broken.run(&format!("run state --until {end} {options}")).ok();
        unbroken.run(&format!("run {soup} --until {end} {options}")).ok();
        assert!(frames(&contents(&broken), extension) == frames(&contents(&unbroken), extension), "{options}");
    }
}

fn a_saved_bookmark_is_followed() {
    let sandbox = Sandbox::new();
    sandbox.write("state", include_bytes!("../saved/v1-bookmark.checkpoint"));
    sandbox.write("f2.rle", include_bytes!("../saved/v1-bookmark-frame.rle"));
    sandbox.run("run state --until 12 --every 4 -o f%d.rle").ok();
    assert_eq!(sandbox.names(), ["f2.rle", "f3.rle", "state"]);
    assert!(generation_in(&sandbox, "f3.rle") == Some(12) && !sandbox.read("f3.rle").contains("frames"));
    // A resumed run continues the numbering even if the earlier frames are gone, but starts at 0 under a new name.
    ["f2.rle", "f3.rle"].iter().for_each(|name| std::fs::remove_file(sandbox.path(name)).unwrap());
    for name in ["f", "g"] {
        sandbox.run(&format!("run state --until 12 --every 4 -o {name}%d.rle")).ok();
    }
    assert_eq!(sandbox.names(), ["f3.rle", "g0.rle", "g1.rle", "state"]);
}

fn a_resumed_run_keeps_its_earlier_film() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        sandbox.run("run acorn -g 20 --every 5 -o a.gif").ok();
    }
    sandbox.run("run acorn -g 20 --every 5 -o a.gif --checkpoint state").ok();
    let before = contents(&sandbox);
    assert_eq!(sandbox.names(), ["a.gif", "state"]);
    sandbox.run("run state -g 20 --every 5 -o a.gif --checkpoint state").refused(0, "kept as a.gif.old");
    let after = contents(&sandbox);
    assert!(after["a.gif.old"] == before["a.gif"] && after["a.gif"] != before["a.gif"]);

    let mut killed = sandbox.command("run --size 256 --engine cpu -g 1e9 --every 1 -o b.gif").spawn().unwrap();
    let has_frames =
        |name: &String| name.starts_with(".b.gif") && sandbox.path(name).metadata().is_ok_and(|file| file.len() > 0);
    let unfinished = eventually("some frames", || sandbox.names().into_iter().find(has_frames));
    killed.kill().and_then(|()| killed.wait()).unwrap();
    let film = contents(&sandbox)[&unfinished].clone();
    sandbox.run("run state -g 5 -o b.gif").refused(0, "kept as b.unfinished.gif");
    assert!(contents(&sandbox)["b.unfinished.gif"] == film);
}

fn a_fresh_run_leaves_no_mix_of_two_films() {
    let sandbox = Sandbox::new();
    sandbox.run("run acorn -g 3 -o f%d.rle --checkpoint state").ok();
    let first = contents(&sandbox);
    sandbox.run("run glider -g 1 -o f%d.rle").refused(0, "has 4 frames from an earlier run");
    let second = contents(&sandbox);
    assert!(frames(&second, "rle").len() == 2 && frames(&second, "rle.old") == frames(&first, "rle"));
    // Another run overwrites the numbered frames. When the first run is resumed, it must rename those frames, and not
    // continue them as its own.
    sandbox.run("run glider -g 5 -o f%d.rle").ok();
    sandbox.run("run state -g 1 -o f%d.rle").refused(0, "has 6 frames");
    assert!(is_one_film(&frames(&contents(&sandbox), "rle")));
}

fn nothing_is_set_aside_onto_a_claimed_name() {
    let sandbox = Sandbox::new();
    sandbox.write("state", "mine");
    sandbox.run("run glider --checkpoint state --log state.old").ok();
    assert_eq!(sandbox.read("state.old.2"), "mine");
}
