//! The columns of the log that `run --log` writes, and the reports of `run --json`.

use gigalife_testing::*;
use serde_json::Value;

use crate::program::Program;

pub fn all() -> Vec<Trial> {
    trials![
        a_log_has_the_columns_that_were_named,
        every_way_to_run_logs_the_same_rows,
        a_resumed_log_keeps_its_columns,
        the_gpu_gives_the_reports_of_the_reference[Need::Gpu],
        json_reports_keep_the_card_fed[Need::Vulkan],
    ]
}

const ALL: &str = "--log-columns population,births,deaths,density,bounds";

fn a_log_has_the_columns_that_were_named() {
    let sandbox = Sandbox::new();
    let log = |arguments: &str| {
        sandbox.run(&format!("run {arguments} --engine sparse --log a.csv")).ok();
        let text = sandbox.read("a.csv");
        std::fs::remove_file(sandbox.path("a.csv")).unwrap();
        text
    };
    assert_eq!(
        log(&format!("blinker --size 10 -g 5 --every 4 {ALL}")),
        "generation,population,births,deaths,density,x,y,width,height\n\
         0,3,0,0,0.03,-1,0,3,1\n4,3,2,2,0.03,-1,0,3,1\n5,3,2,2,0.03,0,-1,1,3\n"
    );
    sandbox.write("pair.rle", "#CXRLE Pos=-3,4 Gen=7\nx = 2, y = 2\no$bo!");
    assert_eq!(
        log("pair.rle -g 2 --every 1 --log-columns bounds,deaths --log-columns density"),
        "generation,x,y,width,height,deaths,density\n7,-3,4,2,2,,0.5\n8,,,,,2,0\n9,,,,,0,0\n"
    );
    assert_eq!(log("glider -g 1000 --log-columns births"), "generation,births\n1000,2\n");
    assert_eq!(log("acorn --every 7 --log-columns population"), log("acorn --every 7"));
    sandbox.run("run acorn --log a.csv --log-columns births,births").refused(2, "births twice");
    sandbox.run("run acorn --log a.csv --log-columns heat").refused(2, "possible values");
    sandbox.run("run acorn --log-columns births").refused(2, "--log");
    assert!(!sandbox.path("a.csv").exists());
}

fn every_way_to_run_logs_the_same_rows() {
    let sandbox = Sandbox::new();
    // Diehard's last two cells die in generation 130, so generation 131 is the first repeat of the empty universe.
    sandbox.run(&format!("run diehard -g 131 --every 10 {ALL} --log plain.csv")).ok();
    assert!(sandbox.read("plain.csv").ends_with("\n130,0,0,2,0,,,,\n131,0,0,0,0,,,,\n"));
    let ways = [
        "-g 131 --json",
        "-g 131 --print --engine hashlife",
        "-g 131 --engine reference --checkpoint state --checkpoint-every 0",
        "-g 131 -o a.gif --colours heat --frame 32x32",
        "--until-stable",
        "--until-stable -g 131 --json",
    ];
    for (index, way) in ways.iter().enumerate() {
        sandbox.run(&format!("run diehard {way} --every 10 {ALL} --log {index}.csv")).ok();
        assert_eq!(sandbox.read(&format!("{index}.csv")), sandbox.read("plain.csv"), "{way}");
    }
    sandbox.run("run toad --until-stable --log toad.csv --log-columns births").ok();
    assert_eq!(sandbox.read("toad.csv"), "generation,births\n2,4\n");
}

fn a_resumed_log_keeps_its_columns() {
    for (columns, pause) in [(ALL, 40), (ALL, 45), ("--log-columns deaths,density", 40)] {
        let sandbox = Sandbox::new();
        let run =
            |rest: &str| sandbox.run(&format!("run {rest} --engine sparse --every 10 --checkpoint state --log a.csv"));
        run(&format!("acorn --until {pause} {columns}")).ok();
        let before = [sandbox.read("a.csv"), sandbox.read("state")];
        run("state --until 77").refused(2, &format!("continue it with {columns}"));
        run("state --until 77 --log-columns population,births").refused(2, "this run has population,births");
        assert_eq!([sandbox.read("a.csv"), sandbox.read("state")], before);

        assert_eq!(run(&format!("state --until 77 {columns}")).err, "");
        sandbox.run(&format!("run acorn --until 77 --every 10 {columns} --log b.csv")).ok();
        assert_eq!(sandbox.read("a.csv"), sandbox.read("b.csv"));

        sandbox.run("run r-pentomino --until 70 -o other.rle").ok();
        sandbox.run(&format!("run other.rle {columns} --log b.csv")).refused(0, "this universe has");
        sandbox.run("run acorn --log a.csv").refused(0, "it has the columns");
    }
}

fn reports(sandbox: &Sandbox, arguments: &str) -> Vec<Value> {
    let out = sandbox.run(&format!("run {arguments} --json")).ok();
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Returns each report as text, in the order of its fields, without the values that depend on the engine.
fn alike_on_any_engine(reports: &[Value]) -> Vec<String> {
    let text = |mut report: Value| {
        for name in ["engine", "adapter", "seconds", "stats"] {
            report.get_mut(name).map(Value::take);
        }
        report.to_string()
    };
    reports.iter().cloned().map(text).collect()
}

fn the_gpu_gives_the_reports_of_the_reference() {
    let sandbox = Sandbox::new();
    let log = format!("diehard --size 300x70 -g 135 --every 10 {ALL} --log ENGINE.csv");
    for arguments in ["--size 300x70 -g 40 --every 3", &log, "diehard --size 300x70 --until-stable --every 7"] {
        let [found, expected] = ["gpu", "reference"]
            .map(|engine| reports(&sandbox, &format!("{} --engine {engine}", arguments.replace("ENGINE", engine))));
        assert_eq!(alike_on_any_engine(&found), alike_on_any_engine(&expected), "{arguments}");
        assert!(found.iter().all(|report| report["engine"] == "gpu" && report["adapter"].is_string()));
        let seconds: Vec<f64> = found.iter().map(|report| report["seconds"].as_f64().unwrap()).collect();
        assert!(seconds.is_sorted() && seconds[1] > 0.0, "{seconds:?}");
    }
    assert_eq!(sandbox.read("gpu.csv"), sandbox.read("reference.csv"));
}

/// This needs Vulkan, because software GL does its work during submission and is never waited for.
fn json_reports_keep_the_card_fed() {
    let sandbox = Sandbox::new();
    let [found, expected] = ["gpu", "cpu"]
        .map(|engine| reports(&sandbox, &format!("--size 300x70 -g 2000 --every 1 --stats --engine {engine}")));
    assert_eq!(alike_on_any_engine(&found), alike_on_any_engine(&expected));
    let waits = found[2000]["stats"]["waits"].as_u64().unwrap();
    assert!(waits <= 40, "{waits}");
}
