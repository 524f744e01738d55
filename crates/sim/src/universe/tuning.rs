//! Tunes the GPU step kernel. On a real card about ten candidate configurations are timed on Life, once for each size
//! of grid. The fastest that agrees with the reference is cached in `gigalife/kernels.tsv` in the user's cache folder.
//! Software adapters and small grids use fixed configurations.

use std::{
    collections::BTreeMap,
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use async_lock::Mutex;
use gigalife_core::{Error, Rect, Result, output::OutputFile};
use gigalife_gpu::{
    Gpu, Queue,
    engine::{Card, FEWEST_LANES, KernelConfig, probe},
};
use web_time::Instant;

use super::trial::Trial;

/// On a grid of fewer cells than this, compile time matters more than the kernel's speed.
pub(super) const SMALL_GRID: u128 = 1 << 21;

/// The sides of the square grids on which the kernel is tuned. Any other grid uses the result for the nearest size.
/// Size matters because large tiles waste the least work, but a small grid has too few of them to keep a GPU busy.
pub const SIDES: [u32; 4] = [2048, 4096, 8192, 16384];

/// Tuning starts no further candidate after this long. Nearly all of the time goes into compiling.
const PATIENCE: Duration = Duration::from_secs(15);

/// Chooses the kernel configuration for a grid. `on_wait` is called first if tuning will take some seconds.
pub async fn kernel_config_for(queue: &Arc<Queue>, grid: Rect, on_wait: Option<fn(&str)>) -> Result<KernelConfig> {
    let card = probe(queue).await?;
    if grid.area() < SMALL_GRID {
        return Ok(card.small());
    }
    if card.is_software {
        return Ok(card.for_software());
    }
    let side =
        SIDES.into_iter().find(|&side| grid.area() < 2 * u128::from(side).pow(2)).unwrap_or(SIDES[SIDES.len() - 1]);
    // Winners are also kept in memory, as the cache file may be read-only. The lock stops two threads timing at once.
    static WINNERS: Mutex<BTreeMap<(String, u32), KernelConfig>> = Mutex::new(BTreeMap::new());
    let (mut winners, key) = (WINNERS.lock().await, (cache_name(&queue.gpu), side));
    if let Some(&winner) = winners.get(&key) {
        return Ok(winner);
    }
    let tuning = Tuning { gpu: &queue.gpu, candidates: &card.candidates_for(side), side, on_wait };
    // If no candidate works, fall back to the simplest kernel.
    let plainest = Card { subgroup_size: None, vendor: None, ..card }.small();
    let winner = tuning.winner(cache_file().as_deref()).await?.unwrap_or(plainest);
    winners.insert(key, winner);
    Ok(winner)
}

/// The key of a device's tuning results in the cache. It says if subgroups are missing, since a device that the caller
/// opened may lack them though its adapter has them.
fn cache_name(gpu: &Gpu) -> String {
    gpu.adapter.name() + if gpu.has_subgroups() { "" } else { " without subgroups" }
}

fn cache_file() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("gigalife").join("kernels.tsv"))
}

/// Yields a candidate, then versions with ever fewer lanes (threads that exchange rows), to try if the driver's
/// subgroup is too narrow. Intel's drivers choose the subgroup width for each kernel, by the registers that it needs.
fn narrowings(candidate: KernelConfig) -> impl Iterator<Item = KernelConfig> {
    let narrower = |config: &KernelConfig| {
        (config.shuffles && config.lanes > FEWEST_LANES).then(|| config.with_lanes(config.lanes / 2))
    };
    std::iter::successors(Some(candidate), narrower)
}

pub struct Tuning<'a> {
    pub gpu: &'a Arc<Gpu>,
    pub candidates: &'a [KernelConfig],
    pub side: u32,
    pub on_wait: Option<fn(&str)>,
}

impl Tuning<'_> {
    /// Returns the fastest configuration that agrees with the reference, from the cache file or by timing.
    pub async fn winner(&self, cache: Option<&Path>) -> Result<Option<KernelConfig>> {
        let adapter = &self.gpu.adapter;
        let key =
            format!("{}\t{}\t{}\t{}\t", env!("CARGO_PKG_VERSION"), cache_name(self.gpu), adapter.driver(), self.side);
        let known = cache.and_then(|file| fs::read_to_string(file).ok()).unwrap_or_default();
        if let Some(config) = known.lines().filter_map(|line| line.strip_prefix(&key)).find_map(|name| self.named(name))
        {
            return Ok(Some(config));
        }
        if let Some(tell) = self.on_wait {
            tell(&format!(
                "timing {} kernels on {}, once for grids of about this size",
                self.candidates.len(),
                adapter.name()
            ));
        }
        let winner = self.fastest_exact().await?;
        if let Some((file, winner)) = cache.zip(winner) {
            let others: String =
                known.lines().filter(|line| !line.starts_with(&key)).flat_map(|line| [line, "\n"]).collect();
            // If the cache cannot be written, the only cost is tuning again next time.
            let _ = file.parent().map(fs::create_dir_all);
            let _ = OutputFile::write(file, |out| writeln!(out, "{others}{key}{winner}").map_err(Error::write));
        }
        Ok(winner)
    }

    /// Looks up a cached name among the candidates. Other names are ignored, since anyone may have edited the file.
    fn named(&self, name: &str) -> Option<KernelConfig> {
        let configs = self.candidates.iter().copied().flat_map(narrowings);
        configs.flat_map(|config| [config, config.without_shuffles()]).find(|config| config.to_string() == name)
    }

    async fn fastest_exact(&self) -> Result<Option<KernelConfig>> {
        let started = Instant::now();
        let mut timed: Vec<(f64, KernelConfig)> = Vec::new();
        for &candidate in self.candidates {
            if started.elapsed() > PATIENCE && !timed.is_empty() {
                break;
            }
            for config in narrowings(candidate) {
                let Some((rate, ran)) = self.unless_refused(Trial { gpu: self.gpu, config }.rate(self.side).await)?
                else {
                    break;
                };
                timed.push((rate, ran));
                if ran == config {
                    break;
                }
            }
        }
        timed.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, config) in timed {
            // The timing had skipping off. This check has it on, which compiles another pipeline, so the driver's
            // subgroup size has to be confirmed again.
            if self.unless_refused(Trial { gpu: self.gpu, config }.check(true).await)? == Some((true, config)) {
                return Ok(Some(config));
            }
        }
        Ok(None)
    }

    /// Turns a kernel that the driver rejects into `None`. A failure of the device itself stays an error.
    fn unless_refused<T>(&self, outcome: Result<T>) -> Result<Option<T>> {
        self.gpu.check().map(|()| outcome.ok())
    }
}
