//! Running rules of each family, including History and Super rules.

use fastrand::Rng;
use gigalife_sim::{Builder, Engine, Rule, Simulation};
use gigalife_testing::{random_rules::rule, *};

pub fn all() -> Vec<Trial> {
    trials![
        neighbourhoods_have_their_shapes,
        hrot_is_larger_than_life_without_the_middle,
        hrot_with_b0_is_stored_as_other_b0_rules_are,
        marked_rules_count_as_the_plain_ones,
        a_vast_trail_is_left_out_of_the_count,
        super_passes_on_trails_and_labels,
        walls_kill_only_neighbours,
        a_hexagonal_map_rule_is_saved_with_all_its_bits,
        functions_see_the_right_cells,
    ]
}

fn on_reference(text: &str) -> Builder {
    Simulation::builder().rule(rule(text)).engine(Engine::Reference)
}

/// With birth on one neighbour, a lone cell's next generation is the neighbourhood rotated by 180 degrees.
fn neighbourhoods_have_their_shapes() {
    let shapes = [
        ("N", "..o.. .ooo. oo.oo .ooo. ..o.."),
        ("C", ".ooo. ooooo oo.oo ooooo .ooo."),
        ("2", "..o.. .ooo. oo.oo .ooo. ..o.."),
        ("+", "..o.. ..o.. oo.oo ..o.. ..o.."),
        ("X", "o...o .o.o. ..... .o.o. o...o"),
        ("*", "o.o.o .ooo. oo.oo .ooo. o.o.o"),
        ("#", ".o.o. ooooo .o.o. ooooo .o.o."),
        ("B", ".o.o. o.o.o .o.o. o.o.o .o.o."),
        ("D", "o.o.o .o.o. o...o .o.o. o.o.o"),
        ("H", "ooo.. oooo. oo.oo .oooo ..ooo"),
        ("A", "o.o.. .oo.. oo.oo ..oo. ..o.o"),
        ("3", "..o.. ..o.. oo... ...o. ....o"),
        ("@c01801", "oo... ..... .o.o. ..... ....o"),
    ];
    for (name, picture) in shapes {
        let mut simulation = on_reference(&format!("R2,C2,S,B1,N{name}")).cells([(0, 0)]).build().unwrap();
        simulation.advance(1).unwrap();
        let expected: Vec<u8> = picture.replace(' ', "").chars().rev().map(|cell| u8::from(cell == 'o')).collect();
        assert_eq!(simulation.read_states(rect(-2, -2, 5, 5)).unwrap(), expected, "{name}");
    }
}

fn hrot_is_larger_than_life_without_the_middle() {
    let after = |text: &str| {
        let mut simulation = on_reference(text).torus(40, 30).soup(0.4, 1).build().unwrap();
        simulation.advance(8).unwrap();
        Some(simulation.summary().unwrap()).filter(|summary| summary.population() > 50).unwrap()
    };
    assert_eq!(after("R2,C3,S5-9,B6-8"), after("R2,C3,M1,S6..10,B6..8,NM"));
    assert_eq!(after("R1,C2,S2-3,B3"), after("Life"));
}

fn hrot_with_b0_is_stored_as_other_b0_rules_are() {
    // Golly 5.1 gives a population of 12 after one generation of this file.
    let mut sample = Simulation::builder()
        .pattern(include_str!("../../../../tests/cases/hrot-b0.rle").parse().unwrap())
        .build()
        .unwrap();
    sample.advance(1).unwrap();
    assert_eq!(sample.population().unwrap(), 12);

    // A B0 rule runs differently on even and odd generations, so some of the advances are of odd length.
    let history = |text: &str, engine: Engine, grid: &str| {
        let start = random_cells(&mut Rng::with_seed(9), rect(-15, -12, 30, 24));
        let builder = on_reference(text).engine(engine).topology(grid.parse().unwrap()).cells(start);
        let mut simulation = builder.build().unwrap();
        [1, 2, 3, 25].map(|step| simulation.advance(step).map(|_| live(&simulation)).unwrap())
    };
    for (long, short) in [
        ("R1,C2,S2,B0-1,3", "B013/S2"),
        ("R1,C2,S0-1,3-4,6-8,B0-4,7-8", "B0123478/S0134678"),
        ("R1,C0,M1,S2..3,B0..1,NN", "B01/S12V"),
    ] {
        for grid in ["", ":T40,30", ":P40,30"] {
            let expected = history(short, Engine::Reference, grid);
            assert!(!expected[3].is_empty(), "{short}{grid}");
            for engine in [Engine::Reference, Engine::Sparse, Engine::Auto] {
                assert!(history(long, engine, grid) == expected, "{long}{grid} on {engine}");
            }
        }
    }
    for text in ["R2,C2,S0-3,B0,2-4,N+", "R3,C2,S9-20,B0-14", "R2,C2,S8-12,B0-6,NN"] {
        for (engine, grid) in [(Engine::Sparse, ""), (Engine::Cpu, ":T40,30"), (Engine::Auto, ":P40,30")] {
            assert!(history(text, engine, grid) == history(text, Engine::Reference, grid), "{text}{grid}");
        }
    }
}

fn marked_rules_count_as_the_plain_ones() {
    for (base, marks, engine) in [
        ("Life", "History", Engine::Reference),
        ("B2-a/S12", "Super", Engine::Sparse),
        ("B2/S34H", "Super", Engine::HashLife),
    ] {
        let (mut rng, patch) = (Rng::with_seed(4), rect(-9, -9, 30, 20));
        let start = |text: &str| on_reference(text).engine(engine).build().unwrap();
        let (mut marked, mut plain) = (start(&format!("{base}{marks}")), start(base));
        let states: Vec<u8> = (0..600).map(|_| rng.u8(..marked.rule().states() as u8)).collect();
        let without_walls: Vec<u8> = states.iter().map(|&state| if state == 6 { 2 } else { state }).collect();
        marked.write_states(patch, &without_walls).unwrap();
        marked.set_state((-70, 70), 4).unwrap();
        plain.write_states(patch, &states.iter().map(|state| state % 2).collect::<Vec<_>>()).unwrap();
        for simulation in [&mut marked, &mut plain] {
            simulation.advance(12).unwrap();
        }
        let figures =
            |of: &Simulation| (of.summary().unwrap(), of.population().unwrap(), of.bounds().unwrap(), live(of));
        assert_eq!(figures(&marked), figures(&plain), "{base}{marks}");
        assert!(plain.population().unwrap() > 5 && !marked.is_alive((-70, 70)).unwrap());

        let sandbox = Sandbox::new();
        marked.save(sandbox.path("marked.rle")).unwrap();
        let opened = Simulation::builder().file(sandbox.path("marked.rle")).keep_states(true).build().unwrap();
        let all = rect(-80, -80, 160, 160);
        assert!(opened.read_states(all).unwrap() == marked.read_states(all).unwrap());
        assert_eq!(opened.state((-70, 70)).unwrap(), 4);
    }
}

fn a_vast_trail_is_left_out_of_the_count() {
    let mut glider = builtin("glider").rule(rule("LifeHistory")).engine(Engine::HashLife).build().unwrap();
    glider.advance(1 << 40).unwrap();
    assert_eq!((glider.population().unwrap(), glider.summary().unwrap().population(), live(&glider).len()), (5, 5, 5));
    assert_eq!(glider.bounds().unwrap().map(|bounds| bounds.width()), Some(3));
}

/// Returns the next state, under the rule `text`, of a cell in `state`. `neighbours` lists the states around the cell
/// row by row from the top left, and any that are left off its end are 0.
fn next_state(text: &str, state: u8, neighbours: &[u8]) -> u8 {
    let mut states = neighbours.to_vec();
    states.resize(8, 0);
    states.insert(4, state);
    let mut simulation = on_reference(text).build().unwrap();
    simulation.write_states(rect(-1, -1, 3, 3), &states).unwrap();
    simulation.advance(1).unwrap();
    simulation.state((0, 0)).unwrap()
}

fn super_passes_on_trails_and_labels() {
    let cases: [(u8, &[u8], u8); 20] = [
        (0, &[9, 9, 9], 9),
        (2, &[15, 3, 15], 15),
        (10, &[11, 7, 7], 11),
        (0, &[15, 17, 7], 13),
        (0, &[7, 7, 7], 13),
        (0, &[9, 11, 9], 1),
        (0, &[15, 3, 7], 1),
        (8, &[9, 9, 9], 7),
        (4, &[9, 9, 9], 3),
        (21, &[1, 1], 21),
        (21, &[1], 0),
        (9, &[], 10),
        (5, &[], 4),
        (14, &[], 0),
        (16, &[14], 14),
        (18, &[22], 22),
        (18, &[20], 18),
        (20, &[18], 18),
        (22, &[20], 20),
        (24, &[3], 18),
    ];
    for (state, neighbours, next) in cases {
        assert_eq!(next_state("LifeSuper", state, neighbours), next, "{state} among {neighbours:?}");
    }
}

fn walls_kill_only_neighbours() {
    assert_eq!([1, 3, 7, 8, 11, 16].map(|state| next_state("LifeSuper", state, &[1, 1, 6])), [2, 4, 0, 0, 12, 0]);
    assert_eq!([0, 6].map(|state| next_state("LifeHistory", state, &[1, 1, 1, 6])), [1, 6]);
    // State 6 of a History rule is a wall, which kills live cells beside it. In a hexagonal rule the north-east cell is
    // not a neighbour, so a wall there kills nothing.
    assert_eq!([[1, 1, 6, 0], [1, 1, 0, 6]].map(|around| next_state("B2/S2HHistory", 1, &around)), [1, 2]);
    // Under these rules a live cell dies only if a neighbour is a wall (state 6). They survive on every count, so only
    // the suffix `H` (hexagonal) or `V` (von Neumann) tells which cells are neighbours.
    let wall_at = |at: usize| std::array::from_fn::<u8, 8, _>(|index| if index == at { 6 } else { 0 });
    for (text, after) in [
        ("B/S012345678History", [2, 2, 2, 2, 2, 2, 2, 2]),
        ("B/S0123456HHistory", [2, 2, 1, 2, 2, 1, 2, 2]),
        ("B/S01234VHistory", [1, 2, 1, 2, 2, 1, 2, 1]),
    ] {
        assert_eq!(std::array::from_fn(|at| next_state(text, 1, &wall_at(at))), after, "{text}");
    }
}

/// A hexagonal MAP rule has a short form of 22 characters, but must be written in the full form of 86. The cells
/// expected after 3 generations are those that Golly gives for the same file.
fn a_hexagonal_map_rule_is_saved_with_all_its_bits() {
    let pattern: gigalife_sim::Pattern = include_str!("../../../../tests/cases/hex-map-22.rle").parse().unwrap();
    assert_eq!(pattern.rule().unwrap().to_string().len(), "MAP".len() + 86);
    let mut simulation = gigalife_sim::Simulation::builder().pattern(pattern).build().unwrap();
    simulation.advance(3).unwrap();
    assert_eq!(at_origin(&live(&simulation)), [(0, 0), (0, 1), (0, 2), (0, 3)].into());
}

fn functions_see_the_right_cells() {
    let mut simulation = gigalife_sim::Simulation::builder()
        .cells([(0, 0)])
        .rule(Rule::from_fn(|cells| cells.get(-1, 1)))
        .build()
        .unwrap();
    simulation.advance(10).unwrap();
    assert_eq!(live(&simulation), [(10, -10)].into());
}
