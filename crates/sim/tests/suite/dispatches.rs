//! Tests that the GPU engine needs few compute dispatches on busy, small and twisted grids, and still gives right
//! cells.

use gigalife_gpu::engine::KernelConfig;
use gigalife_sim::{Engine, Rule, Simulation, Topology};
use gigalife_testing::*;

pub fn all() -> Vec<Trial> {
    trials![
        a_busy_grid_takes_one_dispatch_a_pass[Need::Gpu],
        a_grid_that_calms_down_is_planned_again[Need::Gpu],
        a_small_grid_takes_thousands_of_generations_a_dispatch[Need::Gpu],
        a_whole_grid_may_have_any_size[Need::Gpu],
        a_settled_small_grid_sleeps[Need::Gpu],
        twisted_grids_take_deep_passes[Need::Gpu],
        a_rule_without_the_grids_symmetry_takes_single_steps[Need::Gpu],
        a_thin_last_tile_does_not_hide_a_twisted_edge[Need::Gpu],
    ]
}

const DEPTH: u64 = 6;

/// Sets up the GPU engine with tiles of only 128×20 cells, so that a small grid has many tiles.
fn in_small_tiles() -> Subject {
    let config = KernelConfig::new(1, 2, 16, DEPTH as u32, false);
    tweaked(Engine::Gpu, Tweaks { kernel_config: Some(config), ..Tweaks::default() })
}

fn by_default() -> Subject {
    tweaked(Engine::Gpu, Tweaks::default())
}

fn dispatches_for(simulation: &mut Simulation, generations: u64) -> u64 {
    let before = simulation.stats().dispatches;
    simulation.advance(generations).unwrap();
    simulation.stats().dispatches - before
}

/// Advances the GPU engine and the reference engine, asserts that their cells agree, and returns how many compute
/// dispatches the GPU's stepping took.
#[track_caller]
fn checked_dispatches(pair: &mut Pair, generations: u64) -> u64 {
    let dispatches = dispatches_for(&mut pair.simulation, generations);
    pair.reference().advance(generations).unwrap();
    pair.compare();
    dispatches
}

fn depth_of(pair: &Pair) -> u64 {
    pair.simulation.kernel_config().unwrap().depth.into()
}

fn a_busy_grid_takes_one_dispatch_a_pass() {
    let mut pair = Pair::new(&in_small_tiles(), soup(Topology::torus(384, 100).unwrap(), Rule::life(), 1));
    assert_eq!(checked_dispatches(&mut pair, DEPTH), 2);
    assert_eq!(checked_dispatches(&mut pair, 20 * DEPTH), 20);
}

/// While nearly all tiles are changing, the GPU engine steps every tile and does not look for ones to skip. This soup
/// dies down to still cells, so the engine must start to skip again, and in the end step no tile at all.
fn a_grid_that_calms_down_is_planned_again() {
    let start = soup(Topology::torus(384, 100).unwrap(), "B/S234".parse().unwrap(), 1);
    let mut pair = Pair::new(&in_small_tiles(), start);
    (0..30).for_each(|_| pair.advance(1));
    let stepped = pair.simulation.stats().tiles_stepped;
    pair.advance_counting(9, 1);
    assert_eq!(pair.simulation.stats().tiles_stepped, stepped);
}

/// The rule is B34/S34 because its soups never settle, so the engine cannot save dispatches by skipping generations.
fn a_small_grid_takes_thousands_of_generations_a_dispatch() {
    let start = soup(Topology::torus(96, 96).unwrap(), "B34/S34".parse().unwrap(), 1);
    let (mut simulation, mut expected) = (by_default().build(start()), start().engine(Engine::Cpu).build().unwrap());
    let dispatches = dispatches_for(&mut simulation, 24_001);
    expected.advance(24_001).unwrap();
    assert_eq!(simulation.summary().unwrap(), expected.summary().unwrap());
    assert!((10..=20).contains(&dispatches), "{dispatches}");
}

/// A grid of up to 256×256 cells is stepped by a special shader that keeps it in one workgroup. The rule has no
/// symmetry, so the cells come out wrong if that shader mixes up two directions where the edges wrap.
fn a_whole_grid_may_have_any_size() {
    let lopsided = Rule::from_fn(|cells| cells.get(-1, -1) ^ cells.get(1, 0) ^ cells.get(0, 1));
    for (width, height) in [(1, 1), (2, 31), (128, 32), (127, 33), (5, 63), (129, 2), (255, 225), (256, 256)] {
        for topology in [Topology::torus(width, height), Topology::bounded(width, height.min(64))] {
            let mut pair = Pair::new(&by_default(), soup(topology.unwrap(), lopsided, 1));
            assert!(pair.simulation.kernel_config().unwrap().holds_grid);
            [1, 14].into_iter().for_each(|generations| pair.advance(generations));
        }
    }
    for rule in ["B017/S1", "345/2/7"] {
        let mut pair = Pair::new(&by_default(), soup(Topology::bounded(101, 131).unwrap(), rule.parse().unwrap(), 1));
        assert!(pair.simulation.kernel_config().unwrap().holds_grid);
        [1, 14].into_iter().for_each(|generations| pair.advance(generations));
    }
}

fn a_settled_small_grid_sleeps() {
    let mut simulation = by_default().build(builtin("pentadecathlon").torus(50, 50));
    let start = simulation.summary().unwrap();
    assert!(dispatches_for(&mut simulation, 15 << 40) < 2000);
    assert_eq!(simulation.summary().unwrap(), start);
}

fn twisted_grids_take_deep_passes() {
    // Under Day & Night the cells in the grid's corners keep changing, which tests how the edges join there. The sides
    // are not multiples of 32 cells or of the tile size, so partly filled words and tiles are tested too.
    let grids =
        ["T141+70,45", "T141,45-3", "K141*,45", "K141,45*", "K142*+1,45", "K141,46*+1", "C141,45", "S141", "S6"];
    for (grid, rule) in grids.map(|grid| (grid, "B3678/S34678")).into_iter().chain([("S45", "345/2/4")]) {
        let mut pair = Pair::new(&in_small_tiles(), soup(grid.parse().unwrap(), rule.parse().unwrap(), 2));
        let depth = depth_of(&pair);
        pair.advance(depth + 1);
        assert!(depth >= 4 && checked_dispatches(&mut pair, 5 * depth) <= 15, "{grid}");
    }
}

fn a_rule_without_the_grids_symmetry_takes_single_steps() {
    for (grid, depth) in [("T141+70,45", DEPTH), ("K141*,45", 1), ("C141,45", 1), ("S45", 1), ("T141+70,5", 1)] {
        let mut pair = Pair::new(&in_small_tiles(), soup(grid.parse().unwrap(), "B2/S34H".parse().unwrap(), 2));
        assert_eq!(depth_of(&pair), depth, "{grid}");
        pair.advance(13);
    }
}

/// The bottom row of tiles is only one cell high. A cell that leaves the top of this shifted torus passes through that
/// row within one dispatch, so the engine must also wake the tile above it, far from any recent change.
fn a_thin_last_tile_does_not_hide_a_twisted_edge() {
    let rises = Rule::from_fn(|cells| cells.get(0, 1));
    let start = || Simulation::builder().topology("T1280+640,101".parse().unwrap()).rule(rises).cells([(-300, -30)]);
    Pair::new(&in_small_tiles(), start).advance(4 * DEPTH);
}
