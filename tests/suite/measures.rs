//! Births, deaths, density and bounds, as every engine measures them and as logs record them.

use fastrand::Rng;
use gigalife::{Builder, Engine, Simulation};
use libtest_mimic::Trial;

use crate::{
    Need, internals,
    internals::{Loss, Tweaks},
    support::*,
    trial, trials,
};

const BOSCO: &str = "R5,C0,M1,S34..58,B34..45,NM";
const ALL: &str = "--log-columns population,births,deaths,density,bounds";

/// Each case is a subject, a rule and a grid. Kernels compile slowly, so each code path is covered about once.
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
        a_log_has_the_columns_that_were_named,
        every_way_to_run_logs_the_same_rows,
        a_resumed_log_keeps_its_columns,
        births_pass_64_bits,
        a_series_that_cannot_be_is_refused,
        a_log_of_every_generation_keeps_the_gpu_fed[Need::Gpu],
        a_lost_measure_is_a_fault[Need::Gpu],
    ];
    let named = |name: &str, engine, tweaks| Subject { name: name.into(), ..tweaked(engine, tweaks) };
    let mut subjects = subjects();
    subjects.extend([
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

/// Checks the engine's measurements against figures that are computed from the reference's live cells.
fn measure_both(pair: &mut Pair, generations: u64, every: u64) {
    let mut found = pair.0.measure(generations, every).unwrap().into_iter();
    for _ in 0..generations {
        let before = (pair.1.generation() + 1).is_multiple_of(every).then(|| live(&pair.1));
        pair.1.advance(1).unwrap();
        let Some(before) = before else { continue };
        let (now, found) = (live(&pair.1), found.next().expect("a measurement"));
        let bounds = pair.1.bounds().unwrap();
        let area = pair.1.topology().grid().or(bounds).map_or(1, |rect| rect.width() * rect.height());
        let [births, deaths] = [now.difference(&before).count(), before.difference(&now).count()];
        assert_eq!(
            (found.generation, [found.population, found.births, found.deaths], found.bounds, found.density),
            (
                pair.1.generation(),
                [now.len(), births, deaths].map(|count| count as u128),
                bounds,
                now.len() as f64 / area as f64
            ),
            "every {every}"
        );
    }
    assert_eq!(found.next(), None);
}

fn empty(rule: &str, grid: &str) -> Builder {
    let topology = if grid.is_empty() { gigalife::Topology::UNBOUNDED } else { grid.parse().unwrap() };
    Simulation::builder().rule(rule.parse().unwrap()).topology(topology)
}

fn series_are_exact(subject: &Subject, rule: &str, grid: &str) {
    let (mut rng, mut pair) = (Rng::with_seed(16), Pair::new(subject, || empty(rule, grid)));
    let field = pair.0.topology().grid().unwrap_or(rect(-40, -25, 80, 50));
    measure_both(&mut pair, 2, 1);
    for (generations, every) in [(12, 1), (17, 7), (50, 24), (5, 2)] {
        // One patch is in a corner, where the edges meet.
        let patch = random_rect(&mut rng, field, 60);
        for patch in [patch, rect(field.x(), field.y(), field.width().min(25), field.height().min(25))] {
            pair.write(patch, &random_cells(&mut rng, patch));
        }
        measure_both(&mut pair, generations, every);
    }
    let populations: Vec<u128> = pair.1.measure(9, 3).unwrap().iter().map(|found| found.population).collect();
    assert_eq!(pair.0.populations(9, 3).unwrap(), populations);
    pair.compare();
}

/// Blocks fill a diamond whose tips lie in tiles that are never stepped. A glider and a lone cell change the bounds.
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
}

fn a_log_has_the_columns_that_were_named() {
    let sandbox = Sandbox::new();
    let log = |arguments: &str| {
        sandbox.run(&format!("run {arguments} --engine sparse --log a.csv")).ok();
        let text = sandbox.read("a.csv");
        std::fs::remove_file(sandbox.path("a.csv")).unwrap();
        text
    };
    assert_eq!(
        log(&format!("blinker --size 10 -g 5 --every 4 {ALL}")),
        "generation,population,births,deaths,density,x,y,width,height\n\
         0,3,0,0,0.03,-1,0,3,1\n4,3,2,2,0.03,-1,0,3,1\n5,3,2,2,0.03,0,-1,1,3\n"
    );
    sandbox.write("pair.rle", "#CXRLE Pos=-3,4 Gen=7\nx = 2, y = 2\no$bo!");
    assert_eq!(
        log("pair.rle -g 2 --every 1 --log-columns bounds,deaths --log-columns density"),
        "generation,x,y,width,height,deaths,density\n7,-3,4,2,2,,0.5\n8,,,,,2,0\n9,,,,,0,0\n"
    );
    assert_eq!(log("glider -g 1000 --log-columns births"), "generation,births\n1000,2\n");
    assert_eq!(log("acorn --every 7 --log-columns population"), log("acorn --every 7"));
    sandbox.run("run acorn --log a.csv --log-columns births,births").refused(2, "births twice");
    sandbox.run("run acorn --log a.csv --log-columns heat").refused(2, "possible values");
    sandbox.run("run acorn --log-columns births").refused(2, "--log");
    assert!(!sandbox.path("a.csv").exists());
}

fn every_way_to_run_logs_the_same_rows() {
    let sandbox = Sandbox::new();
    // Diehard's last two cells die in generation 130, and it repeats in the next.
    sandbox.run(&format!("run diehard -g 131 --every 10 {ALL} --log plain.csv")).ok();
    assert!(sandbox.read("plain.csv").ends_with("\n130,0,0,2,0,,,,\n131,0,0,0,0,,,,\n"));
    let ways = [
        "-g 131 --json",
        "-g 131 --print --engine hashlife",
        "-g 131 --engine reference --checkpoint state --checkpoint-every 0",
        "-g 131 -o a.gif --colours heat --frame 32x32",
        "--until-stable",
        "--until-stable -g 131 --json",
    ];
    for (index, way) in ways.iter().enumerate() {
        sandbox.run(&format!("run diehard {way} --every 10 {ALL} --log {index}.csv")).ok();
        assert_eq!(sandbox.read(&format!("{index}.csv")), sandbox.read("plain.csv"), "{way}");
    }
    sandbox.run("run toad --until-stable --log toad.csv --log-columns births").ok();
    assert_eq!(sandbox.read("toad.csv"), "generation,births\n2,4\n");
}

fn a_resumed_log_keeps_its_columns() {
    for (columns, pause) in [(ALL, 40), (ALL, 45), ("--log-columns deaths,density", 40)] {
        let sandbox = Sandbox::new();
        let run = |rest: &str| sandbox.run(&format!("run {rest} --every 10 --checkpoint state --log a.csv"));
        run(&format!("acorn --until {pause} {columns}")).ok();
        let before = [sandbox.read("a.csv"), sandbox.read("state")];
        run("state --until 77").refused(2, &format!("continue it with {columns}"));
        run("state --until 77 --log-columns population,births").refused(2, "this run has population,births");
        assert_eq!([sandbox.read("a.csv"), sandbox.read("state")], before);

        assert_eq!(run(&format!("state --until 77 {columns}")).err, "");
        sandbox.run(&format!("run acorn --until 77 --every 10 {columns} --log b.csv")).ok();
        assert_eq!(sandbox.read("a.csv"), sandbox.read("b.csv"));

        sandbox.run("run r-pentomino --until 70 -o other.rle").ok();
        sandbox.run(&format!("run other.rle {columns} --log b.csv")).refused(0, "this universe has");
        sandbox.run("run acorn --log a.csv").refused(0, "it has the columns");
    }
}

/// In one generation, a full square of side 2^40 loses all but its corners, and gains a row along each side.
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
        let before = internals::stats(&life).waits;
        assert_eq!(life.measure(300, 1).unwrap().len(), 300);
        let waits = internals::stats(&life).waits - before;
        assert!(waits < 15, "{rule}: {waits}");
    }
}

fn a_lost_measure_is_a_fault() {
    let subject = tweaked(Engine::Gpu, Tweaks { has_own_device: true, ..Tweaks::default() });
    let mut life = subject.build(Simulation::builder().torus(140, 90).soup(0.4, 1));
    internals::lose_submission(&life, Loss::Work, 0);
    assert_eq!(life.measure(10, 1).unwrap_err().kind(), gigalife::ErrorKind::Device);
}
