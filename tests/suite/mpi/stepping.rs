//! An MPI job must give the same cells as a single process, on any number of ranks.

use fastrand::Rng;
use gigalife::{Pattern, Point};
use gigalife_testing::{
    random_rules::{random_hrot, random_rule, random_table, random_tree},
    *,
};

use super::{Jobs, MPI, outcome_of, results};
use crate::program::Program;

pub fn all() -> Vec<Trial> {
    let on_both = [
        ("odd_sizes", odd_sizes as fn(&str)),
        ("slabs_thinner_than_a_pass", slabs_thinner_than_a_pass),
        ("gliders_cross_every_seam_into_ash", gliders_cross_every_seam_into_ash),
        ("two_state_rules", two_state_rules),
        ("general_rules", general_rules),
        ("quiet_seams_cost_nothing", quiet_seams_cost_nothing),
    ];
    let mut all = trials![slabs_of_many_bands[Need::Gpu, MPI], halos_go_over_tcp[MPI]];
    for (name, test) in on_both {
        all.push(trial(format!("mpi::stepping::{name}::cpu"), &[MPI], move || test("cpu")));
        all.push(trial(format!("mpi::stepping::{name}::gpu"), &[Need::Gpu, MPI], move || test("gpu")));
    }
    all
}

/// Runs the universe in one process on the `cpu` engine, which other tests check against the reference engine.
fn expected(sandbox: &Sandbox, universe: &str) -> Vec<serde_json::Value> {
    results(sandbox.run(&format!("run {universe} --engine cpu --json")))
}

#[track_caller]
fn compare(sandbox: &Sandbox, engine: &str, counts: &[usize], universe: &str) {
    let expected = expected(sandbox, universe);
    for &ranks in counts {
        let outcome = sandbox.run_on(ranks, &format!("run {universe} --engine {engine} --json"));
        assert_eq!((&outcome.json()["ranks"], &outcome.json()["engine"]), (&ranks.into(), &engine.into()));
        assert_eq!(results(outcome), expected, "{universe} on {ranks} ranks");
    }
}

/// Every rank compiles the GPU's kernels for itself, so that engine gets fewer ranks. It runs on 16
/// only in `slabs_thinner_than_a_pass`.
fn rank_counts(engine: &str) -> &'static [usize] {
    if engine == "gpu" { &[1, 2, 5] } else { &[1, 2, 3, 5, 16] }
}

fn odd_sizes(engine: &str) {
    let sandbox = Sandbox::new();
    compare(&sandbox, engine, rank_counts(engine), "--size 1031x1543 -g 211 --every 100");
    compare(&sandbox, engine, &[1, 3], "--size 4233x701 --topology bounded --soup 0.37 -g 131 --every 100");
    compare(&sandbox, engine, &[2], "--size 999x2001 --soup-size 333 -g 99 --no-skip");
}

fn slabs_thinner_than_a_pass(engine: &str) {
    let sandbox = Sandbox::new();
    compare(&sandbox, engine, &[2, 16], "--size 301x37 -g 150 --every 61");
    compare(&sandbox, engine, &[5], "--size 301x37 --topology bounded -g 150 --every 61");
    compare(&sandbox, engine, &[1, 5], "--size 77x3 --rule B34/S34 -g 50 --every 31");
    compare(&sandbox, engine, &[2], "--size 77x1 --rule B36/S125 -g 50");
}

/// Gliders fly down one lane and up another, and each crosses at least one boundary between ranks. They then hit blocks
/// in tiles that the engines have long been skipping.
fn gliders_cross_every_seam_into_ash(engine: &str) {
    let sandbox = Sandbox::new();
    let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
    let block = [(0, 0), (1, 0), (0, 1), (1, 1)];
    let (width, height, mut cells) = (2601, 1203, Vec::new());
    for row in 0..20 {
        for (column, way) in [(100 + 40 * row, 1), (2500 - 40 * row, -1)] {
            // A glider starts every 60 rows and flies 200, so every boundary between ranks is crossed.
            let at = |(x, y): (i64, i64), flown: i64| {
                let y = (60 * row + way * (y + flown)).rem_euclid(height);
                Point::new(column + way * (x + flown) - width / 2, y - height / 2)
            };
            cells.extend(glider.map(|cell| at(cell, 0)).into_iter().chain(block.map(|cell| at(cell, 200))));
            cells.extend([(9, -3), (10, -3), (11, -3)].map(|cell| at(cell, 200)));
        }
    }
    let pattern = Pattern::from_cells(cells).unwrap();
    pattern.save(sandbox.path("a.rle")).unwrap();
    let universe = format!("a.rle --size {width}x{height} -g 1440 --every 720");
    let populations: Vec<_> = expected(&sandbox, &universe).iter().map(|line| line["population"].clone()).collect();
    assert!(populations[0] == 480 && populations[1] == 480 && populations[2] != 480, "{populations:?}");
    compare(&sandbox, engine, rank_counts(engine), &universe);
    // A long run of a soup also sends gliders across the boundaries into ash.
    compare(&sandbox, engine, &[3], "--size 601x803 -g 6000 --every 1200");
}

fn two_state_rules(engine: &str) {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(1));
    for family in 0..7 {
        let (rule, topology) = (random_rule(&mut rng, family), ["torus", "bounded"][family % 2]);
        let size = format!("{}x{}", rng.u32(1..300), rng.u32(20..300));
        let universe = format!("--size {size} --topology {topology} --rule {rule} -g 77 --every 37");
        compare(&sandbox, engine, &[2 + family % 2], &universe);
    }
}

fn general_rules(engine: &str) {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(2));
    let mut rules = vec![
        "345/2/4".to_owned(),
        "R5,C0,M1,S34..58,B34..45,NM".to_owned(),
        // This rule's range is greater than the number of rows that a rank holds.
        "R40,C3,M1,S1500..4000,B1500..3300,NM".to_owned(),
        "LifeHistory --keep-states".to_owned(),
        random_hrot(&mut rng),
    ];
    for text in [random_table(&mut rng, "vonNeumann", 4, "rotate4"), random_tree(&mut rng, true)] {
        let name = format!("{}.rule", text.split_whitespace().nth(1).unwrap());
        sandbox.write(&name, &text);
        rules.push(name);
    }
    for (index, rule) in rules.iter().enumerate() {
        let topology = ["torus", "bounded"][index % 2];
        compare(&sandbox, engine, &[3], &format!("--size 205x101 --topology {topology} --rule {rule} -g 31 --every 2"));
    }
}

fn quiet_seams_cost_nothing(engine: &str) {
    let sandbox = Sandbox::new();
    let stats = |options: &str| {
        let universe = format!("--size 4096 --place block@0,-1 --place blinker@900,-1 --place glider@0,900 {options}");
        let outcome = sandbox.run_on(2, &format!("run {universe} --engine {engine} --json --stats"));
        let stats = ["bytes_sent", "tiles_stepped"].map(|name| outcome.json()["stats"][name].as_u64().unwrap());
        assert_eq!(results(outcome), expected(&sandbox, &universe));
        stats
    };
    let ([short, few_tiles], [long, tiles], [_, all_tiles]) =
        (stats("-g 240"), stats("-g 480"), stats("-g 48 --no-skip"));
    // The longer run has at least 10 more passes (batches of generations). It must send less than one 512-byte row of
    // the grid for each.
    assert!(long > short && long - short < 10 * 512, "{short} and {long} bytes");
    // Its further 240 generations must step under a tenth of the tiles that they would with no skipping.
    assert!(
        tiles > few_tiles && 10 * (tiles - few_tiles) < all_tiles * 240 / 48,
        "{few_tiles}, {tiles} and {all_tiles} tiles"
    );
    let settled = sandbox.run_on(2, &format!("run blinker --size 500 -g 1_000_000_000_001 --engine {engine} --json"));
    assert_eq!(settled.json()["digest"], expected(&sandbox, "blinker --size 500 -g 1")[0]["digest"]);
}

/// A limit on the size of textures forces each rank to spread its rows over many of them. The second grid is also wider
/// than a texture, so each of its rows takes several rows of a texture.
fn slabs_of_many_bands() {
    let sandbox = Sandbox::new();
    for (side, universe) in [(512, "--size 333x3001 -g 150"), (512, "--size 66001x600 --topology bounded -g 30")] {
        let mut job = sandbox.job(2, &format!("run {universe} --engine gpu --json"));
        let outcome = outcome_of(job.env("GIGALIFE_INJECT", format!("texture:{side}")));
        assert_eq!(results(outcome), expected(&sandbox, universe), "{universe}");
    }
}

/// The grid is so wide that each halo (the edge rows that a rank sends to its neighbour) takes several messages.
fn halos_go_over_tcp() {
    let (sandbox, universe) = (Sandbox::new(), "--size 200001x301 -g 100");
    let mut job = sandbox.job(3, &format!("run {universe} --engine cpu --json"));
    assert_eq!(results(outcome_of(job.env("OMPI_MCA_btl", "self,tcp"))), expected(&sandbox, universe));
}
