//! Times the textbook shader, which stores one cell in each texel, for about a second.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use gigalife_core::{Result, batching::BatchSizer, cells::Cells};
use gigalife_cpu::Engine;
use gigalife_gpu::{Batch, Gpu, Purpose, Queue, UINT_TEXTURE, block_on};

use super::{Timing, workloads::Workload};

/// Times the simple shader, with one cell in each texel, on a workload. That must be Life on a torus whose sides are
/// multiples of 64.
pub fn time(gpu: &Arc<Gpu>, workload: &Workload) -> Result<Timing> {
    let mut expected = workload.builder()?.engine(Engine::Cpu).build()?;
    let grid = expected.topology().extent();
    let as_texels = |simulation: &gigalife_sim::Simulation| -> Result<Vec<u32>> {
        let bitmap = simulation.read(grid)?;
        Ok(grid
            .rows()
            .flat_map(|y| bitmap.row(y))
            .flat_map(|&word| (0..64).map(move |bit| (word >> bit & 1) as u32))
            .collect())
    };
    let (size, format) = ([grid.width() as u32, grid.height() as u32], wgpu::TextureFormat::R32Uint);
    let usage = wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC;
    let textures = gpu.allocate("the textbook shader's cells", |device| {
        [(); 2].map(|()| gigalife_gpu::texture(device, size, format, usage))
    })?;
    let rows = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * size[0]), rows_per_image: None };
    gpu.queue.write_texture(
        textures[0].as_image_copy(),
        bytemuck::cast_slice(&as_texels(&expected)?),
        rows,
        textures[0].size(),
    );

    let layout = gpu.layout(wgpu::ShaderStages::COMPUTE, &[UINT_TEXTURE, gigalife_gpu::storage_texture(format)]);
    let pipeline =
        gpu.pipeline("the textbook kernel", include_str!("../../../shaders/textbook.wgsl").into(), &[Some(&layout)])?;
    let views = textures.each_ref().map(|texture| texture.create_view(&Default::default()));
    let groups = [0, 1]
        .map(|side| gpu.bind(&layout, [side, 1 - side].map(|side| wgpu::BindingResource::TextureView(&views[side]))));
    let step = |generations: std::ops::Range<u64>| {
        let mut encoder = gpu.encoder();
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        for generation in generations {
            pass.set_bind_group(0, &groups[generation as usize % 2], &[]);
            pass.dispatch_workgroups(size[0] / 8, size[1] / 8, 1);
        }
        drop(pass);
        gpu.submit(encoder).and_then(|_| block_on(gpu.wait()))
    };
    // An untimed first generation makes the driver compile the shader. The timed run repeats that generation.
    step(0..1)?;
    let (started, mut pace, mut generations) = (Instant::now(), BatchSizer::starting_at(1), 0);
    while started.elapsed() < Duration::from_secs(1) && generations < workload.generations {
        let (piece, count) = (Instant::now(), pace.units().min(workload.generations - generations));
        step(generations..generations + count)?;
        pace.record(count, piece.elapsed());
        generations += count;
    }
    let seconds = started.elapsed().as_secs_f64();

    expected.advance(generations)?;
    let (expected, last) = (as_texels(&expected)?, &textures[generations as usize % 2]);
    let copy = |encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer| {
        encoder.copy_texture_to_buffer(
            last.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout: rows },
            last.size(),
        );
    };
    let queue = Queue::new(Arc::clone(gpu))?;
    let receipt = Batch::new(&queue).submit(Purpose::Other, 4 * grid.area() as u64, copy)?;
    let is_right = block_on(receipt.read())?.words() == expected;
    Ok(Timing {
        generations,
        seconds,
        is_right,
        detail: Some(format!("one cell to a texel, {generations} generations")),
    })
}
