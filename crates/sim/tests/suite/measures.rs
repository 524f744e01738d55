//! Births, deaths, density and bounds, as every engine measures them.

use fastrand::Rng;
use gigalife_cpu::{Count, Detail};
use gigalife_gpu::Loss;
use gigalife_sim::{Builder, Engine, Simulation};
use gigalife_testing::*;

const BOSCO: &str = "R5,C0,M1,S34..58,B34..45,NM";

/// Each case names an engine and its settings, a rule and a grid. Shaders compile slowly, so the list covers each code
/// path about once, and not every combination.
const CASES: &[(&str, &str, &str)] = &[
    ("gpu", "B3/S23", ":T301,203"),
    ("gpu", "B017/S1", ":T150,97"),
    ("gpu", "B3/S23", ":K70*,45"),
    ("gpu", "LifeHistory", ":T140,90"),
    ("gpu", BOSCO, ":T300,70"),
    ("gpu_tiny_bands", "B3/S23", ":T900,150"),
    ("gpu_tiny_bands", "/2/3", ":T8300,70"),
    ("gpu_sums_by_shuffles", "B3/S23", ":T1,37"),
    ("gpu_rows_by_memory_in_slices", "B36/S23", ":P700,300"),
    ("gpu_deep_no_skip", "B3/S23", ":P300,130"),
    ("gpu_deep_no_skip", "34/2/3H", ":S40"),
    ("gpu_gl", "345/2/4", ":T131,300"),
    ("gpu", "B3/S23", ""),
    ("gpu_moving_every_pass", "B3/S23", ":T0,50"),
    ("gpu_moving_every_pass", "LifeHistory", ""),
    ("cpu_no_skip", "B3/S23", ":T500,270"),
    ("cpu_no_skip", "B017/S1", ":C50,41"),
    ("cpu_no_skip", "345/2/4", ":P90,70"),
    ("sparse", "B3/S23", ":T500+3,270"),
    ("sparse", "B3/S23", ":T0,50"),
    ("sparse", "B3/S23", ""),
    ("sparse", "LifeHistory", ""),
    ("sparse", "23/3/7", ":K70*,45"),
    ("sparse", BOSCO, ":T480,70"),
    ("hashlife", "B3/S23", ""),
    ("hashlife", "B03/S23", ""),
    ("hashlife", "345/2/4", ""),
    ("hashlife", "LifeHistory", ""),
    ("auto_always_moving", "B3/S23", ""),
    ("auto_always_moving", "LifeHistory", ""),
    ("reference", "345/2/4", ":P60,50"),
    ("reference", "LifeHistory", ""),
];

pub fn all() -> Vec<Trial> {
    let mut all = trials![
        births_pass_64_bits,
        a_run_that_asks_for_digests_ends_when_the_engine_changes,
        a_series_that_cannot_be_is_refused,
        a_log_of_every_generation_keeps_the_gpu_fed[Need::Gpu],
        a_lost_measure_is_a_fault[Need::Gpu],
        a_digest_has_the_runs_that_end_in_an_empty_tile[Need::Gpu],
    ];
    let named = |name: &str, engine, tweaks| Subject { name: name.into(), ..tweaked(engine, tweaks) };
    let mut subjects = subjects();
    subjects.extend([
        crate::gpu_plane::moving(),
        named("hashlife", Engine::HashLife, Tweaks::default()),
        named("auto_always_moving", Engine::Auto, Tweaks { is_restless: true, ..Tweaks::default() }),
        named("reference", Engine::Reference, Tweaks::default()),
    ]);
    for subject in &subjects {
        let label =
            |test: &str| format!("measures::{}::{}", subject.name, test.replace(|c: char| !c.is_alphanumeric(), "_"));
        for &(_, rule, grid) in CASES.iter().filter(|case| case.0 == subject.name) {
            let own = subject.clone();
            all.push(trial(label(&format!("{rule}{grid}")), subject.needs, move || series_are_exact(&own, rule, grid)));
        }
        if ["gpu_tiny_bands", "sparse"].contains(&subject.name.as_str()) {
            let own = subject.clone();
            all.push(trial(label("sleeping_tiles"), subject.needs, move || sleeping_tiles_give_bounds(&own)));
        }
    }
    all
}

/// Advances both engines. Every `every` generations, the tested engine's population, births, deaths, bounds and density
/// must match figures worked out here from the reference engine's cells.
fn measure_both(pair: &mut Pair, generations: u64, every: u64) {
    let mut found = pair.simulation.measure(generations, every).unwrap().into_iter();
    let reference = pair.reference();
    for _ in 0..generations {
        let before = (reference.generation() + 1).is_multiple_of(every).then(|| live(reference));
        reference.advance(1).unwrap();
        let Some(before) = before else { continue };
        let (now, found) = (live(reference), found.next().expect("a measurement"));
        let bounds = reference.bounds().unwrap();
        let area = reference.topology().grid().or(bounds).map_or(1, |rect| rect.width() * rect.height());
        let [births, deaths] = [now.difference(&before).count(), before.difference(&now).count()];
        assert_eq!(
            (found.generation, [found.population, found.births, found.deaths], found.bounds, found.density),
            (
                reference.generation(),
                [now.len(), births, deaths].map(|count| count as u128),
                bounds,
                now.len() as f64 / area as f64
            ),
            "every {every}"
        );
    }
    assert_eq!(found.next(), None);
}

/// The GPU engine can hash its cells as it steps. If the tested engine does so, this advances both engines and compares
/// the hash of every generation with the reference engine's.
fn hash_both(pair: &mut Pair, generations: u64) {
    let has_states_on_plane = pair.simulation.topology().grid().is_none() && pair.simulation.rule().states() > 2;
    assert_eq!(pair.simulation.counts_digests(), pair.simulation.engine() == Engine::Gpu && !has_states_on_plane);
    if !pair.simulation.counts_digests() {
        return;
    }
    let (detail, mut found) = (Detail { digest: true, ..Detail::default() }, Vec::new());
    let mut keep = |count: Count| {
        found.push(count.digest);
        Ok(())
    };
    pair.simulation.advance_counting(generations, Some(1), detail, &mut |_| true, &mut keep).unwrap();
    let reference = pair.reference();
    let mut step = || reference.advance(1).and_then(|()| reference.summary()).unwrap().digest();
    assert_eq!(found, (0..generations).map(|_| Some(step())).collect::<Vec<_>>());
}

fn empty(rule: &str, grid: &str) -> Builder {
    let topology = if grid.is_empty() { gigalife_sim::Topology::UNBOUNDED } else { grid.parse().unwrap() };
    Simulation::builder().rule(rule.parse().unwrap()).topology(topology)
}

fn series_are_exact(subject: &Subject, rule: &str, grid: &str) {
    let (mut rng, mut pair) = (Rng::with_seed(16), Pair::new(subject, || empty(rule, grid)));
    let field = pair.simulation.topology().grid().unwrap_or(rect(-40, -25, 80, 50));
    measure_both(&mut pair, 2, 1);
    for (generations, every) in [(12, 1), (17, 7), (50, 24), (5, 2)] {
        // Two rectangles get random cells. The second is in the corner, so that cells cross both of the grid's edges.
        let patch = random_rect(&mut rng, field, 60);
        for patch in [patch, rect(field.x(), field.y(), field.width().min(25), field.height().min(25))] {
            pair.write(patch, &random_cells(&mut rng, patch));
        }
        hash_both(&mut pair, 2);
        measure_both(&mut pair, generations, every);
    }
    let populations: Vec<u128> = pair.reference().measure(9, 3).unwrap().iter().map(|found| found.population).collect();
    assert_eq!(pair.simulation.populations(9, 3).unwrap(), populations);
    pair.compare();
}

/// The bounding box must include cells in tiles that the engine skips. Still lifes fill a large diamond, whose tips set
/// the box, while a glider and a dying cell change its right and bottom sides.
fn sleeping_tiles_give_bounds(subject: &Subject) {
    let (across, down) = if subject.engine == Engine::Gpu { (600, 60) } else { (900, 500) };
    let mut cells = vec![(across + 90, down + 9)];
    for (x, y) in (-6..=6i64).flat_map(|x| (-6..=6i64).map(move |y| (x, y))).filter(|(x, y)| x.abs() + y.abs() <= 6) {
        cells.extend([(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| (x * across / 6 + dx, y * down / 6 + dy)));
    }
    cells.extend([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].map(|(x, y)| (across - 7 + x, 9 + y)));
    let grid = if subject.engine == Engine::Gpu { ":T1500,170" } else { "" };
    let mut pair = Pair::new(subject, || empty("B3/S23", grid).cells(cells.clone()));
    measure_both(&mut pair, 30, 1);
    measure_both(&mut pair, 30, 15);
    hash_both(&mut pair, 4);
}

/// In one generation, a full square of side 2^40 loses all but its corners, and gains a row along each side. The number
/// of deaths does not fit in 64 bits.
fn births_pass_64_bits() {
    let sandbox = Sandbox::new();
    let mut text = format!("[M2]\n{}\n", "********$".repeat(8));
    (4..=40).for_each(|level| text += &format!("{level} {0} {0} {0} {0}\n", level - 3));
    sandbox.write("full.mc", text);
    let mut full = Simulation::builder().file(sandbox.path("full.mc")).engine(Engine::HashLife).build().unwrap();
    let found = full.measure(1, 1).unwrap()[0];
    assert_eq!((found.births, found.deaths), (4 * ((1 << 40) - 2), (1 << 80) - 4));
}

fn a_series_that_cannot_be_is_refused() {
    let mut life = builtin("glider").build().unwrap();
    assert!(life.measure(10, 0).unwrap_err().to_string().contains("at least 1"));
    assert!(life.populations(1 << 60, 1).unwrap_err().to_string().contains("memory"));
    assert_eq!(life.generation(), 0);
}

fn a_log_of_every_generation_keeps_the_gpu_fed() {
    for rule in ["B3/S23", "LifeHistory"] {
        let mut life = tweaked(Engine::Gpu, Tweaks::default()).build(empty(rule, ":T140,90").soup(0.4, 1));
        let before = life.stats().waits;
        assert_eq!(life.measure(300, 1).unwrap().len(), 300);
        let waits = life.stats().waits - before;
        assert!(waits < 15, "{rule}: {waits}");
    }
}

fn a_lost_measure_is_a_fault() {
    let subject = tweaked(Engine::Gpu, Tweaks { has_own_device: true, ..Tweaks::default() });
    let mut life = subject.build(Simulation::builder().torus(140, 90).soup(0.4, 1));
    lose_submission(&life, Loss::Work, 0);
    assert_eq!(life.measure(10, 1).unwrap_err().kind(), gigalife_sim::ErrorKind::Device);
}

/// The hash of the cells is built from runs of 32 cells that start at multiples of 32. This grid's left edge is no such
/// multiple, so the run that holds the block extends into an empty tile, and must still be hashed.
fn a_digest_has_the_runs_that_end_in_an_empty_tile() {
    let block = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| (-550 + 508 + x, y));
    hash_both(
        &mut Pair::new(&tweaked(Engine::Gpu, Tweaks::default()), || empty("B3/S23", ":T1100,40").cells(block)),
        3,
    );
}

fn a_run_that_asks_for_digests_ends_when_the_engine_changes() {
    let mut life = tweaked(Engine::Auto, Tweaks { is_restless: true, ..Tweaks::default() }).build(builtin("acorn"));
    let (first, detail) = (life.engine(), Detail { digest: true, ..Detail::default() });
    let has_finished = life.advance_counting(5000, Some(10), detail, &mut |_| true, &mut |_| Ok(())).unwrap();
    assert!(!has_finished && life.engine() != first, "{life:?}");
}
