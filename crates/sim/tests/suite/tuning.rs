//! Tests of tuning, in which the GPU engine tries other configurations of its shader during a long run and moves to the
//! fastest. The shaders really run, but their timings are made up, so no test depends on the machine's speed.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::Arc,
    time::Duration,
};

use gigalife_gpu::engine::{Card, Fault, KernelConfig};
use gigalife_sim::{
    Builder, Engine, Simulation, block_on,
    universe::{Rehearsal, Settings, trial},
};
use gigalife_testing::*;

pub fn all() -> Vec<Trial> {
    trials![
        a_short_run_stays_on_the_default[Need::Vulkan],
        a_long_run_moves_to_the_fastest_kernel_and_later_runs_start_on_it[Need::Vulkan],
        the_plane_is_tuned_on_another_thread[Need::Vulkan],
        a_wrong_kernel_is_never_used[Need::Vulkan],
        a_wrong_default_gives_way_to_the_fallback_or_the_cpu[Need::Vulkan],
        a_kernel_wider_than_its_subgroup_is_narrowed[Need::Subgroups],
        a_candidate_that_crashes_is_not_tried_again[Need::Vulkan],
        nothing_is_tuned_after_a_fault[Need::Vulkan],
        the_records_may_be_damaged_or_unwritable[Need::Vulkan],
    ]
}

const fn with_rows(rows: u32) -> KernelConfig {
    KernelConfig::new(1, rows, 16, 6, false)
}

const DEFAULT: KernelConfig = with_rows(4);
const SLOWER: KernelConfig = with_rows(3);
const HARDLY_FASTER: KernelConfig = with_rows(6);
const FASTER: KernelConfig = with_rows(5);
const CRASHING: KernelConfig = with_rows(7);

/// This shader configuration and the next are wrong on purpose: they step more generations at a time than their halo of
/// 32 cells allows. The next steps only 48, which gives wrong cells only under rules that spread faster than Life.
const WRONG: KernelConfig = KernelConfig::new(1, 3, 128, 160, false);
const SUBTLY_WRONG: KernelConfig = KernelConfig::new(1, 3, 64, 48, false);

fn generation_cost(config: KernelConfig) -> Duration {
    Duration::from_micros(match config {
        DEFAULT => 200,
        SLOWER => 400,
        HARDLY_FASTER => 195,
        CRASHING => resume_unwind(Box::new(())),
        _ => 100,
    })
}

/// Starts a soup on a grid over 256 cells wide, because smaller grids use a special shader that is never tuned.
fn soup() -> Builder {
    Simulation::builder().torus(384, 100).soup(0.4, 1)
}

/// Sets up the GPU engine to choose among the shader configurations in `candidates` by made-up timings. Each generation
/// of the main run counts as 100 ms.
fn rehearsed(
    builder: Builder,
    sandbox: &Sandbox,
    candidates: &[KernelConfig],
    adjust: impl FnOnce(&mut Settings),
) -> Builder {
    let tweaks = Tweaks { generation_cost: Some(|_| Duration::from_millis(100)), ..Tweaks::default() };
    let builder = with_tweaks(builder.engine(Engine::Gpu), tweaks);
    let mut settings = builder.settings().clone();
    let file = sandbox.path("cache/kernels.tsv");
    settings.rehearsal = Some(Rehearsal {
        candidates: candidates.to_vec(),
        fallback: SLOWER,
        has_faulted: Arc::default(),
        file,
        generation_cost,
    });
    settings.auto_thresholds.compiles_aside = false;
    adjust(&mut settings);
    builder.with_settings(settings)
}

fn start(builder: Builder, sandbox: &Sandbox, candidates: &[KernelConfig], compiles_aside: bool) -> Simulation {
    rehearsed(builder, sandbox, candidates, |settings| settings.auto_thresholds.compiles_aside = compiles_aside)
        .build()
        .unwrap()
}

fn pair_of(cells: fn() -> Builder, sandbox: &Sandbox, candidates: &[KernelConfig]) -> Pair {
    Pair::of(start(cells(), sandbox, candidates, false), cells().engine(Engine::Reference).build().unwrap())
}

fn paired(sandbox: &Sandbox, candidates: &[KernelConfig]) -> Pair {
    pair_of(soup, sandbox, candidates)
}

/// Runs for `seconds` of made-up time, after telling the engine that the run is endless and so worth tuning for.
/// Returns the shader configuration that is then in use.
fn run_long(pair: &mut Pair, seconds: u32) -> KernelConfig {
    pair.simulation.expect_to_reach(u64::MAX);
    (0..2 * seconds).for_each(|_| pair.advance_counting(5, 2));
    pair.simulation.kernel_config().unwrap()
}

fn tried(sandbox: &Sandbox) -> Option<usize> {
    let records = sandbox.read("cache/kernels.tsv");
    records.lines().find_map(|line| line.rsplit('\t').next()?.split_once(" tried")?.0.parse().ok())
}

fn a_short_run_stays_on_the_default() {
    let sandbox = Sandbox::new();
    let mut pair = paired(&sandbox, &[DEFAULT, FASTER]);
    (0..18).for_each(|_| pair.advance(5));
    assert_eq!((pair.simulation.kernel_config(), tried(&sandbox)), (Some(DEFAULT), None));
    // Each advance is too short to be worth tuning for, but tuning must start once their total time is long enough.
    (0..40).for_each(|_| pair.advance(5));
    assert_eq!((pair.simulation.kernel_config(), tried(&sandbox)), (Some(FASTER), Some(2)));
}

fn a_long_run_moves_to_the_fastest_kernel_and_later_runs_start_on_it() {
    let (sandbox, candidates) = (Sandbox::new(), [DEFAULT, SLOWER, HARDLY_FASTER, FASTER]);
    // Tuning may take 5% of a run's time. Timing the first two candidates takes 144 ms, and 100 ms is set aside for the
    // third, so that one is not tried in a run of 4 s. The next run must continue with it.
    assert_eq!(run_long(&mut paired(&sandbox, &candidates), 4), DEFAULT);
    assert_eq!(tried(&sandbox), Some(2));
    let mut pair = paired(&sandbox, &candidates);
    // The cache file already counts four candidates as tried, because each is recorded before it is timed. The fastest
    // is adopted only in the next 4 s.
    assert_eq!((run_long(&mut pair, 4), tried(&sandbox)), (DEFAULT, Some(4)));
    assert_eq!((run_long(&mut pair, 4), tried(&sandbox)), (FASTER, Some(4)));

    let first_kernel = |builder| start(builder, &sandbox, &candidates, false).kernel_config().unwrap();
    let others = [soup().skip_settled(false), soup().rule_named("B36/S23")];
    assert_eq!((first_kernel(soup()), others.map(first_kernel)), (FASTER, [DEFAULT; 2]));
}

fn the_plane_is_tuned_on_another_thread() {
    let sandbox = Sandbox::new();
    let mut pulsar = start(builtin("pulsar"), &sandbox, &[DEFAULT, FASTER], true);
    let cells = live(&pulsar);
    assert_eq!(pulsar.kernel_config(), Some(DEFAULT));
    eventually("the move to the faster kernel", || {
        pulsar.advance(6).unwrap();
        pulsar.kernel_config().filter(|&config| config == FASTER)
    });
    assert_eq!(live(&pulsar), cells);
}

fn a_wrong_kernel_is_never_used() {
    let gpu = &shared_device(false).unwrap();
    let passes_check = |config| block_on(trial::Trial { gpu, config }.check(true)).unwrap().0;
    assert_eq!([WRONG, SUBTLY_WRONG].map(passes_check), [false, true]);
    // The shader configurations for small grids must pass the same check against the reference engine, although their
    // tiles are small. If they failed it, a sound GPU would be refused.
    let small_kernels = [None, subgroup_size()].map(|subgroup_size| Card { subgroup_size, ..Card::default() }.small());
    assert_eq!(small_kernels.map(passes_check), [true; 2]);

    // Even the wrong shader steps a blinker correctly, so comparing results on this run's cells cannot expose it. It
    // must be rejected by the separate check on a soup.
    let (sandbox, blinker) = (Sandbox::new(), || builtin("blinker").torus(384, 100));
    let mut pair = pair_of(blinker, &sandbox, &[DEFAULT, WRONG]);
    assert_eq!((run_long(&mut pair, 5), tried(&sandbox)), (DEFAULT, Some(2)));

    let (sandbox, replicator) = (Sandbox::new(), || soup().rule_named("B1357/S1357"));
    let mut pair = pair_of(replicator, &sandbox, &[DEFAULT, SUBTLY_WRONG]);
    assert_eq!((run_long(&mut pair, 5), tried(&sandbox)), (DEFAULT, Some(2)));
}

fn a_wrong_default_gives_way_to_the_fallback_or_the_cpu() {
    let sandbox = Sandbox::new();
    let mut pair = paired(&sandbox, &[WRONG]);
    assert_eq!(run_long(&mut pair, 2), SLOWER);
    let plane = start(builtin("pulsar"), &sandbox, &[WRONG], false);
    assert_eq!(plane.kernel_config(), Some(SLOWER));
    assert!([&pair.simulation, &plane].iter().all(|life| life.notes()[0].contains("a simpler one is used")));

    let all_wrong =
        || rehearsed(soup(), &sandbox, &[WRONG], |settings| settings.rehearsal.as_mut().unwrap().fallback = WRONG);
    assert!(all_wrong().build().unwrap_err().to_string().contains("even the simplest kernel"));
    let mut auto = all_wrong().engine(Engine::Auto).build().unwrap();
    assert!(auto.verify(5).unwrap().difference().is_none());
    assert!(auto.engine() == Engine::Cpu && auto.notes()[0].contains("even the simplest kernel"));
}

fn a_kernel_wider_than_its_subgroup_is_narrowed() {
    let (sandbox, lanes) = (Sandbox::new(), subgroup_size().unwrap());
    let candidates = [DEFAULT, KernelConfig::new(1, 4, 2 * lanes, 6, true)];
    // The second candidate needs subgroups twice as wide as the adapter's, so it must be narrowed to fit. If the
    // adapter's are narrower than 8, the candidate is dropped instead.
    let expected = if lanes >= 8 { candidates[1].with_lanes(lanes) } else { DEFAULT };
    assert_eq!(run_long(&mut paired(&sandbox, &candidates), 6), expected);
    assert_eq!(paired(&sandbox, &candidates).simulation.kernel_config(), Some(expected));
}

fn a_candidate_that_crashes_is_not_tried_again() {
    let (sandbox, candidates) = (Sandbox::new(), [DEFAULT, CRASHING, FASTER]);
    let run = || catch_unwind(AssertUnwindSafe(|| run_long(&mut paired(&sandbox, &candidates), 6))).ok();
    assert_eq!([run(), run()], [None, Some(FASTER)]);
}

fn nothing_is_tuned_after_a_fault() {
    let (sandbox, candidates) = (Sandbox::new(), [DEFAULT, FASTER]);
    let builder = rehearsed(soup(), &sandbox, &candidates, |_| {});
    let rehearsal = builder.settings().rehearsal.clone();
    let mut faulty =
        with_tweaks(builder, Tweaks { fault: Some((Fault::LostDevice, 0)), ..Tweaks::default() }).build().unwrap();
    faulty.advance(5).unwrap_err();
    let later = rehearsed(soup(), &sandbox, &candidates, |settings| settings.rehearsal = rehearsal).build().unwrap();
    let mut pair = Pair::of(later, soup().engine(Engine::Reference).build().unwrap());
    assert_eq!((run_long(&mut pair, 6), tried(&sandbox)), (DEFAULT, None));
}

fn the_records_may_be_damaged_or_unwritable() {
    let (sandbox, candidates) = (Sandbox::new(), [DEFAULT, FASTER]);
    assert_eq!(run_long(&mut paired(&sandbox, &candidates), 6), FASTER);
    let intact = sandbox.read("cache/kernels.tsv");
    let damaged = [
        intact.replace(&FASTER.to_string(), &WRONG.to_string()).into_bytes(),
        intact.replace("2 tried", "-1 tried").into_bytes(),
        intact.replace(env!("CARGO_PKG_VERSION"), "0.0.0").into_bytes(),
        vec![0xff; 99],
    ];
    for records in damaged {
        sandbox.write("cache/kernels.tsv", records);
        assert_eq!(paired(&sandbox, &candidates).simulation.kernel_config(), Some(DEFAULT));
    }

    // A file named `cache` keeps the cache folder from being created. The fastest shader configuration must still be
    // remembered within this process.
    let blocked = Sandbox::new();
    blocked.write("cache", "");
    assert_eq!(run_long(&mut paired(&blocked, &candidates), 6), FASTER);
    assert_eq!(paired(&blocked, &candidates).simulation.kernel_config(), Some(FASTER));
}
