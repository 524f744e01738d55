//! Tests that the CPU engines agree with the reference engine under multi-state and long-range rules, and on grids that
//! are infinite in one direction.

use fastrand::Rng;
use gigalife_cpu::simd::Simd;
use gigalife_sim::{
    Engine, Rect, Rule, Simulation, Topology,
    universe::{GpuUse, Settings},
};
use gigalife_testing::{random_rules::random_general_rules, *};

pub fn all() -> Vec<Trial> {
    let mut all =
        trials![long_ranges_cross_tiles_and_narrow_tori, tubes_and_strips, trees_keep_states, pictures_count_states,];
    let simds =
        Simd::supported().into_iter().map(|simd| (simd.name(), Tweaks { simd: Some(simd), ..Tweaks::default() }));
    let mut add =
        |name: String, subject: Subject, test: fn(&Subject)| all.push(trial(name, &[], move || test(&subject)));
    for (name, tweaks) in simds {
        add(format!("states::on_grids::cpu_{name}"), tweaked(Engine::Cpu, tweaks), on_grids);
        add(format!("states::on_the_plane::hashlife_{name}"), tweaked(Engine::HashLife, tweaks), on_the_plane);
    }
    add(
        "states::on_grids::no_skip".into(),
        Subject { skips: false, ..tweaked(Engine::Cpu, Tweaks::default()) },
        on_grids,
    );
    let small = Tweaks { memory_limit: Some(400_000), is_restless: true, ..Tweaks::default() };
    add("states::on_the_plane::hashlife_always_collecting".into(), tweaked(Engine::HashLife, small), on_the_plane);
    add(
        "states::on_the_plane::auto_always_moving".into(),
        tweaked(Engine::Auto, Tweaks { memory_limit: None, ..small }),
        on_the_plane,
    );
    add("states::on_the_plane::sparse".into(), tweaked(Engine::Sparse, Tweaks::default()), on_the_plane);
    all
}

fn rules(rng: &mut Rng) -> Vec<Rule> {
    let known = [
        "/2/3",
        "345/2/4",
        "WireWorld",
        "12/2-a/21",
        "34/2/256H",
        "R1,C5,M0,S2..4,B3..3,NM",
        "R2,C3,S5,7-9,B8,10-11",
        "R3,C0,M1,S7..13,B6..9,NN",
        "R5,C0,M1,S34..58,B34..45,NM",
        "R4,C4,M0,S16..30,B17..24,NC",
    ];
    known.map(|text| text.parse().unwrap()).into_iter().chain(random_general_rules(rng)).collect()
}

/// Returns random states for `area`. Half are 0, and at least a quarter are 1.
fn random_states(rng: &mut Rng, rule: Rule, area: Rect) -> Vec<u8> {
    cells_of(area).map(|_| [0, 0, 1, rng.u16(1..rule.states()) as u8][rng.usize(..4)]).collect()
}

fn scribble(pair: &mut Pair, rng: &mut Rng, area: Rect) {
    pair.write_states(area, &random_states(rng, pair.simulation.rule(), area));
}

fn on_grids(subject: &Subject) {
    let mut rng = Rng::with_seed(1);
    for (index, rule) in rules(&mut rng).into_iter().enumerate() {
        let is_near = rule.range() == 1;
        for grid in [[":T490,37", ":P33,270"], [":P470,31", ":T29,261"]][index % 2]
            .into_iter()
            .chain(is_near.then_some(":K41*,23"))
        {
            let topology: Topology = grid.parse().unwrap();
            let grid = topology.grid().unwrap();
            let mut pair = Pair::new(subject, || Simulation::builder().rule(rule).topology(topology));
            scribble(&mut pair, &mut rng, grid);
            [1, 30].into_iter().for_each(|generations| pair.advance(generations));
            let patch = random_rect(&mut rng, grid, 20);
            scribble(&mut pair, &mut rng, patch);
            pair.advance(3);
        }
    }
}

fn on_the_plane(subject: &Subject) {
    for (rule, centre) in rules(&mut Rng::with_seed(2)).into_iter().zip([0, -64, 1_000_000_000_000].into_iter().cycle())
    {
        let start = || Simulation::builder().rule(rule);
        if subject.engine == Engine::HashLife && rule.range() > 1 {
            assert!(start().engine(Engine::HashLife).build().unwrap_err().to_string().contains("range"));
            continue;
        }
        // Each rule gets a fresh random generator, so that every engine sees the same cells although HashLife leaves
        // out some rules.
        let (mut pair, mut rng) = (Pair::new(subject, start), Rng::with_seed(2));
        scribble(&mut pair, &mut rng, rect(centre - 12, centre - 12, 24, 24));
        [1, 17, 24].into_iter().for_each(|generations| pair.advance(generations));
        // The cells are copied by snapshot to the reference engine and from there to a new engine, which must lose no
        // state.
        let mut copy = start().engine(Engine::Reference).build().unwrap();
        restore_from(&mut copy, &pair.simulation).unwrap();
        pair.simulation = subject.build(start());
        restore_from(&mut pair.simulation, &copy).unwrap();
        scribble(&mut pair, &mut rng, rect(centre + 5, centre - 20, 13, 17));
        pair.advance(2);
    }
}

/// The ranges lie on both sides of the points where the CPU engine changes method: it counts neighbours in 16 bits from
/// range 8 and in 32 bits from range 128, and from range 25 it loads a tile's halo in several pieces.
fn long_ranges_cross_tiles_and_narrow_tori() {
    let mut rng = Rng::with_seed(3);
    for (range, shape, grid) in [
        (7, 'M', ":T500,270"),
        (8, 'M', ":P500,270"),
        (48, 'M', ":T500,270"),
        (24, 'N', ":T500,270"),
        (25, 'M', ":P500,270"),
        (30, 'C', ":T470,61"),
        (130, 'M', ":T480,261"),
        (140, 'N', ":P470,60"),
        (300, 'M', ":T620,600"),
    ] {
        let topology: Topology = grid.parse().unwrap();
        // Three in eight of the random cells are alive. The rule's limits for birth and survival are put at the mean
        // neighbour count, so that even a small miscount changes some cells.
        let cells = match shape {
            'M' => (2 * range + 1) * (2 * range + 1),
            'N' => 2 * range * (range + 1) + 1,
            _ => 3 * range * (range + 1),
        };
        let mean = if grid == ":P470,60" { 60 * (2 * range - 40) } else { cells } * 3 / 8;
        let rule = format!("R{range},C3,M1,S1..{mean},B{}..{cells},N{shape}", mean + 1).parse().unwrap();
        let grid = topology.grid().unwrap();
        let mut pair =
            Pair::new(&tweaked(Engine::Cpu, Tweaks::default()), || Simulation::builder().rule(rule).topology(topology));
        scribble(&mut pair, &mut rng, grid);
        [1, 1].into_iter().for_each(|generations| pair.advance(generations));
    }
}

fn tubes_and_strips() {
    let mut rng = Rng::with_seed(4);
    for suffix in [":T0,21", ":P0,20", ":T20,0", ":P21,0"] {
        let topology: Topology = suffix.parse().unwrap();
        assert_eq!((topology.to_string().as_str(), topology.grid()), (suffix, None));
        for rule in ["B3/S23", "B017/S1", "345/2/4", "R3,C0,M1,S7..13,B6..9,NN"] {
            let start = || Simulation::builder().rule(rule.parse().unwrap()).topology(topology);
            // `verify` would move `auto` to the GPU, and compile shaders for every case. `gpu_plane.rs` tests the GPU.
            let on_cpu = || start().with_settings(Settings { gpu_use: GpuUse::Never, ..start().settings().clone() });
            let mut pair = Pair::new(&tweaked(Engine::Auto, Tweaks { is_restless: true, ..Tweaks::default() }), on_cpu);
            scribble(&mut pair, &mut rng, rect(-10, -10, 20, 20));
            [1, 24, 40].into_iter().for_each(|generations| pair.advance(generations));
            assert_eq!(verify_by_sampling(&mut pair.simulation, 2).unwrap().difference(), None);
            assert!(pair.simulation.set_alive((11, 11), true).is_err());
            assert!([Engine::Cpu, Engine::HashLife].iter().all(|&engine| start().engine(engine).build().is_err()));
        }
    }
}

fn trees_keep_states() {
    let (mut rng, sandbox, area) = (Rng::with_seed(5), Sandbox::new(), rect(-70, -3, 150, 90));
    for rule in ["WireWorld", "3/2/256"].map(|text| text.parse::<Rule>().unwrap()) {
        let states = random_states(&mut rng, rule, area);
        for writer in [Engine::HashLife, Engine::Sparse] {
            let mut simulation = Simulation::builder().rule(rule).engine(writer).build().unwrap();
            simulation.write_states(area, &states).unwrap();
            simulation.save(sandbox.path("a.mc")).unwrap();
            for reader in [Engine::HashLife, Engine::Sparse] {
                let read = Simulation::builder().file(sandbox.path("a.mc")).engine(reader).build().unwrap();
                assert!(read.read_states(area).unwrap() == states && read.rule() == rule, "from {writer} to {reader}");
                assert_eq!(read.summary().unwrap(), simulation.summary().unwrap());
                assert!(
                    Simulation::builder()
                        .file(sandbox.path("a.mc"))
                        .rule("/2/3".parse().unwrap())
                        .engine(reader)
                        .build()
                        .is_err()
                );
            }
        }
    }
}

/// Engines count the live and the changed cells in each square of a picture. WireWorld cells never become or leave
/// state 0, so this checks that a change between other states counts as a change.
fn pictures_count_states() {
    let (rule, area) = ("WireWorld".parse().unwrap(), rect(-300, -70, 520, 140));
    let before = random_states(&mut Rng::with_seed(6), rule, area);
    for engine in [Engine::Sparse, Engine::HashLife] {
        let mut simulation = Simulation::builder().rule(rule).engine(engine).build().unwrap();
        simulation.write_states(area, &before).unwrap();
        simulation.advance(1).unwrap();
        let after = simulation.read_states(area).unwrap();
        for level in [0, 3, 5, 7, 10] {
            let blocks = rect(-100 >> level, -50 >> level, (400 >> level) + 2, (90 >> level) + 2);
            let counted = |is_counted: &dyn Fn(usize) -> bool| {
                counts_in_blocks(
                    cells_of(area).enumerate().filter(|&(at, _)| is_counted(at)).map(|(_, cell)| cell),
                    level,
                    blocks,
                )
            };
            let expected = (counted(&|at| after[at] > 0), counted(&|at| after[at] != before[at]));
            assert!(block_counts(&simulation, level, blocks).unwrap() == expected, "{engine}, level {level}");
            let lights = block_colours(
                &simulation,
                level,
                blocks,
                vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
            );
            for channel in 0..3 {
                let sums: Vec<u32> =
                    lights.as_ref().unwrap().iter().map(|light| light[channel].round() as u32).collect();
                assert!(sums == counted(&|at| usize::from(after[at]) == channel + 1), "{engine}, level {level}");
            }
        }
    }
}
