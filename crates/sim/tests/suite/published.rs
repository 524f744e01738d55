//! Tests against published facts about well-known patterns, and on patterns that have exposed bugs in other Life
//! programs.

use gigalife_sim::{Engine, ErrorKind, Simulation};
use gigalife_testing::*;

pub fn all() -> Vec<Trial> {
    let mut all = trials![
        methuselahs,
        builtins_have_their_periods,
        the_plane_ends_in_an_error,
        the_memory_limit_stops_on_a_whole_generation,
    ];
    for subject in
        subjects().into_iter().filter(|subject| ["gpu", "sparse", "cpu_no_skip"].contains(&subject.name.as_str()))
    {
        all.push(trial(format!("published::reported_faults::{}", subject.name), subject.needs, move || {
            reported_faults(&subject)
        }));
    }
    all
}

fn population_at(name: &str, generation: u64) -> u128 {
    let mut simulation = builtin(name).build().unwrap();
    simulation.advance(generation).unwrap();
    simulation.population().unwrap()
}

fn methuselahs() {
    for (name, generation, population) in [
        ("r-pentomino", 1103, 116),
        ("acorn", 5206, 633),
        ("rabbits", 17331, 1744),
        ("diehard", 130, 0),
        ("pi-heptomino", 173, 55),
    ] {
        assert_eq!(population_at(name, generation), population, "{name}");
    }
    assert_ne!(population_at("diehard", 129), 0);
    assert_eq!(population_at("gosper-gun", 300), 36 + 10 * 5);
    assert_eq!(population_at("simkin-gun", 1320) - population_at("simkin-gun", 120), 10 * 5);
    assert!(population_at("switch-engine", 20_000) > population_at("switch-engine", 10_000) + 500);
}

fn builtins_have_their_periods() {
    let still = [
        ("block", 1),
        ("beehive", 1),
        ("eater", 1),
        ("blinker", 2),
        ("toad", 2),
        ("beacon", 2),
        ("pulsar", 3),
        ("figure-eight", 8),
        ("pentadecathlon", 15),
    ];
    let moving = [("glider", 4), ("lwss", 4), ("mwss", 4), ("hwss", 4), ("copperhead", 10)];
    for (name, period) in still.into_iter().chain(moving) {
        let mut simulation = builtin(name).engine(Engine::Reference).build().unwrap();
        let phases: Vec<CellSet> =
            simulation.iter_generations().take(period + 1).map(|cells| set(cells.unwrap().cells())).collect();
        assert_eq!(
            (1..=period).find(|&later| at_origin(&phases[later]) == at_origin(&phases[0])),
            Some(period),
            "{name}"
        );
        assert_eq!(phases[period] == phases[0], still.contains(&(name, period)), "{name}");
    }
}

fn reported_faults(subject: &Subject) {
    let folder = test_data("cases");
    let index = std::fs::read_to_string(folder.join("index.tsv")).unwrap();
    for case in index.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let mut builder = Simulation::builder().file(folder.join(case[0]));
        if case[2] == "ERROR" {
            assert!(builder.build().unwrap_err().to_string().contains("14x1 cells, larger than its 10x8 grid"));
            continue;
        }
        if subject.engine != Engine::Sparse
            && gigalife_sim::Pattern::open(folder.join(case[0])).unwrap().topology().is_none()
        {
            builder = builder.torus(1024, 1024);
        }
        let mut simulation = subject.build(builder);
        simulation.advance(case[1].parse().unwrap()).unwrap();
        assert_eq!(simulation.population().unwrap().to_string(), case[2], "{case:?}");
    }
}

fn the_plane_ends_in_an_error() {
    for engine in [Engine::Sparse, Engine::HashLife, Engine::Reference] {
        let glider = "#CXRLE Pos=3999999999999999900,0\nx = 3, y = 3\nbo$2bo$3o!".parse().unwrap();
        let mut simulation = Simulation::builder().pattern(glider).engine(engine).build().unwrap();
        assert_eq!(simulation.advance(1000).unwrap_err().kind(), ErrorKind::Limit);
        assert!((360..400).contains(&simulation.generation()) && simulation.population().unwrap() == 5);
    }
    assert_eq!(Simulation::builder().cells([(i64::MAX, 0)]).build().unwrap_err().kind(), ErrorKind::Limit);
}

fn the_memory_limit_stops_on_a_whole_generation() {
    let start = || builtin("r-pentomino").rule("B12/S1".parse().unwrap());
    let (mut limited, mut free) = (start().memory_limit(200_000).build().unwrap(), start().build().unwrap());
    assert_eq!(limited.advance(100_000).unwrap_err().kind(), ErrorKind::Limit);
    free.advance(limited.generation()).unwrap();
    assert_eq!(limited.summary().unwrap(), free.summary().unwrap());

    // The tiles that a glider has left must be freed, or this run would exceed the memory limit.
    let mut glider = builtin("glider").memory_limit(20_000).build().unwrap();
    glider.advance(200_000).unwrap();
    assert_eq!(glider.summary().unwrap().bounds(), Some(rect(50_000, 50_000, 3, 3)));
}
