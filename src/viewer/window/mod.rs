//! The window: winit's event loop, which feeds the viewer and gives it time.

mod canvas;
mod graphics;
mod input;
mod requests;

use std::{
    panic::{self, AssertUnwindSafe},
    sync::Arc,
    time::{Duration, Instant},
};

use graphics::Graphics;
use input::Input;
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    window::{Window, WindowId},
};

use super::{Viewer, panel::Panel};
use crate::{
    Error, ErrorKind, Result,
    gpu::{self, Adapter, Gpu},
};

const FRAME: Duration = Duration::from_micros(16_600);

/// With drawing off, only the figures are shown, this often.
const FIGURES_ONLY: Duration = Duration::from_millis(500);

/// A display and a device to draw on it with.
pub struct Display {
    event_loop: EventLoop<()>,
    instance: wgpu::Instance,
    pub gpu: Arc<Gpu>,
}

impl Display {
    /// Fails with [`ErrorKind::NoAdapter`] if there is no display, or nothing to draw with.
    pub fn connect(adapter: Option<&str>) -> Result<Self> {
        let event_loop = event_loop().map_err(|reason| Error::new(ErrorKind::NoAdapter, reason))?;
        let instance = gpu::instance(wgpu::InstanceDescriptor::new_with_display_handle(Box::new(
            event_loop.owned_display_handle(),
        )));
        let gpu = Gpu::on(Adapter::choose(Adapter::of(&instance), adapter)?)?;
        Ok(Self { event_loop, instance, gpu })
    }

    pub fn run(self, viewer: Viewer) -> Result<()> {
        let mut app = App {
            viewer,
            panel: Panel::default(),
            input: Input::default(),
            instance: self.instance,
            gpu: self.gpu,
            graphics: None,
            title: String::new(),
            next_frame: Instant::now(),
            repaint_at: None,
            frames: (Instant::now(), 0),
            outcome: Ok(()),
        };
        self.event_loop.run_app(&mut app).map_err(|cause| Error::device(format!("the window failed: {cause}")))?;
        app.outcome
    }
}

fn event_loop() -> Result<EventLoop<()>, String> {
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(all(unix, not(target_os = "macos")))
        && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
    {
        return Err("there is no display".into());
    }
    // winit panics if it cannot load the keyboard library.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let created = panic::catch_unwind(AssertUnwindSafe(EventLoop::new));
    panic::set_hook(hook);
    match created {
        Ok(Ok(event_loop)) => Ok(event_loop),
        // The cause starts with a path in winit's source.
        Ok(Err(cause)) => {
            Err(format!("the display cannot be opened ({})", cause.to_string().rsplit(": ").next().unwrap_or_default()))
        }
        Err(_) => Err("the window needs libxkbcommon-x11 (Debian: libxkbcommon-x11-0)".into()),
    }
}

struct App {
    viewer: Viewer,
    panel: Panel,
    input: Input,
    // Before the device and the instance, so that the surface is dropped first.
    graphics: Option<Graphics>,
    gpu: Arc<Gpu>,
    instance: wgpu::Instance,
    title: String,
    /// The earliest that a new generation is drawn. Input is drawn at once.
    next_frame: Instant,
    /// When egui wants another frame.
    repaint_at: Option<Instant>,
    /// Frames since an instant.
    frames: (Instant, u32),
    outcome: Result<()>,
}

impl App {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let attributes = Window::default_attributes()
            .with_title("gigalife")
            .with_inner_size(winit::dpi::LogicalSize::new(1280, 800))
            .with_min_inner_size(winit::dpi::LogicalSize::new(360, 240));
        let window = event_loop
            .create_window(attributes)
            .map_err(|cause| Error::device(format!("cannot open a window: {cause}")))?;
        self.graphics = Some(Graphics::new(&self.instance, Arc::clone(&self.gpu), Arc::new(window))?);
        self.redraw();
        Ok(())
    }

    fn redraw(&mut self) {
        let (Some(graphics), started) = (&mut self.graphics, Instant::now()) else { return };
        match graphics.frame(&mut self.viewer, &mut self.panel) {
            Ok(frame) => {
                (self.repaint_at, self.input.area) =
                    (frame.repaint_after.and_then(|delay| Instant::now().checked_add(delay)), frame.area);
                // On a slow adapter, drawing gets a third of the time at most.
                let rest = if self.viewer.sight.is_drawing {
                    FRAME.saturating_sub(started.elapsed()).max(2 * frame.cost)
                } else {
                    FIGURES_ONLY
                };
                self.next_frame = Instant::now() + rest;
            }
            Err(error) => self.viewer.report(error),
        }
        self.frames.1 += 1;
        let seconds = self.frames.0.elapsed().as_secs_f64();
        if seconds >= 1.0 {
            self.panel.frames_per_second = Some(f64::from(self.frames.1) / seconds).filter(|&rate| rate >= 1.0);
            self.frames = (Instant::now(), 0);
        }
    }

    /// Makes everything that lived on the device again.
    fn recover(&mut self) -> Result<()> {
        let Some(window) = self.graphics.take().map(|graphics| graphics.window) else { return Ok(()) };
        self.panel.forget_textures();
        self.viewer.recover(|| {
            self.gpu = Gpu::on(Adapter::choose(Adapter::of(&self.instance), Some(&self.gpu.adapter.name()))?)?;
            self.graphics = Some(Graphics::new(&self.instance, Arc::clone(&self.gpu), window)?);
            Ok(Some(Arc::clone(&self.gpu)))
        })
    }

    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.graphics.is_none() {
            let opened = self.open(event_loop);
            self.stop_on_error(event_loop, opened);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(graphics) = &mut self.graphics else { return };
        if event == WindowEvent::RedrawRequested {
            self.redraw();
        } else if self.input.take(&event, graphics, &mut self.viewer, &self.panel) {
            self.repaint_at = Some(Instant::now());
        }
        // At once, so that a click that follows a paste finds the pattern in hand.
        if self.graphics.as_mut().is_some_and(|graphics| requests::serve(&mut self.viewer, &mut self.panel, graphics)) {
            event_loop.exit();
        }
    }

    /// Stepping happens here and not on redraws, which a hidden window does not get.
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.viewer.fault.is_some() {
            let recovered = self.recover();
            self.stop_on_error(event_loop, recovered);
        }
        let Some(graphics) = &mut self.graphics else { return };
        let more_work = self.viewer.tick(Instant::now());
        let (now, title) = (Instant::now(), format!("gigalife | {}", self.viewer.status()));
        let is_showable = !self.viewer.is_catching_up(now);
        if title != self.title
            && is_showable
            && (now >= self.next_frame || more_work.is_none() || self.repaint_at.is_some())
        {
            graphics.window.set_title(&title);
            self.title = title;
        }
        let wants_frame = self.viewer.needs_showing.then_some(if more_work.is_none() { now } else { self.next_frame });
        let frame_at = wants_frame.into_iter().chain(self.repaint_at).min().filter(|_| is_showable);
        if frame_at.is_some_and(|at| at <= now) {
            (self.repaint_at, self.viewer.needs_showing) = (None, false);
            graphics.window.request_redraw();
        }
        let must_recover = self.viewer.fault.is_some().then_some(now);
        let wake = [more_work, frame_at.filter(|&at| at > now), must_recover].into_iter().flatten().min();
        event_loop.set_control_flow(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface and the clipboard must go while the display is still connected.
        self.graphics = None;
    }
}
