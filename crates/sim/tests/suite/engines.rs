//! The tests that every engine must pass on bounded grids, under each of its settings.

use fastrand::Rng;
use gigalife_sim::{Engine, Pattern, Rule, Simulation, Topology};
use gigalife_testing::{random_rules::random_rule, *};

pub fn all() -> Vec<Trial> {
    let tests = [
        ("sizes", sizes as fn(&Subject)),
        ("rules", rules),
        ("grids", grids),
        ("edits", edits),
        ("gliders_wake_settled_ash", gliders_wake_settled_ash),
        ("counts_for_pictures", counts_for_pictures),
        ("cycles", cycles),
        ("walls_hold_in_every_tile", walls_hold_in_every_tile),
        ("twisted_edges_wake_far_tiles", twisted_edges_wake_far_tiles),
        ("counts_follow_a_dying_soup", counts_follow_a_dying_soup),
        ("light_crosses_a_quiet_grid", light_crosses_a_quiet_grid),
        ("settled_tiles_sleep", settled_tiles_sleep),
        ("populations_ride_with_the_steps", populations_ride_with_the_steps),
        ("a_stop_lands_on_a_whole_generation", a_stop_lands_on_a_whole_generation),
        ("snapshots_go_to_any_engine", snapshots_go_to_any_engine),
    ];
    let mut all = Vec::new();
    for subject in subjects() {
        for (name, test) in tests {
            let subject = subject.clone();
            all.push(trial(format!("engines::{}::{name}", subject.name), subject.needs, move || test(&subject)));
        }
    }
    all
}

fn sizes(subject: &Subject) {
    const SIDES: [u64; 18] = [1, 2, 3, 7, 31, 32, 33, 61, 127, 128, 129, 211, 256, 257, 465, 479, 512, 523];
    let mut rng = Rng::with_seed(1);
    // Day & Night stays lively on the thinnest grids, where Life dies at once.
    let rules = [Rule::life(), "B3678/S34678".parse().unwrap()];
    for (index, &side) in SIDES.iter().enumerate() {
        let other = SIDES[rng.usize(..12)];
        for (width, height) in [(side, other), (other, side), (side, side.min(129))] {
            let rule = rules[usize::from(width.min(height) < 8)];
            let mut pair = Pair::new(subject, soup(Topology::torus(width, height).unwrap(), rule, index as u64));
            [1, rng.u64(2..12), rng.u64(12..60), 0].into_iter().for_each(|generations| pair.advance(generations));
        }
    }
}

fn rules(subject: &Subject) {
    let mut rng = Rng::with_seed(2);
    // The GPU must compile a shader for each rule, so it gets only one from each of the seven families.
    let (random, extreme) = if subject.engine == Engine::Gpu { (7, 1) } else { (70, 5) };
    let named = ["B/S", "B012345678/S012345678", "B/S012345678", "B8/S8", "B1/S0"].map(String::from);
    let rules = (0..random).map(|family| random_rule(&mut rng, family)).chain(named.into_iter().take(extreme));
    for (index, rule) in rules.enumerate() {
        let topology = [":T150,97", ":P131,70"][index % 2].parse().unwrap();
        let mut pair = Pair::new(subject, soup(topology, rule.parse().unwrap(), index as u64));
        [1, 2, 25, 13, 48].into_iter().for_each(|generations| pair.advance(generations));
    }
}

fn grids(subject: &Subject) {
    for (width, height) in [(1, 1), (2, 3), (34, 20), (128, 128), (257, 66), (470, 262)] {
        for grid in ["Pw,h", "Tw+5,h", "Tw,h-3", "Kw*,h", "Kw,h*", "Kw*+1,h", "Kw,h*+1", "Cw,h", "Sh"] {
            let topology = grid.replace('w', &width.to_string()).replace('h', &height.to_string()).parse().unwrap();
            let mut pair = Pair::new(subject, soup(topology, Rule::life(), width));
            [1, 30].into_iter().for_each(|generations| pair.advance(generations));
        }
    }
}

/// The grid has dead cells beyond its edges, and is three tiles and two cells a side. So some tiles touch an edge, and
/// others have one only within their halo. Both kinds must keep the cells beyond the edge dead.
fn walls_hold_in_every_tile(subject: &Subject) {
    let config = subject.build(Simulation::builder().topology(Topology::bounded(300, 9).unwrap())).kernel_config();
    let (width, height) = config.map_or((464, 256), |config| (config.tile_width(), config.tile_height()));
    let topology = Topology::bounded(3 * u64::from(width) + 2, 3 * u64::from(height) + 2).unwrap();
    Pair::new(subject, soup(topology, Rule::life(), 1)).advance(24);
}

/// A glider that crosses a Klein bottle's twisted edge comes back in at the mirrored position. The engine has been
/// skipping the empty tile there, and must start to step it.
fn twisted_edges_wake_far_tiles(subject: &Subject) {
    let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].map(|(x, y)| (x - 700, y + 14));
    Pair::new(subject, || Simulation::builder().topology(":K2800*,40".parse().unwrap()).cells(glider)).advance(40);
}

/// As the soup dies down, the engine skips more and more tiles. The population must still include the cells of skipped
/// tiles, also after an edit.
fn counts_follow_a_dying_soup(subject: &Subject) {
    let rule: Rule = "B/S234".parse().unwrap();
    let mut pair = Pair::new(subject, soup(Topology::torus(1500, 400).unwrap(), rule, 1));
    (0..14).for_each(|_| pair.advance(1));
    pair.write(rect(0, 0, 1, 1), &[(0, 0)].into());
    // Changing from advances of 1 generation to advances of 2 makes the engine step every tile once, and then skip
    // almost all of them. The population must be right after both.
    [1, 2, 2].into_iter().for_each(|generations| pair.advance(generations));
}

fn edits(subject: &Subject) {
    let (mut rng, topology) = (Rng::with_seed(3), Topology::torus(611, 301).unwrap());
    let (mut pair, grid) = (Pair::new(subject, || Simulation::builder().topology(topology)), topology.grid().unwrap());
    for _ in 0..20 {
        let rect = random_rect(&mut rng, grid, 200);
        let cells = if rng.u8(..4) == 0 { CellSet::new() } else { random_cells(&mut rng, rect) };
        pair.write(rect, &cells);
        assert_eq!(set(pair.simulation.read_rect(rect).unwrap().cells()), cells);
        pair.advance([0, 1, 24, 24][rng.usize(..4)]);
    }
}

/// Gliders cross the edges and corners of tiles that hold only blocks, blinkers and pulsars. The engine has been
/// skipping those tiles as settled, and must step them again in time for the collisions.
fn gliders_wake_settled_ash(subject: &Subject) {
    let mut rng = Rng::with_seed(4);
    let shape = |name: &str| set(Pattern::builtin(name).unwrap().cells());
    let placed = |cells: &CellSet, (x, y): (i64, i64), (dx, dy): (i64, i64)| {
        cells.iter().map(|c| (x + dx * c.0, y + dy * c.1)).collect::<CellSet>()
    };
    // On every engine, one side of the first torus is just over a multiple of the tile size, so its last tile is thin.
    for (width, height, rounds) in [(515, 523, 8), (931, 259, 4)] {
        let topology = Topology::torus(width, height).unwrap();
        let grid = topology.grid().unwrap();
        let wrapped = |cells: CellSet| {
            cells
                .into_iter()
                .map(|(x, y)| (grid.x() + x.rem_euclid(width as i64), grid.y() + y.rem_euclid(height as i64)))
                .collect::<CellSet>()
        };
        // Each GPU setup has tiles of its own height, and so needs its own expected cells. The CPU engine gives those
        // far sooner than the reference engine, against which this same test checks it.
        let start = || Simulation::builder().topology(topology);
        let mut pair =
            if subject.engine == Engine::Gpu { Pair::against_cpu(subject, start) } else { Pair::new(subject, start) };
        let mut rows = vec![0, 256];
        rows.extend(pair.simulation.kernel_config().map(|config| i64::from(config.tile_height())));
        rows.extend(pair.simulation.seams().iter().skip(2).take(1).map(|y| y - grid.y()));
        for round in 0..rounds {
            let (dx, dy) = [(1, 1), (-1, 1), (1, -1), (-1, -1)][round % 4];
            // In the first four rounds the gliders cross the corners of tiles, and in later rounds their edges.
            let aside = [(0, 0), (60, 0), (0, 17)][if round < 4 { 0 } else { 1 + round % 2 }];
            let crossings: Vec<(i64, i64)> =
                rows.iter().zip([0, 464, 256, 128]).map(|(y, x)| (x + aside.0, y + aside.1)).collect();
            let ash = crossings.iter().flat_map(|&(x, y)| {
                placed(&shape(["block", "blinker", "pulsar"][rng.usize(..3)]), (x + 6 * dx, y + 6 * dy), (dx, dy))
            });
            pair.write(grid, &wrapped(ash.collect()));
            pair.advance(48);
            for &(x, y) in &crossings {
                for cell in wrapped(placed(&shape("glider"), (x - 30 * dx, y - 30 * dy), (dx, dy))) {
                    pair.write(rect(cell.0, cell.1, 1, 1), &[cell].into());
                }
            }
            let steps: &[u64] = [&[192][..], &[48, 1, 1, 47, 5, 5, 72], &[7, 96, 6, 6, 6, 60]][round % 3];
            steps.iter().for_each(|&generations| pair.advance(generations));
        }
    }
}

/// Each rule here copies one neighbour, so a lone cell moves one cell a generation, the fastest that a change can
/// travel. The engine must wake each empty tile before the cell reaches it.
fn light_crosses_a_quiet_grid(subject: &Subject) {
    // An engine that steps even empty tiles gets a smaller grid, to save time. The cell still crosses between tiles.
    let shrink = if subject.skips { 1 } else { 8 };
    for (dx, dy, width, height) in [(0, 1, 600, 3001), (-1, 0, 5000, 400), (1, -1, 1400, 1401)] {
        let (width, height) = (width / shrink, height / shrink);
        let rule = Rule::from_fn(|cells| cells.get(-dx, -dy));
        let mut simulation =
            subject.build(Simulation::builder().torus(width as u64, height as u64).rule(rule).cells([(5, 7)]));
        for generations in [24, 24, 240, 24, 3120 / shrink as u64] {
            simulation.advance(generations).unwrap();
            let moved = |from: i64, by: i32, side: i64| {
                (from + i64::from(by) * simulation.generation() as i64 + side / 2).rem_euclid(side) - side / 2
            };
            assert_eq!(live(&simulation), [(moved(5, dx, width), moved(7, dy, height))].into());
            assert_eq!(simulation.population().unwrap(), 1);
        }
    }
}

fn counts_for_pictures(subject: &Subject) {
    let topology = Topology::torus(700, 300).unwrap();
    let (mut simulation, grid) = (subject.build(soup(topology, Rule::life(), 5)()), topology.grid().unwrap());
    let before = live(&simulation);
    simulation.advance(1).unwrap();
    let after = live(&simulation);
    for level in [0, 1, 2, 3, 4, 5, 6, 7, 9] {
        let blocks = rect(100 >> level, -1, (500 >> level) + 2, (320 >> level) + 2);
        let counted = |cells: &mut dyn Iterator<Item = &(i64, i64)>| {
            counts_in_blocks(cells.map(|(x, y)| (x - grid.x(), y - grid.y())), level, blocks)
        };
        let expected = (counted(&mut after.iter()), counted(&mut after.symmetric_difference(&before)));
        assert!(block_counts(&simulation, level, blocks).unwrap() == expected, "level {level}");
    }
    // The engine counts the live cells in each square of 2^level cells a side. On a full grid each count is the highest
    // possible, and must not overflow into the count that is stored beside it.
    let full = subject.build(Simulation::builder().topology(topology).soup(1.0, 1));
    for level in 0..=8 {
        assert_eq!(block_counts(&full, level, rect(0, 0, 2, 1)).unwrap().0, [1 << (2 * level); 2]);
    }
}

/// Finding where a cycle starts involves restoring snapshots of the cells. Each engine stores snapshots in its own
/// layout, so this test runs on every engine.
fn cycles(subject: &Subject) {
    let cycle = |builder, cap| find_cycle(&mut subject.build(builder), cap).unwrap();
    // A glider moves a cell diagonally in 4 generations, and so is home after 4 × lcm(width, height).
    assert_eq!(cycle(builtin("glider").torus(150, 100), 1200), Some((1200, 0)));
    assert_eq!(cycle(builtin("glider").torus(150, 100), 1199), None);
    assert_eq!(cycle(builtin("diehard").torus(8300, 40), 500), Some((1, 130)));
    assert_eq!(cycle(builtin("pentadecathlon").torus(150, 300), 9000), Some((15, 0)));
    assert_eq!(cycle(builtin("pi-heptomino").torus(150, 300), 9000), Some((2, 173)));
}

fn populations_ride_with_the_steps(subject: &Subject) {
    let mut rng = Rng::with_seed(7);
    for (rule, topology) in [("B3/S23", ":T300,200"), ("B017/S1", ":T150,97")] {
        let mut pair = Pair::new(subject, || {
            Simulation::builder().rule(rule.parse().unwrap()).topology(topology.parse().unwrap())
        });
        // In the last round the grid is cleared except for at most one cell, which dies. Populations must still be
        // reported when the engine has no tile left to step.
        for (generations, every, side) in [(300, 1, 30), (100, 7, 20), (170, 48, 40), (90, 25, 9), (200, 24, 1)] {
            let grid = pair.simulation.topology().grid().unwrap();
            let patch = random_rect(&mut rng, grid, side);
            pair.write(if side == 1 { grid } else { patch }, &random_cells(&mut rng, patch));
            pair.advance_counting(generations, every);
        }
    }
}

/// Blocks and blinkers fill the grid, so an engine that skips settled tiles must step none. When a pentadecathlon is
/// added, only the tiles near it may be stepped.
fn settled_tiles_sleep(subject: &Subject) {
    let (width, height) = (
        2560,
        5 * subject
            .build(Simulation::builder().torus(2560, 800))
            .kernel_config()
            .map_or(256, |config| config.tile_height())
            .max(64),
    );
    let ash = cells_of(rect(-39, -i64::from(height) / 64 + 1, 78, u64::from(height) / 32 - 1)).flat_map(|(x, y)| {
        [(0, 0), (1, 0), (2, 0), (9, 0), (9, 1), (10, 0), (10, 1)].map(|(dx, dy)| (32 * x + dx, 32 * y + dy))
    });
    let start = Simulation::builder().torus(width, height.into()).cells(ash);
    let mut simulation = subject.build(start);
    let stepped_in = |simulation: &mut Simulation, generations| {
        let before = simulation.stats().tiles_stepped;
        simulation.advance(generations).unwrap();
        simulation.stats().tiles_stepped - before
    };
    let (ash, first) = (simulation.summary().unwrap(), stepped_in(&mut simulation, 48));
    let settled = stepped_in(&mut simulation, 480);
    assert!(first >= 25 && settled == if subject.skips { 0 } else { 10 * first }, "{first} tiles, and then {settled}");
    assert_eq!(simulation.summary().unwrap(), ash);

    let oscillator = Pattern::builtin("pentadecathlon").unwrap();
    simulation.write_rect(rect(-16, -16, 48, 48), oscillator.cells()).unwrap();
    simulation.advance(48).unwrap();
    let passes = 480 / simulation.kernel_config().map_or(24, |config| u64::from(config.depth));
    let stirred = stepped_in(&mut simulation, 480);
    assert!(!subject.skips || (passes..=6 * passes).contains(&stirred), "{stirred} tiles in {passes} passes");
}

/// A progress callback can stop a run by returning false or by panicking, while more work is already queued. Either
/// way, all the cells must be left at the generation that the callback was last told.
fn a_stop_lands_on_a_whole_generation(subject: &Subject) {
    let start = || builtin("glider").torus(150, 100);
    let mut simulation = subject.build(start());
    for panics in [false, true] {
        let before = simulation.generation();
        let mut asked = before;
        let keep_going = |now| {
            asked = now;
            if now > before && panics { std::panic::resume_unwind(Box::new(())) } else { now == before }
        };
        let run = std::panic::AssertUnwindSafe(|| simulation.advance_while(1 << 40, keep_going).unwrap());
        assert_eq!(std::panic::catch_unwind(run).ok(), (!panics).then_some(false));
        assert_eq!(simulation.generation(), asked);
        // The glider returns to its start every 1,200 generations, so the reference engine can leave out whole laps.
        let mut expected = start().engine(Engine::Reference).build().unwrap();
        expected.advance(simulation.generation() % 1200).unwrap();
        assert!(simulation.generation() > before && live(&simulation) == live(&expected));
    }
}

fn snapshots_go_to_any_engine(subject: &Subject) {
    let start = |seed| soup(Topology::torus(4500, 270).unwrap(), Rule::life(), seed)();
    let mut own = subject.build(start(1));
    own.write_rect(rect(-2250, -135, 4200, 260), [(0, 0), (1, 0), (2, 0)]).unwrap();
    own.advance(3).unwrap();
    for engine in [Engine::Cpu, Engine::Reference] {
        let mut other = start(2).engine(engine).build().unwrap();
        restore_from(&mut other, &own).unwrap();
        assert_eq!((other.generation(), other.summary().unwrap()), (3, own.summary().unwrap()));
        let mut back = subject.build(start(3));
        restore_from(&mut back, &other).unwrap();
        Pair::of(back, other).advance(2);
    }
}
