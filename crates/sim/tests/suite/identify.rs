//! Identifying what kind of object a pattern is.

use std::collections::HashMap;

use fastrand::Rng;
use gigalife_sim::{
    Builder, Engine, Identity, Pattern,
    PatternKind::{self, *},
    Simulation, Topology, Transform, analysis, block_on,
};
use gigalife_testing::{golly::COLLECTION, random_rules::random_rule, *};

pub fn all() -> Vec<Trial> {
    trials![
        the_classics_get_their_published_figures,
        methuselahs_settle_when_they_are_known_to,
        what_will_still_collide_has_not_settled,
        guns_and_puffers_are_told_apart,
        a_thinned_gun_has_the_period_of_its_stream,
        what_lies_beside_a_gun_changes_nothing,
        guns_have_the_periods_that_golly_shows[Need::Golly],
        puffers_and_rakes_have_the_periods_that_golly_shows[Need::Golly],
        every_phase_and_orientation_has_one_code,
        only_a_rules_own_symmetries_count,
        grids_agree_with_brute_force,
        a_spaceship_is_one_across_a_seam,
        changing_places_on_a_torus_is_no_move,
        other_families_get_period_and_displacement,
        the_cap_holds_and_the_search_can_be_stopped,
        fast_growth_settles_at_the_exact_generation,
        the_memory_limit_holds,
        a_limit_on_work_is_exact,
        gollys_patterns_have_the_periods_in_their_names[Need::Golly],
    ]
}

fn identify(builder: Builder) -> Identity {
    builder.engine(Engine::Sparse).build().unwrap().identify(20_000).unwrap()
}

fn rle(rule: &str, cells: &str) -> Builder {
    Simulation::builder().pattern(format!("x = 0, y = 0, rule = {rule}\n{cells}").parse().unwrap())
}

fn motion(identity: &Identity) -> (PatternKind, Option<u64>, Option<(i64, i64)>) {
    (identity.kind, identity.period, identity.displacement)
}

/// Combines built-in patterns, each given by its name and the position of its top-left corner.
fn placed(parts: &[(&str, i64, i64)]) -> Builder {
    let cells = |&(name, x, y): &(&str, i64, i64)| {
        set(Pattern::builtin(name).unwrap().cells()).into_iter().map(move |cell| (cell.0 + x, cell.1 + y))
    };
    Simulation::builder().cells(parts.iter().flat_map(cells))
}

fn the_classics_get_their_published_figures() {
    for (pattern, line, code, heat) in [
        ("block", "block: still life", "xs4_33", 0.0),
        ("eater", "eater 1: still life", "xs7_178c", 0.0),
        ("blinker", "blinker: oscillator, period 2", "xp2_7", 4.0),
        ("beacon", "beacon: oscillator, period 2", "xp2_318c", 2.0),
        ("pentadecathlon", "pentadecathlon: oscillator, period 15", "xp15_4r4z4r4", 22.4),
        ("glider", "glider: spaceship, period 4, c/4 diagonal", "xq4_153", 4.0),
        ("lwss", "lightweight spaceship: spaceship, period 4, c/2 orthogonal", "xq4_6frc", 11.0),
        ("hwss", "heavyweight spaceship: spaceship, period 4, c/2 orthogonal", "xq4_27deee6", 19.0),
    ] {
        let found = Pattern::builtin(pattern).unwrap().identify(100).unwrap();
        assert_eq!((&*found.to_string(), found.apgcode.as_deref(), found.heat), (line, Some(code), Some(heat)));
        assert_eq!((found.stable_from, found.travels), (Some(0), code.starts_with("xq")));
    }
}

fn methuselahs_settle_when_they_are_known_to() {
    for (name, kind, generation, travels) in [
        ("r-pentomino", Settles, 1103, true),
        ("acorn", Settles, 5206, true),
        ("pi-heptomino", Settles, 173, false),
        ("diehard", Dies, 130, false),
    ] {
        let found = identify(builtin(name));
        assert_eq!((found.kind, found.stable_from, found.travels), (kind, Some(generation), travels), "{name}");
        assert_eq!(found.apgcode, None);
    }
    let mut later = builtin("r-pentomino").build().unwrap();
    later.advance(1001).unwrap();
    assert_eq!(later.identify(200).unwrap().stable_from, Some(1103));
    assert_eq!(later.generation(), 1001);
    later.advance(200).unwrap();
    let settled = later.identify(200).unwrap();
    assert_eq!((settled.kind, settled.stable_from), (PatternKind::Settles, None));
    assert_eq!(Pattern::default().identify(0).unwrap().to_string(), "dies at generation 0");
}

fn what_will_still_collide_has_not_settled() {
    let missed = identify(placed(&[("glider", 0, 0), ("block", 1_000_000_000, 1_000_000_020)]));
    assert_eq!((motion(&missed), missed.stable_from), ((Settles, Some(4), None), Some(0)));
    let hit_late = placed(&[("glider", 0, 0), ("block", 1_000_000_000, 1_000_000_000)]).build().unwrap();
    assert_eq!(hit_late.identify(300).unwrap().kind, Unknown);

    // The block is moved sideways across the glider's path, so that some runs hit it and some miss. In each, the
    // generation of settling must match the one at which the reference engine's population stops changing.
    for lane in -10..10 {
        let start = || placed(&[("glider", 0, 0), ("block", 40 + lane, 40)]);
        let mut reference = start().engine(Engine::Reference).build().unwrap();
        let populations: Vec<_> =
            reference.iter_generations().take(500).map(|cells| cells.unwrap().population()).collect();
        let steady = populations.windows(2).rposition(|pair| pair[0] != pair[1]).map_or(0, |last| last as u64 + 1);
        let stable_from = identify(start()).stable_from.unwrap();
        assert!((steady..steady + 3).contains(&stable_from), "lane {lane}: {stable_from}, {steady}");
    }

    let aimed = placed(&[("gosper-gun", 0, 0), ("block", 3014, 3000)]).build().unwrap();
    assert_eq!(aimed.identify(500).unwrap().kind, Unknown);
}

fn guns_and_puffers_are_told_apart() {
    let gun = identify(builtin("gosper-gun"));
    assert_eq!(motion(&gun), (Gun, Some(30), Some((0, 0))));
    assert_eq!(gun.apgcode.as_deref(), Some("yl30_1_5_74055a5f5e513fd2e62fb8d6117d3f03"));
    assert_eq!(identify(builtin("simkin-gun")).to_string(), "Simkin glider gun: gun, period 120");
    let with_bystanders = identify(placed(&[("gosper-gun", 0, 0), ("figure-eight", -40, 0), ("lwss", -60, 30)]));
    assert_eq!(motion(&with_bystanders), motion(&gun));

    // There are two traps: the switch engine's population repeats in half its true period, and the pentadecathlon that
    // stays behind could be mistaken for a gun.
    let puffer = identify(placed(&[("switch-engine", 0, 0), ("pentadecathlon", 300, 300)]));
    assert_eq!(motion(&puffer), (Puffer, Some(288), Some((-24, -24))));
    assert_eq!(puffer.speed.unwrap(), "c/12 diagonal");
    assert_eq!(identify(builtin("switch-engine")).name, Some("block-laying switch engine"));
}

/// Gosper's gun, and beside its stream an oscillator that deletes every other glider.
const THINNED_GUN: &str = "24bo28b2o$22bobo26bo2bo$12b2o6b2o12b2o6b2o6bo15bobo$11bo3bo4b2o12b2o6b2o6bo10b3o2bo3bo$\
    2o8bo5bo3b2o28bo19bo5b2o$2o8bo3bob2o4bobo26bo2bo2b2o7bo4bo4b2o$10bo5bo7bo28b2o2bo2bobo7bo$11bo3bo42b3o5bo3bo$\
    12b2o52bobo!";

/// An oscillator of period 8, whose sparks delete the gliders that pass it in some of its phases.
const BLOCKER: &str = "6bobo$5bo$2o2bo4bo$2obo2bob2o$4b2o!";

/// Simkin's gun with both of its barrels open.
const DOUBLE_GUN: &str = "2o5b2o$2o5b2o2$4b2o$4b2o5$22b2ob2o$21bo5bo$21bo6bo2b2o$21b3o3bo3b2o$26bo!";

const TWIN_BEES_SHUTTLE: &str = "17b2o$2o15bobo7b2o$2o17bo7b2o$17b3o4$17b3o$2o17bo$2o15bobo$17b2o!";

fn beside(builder: Builder, cells: &str, corner: (i64, i64), generations: u64) -> Builder {
    builder.place(cells.parse::<Pattern>().unwrap(), corner, Transform::Identity, generations)
}

fn a_thinned_gun_has_the_period_of_its_stream() {
    let mut gun = rle("Life", THINNED_GUN).build().unwrap();
    for _ in 0..12 {
        let found = gun.identify(20_000).unwrap();
        assert_eq!((&*found.to_string(), &found.apgcode.unwrap()[..9]), ("gun, period 60", "yl60_1_5_"), "{gun:?}");
        gun.advance(7).unwrap();
    }
}

fn what_lies_beside_a_gun_changes_nothing() {
    // The twin bees shuttle could suggest a wrong period, since its blocks repeat after any period and its bees do not.
    for (gun, cells) in [("simkin-gun", BLOCKER), ("gosper-gun", BLOCKER), ("gosper-gun", TWIN_BEES_SHUTTLE)] {
        let [alone, among] = [builtin(gun), beside(builtin(gun), cells, (-60, 0), 0)].map(identify);
        assert_eq!((among.to_string(), among.apgcode), (alone.to_string(), alone.apgcode));
    }
}

/// Identifies a gun or puffer, checks the period in Golly, and returns it. Late in the run, the cells around the source
/// must repeat after that period and displacement, and after no divisor of the period.
#[track_caller]
fn period_in_golly(builder: Builder) -> u64 {
    const MARGIN: i64 = 60;
    let (sandbox, start) = (Sandbox::new(), builder.engine(Engine::Sparse).build().unwrap());
    let found = start.identify(20_000).unwrap();
    let (Gun | Puffer, Some(period), Some((dx, dy))) = motion(&found) else { panic!("{found}: {start:?}") };
    start.save(sandbox.path("run.mc")).unwrap();
    let first = start.bounds().unwrap().unwrap();
    // Each call goes on from where the one before it stopped.
    let around_source = |generation: u64| {
        let arguments = format!("-a HashLife -q -q -m {generation} -o run.mc run.mc");
        assert!(sandbox.program("bgolly", &arguments).output().unwrap().status.success());
        let end = Simulation::builder().file(sandbox.path("run.mc")).engine(Engine::HashLife).build().unwrap();
        assert_eq!(end.generation(), generation);
        let [x, y] =
            [(first.x(), dx), (first.y(), dy)].map(|(at, by)| at - MARGIN + by * generation as i64 / period as i64);
        let window = rect(x, y, first.width() + 2 * MARGIN as u64, first.height() + 2 * MARGIN as u64);
        at_origin(&set(end.read_rect(window).unwrap().cells()))
    };
    let late = 16_000u64.next_multiple_of(period);
    let cells = around_source(late);
    for prime in (2..=period).rev().filter(|&n| period.is_multiple_of(n) && (2..n).all(|m| !n.is_multiple_of(m))) {
        assert!(cells != around_source(late + period / prime), "{found}: {start:?}");
    }
    assert!(cells.len() > 20 && cells == around_source(late + period), "{found}: {start:?}");
    period
}

fn of_golly(file: &str) -> Builder {
    Simulation::builder().file(format!("{COLLECTION}/Life/{file}.rle"))
}

fn guns_have_the_periods_that_golly_shows() {
    let p52 = || of_golly("Guns/period-52-glider-gun");
    let guns = [
        (p52(), 52),
        (beside(p52(), BLOCKER, (170, 184), 1), 104),
        (rle("Life", THINNED_GUN), 60),
        (rle("Life", DOUBLE_GUN), 120),
        // One glider stream hits a snake, where the gliders alternately make and delete a boat. That doubles the
        // period.
        (beside(rle("Life", DOUBLE_GUN), "ob2o$2obo!", (-21, -33), 0), 240),
        (of_golly("Guns/p59-gun-with-Snark-reflectors"), 59),
        (of_golly("Guns/gun-p165mwss"), 165),
        (of_golly("Guns/2c5-spaceship-gun-p416"), 416),
    ];
    guns.into_iter().for_each(|(gun, period)| assert_eq!(period_in_golly(gun), period));
}

fn puffers_and_rakes_have_the_periods_that_golly_shows() {
    let growths = [
        (of_golly("Rakes/2c5-engineless-rake-p185"), 185),
        (of_golly("Rakes/basic-rakes"), 240),
        (of_golly("Rakes/p270-frothing-puffer-rake"), 270),
        (of_golly("Rakes/spider-rake"), 360),
        (of_golly("Puffers/puffer-train"), 140),
        (of_golly("Puffers/zigzag-wickstretcher"), 60),
    ];
    growths.into_iter().for_each(|(growth, period)| assert_eq!(period_in_golly(growth), period));
}

fn every_phase_and_orientation_has_one_code() {
    let mut ship = builtin("mwss").build().unwrap();
    for phase in ship.iter_generations().take(4).map(|cells| set(cells.unwrap().cells())) {
        for way in 0..8 {
            let turned = phase.iter().map(|&(x, y)| if way & 4 == 0 { (x, y) } else { (y, x) });
            let flipped = turned.map(|(x, y)| (x * [1, -1][way & 1], y * [1, -1][way >> 1 & 1]));
            assert_eq!(identify(Simulation::builder().cells(flipped)).apgcode.unwrap(), "xq4_27dee6");
        }
    }
    let elsewhere = identify(builtin("glider").rule("B36/S23".parse().unwrap()));
    assert_eq!((elsewhere.apgcode.as_deref(), elsewhere.name), (Some("xq4_153"), None));
}

/// Each apgcode must open as a pattern with the same apgcode. That would fail if the code were taken from a rotation, a
/// reflection or a phase in which the object does not work under its rule.
fn only_a_rules_own_symmetries_count() {
    let mut rng = Rng::with_seed(16);
    // Under this rule nothing is born, and a cell lives on if it has a neighbour in its row. A row of cells must
    // therefore not get the apgcode of a column.
    let rows = gigalife_sim::Rule::from_fn(|cells| cells.is_alive() && (cells.get(-1, 0) || cells.get(1, 0)));
    assert_eq!(identify(builtin("blinker").rule(rows)).apgcode.unwrap(), "xs3_111");

    for rule in ["B2/S34H", "B2o/S2m34H", "B01245/S0125", "B0123478/S01234678", "B2-a/S12"] {
        let mut codes = Vec::new();
        for _ in 0..60 {
            let start = Simulation::builder().rule(rule.parse().unwrap());
            let mut life = start.cells(random_cells(&mut rng, rect(0, 0, 4, 4))).build().unwrap();
            life.advance(rng.u64(30..40)).unwrap();
            let found = life.identify(24).unwrap();
            let Some(code) = found.apgcode.filter(|code| code.starts_with('x')) else { continue };
            let again = identify(Simulation::builder().pattern(code.parse().unwrap()).rule(life.rule()));
            assert_eq!((again.apgcode.as_ref(), again.period), (Some(&code), found.period), "{rule}");
            codes.push(code);
        }
        assert!(!codes.is_empty(), "{rule}");
    }
    // These are two adjacent cells along each of a hexagonal grid's three axes, so all must get one apgcode.
    let codes = ["2o!", "o$o!", "o$bo!"].map(|cells| identify(rle("B/S1H", cells)).apgcode.unwrap());
    assert_eq!(codes, ["xs2_3"; 3]);
}

fn grids_agree_with_brute_force() {
    let mut rng = Rng::with_seed(16);
    for round in 0..42 {
        let rule = if round % 2 == 0 { "B3/S23".into() } else { random_rule(&mut rng, round) };
        let topology: Topology = [":P4,4", ":K4*,3", ":T3,3"][round % 3].parse().unwrap();
        let start = soup(topology, rule.parse().unwrap(), round as u64);
        let mut reference = start().engine(Engine::Reference).build().unwrap();
        // Only even generations are compared, because a B0 rule may store odd generations inverted.
        let mut seen = HashMap::new();
        let (from, period) = loop {
            let now = reference.generation();
            if let Some(earlier) = seen.insert(live(&reference), now) {
                break (earlier, now - earlier);
            }
            reference.advance(2).unwrap();
        };
        let found = identify(start());
        assert_eq!(found.stable_from.map(|generation| generation.next_multiple_of(2)), Some(from), "{rule}{topology}");
        assert_eq!(found.kind == Dies, live(&reference).is_empty());
        if found.displacement == Some((0, 0)) {
            assert_eq!(found.period.map(|least| least << (least % 2)), Some(period), "{rule}{topology}");
        }
    }
}

fn a_spaceship_is_one_across_a_seam() {
    let mut ship = builtin("lwss").torus(14, 12).engine(Engine::Cpu).build().unwrap();
    for _ in 0..28 {
        let found = ship.identify(10).unwrap();
        assert_eq!(motion(&found), (Spaceship, Some(4), Some((-2, 0))), "{ship:?}");
        assert_eq!(found.apgcode.unwrap(), "xq4_6frc");
        ship.advance(1).unwrap();
    }
    let stripes = identify(rle("B3/S23:T6,4", "6o2$6o!"));
    assert_eq!((stripes.kind, stripes.apgcode), (StillLife, None));
    let walled = identify(builtin("glider").topology(Topology::bounded(20, 20).unwrap()));
    assert_eq!(motion(&walled), (Settles, Some(1), Some((0, 0))));
}

fn changing_places_on_a_torus_is_no_move() {
    let on = |grid: &str, builder: Builder| motion(&identify(builder.topology(grid.parse().unwrap())));
    // Two blinkers in opposite phases, each with a block, lie half way round the torus from each other. So in every
    // generation the whole looks as if it had moved by 20 cells.
    for grid in [":T40,30", ":T40,0"] {
        let level = placed(&[("blinker", -20, 0), ("block", -14, 0), ("block", 6, 0)]);
        assert_eq!(on(grid, beside(level, "3o!", (1, -1), 1)), (Oscillator, Some(2), Some((0, 0))));
    }
    // Two spaceships that fly opposite ways have each gone half way round when they first look the same again.
    let pair = |way| placed(&[("lwss", -20, 0)]).place(Pattern::builtin("lwss").unwrap(), (-10, 9), way, 0);
    assert_eq!(on(":T40,30", pair(Transform::FlipLeftRight)), (Oscillator, Some(80), Some((0, 0))));
    assert_eq!(on(":T40,30", pair(Transform::Identity)), (Spaceship, Some(4), Some((-2, 0))));
}

fn other_families_get_period_and_displacement() {
    let brain = identify(rle("/2/3", "2A$2B!"));
    assert_eq!((motion(&brain), brain.apgcode, brain.heat), ((Spaceship, Some(1), Some((0, -1))), None, None));
    // An electron circles a loop of wire. The population never changes, so only the states reveal the period.
    assert_eq!(motion(&identify(rle("WireWorld", ".BA2C$C4.C$.4C!"))), (Oscillator, Some(10), Some((0, 0))));
    let with_trail = builtin("glider").rule("LifeHistory".parse().unwrap());
    assert_eq!(identify(with_trail).name, Some("glider"));
    // At range 2 each of these four cells has the other three as neighbours, which is just what it needs to survive.
    assert_eq!(identify(rle("R2,C0,S3,B9", "obo2$obo!")).apgcode.unwrap(), "xs4_505");
}

fn the_cap_holds_and_the_search_can_be_stopped() {
    let glider = Pattern::builtin("glider").unwrap();
    assert_eq!([3, 4, u64::MAX].map(|cap| glider.identify(cap).unwrap().kind), [Unknown, Spaceship, Spaceship]);
    let acorn = Pattern::builtin("acorn").unwrap();
    assert_eq!(acorn.identify(500).unwrap().to_string(), "unknown after 500 generations");
    assert_eq!(acorn.identify_while(10_000, |generation| generation < 300).unwrap(), None);
    let full = Simulation::builder().torus(4097, 4096).soup(1.0, 1).engine(Engine::Cpu).build().unwrap();
    assert!(full.identify(10).unwrap_err().to_string().contains("16,781,312 live cells"));
}

fn fast_growth_settles_at_the_exact_generation() {
    // This pattern grows ever faster until it fills its grid. `identify` jumps ahead through such growth, and must
    // still find the exact generation at which it stops.
    let flood = Simulation::builder().cells([(0, 0)]).rule("B12345678/S012345678".parse().unwrap());
    assert_eq!(
        identify(flood.topology(Topology::bounded(301, 301).unwrap())).to_string(),
        "settles at generation 150, period 1"
    );
}

fn a_limit_on_work_is_exact() {
    // On a finite grid `identify` skips its test for having settled into separate objects, so the work that it counts
    // is just the sum of each generation's population.
    let start = || builtin("acorn").torus(200, 200);
    let mut reference = start().engine(Engine::Reference).build().unwrap();
    let work: u128 = reference.iter_generations().take(100).map(|cells| u128::from(cells.unwrap().population())).sum();
    let acorn = start().engine(Engine::Cpu).build().unwrap();
    let within = |work| block_on(analysis::identify::identify(&acorn, 100, Some(work), &mut |_| true)).unwrap();
    assert_eq!(within(work).unwrap().to_string(), "unknown after 100 generations");
    assert_eq!(within(work - 1), None);
}

fn the_memory_limit_holds() {
    // These blocks take little memory to step, but listing their cells would exceed the limit.
    let blocks = || Simulation::builder().cells(cells_of(rect(0, 0, 600, 600)).filter(|(x, y)| x % 4 < 2 && y % 4 < 2));
    assert!(blocks().memory_limit(4 << 20).build().unwrap().identify(9).unwrap_err().to_string().contains("4.0 MiB"));
    assert_eq!(identify(blocks().memory_limit(64 << 20)).kind, StillLife);
    assert_eq!(identify(builtin("gosper-gun").memory_limit(4 << 20)).period, Some(30));
}

fn gollys_patterns_have_the_periods_in_their_names() {
    for (file, line) in [
        // The first two patterns only become periodic after a while. `gigalife run --until-stable` finds the same
        // generations.
        ("Oscillators/p138.rle", "settles at generation 136, period 138"),
        ("Guns/loafer-gun-p210.rle", "settles at generation 1051, period 210"),
        ("Bounded-Grids/agar-p3.rle", "oscillator, period 3"),
        ("Bounded-Grids/herringbone-agar-p14.rle", "oscillator, period 14"),
        ("Spaceships/Corder-lineship.rle", "spaceship, period 96, c/12 diagonal"),
        // This gun's period-34 stream is eaten, so it is an oscillator. The file's comments give 102 as the period of
        // its parts.
        ("Guns/pseudo-p34-gun.rle", "oscillator, period 102"),
        ("Rakes/c3-forward-rake-p159.rle", "puffer, period 159, c/3 orthogonal"),
    ] {
        assert_eq!(identify(Simulation::builder().file(format!("{COLLECTION}/Life/{file}"))).to_string(), line);
    }
}
