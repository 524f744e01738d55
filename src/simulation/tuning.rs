//! Chooses the kernel's shape. On a real GPU a few are timed once, and the winner is remembered.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use super::{Simulation, wait_for};
use crate::{
    Engine, Rect, Result, Topology,
    engine::gpu::{Shape, subgroup_size},
    gpu::{Gpu, Queue},
};

/// Below this many cells, a kernel that compiles quickly beats one that runs quickly.
const SMALL_GRID: u128 = 1 << 21;

/// How long each shape runs.
const TRIAL: Duration = Duration::from_millis(40);

pub fn shape_for(queue: &Arc<Queue>, grid: Rect) -> Result<Shape> {
    let (gpu, subgroup_size) = (&queue.gpu, wait_for(Some(queue), subgroup_size(queue))?);
    let is_software = gpu.adapter.is_software();
    if grid.area() < SMALL_GRID {
        return Ok(if is_software { Shape::small(subgroup_size).on_a_cpu() } else { Shape::small(subgroup_size) });
    }
    if is_software {
        return Ok(Shape::for_software(subgroup_size));
    }
    // Large tiles waste least, but a small grid has too few of them to fill a large card.
    let side = if grid.area() <= 1 << 26 { 4096 } else { 16384 };
    Ok(tuned(gpu, &Shape::for_hardware(subgroup_size), side, memory_file().as_deref()))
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

fn with_soup(gpu: &Arc<Gpu>, shape: Shape, topology: Topology) -> Result<Simulation> {
    let mut builder = Simulation::builder().topology(topology).soup(0.5, 1).engine(Engine::Gpu);
    builder.settings.device = Some(Arc::clone(gpu));
    builder.settings.gpu.shape = Some(shape);
    builder.build()
}

/// Generations a second: the best of the pieces, since the first are small and the clocks still rising.
fn rate(gpu: &Arc<Gpu>, shape: Shape, side: u64) -> Result<f64> {
    let mut simulation = with_soup(gpu, shape, Topology::torus(side, side)?)?;
    let (started, mut best, mut passes) = (Instant::now(), 0.0f64, 0);
    while started.elapsed() < TRIAL || passes < 2 {
        let piece = Instant::now();
        simulation.advance(96)?;
        best = best.max(96.0 / piece.elapsed().as_secs_f64());
        passes += 1;
    }
    Ok(best)
}

/// On a grid that is more than one tile each way.
fn is_exact(gpu: &Arc<Gpu>, shape: Shape) -> Result<bool> {
    let topology = Topology::torus(2 * u64::from(shape.tile_width()), u64::from(shape.tile_height()) + 37)?;
    Ok(with_soup(gpu, shape, topology)?.verify(shape.depth.into())?.difference().is_none())
}
