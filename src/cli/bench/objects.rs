//! `gigalife bench --objects` times the soup search, and the census of a large torus.

use std::{sync::Arc, time::Instant};

use gigalife_core::{Result, Rule, memory, numbers::grouped};
use gigalife_cpu::Engine;
use gigalife_gpu::Gpu;
use gigalife_sim::{Search, Simulation, Symmetry, universe::Settings};
use serde_json::json;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::cli::{Ending, console};

const PREFIX: &str = "gigalife_a_";
const SOUPS: u64 = 100_000;

/// The search's result is checked against apgluxe, apgsearch's program, which finds `CHECKED_OBJECTS` objects in this
/// many soups.
const CHECKED_SOUPS: u64 = 2000;
const CHECKED_OBJECTS: u64 = 42_749;

const SIDE: u64 = 8192;
const FULL_SIDE: u64 = 32_768;

/// Times the soup search, and the census of a torus. The torus is first run until it settles, which is not timed and
/// uses a hardware GPU if there is one.
pub fn measure(gpu: Option<Arc<Gpu>>, cores: usize, is_full: bool, repeat: u32, as_json: bool) -> Result<Ending> {
    let mut is_right = true;
    for threads in [1].into_iter().chain((cores > 1).then_some(cores)) {
        is_right &= search(threads, repeat, as_json)?;
    }
    is_right &= census(gpu, if is_full { FULL_SIDE } else { SIDE }, cores, repeat, as_json)?;
    Ok(if is_right { Ending::Done } else { Ending::Different })
}

fn search(threads: usize, repeat: u32, as_json: bool) -> Result<bool> {
    let (mut seconds, mut is_right) = (f64::INFINITY, true);
    for _ in 0..repeat {
        let started = Instant::now();
        let mut search = Search::new(Rule::life(), Symmetry::default(), PREFIX)?.threads(threads);
        search.run(CHECKED_SOUPS)?;
        is_right &= search.objects().iter().map(|object| object.count).sum::<u64>() == CHECKED_OBJECTS;
        search.run(SOUPS)?;
        seconds = seconds.min(started.elapsed().as_secs_f64());
    }
    let rate = SOUPS as f64 / seconds;
    console::print(if as_json {
        let [seconds, rate] = [seconds, rate].map(|figure| is_right.then_some(figure));
        json!({ "workload": "search", "threads": threads, "soups": SOUPS, "seconds": seconds, "soups_per_second": rate, "correct": is_right })
            .to_string()
    } else {
        let figure = format!("{seconds:>7.2} s, {} soups a second", grouped(rate as u64));
        line(&format!("search of {} soups", grouped(SOUPS)), threads, is_right.then_some(figure))
    })?;
    Ok(is_right)
}

fn census(gpu: Option<Arc<Gpu>>, side: u64, threads: usize, repeat: u32, as_json: bool) -> Result<bool> {
    let card = gpu.filter(|gpu| !gpu.adapter.is_software());
    let engine = if card.is_some() { Engine::Gpu } else { Engine::Cpu };
    let settings = Settings { engine, device: card, ..Settings::default() };
    let mut torus = Simulation::builder().torus(side, side).soup(0.375, 1).with_settings(settings).build()?;
    let mut progress = console::Progress::new(0, None, "waiting for the ash to settle");
    let mut is_right = torus.settle(1_000_000, |generation| {
        progress.show(generation);
        true
    })?;
    drop(progress);

    let before = resident_bytes();
    let (mut seconds, mut objects, mut most) = (f64::INFINITY, 0, before);
    for _ in 0..repeat {
        let started = Instant::now();
        let census = torus.count_objects_while(|_| {
            most = most.max(resident_bytes());
            true
        })?;
        seconds = seconds.min(started.elapsed().as_secs_f64());
        let kinds = census.map(|census| census.objects).unwrap_or_default();
        objects = kinds.iter().map(|kind| kind.count).sum::<u64>();
        is_right &= kinds.iter().map(|kind| u128::from(kind.cells)).sum::<u128>() == torus.population()?;
    }
    let bytes = most - before;
    console::print(if as_json {
        let seconds = is_right.then_some(seconds);
        json!({ "workload": "census", "threads": threads, "side": side, "objects": objects, "seconds": seconds, "extra_bytes": bytes, "correct": is_right })
            .to_string()
    } else {
        let figure = format!("{seconds:>7.2} s, {} objects in {}", grouped(objects), memory::describe(bytes.into()));
        line(&format!("census of a settled {side}² torus"), threads, is_right.then_some(figure))
    })?;
    Ok(is_right)
}

fn line(work: &str, threads: usize, figure: Option<String>) -> String {
    let label = format!("{work}, {threads} thread{}", if threads == 1 { "" } else { "s" });
    format!("{label:<46}{}", figure.as_deref().unwrap_or("WRONG RESULT"))
}

fn resident_bytes() -> u64 {
    let (Ok(mut system), Ok(id)) = (System::new(), sysinfo::get_current_pid()) else { return 0 };
    let memory = ProcessRefreshKind::nothing().with_memory();
    let _ = system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, memory);
    system.process(id).map_or(0, sysinfo::Process::memory)
}
