//! Takes an image to the device, as colours.

use super::{Image, Palette, palette::packed};
use crate::{
    Result,
    gpu::{self, Gpu},
};

pub struct Upload {
    /// At least as large as the last image.
    pub texture: wgpu::Texture,
    /// Kept, since fresh memory for every frame costs a software adapter a fifth of its time.
    staging: wgpu::Buffer,
}

fn row_bytes(width: u32) -> u32 {
    (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

impl Upload {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        let staging = wgpu::BufferDescriptor {
            label: None,
            size: u64::from(row_bytes(size[0])) * u64::from(size[1]),
            usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: false,
        };
        gpu.allocate("the view", |device| Self {
            texture: gpu::texture(device, size, wgpu::TextureFormat::R32Uint, wgpu::TextureUsages::empty()),
            staging: device.create_buffer(&staging),
        })
    }

    pub fn fill(&mut self, gpu: &Gpu, image: &Image, palette: &Palette) -> Result<()> {
        let size = wgpu::Extent3d { width: image.width as u32, height: image.height as u32, depth_or_array_layers: 1 };
        if size.width > self.texture.width() || size.height > self.texture.height() {
            *self = Self::new(gpu, [size.width.max(self.texture.width()), size.height.max(self.texture.height())])?;
        }
        let (colours, stride) = (palette.colours.map(|colour| packed(colour, 255)), row_bytes(size.width));
        let mut view = self.map(gpu)?;
        let mut row = vec![0u32; image.width];
        for (pixels, start) in image.pixels.chunks(image.width).zip((0..).step_by(stride as usize)) {
            row.iter_mut().zip(pixels).for_each(|(colour, &index)| *colour = colours[usize::from(index)]);
            view.slice(start..start + 4 * image.width).copy_from_slice(bytemuck::cast_slice(&row));
        }
        drop(view);
        self.staging.unmap();
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
        let (mut encoder, source) = (gpu.encoder(), wgpu::TexelCopyBufferInfo { buffer: &self.staging, layout });
        encoder.copy_buffer_to_texture(source, self.texture.as_image_copy(), size);
        gpu.submit(encoder).map(drop)
    }

    fn map(&self, gpu: &Gpu) -> Result<wgpu::BufferViewMut> {
        let (mapped, is_mapped) = std::sync::mpsc::channel();
        self.staging.map_async(wgpu::MapMode::Write, .., move |outcome| drop(mapped.send(outcome)));
        gpu.wait()?;
        // Another thread's wait may be the one that runs the callback.
        let view = is_mapped.recv().ok().and_then(|_| self.staging.get_mapped_range_mut(..).ok());
        view.ok_or_else(|| gpu.fail("the GPU did not hand over a buffer"))
    }
}
