//! The search for a cycle, checked against brute force.

use std::{
    collections::{BTreeSet, HashMap},
    rc::Rc,
};

use fastrand::Rng;
use gigalife_sim::{Engine, Rule, Simulation};
use gigalife_testing::{random_rules::random_rule, *};

pub fn all() -> Vec<Trial> {
    trials![
        cycles_agree_with_brute_force,
        long_cycles_agree_with_brute_force,
        a_search_from_any_generation_agrees_with_brute_force,
    ]
}

/// Steps one generation at a time, for at most `cap` generations, until the cells recur. Returns the cells of each
/// generation, and the cycle's period and first generation if there is one.
fn brute_force(mut life: Simulation, cap: u64) -> (Vec<Rc<CellSet>>, Option<(u64, u64)>) {
    let (mut history, mut seen) = (Vec::new(), HashMap::new());
    for now in 0..=cap {
        let cells = Rc::new(live(&life));
        history.push(cells.clone());
        // A rule that turns empty space on, and full space off, is stored inverted in odd generations. Equal stored
        // cells are then a repeat only if the generations have the same parity.
        if let Some(first) = seen.insert((cells, life.rule().alternates() && now % 2 == 1), now) {
            return (history, Some((now - first, first)));
        }
        life.advance(1).unwrap();
    }
    (history, None)
}

fn cycles_agree_with_brute_force() {
    let (mut rng, mut kinds) = (Rng::with_seed(1), BTreeSet::new());
    for round in 0..168 {
        // Life gets time for a glider to circle the torus. Under most other rules a soup repeats early or never.
        let (rule, limit) =
            if round % 3 == 0 { (random_rule(&mut rng, round / 3), 200) } else { ("B3/S23".into(), 1500) };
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
        let (history, expected) = brute_force(start(Engine::Reference), limit);
        kinds.insert((rule.parse::<Rule>().unwrap().alternates(), expected.map(|(period, _)| period > 24)));
        let end = expected.map_or(limit, |(period, from)| period + from);
        let engine = if round % 10 == 1 { Engine::Reference } else { Engine::Cpu };
        for cap in BTreeSet::from([limit, end, end - 1]) {
            let mut simulation = start(engine);
            let found = find_cycle(&mut simulation, cap).unwrap();
            assert_eq!(
                (found, simulation.generation()),
                (expected.filter(|_| cap >= end), cap.min(end)),
                "{rule} {width}x{height} seed {seed} cap {cap}"
            );
            assert_eq!(live(&simulation), *history[simulation.generation() as usize]);
        }
    }
    // With and without a background that flips, there were short cycles, long cycles and runs that never repeated.
    assert_eq!(kinds.len(), 6, "{kinds:?}");
}

/// These sparse soups lie on tori that are large enough for gliders to survive and circle them, which gives long
/// periods.
fn long_cycles_agree_with_brute_force() {
    let mut long_periods = 0;
    for seed in 0..20 {
        let (width, height) = [(61, 61), (40, 60), (50, 47)][seed as usize % 3];
        let start = || Simulation::builder().torus(width, height).soup(0.1, seed).engine(Engine::Cpu).build().unwrap();
        let (history, Some((period, first))) = brute_force(start(), u64::MAX) else { unreachable!() };
        let mut simulation = start();
        assert_eq!(find_cycle(&mut simulation, 1 << 40).unwrap(), Some((period, first)), "seed {seed}");
        assert_eq!((simulation.generation(), &live(&simulation)), (first + period, &*history[first as usize]));
        long_periods += u32::from(period > 100);
    }
    assert!(long_periods > 0);
}

fn a_search_from_any_generation_agrees_with_brute_force() {
    for seed in 0..20 {
        let soup = |engine| Simulation::builder().torus(14, 11).soup(0.4, seed).engine(engine).build().unwrap();
        let (period, first) = brute_force(soup(Engine::Reference), u64::MAX).1.unwrap();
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
