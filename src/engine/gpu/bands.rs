//! A grid's storage: horizontal bands, each a ping-pong pair of textures.

use std::{ops::Range, sync::Arc, time::Instant};

use super::{
    Shape,
    job::{Batch, INVOCATIONS, JOB_STRIDE, JOBS_PER_SUBMISSION, Job, MOST_WORKGROUPS, Program, Workgroups},
};
use crate::{
    Error, Rect, Result,
    gpu::{self, Gpu, UINT_TEXTURE, wgsl::Source},
    memory,
    pace::Pace,
};

pub const TEXEL_BYTES: u32 = 16;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;

/// No limit says how large a texture may be. Direct3D promises a quarter of the card's memory, and
/// software drivers stop at 1 or 2 GiB.
const TEXTURE_BYTES: u32 = 256 << 20;

/// More than any card has. Where an adapter does not report its memory, other sizes are found by trying.
const LARGEST_CARD: u128 = 1 << 39;

/// Drivers limit the number of allocations, often to 4096.
const MOST_BANDS: u32 = 2000;

pub struct Band {
    /// With the fields for the grid and this band filled in.
    pub job: Job,
    pub textures: [wgpu::Texture; 2],
    /// By the side that is current: that one to read and the other to write.
    pub writing: [wgpu::BindGroup; 2],
    /// By the side that is current: both to read.
    pub reading: [wgpu::BindGroup; 2],
}

impl Band {
    pub fn rows(&self) -> Range<u32> {
        self.job.top..self.job.top + self.job.rows
    }

    /// `row` counts from the top of the halo.
    pub fn at(&self, side: usize, column: u32, row: u32) -> wgpu::TexelCopyTextureInfo<'_> {
        let (x, fold) = (column % (1 << self.job.fold_shift), column >> self.job.fold_shift);
        wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x, y: row * self.job.folds + fold, z: 0 },
            ..self.textures[side].as_image_copy()
        }
    }
}

pub struct Bands {
    pub gpu: Arc<Gpu>,
    pub grid: Rect,
    pub list: Vec<Band>,
    /// Which texture of each pair holds the current generation.
    pub side: usize,
    pub writing_layout: wgpu::BindGroupLayout,
    pub reading_layout: wgpu::BindGroupLayout,
    jobs: wgpu::Buffer,
}

/// The layout of a band's cells, with which every kernel's source starts.
pub fn base_source(folded: bool) -> Source {
    Source::default().flag("FOLDED", folded).code(include_str!("../../../shaders/band.wgsl"))
}

const JOB_BINDING: wgpu::BindingType = wgpu::BindingType::Buffer {
    ty: wgpu::BufferBindingType::Uniform,
    has_dynamic_offset: true,
    min_binding_size: None,
};

/// Cuts a grid into bands of whole tiles. If there are several, the grid is taller than one band and
/// its halos, so no band's halo holds its own rows, which would need a texture copied to itself.
fn divide(grid: Rect, shape: &Shape, longest_side: u32) -> Result<Vec<Job>> {
    let (width, height) = (grid.width() as u32, grid.height() as u32);
    let (columns, fold_shift) = (width.div_ceil(128), longest_side.ilog2());
    let folds = columns.div_ceil(1 << fold_shift);
    let (tiles_across, tiles_down) = (width.div_ceil(shape.tile_width()), height.div_ceil(shape.tile_height()));
    let whole =
        Job { width, height, columns, folds, fold_shift, rows: height, tiles_across, tiles_down, ..Job::default() };
    let (rows_by_side, rows_by_bytes) = (longest_side / folds, TEXTURE_BYTES / TEXEL_BYTES / columns);
    let least = shape.tile_height() + 2 * shape.depth;
    let most = rows_by_side.min(rows_by_bytes.max(least));
    if height <= most {
        return Ok(vec![whole]);
    }
    let rows = most.saturating_sub(2 * shape.depth) / shape.tile_height() * shape.tile_height();
    if rows == 0 || height.div_ceil(rows) > MOST_BANDS {
        return Err(Error::limit(format!(
            "a {width}x{height} grid is too lopsided for this adapter's textures; the cpu engine takes it"
        )));
    }
    Ok((0..height)
        .step_by(rows as usize)
        .map(|top| Job { top, rows: rows.min(height - top), halo: shape.depth, ..whole })
        .collect())
}

fn texture_size(job: &Job) -> [u32; 2] {
    [job.columns.min(1 << job.fold_shift), (job.rows + 2 * job.halo) * job.folds]
}

/// Refuses a grid that is known not to fit, before anything is compiled or allocated.
pub fn require_memory(gpu: &Gpu, grid: Rect) -> Result<()> {
    let bytes = 2 * u128::from(grid.width().div_ceil(128) * u64::from(TEXEL_BYTES)) * u128::from(grid.height());
    let what = format!("a {}x{} grid", grid.width(), grid.height());
    if gpu.adapter.uses_host_memory() {
        // Halos, tile lists and transfers come on top.
        return memory::require(bytes + bytes / 50, &what);
    }
    let (most, owner) = match gpu.adapter.memory() {
        Some(memory) => (memory.into(), gpu.adapter.name()),
        None => (LARGEST_CARD, "no GPU".into()),
    };
    if bytes > most {
        let (needed, most) = (memory::describe(bytes), memory::describe(most));
        return Err(Error::limit(format!("{what} needs {needed} of memory, and {owner} has {most}")));
    }
    Ok(())
}

impl Bands {
    pub fn new(gpu: Arc<Gpu>, grid: Rect, shape: &Shape, longest_side: Option<u32>) -> Result<Self> {
        let divided = divide(grid, shape, longest_side.unwrap_or(gpu.device.limits().max_texture_dimension_2d))?;
        let jobs = gpu.buffer("the jobs", (JOBS_PER_SUBMISSION * JOB_STRIDE) as u64, wgpu::BufferUsages::UNIFORM)?;
        let writing_layout =
            gpu.layout(wgpu::ShaderStages::COMPUTE, &[JOB_BINDING, UINT_TEXTURE, gpu::storage_texture(FORMAT)]);
        let reading_layout = gpu.layout(wgpu::ShaderStages::COMPUTE, &[JOB_BINDING, UINT_TEXTURE, UINT_TEXTURE]);
        let bytes: u128 = divided
            .iter()
            .map(|job| texture_size(job).map(u128::from).iter().product::<u128>() * 2 * u128::from(TEXEL_BYTES))
            .sum();
        let what = format!("a {}x{} grid, which needs {}", grid.width(), grid.height(), memory::describe(bytes));
        let band = |job: Job| {
            let usage = wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC;
            let textures = gpu
                .allocate(&what, |device| [(); 2].map(|()| gpu::texture(device, texture_size(&job), FORMAT, usage)))?;
            let views = textures.each_ref().map(|texture| texture.create_view(&Default::default()));
            let bind = |layout: &wgpu::BindGroupLayout| {
                [0, 1].map(|side| {
                    let job = wgpu::BufferBinding {
                        buffer: &jobs,
                        offset: 0,
                        size: wgpu::BufferSize::new(size_of::<Job>() as u64),
                    };
                    let [current, other] =
                        [side, 1 - side].map(|side| wgpu::BindingResource::TextureView(&views[side]));
                    gpu.bind(layout, [wgpu::BindingResource::Buffer(job), current, other])
                })
            };
            Ok(Band { job, writing: bind(&writing_layout), reading: bind(&reading_layout), textures })
        };
        let list = divided.into_iter().map(band).collect::<Result<_>>()?;
        Ok(Self { gpu, grid, list, side: 0, writing_layout, reading_layout, jobs })
    }

    pub fn source(&self) -> Source {
        base_source(self.list[0].job.folds > 1)
    }

    pub fn batch(&self) -> Batch<'_> {
        Batch::new(&self.gpu, &self.jobs)
    }

    /// Runs `job.count` invocations in paced pieces.
    pub fn sweep(&self, program: &Program, band: &wgpu::BindGroup, job: Job, pace: &mut Pace) -> Result<()> {
        let mut first = 0;
        while first < job.count {
            let count = (pace.units().min((MOST_WORKGROUPS * INVOCATIONS).into()) as u32).min(job.count - first);
            let (started, mut batch) = (Instant::now(), self.batch());
            batch.dispatch(program, band, Job { first, count, ..job }, Workgroups::Covering)?;
            batch.run()?;
            pace.record(count.into(), started.elapsed());
            first += count;
        }
        Ok(())
    }

    pub fn owner_of(&self, y: u32) -> &Band {
        &self.list[(y / self.list[0].job.rows) as usize]
    }

    /// Copies into each band's halo the rows that lie there on a torus.
    pub fn refresh_halos(&self, batch: &mut Batch, side: usize) {
        for band in self.list.iter().filter(|band| band.job.halo > 0) {
            let Job { height, top, rows, halo, folds, .. } = band.job;
            for mut halo_rows in [0..halo, halo + rows..2 * halo + rows] {
                while !halo_rows.is_empty() {
                    let y = (top + halo_rows.start + height - halo) % height;
                    let owner = self.owner_of(y);
                    let count = (owner.rows().end - y).min(halo_rows.end - halo_rows.start);
                    let size = wgpu::Extent3d { height: count * folds, ..band.textures[side].size() };
                    batch.encoder().copy_texture_to_texture(
                        owner.at(side, 0, y - owner.job.top + halo),
                        band.at(side, 0, halo_rows.start),
                        size,
                    );
                    halo_rows.start += count;
                }
            }
        }
    }
}
