//! Tests of when the `auto` engine moves a universe from the CPU to the GPU and back. Any adapter is treated as a real
//! graphics card, and each engine is given a made-up time per generation, so no test depends on the machine's speed.

use std::{cell::Cell, pin::pin, time::Duration};

use futures_lite::future::{block_on, poll_once};
use gigalife_gpu::engine::Fault;
use gigalife_sim::{
    Builder, Engine, Simulation, Topology,
    universe::{
        Fallback, GpuUse, Recovery, Settings,
        timeline::{Budget, Timeline},
    },
};
use gigalife_testing::*;

pub fn all() -> Vec<Trial> {
    let mut all = trials![
        a_short_run_stays_on_the_cpu[Need::Gpu],
        a_software_adapter_is_passed_over[Need::Gpu],
        a_large_busy_universe_starts_on_the_card[Need::Gpu],
        the_cpu_steps_on_while_the_card_starts[Need::Vulkan],
        a_slow_card_is_left_and_not_taken_again[Need::Gpu],
        a_move_survives_edits_and_dropped_futures[Need::Gpu],
        whoever_asks_for_the_gpu_keeps_it[Need::Gpu],
        on_the_plane_an_adapter_only_names_the_card[Need::Gpu],
        a_search_for_a_repeat_chooses_once[Need::Gpu],
        a_lost_card_is_recovered_from[Need::Gpu],
        the_plane_goes_round_all_three_engines[Need::Gpu],
        a_full_card_loses_nothing[Need::Gpu],
        a_full_card_is_reported_and_tried_again[Need::Gpu],
        a_card_that_cannot_start_is_reported[Need::Gpu],
        a_mostly_empty_plane_leaves_the_card[Need::Gpu],
    ];
    for (name, rule) in [("life", "B3/S23:T301,203"), ("b0", "B017/S1:P150,97"), ("states", "345/2/4:K140*,90")] {
        let name = format!("auto::a_long_run_moves_to_the_card_and_back::{name}");
        all.push(trial(name, &[Need::Gpu], move || a_long_run_moves_to_the_card_and_back(rule)));
    }
    all
}

thread_local! {
    /// The made-up microseconds that one generation takes on the CPU, on the GPU and on HashLife. The `auto` engine
    /// uses these in place of a clock when it compares engines.
    static COSTS: Cell<[u64; 3]> = const { Cell::new([0; 3]) };
}

const FAST_CARD: [u64; 3] = [10_000, 1000, 1_000_000];
const SLOW_CARD: [u64; 3] = [10_000, 50_000, 1_000_000];

fn cost(engine: Engine) -> Duration {
    let [host, card, tree] = COSTS.get();
    Duration::from_micros(match engine {
        Engine::Gpu => card,
        Engine::HashLife => tree,
        _ => host,
    })
}

fn adjusted(builder: Builder, adjust: impl FnOnce(&mut Settings)) -> Builder {
    let mut settings = builder.settings().clone();
    adjust(&mut settings);
    builder.with_settings(settings)
}

/// Makes the `auto` engine believe that the machine has a real graphics card, which is ten times as fast as its CPU.
fn with_card(builder: Builder) -> Builder {
    COSTS.set(FAST_CARD);
    adjusted(with_tweaks(builder, Tweaks { generation_cost: Some(cost), ..Tweaks::default() }), |settings| {
        (settings.auto_thresholds.pretends_card, settings.auto_thresholds.compiles_aside) = (true, false);
    })
}

fn small_soup() -> Builder {
    Simulation::builder().torus(301, 203).soup(0.4, 1)
}

fn open_soup() -> Builder {
    Simulation::builder().soup(0.4, 1).soup_size(40, 30)
}

fn pair_of(start: impl Fn() -> Builder, set_up: impl FnOnce(Builder) -> Builder) -> Pair {
    Pair::of(set_up(start()).build().unwrap(), start().engine(Engine::Reference).build().unwrap())
}

/// Advances a few generations at a time until `auto` has moved the universe to `engine`. After each advance, the cells
/// and populations are compared with the reference engine's.
#[track_caller]
fn run_until_on(pair: &mut Pair, engine: Engine) {
    for _ in 0..100 {
        pair.advance_counting(13, 5);
        if pair.simulation.engine() == engine {
            return pair.advance_counting(13, 5);
        }
    }
    panic!("{:?} never moved to {engine}", pair.simulation);
}

#[track_caller]
fn assert_stays(pair: &mut Pair, engine: Engine) {
    for _ in 0..30 {
        pair.advance(4);
        assert_eq!(pair.simulation.engine(), engine);
    }
}

fn a_short_run_stays_on_the_cpu() {
    let after = |expected_end| {
        let mut life = with_card(small_soup()).build().unwrap();
        life.expect_to_reach(expected_end);
        (0..5).for_each(|_| life.advance(4).unwrap());
        (life.engine(), life.stats().submissions > 0, life.notes().len())
    };
    assert_eq!([after(20), after(1000)], [(Engine::Cpu, false, 0), (Engine::Gpu, true, 1)]);
}

fn a_software_adapter_is_passed_over() {
    // The expected engine depends on the machine: `auto` must ignore a software adapter, but move to a real GPU.
    let is_software = shared_device(false).unwrap().adapter.is_software();
    let unpretended = |builder| adjusted(with_card(builder), |settings| settings.auto_thresholds.pretends_card = false);
    let mut life = unpretended(small_soup()).build().unwrap();
    (0..20).for_each(|_| life.advance(24).unwrap());
    let large = unpretended(Simulation::builder().torus(16384, 16384)).build().unwrap();
    assert_eq!([life.engine(), large.engine()], [if is_software { Engine::Cpu } else { Engine::Gpu }; 2]);
}

fn a_large_busy_universe_starts_on_the_card() {
    let start = |builder| with_card(builder).build().unwrap();
    assert_eq!(start(builtin("acorn").torus(4096, 4096)).engine(), Engine::Cpu);
    assert_eq!(start(Simulation::builder().soup(0.5, 1).soup_size(4096, 4096)).engine(), Engine::Gpu);
    let mut large = start(Simulation::builder().torus(4096, 4096).soup(0.5, 1).threads(1));
    // With these made-up times the GPU is as fast as `auto` estimates the CPU to be, though the CPU is really far
    // faster. So if `auto` wasted time on measuring the CPU, it would leave the GPU and fail this test.
    COSTS.set([1, 200, 1]);
    large.expect_to_reach(u64::MAX);
    (0..6).for_each(|_| large.advance(24).unwrap());
    assert_eq!((large.engine(), large.notes().len()), (Engine::Gpu, 0));
}

fn a_long_run_moves_to_the_card_and_back(rule: &str) {
    // The memory limit is not for the grid engines, and must not come to apply to `cpu` when it takes over again.
    let set_up = |builder| with_card(builder).memory_limit(1000);
    let mut pair = pair_of(|| Simulation::builder().rule_named(rule).soup(0.4, 2), set_up);
    assert_eq!((pair.simulation.engine(), pair.simulation.adapter()), (Engine::Cpu, None));
    run_until_on(&mut pair, Engine::Gpu);
    assert!(pair.simulation.adapter().is_some() && pair.simulation.notes()[0].contains("gpu engine"));
    let submissions = pair.simulation.stats().submissions;
    COSTS.set(SLOW_CARD);
    run_until_on(&mut pair, Engine::Cpu);
    assert!(pair.simulation.stats().submissions > submissions && pair.simulation.notes().len() == 1);
}

fn the_cpu_steps_on_while_the_card_starts() {
    let with_thread = |builder| adjusted(with_card(builder), |settings| settings.auto_thresholds.compiles_aside = true);
    let mut life = with_thread(builtin("glider").torus(400, 400)).build().unwrap();
    let start = live(&life);
    // Another thread compiles the GPU's shaders, which takes an unknown time. The glider returns to its start every
    // 1,600 generations, so the expected cells are the same after any number of these advances.
    eventually("the move to the GPU", || {
        life.advance(1600).unwrap();
        (life.engine() == Engine::Gpu).then_some(())
    });
    assert!(live(&life) == start && life.generation().is_multiple_of(1600));

    // Dropping a universe while another thread is still compiling its shaders must not panic or hang.
    let mut dropped = with_thread(small_soup().rule_named("B36/S245")).build().unwrap();
    dropped.expect_to_reach(u64::MAX);
    (0..2).for_each(|_| dropped.advance(3).unwrap());
}

fn a_slow_card_is_left_and_not_taken_again() {
    let mut pair = pair_of(small_soup, with_card);
    COSTS.set(SLOW_CARD);
    run_until_on(&mut pair, Engine::Gpu);
    run_until_on(&mut pair, Engine::Cpu);
    let submissions = pair.simulation.stats().submissions;
    assert_stays(&mut pair, Engine::Cpu);
    assert_eq!(pair.simulation.stats().submissions, submissions);
}

/// Each `advance` future is dropped after a random number of polls, so that moving the cells between the CPU and the
/// GPU is interrupted at every stage. Sometimes a cell is then edited. The cells must stay right throughout.
fn a_move_survives_edits_and_dropped_futures() {
    let mut reference = small_soup().engine(Engine::Reference).build().unwrap();
    let (mut life, mut rng) = (with_card(small_soup()).build().unwrap().into_universe(), fastrand::Rng::with_seed(1));
    life.expect_to_reach(u64::MAX);
    for goal in [Engine::Gpu, Engine::Cpu].repeat(4) {
        COSTS.set(if goal == Engine::Cpu { [1000, 10_000, 0] } else { [100_000, 1000, 0] });
        for round in 0.. {
            // After 20 rounds the test stops interrupting and editing, so that the change of engine is sure to finish.
            let is_disturbed = round < 20;
            {
                let mut run = pin!(life.advance(3));
                let polls = if is_disturbed { rng.usize(1..9) } else { usize::MAX };
                (0..polls).find_map(|_| block_on(poll_once(&mut run))).transpose().unwrap();
            }
            reference.advance(life.generation() - reference.generation()).unwrap();
            if is_disturbed && rng.u8(..4) == 0 {
                let cell = (rng.i64(-99..99), rng.i64(-99..99));
                block_on(life.set_alive(cell, true)).unwrap();
                reference.set_alive(cell, true).unwrap();
            }
            assert_eq!(block_on(life.summary()).unwrap(), reference.summary().unwrap(), "{life:?}");
            if life.engine() == goal {
                break;
            }
            assert!(round < 200, "{life:?} never moved");
        }
    }
}

fn whoever_asks_for_the_gpu_keeps_it() {
    let name = shared_device(false).unwrap().adapter.name();
    let mut named = pair_of(small_soup, |builder| with_card(builder).adapter(&name));
    COSTS.set([1, 50_000, 1]);
    assert_stays(&mut named, Engine::Gpu);

    for start in [small_soup, open_soup] {
        let mut verified = start().build().unwrap();
        assert!(verified.engine() != Engine::Gpu && verified.verify(30).unwrap().difference().is_none());
        assert_eq!((verified.engine(), verified.generation()), (Engine::Gpu, 30));

        let mut compared = pair_of(start, with_card);
        let host = compared.simulation.engine();
        COSTS.set(SLOW_CARD);
        block_on(compared.simulation.set_compared(true));
        assert_stays(&mut compared, Engine::Gpu);
        block_on(compared.simulation.set_compared(false));
        run_until_on(&mut compared, host);
    }
    let never = |builder| adjusted(with_card(builder), |settings| settings.gpu_use = GpuUse::Never);
    assert_stays(&mut pair_of(open_soup, never), Engine::Sparse);
}

fn on_the_plane_an_adapter_only_names_the_card() {
    let name = shared_device(false).unwrap().adapter.name();
    let mut pair = pair_of(open_soup, |builder| with_card(builder).adapter(&name));
    assert_eq!(pair.simulation.engine(), Engine::Sparse);
    run_until_on(&mut pair, Engine::Gpu);
    COSTS.set([100_000, 20_000, 2000]);
    run_until_on(&mut pair, Engine::HashLife);
}

fn a_search_for_a_repeat_chooses_once() {
    // Diehard vanishes at generation 130. A plain run would move to the GPU before then, but a search for a cycle must
    // stay on the engine that it starts on.
    let mut small = with_card(builtin("diehard").torus(301, 203)).build().unwrap();
    assert_eq!((find_cycle(&mut small, 999).unwrap(), small.engine()), (Some((1, 130)), Engine::Cpu));
    for (cap, engine) in [(10, Engine::Cpu), (u64::MAX, Engine::Gpu)] {
        let mut large = with_card(Simulation::builder().torus(2048, 2048).soup(0.5, 1).threads(1)).build().unwrap();
        let before = large.summary().unwrap();
        assert_eq!(large.advance_until_stable(cap, |_| false).unwrap(), None);
        assert_eq!((large.engine(), large.summary().unwrap()), (engine, before));
    }
}

fn a_lost_card_is_recovered_from() {
    let faulty = |builder| {
        let tweaks = Tweaks { generation_cost: Some(cost), fault: Some((Fault::LostDevice, 90)), ..Tweaks::default() };
        with_tweaks(with_card(builder), tweaks)
    };
    let mut pair = pair_of(small_soup, faulty);
    let budget = Budget { bytes: 1 << 20, largest_copy: u128::MAX };
    let mut timeline = block_on(Timeline::starting_at(&pair.simulation, budget)).unwrap();
    let fault = (0..99).find_map(|_| pair.simulation.advance(10).err()).unwrap();
    let (mut recovery, fallback) = (Recovery::default(), Fallback::Timeline(&mut timeline, 0));
    block_on(recovery.recover(&mut pair.simulation, fault, fallback, async || Ok(shared_device(false)))).unwrap();
    assert_eq!((pair.simulation.engine(), pair.simulation.generation()), (Engine::Cpu, 0));
    run_until_on(&mut pair, Engine::Gpu);
}

fn the_plane_goes_round_all_three_engines() {
    let mut pair = pair_of(open_soup, with_card);
    run_until_on(&mut pair, Engine::Gpu);
    COSTS.set([100_000, 20_000, 2000]);
    run_until_on(&mut pair, Engine::HashLife);
    COSTS.set([1_000_000, 20_000, 200_000]);
    run_until_on(&mut pair, Engine::Gpu);
    COSTS.set([2000, 20_000, 1_000_000]);
    run_until_on(&mut pair, Engine::Sparse);
}

/// Starts with two gliders that fly in opposite directions, so that the bounding box grows without limit.
fn parting_gliders() -> Builder {
    let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
    Simulation::builder().cells(glider.into_iter().flat_map(|(x, y)| [(x + 5, y + 5), (-x, -y)]))
}

fn asked_for(builder: Builder) -> Builder {
    adjusted(with_card(builder), |settings| settings.gpu_use = GpuUse::Always)
}

fn a_full_card_loses_nothing() {
    let cramped = |builder: Builder| asked_for(builder.memory_limit(8 << 20));
    let mut stepped = pair_of(parting_gliders, cramped);
    assert_eq!(stepped.simulation.engine(), Engine::Gpu);
    COSTS.set([1, 1, 1_000_000]);
    stepped.advance_counting(16_000, 1000);
    assert!(stepped.simulation.engine() == Engine::Sparse && stepped.simulation.notes()[0].contains("outgrown"));

    let mut edited = pair_of(open_soup, cramped);
    edited.advance(7);
    edited.write(rect(20_000, 20_000, 3, 1), &[(20_000, 20_000), (20_001, 20_000), (20_002, 20_000)].into());
    assert_eq!(edited.simulation.engine(), Engine::Sparse);
    edited.advance(7);

    let mut restored = cramped(open_soup()).build().unwrap();
    let wide = Simulation::builder().cells([(0, 0), (9000, 9000)]).engine(Engine::Gpu).build().unwrap();
    restore_from(&mut restored, &wide).unwrap();
    assert_eq!((restored.engine(), live(&restored)), (Engine::Sparse, live(&wide)));
}

fn a_full_card_is_reported_and_tried_again() {
    let (mut pair, far) = (pair_of(open_soup, |start| with_card(start.memory_limit(8 << 20))), rect(9000, 9000, 3, 3));
    pair.write(far, &[(9000, 9001), (9001, 9001), (9002, 9001)].into());
    pair.simulation.expect_to_reach(u64::MAX);
    assert_stays(&mut pair, Engine::Sparse);
    let notes = pair.simulation.notes();
    assert!(
        notes.len() == 1 && notes[0].contains("memory") && notes[0].ends_with("sparse engine is used"),
        "{notes:?}"
    );
    // Erasing the distant blinker lets the pattern fit in the GPU's memory, but `auto` must wait a while after a
    // failure before it tries the GPU again.
    pair.write(far, &CellSet::new());
    (0..10).for_each(|_| pair.advance(4));
    assert_eq!(pair.simulation.engine(), Engine::Sparse);
    run_until_on(&mut pair, Engine::Gpu);
}

fn a_card_that_cannot_start_is_reported() {
    // With `skip_settled` off, `auto` never tries HashLife, so the GPU is the only engine that it can try to move to.
    let mut life = adjusted(with_card(open_soup().skip_settled(false)), |settings| settings.device = None)
        .adapter("nonesuch")
        .build()
        .unwrap();
    (0..20).for_each(|_| life.advance(24).unwrap());
    assert!(life.verify(5).unwrap().difference().is_none());
    let [in_run, in_check] = life.notes() else { panic!("{:?}", life.notes()) };
    assert!(in_run.contains("nonesuch") && in_run.ends_with("the sparse engine is used"), "{in_run}");
    assert!(in_check.contains("nonesuch") && in_check.ends_with("the sparse engine is checked instead"), "{in_check}");
}

fn a_mostly_empty_plane_leaves_the_card() {
    let scattered = asked_for(Simulation::builder().cells([(0, 0), (1 << 20, 1 << 20)])).build().unwrap();
    assert_eq!((scattered.engine(), scattered.topology()), (Engine::Sparse, Topology::UNBOUNDED));

    let mut pair = pair_of(open_soup, asked_for);
    assert_stays(&mut pair, Engine::Gpu);
    pair.write(rect(33_000, 33_000, 3, 1), &[(33_000, 33_000), (33_001, 33_000), (33_002, 33_000)].into());
    assert_eq!(pair.simulation.engine(), Engine::Gpu);
    run_until_on(&mut pair, Engine::Sparse);
}
