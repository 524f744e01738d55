//! Keeps on the GPU the density and heat (recent change) of each block, or square of cells, in a picture. Only about a
//! hundred rows are read back to the host, which chooses the contrast from them.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use gigalife_core::{Error, Result};
use gigalife_gpu::{Batch, Program, Purpose, Queue, Workgroups, wgsl::Source};

use super::{
    Area, Colouring, Style,
    contrast::{Contrast, HALO},
    heat::{AGE_OCTAVES, Block, Inheritance, Update},
    shades::{Blending, ColourTable, DENSITIES, MEMORIES},
};
use crate::Universe;

const INVOCATIONS: u32 = 256;

/// This matches `HeatJob` in `shaders/heat.wgsl`, which explains the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct HeatJob {
    update: Update,
    inheritance: Inheritance,
    width: u32,
    first: u32,
    end: u32,
    corner: u32,
    stride: u32,
    earlier_stride: u32,
    groups_across: u32,
    blocks_shift: u32,
    words_shift: u32,
    field_bits: u32,
    skipped: u32,
}

/// This matches `ShadeJob` in `shaders/shade.wgsl`. A struct within a uniform starts at a multiple of 16 bytes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ShadeJob {
    first: u32,
    end: u32,
    width: u32,
    height: u32,
    stride: u32,
    padding: [u32; 3],
    contrast: Contrast,
}

/// Returns the row stride of a picture's buffer in words, padded so that the rows can be copied to a texture.
fn stride_of(area: &Area) -> usize {
    area.size[0].next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize / 4)
}

pub struct DeviceMap {
    pub queue: Arc<Queue>,
    /// The bind group that is given with each dispatch. It has only the arguments, since pictures use no textures here.
    no_textures: (wgpu::BindGroupLayout, wgpu::BindGroup),
    blocks: wgpu::Buffer,
    /// A second buffer like `blocks`. An update writes its results here, and then swaps the two. Between updates, this
    /// buffer receives the picture's colours.
    spare: wgpu::Buffer,
    table: wgpu::Buffer,
    /// The style that the uploaded colour table was made for, and whether it is for a view that shows single cells.
    shades: Option<(Style, bool)>,
    /// The textures handed out in pictures. A texture is used again once no picture holds it.
    textures: Vec<Arc<wgpu::Texture>>,
}

impl DeviceMap {
    pub fn new(queue: &Arc<Queue>) -> Result<Self> {
        let gpu = &queue.gpu;
        let layout = queue.dispatch_layout(&[]);
        let group = queue.dispatch_group(&layout, &[]);
        Ok(Self {
            queue: Arc::clone(queue),
            no_textures: (layout, group),
            blocks: gpu.storage("a picture", 4)?,
            spare: gpu.storage("a picture", 4)?,
            table: gpu.storage("the colours", (4 * DENSITIES * MEMORIES) as u64)?,
            shades: None,
            textures: Vec::new(),
        })
    }

    /// Uploads the density and heat of every block (square of cells) in `area`, given row by row.
    pub fn write(&mut self, area: &Area, blocks: &[Block]) -> Result<()> {
        let mut padded = vec![Block::default(); stride_of(area) * area.size[1]];
        for (row, given) in padded.chunks_mut(stride_of(area)).zip(blocks.chunks(area.size[0])) {
            row[..given.len()].copy_from_slice(given);
        }
        self.blocks = self.queue.gpu.storage_of("a picture", bytemuck::cast_slice(&padded))?;
        Ok(())
    }

    fn make_room(&mut self, area: &Area) -> Result<()> {
        let bytes = (4 * stride_of(area) * area.size[1]) as u64;
        if self.spare.size() < bytes {
            self.spare = self.queue.gpu.storage("a picture", bytes)?;
        }
        Ok(())
    }

    /// Runs one shader invocation for each of `count` blocks of the picture. That may take several dispatches, and
    /// `job` makes the parameters of each from its range of blocks.
    fn dispatch<Job: Pod>(
        &self,
        batch: &mut Batch,
        source: Source,
        buffers: &[&wgpu::Buffer],
        count: u32,
        job: impl Fn(u32, u32) -> Job,
    ) -> Result<()> {
        let (layout, group) = &self.no_textures;
        let source = source.number("INVOCATIONS", INVOCATIONS).finish();
        let program = Program::new(&self.queue, "a picture", source, layout, buffers, &[])?;
        let most = Workgroups::MOST * INVOCATIONS;
        (0..count).step_by(most as usize).try_for_each(|first| {
            let length = most.min(count - first);
            batch.dispatch(
                &program,
                group,
                job(first, first + length),
                Workgroups::Direct(length.div_ceil(INVOCATIONS)),
            )
        })
    }

    /// Counts the cells in each block (square of cells) of `area`, and updates its density and its heat or age,
    /// carrying on from the previous update, whose area was `before`. Returns the new blocks of `sampled_rows`.
    pub async fn update(
        &mut self,
        universe: &Universe,
        before: Option<&Area>,
        area: &Area,
        colouring: Colouring,
        update: Update,
        sampled_rows: &[usize],
    ) -> Result<Vec<Block>> {
        self.make_room(area)?;
        let (parts, stride) = (area.parts(), stride_of(area));
        // Only one batch of GPU commands can be recorded at a time, and counting cells records batches of its own. So
        // all the counting is done before the batch that updates the picture is begun.
        let mut counted = Vec::new();
        for part in &parts {
            let counts = universe.count_on_device(area.level, part.blocks, update.has_changes()).await;
            counted.push(counts.unwrap_or_else(|| Err(Error::invalid("this engine keeps no counts on its device")))?);
        }
        let mut batch = Batch::new(&self.queue);
        for (part, counts) in parts.iter().zip(&counted) {
            let source = Source::default()
                .number("AGE_OCTAVES", AGE_OCTAVES as u32)
                .flag("SHOWS_HEAT", colouring == Colouring::Heat)
                .flag("SHOWS_AGE", colouring == Colouring::Age)
                .code(include_str!("../../../../shaders/heat.wgsl"));
            let job = |first, end| HeatJob {
                update,
                inheritance: Inheritance::new(before, area, part, &update),
                width: part.blocks.width() as u32,
                first,
                end,
                corner: (part.offset[1] * stride + part.offset[0]) as u32,
                stride: stride as u32,
                earlier_stride: before.map_or(0, stride_of) as u32,
                groups_across: counts.groups_across,
                blocks_shift: counts.group_blocks.ilog2(),
                words_shift: counts.group_words.ilog2(),
                field_bits: counts.field_bits,
                skipped: counts.skipped,
            };
            let buffers = [&counts.buffer, &self.blocks, &self.spare];
            self.dispatch(&mut batch, source, &buffers, part.blocks.area() as u32, job)?;
        }
        std::mem::swap(&mut self.blocks, &mut self.spare);
        self.rows(batch, area, sampled_rows).await
    }

    /// Submits the GPU commands in `batch`, and then reads back the density and heat in these rows of the picture.
    pub async fn rows(&self, batch: Batch<'_>, area: &Area, rows: &[usize]) -> Result<Vec<Block>> {
        let (row_bytes, stride_bytes) = (4 * area.size[0] as u64, 4 * stride_of(area) as u64);
        let receipt = batch.submit(Purpose::Other, row_bytes * rows.len() as u64, |encoder, target| {
            for (&row, place) in rows.iter().zip(0..) {
                encoder.copy_buffer_to_buffer(
                    &self.blocks,
                    row as u64 * stride_bytes,
                    target,
                    place * row_bytes,
                    row_bytes,
                );
            }
        })?;
        Ok(bytemuck::cast_slice(receipt.read().await?.words()).to_vec())
    }

    /// Uploads the colour table if the style has changed, and makes sure that the output buffer can hold the picture.
    fn prepare_shading(&mut self, area: &Area, shades: &ColourTable) -> Result<()> {
        if self.shades.replace((shades.style, shades.is_close)) != Some((shades.style, shades.is_close)) {
            self.queue.gpu.write(&self.table, 0, &shades.table);
        }
        self.make_room(area)
    }

    fn shading(&self, area: &Area, contrast: Contrast, shades: &ColourTable) -> Result<Batch<'_>> {
        let source = Source::default()
            .number("DENSITIES", DENSITIES as u32)
            .number("MEMORIES", MEMORIES as u32)
            .flag("GLOWS", shades.blending() == Blending::Glow)
            .flag("TINTS", shades.blending() == Blending::Tint)
            .code(&format!("const HALO = {HALO:?};"))
            .code(include_str!("../../../../shaders/shade.wgsl"));
        let ([width, height], stride) = (area.size.map(|side| side as u32), stride_of(area) as u32);
        let mut batch = Batch::new(&self.queue);
        let job = |first, end| ShadeJob { first, end, width, height, stride, padding: [0; 3], contrast };
        self.dispatch(&mut batch, source, &[&self.blocks, &self.table, &self.spare], stride * height, job)?;
        Ok(batch)
    }

    /// Colours the picture and reads the colours back, for a file or for a window on another device.
    pub async fn colours(&mut self, area: &Area, contrast: Contrast, shades: &ColourTable) -> Result<Vec<u32>> {
        self.prepare_shading(area, shades)?;
        let ([width, height], stride) = (area.size, stride_of(area));
        let whole = (&self.spare, (4 * stride * height) as u64);
        let readback = self.shading(area, contrast, shades)?.submit_reading(Purpose::Other, &[whole])?.read().await?;
        Ok(readback.words().chunks(stride).map(|row| &row[..width]).collect::<Vec<_>>().concat())
    }

    /// Colours the picture into a texture, for a render pass on the same device.
    pub async fn texture(
        &mut self,
        area: &Area,
        contrast: Contrast,
        shades: &ColourTable,
    ) -> Result<Arc<wgpu::Texture>> {
        self.prepare_shading(area, shades)?;
        let size = area.size.map(|side| side as u32);
        self.textures.retain(|texture| [texture.width(), texture.height()] == size);
        let texture = match self.textures.iter().find(|texture| Arc::strong_count(texture) == 1) {
            Some(free) => Arc::clone(free),
            None => {
                let new = Arc::new(colour_texture(&self.queue.gpu, size)?);
                self.textures.push(Arc::clone(&new));
                new
            }
        };
        let bytes_per_row = Some(4 * stride_of(area) as u32);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None };
        let (mut batch, source) =
            (self.shading(area, contrast, shades)?, wgpu::TexelCopyBufferInfo { buffer: &self.spare, layout });
        batch.copies().copy_buffer_to_texture(source, texture.as_image_copy(), texture.size());
        batch.submit_reading(Purpose::Other, &[])?.read().await?;
        Ok(texture)
    }
}

pub fn colour_texture(gpu: &gigalife_gpu::Gpu, size: [u32; 2]) -> Result<wgpu::Texture> {
    gpu.allocate("a picture", |device| {
        gigalife_gpu::texture(device, size, wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::empty())
    })
}
