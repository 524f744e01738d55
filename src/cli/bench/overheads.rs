//! `gigalife bench --overheads` counts the work around the step kernel that would hold a fast card back.
//!
//! A software adapter can stand in for a real card here if the machine is idle. On a busy machine, a pass over the grid
//! takes so long that it is split into several dispatches, which spoils the counts.

use std::{sync::Arc, time::Duration};

use gigalife_core::{Error, Result};
use gigalife_cpu::Engine;
use gigalife_gpu::Gpu;
use gigalife_sim::{Simulation, universe::Settings};
use serde_json::{Value, json};

use super::{Arguments, process};
use crate::cli::{Ending, console};

/// A rule under which a soup never settles.
const RESTLESS: &str = "B34/S34";

/// A figure, or `None` if the run that gave it ended on the wrong cells.
type Figure = Result<Option<f64>>;

/// What a soup on a square torus took, with skipping.
struct Cost {
    passes: f64,
    stepping_dispatches: u64,
    /// The dispatches from loading to the result, as `run --stats` counts them.
    all_dispatches: u64,
    /// The CPU time that this thread spent in stepping.
    thread_time: Duration,
}

pub fn measure(gpu: &Arc<Gpu>, arguments: &Arguments) -> Result<Ending> {
    let per_pass = || Ok(soup(gpu, "B3/S23", 4096, 1024)?.map(|cost| cost.stepping_dispatches as f64 / cost.passes));
    let small = || Ok(soup(gpu, RESTLESS, 96, 24_000)?.map(|cost| cost.all_dispatches as f64));
    // A side of 257 is the smallest that no single workgroup can hold. Its dispatches are the shortest, so the host has
    // the least time to record each.
    let host = || Ok(soup(gpu, RESTLESS, 257, 60_000)?.map(|cost| 1e6 * cost.thread_time.as_secs_f64() / cost.passes));
    let rows: [(&str, &str, &dyn Fn() -> Figure); 4] = [
        ("dispatches-a-pass", "dispatches for a pass of a fresh 4096² soup", &per_pass),
        ("dispatches-small", "dispatches for a busy 96² torus to 24,000", &small),
        ("waits", "waits for 2,000 reports by --json", &|| waits(arguments)),
        ("host-microseconds", "µs of the recording thread's CPU time for a pass", &host),
    ];
    let mut ending = Ending::Done;
    for (name, description, figure) in rows.into_iter().take(if thread_time().is_some() { 4 } else { 3 }) {
        let figures = (0..arguments.repeat).map(|_| figure()).collect::<Result<Option<Vec<f64>>>>()?;
        let best = figures.and_then(|figures| figures.into_iter().reduce(f64::min));
        ending = if best.is_some() { ending } else { Ending::Different };
        console::print(if arguments.json {
            json!({ "workload": name, "value": best, "correct": best.is_some() }).to_string()
        } else {
            let shown = best.map_or("WRONG RESULT".into(), |best| ((100.0 * best).round() / 100.0).to_string());
            format!("{description:<50}{shown:>8}")
        })?;
    }
    Ok(ending)
}

/// Runs a soup on the GPU, and returns `None` if the cpu engine ends on other cells.
fn soup(gpu: &Arc<Gpu>, rule: &str, side: u64, generations: u64) -> Result<Option<Cost>> {
    let start = |engine| {
        let settings = Settings { engine, device: Some(Arc::clone(gpu)), ..Settings::default() };
        Simulation::builder().with_settings(settings).rule(rule.parse()?).torus(side, side).soup(0.5, 1).build()
    };
    let (mut card, mut cpu) = (start(Engine::Gpu)?, start(Engine::Cpu)?);
    let depth = card.kernel_config().map_or(1, |config| config.depth);
    let (dispatches, time) = (card.stats().dispatches, thread_time());
    card.advance(generations)?;
    let thread_time = thread_time().unwrap_or_default() - time.unwrap_or_default();
    let stepping_dispatches = card.stats().dispatches - dispatches;
    cpu.advance(generations)?;
    let is_right = card.summary()? == cpu.summary()?;
    let (passes, all_dispatches) = (generations.div_ceil(depth.into()) as f64, card.stats().dispatches);
    Ok(is_right.then_some(Cost { passes, stepping_dispatches, all_dispatches, thread_time }))
}

fn waits(arguments: &Arguments) -> Figure {
    let reports = |engine: Engine| {
        let mut options = Vec::from_iter("--size 1024 -g 2000 --every 1 --stats".split(' ').map(Into::into));
        options.extend(arguments.adapter.iter().map(|adapter| format!("--adapter={adapter}").into()));
        let run = process::run(&options, engine, Duration::MAX)?;
        run.map(|run| run.reports).ok_or_else(|| Error::device(format!("a run on the {engine} engine failed")))
    };
    let (found, expected) = (reports(Engine::Gpu)?, reports(Engine::Cpu)?);
    let of_cells = |report: &Value| ["generation", "population", "bounds", "digest"].map(|name| report[name].clone());
    let is_right = found.iter().map(of_cells).eq(expected.iter().map(of_cells));
    Ok(found.last().and_then(|last| last["stats"]["waits"].as_f64()).filter(|_| is_right))
}

/// The CPU time of the calling thread. Windows counts that only in ticks of 16 ms, so there the row is left out.
fn thread_time() -> Option<Duration> {
    #[cfg(unix)]
    return rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().ok();
    #[cfg(not(unix))]
    None
}
