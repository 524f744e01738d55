//! Parsing and running rules with more states or a longer range, including History and Super rules.

use fastrand::Rng;
use gigalife::{Builder, Engine, Rule, Simulation};
use libtest_mimic::Trial;

use crate::{internals, random_rules::*, support::*, trials};

pub fn all() -> Vec<Trial> {
    trials![
        spellings,
        refusals,
        random_spellings_round_trip,
        mutated_strings_are_refused_or_round_trip,
        mutated_rule_files_are_refused_or_compile,
        neighbourhoods_have_their_shapes,
        hrot_is_larger_than_life_without_the_middle,
        hrot_with_b0_is_stored_as_other_b0_rules_are,
        marked_rules_count_as_the_plain_ones,
        a_vast_trail_is_left_out_of_the_count,
        logged_populations_leave_out_marks,
        super_passes_on_trails_and_labels,
        walls_kill_only_neighbours,
        a_cycle_is_one_of_states,
    ]
}

pub fn rule(text: &str) -> Rule {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

fn spellings() {
    let cases = [
        ("345/2/4", "b2/s345/4 B2/345/4 345/B2/4 2/S345/4 543/2/004 B2/S345/C4 B2/S345/G4 g4b2s345 b2s345g4 StarWars"),
        ("/2/3", "B2/S/3 Brian'sBrain"),
        ("//3", "B/S/3"),
        ("12/2-a/3", "B2-a/S12/3 12_2-a_3"),
        ("34/2/4V", "34/2/4v g4b2s34v"),
        ("34/2/256H", "B2/S34H/256 B2omp/S34/256H"),
        ("MAPAAD//w/3", "MAPAAD//w==/3"),
        ("B3/S23", "23/3/2"),
        ("R5,C0,M1,S34..58,B34..45,NM", "5,34,45,34,58 r5,c2,m1,s34..58,b34..45,nm r5b34t45s34t58 Bosco"),
        ("R2,C3,M1,S4..5,B2..3,NM", "g3r2b2t3s4t5"),
        ("R2,C3,S5,7-9,B8,10-11", "R2,C3,S9,7-8,5,B11,8,10,NM"),
        ("R2,C0,S,B3,N#", "R2,C2,S,B3,N#"),
        ("R1,C0,S2-3,B3,N@a5", "r1,c1,s2,3,b3,n@A5"),
        ("R1,C0,S2,B0,3,N@dbH", "r1,c2,s2,b3,0,n@DBh"),
        ("WireWorld", "wireworld"),
        ("LifeHistory", "B3/S23History lifehistory"),
        ("B36/S23Super", "HighLifeSuper"),
        ("B2/S34HHistory", "34/2hhistory HexagonalLifeHistory"),
        ("B/S0123456HHistory", "0123456/hHistory"),
        ("B/S01234VSuper", "MAPDw8PDwSuper"),
    ];
    for (canonical, others) in cases {
        for text in others.split(' ').chain([canonical]) {
            assert_eq!((rule(text).to_string().as_str(), rule(text)), (canonical, rule(canonical)), "{text}");
        }
    }
    assert_eq!(rule("23/3/2"), Rule::life());
    assert_eq!(["/2/3", "Bosco", "LifeHistory", "LifeSuper"].map(|text| rule(text).states()), [3, 2, 7, 26]);
}

fn refusals() {
    let cases = [
        ("23/3/1", "from 2 to 256"),
        ("23/3/257", "from 2 to 256"),
        ("23/03/3", "B0"),
        ("29/3/3", "not 9"),
        ("R501,C0,S1,B1", "from 1 to 500"),
        ("R0,C0,S1,B1", "from 1 to 500"),
        ("R2,C257,S1,B1", "to 256"),
        ("R2,C3,S1,B0-1", "B0"),
        ("R2,C0,S1,B1,N@ffffffL", "triangular"),
        ("R2,C0,S25,B1", "24 cells"),
        ("R2,C0,M1,S1..14,B1..2,NN", "13 cells"),
        ("R2,C0,M2,S1..2,B1..2,NM", "0 or 1"),
        ("R2,C0,S5-3,B1", "backwards"),
        ("R2,C0,B1,S1", "in that order"),
        ("R2,C0,S1,B1,NL", "triangular"),
        ("R2,C0,S1,B1,NG", "Gaussian"),
        ("R1,C3,S1,B1,NW111101111,012", "weighted"),
        ("R2,C0,S1,B1,N@ff", "6 hex digits"),
        ("R2,C0,S1,B1,NQ", "one of"),
        ("B03/S23History", "B0"),
        ("R2,C0,S1,B1,N@ffffffHistory", "History needs a two-state rule of range 1"),
        ("345/2/4Super", "Super needs a two-state rule of range 1"),
        ("B9/SHistory", "not 9"),
        ("LifeInvestigator", "Investigator"),
        ("JvN29", "JvN"),
        ("Nobili32", "JvN"),
        ("Hutton32", "JvN"),
    ];
    for (text, cause) in cases {
        let message = text.parse::<Rule>().unwrap_err().to_string();
        assert!(message.rsplit_once("': ").unwrap().1.contains(cause), "{message}");
    }
}

/// Returns the strings of some random general rules, leaving out those that need a rule file.
fn random_spellings(rng: &mut Rng) -> Vec<String> {
    let texts = random_general_rules(rng).into_iter().map(|rule| rule.to_string());
    texts.filter(|text| !text.starts_with('T')).collect()
}

fn random_spellings_round_trip() {
    let mut rng = Rng::with_seed(1);
    for text in (0..10).flat_map(|_| random_spellings(&mut rng)) {
        assert_eq!(rule(&text).to_string(), text);
    }
}

fn mutated(rng: &mut Rng, text: &str) -> String {
    const PIECES: &str = "0 1 2 9 256 4294967295 99999999999 , / - . .. _ = : { } @ # \n é b s g h r N MAP var Super";
    let (mut letters, pieces): (Vec<char>, Vec<&str>) = (text.chars().collect(), PIECES.split(' ').collect());
    for _ in 0..rng.usize(1..=2) {
        let start = rng.usize(..=letters.len());
        let end = letters.len().min(start + rng.usize(..3));
        let piece = if rng.u8(..4) == 0 { "" } else { pieces[rng.usize(..pieces.len())] };
        letters.splice(start..end, piece.chars());
    }
    letters.into_iter().collect()
}

fn mutated_strings_are_refused_or_round_trip() {
    let mut rng = Rng::with_seed(2);
    let mut texts = random_spellings(&mut rng);
    texts.extend(["g3r2b2t3s4t5", "2,3,4,3,5", "g4b2s345", "W30", "B2o/S2m34H", "MAPAAD//w/3"].map(String::from));
    let mut accepted = 0;
    for text in texts.iter().cycle().take(4000) {
        if let Ok(parsed) = mutated(&mut rng, text).parse::<Rule>() {
            assert_eq!(rule(&parsed.to_string()), parsed);
            accepted += 1;
        }
    }
    assert!((100..3000).contains(&accepted), "{accepted}");
}

/// Reading a rule file also compiles it, and checks the compiled form against the file's table or tree.
fn mutated_rule_files_are_refused_or_compile() {
    let (mut rng, mut accepted) = (Rng::with_seed(3), 0);
    let texts = [
        random_table(&mut rng, "vonNeumann", 4, "permute"),
        random_table(&mut rng, "oneDimensional", 2, "reflect") + "@COLORS\n1 2 3 4\n0 0 0 9 9 9\n@NAMES\n1 one\n",
        random_tree(&mut rng, false),
    ];
    for text in texts.iter().cycle().take(900) {
        match internals::rule_from_file("Mutant", &mutated(&mut rng, text)) {
            Ok(_) => accepted += 1,
            Err(error) => assert!(error.line_and_column().is_some() || error.to_string().contains("@TREE"), "{error}"),
        }
    }
    assert!((50..800).contains(&accepted), "{accepted}");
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
        Some(simulation.census().unwrap()).filter(|census| census.population() > 50).unwrap()
    };
    assert_eq!(after("R2,C3,S5-9,B6-8"), after("R2,C3,M1,S6..10,B6..8,NM"));
    assert_eq!(after("R1,C2,S2-3,B3"), after("Life"));
}

fn hrot_with_b0_is_stored_as_other_b0_rules_are() {
    // Golly 5.1 gives a population of 12 after one generation of this file.
    let mut sample =
        Simulation::builder().pattern(include_str!("../cases/hrot-b0.rle").parse().unwrap()).build().unwrap();
    sample.advance(1).unwrap();
    assert_eq!(sample.population().unwrap(), 12);

    // Some of the step counts are odd, so that passes start on both even and odd generations.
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
            |of: &Simulation| (of.census().unwrap(), of.population().unwrap(), of.bounds().unwrap(), live(of));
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
    assert_eq!((glider.population().unwrap(), glider.census().unwrap().population(), live(&glider).len()), (5, 5, 5));
    assert_eq!(glider.bounds().unwrap().map(|bounds| bounds.width()), Some(3));
}

fn logged_populations_leave_out_marks() {
    let sandbox = Sandbox::new();
    sandbox.write("r.rle", "x = 3, y = 3, rule = LifeHistory\n.2A$2A$.A!");
    sandbox.run("run r.rle -g 50 --every 7 --log plain.csv").ok();
    sandbox.run("run r.rle -g 50 --every 7 --log marked.csv --keep-states -o end.rle").ok();
    assert_eq!(sandbox.read("marked.csv"), sandbox.read("plain.csv"));
    assert!(sandbox.read("plain.csv").lines().count() > 7 && sandbox.read("end.rle").contains("LifeHistory"));
}

/// Returns the next state of a cell whose neighbours are listed in reading order. Neighbours not listed are 0.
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
    // On a hexagonal grid the north-east cell is not a neighbour, so a wall there kills nothing.
    assert_eq!([[1, 1, 6, 0], [1, 1, 0, 6]].map(|around| next_state("B2/S2HHistory", 1, &around)), [1, 2]);
    // These rules keep every live cell unless a wall is beside it, so only the suffix tells which cells are neighbours.
    let wall_at = |at: usize| std::array::from_fn::<u8, 8, _>(|index| if index == at { 6 } else { 0 });
    for (text, after) in [
        ("B/S012345678History", [2, 2, 2, 2, 2, 2, 2, 2]),
        ("B/S0123456HHistory", [2, 2, 1, 2, 2, 1, 2, 2]),
        ("B/S01234VHistory", [1, 2, 1, 2, 2, 1, 2, 1]),
    ] {
        assert_eq!(std::array::from_fn(|at| next_state(text, 1, &wall_at(at))), after, "{text}");
    }
}

/// A WireWorld electron circles a ring of eight cells. No cell is born or dies, so only states show the period.
fn a_cycle_is_one_of_states() {
    let sandbox = Sandbox::new();
    sandbox.write("ring.rle", "x = 5, y = 3, rule = WireWorld\n.BAC$C3.C$.3C!");
    for engine in ["reference", "sparse", "hashlife", "cpu --size 70x70"] {
        let result = sandbox.run(&format!("run ring.rle --until-stable --json --engine {engine}")).json();
        assert_eq!(
            (result["period"].as_u64(), result["stable_from"].as_u64()),
            (Some(8), Some(0)),
            "{engine}: {result}"
        );
    }
}
