//! `gigalife bench`

mod golly;
mod textbook;
mod workloads;

use std::sync::Arc;

use clap::Args;
use serde_json::{Value, json};
use workloads::{Runner, WORKLOADS, Workload};

use super::{Ending, console};
use crate::{Engine, ErrorKind, Result, engine::tiled::Simd, gpu::Gpu, numbers::metric};

#[derive(Args)]
pub struct Arguments {
    /// Print a JSON object a line: the hardware, then each measurement
    #[arg(long)]
    json: bool,
    /// Also run what takes minutes on a software adapter or in Golly
    #[arg(long)]
    full: bool,
    /// Only the workloads whose name contains this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Take the best of N runs [default: 1, and 3 of a run shorter than half a second]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    repeat: Option<u32>,
    /// Part of a GPU adapter's name
    #[arg(long, value_name = "TEXT")]
    adapter: Option<String>,
}

/// One timed run.
struct Timing {
    generations: u64,
    seconds: f64,
    /// Whether the cells came out as they should.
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
    let chosen: Vec<&Workload> =
        WORKLOADS.iter().filter(|workload| workload.name.contains(arguments.only.as_deref().unwrap_or(""))).collect();
    if chosen.is_empty() {
        let names = WORKLOADS.each_ref().map(|workload| workload.name).join(", ");
        return Err(crate::Error::invalid(format!("no workload's name contains that; there are: {names}")));
    }
    let gpu = match Gpu::open(arguments.adapter.as_deref()) {
        Err(error) if error.kind() == ErrorKind::NoAdapter && arguments.adapter.is_none() => None,
        gpu => Some(gpu?),
    };
    let bench = Bench {
        arguments,
        gpu,
        golly: golly::version(),
        cores: std::thread::available_parallelism().map_or(1, usize::from),
    };
    bench.print_hardware()?;
    let mut ending = Ending::Done;
    for workload in chosen {
        let mut heading = (!arguments.json).then(|| format!("\n{}: {}", workload.name, workload.description()));
        for &runner in
            workload.runners.iter().filter(|&&runner| bench.takes(workload, runner) && !console::pipe_is_closed())
        {
            heading.take().map_or(Ok(()), console::print)?;
            match bench.best(workload, runner) {
                Ok(timing) => {
                    ending = if timing.is_right { ending } else { Ending::Different };
                    bench.print_timing(workload, runner, &timing)?;
                }
                Err(error) if error.kind() == ErrorKind::Device => return Err(error),
                Err(error) => console::remark(
                    "note",
                    format_args!("{} was left out on {}: {error}", workload.name, bench.label(runner)),
                ),
            }
        }
    }
    Ok(ending)
}

impl Bench<'_> {
    fn is_software(&self) -> Option<bool> {
        self.gpu.as_ref().map(|gpu| gpu.adapter.is_software())
    }

    fn takes(&self, workload: &Workload, runner: Runner) -> bool {
        let affords_slow = !workload.is_long || self.arguments.full || self.arguments.only.is_some();
        match runner {
            Runner::Gpu | Runner::Textbook => {
                self.is_software().is_some_and(|is_software| affords_slow || !is_software)
            }
            Runner::Golly => self.golly.is_some() && affords_slow,
            Runner::OneThread => self.cores > 1,
            Runner::Cpu | Runner::Sparse => true,
        }
    }

    fn threads(&self, runner: Runner) -> Option<usize> {
        match runner {
            Runner::OneThread | Runner::Golly => Some(1),
            Runner::Cpu | Runner::Sparse => Some(self.cores),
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

    fn best(&self, workload: &Workload, runner: Runner) -> Result<Timing> {
        let mut best = self.time(workload, runner)?;
        for _ in 1..self.arguments.repeat.unwrap_or(if best.seconds < 0.5 && !workload.is_long { 3 } else { 1 }) {
            let timing = self.time(workload, runner)?;
            let is_faster = timing.seconds * (best.generations as f64) < best.seconds * timing.generations as f64;
            if best.is_right && (is_faster || !timing.is_right) {
                best = timing;
            }
        }
        Ok(best)
    }

    fn time(&self, workload: &Workload, runner: Runner) -> Result<Timing> {
        let engine = match (runner, &self.gpu) {
            (Runner::Golly, _) => return golly::time(workload),
            (Runner::Textbook, Some(gpu)) => return textbook::time(gpu, workload),
            (Runner::Gpu, _) => Engine::Gpu,
            (Runner::Sparse, _) => Engine::Sparse,
            _ => Engine::Cpu,
        };
        let mut builder = workload.builder()?.engine(engine);
        (builder.settings.device, builder.settings.tiled.threads) = (self.gpu.clone(), self.threads(runner));
        let mut simulation = builder.build()?;
        simulation.advance(workload.generations)?;
        Ok(Timing {
            generations: workload.generations,
            seconds: simulation.stepping_time.as_secs_f64(),
            is_right: simulation.census()?.digest().to_string() == workload.digest,
            detail: simulation.stepper.as_gpu().map(|engine| engine.shape().to_string()),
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
        console::print(format_args!(
            "gigalife {version} on {system}\ncpu      {cpu}, {} cores, {simd}\nadapter  {}{warning}\ngolly    {}\n\n\
             Rates are cell updates a second. An effective rate counts cells that were skipped.",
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
