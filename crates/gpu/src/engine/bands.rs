//! Stores a grid as horizontal strips, called bands. Each is a ping-pong pair of `rgba32uint` textures with 128 cells
//! to a texel.
//!
//! A grid too tall or too large for one texture is cut into several bands. Each then has halo rows, which are copied
//! from its neighbours before each batch of generations. A row too long for a texture is folded onto several of its
//! lines. `shaders/band.wgsl` has the layout.

use std::{ops::Range, sync::Arc};

use gigalife_core::{Error, Rect, Result, memory};

use super::{
    KernelConfig, Options,
    jobs::{BandInfo, FLAG_BITS, INVOCATIONS},
};
use crate::{Batch, Gpu, Queue, UINT_TEXTURE, wgsl::Source};

pub const TEXEL_BYTES: u32 = 16;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;

/// The size of the largest texture made. wgpu has no limit for this, but Direct3D promises only a quarter of the card's
/// memory, and software drivers stop at 1 or 2 GiB.
const TEXTURE_BYTES: u32 = 256 << 20;

/// More bytes than any card has. If an adapter does not report its memory, any smaller grid is simply tried.
const LARGEST_CARD: u128 = 1 << 39;

/// The most bands (horizontal strips) that a grid is cut into. Each takes two textures, and many drivers allow only
/// 4096 allocations.
const MOST_BANDS: u32 = 2000;

pub struct Band {
    pub info: BandInfo,
    pub planes: u32,
    pub textures: [wgpu::Texture; 2],
    /// Bind group `i` reads texture `i` of the pair, and writes the other texture.
    pub writing: [wgpu::BindGroup; 2],
    /// Bind group `i` is for kernels that only read. It has texture `i` of the pair as the current generation, and the
    /// other texture as the previous one.
    pub reading: [wgpu::BindGroup; 2],
}

impl Band {
    pub fn rows(&self) -> Range<u32> {
        self.info.top..self.info.top + self.info.rows
    }

    /// Locates a texel in texture `side` of the pair, for a copy command. If states have several bits, it is the texel
    /// of their lowest bits. Row 0 is the first of the halo rows that are copied from the strip of the grid above.
    pub fn at(&self, side: usize, column: u32, row: u32) -> wgpu::TexelCopyTextureInfo<'_> {
        let (x, fold) = (column % (1 << self.info.fold_shift), column >> self.info.fold_shift);
        wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x, y: (row * self.info.folds + fold) * self.planes, z: 0 },
            ..self.textures[side].as_image_copy()
        }
    }
}

pub struct Bands {
    pub queue: Arc<Queue>,
    /// The rectangle of cells that is stored in these textures.
    pub grid: Rect,
    /// The whole grid, if this process is an MPI rank that stores only some of its rows. The host then supplies the
    /// halo rows that belong to other ranks.
    pub whole: Option<Rect>,
    /// The number of bits in a cell's state.
    pub planes: u32,
    pub list: Vec<Band>,
    /// Which texture of each pair holds the current generation.
    pub side: usize,
    pub writing_layout: wgpu::BindGroupLayout,
    pub reading_layout: wgpu::BindGroupLayout,
    /// A summary of each tile: its population, and flags for what changed in it. The buffer has a word for each tile in
    /// each of the two cell textures, and then a word for each row of tiles. See `shaders/tile_summary.wgsl`.
    pub summaries: wgpu::Buffer,
}

/// The WGSL that every kernel starts with, which defines how cells are laid out in the textures.
pub fn base_source(folded: bool, planes: u32) -> Source {
    Source::default()
        .number("INVOCATIONS", INVOCATIONS)
        .number("FLAG_BITS", FLAG_BITS)
        .number("PLANES", planes)
        .flag("FOLDED", folded)
        .code(include_str!("../../../../shaders/band.wgsl"))
}

const INFO_BINDING: wgpu::BindingType = wgpu::BindingType::Buffer {
    ty: wgpu::BufferBindingType::Uniform,
    has_dynamic_offset: false,
    min_binding_size: None,
};

/// Cuts a grid into bands: horizontal strips of whole tiles, each of which fits a texture. A grid is cut only if it is
/// taller than one band plus its halo rows. So a band's halo is never filled from that same band, which would need a
/// texture to be copied to itself.
fn divide(
    grid: Rect,
    around: Option<Rect>,
    config: &KernelConfig,
    planes: u32,
    [widest, tallest]: [u32; 2],
) -> Result<Vec<BandInfo>> {
    let (width, height) = (grid.width() as u32, grid.height() as u32);
    let (columns, fold_shift) = (width.div_ceil(128), widest.ilog2());
    let folds = columns.div_ceil(1 << fold_shift);
    let (tiles_across, tiles_down) = (width.div_ceil(config.tile_width()), height.div_ceil(config.tile_height()));
    let whole = BandInfo {
        width,
        height,
        columns,
        folds,
        fold_shift,
        rows: height,
        tiles_across,
        tiles_down,
        tile_columns: config.texels,
        tile_rows: config.tile_height(),
        top: 0,
        halo: 0,
        rows_above: around.map_or(0, |whole| grid.top - whole.top) as u32,
        whole_height: around.unwrap_or(grid).height() as u32,
    };
    let (rows_by_side, rows_by_bytes) = (tallest / planes / folds, TEXTURE_BYTES / TEXEL_BYTES / planes / columns);
    let least = config.tile_height() + 2 * config.margin();
    let most = rows_by_side.min(rows_by_bytes.max(least));
    if height <= most && around.is_none() {
        return Ok(vec![whole]);
    }
    let rows = most.saturating_sub(2 * config.margin()) / config.tile_height() * config.tile_height();
    if rows == 0 || height.div_ceil(rows) > MOST_BANDS {
        return Err(Error::limit(format!(
            "a {width}x{height} grid is too lopsided for this adapter's textures; the CPU's engines take it"
        )));
    }
    Ok((0..height)
        .step_by(rows as usize)
        .map(|top| BandInfo { top, rows: rows.min(height - top), halo: config.margin(), ..whole })
        .collect())
}

fn texture_size(info: &BandInfo, planes: u32) -> [u32; 2] {
    [info.columns.min(1 << info.fold_shift), (info.rows + 2 * info.halo) * info.folds * planes]
}

/// The memory that a grid's textures take, without halos.
pub fn texture_bytes(grid: Rect, planes: usize) -> u128 {
    2 * planes as u128 * u128::from(grid.width().div_ceil(128) * u64::from(TEXEL_BYTES)) * u128::from(grid.height())
}

/// Refuses a grid that is known not to fit, before anything is compiled or allocated. Software and integrated adapters
/// are limited by the host's memory. A discrete card is limited by its own free memory, if it reports that.
pub fn require_memory(gpu: &Gpu, grid: Rect, planes: usize) -> Result<()> {
    let bytes = texture_bytes(grid, planes);
    let what = format!("a {}x{} grid", grid.width(), grid.height());
    if gpu.adapter.uses_host_memory() {
        // The extra 2% is for halo rows, the lists of tiles to step, and the buffers for uploads and downloads.
        return memory::require(bytes + bytes / 50, &what);
    }
    let (most, owner) = match gpu.free_memory() {
        Some(memory) => (memory.into(), gpu.adapter.name()),
        None => (LARGEST_CARD, "no GPU".into()),
    };
    if bytes > most {
        let (needed, most) = (memory::describe(bytes), memory::describe(most));
        return Err(Error::limit(format!("{what} needs {needed} of memory, and {owner} has {most} free")));
    }
    Ok(())
}

impl Bands {
    pub fn new(queue: Arc<Queue>, grid: Rect, config: &KernelConfig, planes: u32, options: Options) -> Result<Self> {
        let (grid, whole) = (options.slab.unwrap_or(grid), options.slab.map(|_| grid));
        let gpu = &queue.gpu;
        let limit = gpu.device.limits().max_texture_dimension_2d;
        // Tests set `longest_side` to have a small grid cut into several textures. It limits the rows of cells,
        // whatever the bits in a state. `room` is added so that the tall tiles of `shaders/scan.wgsl` still fit.
        let room = if config.scan.is_some() { config.tile_height() + 2 * config.margin() } else { 0 };
        let sides = options.longest_side.map_or([limit; 2], |side| [side, limit.min((side + room) * planes)]);
        let divided = divide(grid, whole, config, planes, sides)?;
        let (across, down) = (u64::from(divided[0].tiles_across), u64::from(divided[0].tiles_down));
        let summaries = gpu.storage("the summaries of the tiles", 4 * (2 * across * down + down))?;
        let writing_layout = queue.dispatch_layout(&[INFO_BINDING, UINT_TEXTURE, crate::storage_texture(FORMAT)]);
        let reading_layout = queue.dispatch_layout(&[INFO_BINDING, UINT_TEXTURE, UINT_TEXTURE]);
        let texels: u128 =
            divided.iter().map(|info| texture_size(info, planes).map(u128::from).iter().product::<u128>()).sum();
        let (bytes, name) =
            (2 * texels * u128::from(TEXEL_BYTES), format!("a {}x{} grid", grid.width(), grid.height()));
        if config.range() > 1 && gpu.adapter.uses_host_memory() {
            // The memory is checked again, since a long-range rule's halos are far deeper than `require_memory`
            // assumed.
            memory::require(bytes, &name)?;
        }
        let what = format!("{name}, which needs {}", memory::describe(bytes));
        let band = |info: BandInfo| {
            let usage = wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC;
            let textures = gpu.allocate(&what, |device| {
                [(); 2].map(|()| crate::texture(device, texture_size(&info, planes), FORMAT, usage))
            })?;
            let uniform = gpu.buffer("a band", size_of::<BandInfo>() as u64, wgpu::BufferUsages::UNIFORM)?;
            gpu.write(&uniform, 0, &[info]);
            let views = textures.each_ref().map(|texture| texture.create_view(&Default::default()));
            let bind = |layout: &wgpu::BindGroupLayout| {
                [0, 1].map(|side| {
                    let [current, other] =
                        [side, 1 - side].map(|side| wgpu::BindingResource::TextureView(&views[side]));
                    queue.dispatch_group(layout, &[uniform.as_entire_binding(), current, other])
                })
            };
            Ok(Band { info, planes, writing: bind(&writing_layout), reading: bind(&reading_layout), textures })
        };
        let list = divided.into_iter().map(band).collect::<Result<_>>()?;
        Ok(Self { queue, grid, whole, planes, list, side: 0, writing_layout, reading_layout, summaries })
    }

    /// The layout of the grid's first band (horizontal strip). The other bands differ only in `top` and `rows`.
    pub fn info(&self) -> BandInfo {
        self.list[0].info
    }

    pub fn source(&self) -> Source {
        base_source(self.info().folds > 1, self.planes)
    }

    pub fn batch(&self) -> Batch<'_> {
        Batch::new(&self.queue)
    }

    pub fn owner_of(&self, y: u32) -> &Band {
        &self.list[(y / self.info().rows) as usize]
    }

    /// Copies into the halo rows of each band (horizontal strip of the grid) the edge rows of its neighbours, wrapping
    /// around as on a torus. Only the halos that are needed to step the rows in `stepped` are filled.
    pub fn refresh_halos(&self, batch: &mut Batch, side: usize, stepped: Range<u32>) {
        for band in self.list.iter().filter(|band| band.info.halo > 0) {
            let BandInfo { height, top, rows, halo, folds, .. } = band.info;
            for (edge, mut halo_rows) in [(top, 0..halo), (top + rows, halo + rows..2 * halo + rows)] {
                if edge + halo <= stepped.start || stepped.end + halo <= edge || stepped.is_empty() {
                    continue;
                }
                if self.whole.is_some() {
                    halo_rows = halo_rows.start.max(halo.saturating_sub(top))..halo_rows.end.min(height + halo - top);
                }
                while !halo_rows.is_empty() {
                    let y = (top + halo_rows.start + height - halo) % height;
                    let owner = self.owner_of(y);
                    let count = (owner.rows().end - y).min(halo_rows.end - halo_rows.start);
                    let size = wgpu::Extent3d { height: count * folds * self.planes, ..band.textures[side].size() };
                    batch.copies().copy_texture_to_texture(
                        owner.at(side, 0, y - owner.info.top + halo),
                        band.at(side, 0, halo_rows.start),
                        size,
                    );
                    halo_rows.start += count;
                }
            }
        }
    }
}
