//! Tests of the asynchronous `Universe`, driven by an executor that knows nothing of the GPU.

use std::{cell::RefCell, pin::pin};

use futures_lite::future::{block_on, poll_once, zip};
use gigalife_sim::{Builder, Engine, Input, Rect, Simulation, Universe};
use gigalife_testing::*;

pub fn all() -> Vec<Trial> {
    trials![
        two_universes_take_turns_on_one_thread[Need::Gpu],
        a_dropped_run_ends_on_a_whole_generation[Need::Gpu],
        a_large_file_loads_and_saves_without_blocking[Need::Gpu],
        a_short_run_gives_other_tasks_a_turn,
        a_dropped_analysis_leaves_auto_free_to_move,
        the_default_engine_goes_far_ahead,
    ]
}

fn small_soup() -> Builder {
    Universe::builder().torus(200, 90).soup(0.4, 3)
}

fn reference_at(generation: u64) -> Simulation {
    let mut reference = small_soup().engine(Engine::Reference).build().unwrap();
    reference.advance(generation).unwrap();
    reference
}

fn two_universes_take_turns_on_one_thread() {
    let turns = RefCell::new(Vec::new());
    let run = async |engine| {
        let mut universe = small_soup().engine(engine).build_universe().await.unwrap();
        for _ in 0..10 {
            universe.advance(20).await.unwrap();
            turns.borrow_mut().push(engine);
        }
        universe.summary().await.unwrap()
    };
    let expected = reference_at(200).summary().unwrap();
    assert_eq!(block_on(zip(run(Engine::Cpu), run(Engine::Sparse))), (expected, expected));
    let changes = turns.take().windows(2).filter(|pair| pair[0] != pair[1]).count();
    assert!(changes > 1, "one universe ran to its end before the other started");
    assert_eq!(block_on(zip(run(Engine::Gpu), run(Engine::Gpu))), (expected, expected));
}

fn a_dropped_run_ends_on_a_whole_generation() {
    // The run below must still be unfinished after a few polls, however fast the machine is. So a CPU engine is made to
    // yield for a population every 12 generations, and the GPU's work is cut into tiny submissions.
    let tweaks = Tweaks { slices_passes: true, ..Tweaks::default() };
    for (engine, polls) in [(Engine::Gpu, 1), (Engine::Gpu, 3), (Engine::Cpu, 1), (Engine::Reference, 1)] {
        let builder = with_tweaks(small_soup().engine(engine), tweaks);
        let mut universe = block_on(builder.build_universe()).unwrap();
        block_on(universe.advance(5)).unwrap();
        {
            let mut run = pin!(universe.populations(100_000, 12));
            (0..polls).for_each(|_| assert!(block_on(poll_once(&mut run)).is_none()));
        }
        let mut reference = reference_at(universe.generation());
        assert!(universe.generation() > 5, "{engine}");
        assert_eq!(block_on(universe.population()).unwrap(), reference.population().unwrap(), "{engine}");
        assert_eq!(block_on(universe.summary()).unwrap(), reference.summary().unwrap(), "{engine}");

        let (patch, cells) = (Rect::new(0, 0, 3, 1).unwrap(), [(0, 0), (1, 0), (2, 0)]);
        block_on(universe.write_rect(patch, cells)).unwrap();
        block_on(universe.advance(30)).unwrap();
        reference.write_rect(patch, cells).unwrap();
        reference.advance(30).unwrap();
        assert_eq!(universe.generation(), reference.generation());
        assert_eq!(block_on(universe.summary()).unwrap(), reference.summary().unwrap(), "{engine}");
    }
}

fn a_large_file_loads_and_saves_without_blocking() {
    // The header declares so large a pattern that the reader passes its cells to the engine in batches.
    let text = "#CXRLE Pos=-4200,-4200\nx = 8400, y = 8400, rule = B3/S23:T8400,8400\n3o8399$8397b3o!";
    let expected = [(-4200, -4200), (-4199, -4200), (-4198, -4200), (4197, 4199), (4198, 4199), (4199, 4199)];
    block_on(async {
        let builder = Universe::builder().input(Input::Bytes(text.into())).engine(Engine::Gpu);
        let universe = builder.build_universe().await.unwrap();
        assert!(universe.live_cells().await.unwrap().eq(expected.map(Into::into)));
        let saved = Input::Bytes(universe.to_bytes().await.unwrap());
        let copy = Universe::builder().input(saved).engine(Engine::Sparse).build_universe().await.unwrap();
        assert!(copy.live_cells().await.unwrap().eq(expected.map(Into::into)));
    });
}

fn a_short_run_gives_other_tasks_a_turn() {
    let mut universe = block_on(small_soup().engine(Engine::Cpu).build_universe()).unwrap();
    assert!(block_on(poll_once(universe.advance(1))).is_none());
    assert_eq!(universe.generation(), 1);
}

fn a_dropped_analysis_leaves_auto_free_to_move() {
    let mut gun = block_on(builtin("gosper-gun").build_universe()).unwrap();
    assert!(block_on(poll_once(gun.advance_until_stable(1 << 40, |_| true))).is_none());
    assert!(gun.chooses_engine());
}

fn the_default_engine_goes_far_ahead() {
    // The memory limit would stop the sparse engine early, so `auto` must switch to HashLife. Gosper's gun adds a
    // glider of 5 cells every 30 generations.
    let mut gun = builtin("gosper-gun").memory_limit(8 << 20).build().unwrap();
    gun.advance(30 << 40).unwrap();
    assert_eq!(gun.population().unwrap(), 36 + (5 << 40));
}
