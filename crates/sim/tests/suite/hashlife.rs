//! Tests of the `hashlife` and `auto` engines: far generations, garbage collection, and switching between engines.

use std::{path::Path, time::Duration};

use fastrand::Rng;
use gigalife_sim::{Builder, Engine, ErrorKind, Point, Simulation, sabotage::sabotage};
use gigalife_testing::{
    files::blocks,
    golly::{COLLECTION, far_in_golly},
    *,
};

pub fn all() -> Vec<Trial> {
    trials![
        a_small_store_collects_in_mid_jump,
        the_memory_limit_leaves_a_whole_generation,
        chaos_may_fill_the_store_again_and_again,
        a_stop_lands_on_a_whole_generation,
        the_end_of_the_plane_leaves_the_last_generation_that_fits,
        a_change_of_stride_keeps_what_was_learnt,
        a_vast_tree_refuses_to_list_its_cells,
        verify_tries_deep_jumps,
        auto_moves_only_to_a_clearly_faster_engine,
        auto_leaves_hashlife_when_it_is_slower,
        the_hashlife_folder_agrees_with_golly[Need::Golly],
    ]
}

fn on(engine: Engine, builder: Builder) -> Simulation {
    builder.engine(engine).build().unwrap()
}

fn a_small_store_collects_in_mid_jump() {
    let [mut small, mut large] =
        [200_000, 1 << 30].map(|limit| on(Engine::HashLife, builtin("acorn").memory_limit(limit)));
    [&mut small, &mut large].into_iter().for_each(|simulation| simulation.advance(5206).unwrap());
    assert_eq!((small.population().unwrap(), small.summary().unwrap()), (633, large.summary().unwrap()));
    // With less memory HashLife steps more tiles, which shows that it discarded results and computed them again.
    assert!(small.stats().tiles_stepped > large.stats().tiles_stepped);
}

fn exploding() -> Builder {
    Simulation::builder().cells(random_cells(&mut Rng::with_seed(1), rect(0, 0, 30, 30))).rule("B2/S".parse().unwrap())
}

fn agrees_with_sparse(simulation: &Simulation) {
    let mut expected = on(Engine::Sparse, exploding());
    expected.advance(simulation.generation()).unwrap();
    assert_eq!(simulation.summary().unwrap(), expected.summary().unwrap());
}

fn the_memory_limit_leaves_a_whole_generation() {
    let mut simulation = on(Engine::HashLife, exploding().memory_limit(400_000));
    assert_eq!(simulation.advance(100_000).unwrap_err().kind(), ErrorKind::Limit);
    assert!(simulation.generation() > 50);
    agrees_with_sparse(&simulation);
}

fn chaos_may_fill_the_store_again_and_again() {
    // HashLife gives a memory error if it keeps discarding and recomputing the same nodes. A chaotic pattern also fills
    // its memory again and again, but with new nodes each time, so this run must not get that error.
    let mut chaos = on(Engine::HashLife, exploding().memory_limit(32 << 20));
    while chaos.stats().tiles_stepped < 2 << 20 {
        chaos.advance(64).unwrap();
    }
}

fn a_stop_lands_on_a_whole_generation() {
    let (mut simulation, mut polls) = (on(Engine::HashLife, exploding()), 0..15);
    assert!(!simulation.advance_while(1 << 40, |_| polls.next().is_some()).unwrap());
    agrees_with_sparse(&simulation);
    // The run above was stopped in the middle of a long jump. HashLife must not resume that jump, which would go far
    // past these three generations.
    simulation.advance(3).unwrap();
    agrees_with_sparse(&simulation);
}

fn a_vast_tree_refuses_to_list_its_cells() {
    let sandbox = Sandbox::new();
    let mut gun = on(Engine::HashLife, builtin("gosper-gun"));
    gun.advance(3_000_000_000_000_000).unwrap();
    for error in
        [gun.to_pattern().unwrap_err(), gun.summary().unwrap_err(), gun.save(sandbox.path("a.rle")).unwrap_err()]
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
        let before = gun.stats().tiles_stepped;
        gun.advance(generations).unwrap();
        gun.stats().tiles_stepped - before
    };
    let first = work_of(1 << 40);
    [1, 15, 48, (1 << 40) - 64].into_iter().for_each(|generations| assert!(work_of(generations) > 0));
    assert!(work_of(1 << 40) < first / 4);
}

/// On HashLife, `verify` must also check long jumps, and not only short advances. Its first five advances end at
/// generation 148 and the sixth should jump straight to 404, which the test detects by injecting faults.
fn verify_tries_deep_jumps() {
    // The injected wrong cell is isolated and dies in the next generation. So `verify` finds it only if it compares the
    // cells at exactly `generation`.
    let ends_at = |generation| {
        let mut faulty = on(Engine::HashLife, builtin("glider"));
        sabotage(&mut faulty, generation, Point::new(5000, -9)).unwrap();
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

/// Builds a universe on the `auto` engine with made-up timings: a generation takes 1 ms on the sparse engine, and
/// `MICROSECONDS` on HashLife.
fn on_auto<const MICROSECONDS: u64>(builder: Builder) -> Simulation {
    let cost = |engine| Duration::from_micros(if engine == Engine::HashLife { MICROSECONDS } else { 1000 });
    tweaked(Engine::Auto, Tweaks { generation_cost: Some(cost), ..Tweaks::default() }).build(builder)
}

fn auto_moves_only_to_a_clearly_faster_engine() {
    let runs = [
        (on_auto::<500>(builtin("acorn")), Engine::HashLife),
        (on_auto::<850>(builtin("acorn")), Engine::Sparse),
        (on_auto::<5000>(builtin("acorn")), Engine::Sparse),
    ];
    for (mut acorn, winner) in runs {
        (0..2603).for_each(|_| acorn.advance(2).unwrap());
        assert_eq!((acorn.engine(), acorn.notes().len()), (winner, usize::from(winner == Engine::HashLife)));
        // The acorn is known to settle at generation 5206 with 633 cells.
        assert_eq!(acorn.population().unwrap(), 633);
    }
}

fn auto_leaves_hashlife_when_it_is_slower() {
    let (sandbox, everywhere) = (Sandbox::new(), rect(-1 << 20, -1 << 20, 1 << 21, 1 << 21));
    sandbox.write("blocks.mc", blocks(20));
    let mut auto =
        on_auto::<10_000>(Simulation::builder().rule("B2/S".parse().unwrap()).file(sandbox.path("blocks.mc")));
    auto.write_rect(everywhere, live(&on(Engine::Sparse, exploding()))).unwrap();
    assert_eq!(auto.engine(), Engine::HashLife);
    (0..5).for_each(|_| auto.advance(24).unwrap());
    assert_eq!((auto.engine(), auto.notes().len()), (Engine::Sparse, 1));
    agrees_with_sparse(&auto);
}

/// Runs Golly's HashLife patterns in both programs. Golly then opens the result that gigalife saved, and the two must
/// still agree one generation later.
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
        assert!(ours.population().unwrap() == population && is_saved_as(&ours, "theirs.mc"), "{}", file.display());
        ours.save(sandbox.path("ours.mc")).unwrap();
        ours.advance(1).unwrap();
        far_in_golly(&sandbox, &sandbox.path("ours.mc"), generations + 1, "-o theirs.mc");
        assert!(is_saved_as(&ours, "theirs.mc"), "{}", file.display());
        agreed += 1;
    }
    assert!(agreed >= 25);
}
