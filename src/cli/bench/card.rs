//! `gigalife bench --card` prints one table of an adapter's rates, for each rule family, kind of grid and size.
//!
//! Adapters differ in speed a thousandfold, so runs are sized by the clock, and cannot end on known digests. They are
//! checked against the cpu engine instead, or on a grid too large for that, against the reference in sampled windows.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use gigalife_core::{
    Error, ErrorKind, Rect, Result, Rule, Topology,
    hash::mix,
    memory,
    numbers::{grouped, metric},
};
use gigalife_cpu::Engine;
use gigalife_gpu::{Gpu, block_on};
use gigalife_sim::{Simulation, analysis::verify::StrideCheck, universe::Settings};
use serde_json::json;

use super::{Arguments, workloads::BOSCO};
use crate::cli::{Ending, console};

const LIFE: &str = "B3/S23";
const TORUS: &str = ":TN,N";

/// The names of the table's rows for each side of grid. The last row is the largest grid that fits in memory, and rows
/// for larger sides are left out.
const SIZES: [&str; 14] = [
    "size-256",
    "size-512",
    "size-1024",
    "size-2048",
    "size-4096",
    "size-8192",
    "size-16384",
    "size-32768",
    "size-65536",
    "size-131072",
    "size-262144",
    "size-524288",
    "size-1048576",
    "size-largest",
];

const RULES: [(&str, &str); 13] = [
    ("life", LIFE),
    ("totalistic", "B3678/S34678"),
    ("birth-on-0", "B017/S1"),
    ("hexagonal", "B2/S34H"),
    ("isotropic", "B3/S2-i34q"),
    ("anisotropic", "W30"),
    ("generations", "345/2/4"),
    ("wireworld", "WireWorld"),
    ("history", "LifeHistory"),
    ("table", CYCLIC),
    ("range-5", BOSCO),
    ("range-50", "R50,C0,M1,S5101..10201,B5101..10201,NM"),
    ("circular", "R3,C2,S6-10,B7-8,NC"),
];

/// A rule table that needs no file: a cell in state n goes to state n + 1, modulo 4, if a neighbour is in that state.
const CYCLIC: &str = "@RULE Cyclic\n@TABLE\nn_states:4\nneighborhood:vonNeumann\nsymmetries:permute\n\
                      var a={0,1,2,3}\nvar b={a}\nvar c={a}\n0,1,a,b,c,1\n1,2,a,b,c,2\n2,3,a,b,c,3\n3,0,a,b,c,0\n";

/// The kinds of grid to time, each as its row's name and its grid suffix in Golly's syntax. N stands for the side.
const GRIDS: [(&str, &str); 8] = [
    ("torus", TORUS),
    ("dead-edges", ":PN,N"),
    ("shifted", ":TN+5,N"),
    ("klein", ":KN*,N"),
    ("cross-surface", ":CN,N"),
    ("sphere", ":SN"),
    ("tube", ":T0,N"),
    ("plane", ""),
];

/// The time allowed for the whole table. The rows for grid sizes come last, and each is skipped unless it should end
/// within this time.
const ALL_TIME: Duration = Duration::from_secs(280);

/// The rows for rules and kinds of grid are skipped once this much time has gone, to leave time for the grid sizes.
const BEFORE_SIZES: Duration = Duration::from_secs(180);

/// A timed run must last this many seconds, so that the round trip to the card is a small part of it.
const SHORTEST_RUN: f64 = 0.25;

/// Timed runs are multiples of this many generations. That is at least two of the engine's batches, since a settled
/// tile can be skipped only from the second batch on.
const STRIDE: u64 = 48;

/// A run that skips settled tiles stops by this generation, before so much of the soup has settled that it flatters the
/// rate.
const LAST_FRESH_GENERATION: u64 = 1008;

/// Results on grids up to this side are checked against the CPU engine. The first timed run is always checked, and the
/// longer ones after it only if the check would take about a second or less.
const LARGEST_ON_CPU: u64 = 16384;
const CHECKING_SECONDS: f64 = 1.0;

struct Row {
    name: &'static str,
    rule: &'static str,
    grid: &'static str,
    side: u64,
    skips: bool,
}

struct Figures {
    generations: u64,
    seconds: f64,
    /// The share of the run's time in which the card was working, and not waiting for the host.
    busy: Option<f64>,
    /// The last generation that was checked, and whether it was right.
    checked: u64,
    is_right: bool,
    kernel: Option<String>,
}

pub fn names() -> impl Iterator<Item = &'static str> {
    RULES.into_iter().chain(GRIDS).map(|(name, _)| name).chain(SIZES)
}

fn rows(gpu: &Gpu) -> Vec<Row> {
    // A card that does not report its memory is taken to have 2 GiB free.
    let free = if gpu.adapter.uses_host_memory() { memory::budget(None) } else { gpu.free_memory().unwrap_or(2 << 30) };
    // Allow 3.7 cells to a free byte. Two copies of the grid at a bit a cell would allow 4, but halos and the driver's
    // compiled kernels need a little too.
    let largest = (free as f64 * 3.7).sqrt() as u64 / 1024 * 1024;
    let side_of =
        |name: &str| name["size-".len()..].parse().map_or(Some(largest), |side| (side < largest).then_some(side));
    let sizes = SIZES.into_iter().filter_map(|name| Some((name, side_of(name)?)));
    let sizes =
        sizes.flat_map(|(name, side)| [false, true].map(|skips| Row { name, rule: LIFE, grid: TORUS, side, skips }));
    // Rules and kinds of grid are timed at one size, large enough to keep the adapter busy, yet quick under the slowest
    // rule.
    let side = match gpu.adapter.info.device_type {
        wgpu::DeviceType::DiscreteGpu => 16384,
        wgpu::DeviceType::Cpu => 2048,
        _ => 4096,
    };
    let rules = RULES.map(|(name, rule)| Row { name, rule, grid: TORUS, side, skips: false });
    // An odd side makes the grid end partway through a tile, so that the harder case is what is timed and checked.
    let grids = GRIDS.map(|(name, grid)| Row { name, rule: LIFE, grid, side: side - 3, skips: true });
    rules.into_iter().chain(grids).chain(sizes).collect()
}

pub fn measure(arguments: &Arguments) -> Result<Ending> {
    // Each row of the table asks for the device again, so that a GPU fault in one row does not stop the later ones.
    let (started, open) = (Instant::now(), || block_on(Gpu::shared(arguments.adapter.as_deref())));
    let rows = rows(&*open()?);
    if !arguments.json {
        console::print(format_args!(
            "Busy is the share of the time that the card worked. If it is low, the host is what limits the rate.\n\n\
             {:<14}{:>8}  skipping  generations     rate  busy  check      kernel",
            "", "side"
        ))?;
    }
    let (mut outcome, mut seconds_for_a_cell) = (Ok(Ending::Done), 0.0);
    for row in rows.iter().filter(|row| arguments.chooses(row.name)).take_while(|_| !console::pipe_is_closed()) {
        let fits = if SIZES.contains(&row.name) {
            started.elapsed().as_secs_f64() + seconds_for_a_cell * row.cells() < ALL_TIME.as_secs_f64()
        } else {
            started.elapsed() < BEFORE_SIZES
        };
        let figures = if fits || !arguments.only.is_empty() {
            let began = Instant::now();
            let figures = open().and_then(|gpu| row.measure(&gpu));
            seconds_for_a_cell = began.elapsed().as_secs_f64() / row.cells();
            figures
        } else {
            Err(Error::limit(format!("it would take too long; add --only {} to run it", row.name)))
        };
        console::print(if arguments.json { row.as_json(&figures) } else { row.as_text(&figures) })?;
        match figures {
            Ok(Figures { is_right: false, .. }) => outcome = Ok(Ending::Different),
            Err(error) if error.kind() == ErrorKind::Device && matches!(outcome, Ok(Ending::Done)) => {
                outcome = Err(error)
            }
            _ => {}
        }
    }
    outcome
}

impl Row {
    /// The number of cells in the starting soup. It fills the grid, or on an unbounded grid a square of the same side.
    fn cells(&self) -> f64 {
        (self.side as f64).powi(2)
    }

    fn start(&self, settings: Settings) -> Result<Simulation> {
        let rule = match self.rule {
            CYCLIC => Rule::from_rule_file("Cyclic", CYCLIC, None)?,
            text => Rule::find(text, &[])?,
        };
        let topology = match self.grid {
            "" => Topology::UNBOUNDED,
            suffix => suffix.replace('N', &self.side.to_string()).parse()?,
        };
        let builder = Simulation::builder().with_settings(settings).rule(rule).topology(topology).soup(0.5, 1);
        let builder = if topology.grid().is_some() { builder } else { builder.soup_size(self.side, self.side) };
        let mut simulation = builder.build()?;
        if rule.states() > 2 {
            // A soup has only states 0 and 1, from which some rules never reach their other states. So write a patch of
            // random cells in all states.
            let states: Vec<u8> = (0..512 * 512).map(|cell| (mix(cell) % u32::from(rule.states())) as u8).collect();
            simulation.write_states(Rect::new(topology.origin().x, topology.origin().y, 512, 512)?, &states)?;
        }
        Ok(simulation)
    }

    fn measure(&self, gpu: &Arc<Gpu>) -> Result<Figures> {
        let device = Some(Arc::clone(gpu));
        let mut card =
            self.start(Settings { engine: Engine::Gpu, device, no_skip: !self.skips, ..Settings::default() })?;
        let kernel = card.kernel_config().map(|config| config.to_string());
        #[cfg(feature = "fault-injection")]
        crate::inject::inject_wrong_cell(&mut card)?;
        let stride = (STRIDE / card.rule().range() as u64).max(2);
        let engine = if card.topology().grid().is_some() { Engine::Cpu } else { Engine::Sparse };
        let on_cpu = || self.start(Settings { engine, ..Settings::default() });
        let mut cpu = (self.side <= LARGEST_ON_CPU).then(on_cpu).transpose()?;
        let mut windows = cpu.is_none().then(|| block_on(StrideCheck::begin(&card, stride, 0))).transpose()?;

        let mut figures = Figures { generations: stride, seconds: 0.0, busy: None, checked: 0, is_right: true, kernel };
        loop {
            gpu.start_timing();
            let began = Instant::now();
            let stepped = card.advance(figures.generations);
            figures.seconds = began.elapsed().as_secs_f64();
            let busy = block_on(gpu.busy_time());
            figures.busy = stepped.and(busy)?.map(|busy| busy.as_secs_f64() / figures.seconds);

            let now = card.generation();
            let is_quick = |cpu: &Simulation| {
                cpu.stepping_time().as_secs_f64() * figures.generations as f64
                    <= CHECKING_SECONDS * cpu.generation() as f64
            };
            if let Some(windows) = windows.take() {
                (figures.checked, figures.is_right) = (now, block_on(windows.difference(&card))?.is_none());
            } else if let Some(cpu) = cpu.as_mut().filter(|cpu| now == stride || is_quick(cpu)) {
                cpu.advance(now - cpu.generation())?;
                (figures.checked, figures.is_right) = (now, cpu.summary()? == card.summary()?);
            }
            if !figures.is_right || figures.seconds >= SHORTEST_RUN || self.skips && now > stride {
                return Ok(figures);
            }
            let growth = (1.5 * SHORTEST_RUN / figures.seconds).min(64.0);
            let wanted = ((figures.generations as f64 * growth) as u64).next_multiple_of(stride);
            figures.generations = if self.skips { wanted.min(LAST_FRESH_GENERATION - now) } else { wanted };
        }
    }

    fn checker(&self) -> &'static str {
        if self.side <= LARGEST_ON_CPU { "cpu" } else { "reference" }
    }

    fn rate(&self, figures: &Figures) -> f64 {
        self.cells() * figures.generations as f64 / figures.seconds
    }

    fn as_text(&self, figures: &Result<Figures>) -> String {
        let rest = match figures {
            Err(error) if error.kind() == ErrorKind::Device => format!("FAILED: {}", console::worded(error.message())),
            Err(error) => format!("left out: {}", console::worded(error.message())),
            Ok(Figures { is_right: false, checked, kernel, .. }) => {
                format!("WRONG RESULT at generation {checked}  {}", kernel.as_deref().unwrap_or(""))
            }
            Ok(figures) => format!(
                "{:>11}{:>9}{:>6}  {:<9}  {}",
                grouped(figures.generations),
                metric(self.rate(figures)),
                figures.busy.map_or("-".into(), |busy| format!("{:.0}%", 100.0 * busy)),
                self.checker(),
                figures.kernel.as_deref().unwrap_or(""),
            ),
        };
        format!("{:<14}{:>8}  {:<8}  {}", self.name, self.side, if self.skips { "yes" } else { "no" }, rest.trim_end())
    }

    fn as_json(&self, figures: &Result<Figures>) -> String {
        let mut fields = json!({ "workload": self.name, "side": self.side, "effective": self.skips });
        match figures {
            Err(error) => fields["error"] = console::worded(error.message()).into(),
            Ok(figures) => {
                let if_right = |figure: Option<f64>| json!(figure.filter(|_| figures.is_right));
                fields["generations"] = figures.generations.into();
                fields["seconds"] = if_right(Some(figures.seconds));
                fields["cell_updates_per_second"] = if_right(Some(self.rate(figures)));
                fields["busy"] = if_right(figures.busy);
                fields["correct"] = figures.is_right.into();
                fields["checked_by"] = self.checker().into();
                fields["checked_generation"] = figures.checked.into();
                fields["kernel"] = json!(figures.kernel);
            }
        }
        fields.to_string()
    }
}
