//! The render pass that draws the universe.

use std::sync::{Arc, Weak};

use gigalife_core::Result;
use gigalife_gpu::Gpu;

use super::{
    Camera, Lattice, Layers, Picture, Pixels, Style,
    device_map::colour_texture,
    layers::fills,
    quads::{Quad, Quads},
};

pub struct Scene<'a> {
    pub layers: &'a Layers,
    pub camera: &'a Camera,
    pub style: Style,
    pub has_grid_lines: bool,
    /// The top-left corner of the viewport, in pixels of the render target.
    pub corner: [u32; 2],
}

pub struct Painter {
    opaque: wgpu::RenderPipeline,
    fading: wgpu::RenderPipeline,
    hexagons: wgpu::RenderPipeline,
    solid: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    /// A placeholder texture, which is bound while solid colours are drawn.
    blank: wgpu::Texture,
    /// The textures that pictures made on the host were uploaded to. A texture is used again once its picture is
    /// dropped.
    uploads: Vec<(Weak<Picture>, wgpu::Texture)>,
}

impl Painter {
    /// Creates the pipelines for a target of this format. It should not be an sRGB one, as the colours are already
    /// encoded.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Result<Self> {
        let picture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let layout = gpu.layout(wgpu::ShaderStages::FRAGMENT, &[picture, sampler]);
        let attributes = wgpu::vertex_attr_array![
            0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Unorm8x4, 4 => Float32, 5 => Uint32, 6 => Unorm8x4
        ];
        let quads = [Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Quad>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &attributes,
        })];
        let pipeline = |entry: &str, blend: Option<wgpu::BlendState>| {
            gpu.allocate("the draw pass", |device| {
                let module = &gpu.shader("draw", include_str!("../../../../shaders/draw.wgsl"));
                let layout = wgpu::PipelineLayoutDescriptor {
                    label: None,
                    bind_group_layouts: &[Some(&layout)],
                    immediate_size: 0,
                };
                let targets = &[Some(wgpu::ColorTargetState { blend, ..format.into() })];
                device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                    label: Some(entry),
                    layout: Some(&device.create_pipeline_layout(&layout)),
                    vertex: wgpu::VertexState {
                        module,
                        entry_point: None,
                        compilation_options: Default::default(),
                        buffers: &quads,
                    },
                    fragment: Some(wgpu::FragmentState {
                        module,
                        entry_point: Some(entry),
                        compilation_options: Default::default(),
                        targets,
                    }),
                    primitive: wgpu::PrimitiveState {
                        topology: wgpu::PrimitiveTopology::TriangleStrip,
                        ..Default::default()
                    },
                    depth_stencil: None,
                    multisample: Default::default(),
                    multiview_mask: None,
                    cache: None,
                })
            })
        };
        let bilinear = wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        };
        Ok(Self {
            opaque: pipeline("from_picture", None)?,
            fading: pipeline("from_picture", Some(wgpu::BlendState::ALPHA_BLENDING))?,
            hexagons: pipeline("in_hexagons", Some(wgpu::BlendState::ALPHA_BLENDING))?,
            solid: pipeline("solid", Some(wgpu::BlendState::ALPHA_BLENDING))?,
            sampler: gpu.device.create_sampler(&bilinear),
            blank: colour_texture(gpu, [1, 1])?,
            uploads: Vec::new(),
            layout,
        })
    }

    fn texture_of(&mut self, gpu: &Gpu, picture: &Arc<Picture>) -> Result<wgpu::Texture> {
        let colours = match &picture.pixels {
            Pixels::Device(texture) => return Ok(wgpu::Texture::clone(texture)),
            Pixels::Host(colours) => colours,
        };
        if let Some((_, texture)) = self.uploads.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(picture)) {
            return Ok(texture.clone());
        }
        let size = picture.area.size.map(|side| side as u32);
        let unused: Vec<_> = self.uploads.extract_if(.., |(known, _)| known.strong_count() == 0).collect();
        let fitting = unused.into_iter().find(|(_, texture)| [texture.width(), texture.height()] == size);
        let texture = fitting.map_or_else(|| colour_texture(gpu, size), |(_, texture)| Ok(texture))?;
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * size[0]), rows_per_image: None };
        gpu.queue.write_texture(texture.as_image_copy(), bytemuck::cast_slice(colours), layout, texture.size());
        self.uploads.push((Arc::downgrade(picture), texture.clone()));
        Ok(texture)
    }

    fn draw_quads(
        &self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        pipeline: &wgpu::RenderPipeline,
        texture: &wgpu::Texture,
        quads: &[Quad],
    ) -> Result<()> {
        if quads.is_empty() {
            return Ok(());
        }
        let buffer = gpu.buffer("the view", size_of_val(quads) as u64, wgpu::BufferUsages::VERTEX)?;
        gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(quads));
        let view = texture.create_view(&Default::default());
        let resources = [wgpu::BindingResource::TextureView(&view), wgpu::BindingResource::Sampler(&self.sampler)];
        pass.set_pipeline(pipeline);
        pass.set_vertex_buffer(0, buffer.slice(..));
        pass.set_bind_group(0, &gpu.bind(&self.layout, resources), &[]);
        pass.draw(0..4, 0..quads.len() as u32);
        gpu.check()
    }

    pub fn draw(&mut self, gpu: &Gpu, pass: &mut wgpu::RenderPass, scene: &Scene) -> Result<()> {
        let Scene { camera, corner, .. } = *scene;
        let (size, layers) = (camera.size(), scene.layers.visible(camera));
        pass.set_viewport(corner[0] as f32, corner[1] as f32, size[0] as f32, size[1] as f32, 0.0, 1.0);
        pass.set_scissor_rect(corner[0], corner[1], size[0], size[1]);
        let quads = Quads { camera, colours: scene.style.surroundings(), has_grid_lines: scene.has_grid_lines };
        let is_filled = layers.iter().any(|&(picture, opacity)| opacity == 1.0 && fills(picture, camera));
        self.draw_quads(gpu, pass, &self.solid, &self.blank, &quads.background(is_filled))?;
        for (picture, opacity) in layers {
            let texture = self.texture_of(gpu, picture)?;
            let pipeline = match camera.lattice {
                Lattice::Hexagonal if picture.area.level == 0 => &self.hexagons,
                _ if opacity < 1.0 => &self.fading,
                _ => &self.opaque,
            };
            self.draw_quads(gpu, pass, pipeline, &texture, &quads.picture(picture, opacity))?;
        }
        self.draw_quads(gpu, pass, &self.solid, &self.blank, &quads.lines())
    }
}
