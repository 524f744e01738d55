//! The surface, and one frame on it: the universe, and egui over that.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use winit::window::Window;

use super::canvas::Canvas;
use crate::{
    Error, Result,
    gpu::Gpu,
    picture::Painter,
    viewer::{
        Action, Viewer,
        panel::{self, Panel},
    },
};

/// How long to wait when the surface has no frame to give.
const RETRY: Duration = Duration::from_millis(50);

pub struct Graphics {
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    /// Only where the surface can be copied to.
    canvas: Option<Canvas>,
    painter: Painter,
    renderer: egui_wgpu::Renderer,
    pub egui: egui_winit::State,
    pub window: Arc<Window>,
    gpu: Arc<Gpu>,
    instance: wgpu::Instance,
}

/// The pixels of the window that show the universe.
#[derive(Clone, Copy, Default)]
pub struct Area {
    pub corner: [u32; 2],
    pub size: [u32; 2],
}

pub struct Frame {
    pub area: Area,
    pub repaint_after: Option<Duration>,
    /// Without any wait for the display.
    pub cost: Duration,
}

fn surface_for(instance: &wgpu::Instance, window: &Arc<Window>) -> Result<wgpu::Surface<'static>> {
    instance
        .create_surface(Arc::clone(window))
        .map_err(|cause| Error::device(format!("cannot draw in the window: {cause}")))
}

impl Graphics {
    pub fn new(instance: &wgpu::Instance, gpu: Arc<Gpu>, window: Arc<Window>) -> Result<Self> {
        let surface = surface_for(instance, &window)?;
        let unsupported = || {
            Error::device(format!(
                "{} cannot draw on this display; try another --adapter, or --terminal",
                gpu.adapter.name()
            ))
        };
        let mut configuration = surface.get_default_config(&gpu.adapter.handle, 1, 1).ok_or_else(unsupported)?;
        let capabilities = surface.get_capabilities(&gpu.adapter.handle);
        let is_plain = |format: &wgpu::TextureFormat| {
            matches!(format, wgpu::TextureFormat::Bgra8Unorm | wgpu::TextureFormat::Rgba8Unorm)
        };
        configuration.format = capabilities.formats.into_iter().find(is_plain).unwrap_or(configuration.format);
        configuration.usage |= capabilities.usages & wgpu::TextureUsages::COPY_DST;
        // Frames are paced by the clock, and waiting for the display would hold up the stepping.
        let has_mailbox = capabilities.present_modes.contains(&wgpu::PresentMode::Mailbox);
        configuration.present_mode = if has_mailbox { wgpu::PresentMode::Mailbox } else { wgpu::PresentMode::Fifo };

        let context = egui::Context::default();
        context.options_mut(|options| options.zoom_with_keyboard = false);
        let side = gpu.device.limits().max_texture_dimension_2d as usize;
        let egui = egui_winit::State::new(
            context,
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            Some(side),
        );
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let (painter, renderer) = (
            Painter::new(&gpu, configuration.format)?,
            egui_wgpu::Renderer::new(&gpu.device, configuration.format, options),
        );
        Ok(Self {
            surface,
            configuration,
            is_configured: false,
            canvas: None,
            painter,
            renderer,
            egui,
            window,
            gpu,
            instance: instance.clone(),
        })
    }

    pub fn frame(&mut self, viewer: &mut Viewer, panel: &mut Panel) -> Result<Frame> {
        let (started, context) = (Instant::now(), self.egui.egui_ctx().clone());
        let size = <[u32; 2]>::from(self.window.inner_size())
            .map(|side| side.min(self.gpu.device.limits().max_texture_dimension_2d));
        let (mut actions, mut free) = (Vec::new(), egui::Rect::ZERO);
        let mut output = context.run_ui(self.egui.take_egui_input(&self.window), |ui| {
            let (asked, area) = panel.show(ui, viewer);
            actions.extend(asked);
            free = area;
        });
        self.egui.handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));
        for (id, deltas) in &output.textures_delta.set {
            deltas.iter().for_each(|delta| self.renderer.update_texture(&self.gpu.device, &self.gpu.queue, *id, delta));
        }
        let freed: Vec<egui::TextureId> = output.textures_delta.free.iter().copied().collect();
        output.textures_delta.clear();

        let corner = [((free.min.x * output.pixels_per_point).round() as u32).min(size[0].saturating_sub(1)), 0];
        let area = Area { corner, size: [size[0] - corner[0], size[1]] };
        let is_minimised = size.contains(&0);
        actions.extend((area.size != viewer.sight.camera.size() && !is_minimised).then_some(Action::Resize(area.size)));
        viewer.needs_showing = false;
        actions.into_iter().for_each(|action| viewer.act(action));
        let mut repaint_after =
            output.viewport_output.get(&egui::ViewportId::ROOT).map(|viewport| viewport.repaint_delay);

        let before_waiting = started.elapsed();
        let target = if is_minimised { None } else { self.acquire(size)? };
        let resumed = Instant::now();
        if let Some(target) = target {
            let screen =
                egui_wgpu::ScreenDescriptor { size_in_pixels: size, pixels_per_point: output.pixels_per_point };
            let (background, is_drawing) = (panel::background(viewer.sight.theme), viewer.sight.is_drawing);
            let universe =
                egui::Rect::from_min_size(egui::pos2(corner[0] as f32, 0.0), area.size.map(|side| side as f32).into())
                    / output.pixels_per_point;
            let changes = self
                .canvas
                .as_mut()
                .and_then(|canvas| canvas.changes(&output.shapes, is_drawing.then_some(universe), background));
            let clear = changes.is_none().then_some(background);
            let shapes = context.tessellate(changes.unwrap_or(output.shapes), output.pixels_per_point);
            self.paint(&target.texture, viewer, area, clear, &shapes, &screen)?;
            self.window.pre_present_notify();
            self.gpu.queue.present(target);
            self.gpu.wait()?;
        } else if !is_minimised {
            repaint_after = Some(RETRY);
        }
        freed.iter().for_each(|id| self.renderer.free_texture(id));
        Ok(Frame { area, repaint_after, cost: before_waiting + resumed.elapsed() })
    }

    fn acquire(&mut self, size: [u32; 2]) -> Result<Option<wgpu::SurfaceTexture>> {
        use wgpu::CurrentSurfaceTexture as Current;
        if !self.is_configured || size != [self.configuration.width, self.configuration.height] {
            [self.configuration.width, self.configuration.height] = size;
            let is_copied = self.configuration.usage.contains(wgpu::TextureUsages::COPY_DST);
            self.canvas = is_copied.then(|| Canvas::new(&self.gpu, size, self.configuration.format));
            // A window that is being resized can outrun its surface. The next frame tries again.
            self.is_configured =
                self.gpu.allocate("the window", |device| self.surface.configure(device, &self.configuration)).is_ok();
        }
        self.gpu.check()?;
        if !self.is_configured {
            return Ok(None);
        }
        let current = self.surface.get_current_texture();
        self.is_configured = matches!(current, Current::Success(_) | Current::Timeout | Current::Occluded);
        match current {
            Current::Success(target) | Current::Suboptimal(target) => return Ok(Some(target)),
            Current::Lost => self.surface = surface_for(&self.instance, &self.window)?,
            _ => {}
        }
        self.gpu.check().map(|()| None)
    }

    fn paint(
        &mut self,
        target: &wgpu::Texture,
        viewer: &mut Viewer,
        area: Area,
        clear: Option<egui::Color32>,
        shapes: &[egui::ClippedPrimitive],
        screen: &egui_wgpu::ScreenDescriptor,
    ) -> Result<()> {
        let load = clear.map_or(wgpu::LoadOp::Load, |colour| {
            let [r, g, b, a] = colour.to_array().map(|channel| f64::from(channel) / 255.0);
            wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a })
        });
        let scene = viewer.sight.is_drawing.then(|| viewer.sight.scene(&viewer.simulation)).transpose()?;
        let mut encoder = self.gpu.encoder();
        // Only paint callbacks return command buffers, and there are none.
        self.renderer.update_buffers(&self.gpu.device, &self.gpu.queue, &mut encoder, shapes, screen);
        let attachment = wgpu::RenderPassColorAttachment {
            view: &self.canvas.as_ref().map_or(target, |canvas| &canvas.texture).create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
        };
        let mut pass = encoder
            .begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(attachment)],
                ..Default::default()
            })
            .forget_lifetime();
        if let Some(scene) = &scene {
            self.painter.draw(&self.gpu, &mut pass, scene, area.corner)?;
        }
        self.renderer.render(&mut pass, shapes, screen);
        drop(pass);
        if let Some(canvas) = &self.canvas {
            encoder.copy_texture_to_texture(canvas.texture.as_image_copy(), target.as_image_copy(), target.size());
        }
        self.gpu.submit(encoder).map(drop)
    }
}
