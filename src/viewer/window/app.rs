//! What the open window does with each event: it feeds the viewer, gives it time, and draws it.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use winit::{
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy},
    window::Window,
};

use super::{file_dialog::FileDialog, graphics::Graphics, input::Input, requests, surface::Surface};
use crate::{
    Result,
    viewer::{Viewer, panel::Panel},
};

const FRAME: Duration = Duration::from_micros(16_600);

/// With drawing off, only the figures are shown, this often.
const FIGURES_ONLY: Duration = Duration::from_millis(500);

/// About how long a driver takes to reset a card. Meanwhile only a slower adapter answers, or none.
const CARD_RESET: Duration = Duration::from_secs(3);

pub struct App {
    viewer: Viewer,
    panel: Panel,
    input: Input,
    file_dialog: FileDialog,
    /// Missing only while the device is being replaced.
    graphics: Option<Graphics>,
    title: String,
    /// The earliest that a new generation is drawn. Input is drawn at once.
    next_frame: Instant,
    /// When egui wants another frame.
    repaint_at: Option<Instant>,
    /// Frames since an instant.
    frames: (Instant, u32),
}

impl App {
    pub fn new(viewer: Viewer, surface: Surface, event_loop: EventLoopProxy<()>) -> Result<Self> {
        let mut app = Self {
            viewer,
            panel: Panel::default(),
            input: Input::default(),
            file_dialog: FileDialog::new(event_loop),
            graphics: Some(Graphics::new(surface)?),
            title: String::new(),
            next_frame: Instant::now(),
            repaint_at: None,
            frames: (Instant::now(), 0),
        };
        app.redraw();
        Ok(app)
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

    /// After a fault, makes everything that lived on the device again, on the surface that `open` gives.
    pub fn recover(&mut self, open: impl Fn(&Arc<Window>) -> Result<Surface>) -> Result<()> {
        // The old graphics go here, with their handles to the old device.
        let failed = self.graphics.take_if(|_| self.viewer.fault.is_some());
        let kept = failed.map(|graphics| (graphics.surface.gpu.adapter.name(), graphics.surface.window));
        let Some((adapter, window)) = kept else { return Ok(()) };
        self.panel.forget_textures();
        let mut new_adapter = None;
        self.viewer.recover(|| {
            let is_back = |surface: &Surface| surface.gpu.adapter.name() == adapter;
            let surface = match open(&window).ok().filter(is_back) {
                Some(surface) => surface,
                None => {
                    std::thread::sleep(CARD_RESET);
                    open(&window)?
                }
            };
            new_adapter = (!is_back(&surface)).then(|| surface.gpu.adapter.name());
            Ok(Some(Arc::clone(&self.graphics.insert(Graphics::new(surface)?).surface.gpu)))
        })?;
        if let Some((message, name)) = self.viewer.message.as_mut().zip(new_adapter) {
            message.text += &format!(", on {name}");
        }
        Ok(())
    }

    pub fn window_event(&mut self, event_loop: &ActiveEventLoop, event: &WindowEvent) {
        let Some(graphics) = &mut self.graphics else { return };
        if *event == WindowEvent::RedrawRequested {
            self.redraw();
        } else if self.input.take(event, graphics, &mut self.viewer, &self.panel) {
            self.repaint_at = Some(Instant::now());
        }
        // At once, so that a click that follows a paste finds the pattern in hand.
        self.serve_requests(event_loop);
    }

    pub fn file_dialog_closed(&mut self, event_loop: &ActiveEventLoop) {
        self.file_dialog.deliver(&mut self.viewer, &mut self.panel);
        // A save may be the last thing before quitting.
        self.serve_requests(event_loop);
    }

    fn serve_requests(&mut self, event_loop: &ActiveEventLoop) {
        let Some(graphics) = &mut self.graphics else { return };
        if requests::serve(&mut self.viewer, &mut self.file_dialog, graphics) {
            event_loop.exit();
        }
    }

    /// Stepping happens here and not on redraws, which a hidden window does not get.
    pub fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(graphics) = &mut self.graphics else { return };
        let more_work = self.viewer.tick(Instant::now());
        let (now, title) = (Instant::now(), format!("gigalife | {}", self.viewer.status()));
        let is_showable = !self.viewer.is_catching_up(now);
        if title != self.title
            && is_showable
            && (now >= self.next_frame || more_work.is_none() || self.repaint_at.is_some())
        {
            graphics.surface.window.set_title(&title);
            self.title = title;
        }
        let wants_frame = self.viewer.needs_showing.then_some(if more_work.is_none() { now } else { self.next_frame });
        let frame_at = wants_frame.into_iter().chain(self.repaint_at).min().filter(|_| is_showable);
        if frame_at.is_some_and(|at| at <= now) {
            (self.repaint_at, self.viewer.needs_showing) = (None, false);
            graphics.surface.window.request_redraw();
        }
        let must_recover = self.viewer.fault.is_some().then_some(now);
        let wake = [more_work, frame_at.filter(|&at| at > now), must_recover].into_iter().flatten().min();
        event_loop.set_control_flow(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }
}
