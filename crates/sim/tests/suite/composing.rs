//! Tests of building a starting universe from parts: a rectangle of soup, and patterns placed at chosen positions.

use gigalife_sim::{
    Builder, Engine, Pattern, Rule, Simulation, Topology,
    Transform::{FlipLeftRight, Identity},
};
use gigalife_testing::{patterns::pattern, *};

pub fn all() -> Vec<Trial> {
    trials![
        a_patch_is_the_soup_of_a_grid_of_its_size,
        the_gpu_fills_a_patch_across_bands[Need::Gpu],
        each_transform_turns_as_its_name_says,
        a_pattern_is_turned_and_then_advanced_under_the_universes_rule,
        a_pattern_wraps_around_a_torus_and_no_other_edge,
        later_cells_lie_on_top_and_erase_nothing,
        trees_are_turned_moved_and_joined_as_cells_are,
    ]
}

fn soup_of_grid(width: u64, height: u64) -> CellSet {
    live(&Simulation::builder().torus(width, height).soup(0.37, 5).engine(Engine::Reference).build().unwrap())
}

fn patch_on(subject: &Subject, topology: Topology, width: u64, height: u64) -> CellSet {
    live(&subject.build(Simulation::builder().topology(topology).soup_size(width, height).soup(0.37, 5)))
}

fn a_patch_is_the_soup_of_a_grid_of_its_size() {
    let (plane, grid) = (Topology::UNBOUNDED, Topology::bounded(1001, 300).unwrap());
    let cases = [
        (Engine::Sparse, plane),
        (Engine::HashLife, plane),
        (Engine::Reference, plane),
        (Engine::Sparse, ":T0,300".parse().unwrap()),
        (Engine::Cpu, grid),
        (Engine::Reference, grid),
    ];
    for (width, height) in [(16, 16), (3, 300), (1001, 7), (97, 71)] {
        let expected = soup_of_grid(width, height);
        for (engine, topology) in cases {
            let found = patch_on(&tweaked(engine, Tweaks::default()), topology, width, height);
            assert!(found == expected, "{width}x{height} on {engine}");
        }
    }
    assert!(builtin("glider").soup_size(4, 4).build().unwrap_err().to_string().contains("needs a soup"));
}

fn the_gpu_fills_a_patch_across_bands() {
    let subject = subjects().into_iter().find(|subject| subject.name == "gpu_tiny_bands").unwrap();
    for (width, height) in [(171, 131), (900, 150)] {
        assert!(patch_on(&subject, Topology::torus(900, 150).unwrap(), width, height) == soup_of_grid(width, height));
    }
    Pair::new(&subject, || Simulation::builder().torus(900, 150).soup(0.4, 1).soup_size(171, 131)).advance(13);
}

fn on_sparse(builder: Builder) -> Simulation {
    builder.engine(Engine::Sparse).build().unwrap()
}

fn each_transform_turns_as_its_name_says() {
    let cases = [
        ("identity", "3o$o!"),
        ("flip_x", "3o$2bo!"),
        ("flip_y", "o$3o!"),
        ("rcw", "2o$bo$bo!"),
        ("rccw", "o$o$2o!"),
        ("flip", "2bo$3o!"),
        ("swap_xy", "2o$o$o!"),
        ("swap_xy_flip", "bo$bo$2o!"),
        ("ROT90", "o$o$2o!"),
        ("Flip-X", "3o$2bo!"),
    ];
    let far = pattern("#CXRLE Pos=3999999999999999990,-70\nx = 3, y = 2\n3o$o!");
    for (name, expected) in cases {
        let placed = on_sparse(Simulation::builder().place(far.clone(), (-65, 63), name.parse().unwrap(), 0));
        assert_eq!(live(&placed), pattern(expected).cells().map(|cell| (cell.x - 65, cell.y + 63)).collect(), "{name}");
    }
}

/// `B2/S34H` and `W30` are not mirror-symmetric, so they show whether the flip is applied before the stepping.
fn a_pattern_is_turned_and_then_advanced_under_the_universes_rule() {
    for rule in ["B3/S23", "B03/S23", "345/2/4", "LifeHistory", "B2/S34H", "W30"] {
        let rule: Rule = rule.parse().unwrap();
        let mut alone =
            Simulation::builder().rule(rule).pattern(pattern("2o$o$2o$bo!")).engine(Engine::Reference).build().unwrap();
        alone.advance(6).unwrap();
        let cells = states_of(&alone.to_pattern().unwrap());
        let (left, top) = (cells.iter().map(|cell| cell.0).min().unwrap(), cells[0].1);
        let placed =
            on_sparse(Simulation::builder().rule(rule).place(pattern("2o$bo$2o$o!"), (5, -9), FlipLeftRight, 6));
        let expected: Vec<_> = cells.iter().map(|&(x, y, state)| (x - left + 5, y - top - 9, state)).collect();
        assert_eq!((states_of(&placed.to_pattern().unwrap()), placed.generation()), (expected, 0), "{rule}");
    }
}

fn a_pattern_wraps_around_a_torus_and_no_other_edge() {
    let block_on = |grid: &str, x: i64, y: i64| {
        let builder = Simulation::builder().topology(grid.parse().unwrap()).engine(Engine::Sparse);
        builder
            .place(pattern("2o$2o!"), (x, y), Identity, 0)
            .build()
            .map(|life| live(&life))
            .map_err(|error| error.to_string())
    };
    let corners = Ok(CellSet::from([(-5, -4), (4, -4), (-5, 3), (4, 3)]));
    assert_eq!(block_on(":T10,8", 4, 3), corners);
    assert_eq!(block_on(":T10,8", -3_999_999_999_999_999_996, 803), corners);
    assert_eq!(block_on(":T0,8", 99, 3), Ok([(99, -4), (100, -4), (99, 3), (100, 3)].into()));
    assert_eq!(block_on(":P10,8", 3, 2).unwrap().len(), 4);
    for grid in [":P10,8", ":K10*,8", ":T10+1,8"] {
        assert!(block_on(grid, 4, 2).unwrap_err().contains("off the grid"), "{grid}");
    }
    assert!(block_on(":T1,8", 0, 0).unwrap_err().contains("larger than the grid"));
    assert!(block_on(":T10,8", i64::MAX, 0).unwrap_err().contains("end of the plane"));
}

fn later_cells_lie_on_top_and_erase_nothing() {
    let wire = pattern("x = 3, y = 1, rule = WireWorld\n3C!");
    let signal = pattern("x = 4, y = 1, rule = WireWorld\nB.AB!");
    for engine in [Engine::Sparse, Engine::HashLife] {
        let builder = Simulation::builder().pattern(wire.clone()).place(signal.clone(), (0, 0), Identity, 0);
        assert_eq!(builder.engine(engine).build().unwrap().read_states(rect(0, 0, 4, 1)).unwrap(), [2, 3, 1, 2]);
    }
    let soup = || Simulation::builder().torus(30, 30).soup(0.3, 2);
    let mut expected = live(&on_sparse(soup()));
    expected.extend([(0, 0), (3, 0), (4, 0)]);
    assert_eq!(live(&on_sparse(soup().place(pattern("o2b2o!"), (0, 0), Identity, 0))), expected);
}

fn trees_are_turned_moved_and_joined_as_cells_are() {
    let (mut rng, rule) = (fastrand::Rng::with_seed(25), "/2/9".parse().unwrap());
    for round in 0..48 {
        let mut builders =
            [Engine::HashLife, Engine::Sparse].map(|engine| Simulation::builder().rule(rule).engine(engine));
        let (mut expected, far) = (std::collections::BTreeMap::new(), [0, 1 << 40, -3 << 60][round % 3]);
        for _ in 0..3 {
            let (within, highest) = (random_rect(&mut rng, rect(-200, -200, 400, 400), 150), [1, 8][round % 2]);
            let cells = random_cells(&mut rng, within);
            let states: Vec<_> = cells.into_iter().map(|cell| (cell, rng.u8(1..=highest))).collect();
            let (corner, way) = ((far + rng.i64(-70..70), rng.i64(-70..70) - far), rng.usize(..8));
            let names = ["identity", "flip_x", "flip_y", "flip", "swap_xy", "rcw", "rccw", "swap_xy_flip"];
            let turn = |&((x, y), _): &((i64, i64), u8)| {
                let (x, y) = if way & 4 == 0 { (x, y) } else { (y, x) };
                (x * [1, -1][way & 1], y * [1, -1][way >> 1 & 1])
            };
            let turned: Vec<_> = states.iter().map(turn).collect();
            let (left, top) = (turned.iter().map(|at| at.0).min(), turned.iter().map(|at| at.1).min());
            for (&(x, y), &(_, state)) in turned.iter().zip(&states) {
                expected.insert((y - top.unwrap() + corner.1, x - left.unwrap() + corner.0), state);
            }
            let piece = Pattern::from_states(rule, states).unwrap();
            builders = builders.map(|builder| builder.place(piece.clone(), corner, names[way].parse().unwrap(), 0));
        }
        let expected: Vec<_> = expected.into_iter().map(|((y, x), state)| (x, y, state)).collect();
        for builder in builders {
            assert!(states_of(&builder.build().unwrap().to_pattern().unwrap()) == expected, "round {round}");
        }
    }
}
