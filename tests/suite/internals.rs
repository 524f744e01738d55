//! What these tests need to reach in the inner crates.

pub use gigalife::__HASHLIFE_WORKLOADS as HASHLIFE_WORKLOADS;
use gigalife_core::{Rect, Result, Rule, cells::Raster, rule::circuit::Circuit};
pub use gigalife_cpu::simd::Simd;
use gigalife_gpu::{Adapter, Gpu, Queue, block_on, engine::probe};
pub use gigalife_gpu::{
    Loss,
    engine::{Card, Fault, Gates, KernelConfig, Vendor},
};
use gigalife_sim::{
    Builder, Simulation, Verification,
    picture::Layers,
    universe::{race::Terms, tuning::Tuning},
};
pub use gigalife_sim::{
    picture::{Area, Camera, Colouring, Frame, Look, Observer, Pixels, Renderer, Shot, Style, Subject, Theme},
    sabotage::sabotage,
    universe::Stats,
};
pub use gigalife_view::viewer::{
    Action, Analysis, Form, Opening, PasteMode, Request, Row, Runner, Tool, Transform, Viewer, keys, panel::Panel,
};

/// Overrides of an engine's settings, which let a small grid reach rarely used code.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tweaks {
    pub on_gl: bool,
    pub shape: Option<KernelConfig>,
    pub longest_side: Option<u32>,
    pub most_workgroups: Option<u32>,
    pub slices_passes: bool,
    /// Gives the simulation a device that no other test shares, so that the test may break it.
    pub has_own_device: bool,
    pub fault: Option<(Fault, u64)>,
    pub simd: Option<Simd>,
    pub memory_limit: Option<u64>,
    /// Makes the `auto` engine switch engines at every chance.
    pub is_restless: bool,
}

/// Returns the device of the best adapter, or of the best GL adapter.
fn shared_device(on_gl: bool) -> Option<std::sync::Arc<Gpu>> {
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

pub fn tweaked(mut builder: Builder, tweaks: Tweaks) -> Builder {
    let Tweaks { on_gl, shape, longest_side, most_workgroups, slices_passes, has_own_device, fault, simd, .. } = tweaks;
    // A device is unusable after a fault, so it must not be shared with other tests.
    let own_device = || block_on(Gpu::on(Adapter::choose(block_on(Adapter::all()), None).ok()?)).ok();
    builder.settings.device = if fault.is_some() || has_own_device { own_device() } else { shared_device(on_gl) };
    builder.settings.gpu =
        gigalife_gpu::engine::Options { slab: None, shape, longest_side, most_workgroups, slices_passes, fault };
    builder.settings.tiled.simd = simd;
    builder.settings.tiled.memory_limit = tweaks.memory_limit.or(builder.settings.tiled.memory_limit);
    if tweaks.is_restless {
        builder.settings.race_terms = Terms::RIGGED;
    }
    builder
}

pub fn builtin_names() -> Vec<&'static str> {
    gigalife_sim::pattern::builtin::BUILTINS.iter().map(|builtin| builtin.name).collect()
}

pub fn colour_of_cell(alive: bool) -> [u8; 3] {
    gigalife_core::ink::plain(false)[usize::from(alive)]
}

/// Lets `after` submissions through, and then drops the next one silently, as a faulty driver would.
pub fn lose_submission(simulation: &Simulation, loss: Loss, after: u32) {
    simulation.queue().inspect(|queue| queue.lose(loss, after));
}

pub fn share_a_device(first: &Simulation, second: &Simulation) -> bool {
    first.queue().zip(second.queue()).is_some_and(|(first, second)| std::sync::Arc::ptr_eq(&first.gpu, &second.gpu))
}

pub fn frame_of(layers: &Layers, camera: &Camera, style: Style) -> Frame {
    Frame::of(layers, camera, style)
}

pub fn stats(simulation: &Simulation) -> Stats {
    simulation.stats()
}

pub fn seams(simulation: &Simulation) -> Vec<i64> {
    simulation.seams().to_vec()
}

pub fn shape(simulation: &Simulation) -> Option<KernelConfig> {
    simulation.shape()
}

/// Tunes the step kernel on a 512×512 torus, and caches the winner in `file`.
pub fn tuned(candidates: &[KernelConfig], file: &std::path::Path, on_wait: fn(&str)) -> Option<KernelConfig> {
    let tuning = Tuning { gpu: &shared_device(false)?, candidates, side: 512, on_wait: Some(on_wait) };
    tuning.winner(Some(file)).ok()?
}

pub fn compile_on_gl(source: &str) -> Result<()> {
    let gpu = shared_device(true).ok_or_else(|| gigalife_core::Error::invalid("there is no GL adapter"))?;
    let compiled = gpu.allocate("a kernel", |device| {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &gpu.shader("a kernel", source),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    });
    compiled.map(drop)
}

pub fn alternates(rule: &Rule) -> bool {
    rule.alternates()
}

pub fn gate_count(rule: &Rule) -> Result<usize> {
    Circuit::compile(rule).map(|circuit| circuit.gates.len())
}

pub fn rule_from_file(name: &str, text: &str) -> Result<Rule> {
    Rule::from_rule_file(name, text, None)
}

/// Does one short slice of stepping, which may leave a pass unfinished, and returns the generations completed.
pub fn advance_some(simulation: &mut Simulation, limit: u64) -> Result<u64> {
    let (start, mut is_first) = (simulation.generation(), true);
    simulation.advance_while(limit, |_| std::mem::take(&mut is_first))?;
    Ok(simulation.generation() - start)
}

/// Advances, and returns the generation and the population at each multiple of `every`.
pub fn populations(simulation: &mut Simulation, generations: u64, every: u64) -> Result<Vec<(u64, u64)>> {
    let mut counts = Vec::new();
    simulation.advance_counting(generations, Some(every), Default::default(), &mut |_| true, &mut |count| {
        counts.push((count.generation, count.population as u64));
        Ok(())
    })?;
    Ok(counts)
}

/// Returns the numbers of live cells and of changed cells in each block of 2^`level` cells a side.
pub fn counts(simulation: &Simulation, level: u32, blocks: Rect) -> Result<(Vec<u32>, Vec<u32>)> {
    let mut raster = Raster::new(simulation.topology().origin(), level, blocks, true);
    simulation.count_into(&mut raster)?;
    Ok((raster.live, raster.changed.unwrap_or_default()))
}

/// Returns the summed colour of the cells in each block, given a linear colour for each state.
pub fn tints(simulation: &Simulation, level: u32, blocks: Rect, lights: Vec<[f32; 3]>) -> Result<Vec<[f32; 3]>> {
    let mut raster = Raster::new(simulation.topology().origin(), level, blocks, false);
    raster.tints = Some(gigalife_core::cells::Tints { lights, sums: vec![[0.0; 3]; raster.live.len()] });
    simulation.count_into(&mut raster)?;
    Ok(raster.tints.map(|tints| tints.sums).unwrap_or_default())
}

pub fn range(rule: &Rule) -> i64 {
    rule.range()
}

pub fn fill(simulation: &mut Simulation, density: f64, seed: u64) -> Result<()> {
    simulation.fill(gigalife_core::cells::Soup::new(density, seed)?)
}

/// Gives one simulation the cells of another, by way of a snapshot.
pub fn restore_from(simulation: &mut Simulation, other: &Simulation) -> Result<()> {
    simulation.restore(&other.snapshot()?, other.generation())
}

/// Verifies by sampling windows, as is done for a grid that is too large to check whole.
pub fn verify_by_sampling(simulation: &mut Simulation, generations: u64) -> Result<Verification> {
    simulation.verify_whole_up_to(generations, 0, &mut |_| true)
}

/// Returns the cycle's period and first generation, if the universe repeats by generation `cap` and both are known.
pub fn find_cycle(simulation: &mut Simulation, cap: u64) -> Result<Option<(u64, u64)>> {
    let cycle = simulation.advance_until_stable(cap - simulation.generation(), |_| true)?;
    Ok(cycle.and_then(|cycle| Some((cycle.period, cycle.stable_from?))))
}
