//! The render pass that draws the universe.

use bytemuck::{Pod, Zeroable};

use super::{
    Camera, Image, Palette,
    palette::{Colour, DIED, FULL, FULLY_BORN, OUTSIDE},
};
use crate::{
    Result,
    engine::gpu::bands::{self, Bands},
    gpu::{self, Gpu, UINT_TEXTURE},
};

/// Grid lines show from 8 pixels a cell.
const GRID_LINE_ZOOM: i32 = 3;

pub enum Source<'a> {
    /// The textures themselves, for a pixel or more to a cell.
    Cells(&'a Bands),
    /// One pixel for each of the camera's units.
    Image(&'a Image),
}

pub struct Scene<'a> {
    pub source: Source<'a>,
    pub camera: Camera,
    pub palette: &'a Palette,
    pub has_grid_lines: bool,
    pub shows_changes: bool,
}

/// The twin of `View` in `shaders/draw.wgsl`, which explains the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct View {
    offset: [i32; 2],
    first: [u32; 2],
    period: [u32; 2],
    repeats: [u32; 2],
    main_copy: [u32; 2],
    zoom: u32,
    edges: u32,
    has_grid_lines: u32,
    shows_changes: u32,
    image_size: [u32; 2],
    cell_colours: [[f32; 4]; 4],
    outside: [f32; 4],
    grid_line: [f32; 4],
    edge: [f32; 4],
}

impl View {
    fn of(scene: &Scene, corner: [u32; 2]) -> Self {
        let (camera, palette) = (&scene.camera, scene.palette);
        let (units, period) = (camera.units(), camera.period().unwrap_or([1; 2]));
        let (first, shown) = ([units.left, units.top], [units.width(), units.height()]);
        let float = |[red, green, blue]: Colour| [red, green, blue, 255].map(|channel| f32::from(channel) / 255.0);
        let indexed = |index: u8| float(palette.colours[usize::from(index)]);
        Self {
            offset: [0, 1].map(|axis| camera.cut_off()[axis] - corner[axis] as i32),
            first: [0, 1]
                .map(|axis| if camera.wraps() { first[axis].rem_euclid(period[axis]) } else { first[axis] } as u32),
            period: period.map(|side| side as u32),
            repeats: [0, 1].map(|axis| u32::from(camera.wraps() && shown[axis] > period[axis] as u64)),
            main_copy: [0, 1].map(|axis| first[axis].div_euclid(period[axis]).wrapping_neg() as u32),
            zoom: camera.zoom().max(0) as u32,
            edges: u32::from(camera.period().is_some()) + u32::from(camera.wraps()),
            has_grid_lines: (scene.has_grid_lines && camera.zoom() >= GRID_LINE_ZOOM).into(),
            shows_changes: scene.shows_changes.into(),
            image_size: shown.map(|side| side as u32),
            cell_colours: [0, FULL, DIED, FULLY_BORN].map(indexed),
            outside: indexed(OUTSIDE),
            grid_line: float(palette.grid_line),
            edge: float(palette.edge),
        }
    }
}

pub struct Painter {
    /// For rows that are straight, and folded.
    from_cells: [wgpu::RenderPipeline; 2],
    from_image: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    view: wgpu::Buffer,
    image: wgpu::Texture,
}

fn image_texture(device: &wgpu::Device, size: [u32; 2]) -> wgpu::Texture {
    gpu::texture(device, size, wgpu::TextureFormat::R32Uint, wgpu::TextureUsages::empty())
}

impl Painter {
    /// Colours are written as they are, so `format` should not be an sRGB one.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Result<Self> {
        let uniform = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let (layout, band_layout) =
            (gpu.layout(wgpu::ShaderStages::FRAGMENT, &[uniform, UINT_TEXTURE]), bands::reading_layout(gpu));
        let pipeline = |entry: &str, folded: bool, band: Option<&wgpu::BindGroupLayout>| {
            gpu.allocate("the draw pass", |device| {
                let module = &gpu
                    .shader("draw", &bands::base_source(folded).code(include_str!("../../shaders/draw.wgsl")).finish());
                let layout = wgpu::PipelineLayoutDescriptor {
                    label: None,
                    bind_group_layouts: &[band, Some(&layout)],
                    immediate_size: 0,
                };
                device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                    label: Some(entry),
                    layout: Some(&device.create_pipeline_layout(&layout)),
                    vertex: wgpu::VertexState {
                        module,
                        entry_point: None,
                        compilation_options: Default::default(),
                        buffers: &[],
                    },
                    fragment: Some(wgpu::FragmentState {
                        module,
                        entry_point: Some(entry),
                        compilation_options: Default::default(),
                        targets: &[Some(format.into())],
                    }),
                    primitive: Default::default(),
                    depth_stencil: None,
                    multisample: Default::default(),
                    multiview_mask: None,
                    cache: None,
                })
            })
        };
        Ok(Self {
            from_cells: [
                pipeline("from_cells", false, Some(&band_layout))?,
                pipeline("from_cells", true, Some(&band_layout))?,
            ],
            from_image: pipeline("from_image", false, None)?,
            view: gpu.buffer("the view", size_of::<View>() as u64, wgpu::BufferUsages::UNIFORM)?,
            image: image_texture(&gpu.device, [1, 1]),
            layout,
        })
    }

    /// Draws with the viewport's top-left corner at this pixel of the target.
    pub fn draw(&mut self, gpu: &Gpu, pass: &mut wgpu::RenderPass, scene: &Scene, corner: [u32; 2]) {
        let view = View::of(scene, corner);
        gpu.queue.write_buffer(&self.view, 0, bytemuck::bytes_of(&view));
        if let Source::Image(image) = scene.source {
            self.upload(gpu, image, scene.palette);
        }
        let image = self.image.create_view(&Default::default());
        pass.set_bind_group(
            1,
            &gpu.bind(&self.layout, [self.view.as_entire_binding(), wgpu::BindingResource::TextureView(&image)]),
            &[],
        );
        pass.set_scissor_rect(corner[0], corner[1], scene.camera.size()[0], scene.camera.size()[1]);
        let Source::Cells(bands) = scene.source else {
            pass.set_pipeline(&self.from_image);
            return pass.draw(0..3, 0..1);
        };
        pass.set_pipeline(&self.from_cells[usize::from(bands.is_folded())]);
        let (rows, height) = (scene.camera.units().rows(), bands.grid.height() as i64);
        let on_grid = |y: i64| if scene.camera.wraps() { y.rem_euclid(height) } else { y.clamp(0, height - 1) };
        let mut tops: Vec<u32> = rows.map(|y| bands.owner_of(on_grid(y) as u32).job.top).collect();
        tops.sort_unstable();
        tops.dedup();
        for (slot, band) in tops.into_iter().map(|top| bands.owner_of(top)).enumerate() {
            pass.set_bind_group(0, &band.reading[bands.side], &[bands.post_job(slot, &band.job)]);
            pass.draw(0..3, 0..1);
        }
    }

    fn upload(&mut self, gpu: &Gpu, image: &Image, palette: &Palette) {
        let size = wgpu::Extent3d { width: image.width as u32, height: image.height as u32, depth_or_array_layers: 1 };
        if size.width > self.image.width() || size.height > self.image.height() {
            self.image =
                image_texture(&gpu.device, [size.width.max(self.image.width()), size.height.max(self.image.height())]);
        }
        let packed = palette.colours.map(|[red, green, blue]| u32::from_le_bytes([red, green, blue, 255]));
        let colours: Vec<u32> = image.pixels.iter().map(|&index| packed[usize::from(index)]).collect();
        let rows = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * size.width), rows_per_image: None };
        gpu.queue.write_texture(self.image.as_image_copy(), bytemuck::cast_slice(&colours), rows, size);
    }
}
