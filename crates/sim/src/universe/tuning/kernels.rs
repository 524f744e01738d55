//! Chooses the GPU kernel that an engine starts on, without timing any. It is the best that an earlier run found for
//! the same rule and kind of grid, or else the default for the card's maker. Software adapters and small grids use
//! fixed configurations.

use std::sync::Arc;

use gigalife_core::{Error, ErrorKind, Message, Result, Rule, Topology};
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

/// Every universe of at least this many cells gets the same kernel, so tuning never needs a larger sample.
pub const LARGEST_TUNED_AREA: u128 = (SIDES[SIDES.len() - 1] as u128).pow(2);

/// How far the search for the fastest kernel has come, for one rule, kind of grid and size.
#[derive(Clone, Copy)]
pub struct Progress {
    /// The number of kernel configurations that have been tried, counting the default.
    pub tried: usize,
    pub best: KernelConfig,
}

/// The GPU kernel configurations that one universe can use, and what is known about them on this card.
#[derive(Clone)]
pub struct Kernels {
    card: Card,
    rehearsed: Option<Vec<KernelConfig>>,
    /// The default kernels that gave wrong results on this driver. `fallback` is used in their place.
    rejected: Vec<KernelConfig>,
    fallback: KernelConfig,
    records: Records,
    /// The key under which tuning results are cached. It names the rule, the grid's edges and whether settled tiles are
    /// skipped, since each of those can change which kernel is fastest.
    work: String,
}

/// Yields a kernel configuration, then versions of it with ever fewer threads in a workgroup, to try if the driver's
/// subgroup is too narrow. Intel's drivers choose the subgroup width for each kernel, by the registers that it needs.
pub fn narrowings(candidate: KernelConfig) -> impl Iterator<Item = KernelConfig> {
    let narrower = |config: &KernelConfig| {
        (config.shuffles && config.lanes > FEWEST_LANES).then(|| config.with_lanes(config.lanes / 2))
    };
    std::iter::successors(Some(candidate), narrower)
}

/// The kernel that asks least of a driver: it has small tiles and uses no subgroups.
fn simplest_for(card: Card) -> KernelConfig {
    Card { subgroup_size: None, vendor: None, ..card }.small()
}

impl Kernels {
    /// Returns the kernels for a universe, which holds `cells` cells if it is a grid. A driver's compiler may be faulty,
    /// so each default that the universe may be given is checked against the reference, once for each card and driver.
    /// A wrong one is replaced by the simplest kernel, with a note. If that is wrong too, the card is refused.
    pub async fn new(
        settings: &Settings,
        queue: &Arc<Queue>,
        rule: Rule,
        topology: Topology,
        cells: Option<u128>,
        notes: &mut Vec<Message>,
    ) -> Result<Self> {
        let (gpu, rehearsal) = (&queue.gpu, settings.rehearsal.clone());
        // Records are kept apart for a device without subgroups. One that the caller opened may lack them though its
        // card has them.
        let card_name = gpu.adapter.name() + if gpu.has_subgroups() { "" } else { " without subgroups" };
        let file = rehearsal.as_ref().map(|own| own.file.clone()).or_else(|| Some(cache_folder()?.join("kernels.tsv")));
        let edges = topology.grid().map_or("Unbounded".into(), |_| format!("{:?}", topology.edges()));
        let card = probe(queue).await?;
        let mut kernels = Self {
            card,
            rejected: Vec::new(),
            fallback: rehearsal.as_ref().map_or(simplest_for(card), |rehearsal| rehearsal.fallback),
            rehearsed: rehearsal.map(|rehearsal| rehearsal.candidates),
            records: Records::new(file, &card_name, &gpu.adapter.driver()),
            work: format!("{rule}, {edges}{}", if settings.no_skip { ", no skipping" } else { "" }),
        };
        // Kernels are not checked on a software adapter, which this project's own tests cover, nor if the caller fixed
        // one.
        if card.is_software && kernels.rehearsed.is_none() || settings.gpu.kernel_config.is_some() {
            return Ok(kernels);
        }
        for config in kernels.defaults_for(cells) {
            if !kernels.is_exact(gpu, config, !settings.no_skip).await? {
                kernels.rejected.push(config);
            }
        }
        if !kernels.rejected.is_empty() {
            if !kernels.is_exact(gpu, kernels.fallback, !settings.no_skip).await? {
                return Err(Error::device(format!("the driver of {card_name} gets even the simplest kernel wrong")));
            }
            notes.push(format!("the driver of {card_name} gets a kernel wrong, so a simpler one is used").into());
        }
        Ok(kernels)
    }

    /// Whether a kernel gives the same cells as the reference engine. The answer is cached, so each is checked only
    /// once.
    async fn is_exact(&self, gpu: &Arc<Gpu>, config: KernelConfig, skips: bool) -> Result<bool> {
        let subject = format!("check of {config}{}", if skips { "" } else { ", no skipping" });
        Ok(match self.records.get(&subject).as_deref() {
            Some("exact") => true,
            Some("wrong") => false,
            _ => {
                let is_exact = check(gpu, config, skips).await?.is_some();
                self.records.set(&subject, if is_exact { "exact" } else { "wrong" });
                is_exact
            }
        })
    }

    /// The default kernel for a grid of this many cells. With `None`, returns the defaults for all sizes, since a
    /// pattern on the plane may grow or shrink to any size.
    fn defaults_for(&self, cells: Option<u128>) -> Vec<KernelConfig> {
        let all_sizes = || SIDES.map(|side| u128::from(side).pow(2)).into_iter().chain([0]).collect();
        cells.map_or_else(all_sizes, |cells| vec![cells]).into_iter().map(|cells| self.default_for(cells)).collect()
    }

    /// The kernel for a universe of this many cells before any tuning, or the fallback if that one gave wrong results.
    fn default_for(&self, cells: u128) -> KernelConfig {
        let config = match self.candidates_for(cells).first() {
            Some(&config) => config,
            None if cells < SMALL_GRID => self.card.small(),
            None => self.card.for_software(),
        };
        if self.rejected.contains(&config) { self.fallback } else { config }
    }

    fn side_for(cells: u128) -> u32 {
        SIDES.into_iter().find(|&side| cells < 2 * u128::from(side).pow(2)).unwrap_or(SIDES[SIDES.len() - 1])
    }

    /// The kernel configurations to time for a universe of this many cells, with the default first. There are none for
    /// a small grid or a software adapter.
    pub fn candidates_for(&self, cells: u128) -> Vec<KernelConfig> {
        match &self.rehearsed {
            Some(candidates) => candidates.clone(),
            None if cells < SMALL_GRID || self.card.is_software => Vec::new(),
            None => self.card.candidates_for(Self::side_for(cells)),
        }
    }

    /// Whether compiling a kernel can take minutes. No tuning is done then, since a run that ended would have to wait
    /// for it.
    pub fn compiles_slowly(&self) -> bool {
        self.card.compiles_slowly
    }

    pub fn best_for(&self, cells: u128) -> KernelConfig {
        self.progress_for(cells).map_or_else(|| self.default_for(cells), |progress| progress.best)
    }

    fn subject(&self, cells: u128) -> String {
        format!("{}, {}", Self::side_for(cells), self.work)
    }

    /// How far the search for the fastest kernel has come for a universe of this many cells, or `None` if such a
    /// universe has a fixed kernel.
    pub fn progress_for(&self, cells: u128) -> Option<Progress> {
        let candidates = self.candidates_for(cells);
        let (others, default) = (candidates.get(1..)?, self.default_for(cells));
        // The cached best kernel is accepted only if it is a known configuration, since anyone may have edited the
        // file.
        let recorded = self.records.get(&self.subject(cells)).and_then(|record| {
            let (tried, name) = record.split_once(" tried: ")?;
            let mut configs = others.iter().copied().flat_map(narrowings).chain([default]);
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
    // This is called while a universe is built, and builds universes itself. Such a recursive future must be boxed.
    match Box::pin(Trial { gpu, config }.check(skips)).await {
        Err(error) if error.kind() == ErrorKind::Limit => Err(error),
        outcome => gpu.check().map(|()| outcome.ok().and_then(|(is_exact, ran)| is_exact.then_some(ran))),
    }
}

#[cfg(test)]
mod tests {
    use gigalife_gpu::engine::Vendor;

    use super::*;

    #[test]
    fn every_kernel_that_is_handed_out_is_among_those_checked() {
        for vendor in Vendor::ALL {
            let card = Card { vendor: Some(vendor), subgroup_size: Some(32), ..Card::default() };
            let (fallback, records) = (simplest_for(card), Records::new(None, "a card", "a driver"));
            let kernels = Kernels { card, rehearsed: None, rejected: vec![], fallback, records, work: String::new() };
            let all_wrong = Kernels { rejected: kernels.defaults_for(None), ..kernels.clone() };
            for cells in (0..40).map(|power| 1 << power) {
                assert_eq!(kernels.defaults_for(Some(cells)), [kernels.best_for(cells)]);
                assert!(kernels.best_for(cells) != fallback && all_wrong.best_for(cells) == fallback, "{cells} cells");
            }
        }
    }
}
