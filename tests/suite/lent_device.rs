//! A program lends its own device, and has a universe drawn into its own texture.

use gigalife::{
    Builder, Colouring, Engine, Simulation, TextureRenderer, Theme,
    wgpu::{self, TextureFormat, TextureUsages},
};
use gigalife_testing::*;
use pollster::block_on;

pub fn all() -> Vec<Trial> {
    trials![the_texture_shows_the_cells[Need::Gpu], a_wrong_texture_is_refused_and_harms_nothing[Need::Gpu]]
}

const SIZE: [u32; 2] = [256, 128];
const USAGE: TextureUsages = TextureUsages::RENDER_ATTACHMENT.union(TextureUsages::COPY_SRC);

/// A GPU device such as a user's own program would create and lend to gigalife. It has wgpu's default limits, and its
/// default error callback, which panics.
struct Owner {
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Owner {
    fn new() -> Self {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = block_on(instance.request_adapter(&Default::default())).unwrap();
        let (device, queue) = block_on(adapter.request_device(&Default::default())).unwrap();
        Self { adapter, device, queue }
    }

    fn lend(&self, builder: Builder) -> Simulation {
        builder.device(&self.adapter, &self.device, &self.queue).build().unwrap()
    }

    fn texture(&self, format: TextureFormat, usage: TextureUsages) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }

    /// Returns the texture's pixels as RGBA, row by row.
    fn read(&self, texture: &wgpu::Texture) -> Vec<[u8; 4]> {
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (4 * SIZE[0] * SIZE[1]).into(),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * SIZE[0]), rows_per_image: None };
        let (mut encoder, target) = (
            self.device.create_command_encoder(&Default::default()),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        );
        encoder.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size());
        self.queue.submit([encoder.finish()]);
        let (on_mapped, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |outcome| on_mapped.send(outcome).unwrap());
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        mapped.recv().unwrap().unwrap();
        let mut pixels = buffer.get_mapped_range(..).unwrap().as_chunks::<4>().0.to_vec();
        if texture.format() == TextureFormat::Bgra8Unorm {
            pixels.iter_mut().for_each(|pixel| pixel.swap(0, 2));
        }
        pixels
    }
}

/// Checks that the pixels show the 64×32 cells round the origin, at four pixels a cell.
fn assert_shows(pixels: &[[u8; 4]], cells: &CellSet) {
    let region = rect(-128, -64, SIZE[0].into(), SIZE[1].into());
    for ((x, y), pixel) in cells_of(region).zip(pixels) {
        let expected = if cells.contains(&(x >> 2, y >> 2)) { [226, 236, 244, 255] } else { [14, 17, 22, 255] };
        assert_eq!(*pixel, expected, "at pixel {x}, {y}");
    }
}

fn the_texture_shows_the_cells() {
    let (owner, mut renderer) = (Owner::new(), TextureRenderer::new(Colouring::Plain, Theme::Dark));
    let torus: fn() -> Builder = || Simulation::builder().torus(64, 32).soup(0.4, 7);
    let large_torus: fn() -> Builder = || Simulation::builder().torus(301, 203).soup(0.4, 7);
    let plane: fn() -> Builder = || Simulation::builder().soup(0.4, 7).soup_size(80, 40);
    let middle = Some(rect(-32, -16, 64, 32));
    for (universe, engine, region, format) in [
        (torus, Engine::Gpu, None, TextureFormat::Rgba8Unorm),
        (large_torus, Engine::Gpu, middle, TextureFormat::Bgra8Unorm),
        (plane, Engine::HashLife, middle, TextureFormat::Rgba8Unorm),
    ] {
        let (mut life, texture) = (owner.lend(universe().engine(engine)), owner.texture(format, USAGE));
        let mut reference = universe().engine(Engine::Reference).build().unwrap();
        for generations in [0, 1, 30] {
            life.advance(generations).unwrap();
            reference.advance(generations).unwrap();
            block_on(renderer.render(&life, &texture, region)).unwrap();
            assert_shows(&owner.read(&texture), &live(&reference));
        }
    }
}

fn a_wrong_texture_is_refused_and_harms_nothing() {
    let (owner, mut renderer) = (Owner::new(), TextureRenderer::new(Colouring::Plain, Theme::Dark));
    let soup = || Simulation::builder().torus(64, 32).soup(0.4, 7);
    let (mut life, on_no_device) =
        (owner.lend(soup().engine(Engine::Gpu)), soup().engine(Engine::Cpu).build().unwrap());
    let good = owner.texture(TextureFormat::Rgba8Unorm, USAGE);
    for (universe, texture, cause) in [
        (&on_no_device, &good, "no device"),
        (&life, &owner.texture(TextureFormat::Rgba8UnormSrgb, USAGE), "must be Rgba8Unorm"),
        (&life, &owner.texture(TextureFormat::Rgba8Unorm, TextureUsages::TEXTURE_BINDING), "refused drawing"),
        (&life, &owner.texture(TextureFormat::R32Uint, USAGE), "refused"),
    ] {
        let error = block_on(renderer.render(universe, texture, None)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    life.advance(5).unwrap();
    block_on(renderer.render(&life, &good, None)).unwrap();
    assert_shows(&owner.read(&good), &live(&life));
}
