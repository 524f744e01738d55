//! Tests that a run never loses its own files or those of another run.

use gigalife_testing::*;

use crate::program::Program;

pub fn all() -> Vec<Trial> {
    trials![
        a_read_only_file_is_refused_before_the_run,
        a_dangling_link_is_written_through[Need::Program("ln")],
        setting_aside_never_overwrites,
        a_refused_command_touches_no_file,
        a_log_is_resumed_as_a_spreadsheet_saves_it,
        a_log_of_another_universe_is_set_aside,
        a_log_with_no_row_at_the_checkpoint_is_checked_by_its_next,
        an_input_in_another_format_is_kept,
        one_run_to_a_checkpoint_or_log,
        a_hang_up_or_a_doubled_interrupt_saves[Need::Program("sh"), Need::Program("nohup")],
        a_signal_interrupts_a_long_write[Need::Program("sh")],
        a_limit_on_the_process_stops_and_saves[Need::Program("prlimit")],
    ]
}

fn a_read_only_file_is_refused_before_the_run() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "o!");
    let mut permissions = std::fs::metadata(sandbox.path("a.rle")).unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(sandbox.path("a.rle"), permissions).unwrap();
    for command in ["run glider -g 99999999999 -o", "run glider --log", "run glider --checkpoint", "convert glider"] {
        sandbox.run(&format!("{command} a.rle")).refused(3, "read-only");
        assert_eq!((sandbox.read("a.rle").as_str(), sandbox.names().len()), ("o!", 1));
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

const FILES: &str = "--every 24 --log a.csv --checkpoint state";

fn setting_aside_never_overwrites() {
    let sandbox = Sandbox::new();
    for until in [5000, 48, 24] {
        sandbox.run(&format!("run acorn --until {until} {FILES}")).ok();
    }
    for (ending, generation) in [(".old", 5000), (".old.2", 48), ("", 24)] {
        assert_eq!(sandbox.run(&format!("run state{ending} -g 0 --json")).json()["generation"], generation);
        assert!(sandbox.read(&format!("a.csv{ending}")).lines().last().unwrap().starts_with(&format!("{generation},")));
    }
    sandbox.run("run acorn -g 1 --log a.csv").refused(0, "kept as a.csv.old.3");
}

fn a_refused_command_touches_no_file() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("run acorn --until 480 {FILES}")).ok();
    let contents = || sandbox.names().into_iter().map(|name| (sandbox.read(&name), name)).collect::<Vec<_>>();
    let before = contents();
    for refused in
        ["--size 64 --region 99,99,1,1", "--size 9 --scale 9999 -o a.gif", "--size 70000 --print", "--size 2"]
    {
        assert_eq!(sandbox.run(&format!("run acorn --engine sparse {refused} {FILES} --until 0")).code, Some(2));
        assert_eq!(contents(), before, "{refused}");
    }
}

fn a_log_is_resumed_as_a_spreadsheet_saves_it() {
    let savings: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace(',', ";").replacen('\n', "\r\n\r\n", 3).into(),
        |text| format!("\u{feff}{}", text.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for save in savings {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("run acorn --until 480 {FILES}")).ok();
        sandbox.write("a.csv", save(&sandbox.read("a.csv")));
        sandbox.run(&format!("run state --until 600 {FILES}")).ok();
        sandbox.run("run acorn --until 600 --every 24 --log b.csv").ok();
        assert_eq!((sandbox.read("a.csv"), sandbox.names().len()), (sandbox.read("b.csv"), 3));
    }
}

fn a_log_of_another_universe_is_set_aside() {
    let sandbox = Sandbox::new();
    sandbox.run("run r-pentomino --until 480 --every 24 --log other.csv").ok();
    for (log, cause) in [(sandbox.read("other.csv"), "this universe has"), ("my notes".into(), "no header")] {
        let sandbox = Sandbox::new();
        sandbox.run("run acorn --until 480 --checkpoint state").ok();
        sandbox.write("a.csv", &log);
        sandbox.run(&format!("run state --until 504 {FILES}")).refused(0, cause);
        assert_eq!((sandbox.read("a.csv.old"), sandbox.read("a.csv").lines().count()), (log, 3));
    }
}

fn a_log_with_no_row_at_the_checkpoint_is_checked_by_its_next() {
    let cases = [
        ("acorn -g 240", None, "0,"),
        ("acorn -g 480", Some("went on to generation 480"), "0,"),
        ("r-pentomino -g 240", Some("cells at generation 120"), "100,"),
        ("acorn -g 48", Some("no rows between"), "100,"),
    ];
    for (logged, note, first_row) in cases {
        let sandbox = Sandbox::new();
        sandbox.run("run acorn -g 100 --checkpoint state").ok();
        sandbox.run(&format!("run {logged} --every 24 --log a.csv")).ok();
        let before = sandbox.read("a.csv");
        let resumed = sandbox.run(&format!("run state --until 300 {FILES} --json"));
        resumed.refused(0, note.unwrap_or(""));
        assert_eq!(resumed.json()["digest"], sandbox.run("run acorn -g 300 --json").json()["digest"]);
        assert_eq!(std::fs::read_to_string(sandbox.path("a.csv.old")).ok(), note.map(|_| before));
        assert!(sandbox.read("a.csv").lines().nth(1).unwrap().starts_with(first_row), "{logged}");
    }
}

fn an_input_in_another_format_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "3o!");
    let command = "run a.rle --size 9 --engine cpu --checkpoint a.rle";
    sandbox.run(command).refused(0, "a checkpoint in PBM format");
    assert_eq!(sandbox.run(command).err, "");
    assert_eq!((sandbox.read("a.rle.old").as_str(), sandbox.names().len()), ("3o!", 2));
    sandbox.write("mine", "3o!");
    sandbox.run("run glider --checkpoint mine").refused(0, "kept as mine.old");
}

/// Starts a run that goes on until it is stopped, and returns once the run has saved its first checkpoint.
fn endless(sandbox: &Sandbox, mut command: std::process::Command) -> std::process::Child {
    let child = command.args(format!("run gosper-gun -g 999999999999 {FILES}").split(' ')).spawn().unwrap();
    eventually("the first checkpoint", || sandbox.path("state").exists().then_some(()));
    child
}

fn one_run_to_a_checkpoint_or_log() {
    let sandbox = Sandbox::new();
    let mut first = endless(&sandbox, sandbox.command(""));
    let seconds = ["--log ./a.csv", "--checkpoint state"].map(|file| sandbox.run(&format!("run acorn {file}")));
    first.kill().and_then(|()| first.wait()).unwrap();
    seconds.iter().for_each(|second| second.refused(2, "another run"));
    sandbox.run(&format!("run state -g 24 {FILES}")).ok();
    assert!(sandbox.names().iter().all(|name| !name.starts_with('.')));
    sandbox.run(&format!("run block --log {}.csv", "a".repeat(250))).ok();
}

fn a_hang_up_or_a_doubled_interrupt_saves() {
    let program = env!("CARGO_BIN_EXE_gigalife");
    // The second case sends SIGINT several times, as some terminals do for one Ctrl-C. It stops and continues the
    // process in between, since the kernel would otherwise merge the pending signals into one.
    let cases = [
        ("env", "kill -HUP $0", 129),
        ("env", "kill -INT $0; kill -STOP $0; kill -INT $0; kill -CONT $0; kill -INT $0", 130),
        ("nohup", "kill -HUP $0; sleep 0.3; kill -TERM $0", 143),
    ];
    for (launcher, signals, code) in cases {
        // SIGINTs that are handled a second apart rightly end the process at once. A try that the machine has slowed so
        // much proves nothing, and is repeated.
        let (sandbox, outcome) = eventually("a stop within a second", || {
            let sandbox = Sandbox::new();
            let mut command = sandbox.program(launcher, "");
            command.arg(program);
            let (child, started) = (endless(&sandbox, command), std::time::Instant::now());
            sandbox.program("sh", "-c").args([signals, &child.id().to_string()]).status().unwrap();
            let outcome = Outcome::from(child.wait_with_output().unwrap());
            (outcome.err.contains("interrupted") || started.elapsed().as_secs() < 1).then_some((sandbox, outcome))
        });
        let saved = sandbox.run("run state -g 0 --json").json()["generation"].to_string();
        outcome.refused(code, &format!("interrupted at generation {saved}\n"));
    }
}

/// Each of these outputs would take a long time if the signal did not interrupt the write.
fn a_signal_interrupts_a_long_write() {
    let run = "run --scene spacefiller --engine hashlife -g 100000";
    let digest = Sandbox::new().run(&format!("{run} --json")).json()["digest"].clone();
    for (command, signals, code, left) in [
        (format!("{run} -o big.rle"), "kill -TERM $0", 143, vec!["big.rle", "big.rle.mc"]),
        (format!("{run} --from 100000 -o f%d.lif"), "kill -INT $0", 130, vec!["big.rle"]),
        // The program notices the signal only when it writes, so this picture is of noise, which compresses badly.
        (
            "run --size 16000 --engine cpu -g 0 --scale 1 -o a.png".into(),
            "kill -HUP $0",
            129,
            vec!["a.png.pbm", "big.rle"],
        ),
        ("convert big.rle big.npy".into(), "kill -TERM $0", 143, vec!["big.rle"]),
    ] {
        let (sandbox, earlier) = (Sandbox::new(), "o99999$99999bo!");
        sandbox.write("big.rle", earlier);
        let child = sandbox.command(&command).spawn().unwrap();
        let is_growing =
            |name: &String| name.ends_with("tmp") && sandbox.path(name).metadata().is_ok_and(|file| file.len() > 0);
        eventually("the start of the write", || sandbox.names().iter().any(is_growing).then_some(()));
        sandbox.program("sh", "-c").args([signals, &child.id().to_string()]).status().unwrap();
        assert_eq!(child.wait_with_output().unwrap().status.code(), Some(code), "{command}");
        assert_eq!(
            (sandbox.names(), sandbox.read("big.rle").as_str()),
            (left.iter().map(|name| name.to_string()).collect(), earlier)
        );
        if left.contains(&"big.rle.mc") {
            assert_eq!(sandbox.run("run big.rle.mc -g 0 --json").json()["digest"], digest);
        }
    }
}

fn a_limit_on_the_process_stops_and_saves() {
    for more in ["--engine sparse", "--engine sparse --memory-limit 8G", "--engine hashlife", "--memory-limit 8G"] {
        let sandbox = Sandbox::new();
        // Widely spaced small patterns use up memory with little stepping. They differ, so HashLife cannot share nodes.
        let is_alive = |&(seed, bit): &(i64, i64)| ((seed + 1) * 2_654_435_761) >> bit & 1 == 1;
        let line = |(seed, bit): (i64, i64)| format!("{} {}\n", 2000 * seed + bit % 4, bit / 4);
        let cells: String = cells_of(rect(0, 0, 3000, 12)).filter(is_alive).map(line).collect();
        sandbox.write("a.lif", format!("#Life 1.06\n{cells}"));
        let run = format!("run a.lif --rule B2/S -g 99999 --threads 2 --checkpoint state --json {more}");
        let mut command = sandbox.program("prlimit", "--data=50000000");
        let outcome =
            Outcome::from(command.arg(env!("CARGO_BIN_EXE_gigalife")).args(run.split_whitespace()).output().unwrap());
        outcome.refused(2, "memory limit");
        assert_eq!(sandbox.run("run state -g 0 --json").json()["digest"], outcome.json()["digest"]);
    }
}
