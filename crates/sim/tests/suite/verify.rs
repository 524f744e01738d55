//! Tests of `verify`, which compares an engine with the reference engine. It must pass a correct engine, and name the
//! first wrong cell and generation of a faulty one.

use gigalife_sim::{Engine, ErrorKind, Point, Simulation, sabotage::sabotage};
use gigalife_testing::*;

pub fn all() -> Vec<Trial> {
    trials![
        a_fault_is_named,
        a_fault_on_the_plane_is_named,
        sampling_passes_on_every_grid,
        sampling_finds_faults_at_corners_and_seams[Need::Gpu],
        a_wrong_state_is_named,
        long_ranges_are_sampled,
        the_reference_is_refused,
    ]
}

fn a_fault_is_named() {
    for generation in [1, 2, 40, 73, 100] {
        let start = || Simulation::builder().torus(90, 70).soup(0.5, 3).engine(Engine::Cpu).build().unwrap();
        let (mut faulty, mut sound, cell) = (start(), start(), Point::new(-45, 11));
        sabotage(&mut faulty, generation, cell).unwrap();
        let found = faulty.verify(100).unwrap().difference().unwrap();
        let verification = sound.verify(generation).unwrap();
        assert_eq!(
            (verification.difference(), verification.is_complete(), verification.cells_checked()),
            (None, true, 6300)
        );
        assert_eq!(
            (found.generation(), found.cell(), found.should_be_alive()),
            (generation, cell, sound.is_alive(cell).unwrap())
        );
    }
}

fn a_fault_on_the_plane_is_named() {
    let mut simulation = builtin("acorn").build().unwrap();
    sabotage(&mut simulation, 73, Point::new(5000, -9)).unwrap();
    let found = simulation.verify(100).unwrap().difference().unwrap();
    assert_eq!((found.generation(), found.cell()), (73, Point::new(5000, -9)));
}

fn sampling_passes_on_every_grid() {
    for (grid, generations) in
        [(":T900,700", 30), (":P900,700", 30), (":T5,3000", 30), (":K900*,700", 30), (":S600", 9)]
    {
        let builder =
            Simulation::builder().topology(grid.parse().unwrap()).soup(0.5, 1).rule("B03/S23".parse().unwrap());
        let verification = verify_by_sampling(&mut builder.engine(Engine::Cpu).build().unwrap(), generations).unwrap();
        assert_eq!((verification.difference(), verification.is_complete()), (None, false), "{grid}");
        assert!((1..630_000).contains(&verification.cells_checked()));
    }
}

fn sampling_finds_faults_at_corners_and_seams() {
    let subject = subjects().into_iter().find(|subject| subject.name == "gpu_tiny_bands").unwrap();
    let start = || subject.build(Simulation::builder().torus(4000, 600).soup(0.5, 1));
    let seam = start().seams()[1];
    for cell in [Point::new(1999, 299), Point::new(-2000, seam)] {
        let mut simulation = start();
        sabotage(&mut simulation, 3, cell).unwrap();
        let found = verify_by_sampling(&mut simulation, 3).unwrap().difference().unwrap();
        assert_eq!((found.generation(), found.cell()), (3, cell));
    }
}

fn a_wrong_state_is_named() {
    let builder = Simulation::builder().torus(40, 30).rule("WireWorld".parse().unwrap());
    let mut simulation = builder.engine(Engine::Cpu).build().unwrap();
    simulation.set_state((3, 4), 3).unwrap();
    sabotage(&mut simulation, 20, Point::new(3, 4)).unwrap();
    assert_eq!(simulation.verify(19).unwrap().difference(), None);
    let found = simulation.verify(1).unwrap().difference().unwrap();
    assert_eq!((found.found_state(), found.expected_state(), found.should_be_alive()), (2, 3, true));
    assert!(found.to_string().ends_with("state 2 (electron tail), but state 3 (wire) in the reference"), "{found}");
}

fn long_ranges_are_sampled() {
    let rule = "R40,C3,M1,S1500..4000,B1500..3300,NM".parse().unwrap();
    for grid in [":T200,150", ":P200,150"] {
        let builder = || Simulation::builder().topology(grid.parse().unwrap()).soup(0.5, 1).rule(rule);
        let [mut sound, mut faulty] = [0; 2].map(|_| builder().engine(Engine::Cpu).build().unwrap());
        let verification = verify_by_sampling(&mut sound, 3).unwrap();
        assert_eq!((verification.difference(), verification.is_complete()), (None, false), "{grid}");
        assert!(sound.population().unwrap() > 0);
        sabotage(&mut faulty, 1, Point::new(99, 74)).unwrap();
        let found = verify_by_sampling(&mut faulty, 3).unwrap().difference().unwrap();
        assert_eq!((found.generation(), found.cell()), (1, Point::new(99, 74)));
    }
}

fn the_reference_is_refused() {
    let mut simulation = builtin("glider").engine(Engine::Reference).build().unwrap();
    assert_eq!(simulation.verify(1).unwrap_err().kind(), ErrorKind::Invalid);
}
