//! Chooses the kernel that an engine starts on, with no timing: the best that an earlier run found for the same work,
//! or else the default for the card's maker. Software adapters and small grids use fixed configurations.

use std::{path::PathBuf, sync::Arc, time::Duration};

use gigalife_core::{ErrorKind, Result, Rule, Topology};
use gigalife_gpu::{
    Gpu, Queue, cache_folder,
    engine::{Card, FEWEST_LANES, KernelConfig, probe},
};

use super::records::Records;
use crate::universe::{Settings, trial::Trial};

/// On a grid of fewer cells than this, compile time matters more than the kernel's speed.
const SMALL_GRID: u128 = 1 << 21;

/// The sides of the square grids for which kernels are chosen. Any other grid uses the choice for the nearest size.
/// Size matters because large tiles waste the least work, but a small grid has too few of them to keep a GPU busy.
pub const SIDES: [u32; 4] = [2048, 4096, 8192, 16384];

/// Every universe of at least this many cells gets the same kernel.
pub const LARGEST_TUNED_AREA: u128 = (SIDES[SIDES.len() - 1] as u128).pow(2);

/// Lets a test tune a grid of any size on any adapter, with no real clock.
#[derive(Clone)]
pub struct Rehearsal {
    /// The candidates, with the default first.
    pub candidates: Vec<KernelConfig>,
    pub file: PathBuf,
    /// The time to count for a generation of each kernel.
    pub generation_cost: fn(KernelConfig) -> Duration,
}

/// How far tuning has come for one kind of work.
#[derive(Clone, Copy)]
pub struct Progress {
    /// The number of candidates that have been tried, counting the default.
    pub tried: usize,
    pub best: KernelConfig,
}

/// The kernels among which one universe chooses.
#[derive(Clone)]
pub struct Kernels {
    card: Card,
    rehearsed: Option<Vec<KernelConfig>>,
    records: Records,
    /// The rule, the edges and the skipping, each of which changes the kernel and so which candidate is fastest.
    work: String,
}

/// Yields a candidate, then versions with ever fewer lanes (threads that exchange rows), to try if the driver's
/// subgroup is too narrow. Intel's drivers choose the subgroup width for each kernel, by the registers that it needs.
pub fn narrowings(candidate: KernelConfig) -> impl Iterator<Item = KernelConfig> {
    let narrower = |config: &KernelConfig| {
        (config.shuffles && config.lanes > FEWEST_LANES).then(|| config.with_lanes(config.lanes / 2))
    };
    std::iter::successors(Some(candidate), narrower)
}

impl Kernels {
    pub async fn new(settings: &Settings, queue: &Arc<Queue>, rule: Rule, topology: Topology) -> Result<Self> {
        let (gpu, rehearsal) = (&queue.gpu, settings.rehearsal.clone());
        // A device that the caller opened may lack subgroups though its adapter has them.
        let card_name = gpu.adapter.name() + if gpu.has_subgroups() { "" } else { " without subgroups" };
        let file = rehearsal.as_ref().map(|own| own.file.clone()).or_else(|| Some(cache_folder()?.join("kernels.tsv")));
        let edges = topology.grid().map_or("Unbounded".into(), |_| format!("{:?}", topology.edges()));
        Ok(Self {
            card: probe(queue).await?,
            rehearsed: rehearsal.map(|rehearsal| rehearsal.candidates),
            records: Records::new(file, &card_name, &gpu.adapter.driver()),
            work: format!("{rule}, {edges}{}", if settings.no_skip { ", no skipping" } else { "" }),
        })
    }

    /// Returns the kernels for a universe that starts with this many cells. A driver's compiler may be faulty, so the
    /// first use of a default kernel on a card checks it against the reference, which takes a fraction of a second.
    pub async fn for_starting(
        settings: &Settings,
        queue: &Arc<Queue>,
        rule: Rule,
        topology: Topology,
        cells: u128,
    ) -> Result<Self> {
        let kernels = Self::new(settings, queue, rule, topology).await?;
        if let Some(&config) = kernels.candidates_for(cells).first()
            && settings.gpu.kernel_config.is_none()
            && kernels.verdict_on(config).is_none()
        {
            let is_exact = check(&queue.gpu, config, !settings.no_skip).await?.is_some();
            kernels.records.set(&format!("check of {config}"), if is_exact { "exact" } else { "wrong" });
        }
        Ok(kernels)
    }

    /// Whether a default kernel agreed with the reference, if it has been checked.
    fn verdict_on(&self, config: KernelConfig) -> Option<bool> {
        match self.records.get(&format!("check of {config}"))?.as_str() {
            "exact" => Some(true),
            "wrong" => Some(false),
            _ => None,
        }
    }

    fn side_for(cells: u128) -> u32 {
        SIDES.into_iter().find(|&side| cells < 2 * u128::from(side).pow(2)).unwrap_or(SIDES[SIDES.len() - 1])
    }

    /// The candidates for a universe of this many cells, with the default first. There are none if it is not tuned.
    pub fn candidates_for(&self, cells: u128) -> Vec<KernelConfig> {
        match &self.rehearsed {
            Some(candidates) => candidates.clone(),
            None if cells < SMALL_GRID || self.card.is_software => Vec::new(),
            None => self.card.candidates_for(Self::side_for(cells)),
        }
    }

    /// Whether compiling a candidate can take minutes, for which a run that ended meanwhile would have to wait.
    pub fn compiles_slowly(&self) -> bool {
        self.card.compiles_slowly
    }

    pub fn best_for(&self, cells: u128) -> KernelConfig {
        match self.progress_for(cells) {
            Some(progress) => progress.best,
            None if cells < SMALL_GRID => self.card.small(),
            None => self.card.for_software(),
        }
    }

    fn subject(&self, cells: u128) -> String {
        format!("{}, {}", Self::side_for(cells), self.work)
    }

    /// How far tuning has come for a universe of this many cells, or `None` if it is not tuned.
    pub fn progress_for(&self, cells: u128) -> Option<Progress> {
        let candidates = self.candidates_for(cells);
        let default = match *candidates.first()? {
            // The simplest kernel asks least of the driver.
            config if self.verdict_on(config) == Some(false) => {
                Card { subgroup_size: None, vendor: None, ..self.card }.small()
            }
            config => config,
        };
        // Only a candidate's name is accepted, since anyone may have edited the file.
        let recorded = self.records.get(&self.subject(cells)).and_then(|record| {
            let (tried, name) = record.split_once(" tried: ")?;
            let mut configs = candidates[1..].iter().copied().flat_map(narrowings).chain([default]);
            Some(Progress { tried: tried.parse().ok()?, best: configs.find(|config| config.to_string() == name)? })
        });
        Some(recorded.unwrap_or(Progress { tried: 1, best: default }))
    }

    pub fn record(&self, cells: u128, Progress { tried, best }: Progress) {
        self.records.set(&self.subject(cells), &format!("{tried} tried: {best}"));
    }
}

/// Checks a kernel against the reference. Returns the configuration that really ran, or `None` if it was wrong or the
/// driver rejected it. A failure of the device, or a lack of memory, is an error.
pub async fn check(gpu: &Arc<Gpu>, config: KernelConfig, skips: bool) -> Result<Option<KernelConfig>> {
    // The check builds universes of its own, and a recursive future must be boxed.
    match Box::pin(Trial { gpu, config }.check(skips)).await {
        Err(error) if error.kind() == ErrorKind::Limit => Err(error),
        outcome => gpu.check().map(|()| outcome.ok().and_then(|(is_exact, ran)| is_exact.then_some(ran))),
    }
}
