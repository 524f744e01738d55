//! Helpers that the tests share.

use std::{
    collections::BTreeSet,
    io::Write,
    path::PathBuf,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use fastrand::Rng;
use gigalife::{Builder, Engine, Pattern, Point, Rect, Rule, Simulation, Topology};

use crate::{
    Need, internals,
    internals::{Gates, KernelConfig, Simd, Tweaks},
};

pub type CellSet = BTreeSet<(i64, i64)>;

pub fn set(cells: impl Iterator<Item = Point>) -> CellSet {
    cells.map(|cell| (cell.x, cell.y)).collect()
}

pub fn live(simulation: &Simulation) -> CellSet {
    set(simulation.live_cells().unwrap())
}

/// Lists the x, y and state of each cell that is not in state 0, row by row.
pub fn states_of(pattern: &Pattern) -> Vec<(i64, i64, u8)> {
    let mut cells: Vec<_> = pattern.states().map(|(cell, state)| (cell.x, cell.y, state)).collect();
    cells.sort_unstable_by_key(|&(x, y, _)| (y, x));
    cells
}

pub fn fuzz_rounds(usual: usize) -> usize {
    std::env::var("GIGALIFE_FUZZ_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

/// Returns a copy of `file` that is truncated, or has a few bytes dropped or inserted.
pub fn mutated(rng: &mut Rng, file: &[u8]) -> Vec<u8> {
    let splices =
        ["9999999999999999999", "-", "\n", "é", "#", "$", " ", "0", ",", "=", "99999", ":K", "4000000000000000000"];
    let mut bytes = file.to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..=bytes.len());
        match rng.u8(..4) {
            0 => bytes.truncate(at),
            1 => bytes.insert(at, rng.u8(..)),
            2 => drop(bytes.drain(at..bytes.len().min(at + 3))),
            _ => drop(bytes.splice(at..at, splices[rng.usize(..splices.len())].bytes())),
        }
    }
    bytes
}

pub fn at_origin(cells: &CellSet) -> CellSet {
    let (left, top) = (cells.iter().map(|c| c.0).min().unwrap_or(0), cells.iter().map(|c| c.1).min().unwrap_or(0));
    cells.iter().map(|&(x, y)| (x - left, y - top)).collect()
}

pub fn builtin(name: &str) -> Builder {
    Simulation::builder().pattern(Pattern::builtin(name).unwrap())
}

pub fn rect(x: i64, y: i64, width: u64, height: u64) -> Rect {
    Rect::new(x, y, width, height).unwrap()
}

pub fn cells_of(rect: Rect) -> impl Iterator<Item = (i64, i64)> {
    (0..rect.height() as i64).flat_map(move |y| (0..rect.width() as i64).map(move |x| (rect.x() + x, rect.y() + y)))
}

/// Counts the cells in each block of 2^`level` cells a side, and lists the blocks row by row.
pub fn counts_in_blocks(cells: impl Iterator<Item = (i64, i64)>, level: u32, blocks: Rect) -> Vec<u32> {
    let mut counts = vec![0; (blocks.width() * blocks.height()) as usize];
    for (x, y) in cells.map(|(x, y)| (x >> level, y >> level)).filter(|&block| blocks.contains(block)) {
        counts[((y - blocks.y()) * blocks.width() as i64 + x - blocks.x()) as usize] += 1;
    }
    counts
}

pub fn random_cells(rng: &mut Rng, within: Rect) -> CellSet {
    cells_of(within).filter(|_| rng.u8(..5) < 2).collect()
}

pub fn random_rect(rng: &mut Rng, within: Rect, longest: u64) -> Rect {
    let (width, height) = (rng.u64(1..=within.width().min(longest)), rng.u64(1..=within.height().min(longest)));
    rect(
        within.x() + rng.u64(..=within.width() - width) as i64,
        within.y() + rng.u64(..=within.height() - height) as i64,
        width,
        height,
    )
}

/// Returns a random rule string. Successive values of `family` give Life-like rules, B0 rules without and with S8,
/// hexagonal, von Neumann, Hensel and MAP rules.
pub fn random_rule(rng: &mut Rng, family: usize) -> String {
    let mut digits = |range: std::ops::RangeInclusive<u32>| {
        range.filter(|_| rng.u8(..5) < 2).map(|n| n.to_string()).collect::<String>()
    };
    match family % 7 {
        0 => format!("B3{}/S{}", digits(4..=8), digits(0..=8)),
        1 => format!("B0{}/S{}", digits(1..=8), digits(0..=7)),
        2 => format!("B0{}/S{}8", digits(1..=8), digits(0..=7)),
        3 => format!("B2{}/S{}H", digits(3..=6), digits(0..=6)),
        4 => format!("B{}2/S{}V", digits(0..=1), digits(0..=4)),
        5 => {
            let letters = ["ce", "aceikn", "aceijknqry", "aceijknqrtwyz", "aceijknqry", "aceikn", "ce"];
            let mut list = |first: usize| -> String {
                let item =
                    |count: usize| (count, letters[count - 1].chars().filter(|_| rng.u8(..5) < 2).collect::<String>());
                (first..=7)
                    .map(item)
                    .filter(|(_, named)| !named.is_empty())
                    .map(|(count, named)| format!("{count}{}{named}", ["", "-"][count % 2]))
                    .collect()
            };
            format!("B{}/S{}", list(2), list(1))
        }
        _ => Rule::from_fn(|_| rng.u8(..5) < 2).to_string(),
    }
}

/// An engine and its settings. Every subject must give the same cells as the reference engine.
#[derive(Clone)]
pub struct Subject {
    pub name: String,
    pub engine: Engine,
    pub tweaks: Tweaks,
    pub skips: bool,
    pub(crate) needs: &'static [Need],
}

impl Subject {
    pub fn build(&self, builder: Builder) -> Simulation {
        internals::tweaked(builder.engine(self.engine).skip_settled(self.skips), self.tweaks).build().unwrap()
    }
}

pub fn subjects() -> Vec<Subject> {
    let subject =
        |name: &str, engine, tweaks, skips, needs| Subject { name: name.into(), engine, tweaks, skips, needs };
    let lanes = internals::subgroup_size().unwrap_or(8);
    // Textures this small cut a grid into bands of one or two tiles, and fold rows past 8192 cells.
    let shape = KernelConfig::new(2, (32 / lanes).max(2), lanes, 6, internals::subgroup_size().is_some());
    let tiny = Tweaks {
        shape: Some(shape),
        longest_side: Some((2 * lanes * shape.rows).max(64)),
        most_workgroups: Some(3),
        ..Tweaks::default()
    };
    let deep = Tweaks { shape: Some(KernelConfig::new(1, 5, 16, 24, false)), ..Tweaks::default() };
    // These two shapes cover both forms of NVIDIA's kernel. They have few rows so that they compile quickly.
    let fused = KernelConfig {
        gates: Gates::ThreeInput,
        passes_sums: true,
        ..KernelConfig::new(1, (48 / lanes).max(2), lanes, 12, shape.shuffles)
    };
    let unshuffled = KernelConfig { gates: Gates::ThreeInput, ..KernelConfig::new(2, 3, 32, 12, false) };
    let shaped = |shape| Tweaks { shape: Some(shape), ..Tweaks::default() };
    let mut subjects = vec![
        subject("gpu", Engine::Gpu, Tweaks::default(), true, &[Need::Gpu][..]),
        subject("gpu_tiny_bands", Engine::Gpu, tiny, true, &[Need::Gpu]),
        subject("gpu_sums_by_shuffles", Engine::Gpu, shaped(fused), true, &[Need::Gpu]),
        subject(
            "gpu_rows_by_memory_in_slices",
            Engine::Gpu,
            Tweaks { slices_passes: true, ..shaped(unshuffled) },
            true,
            &[Need::Gpu],
        ),
        subject("gpu_deep_no_skip", Engine::Gpu, deep, false, &[Need::Gpu]),
        subject(
            "gpu_gl",
            Engine::Gpu,
            Tweaks { on_gl: true, longest_side: Some(256), ..Tweaks::default() },
            true,
            &[Need::Gl],
        ),
        subject("cpu_no_skip", Engine::Cpu, Tweaks::default(), false, &[]),
        subject("sparse", Engine::Sparse, Tweaks::default(), true, &[]),
    ];
    for simd in Simd::supported() {
        subjects.push(subject(
            &format!("cpu_{}", simd.name()),
            Engine::Cpu,
            Tweaks { simd: Some(simd), ..Tweaks::default() },
            true,
            &[],
        ));
    }
    subjects
}

/// A temporary folder in which a test keeps files and runs programs.
pub struct Sandbox(tempfile::TempDir);

pub struct Outcome {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Outcome {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.err);
        self.out
    }

    /// Parses the last line of standard output as JSON.
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(self.out.lines().last().unwrap_or_else(|| panic!("{}", self.err))).unwrap()
    }

    #[track_caller]
    pub fn refused(&self, code: i32, cause: &str) {
        assert!(
            self.code == Some(code) && self.err.contains(cause) && !self.err.contains("panicked"),
            "{:?}, not {code} with '{cause}': {}",
            self.code,
            self.err
        );
    }
}

impl From<std::process::Output> for Outcome {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Lists the names of the folder's files in sorted order.
    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn program(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("DBUS_SESSION_BUS_ADDRESS");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        self.program(env!("CARGO_BIN_EXE_gigalife"), arguments)
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        self.command(arguments).output().unwrap().into()
    }

    pub fn run_with_input(&self, arguments: &str, input: &[u8]) -> Outcome {
        let mut child = self.command(arguments).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        child.wait_with_output().unwrap().into()
    }
}

/// Polls until `check` returns a value. The deadline only keeps a broken test from hanging.
#[track_caller]
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(value) = check() {
            return value;
        }
        assert!(Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}

/// An engine under test and the reference engine, which are stepped and edited together.
pub struct Pair(pub Simulation, pub Simulation);

impl Pair {
    pub fn new(subject: &Subject, builder: impl Fn() -> Builder) -> Self {
        let pair = Self(subject.build(builder()), builder().engine(Engine::Reference).build().unwrap());
        pair.compare();
        pair
    }

    pub fn advance(&mut self, generations: u64) {
        self.0.advance(generations).unwrap();
        self.1.advance(generations).unwrap();
        self.compare();
    }

    pub fn write(&mut self, rect: Rect, cells: &CellSet) {
        self.0.write_rect(rect, cells.iter().copied()).unwrap();
        self.1.write_rect(rect, cells.iter().copied()).unwrap();
    }

    pub fn compare(&self) {
        let cells = |simulation: &Simulation| simulation.live_cells().unwrap();
        if !cells(&self.0).eq(cells(&self.1)) {
            panic!("{:?} is wrong at {:?}", self.0, live(&self.0).symmetric_difference(&live(&self.1)).next());
        }
        assert_eq!(self.0.census().unwrap(), self.1.census().unwrap(), "{:?}", self.0);
        assert_eq!(self.0.population().unwrap(), cells(&self.1).count() as u64);
    }
}

pub fn soup(topology: Topology, rule: Rule, seed: u64) -> impl Fn() -> Builder {
    move || Simulation::builder().topology(topology).rule(rule).soup([0.5, 0.37][seed as usize % 2], seed)
}

pub fn tweaked(engine: Engine, tweaks: Tweaks) -> Subject {
    Subject { name: String::new(), engine, tweaks, skips: true, needs: &[] }
}
