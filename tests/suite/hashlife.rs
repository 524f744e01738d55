//! The `hashlife` and `auto` engines, as the program runs them.

#[path = "../../src/cli/bench/far_populations.rs"]
mod far_populations;

use fastrand::Rng;
use gigalife::{Engine, Pattern, Simulation};
use gigalife_testing::{
    golly::{COLLECTION, far_in_golly},
    *,
};

use crate::program::Program;

pub fn all() -> Vec<Trial> {
    trials![
        a_request_not_to_skip_gets_a_note,
        too_little_memory_stops_and_does_not_crawl,
        a_vast_tree_is_counted_but_not_flattened,
        kills_lose_nothing,
        auto_moves_to_hashlife_and_says_so_once,
        auto_opens_a_tree_of_noise_on_sparse,
        auto_moves_at_the_memory_limit,
        eight_far_populations_are_right[Need::Golly],
        a_spacefiller_past_64_bits_agrees_with_golly[Need::Golly],
    ]
}

fn too_little_memory_stops_and_does_not_crawl() {
    let (sandbox, run) = (Sandbox::new(), "--engine hashlife --until 1e7 --json");
    let cramped = sandbox.run(&format!("run --scene metacatacryst {run} --memory-limit 1M --checkpoint state"));
    cramped.refused(2, "memory limit of 1.0 MiB; hashlife has no room to remember its results");
    let [resumed, unbroken] =
        ["state", "--scene metacatacryst"].map(|start| sandbox.run(&format!("run {start} {run}")).json());
    assert!(resumed["digest"].is_string() && resumed["digest"] == unbroken["digest"]);
}

/// Gosper's gun has 36 cells, and adds a glider of 5 in every 30 generations.
fn a_vast_tree_is_counted_but_not_flattened() {
    let sandbox = Sandbox::new();
    let result = sandbox.run("run gosper-gun --engine hashlife -g 3e15 --json").json();
    assert_eq!((result["population"].as_u64(), result["digest"].is_null()), (Some(500_000_000_000_036), true));
    sandbox.run("run gosper-gun --engine hashlife -g 3e15 --region 0,0,36,9 -o gun.rle").ok();
    assert_eq!(
        set(Pattern::open(sandbox.path("gun.rle")).unwrap().cells()),
        live(&builtin("gosper-gun").build().unwrap())
    );
}

fn kills_lose_nothing() {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(2));
    let saving = "--every 30000 --log a.csv --checkpoint state --checkpoint-every 0.01";
    let saved = || {
        let open = || Simulation::builder().file(sandbox.path("state")).engine(Engine::HashLife).build().unwrap();
        sandbox.path("state").exists().then(|| open().generation())
    };
    for round in 0..12 {
        let before = saved();
        let (source, engine) =
            (before.map_or("--scene metacatacryst", |_| "state"), ["hashlife", "auto"][round % 3 / 2]);
        let mut child =
            sandbox.command(&format!("run {source} --engine {engine} --until 2^60 {saving}")).spawn().unwrap();
        if round % 2 == 0 {
            eventually("a new checkpoint", || (saved() > before).then_some(()));
        }
        std::thread::sleep(std::time::Duration::from_micros(rng.u64(..60_000)));
        child.kill().unwrap();
        assert!(!child.wait().unwrap().success());
    }
    let end = saved().unwrap() + 100_000;
    sandbox.run(&format!("run state --engine hashlife --until {end} {saving} -o a.mc")).ok();
    sandbox
        .run(&format!("run --scene metacatacryst --engine hashlife --until {end} --every 30000 --log b.csv -o b.mc"))
        .ok();
    assert!(sandbox.read("a.mc") == sandbox.read("b.mc") && sandbox.read("a.csv") == sandbox.read("b.csv"));
}

fn auto_moves_to_hashlife_and_says_so_once() {
    let sandbox = Sandbox::new();
    let outcome = sandbox.run("run gosper-gun -g 3e15 --every 3e14 --json");
    let populations = outcome.out.lines().map(|line| line.parse::<serde_json::Value>().unwrap()["population"].as_u64());
    assert!(populations.eq((0..=10).map(|step| Some(36 + step * 50_000_000_000_000))), "{}", outcome.out);
    assert_eq!(
        (outcome.json()["engine"].as_str(), outcome.err.matches("hashlife engine").count()),
        (Some("hashlife"), 1)
    );
    // `auto` must start on the sparse engine. It must not move to HashLife before the first step, even if the machine
    // is slow to get there.
    assert_eq!(sandbox.run("run gosper-gun -g 1 --json").json()["engine"], "sparse");
    assert!(sandbox.run("run glider --size 9 --engine auto --json").json()["engine"] != "sparse");
}

fn auto_opens_a_tree_of_noise_on_sparse() {
    let sandbox = Sandbox::new();
    sandbox.run("run --size 6000 --engine cpu -g 0 -o soup.mc").ok();
    assert_eq!(sandbox.run("run soup.mc --topology unbounded -g 0 --json").json()["engine"], "sparse");
}

fn auto_moves_at_the_memory_limit() {
    let sandbox = Sandbox::new();
    let run = "run --scene spacefiller -g 4000 --json";
    sandbox.run(&format!("{run} --memory-limit 600k --engine sparse")).refused(2, "memory limit");
    let [small, large] =
        ["--memory-limit 600k", "--engine sparse"].map(|options| sandbox.run(&format!("{run} {options}")).json());
    assert_eq!((&small["digest"], &small["engine"]), (&large["digest"], &"hashlife".into()));
}

/// Golly, lifelib and gol_engines all agree on the expected populations.
fn eight_far_populations_are_right() {
    for (name, power, population) in far_populations::WORKLOADS {
        let result = Sandbox::new().run(&format!("run {COLLECTION}/{name} -g 2^{power} --json")).json();
        assert_eq!(result["population"].as_u64().map(u128::from), Some(population), "{name}");
    }
}

fn a_spacefiller_past_64_bits_agrees_with_golly() {
    let (sandbox, generations) = (Sandbox::new(), (1 << 40) + 5);
    sandbox.run("run --scene spacefiller -g 0 -o max.rle").ok();
    let population = far_in_golly(&sandbox, &sandbox.path("max.rle"), generations, "");
    let summary = sandbox.run(&format!("run max.rle -g {generations}")).ok();
    assert!(population > 1 << 64 && summary.contains(&format!("population {population}\n")), "{population}: {summary}");
}

fn a_request_not_to_skip_gets_a_note() {
    let sandbox = Sandbox::new();
    sandbox.run("run glider --engine hashlife --no-skip").refused(0, "always skips");
    for options in ["--engine hashlife", "--no-skip"] {
        assert_eq!(sandbox.run(&format!("run glider -g 1 {options}")).err, "");
    }
}
