//! Tests of the `hashlife` and `auto` engines: far generations, garbage collection, and switching between engines.

use std::path::Path;

use fastrand::Rng;
use gigalife::{Builder, Engine, ErrorKind, Pattern, Point, Simulation};
use libtest_mimic::Trial;

use crate::{
    Need,
    golly::COLLECTION,
    internals,
    internals::{Action, Tool, Tweaks},
    rig::*,
    support::*,
    trials,
};

pub fn all() -> Vec<Trial> {
    trials![
        a_request_not_to_skip_gets_a_note,
        a_small_store_collects_in_mid_jump,
        the_memory_limit_leaves_a_whole_generation,
        too_little_memory_stops_and_does_not_crawl,
        chaos_may_fill_the_store_again_and_again,
        a_stop_lands_on_a_whole_generation,
        the_end_of_the_plane_leaves_the_last_generation_that_fits,
        a_change_of_stride_keeps_what_was_learnt,
        a_vast_tree_is_counted_but_not_flattened,
        a_vast_tree_refuses_to_list_its_cells,
        verify_tries_deep_jumps,
        kills_lose_nothing,
        auto_moves_to_hashlife_and_says_so_once,
        auto_opens_a_tree_of_noise_on_sparse,
        auto_leaves_hashlife_for_chaos,
        auto_moves_at_the_memory_limit,
        the_viewer_leaps_edits_and_steps_back,
        the_hashlife_folder_agrees_with_golly[Need::Golly],
        eight_far_populations_are_right[Need::Golly],
        a_spacefiller_past_64_bits_agrees_with_golly[Need::Golly],
    ]
}

fn on(engine: Engine, builder: Builder) -> Simulation {
    builder.engine(engine).build().unwrap()
}

fn a_small_store_collects_in_mid_jump() {
    let [mut small, mut large] =
        [200_000, 1 << 30].map(|limit| on(Engine::HashLife, builtin("acorn").memory_limit(limit)));
    [&mut small, &mut large].into_iter().for_each(|simulation| simulation.advance(5206).unwrap());
    assert_eq!((small.population().unwrap(), small.census().unwrap()), (633, large.census().unwrap()));
    // The small store steps more tiles, which shows that it discarded results and had to compute them again.
    assert!(internals::stats(&small).tiles_stepped > internals::stats(&large).tiles_stepped);
}

fn exploding() -> Builder {
    Simulation::builder().cells(random_cells(&mut Rng::with_seed(1), rect(0, 0, 30, 30))).rule("B2/S".parse().unwrap())
}

fn agrees_with_sparse(simulation: &Simulation) {
    let mut expected = on(Engine::Sparse, exploding());
    expected.advance(simulation.generation()).unwrap();
    assert_eq!(simulation.census().unwrap(), expected.census().unwrap());
}

fn the_memory_limit_leaves_a_whole_generation() {
    let mut simulation = on(Engine::HashLife, exploding().memory_limit(400_000));
    assert_eq!(simulation.advance(100_000).unwrap_err().kind(), ErrorKind::Limit);
    assert!(simulation.generation() > 50);
    agrees_with_sparse(&simulation);
}

fn too_little_memory_stops_and_does_not_crawl() {
    let (sandbox, run) = (Sandbox::new(), "--engine hashlife --until 1e7 --json");
    let cramped = sandbox.run(&format!("run --scene metacatacryst {run} --memory-limit 1M --checkpoint state"));
    cramped.refused(2, "memory limit of 1.0 MiB; hashlife has no room to remember its results");
    let [resumed, unbroken] =
        ["state", "--scene metacatacryst"].map(|start| sandbox.run(&format!("run {start} {run}")).json());
    assert!(resumed["digest"].is_string() && resumed["digest"] == unbroken["digest"]);
}

fn chaos_may_fill_the_store_again_and_again() {
    // A chaotic pattern also keeps filling HashLife's store, but with new nodes, so it must be left to run.
    let mut chaos = on(Engine::HashLife, exploding().memory_limit(32 << 20));
    while internals::stats(&chaos).tiles_stepped < 2 << 20 {
        chaos.advance(64).unwrap();
    }
}

fn a_stop_lands_on_a_whole_generation() {
    let (mut simulation, mut polls) = (on(Engine::HashLife, exploding()), 0..15);
    assert!(!simulation.advance_while(1 << 40, |_| polls.next().is_some()).unwrap());
    agrees_with_sparse(&simulation);
    // HashLife must drop the interrupted jump, which would overshoot these three generations.
    simulation.advance(3).unwrap();
    agrees_with_sparse(&simulation);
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

fn a_vast_tree_refuses_to_list_its_cells() {
    let sandbox = Sandbox::new();
    let mut gun = on(Engine::HashLife, builtin("gosper-gun"));
    gun.advance(3_000_000_000_000_000).unwrap();
    for error in
        [gun.to_pattern().unwrap_err(), gun.census().unwrap_err(), gun.save(sandbox.path("a.rle")).unwrap_err()]
    {
        assert!(
            error.kind() == ErrorKind::Limit && error.to_string().contains("its 500,000,000,000,036 cells"),
            "{error}"
        );
    }
    assert!(
        builtin("glider")
            .torus(9, 9)
            .engine(Engine::HashLife)
            .build()
            .unwrap_err()
            .to_string()
            .contains("unbounded plane")
    );
}

fn the_end_of_the_plane_leaves_the_last_generation_that_fits() {
    for engine in [Engine::HashLife, Engine::Auto] {
        let mut glider = on(engine, builtin("glider"));
        assert_eq!(glider.advance(u64::MAX).unwrap_err().kind(), ErrorKind::Limit);
        let bounds = glider.bounds().unwrap().unwrap();
        assert_eq!(
            (glider.population().unwrap(), bounds.y() + bounds.height() as i64 - 1),
            (5, 4_000_000_000_000_000_000)
        );
        // The glider moves one cell every four generations, and its bottom row started at y = 2.
        assert_eq!((glider.generation(), glider.engine()), (4 * (4_000_000_000_000_000_000 - 2), Engine::HashLife));
    }
}

fn a_change_of_stride_keeps_what_was_learnt() {
    let mut gun = on(Engine::HashLife, builtin("gosper-gun"));
    let mut work_of = |generations| {
        let before = internals::stats(&gun).tiles_stepped;
        gun.advance(generations).unwrap();
        internals::stats(&gun).tiles_stepped - before
    };
    let first = work_of(1 << 40);
    [1, 15, 48, (1 << 40) - 64].into_iter().for_each(|generations| assert!(work_of(generations) > 0));
    assert!(work_of(1 << 40) < first / 4);
}

/// `verify` compares after growing strides. The first five total 148 generations, and the sixth is one jump.
fn verify_tries_deep_jumps() {
    // The injected cell is isolated and dies in the next generation, so the fault is seen only where a stride ends.
    let ends_at = |generation| {
        let mut faulty = on(Engine::HashLife, builtin("glider"));
        internals::sabotage(&mut faulty, generation, Point::new(5000, -9)).unwrap();
        faulty.verify(2000).unwrap().difference().is_some()
    };
    assert_eq!([148, 221, 403, 404, 552 + 549].map(ends_at), [true, false, false, true, true]);

    let mut vast = on(Engine::HashLife, builtin("gosper-gun"));
    vast.advance(1 << 50).unwrap();
    let verification = vast.verify(3).unwrap();
    assert!(
        verification.difference().is_none() && !verification.is_complete() && verification.cells_checked() > 10_000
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
    assert_eq!(sandbox.run("run gosper-gun -g 30 --json").json()["engine"], "sparse");
    assert!(sandbox.run("run glider --size 9 --engine auto --json").json()["engine"] != "sparse");
}

fn auto_opens_a_tree_of_noise_on_sparse() {
    let sandbox = Sandbox::new();
    sandbox.run("run --size 6000 --engine cpu -g 0 -o soup.mc").ok();
    assert_eq!(sandbox.run("run soup.mc --topology unbounded -g 0 --json").json()["engine"], "sparse");
}

fn auto_leaves_hashlife_for_chaos() {
    let (sandbox, everywhere) = (Sandbox::new(), rect(-1 << 20, -1 << 20, 1 << 21, 1 << 21));
    sandbox.write("blocks.mc", crate::trees::blocks(20));
    let start = || Simulation::builder().rule("B2/S".parse().unwrap());
    let soup = random_cells(&mut Rng::with_seed(1), rect(0, 0, 600, 600));
    let (mut auto, mut sparse) =
        (on(Engine::Auto, start().file(sandbox.path("blocks.mc"))), on(Engine::Sparse, start().cells(soup.clone())));
    auto.write_rect(everywhere, soup).unwrap();
    assert_eq!(auto.engine(), Engine::HashLife);
    eventually("a move", || auto.advance(24).map(|()| (auto.engine() == Engine::Sparse).then_some(())).unwrap());
    sparse.advance(auto.generation()).unwrap();
    assert_eq!((auto.census().unwrap(), auto.notes().len()), (sparse.census().unwrap(), 1));
}

fn auto_moves_at_the_memory_limit() {
    let sandbox = Sandbox::new();
    let run = "run --scene spacefiller -g 4000 --json";
    sandbox.run(&format!("{run} --memory-limit 600k --engine sparse")).refused(2, "memory limit");
    let [small, large] =
        ["--memory-limit 600k", "--engine sparse"].map(|options| sandbox.run(&format!("{run} {options}")).json());
    assert_eq!((&small["digest"], &small["engine"]), (&large["digest"], &"hashlife".into()));
}

fn the_viewer_leaps_edits_and_steps_back() {
    let rig = &mut paused(internals::tweaked(builtin("gosper-gun").engine(Engine::Auto), Tweaks::default()));
    play(rig, [Action::ChangeSpeed(7 + 30)]);
    assert!(rig.summary().ends_with("paused, 2^40 a step"), "{}", rig.summary());
    // A stride is one second's worth of steps. The gun adds a glider of 5 cells every 30 generations.
    play(rig, [Action::Stride]);
    let (generation, population) = (60 << 40, 36 + (10 << 40));
    assert_eq!((rig.status.generation, rig.status.population), (generation, Some(population)));
    assert_eq!(rig.universe.as_ref().unwrap().engine, Engine::HashLife);
    let cells = rig.runner.simulation.read_rect(rect(0, 0, 99, 99)).unwrap().population();

    drag(rig, Tool::Draw, (10, -3), (12, -3));
    play(rig, [Action::Step, Action::Step, Action::StepBack, Action::StepBack]);
    assert_eq!(rig.runner.simulation.read_rect(rect(10, -3, 3, 1)).unwrap().population(), 3);
    play(rig, [Action::Undo, Action::StepBack, Action::Step, Action::SelectAll, Action::Clear]);
    assert_eq!((rig.status.generation, rig.status.population), (generation, Some(0)));
    play(rig, [Action::Undo, Action::GoTo(generation - 30), Action::Fit]);
    assert_eq!(rig.status.population, Some(population - 5));
    assert_eq!(rig.runner.simulation.read_rect(rect(0, 0, 99, 99)).unwrap().population(), cells);
    assert!(rig.frame().pixels.iter().any(|&pixel| pixel != internals::colour_of_cell(false)));

    play(rig, [Action::ToggleRunning]);
    rig.pass(1001);
    assert_eq!(rig.runner.simulation.generation(), 2 * generation - 30);
    play(rig, [Action::ToggleRunning, Action::UseEngine(Engine::Sparse)]);
    assert!(rig.message.as_ref().unwrap().text.contains("too large for the sparse engine"));
    play(rig, [Action::Reset]);
    assert_eq!(rig.status.population, Some(36));
}

/// Runs a file on bgolly's HashLife, and returns the final population.
fn far_in_golly(sandbox: &Sandbox, file: &Path, generations: u64, output: &str) -> u128 {
    let mut command = sandbox.program("bgolly", &format!("-a HashLife -m {generations} {output}"));
    let text = Outcome::from(command.arg(file).output().unwrap()).out;
    let last = text.lines().rfind(|line| line.contains(": ")).unwrap();
    last.split([':', '(']).nth(1).unwrap().trim().replace(',', "").parse().unwrap()
}

/// Golly also opens the file that gigalife saves, and both must agree one generation later.
fn the_hashlife_folder_agrees_with_golly() {
    let (sandbox, mut agreed) = (Sandbox::new(), 0);
    let generations: u64 = std::env::var("GIGALIFE_FAR").map_or(66_001, |text| text.parse().unwrap());
    let is_saved_as = |simulation: &Simulation, name: &str| {
        let nodes = |simulation: &Simulation| {
            simulation.save(sandbox.path("nodes.mc")).unwrap();
            sandbox.read("nodes.mc").lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join("\n")
        };
        let theirs = on(Engine::HashLife, Simulation::builder().file(sandbox.path(name)));
        theirs.generation() == simulation.generation() && nodes(&theirs) == nodes(simulation)
    };
    for file in std::fs::read_dir(Path::new(COLLECTION).join("HashLife")).unwrap().map(|entry| entry.unwrap().path()) {
        let mut ours = match Simulation::builder().file(&file).engine(Engine::HashLife).build() {
            Err(error) if error.kind() == ErrorKind::Rule => continue,
            built => built.unwrap(),
        };
        ours.advance(generations - ours.generation()).unwrap();
        let population = far_in_golly(&sandbox, &file, generations, "-o theirs.mc");
        assert!(ours.population_u128().unwrap() == population && is_saved_as(&ours, "theirs.mc"), "{}", file.display());
        ours.save(sandbox.path("ours.mc")).unwrap();
        ours.advance(1).unwrap();
        far_in_golly(&sandbox, &sandbox.path("ours.mc"), generations + 1, "-o theirs.mc");
        assert!(is_saved_as(&ours, "theirs.mc"), "{}", file.display());
        agreed += 1;
    }
    assert!(agreed >= 25);
}

/// Golly, lifelib and gol_engines all agree on the expected populations.
fn eight_far_populations_are_right() {
    for (name, power, population) in internals::HASHLIFE_WORKLOADS {
        let mut simulation =
            Simulation::builder().file(Path::new(COLLECTION).join(name)).engine(Engine::Auto).build().unwrap();
        simulation.advance(1 << power).unwrap();
        assert_eq!(simulation.population_u128().unwrap(), population, "{name}");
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
        assert_eq!(sandbox.run(&format!("run glider {options}")).err, "");
    }
}
