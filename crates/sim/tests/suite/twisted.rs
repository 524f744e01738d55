//! Tests of the CPU engines on twisted grids, whose edges are joined with a shift or a flip.

use gigalife_sim::{Engine, Rect, Simulation, Topology};
use gigalife_testing::*;

pub fn all() -> Vec<Trial> {
    trials![
        sparse_crosses_every_twisted_edge,
        twisted_grids_take_deep_passes_if_the_rule_is_symmetric,
        sparse_costs_what_lives_on_a_vast_twisted_grid,
    ]
}

fn twisted_grids(width: u64, height: u64) -> [Topology; 8] {
    ["Tw+5,h", "Tw,h-3", "Kw*,h", "Kw,h*", "Kw*+1,h", "Kw,h*+1", "Cw,h", "Sw"]
        .map(|grid| grid.replace('w', &width.to_string()).replace('h', &height.to_string()).parse().unwrap())
}

/// Returns a glider that flies in the direction (`dx`, `dy`), with the leading corner of its bounding box at `front`.
fn glider_at(front: (i64, i64), (dx, dy): (i64, i64)) -> [(i64, i64); 5] {
    [(1, 2), (0, 1), (2, 0), (1, 0), (0, 0)].map(|(x, y)| (front.0 - dx * x, front.1 - dy * y))
}

fn corner_towards(grid: Rect, (dx, dy): (i64, i64)) -> (i64, i64) {
    let end = |start: i64, side: u64, direction: i64| if direction < 0 { start } else { start + side as i64 - 1 };
    (end(grid.x(), grid.width(), dx), end(grid.y(), grid.height(), dy))
}

const DIAGONALS: [(i64, i64); 4] = [(1, 1), (-1, 1), (1, -1), (-1, -1)];

/// Each run sends one small object across a shifted or flipped edge of an otherwise empty grid. Nothing else can wake
/// the tile where the object arrives, so the cells are wrong if the engine wakes the wrong tile.
fn sparse_crosses_every_twisted_edge() {
    let subject = tweaked(Engine::Sparse, Tweaks::default());
    let far_shifted = [":T940+400,520", ":T940,520-200"].map(|grid| grid.parse().unwrap());
    for topology in twisted_grids(940, 520).into_iter().chain(far_shifted) {
        // The expected cells below come from the same engine with skipping off, so that is checked first.
        for rule in ["B3/S23", "B017/S1"] {
            Pair::new(&Subject { skips: false, ..subject.clone() }, soup(topology, rule.parse().unwrap(), 1))
                .advance(7);
        }
        let grid = topology.grid().unwrap();
        let check = |rule: &str, cells: &[(i64, i64)], generations: u64| {
            let start = || Simulation::builder().topology(topology).rule(rule.parse().unwrap()).cells(cells.to_vec());
            Pair::against_cpu(&subject, start).advance(generations);
        };
        for (dx, dy) in DIAGONALS {
            let (x, y) = corner_towards(grid, (dx, dy));
            let on_edge = if dx == dy { (x - 100 * dx, y) } else { (x, y - 100 * dy) };
            for (x, y) in [(x, y), on_edge] {
                check("B3/S23", &glider_at((x - dx, y - dy), (dx, dy)), 20);
                // Under B1/S a lone cell spreads in all directions at the speed of light. B017/S1 is tested too because
                // engines run a B0 rule as two rules, one for even generations and one for odd.
                check("B1/S", &[(x - dx, y - dy)], 4);
                check("B017/S1", &[(x - dx, y - dy)], 4);
            }
        }
    }
}

/// The CPU engine steps 24 generations at a time across a flipped edge only if flipping leaves the rule unchanged. A
/// hexagonal rule is changed by a flip, so on such grids it must be stepped one generation at a time.
fn twisted_grids_take_deep_passes_if_the_rule_is_symmetric() {
    let subject = Subject { skips: false, ..tweaked(Engine::Cpu, Tweaks::default()) };
    for topology in twisted_grids(90, 50) {
        for rule in ["B3/S23", "B017/S1", "345/2/4", "B2/S34H", "34/2/3H"] {
            let mut pair = Pair::new(&subject, soup(topology, rule.parse().unwrap(), 1));
            pair.advance(48);
            let passes = if rule.ends_with('H') && topology.turns_patterns() { 48 } else { 2 };
            assert_eq!(pair.simulation.stats().tiles_stepped, passes, "{rule}{topology}");
        }
    }
}

/// Near its corners a huge twisted grid behaves like a small one, which the reference engine can run for comparison.
fn sparse_costs_what_lives_on_a_vast_twisted_grid() {
    let from_nearest_corner = |simulation: &Simulation| {
        let grid = simulation.topology().grid().unwrap();
        let relative = |(x, y): (i64, i64)| {
            let corner = corner_towards(grid, (x, y));
            (x - corner.0, y - corner.1)
        };
        live(simulation).into_iter().map(relative).collect::<CellSet>()
    };
    for (vast, small) in twisted_grids(2_000_000_000, 1_000_000).into_iter().zip(twisted_grids(100, 100)) {
        for direction in DIAGONALS {
            let run = |topology: Topology, engine: Engine| {
                let (x, y) = corner_towards(topology.grid().unwrap(), direction);
                let glider = glider_at((x - 12 * direction.0, y - 2 * direction.1), direction);
                let builder = Simulation::builder().topology(topology).cells(glider);
                let mut simulation = builder.engine(engine).memory_limit(1 << 16).build().unwrap();
                simulation.advance(100).unwrap();
                simulation
            };
            let sparse = run(vast, Engine::Sparse);
            assert_eq!(from_nearest_corner(&sparse), from_nearest_corner(&run(small, Engine::Reference)), "{vast}");
            let stepped = sparse.stats().tiles_stepped;
            assert!(stepped <= 4 * 100, "{stepped} tiles on {vast}");
        }
    }
}
