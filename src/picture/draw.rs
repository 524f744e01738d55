//! The render pass that draws the universe.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{
    Camera, Image, Palette,
    palette::{DIED, FULL, FULLY_BORN, OUTSIDE, packed},
    upload::Upload,
};
use crate::{
    Result,
    engine::LentBand,
    gpu::{Gpu, UINT_TEXTURE, wgsl},
};

/// Grid lines show from 8 pixels a cell.
const GRID_LINE_ZOOM: i32 = 3;

/// How often a small torus is repeated on each side of itself.
const MOST_REPEATS: i64 = 8;

/// A live cell under the line along an edge still shows through.
const EDGE_OPACITY: u8 = 190;

pub enum SceneCells<'a> {
    /// The textures themselves, for a pixel or more to a cell.
    Textures(Vec<LentBand<'a>>),
    /// One pixel for each of the camera's units.
    Image(&'a Image),
}

pub struct Scene<'a> {
    pub source: SceneCells<'a>,
    pub camera: Camera,
    pub palette: &'a Palette,
    pub has_grid_lines: bool,
    pub shows_changes: bool,
}

/// The twin of `Quad` in `shaders/draw.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Quad {
    /// Left, top, right and bottom, from -1 to 1 across the viewport.
    corners: [f32; 4],
    /// The pixel at which the unit `first` of the texture starts.
    start: [i32; 2],
    first: [i32; 2],
    zoom: u32,
    folds: u32,
    fold_shift: u32,
    /// Three quarters of the colour that a repeat fades to, or 0.
    backdrop: u32,
    /// Dead, live, died and born; or the one colour.
    colours: [u32; 4],
}

/// A stretch of one axis that shows one copy of the grid.
#[derive(Clone)]
struct Stretch {
    /// Counted from the first unit in view.
    shown: Range<i64>,
    on_grid: Range<i64>,
    is_repeat: bool,
}

impl Scene<'_> {
    fn stretches(&self, axis: usize) -> Vec<Stretch> {
        let (camera, units) = (&self.camera, self.camera.units());
        let (range, period) =
            ([units.columns(), units.rows()][axis].clone(), camera.period().map(|period| period[axis]));
        let stretch = |(start, on_grid): (i64, Range<i64>)| {
            let copy = period.map_or(0, |period| start.div_euclid(period));
            let is_repeat = copy != 0 && Some(range.end - range.start) > period;
            let shown = start - range.start..start - range.start + (on_grid.end - on_grid.start);
            (copy.abs() <= MOST_REPEATS).then_some(Stretch { shown, on_grid, is_repeat })
        };
        camera.parts(range.clone(), axis).into_iter().filter_map(stretch).collect()
    }

    /// Where units start and end, in pixels of the viewport.
    fn pixels(&self, axis: usize, units: &Range<i64>) -> Range<i64> {
        let pixel = |unit: i64| (unit << self.camera.zoom().max(0)) - i64::from(self.camera.cut_off()[axis]);
        pixel(units.start)..pixel(units.end)
    }

    fn solid(&self, [x, y]: [Range<i64>; 2], colour: u32) -> Quad {
        let along = |pixel: i64, axis: usize| 2.0 * pixel as f32 / self.camera.size()[axis] as f32 - 1.0;
        Quad {
            corners: [along(x.start, 0), -along(y.start, 1), along(x.end, 0), -along(y.end, 1)],
            colours: [colour; 4],
            ..Quad::default()
        }
    }

    fn cells(&self, across: &Stretch, down: &Stretch, first: [i64; 2], corner: [u32; 2]) -> Quad {
        let pixels = [self.pixels(0, &across.shown), self.pixels(1, &down.shown)];
        let colour = |index: u8| packed(self.palette.colours[usize::from(index)], 255);
        Quad {
            start: [0, 1].map(|axis| pixels[axis].start as i32 + corner[axis] as i32),
            first: first.map(|unit| unit as i32),
            zoom: self.camera.zoom().max(0) as u32,
            backdrop: if across.is_repeat || down.is_repeat { 3 * (colour(OUTSIDE) >> 2 & 0x3f3f_3f3f) } else { 0 },
            colours: [0, FULL, DIED, FULLY_BORN].map(colour),
            ..self.solid(pixels, 0)
        }
    }

    /// The grid lines, and the lines along the grid's edges.
    fn lines(&self, stretches: &[Vec<Stretch>; 2]) -> Vec<Quad> {
        let mut lines = Vec::new();
        let line = |axis: usize, at: i64, colour: u32| {
            let others = &stretches[1 - axis];
            let length = self.pixels(1 - axis, &(others.first()?.shown.start..others.last()?.shown.end));
            Some(self.solid(if axis == 0 { [at..at + 1, length] } else { [length, at..at + 1] }, colour))
        };
        let all = || (0..2).flat_map(|axis| stretches[axis].iter().map(move |stretch| (axis, stretch)));
        for (axis, stretch) in all().filter(|_| self.has_grid_lines && self.camera.zoom() >= GRID_LINE_ZOOM) {
            let starts = self.pixels(axis, &stretch.shown).step_by(1 << self.camera.zoom());
            lines.extend(starts.filter_map(|at| line(axis, at, packed(self.palette.grid_line, 255))));
        }
        for (axis, stretch, period) in
            all().filter_map(|(axis, stretch)| Some((axis, stretch, self.camera.period()?[axis])))
        {
            let (pixels, wraps) = (self.pixels(axis, &stretch.shown), self.camera.wraps());
            let ends = [
                (stretch.on_grid.start == 0, pixels.start - i64::from(!wraps)),
                (stretch.on_grid.end == period && !wraps, pixels.end),
            ];
            lines.extend(
                ends.into_iter()
                    .filter(|&(is_edge, _)| is_edge)
                    .filter_map(|(_, at)| line(axis, at, packed(self.palette.edge, EDGE_OPACITY))),
            );
        }
        lines
    }
}

pub struct Painter {
    /// Without changes, and with them.
    from_cells: [wgpu::RenderPipeline; 2],
    from_image: wgpu::RenderPipeline,
    solid: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    image: Upload,
}

impl Painter {
    /// Colours are written as they are, so `format` should not be an sRGB one.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Result<Self> {
        let layout = gpu.layout(wgpu::ShaderStages::FRAGMENT, &[UINT_TEXTURE; 2]);
        let attributes = wgpu::vertex_attr_array![0 => Float32x4, 1 => Sint32x4, 2 => Uint32x4, 3 => Uint32x4];
        let quads = [Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Quad>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &attributes,
        })];
        let pipeline = |entry: &str, shows_changes: bool, blend: Option<wgpu::BlendState>| {
            gpu.allocate("the draw pass", |device| {
                let source = wgsl::Source::default()
                    .flag("SHOWS_CHANGES", shows_changes)
                    .code(include_str!("../../shaders/draw.wgsl"));
                let module = &gpu.shader("draw", &source.finish());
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
        Ok(Self {
            from_cells: [pipeline("from_cells", false, None)?, pipeline("from_cells", true, None)?],
            from_image: pipeline("from_image", false, None)?,
            solid: pipeline("solid", false, Some(wgpu::BlendState::ALPHA_BLENDING))?,
            image: Upload::new(gpu, [1, 1])?,
            layout,
        })
    }

    /// Draws with the viewport's top-left corner at this pixel of the target.
    pub fn draw(&mut self, gpu: &Gpu, pass: &mut wgpu::RenderPass, scene: &Scene, corner: [u32; 2]) -> Result<()> {
        if let SceneCells::Image(image) = scene.source {
            self.image.fill(gpu, image, scene.palette)?;
        }
        let (size, units, stretches) =
            (scene.camera.size(), scene.camera.units(), [scene.stretches(0), scene.stretches(1)]);
        pass.set_viewport(corner[0] as f32, corner[1] as f32, size[0] as f32, size[1] as f32, 0.0, 1.0);
        pass.set_scissor_rect(corner[0], corner[1], size[0], size[1]);
        let mut draw = |pipeline: &wgpu::RenderPipeline, textures: [&wgpu::Texture; 2], quads: &[Quad]| {
            let buffer =
                gpu.buffer("the view", size_of_val(quads).max(size_of::<Quad>()) as u64, wgpu::BufferUsages::VERTEX)?;
            gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(quads));
            let views = textures.map(|texture| texture.create_view(&Default::default()));
            pass.set_pipeline(pipeline);
            pass.set_vertex_buffer(0, buffer.slice(..));
            pass.set_bind_group(
                0,
                &gpu.bind(&self.layout, views.each_ref().map(wgpu::BindingResource::TextureView)),
                &[],
            );
            pass.draw(0..4, 0..quads.len() as u32);
            gpu.check()
        };
        let covered = |axis: usize| {
            stretches[axis].iter().map(|stretch| stretch.shown.end.abs_diff(stretch.shown.start)).sum::<u64>()
        };
        if [covered(0), covered(1)] != [units.width(), units.height()] {
            let outside = packed(scene.palette.colours[usize::from(OUTSIDE)], 255);
            draw(&self.solid, [&self.image.texture; 2], &[scene.solid(size.map(|side| 0..side.into()), outside)])?;
        }
        for down in &stretches[1] {
            let SceneCells::Textures(bands) = &scene.source else {
                let quad = |across: &Stretch| scene.cells(across, down, [across.shown.start, down.shown.start], corner);
                draw(&self.from_image, [&self.image.texture; 2], &stretches[0].iter().map(quad).collect::<Vec<_>>())?;
                continue;
            };
            for band in bands {
                let rows = down.on_grid.start.max(band.rows.start.into())..down.on_grid.end.min(band.rows.end.into());
                if rows.is_empty() {
                    continue;
                }
                let (shift, first_row) = (
                    down.shown.start - down.on_grid.start,
                    rows.start - i64::from(band.rows.start) + i64::from(band.halo),
                );
                let part = Stretch { shown: rows.start + shift..rows.end + shift, on_grid: rows, ..*down };
                let quad = |across: &Stretch| Quad {
                    folds: band.folds,
                    fold_shift: band.fold_shift,
                    ..scene.cells(across, &part, [across.on_grid.start, first_row], corner)
                };
                let textures = [band.current, band.previous];
                draw(
                    &self.from_cells[usize::from(scene.shows_changes)],
                    textures,
                    &stretches[0].iter().map(quad).collect::<Vec<_>>(),
                )?;
            }
        }
        draw(&self.solid, [&self.image.texture; 2], &scene.lines(&stretches))
    }
}
