//! The `hashlife` engine: against the reference and the sparse engine nearby, and against Golly far away.

use fastrand::Rng;
use gigalife::{
    Builder, Engine, ErrorKind, Pattern, Rule, Simulation,
    internals::{self, Simd, Tweaks},
};
use libtest_mimic::Trial;

use crate::{Need, golly::COLLECTION, support::*, trials};

pub fn all() -> Vec<Trial> {
    trials![
        random_rules_agree_with_the_reference,
        any_strides_and_edits_agree_with_sparse,
        a_small_store_collects_in_mid_jump,
        the_memory_limit_leaves_a_whole_generation,
        a_stop_lands_on_a_whole_generation,
        picture_counts_agree_with_sparse,
        snapshots_go_both_ways,
        a_vast_tree_is_counted_but_not_flattened,
        far_generations_agree_with_golly[Need::Golly],
    ]
}

fn on(engine: Engine, builder: Builder) -> Simulation {
    builder.engine(engine).build().unwrap()
}

fn random_rules_agree_with_the_reference() {
    let (mut rng, instruction_sets) = (Rng::with_seed(6), Simd::supported());
    for (family, centre) in
        [0, -64, 1_000_000_000_000, -3_999_999_999_999_999_000].into_iter().cycle().take(32).enumerate()
    {
        let rule: Rule = if family < 4 { Rule::life() } else { random_rule(&mut rng, family).parse().unwrap() };
        let cells = random_cells(&mut rng, rect(centre - 15, -centre - 15, 30, 30));
        let simd = Some(instruction_sets[family % instruction_sets.len()]);
        let subject = tweaked(Engine::HashLife, Tweaks { simd, ..Tweaks::default() });
        let mut pair = Pair::new(&subject, || Simulation::builder().rule(rule).cells(cells.clone()));
        [1, 17, 7, if family < 4 { 500 } else { 34 }].into_iter().for_each(|generations| pair.advance(generations));
    }
}

/// The second rule has B0, and so steps by another table in odd generations.
fn any_strides_and_edits_agree_with_sparse() {
    let mut rng = Rng::with_seed(7);
    for (rule, longest) in [("B3/S23", 3000), ("B013568/S01", 150), ("B3/S2-i34q", 1000)] {
        let mut both = [Engine::HashLife, Engine::Sparse]
            .map(|engine| on(engine, Simulation::builder().rule(rule.parse().unwrap())));
        for _ in 0..16 {
            let area = random_rect(&mut rng, rect(-150, -150, 300, 300), 90);
            let (cells, stride) = (random_cells(&mut rng, area), [1, 2, 33, rng.u64(..longest)][rng.usize(..4)]);
            for simulation in &mut both {
                simulation.write_rect(area, cells.iter().copied()).unwrap();
                (0..3).for_each(|_| simulation.advance(stride).unwrap());
            }
            assert_eq!(both[0].census().unwrap(), both[1].census().unwrap(), "{rule} by {stride}");
        }
    }
}

fn a_small_store_collects_in_mid_jump() {
    let [mut small, mut large] =
        [200_000, 1 << 30].map(|limit| on(Engine::HashLife, builtin("acorn").memory_limit(limit)));
    [&mut small, &mut large].into_iter().for_each(|simulation| simulation.advance(5206).unwrap());
    assert_eq!((small.population().unwrap(), small.census().unwrap()), (633, large.census().unwrap()));
    // What was collected had to be worked out again.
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

fn a_stop_lands_on_a_whole_generation() {
    let (mut simulation, mut polls) = (on(Engine::HashLife, exploding()), 0..15);
    assert!(!simulation.advance_while(1 << 40, |_| polls.next().is_some()).unwrap());
    agrees_with_sparse(&simulation);
    // The jump that was cut short is too long for this.
    simulation.advance(3).unwrap();
    agrees_with_sparse(&simulation);
}

fn picture_counts_agree_with_sparse() {
    let mut both = [Engine::HashLife, Engine::Sparse].map(|engine| on(engine, builtin("acorn")));
    both.iter_mut().for_each(|simulation| [2000, 6].into_iter().for_each(|stride| simulation.advance(stride).unwrap()));
    for level in [0, 2, 5, 6, 9, 40] {
        let [tree, tiles] =
            both.each_ref().map(|simulation| internals::counts(simulation, level, rect(-45, -50, 100, 90)).unwrap());
        assert!(tree == tiles && tree.1.iter().any(|&changed| changed > 0), "level {level}");
    }
}

fn snapshots_go_both_ways() {
    for engines in [[Engine::HashLife, Engine::Sparse], [Engine::Sparse, Engine::HashLife], [Engine::HashLife; 2]] {
        let (mut from, mut to) = (on(engines[0], builtin("acorn")), on(engines[1], builtin("pulsar")));
        from.advance(700).unwrap();
        internals::restore_from(&mut to, &from).unwrap();
        assert_eq!(live(&to), live(&from));
    }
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

fn far_generations_agree_with_golly() {
    let sandbox = Sandbox::new();
    let runs = [
        ("Life/Signal-Circuitry/Turing-Machine-3-state.rle", 1_234_567),
        ("Life/Breeders/switch-engine-ping-pong.rle", 777_777),
        ("HashLife/metacatacryst.mc", 1_000_003),
    ];
    for (name, generation) in runs {
        let file = format!("{COLLECTION}/{name}");
        sandbox.program("bgolly", &format!("-q -q -a HashLife -m {generation} -o out.mc {file}")).output().unwrap();
        let theirs = on(Engine::Sparse, Simulation::builder().file(sandbox.path("out.mc")));
        let mut ours = on(Engine::HashLife, Simulation::builder().file(&file));
        ours.advance(generation).unwrap();
        assert!(at_origin(&live(&ours)) == at_origin(&live(&theirs)), "{name}");
    }
}
