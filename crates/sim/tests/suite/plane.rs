//! The tests that every engine must pass on the unbounded plane, under each of its settings.

use fastrand::Rng;
use gigalife_cpu::simd::Simd;
use gigalife_sim::{Engine, Rule, Simulation};
use gigalife_testing::{random_rules::random_rule, *};

pub fn all() -> Vec<Trial> {
    let tests = [
        ("rules", rules as fn(&Subject)),
        ("any_strides_and_edits", any_strides_and_edits),
        ("light_crosses_empty_space", light_crosses_empty_space),
        ("counts_for_pictures", counts_for_pictures),
        ("cycles", cycles),
        ("populations_ride_with_the_steps", populations_ride_with_the_steps),
        ("a_stop_lands_on_a_whole_generation", a_stop_lands_on_a_whole_generation),
        ("snapshots_go_to_any_engine", snapshots_go_to_any_engine),
    ];
    let named = |name: &str, engine, tweaks| Subject { name: name.into(), ..tweaked(engine, tweaks) };
    let mut subjects = vec![
        named("sparse", Engine::Sparse, Tweaks::default()),
        Subject { skips: false, ..named("sparse_no_skip", Engine::Sparse, Tweaks::default()) },
        named(
            "hashlife_always_collecting",
            Engine::HashLife,
            Tweaks { memory_limit: Some(400_000), ..Tweaks::default() },
        ),
        named("auto_always_moving", Engine::Auto, Tweaks { is_restless: true, ..Tweaks::default() }),
    ];
    subjects.extend(crate::gpu_plane::subjects());
    for simd in Simd::supported() {
        subjects.push(named(
            &format!("hashlife_{}", simd.name()),
            Engine::HashLife,
            Tweaks { simd: Some(simd), ..Tweaks::default() },
        ));
    }
    let mut all = vec![trial("plane::a_restless_auto_does_move", &[], a_restless_auto_does_move)];
    for subject in subjects {
        for (name, test) in tests {
            let subject = subject.clone();
            all.push(trial(format!("plane::{}::{name}", subject.name), subject.needs, move || test(&subject)));
        }
    }
    all
}

fn a_restless_auto_does_move() {
    let mut simulation =
        tweaked(Engine::Auto, Tweaks { is_restless: true, ..Tweaks::default() }).build(builtin("acorn"));
    for engine in [Engine::HashLife, Engine::Sparse, Engine::HashLife] {
        assert!((0..10).any(|_| simulation.advance(5).map(|()| simulation.engine() == engine).unwrap()), "{engine}");
    }
    assert_eq!(simulation.notes().len(), 1);
}

fn rules(subject: &Subject) {
    let mut rng = Rng::with_seed(6);
    let centres = [0, -64, -464, 1_000_000_000_000, -3_999_999_999_999_999_000];
    // The GPU engine gets fewer rules, because it must compile a shader for each.
    let count = if subject.engine == Engine::Gpu { 9 } else { 32 };
    for (family, centre) in centres.into_iter().cycle().take(count).enumerate() {
        let rule: Rule = if family < 4 { Rule::life() } else { random_rule(&mut rng, family).parse().unwrap() };
        let cells = random_cells(&mut rng, rect(centre - 15, -centre - 15, 30, 30));
        let mut pair = Pair::new(subject, || Simulation::builder().rule(rule).cells(cells.clone()));
        [1, 24, 7, if family < 4 { 500 } else { 17 }].into_iter().for_each(|generations| pair.advance(generations));
    }
}

/// Mixes random edits with advances of random lengths, under three rules of which one has B0. The reference engine
/// would be too slow, so the expected cells come from the sparse engine on a torus too large to wrap.
fn any_strides_and_edits(subject: &Subject) {
    let mut rng = Rng::with_seed(7);
    for (rule, longest) in [("B3/S23", 700), ("B013568/S01", 40), ("B3/S2-i34q", 400)] {
        let start = || Simulation::builder().rule(rule.parse().unwrap());
        let mut pair =
            Pair::of(subject.build(start()), start().torus(1 << 20, 1 << 20).engine(Engine::Sparse).build().unwrap());
        for _ in 0..12 {
            let area = random_rect(&mut rng, rect(-150, -150, 300, 300), 90);
            pair.write(area, &random_cells(&mut rng, area));
            let longest = if subject.tweaks.regrids_every_pass { 40 } else { longest };
            let stride = [1, 2, 33, rng.u64(..longest)][rng.usize(..4)];
            (0..3).for_each(|_| pair.advance(stride));
        }
    }
}

fn light_crosses_empty_space(subject: &Subject) {
    for (dx, dy) in [(0, 1), (-1, 0), (1, -1), (-1, -1), (1, 1)] {
        let rule = Rule::from_fn(|cells| cells.get(-dx, -dy));
        let mut simulation = subject.build(Simulation::builder().rule(rule).cells([(63, 64)]));
        // The two longest advances are left out if the GPU engine is set to replace its grid every few generations,
        // which is slow.
        let strides = if subject.tweaks.regrids_every_pass { 4 } else { 6 };
        for generations in [1, 15, 64, 128, 3120, 4096].into_iter().take(strides) {
            simulation.advance(generations).unwrap();
            let moved = |from: i64, by: i32| from + i64::from(by) * simulation.generation() as i64;
            assert_eq!(live(&simulation), [(moved(63, dx), moved(64, dy))].into());
        }
    }
}

fn counts_for_pictures(subject: &Subject) {
    let cells = random_cells(&mut Rng::with_seed(5), rect(-300, -200, 500, 330));
    let mut simulation = subject.build(Simulation::builder().cells(cells.clone()));
    simulation.advance(1).unwrap();
    let after = live(&simulation);
    for level in [0, 1, 3, 5, 6, 7, 9, 40] {
        let blocks = rect(-100 >> level, -150 >> level, (400 >> level) + 2, (250 >> level) + 2);
        let counted = |cells: &mut dyn Iterator<Item = &(i64, i64)>| counts_in_blocks(cells.copied(), level, blocks);
        let expected = (counted(&mut after.iter()), counted(&mut after.symmetric_difference(&cells)));
        assert!(block_counts(&simulation, level, blocks).unwrap() == expected, "level {level}");
    }
}

fn cycles(subject: &Subject) {
    let cycle = |name, cap| find_cycle(&mut subject.build(builtin(name)), cap).unwrap();
    assert_eq!(cycle("glider", 1200), None);
    assert_eq!(cycle("diehard", 500), Some((1, 130)));
    assert_eq!(cycle("pentadecathlon", 9000), Some((15, 0)));
    assert_eq!(cycle("pi-heptomino", 9000), Some((2, 173)));
}

fn populations_ride_with_the_steps(subject: &Subject) {
    let mut pair = Pair::new(subject, || builtin("r-pentomino"));
    for (generations, every) in [(300, 1), (100, 7), (170, 48), (400, 128)] {
        pair.advance_counting(generations, every);
    }
}

fn a_stop_lands_on_a_whole_generation(subject: &Subject) {
    let mut simulation = subject.build(builtin("glider"));
    for _ in 0..6 {
        let (before, mut asked) = (simulation.generation(), 0);
        let keep_going = |now| {
            asked = now;
            now == before
        };
        // The run may also finish: `auto` can move to HashLife, which may jump to the end before the callback is asked
        // again.
        let has_arrived = simulation.advance_while(1 << 60, keep_going).unwrap();
        let now = simulation.generation();
        assert!(now > before && now == if has_arrived { before + (1 << 60) } else { asked });
        let mut expected = builtin("glider").engine(Engine::Reference).build().unwrap();
        expected.advance(now % 4).unwrap();
        let way = (now / 4) as i64;
        assert_eq!(live(&simulation), live(&expected).into_iter().map(|(x, y)| (x + way, y + way)).collect());
    }
}

fn snapshots_go_to_any_engine(subject: &Subject) {
    let mut own = subject.build(builtin("acorn"));
    own.advance(701).unwrap();
    for engine in [Engine::Sparse, Engine::HashLife, Engine::Reference] {
        let mut other = builtin("pulsar").engine(engine).build().unwrap();
        restore_from(&mut other, &own).unwrap();
        assert_eq!((other.generation(), live(&other)), (701, live(&own)));
        let mut back = subject.build(builtin("glider"));
        back.advance(100).unwrap();
        restore_from(&mut back, &other).unwrap();
        Pair::of(back, other).advance(30);
    }
}
