//! The search for a cycle, checked against brute force.

use std::collections::HashMap;

use fastrand::Rng;
use gigalife_sim::{Engine, Simulation};
use gigalife_testing::{random_rules::random_rule, *};

pub fn all() -> Vec<Trial> {
    trials![
        cycles_agree_with_brute_force,
        long_cycles_agree_with_brute_force,
        a_search_from_any_generation_agrees_with_brute_force,
    ]
}

fn cycles_agree_with_brute_force() {
    let mut rng = Rng::with_seed(1);
    for round in 0..400 {
        let rule = if round % 4 == 0 { random_rule(&mut rng, round / 4) } else { "B3/S23".into() };
        let (width, height, seed) = (rng.u64(1..20), rng.u64(1..20), rng.u64(..));
        let start = |engine| {
            Simulation::builder()
                .torus(width, height)
                .rule(rule.parse().unwrap())
                .soup(0.4, seed)
                .engine(engine)
                .build()
                .unwrap()
        };
        let (mut reference, mut seen) = (start(Engine::Reference), HashMap::new());
        // A rule that turns empty space on, and full space off, is stored inverted in odd generations. Equal stored
        // cells are then a repeat only if the generations have the same parity.
        let alternates = reference.rule().alternates();
        let mut expected = None;
        while expected.is_none() && reference.generation() <= 1500 {
            let now = reference.generation();
            expected =
                seen.insert((live(&reference), alternates && now % 2 == 1), now).map(|first| (now - first, first));
            reference.advance(u64::from(expected.is_none())).unwrap();
        }
        let end = expected.map_or(1500, |(period, from)| period + from);
        let engine = if round % 10 == 1 { Engine::Reference } else { Engine::Cpu };
        for cap in [1500, end, end - 1] {
            let mut simulation = start(engine);
            let found = find_cycle(&mut simulation, cap).unwrap();
            assert_eq!(
                (found, simulation.generation()),
                (expected.filter(|_| cap >= end), cap.min(end)),
                "{rule} {width}x{height} seed {seed} cap {cap}"
            );
            let mut plain = start(Engine::Cpu);
            plain.advance(simulation.generation()).unwrap();
            assert_eq!(live(&simulation), live(&plain));
        }
    }
}

/// These sparse soups lie on tori that are large enough for gliders to survive and circle them, which gives long
/// periods.
fn long_cycles_agree_with_brute_force() {
    let mut long_periods = 0;
    for seed in 0..60 {
        let (width, height) = [(61, 61), (40, 60), (50, 47)][seed as usize % 3];
        let start = || Simulation::builder().torus(width, height).soup(0.1, seed).engine(Engine::Cpu).build().unwrap();
        let (mut plain, mut seen) = (start(), HashMap::new());
        let first = loop {
            match seen.insert(live(&plain), plain.generation()) {
                Some(first) => break first,
                None => plain.advance(1).unwrap(),
            }
        };
        let (mut simulation, period) = (start(), plain.generation() - first);
        assert_eq!(find_cycle(&mut simulation, 1 << 40).unwrap(), Some((period, first)), "seed {seed}");
        assert_eq!((simulation.generation(), live(&simulation)), (plain.generation(), live(&plain)));
        long_periods += u32::from(period > 100);
    }
    assert!(long_periods > 0);
}

fn a_search_from_any_generation_agrees_with_brute_force() {
    for seed in 0..20 {
        let soup = |engine| Simulation::builder().torus(14, 11).soup(0.4, seed).engine(engine).build().unwrap();
        let (mut reference, mut seen) = (soup(Engine::Reference), std::collections::HashMap::new());
        let first = loop {
            match seen.insert(live(&reference), reference.generation()) {
                Some(first) => break first,
                None => reference.advance(1).unwrap(),
            }
        };
        let period = reference.generation() - first;
        for start in [0, first / 2, first.saturating_sub(1), first, first + 1, first + 3 * period] {
            let end = start.max(first) + period;
            // The generation limits are ample, just enough to see the cycle, and one too few.
            for cap in [1 << 20, end - start, end - start - 1] {
                let mut simulation = soup(Engine::Cpu);
                simulation.advance(start).unwrap();
                let cycle = simulation.advance_until_stable(cap, |_| true).unwrap();
                let expected = (period, (start < first || start == 0).then_some(first));
                assert_eq!(
                    (cycle.map(|cycle| (cycle.period, cycle.stable_from)), simulation.generation()),
                    ((start + cap >= end).then_some(expected), end.min(start + cap)),
                    "seed {seed}, from {start}, cap {cap}"
                );
            }
        }
    }
}
