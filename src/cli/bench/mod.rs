//! `gigalife bench` times the engines on fixed workloads, and checks each result.

mod auto;
mod card;
mod far_populations;
mod golly;
mod hashlife;
mod kernels;
mod objects;
mod overheads;
mod process;
mod remote;
mod textbook;
mod workloads;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use clap::Args;
use gigalife_core::{Error, ErrorKind, Result, numbers::metric};
use gigalife_cpu::{Engine, simd::Simd};
use gigalife_gpu::{Gpu, block_on};
use serde_json::{Value, json};
use workloads::{Runner, WORKLOADS, Workload};

use super::{Ending, console};

#[derive(Args)]
pub struct Arguments {
    /// Print a JSON object a line: the hardware, then each measurement
    #[arg(long)]
    json: bool,
    /// Also run what takes minutes on a software adapter or in Golly
    #[arg(long)]
    full: bool,
    /// Only the workloads, or the rows of --card, with these names
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = clap::builder::PossibleValuesParser::new(all_names()))]
    only: Vec<String>,
    /// In place of the workloads, print one table of this adapter's rates, and of how busy it was; under five minutes
    #[arg(long, group = "mode", conflicts_with_all = ["full", "repeat"])]
    card: bool,
    /// In place of the workloads, count the dispatches, waits and host time that would hold a fast card back
    #[arg(long, group = "mode", conflicts_with_all = ["full", "only"])]
    overheads: bool,
    /// Time auto beside each engine on the workloads, as whole processes
    #[arg(long, group = "mode", conflicts_with_all = ["full", "adapter"])]
    auto: bool,
    /// In place of the workloads, check and time every candidate kernel on this adapter
    #[arg(long, group = "mode", conflicts_with_all = ["full", "only"])]
    kernels: bool,
    /// In place of the workloads, time hashlife and auto beside Golly's HashLife; with --full, on its whole folder
    #[arg(long, group = "mode", conflicts_with = "only")]
    hashlife: bool,
    /// In place of the workloads, time the soup search and the census of an 8192² torus; with --full, of 32768²
    #[arg(long, group = "mode", conflicts_with = "only")]
    objects: bool,
    /// In place of the workloads, count the pictures and frames of a view through a slow link, and of a local one
    #[arg(long, group = "mode", conflicts_with_all = ["full", "only"])]
    remote: bool,
    /// Go through everything N times, and take the best of each: for a noisy machine
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// A GPU's number in `gigalife adapters`, or part of its name
    #[arg(long, value_name = "N|TEXT")]
    adapter: Option<String>,
}

impl Arguments {
    fn chooses(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|chosen| chosen == name)
    }
}

/// Returns the names that `--only` takes with `--card`, or without it.
fn names(of_card: bool) -> Vec<&'static str> {
    if of_card { card::names().collect() } else { WORKLOADS.iter().map(|workload| workload.name).collect() }
}

fn all_names() -> Vec<&'static str> {
    let workloads = names(false);
    workloads.iter().copied().chain(card::names().filter(|name| !workloads.contains(name))).collect()
}

/// The result of one timed run.
struct Timing {
    generations: u64,
    seconds: f64,
    /// Whether the run ended with the correct cells.
    is_right: bool,
    detail: Option<String>,
}

struct Bench<'a> {
    arguments: &'a Arguments,
    gpu: Option<Arc<Gpu>>,
    golly: Option<String>,
    cores: usize,
}

pub fn execute(arguments: &Arguments) -> Result<Ending> {
    let names = names(arguments.card);
    if let Some(other) = arguments.only.iter().find(|name| !names.contains(&name.as_str())) {
        return Err(Error::invalid(format!("this table has no row {other}; it has {}", names.join(", "))));
    }
    let needs_gpu =
        arguments.adapter.is_some() || arguments.kernels || arguments.card || arguments.overheads || arguments.remote;
    let gpu = match (!arguments.hashlife).then(|| block_on(Gpu::shared(arguments.adapter.as_deref()))).transpose() {
        Err(error) if error.kind() == ErrorKind::NoAdapter && !needs_gpu => None,
        gpu => gpu?,
    };
    let bench = Bench {
        arguments,
        gpu,
        golly: golly::version(),
        cores: std::thread::available_parallelism().map_or(1, usize::from),
    };
    bench.print_hardware()?;
    if let Some(gpu) = bench.gpu.as_ref().filter(|_| arguments.kernels) {
        return kernels::compare(gpu, arguments.repeat, arguments.json);
    }
    if let Some(gpu) = bench.gpu.as_ref().filter(|_| arguments.overheads) {
        return overheads::measure(gpu, arguments);
    }
    if arguments.card {
        // Release the GPU device first. The table reopens it after a fault, and Direct3D 12 opens no new device while a
        // handle to the failed one lives.
        drop(bench);
        return card::measure(arguments);
    }
    if arguments.auto {
        return auto::compare(arguments);
    }
    if let Some(gpu) = bench.gpu.as_ref().filter(|_| arguments.remote) {
        return remote::measure(gpu, arguments.repeat, arguments.json);
    }
    if arguments.hashlife {
        return hashlife::compare(bench.golly.is_some(), arguments.full, arguments.repeat, arguments.json);
    }
    if arguments.objects {
        return objects::measure(bench.gpu, bench.cores, arguments.full, arguments.repeat, arguments.json);
    }
    let rows = WORKLOADS
        .iter()
        .filter(|workload| arguments.chooses(workload.name))
        .flat_map(|workload| workload.runners.iter().map(move |&runner| (workload, runner, None)));
    let mut rows: Vec<(&Workload, Runner, Option<Timing>)> =
        rows.filter(|&(workload, runner, _)| bench.takes(workload, runner)).collect();
    let mut heading = "";
    for round in 1..=arguments.repeat {
        for (workload, runner, best) in rows.iter_mut().take_while(|_| !console::pipe_is_closed()) {
            let timed = bench.improve(workload, *runner, best);
            if round == arguments.repeat
                && !arguments.json
                && std::mem::replace(&mut heading, workload.name) != workload.name
            {
                console::print(format_args!("\n{}: {}", workload.name, workload.description()))?;
            }
            match (timed, best) {
                (Err(error), _) if error.kind() == ErrorKind::Device => return Err(error),
                _ if round < arguments.repeat => {}
                (Err(error), _) => console::remark(
                    "note",
                    format_args!(
                        "{} was left out on {}: {}",
                        workload.name,
                        bench.label(*runner),
                        console::worded(error.message())
                    ),
                ),
                (Ok(()), best) => best.iter().try_for_each(|timing| bench.print_timing(workload, *runner, timing))?,
            }
        }
    }
    let is_right = rows.iter().flat_map(|(_, _, best)| best).all(|timing| timing.is_right);
    Ok(if is_right { Ending::Done } else { Ending::Different })
}

impl Bench<'_> {
    fn is_software(&self) -> Option<bool> {
        self.gpu.as_ref().map(|gpu| gpu.adapter.is_software())
    }

    fn takes(&self, workload: &Workload, runner: Runner) -> bool {
        let affords_slow = !workload.is_long || self.arguments.full || !self.arguments.only.is_empty();
        match runner {
            Runner::Gpu | Runner::Textbook => {
                self.is_software().is_some_and(|is_software| affords_slow || !is_software)
            }
            Runner::Golly => self.golly.is_some() && affords_slow,
            Runner::OneThread => self.cores > 1,
            Runner::Cpu | Runner::Sparse | Runner::Auto => true,
        }
    }

    fn threads(&self, runner: Runner) -> Option<usize> {
        match runner {
            Runner::OneThread | Runner::Golly => Some(1),
            Runner::Cpu | Runner::Sparse | Runner::Auto => Some(self.cores),
            Runner::Gpu | Runner::Textbook => None,
        }
    }

    fn label(&self, runner: Runner) -> String {
        match self.threads(runner) {
            Some(1) => format!("{}, 1 thread", runner.name()),
            Some(threads) => format!("{}, {threads} threads", runner.name()),
            None if self.is_software() == Some(true) => format!("{} (software)", runner.name()),
            None => runner.name().into(),
        }
    }

    /// Times a workload once, or up to three times if it is quick, and keeps the best time. A wrong result is never
    /// replaced by a right one.
    fn improve(&self, workload: &Workload, runner: Runner, best: &mut Option<Timing>) -> Result<()> {
        let started = Instant::now();
        for _ in (0..3).take_while(|_| started.elapsed() < Duration::from_secs(1)) {
            let timing = self.time(workload, runner)?;
            let is_faster =
                |best: &Timing| timing.seconds * (best.generations as f64) < best.seconds * timing.generations as f64;
            if best.as_ref().is_none_or(|best| best.is_right && (is_faster(best) || !timing.is_right)) {
                *best = Some(timing);
            }
        }
        Ok(())
    }

    fn time(&self, workload: &Workload, runner: Runner) -> Result<Timing> {
        let engine = match (runner, &self.gpu) {
            (Runner::Golly, _) => return golly::time(workload),
            (Runner::Textbook, Some(gpu)) => return textbook::time(gpu, workload),
            (Runner::Gpu, _) => Engine::Gpu,
            (Runner::Sparse, _) => Engine::Sparse,
            (Runner::Auto, _) => Engine::Auto,
            _ => Engine::Cpu,
        };
        let builder = workload.builder()?.engine(engine);
        let mut settings = builder.settings().clone();
        settings.device = self.gpu.clone();
        settings.tiled.threads = self.threads(runner);
        let mut simulation = builder.with_settings(settings).build()?;
        #[cfg(feature = "fault-injection")]
        crate::inject::inject_wrong_cell(&mut simulation)?;
        simulation.advance(workload.generations)?;
        Ok(Timing {
            generations: workload.generations,
            seconds: simulation.stepping_time().as_secs_f64(),
            is_right: simulation.summary()?.digest().to_string() == workload.digest,
            detail: simulation.kernel_config().map(|config| config.to_string()),
        })
    }

    fn print_hardware(&self) -> Result<()> {
        let processor = sysinfo::System::new_with_specifics(
            sysinfo::RefreshKind::nothing().with_cpu(sysinfo::CpuRefreshKind::nothing()),
        );
        let cpu = processor
            .ok()
            .and_then(|system| Some(system.cpus().first()?.brand().trim().to_owned()))
            .unwrap_or_else(|| "unknown".into());
        let (simd, adapter) = (Simd::best().name(), self.gpu.as_ref().map(|gpu| &gpu.adapter));
        let (version, system) =
            (env!("CARGO_PKG_VERSION"), format!("{} {}", std::env::consts::OS, std::env::consts::ARCH));
        if self.arguments.json {
            return console::print(json!({
                "version": version,
                "system": system,
                "cpu": cpu,
                "cores": self.cores,
                "simd": simd,
                "adapter": adapter.map(|adapter| adapter.name()),
                "driver": adapter.map(|adapter| adapter.driver()),
                "software": self.is_software(),
                "golly": self.golly,
            }));
        }
        let warning = if self.is_software() == Some(true) {
            "\n         This is a software adapter: its figures are the CPU's, not a GPU's."
        } else {
            ""
        };
        let has_rates = !self.arguments.auto && !self.arguments.overheads;
        let legend = if has_rates {
            "\nRates are cell updates a second. An effective rate counts cells that were skipped."
        } else {
            ""
        };
        console::print(format_args!(
            "gigalife {version} on {system}\ncpu      {cpu}, {} cores, {simd}\nadapter  {}{warning}\ngolly    {}\n{legend}",
            self.cores,
            adapter.map_or("none".into(), |adapter| format!("{}, {}", adapter.name(), adapter.driver())),
            self.golly.as_deref().unwrap_or("not installed"),
        ))
    }

    fn print_timing(&self, workload: &Workload, runner: Runner, timing: &Timing) -> Result<()> {
        let rate = workload
            .cells()
            .filter(|_| timing.is_right)
            .map(|cells| cells * timing.generations as f64 / timing.seconds);
        if self.arguments.json {
            return console::print(json!({
                "workload": workload.name,
                "engine": runner.name(),
                "threads": self.threads(runner),
                "generations": timing.generations,
                "seconds": if timing.is_right { timing.seconds.into() } else { Value::Null },
                "cell_updates_per_second": rate,
                "effective": workload.skips,
                "correct": timing.is_right,
                "kernel": timing.detail,
            }));
        }
        if !timing.is_right {
            return console::print(format_args!("  {:<22} WRONG RESULT", self.label(runner)));
        }
        let effective = if workload.skips && rate.is_some() { "effective" } else { "" };
        let (rate, detail) = (rate.map(metric).unwrap_or_default(), timing.detail.as_deref().unwrap_or(""));
        console::print(
            format!("  {:<22} {:>8.3} s {rate:>9} {effective:<9}  {detail}", self.label(runner), timing.seconds)
                .trim_end(),
        )
    }
}
