//! Engines under test, their settings, and their comparison with the reference engine.

use gigalife_core::{Rect, Result, Rule, Topology, cells::Raster};
use gigalife_cpu::simd::Simd;
use gigalife_gpu::{
    Adapter, Gpu, Loss, Queue, block_on,
    engine::{Fault, Gates, KernelConfig, probe},
};
use gigalife_sim::{Builder, Engine, Pattern, Simulation, Verification, universe::AutoThresholds};

use crate::{
    Need,
    cells::{CellSet, set},
    sandbox::Sandbox,
};

pub fn live(universe: &gigalife_sim::Universe) -> CellSet {
    set(gigalife_sim::block_on(universe.live_cells()).unwrap())
}

/// Lists the x, y and state of each cell that is not in state 0, row by row.
pub fn states_of(pattern: &Pattern) -> Vec<(i64, i64, u8)> {
    let mut cells: Vec<_> = pattern.states().map(|(cell, state)| (cell.x, cell.y, state)).collect();
    cells.sort_unstable_by_key(|&(x, y, _)| (y, x));
    cells
}

pub fn builtin(name: &str) -> Builder {
    Simulation::builder().pattern(Pattern::builtin(name).unwrap())
}

/// An engine and its settings, on which the shared tests are run. Each must give the same cells as the reference
/// engine.
#[derive(Clone)]
pub struct Subject {
    pub name: String,
    pub engine: Engine,
    pub tweaks: Tweaks,
    pub skips: bool,
    pub needs: &'static [Need],
}

impl Subject {
    pub fn build(&self, builder: Builder) -> Simulation {
        with_tweaks(builder.engine(self.engine).skip_settled(self.skips), self.tweaks).build().unwrap()
    }
}

pub fn subjects() -> Vec<Subject> {
    let subject =
        |name: &str, engine, tweaks, skips, needs| Subject { name: name.into(), engine, tweaks, skips, needs };
    let lanes = subgroup_size().unwrap_or(8);
    // The `tiny` settings limit the size of textures, so that even a small grid is split over several, as a huge grid
    // would be. A row of over 8192 cells then also wraps onto several rows of its texture.
    let config = KernelConfig::new(2, (32 / lanes).max(2), lanes, 6, subgroup_size().is_some());
    let tiny = Tweaks {
        kernel_config: Some(config),
        longest_side: Some((2 * lanes * config.rows).max(64)),
        most_workgroups: Some(3),
        ..Tweaks::default()
    };
    let deep = Tweaks { kernel_config: Some(KernelConfig::new(1, 5, 16, 24, false)), ..Tweaks::default() };
    // `fused` and `unshuffled` are the kinds of shader that NVIDIA cards get, with and without subgroup shuffles. Each
    // thread holds only a few rows of cells here, so that the shaders compile quickly.
    let fused = KernelConfig {
        gates: Gates::ThreeInput,
        passes_sums: true,
        ..KernelConfig::new(1, (48 / lanes).max(2), lanes, 12, config.shuffles)
    };
    let unshuffled = KernelConfig { gates: Gates::ThreeInput, ..KernelConfig::new(2, 3, 32, 12, false) };
    let configured = |config| Tweaks { kernel_config: Some(config), ..Tweaks::default() };
    let mut subjects = vec![
        subject("gpu", Engine::Gpu, Tweaks::default(), true, &[Need::Gpu][..]),
        subject("gpu_tiny_bands", Engine::Gpu, tiny, true, &[Need::Gpu]),
        subject("gpu_sums_by_shuffles", Engine::Gpu, configured(fused), true, &[Need::Gpu]),
        subject(
            "gpu_rows_by_memory_in_slices",
            Engine::Gpu,
            Tweaks { slices_passes: true, ..configured(unshuffled) },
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

pub fn soup(topology: Topology, rule: Rule, seed: u64) -> impl Fn() -> Builder {
    move || Simulation::builder().topology(topology).rule(rule).soup([0.5, 0.37][seed as usize % 2], seed)
}

pub fn tweaked(engine: Engine, tweaks: Tweaks) -> Subject {
    Subject { name: String::new(), engine, tweaks, skips: true, needs: &[] }
}

/// Overrides of an engine's settings, which let a small grid reach rarely used code.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tweaks {
    pub on_gl: bool,
    pub kernel_config: Option<KernelConfig>,
    pub longest_side: Option<u32>,
    pub most_workgroups: Option<u32>,
    pub slices_passes: bool,
    pub regrids_every_pass: bool,
    /// Gives the simulation a device that no other test shares, so that the test may break it.
    pub has_own_device: bool,
    pub fault: Option<(Fault, u64)>,
    pub simd: Option<Simd>,
    pub memory_limit: Option<u64>,
    /// Makes the `auto` engine switch engines at every chance.
    pub is_restless: bool,
    /// A made-up time per generation for each engine, which `auto` uses in place of a clock when it compares engines.
    pub generation_cost: Option<fn(Engine) -> std::time::Duration>,
}

/// Returns the GPU device that the tests share, or `None` if there is no adapter. `on_gl` asks for an OpenGL one.
pub fn shared_device(on_gl: bool) -> Option<std::sync::Arc<Gpu>> {
    block_on(Gpu::shared(on_gl.then_some("on Gl"))).ok()
}

pub fn has_adapter(on_gl: bool) -> bool {
    shared_device(on_gl).is_some()
}

pub fn is_on_vulkan() -> bool {
    shared_device(false).is_some_and(|gpu| gpu.adapter.info.backend == wgpu::Backend::Vulkan)
}

pub fn subgroup_size() -> Option<u32> {
    let queue = Queue::new(shared_device(false)?).ok()?;
    block_on(probe(&queue)).ok()?.subgroup_size
}

pub fn with_tweaks(builder: Builder, tweaks: Tweaks) -> Builder {
    let Tweaks {
        on_gl, kernel_config, longest_side, most_workgroups, slices_passes, has_own_device, fault, simd, ..
    } = tweaks;
    // A device is unusable after an injected fault, so a test that injects one gets a device of its own.
    let own_device = || block_on(Gpu::open(Adapter::choose(block_on(Adapter::all()), None).ok()?)).ok();
    let mut settings = builder.settings().clone();
    settings.device = if fault.is_some() || has_own_device { own_device() } else { shared_device(on_gl) };
    settings.gpu = gigalife_gpu::engine::Options {
        slab: None,
        kernel_config,
        longest_side,
        most_workgroups,
        slices_passes,
        regrids_every_pass: tweaks.regrids_every_pass,
        fault,
    };
    settings.tiled.simd = simd;
    settings.tiled.memory_limit = tweaks.memory_limit.or(settings.tiled.memory_limit);
    settings.auto_thresholds.generation_cost = tweaks.generation_cost;
    if tweaks.is_restless {
        settings.auto_thresholds = AutoThresholds::RIGGED;
    }
    builder.with_settings(settings)
}

/// Lets `after` submissions to the GPU through, and then drops the next one silently, as a faulty driver would.
pub fn lose_submission(simulation: &Simulation, loss: Loss, after: u32) {
    simulation.queue().inspect(|queue| queue.lose(loss, after));
}

/// Advances, and returns the generation and the population at each multiple of `every`.
pub fn populations_by_generation(simulation: &mut Simulation, generations: u64, every: u64) -> Result<Vec<(u64, u64)>> {
    let mut counts = Vec::new();
    simulation.advance_counting(generations, Some(every), Default::default(), &mut |_| true, &mut |count| {
        counts.push((count.generation, count.population as u64));
        Ok(())
    })?;
    Ok(counts)
}

/// Divides the universe into squares of 2^`level` cells a side. For each square in `blocks`, returns how many cells are
/// alive, and how many changed in the last step.
pub fn block_counts(simulation: &Simulation, level: u32, blocks: Rect) -> Result<(Vec<u32>, Vec<u32>)> {
    let mut raster = Raster::new(simulation.topology().origin(), level, blocks, true);
    simulation.count_into(&mut raster)?;
    Ok((raster.live, raster.changed.unwrap_or_default()))
}

/// Divides the universe into squares of 2^`level` cells a side, and returns the sum of the cells' colours for each
/// square in `blocks`. `lights` has the linear RGB colour of each state.
pub fn block_colours(
    simulation: &Simulation,
    level: u32,
    blocks: Rect,
    lights: Vec<[f32; 3]>,
) -> Result<Vec<[f32; 3]>> {
    let mut raster = Raster::new(simulation.topology().origin(), level, blocks, false);
    raster.tints = Some(gigalife_core::cells::Tints { lights, sums: vec![[0.0; 3]; raster.live.len()] });
    simulation.count_into(&mut raster)?;
    Ok(raster.tints.map(|tints| tints.sums).unwrap_or_default())
}

pub fn fill_with_soup(simulation: &mut Simulation, density: f64, seed: u64) -> Result<()> {
    simulation.fill(gigalife_core::cells::Soup::new(density, seed)?)
}

/// Gives one simulation the cells of another, by way of a snapshot.
pub fn restore_from(simulation: &mut Simulation, other: &Simulation) -> Result<()> {
    simulation.restore(&other.snapshot()?, other.generation())
}

/// Compares the engine with the reference engine in sample regions only, as `verify` does when a grid is too large to
/// check whole.
pub fn verify_by_sampling(simulation: &mut Simulation, generations: u64) -> Result<Verification> {
    gigalife_sim::block_on(gigalife_sim::analysis::verify::verify(simulation, generations, 0, &mut |_| true))
}

/// Returns the cycle's period and first generation, if the universe repeats by generation `cap` and both are known.
pub fn find_cycle(simulation: &mut Simulation, cap: u64) -> Result<Option<(u64, u64)>> {
    let cycle = simulation.advance_until_stable(cap - simulation.generation(), |_| true)?;
    Ok(cycle.and_then(|cycle| Some((cycle.period, cycle.stable_from?))))
}

pub fn load(sandbox: &Sandbox, name: &str, engine: Engine) -> Simulation {
    Simulation::builder().file(sandbox.path(name)).engine(engine).build().unwrap()
}
