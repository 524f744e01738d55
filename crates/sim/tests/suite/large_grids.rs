//! Tests of grids so large that they are divided among CPU threads, GPU submissions or the rows of a texture.

use gigalife_core::Result;
use gigalife_sim::{Engine, Rule, Simulation, Topology};
use gigalife_testing::*;

pub fn all() -> Vec<Trial> {
    trials![
        threads_and_abandoned_passes_change_nothing,
        a_large_grid_is_exact_in_the_default_kernel[Need::Gpu],
        long_rows_fold[Need::Gpu],
    ]
}

fn threads_and_abandoned_passes_change_nothing() {
    let start = |threads| {
        Simulation::builder().torus(5000, 3000).soup(0.5, 1).engine(Engine::Cpu).threads(threads).build().unwrap()
    };
    let mut expected = start(1);
    expected.advance(101).unwrap();
    for threads in [2, 5] {
        let mut simulation = start(threads);
        while simulation.generation() < 70 {
            advance_some(&mut simulation, 24).unwrap();
            simulation.advance(1).unwrap();
        }
        simulation.advance(101 - simulation.generation()).unwrap();
        assert_eq!(simulation.summary().unwrap(), expected.summary().unwrap());
    }
}

/// The GPU's work for one step of the whole grid is split over several submissions, and the test stops the run between
/// two of them. The half-finished step must not corrupt the cells.
fn a_large_grid_is_exact_in_the_default_kernel() {
    let mut pair = Pair::new(
        &tweaked(Engine::Gpu, Tweaks { slices_passes: true, ..Tweaks::default() }),
        soup(Topology::torus(2051, 1201).unwrap(), Rule::life(), 2),
    );
    let done = advance_some(&mut pair.simulation, 24).unwrap();
    pair.reference().advance(done).unwrap();
    pair.compare();
    [1, 50].into_iter().for_each(|generations| pair.advance(generations));
}

fn long_rows_fold() {
    let subject = tweaked(Engine::Gpu, Tweaks { longest_side: Some(256), ..Tweaks::default() });
    for (width, height) in [(100_003, 3), (33_000, 60), (3, 9_001)] {
        let mut pair =
            Pair::new(&subject, soup(Topology::torus(width, height).unwrap(), "B3678/S34678".parse().unwrap(), 1));
        let patch = rect(-1, -1, 3, 3);
        pair.write(patch, &cells_of(patch).collect());
        pair.advance(13);
    }
}

/// Starts to advance by `limit` generations but stops at the first chance, perhaps with only some tiles stepped.
/// Returns the number of whole generations that were completed.
fn advance_some(simulation: &mut Simulation, limit: u64) -> Result<u64> {
    let (start, mut is_first) = (simulation.generation(), true);
    simulation.advance_while(limit, |_| std::mem::take(&mut is_first))?;
    Ok(simulation.generation() - start)
}
