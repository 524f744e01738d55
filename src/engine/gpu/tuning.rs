//! Chooses the kernel's shape. On a real GPU a few are timed once, and the winner is remembered.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use super::{GpuEngine, Options, Shape};
use crate::{
    Rect, Result, Rule, Topology,
    cells::{Cells, Soup},
    engine::{HostEngine, reference::Reference},
    gpu::Gpu,
};

/// Below this many cells, a kernel that compiles quickly beats one that runs quickly.
const SMALL_GRID: u128 = 1 << 21;

/// How long each shape runs.
const TRIAL: Duration = Duration::from_millis(40);

pub fn shape_for(gpu: &Arc<Gpu>, grid: Rect) -> Shape {
    let subgroup_size = gpu.adapter.subgroup_sizes().map(|(_, greatest)| greatest);
    if grid.area() < SMALL_GRID {
        return Shape::small(subgroup_size);
    }
    if gpu.adapter.is_software() {
        return Shape::for_software(subgroup_size);
    }
    // Large tiles waste least, but a small grid has too few of them to fill a large card.
    let side = if grid.area() <= 1 << 26 { 4096 } else { 16384 };
    tuned(gpu, &Shape::for_hardware(subgroup_size), side, memory_file().as_deref())
}

fn memory_file() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("gigalife").join("kernels.tsv"))
}

/// The fastest of `candidates` on a torus of this side that also agrees with the reference.
pub fn tuned(gpu: &Arc<Gpu>, candidates: &[Shape], side: u64, file: Option<&Path>) -> Shape {
    let key = format!("{}\t{}\t{}\t{side}\t", env!("CARGO_PKG_VERSION"), gpu.adapter.name(), gpu.adapter.driver());
    let known = file.and_then(|file| fs::read_to_string(file).ok()).unwrap_or_default();
    let remembered = known.lines().rev().find_map(|line| line.strip_prefix(&key));
    if let Some(&shape) = candidates.iter().find(|shape| Some(shape.to_string().as_str()) == remembered) {
        return shape;
    }
    let mut timed: Vec<(f64, Shape)> =
        candidates.iter().filter_map(|&shape| Some((rate(gpu, shape, side).ok()?, shape))).collect();
    timed.sort_by(|a, b| b.0.total_cmp(&a.0));
    let Some((_, winner)) = timed.into_iter().find(|&(_, shape)| is_exact(gpu, shape).unwrap_or(false)) else {
        return Shape::small(None);
    };
    if let Some((file, folder)) = file.zip(file.and_then(Path::parent)) {
        // Failing to remember only means timing again next time.
        let _ = fs::create_dir_all(folder).and_then(|()| fs::write(file, format!("{known}{key}{winner}\n")));
    }
    winner
}

fn engine_with_soup(gpu: &Arc<Gpu>, shape: Shape, topology: Topology) -> Result<GpuEngine> {
    let options = Options { shape: Some(shape), ..Options::default() };
    let mut engine = GpuEngine::new(Arc::clone(gpu), Rule::life(), topology, true, options)?;
    engine.fill(topology.extent(), Soup::new(0.5, 1)?)?;
    Ok(engine)
}

/// Generations a second: the best of the pieces, since the first are small and the clocks still rising.
fn rate(gpu: &Arc<Gpu>, shape: Shape, side: u64) -> Result<f64> {
    let mut engine = engine_with_soup(gpu, shape, Topology::torus(side, side)?)?;
    let (started, mut best, mut passes) = (Instant::now(), 0.0f64, 0);
    while started.elapsed() < TRIAL || passes < 2 {
        let (piece, mut generations) = (Instant::now(), 0);
        while generations == 0 {
            generations = engine.advance_some(0, 96)?;
        }
        best = best.max(generations as f64 / piece.elapsed().as_secs_f64());
        passes += 1;
    }
    Ok(best)
}

/// On a grid that is more than one tile each way.
fn is_exact(gpu: &Arc<Gpu>, shape: Shape) -> Result<bool> {
    let topology = Topology::torus(2 * u64::from(shape.tile_width()), u64::from(shape.tile_height()) + 37)?;
    let mut engine = engine_with_soup(gpu, shape, topology)?;
    let mut reference = Reference::new(Rule::life(), topology)?;
    reference.write(&engine.read(topology.extent())?)?;
    let depth = u64::from(shape.depth);
    while engine.advance_some(0, depth)? == 0 {}
    (0..depth).try_for_each(|generation| reference.step(generation))?;
    Ok(engine.read(topology.extent())? == reference.read(topology.extent())?)
}
