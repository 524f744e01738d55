//! Settling a universe and counting its objects.

use std::collections::BTreeMap;

use fastrand::Rng;
use gigalife_sim::{Builder, Engine, ObjectCensus, Pattern, Rule, Simulation, Topology, Transform};
use gigalife_testing::{golly::COLLECTION, *};

pub fn all() -> Vec<Trial> {
    trials![
        objects_are_separated_as_in_apgsearch,
        a_long_period_keeps_its_parts_in_every_phase,
        a_passing_glider_is_told_from_what_it_passes,
        a_shifted_torus_has_the_same_census,
        objects_are_whole_across_every_kind_of_edge,
        what_is_active_is_never_an_object,
        every_engine_gives_the_same_census[Need::Gpu],
        other_two_state_rules_are_counted,
        neighbours_are_apart_at_a_longer_range,
        bosco_is_counted_though_a_stray_cell_lies_in_its_way[Need::Golly],
        life_in_other_words_has_lifes_census,
        settling_waits_for_gliders_that_will_hit,
    ]
}

pub fn counts(census: &ObjectCensus) -> BTreeMap<String, u64> {
    census.objects.iter().map(|object| (object.apgcode.clone(), object.count)).collect()
}

fn expected(objects: &[(&str, u64)]) -> BTreeMap<String, u64> {
    objects.iter().map(|&(code, count)| (code.to_owned(), count)).collect()
}

fn start(builder: Builder) -> Simulation {
    builder.engine(Engine::Sparse).build().unwrap()
}

fn parsed(text: &str) -> Builder {
    Simulation::builder().pattern(text.parse().unwrap())
}

/// Counts the objects, and checks that every live cell is either in an object or reported as unsettled.
#[track_caller]
fn census_of(life: &Simulation) -> ObjectCensus {
    let census = life.count_objects().unwrap();
    let cells: u64 = census.objects.iter().map(|object| object.cells).sum();
    assert_eq!(u128::from(cells + census.unsettled.cells), life.population().unwrap(), "{census:?}");
    assert_eq!(census.unsettled.cells == 0, census.unsettled.places.is_empty());
    census
}

#[track_caller]
fn assert_always(life: &mut Simulation, generations: u64, objects: &[(&str, u64)]) {
    for _ in 0..generations {
        let census = census_of(life);
        assert_eq!((counts(&census), census.unsettled.cells), (expected(objects), 0), "{life:?}");
        life.advance(1).unwrap();
    }
}

fn objects_are_separated_as_in_apgsearch() {
    for (pattern, objects) in [
        // These are a bi-block, a traffic light, and two lightweight spaceships that do not interact. Each is split.
        ("2ob2o$2ob2o!", &[("xs4_33", 2)][..]),
        ("2b3o2$o5bo$o5bo$o5bo2$2b3o!", &[("xp2_7", 4)]),
        ("bo2bo3bo2bo$o6bo$o3bo2bo3bo$4o3b4o!", &[("xq4_6frc", 2)]),
        // A ship-tie, a beacon, an aircraft carrier, a block on a table and a table on a table each stay whole.
        ("2o$obo$b2o$3b2o$3bobo$4b2o!", &[("xs12_g8o653z11", 1)]),
        ("2o$2o$2b2o$2b2o!", &[("xp2_318c", 1)]),
        ("2o$o2bo$2b2o!", &[("xs6_39c", 1)]),
        ("2o$2o2$4o$o2bo!", &[("xs10_32qr", 1)]),
        ("o2bo$4o2$4o$o2bo!", &[("xs12_raar", 1)]),
        // This flotilla is one object, because its members cannot survive apart.
        ("xq4_27dee6z4eb776", &[("xq4_27dee6z4eb776", 1)]),
        // A second block lies beside a block on a table. That second block is split off, but the first is not, since
        // the table is not stable without it.
        ("2o$2o2$2o$2o2$4o$o2bo!", &[("xs10_32qr", 1), ("xs4_33", 1)]),
    ] {
        assert_always(&mut start(parsed(pattern)), 4, objects);
    }
}

fn a_long_period_keeps_its_parts_in_every_phase() {
    let shuttle = "9bo$7bobo$6bobo$2o3bo2bo11b2o$2o4bobo11b2o$7bobo$9bo!";
    assert_always(&mut start(parsed(shuttle)), 30, &[("xp30_w33z8kqrqk8zzzw33", 1)]);
    assert_always(&mut start(builtin("pentadecathlon")), 15, &[("xp15_4r4z4r4", 1)]);
    assert_always(&mut start(builtin("copperhead")), 10, &[("xq10_o5995ozes88sezw33", 1)]);
}

fn a_passing_glider_is_told_from_what_it_passes() {
    let mut near_misses = 0;
    for (name, code) in [("block", "xs4_33"), ("blinker", "xp2_7"), ("pentadecathlon", "xp15_4r4z4r4")] {
        for lane in -16..16 {
            let target = set(Pattern::builtin(name).unwrap().cells()).into_iter().map(|(x, y)| (x + 20 + lane, y + 20));
            let cells: Vec<_> = target.chain(set(Pattern::builtin("glider").unwrap().cells())).collect();
            let [mut life, mut later] = [(); 2].map(|()| start(Simulation::builder().cells(cells.clone())));
            later.advance(240).unwrap();
            let untouched = cells
                .iter()
                .enumerate()
                .map(|(at, &(x, y))| if at + 5 < cells.len() { (x, y) } else { (x + 60, y + 60) });
            if live(&later) == untouched.collect() {
                assert_always(&mut life, 130, &[(code, 1), ("xq4_153", 1)]);
                near_misses += 1;
            }
        }
    }
    assert!(near_misses > 30, "{near_misses}");
}

fn a_shifted_torus_has_the_same_census() {
    let mut rng = Rng::with_seed(16);
    // The last torus is wider than the squares into which a census cuts a universe, so it is counted in two pieces.
    for (width, height, generations) in [(40, 31, 900), (300, 257, 400), (300, 257, 6000), (3300, 90, 3001)] {
        let torus = Topology::torus(width, height).unwrap();
        let mut life = start(Simulation::builder().topology(torus).soup(0.375, 7));
        life.advance(generations).unwrap();
        let (census, grid) = (census_of(&life), torus.grid().unwrap());
        assert!(census.objects.len() > 1);
        for _ in 0..4 {
            let (dx, dy) = (rng.i64(0..width as i64), rng.i64(0..height as i64));
            let wrap = |at: i64, first: i64, side: u64| first + (at - first).rem_euclid(side as i64);
            let cells =
                live(&life).into_iter().map(|(x, y)| (wrap(x + dx, grid.x(), width), wrap(y + dy, grid.y(), height)));
            let shifted = census_of(&start(Simulation::builder().topology(torus).cells(cells)));
            assert_eq!((counts(&shifted), shifted.unsettled.cells), (counts(&census), census.unsettled.cells));
        }
    }
}

fn objects_are_whole_across_every_kind_of_edge() {
    let mut at_an_edge = 0;
    for grid in
        [":T40,30", ":T40+7,30", ":T40,30-3", ":K40*,30", ":K40*+1,30", ":K40,30*+1", ":C40,30", ":S40", ":T0,30"]
    {
        // Each spaceship crosses an edge of the grid, well away from the corners, and comes back in. It is counted in
        // various phases while it touches the edge, and once afterwards.
        for ship in ["bo2bo$o$o3bo$4o!", "b3o$o2bo$3bo$3bo$obo!"] {
            let mut life = start(parsed(ship).topology(grid.parse().unwrap()));
            let interior = life.topology().extent().grown(-1);
            for _ in 0..18 {
                if !interior.covers(life.bounds().unwrap().unwrap()) {
                    assert_always(&mut life, 1, &[("xq4_6frc", 1)]);
                    at_an_edge += 1;
                }
                life.advance(3 - life.generation() % 3).unwrap();
            }
            assert_always(&mut life, 1, &[("xq4_6frc", 1)]);
        }
    }
    assert!(at_an_edge > 50, "{at_an_edge}");
    for grid in [":P70,50", ":K70*,50", ":C70,50", ":S60"] {
        for seed in 0..6 {
            let mut life = start(Simulation::builder().topology(grid.parse().unwrap()).soup(0.4, seed));
            life.advance(1500).unwrap();
            assert!(!census_of(&life).objects.is_empty());
        }
    }
}

fn what_is_active_is_never_an_object() {
    let mut life = start(parsed("b2o47b2o$2o48b2o$bo!"));
    let census = census_of(&life);
    assert_eq!((counts(&census), census.unsettled.cells), (expected(&[("xs4_33", 1)]), 5));
    let [place] = census.objects[0].places[..] else { panic!("{census:?}") };
    assert_eq!((place.width(), life.read_rect(place).unwrap().population()), (2, 4));
    assert_eq!(life.read_rect(census.unsettled.places[0]).unwrap().population(), 5);
    assert!(life.count_objects_while(|_| false).unwrap().is_none());

    life = start(Simulation::builder().torus(300, 300).soup(0.5, 1));
    assert_eq!(census_of(&life).objects, []);
    // These three cells would be a blinker on the plane, but they lie against the grid's dead edge.
    life = start(Simulation::builder().topology(Topology::bounded(9, 9).unwrap()).cells([(4, -1), (4, 0), (4, 1)]));
    assert_eq!(census_of(&life).unsettled.cells, 3);
}

fn every_engine_gives_the_same_census() {
    let settled = |engine: Engine, builder: Builder| {
        let mut life = builder.engine(engine).build().unwrap();
        assert!(life.settle(100_000, |_| true).unwrap());
        census_of(&life)
    };
    let on_a_torus = |engine| settled(engine, Simulation::builder().torus(200, 130).soup(0.375, 2));
    assert_eq!(on_a_torus(Engine::Gpu), on_a_torus(Engine::Cpu));
    let on_the_plane = |engine| settled(engine, builtin("r-pentomino"));
    assert_eq!(on_the_plane(Engine::Gpu), on_the_plane(Engine::Sparse));
    // The expected counts are the published census of the acorn's ash.
    for engine in [Engine::Sparse, Engine::HashLife] {
        let counts = counts(&settled(engine, builtin("acorn")));
        assert_eq!(["xp2_7", "xs4_33", "xs6_696", "xq4_153"].map(|code| counts[code]), [41, 34, 30, 13]);
    }
}

fn other_two_state_rules_are_counted() {
    let with_rule = |rule: &str, cells: &str| start(parsed(cells).rule(rule.parse().unwrap()));
    // Both rules behave as Life. The second has range 2, but counts only the eight nearest cells.
    assert_always(&mut with_rule("LifeHistory", "2o6b3o$2o!"), 3, &[("xs4_33", 1), ("xp2_7", 1)]);
    assert_always(&mut with_rule("R2,C0,S2-3,B3,N@0399C0", "2o9b3o$2o!"), 2, &[("xs4_33", 1), ("xp2_7", 1)]);

    // A majority vote rounds a square's corners off, and leaves a still life.
    let vote = Simulation::builder().rule("R2,C0,M1,S13..25,B13..25,NM".parse().unwrap()).torus(150, 120);
    let mut square = start(vote.cells(cells_of(rect(0, 0, 30, 30))));
    assert!(square.settle(1000, |_| true).unwrap());
    let (objects, cells) = (census_of(&square).objects, square.population().unwrap());
    assert!(objects.len() == 1 && objects[0].count == 1 && (800..900).contains(&cells), "{objects:?}");

    // This B0 rule flips the background, so its odd generations are stored inverted. That must not change the objects
    // found.
    assert_always(&mut with_rule("B017/S01", "2o14bobo$2o!"), 4, &[("xp2_33", 1), ("xp4_5", 1)]);

    let error = with_rule("/2/3", "2o!").count_objects().unwrap_err();
    assert!(error.to_string().contains("has 3"), "{error}");
}

fn neighbours_are_apart_at_a_longer_range() {
    let ship: Pattern = "2bo$b3o$2obo$b4o$3bo!".parse().unwrap();
    let start_at = |corners: &[(i64, i64)]| {
        let empty = Simulation::builder().rule("R2,C2,S4,6-9,B6-8,N@03ddef".parse().unwrap());
        start(corners.iter().fold(empty, |builder, &at| builder.place(ship.clone(), at, Transform::Identity, 0)))
    };
    // Wherever the two spaceships do not interact, the census must count two objects.
    let mut pairs = 0;
    for corner in cells_of(rect(5, -6, 5, 13)) {
        let mut runs = [&[(0, 0)][..], &[corner], &[(0, 0), corner]].map(start_at);
        let is_untouched = (0..6).all(|_| {
            runs.iter_mut().for_each(|run| run.advance(1).unwrap());
            live(&runs[2]) == &live(&runs[0]) | &live(&runs[1])
        });
        if is_untouched {
            assert_always(&mut runs[2], 3, &[("xq3_2fae", 2)]);
            pairs += 1;
        }
    }
    assert!(pairs > 30, "{pairs}");
    // These four cells are as far apart as the blocks of a bi-block, but at range 2 they keep each other alive.
    assert_always(&mut start(parsed("obo2$obo!").rule("R2,C0,S3,B9".parse().unwrap())), 1, &[("xs4_505", 1)]);
}

fn bosco_is_counted_though_a_stray_cell_lies_in_its_way() {
    let census = census_of(&start(Simulation::builder().file(format!("{COLLECTION}/Larger-than-Life/Bosco.mcl"))));
    assert!(census.objects.len() == 1 && census.objects[0].apgcode.starts_with("xp166_"), "{census:?}");
}

/// Life is given once as a rule table, and once as a range-2 rule that counts only the eight nearest cells.
fn life_in_other_words_has_lifes_census() {
    let sandbox = Sandbox::new();
    let variables: String = "abcdefgh".chars().map(|name| format!("var {name}={{0,1}}\n")).collect();
    let rows = "0,1,1,1,0,0,0,0,0,1\n1,1,1,0,0,0,0,0,0,1\n1,1,1,1,0,0,0,0,0,1\n1,a,b,c,d,e,f,g,h,0\n";
    let head = "@RULE Table\n@TABLE\nn_states:2\nneighborhood:Moore\nsymmetries:permute\n";
    sandbox.write("Table.rule", format!("{head}{variables}{rows}"));
    let shuttle = "9bo$7bobo$6bobo$2o3bo2bo11b2o$2o4bobo11b2o$7bobo$9bo!";
    for rule in [Rule::open(sandbox.path("Table.rule")).unwrap(), "R2,C0,S2-3,B3,N@0399C0".parse().unwrap()] {
        assert_always(&mut start(parsed("2ob2o$2ob2o!").rule(rule)), 1, &[("xs4_33", 2)]);
        assert_always(&mut start(parsed("2o$2o2$2o$2o2$4o$o2bo!").rule(rule)), 1, &[("xs10_32qr", 1), ("xs4_33", 1)]);
        assert_always(&mut start(parsed(shuttle).rule(rule)), 30, &[("xp30_w33z8kqrqk8zzzw33", 1)]);
        for seed in 0..3 {
            let [life, other] = [Rule::life(), rule].map(|rule| {
                let mut ash = start(Simulation::builder().soup(0.4, seed).soup_size(40, 40).rule(rule));
                ash.advance(9000).unwrap();
                counts(&census_of(&ash))
            });
            assert!(life.len() > 3 && life == other, "{rule}, seed {seed}: {life:?}, {other:?}");
        }
    }
}

fn settling_waits_for_gliders_that_will_hit() {
    let glider_and_block = |x: i64, y: i64| {
        let block = [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)];
        Simulation::builder().cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].into_iter().chain(block))
    };
    // The glider hits the block after 12,000 generations, first on the plane and then across the edge of a torus.
    for builder in [glider_and_block(3000, 3000), glider_and_block(-1000, -1000).torus(4000, 4000)] {
        let mut life = start(builder);
        assert!(life.settle(1_000_000, |_| true).unwrap());
        assert!(life.generation() > 12_000 && !counts(&census_of(&life)).contains_key("xq4_153"), "{life:?}");
    }
    let mut circling = start(glider_and_block(40, 0).torus(101, 101));
    assert!(circling.settle(100_000, |_| true).unwrap());
    assert_always(&mut circling, 1, &[("xq4_153", 1), ("xs4_33", 1)]);

    let (mut gun, mut acorn) = (start(builtin("gosper-gun")), start(builtin("acorn")));
    assert!(!gun.settle(1_000_000, |_| true).unwrap() && gun.generation() < 100_000);
    assert!(!acorn.settle(1001, |_| true).unwrap() && acorn.generation() == 1001);
    assert!(!acorn.settle(1_000_000, |_| false).unwrap() && acorn.generation() == 1001);
}
