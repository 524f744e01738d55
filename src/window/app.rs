//! Handles the open window's events, by feeding them to the viewer and drawing it.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use gigalife_core::{ErrorKind, Result};
use gigalife_view::viewer::{Viewer, panel::Panel};
use winit::{
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy},
    window::Window,
};

use super::{file_dialog::FileDialog, graphics::Graphics, input::Input, pacing::Pacing, requests, surface::Surface};

/// The window stays hidden for up to this long while the first universe loads, so a bad file opens no window.
const QUICK_LOAD: Duration = Duration::from_millis(400);

/// The least time between changes of title, since some window managers redraw a lot for each change.
const TITLE_INTERVAL: Duration = Duration::from_millis(50);

/// How often the window checks for a signal while it has unsaved edits or an unfinished file.
const SIGNAL_POLL: Duration = Duration::from_millis(200);

/// About how long a driver takes to reset a GPU. Until then only a slower adapter is available, or none.
const CARD_RESET: Duration = Duration::from_secs(3);

pub struct App {
    /// The graphics state is `None` only while a failed GPU device is being replaced.
    graphics: Option<Graphics>,
    file_dialog: FileDialog,
    viewer: Viewer,
    panel: Panel,
    input: Input,
    pacing: Pacing,
    /// While the window is still hidden, the latest time at which to show it.
    shows_at: Option<Instant>,
    /// The window's current title, and the time at which it may next change.
    title: (String, Instant),
    /// Whether a frame has hit a GPU fault. Drawing stops until the stepping thread has released the failed device.
    has_fault: bool,
}

impl Drop for App {
    /// Hides the window at once, since the viewer's threads may take a while to end.
    fn drop(&mut self) {
        self.graphics.iter().for_each(|graphics| graphics.surface.window.set_visible(false));
    }
}

impl App {
    pub fn new(viewer: Viewer, surface: Surface, event_loop: EventLoopProxy<()>) -> Result<Self> {
        let now = Instant::now();
        Ok(Self {
            pacing: Pacing::new(surface.refresh_interval(), now),
            graphics: Some(Graphics::new(surface)?),
            file_dialog: FileDialog::new(event_loop),
            viewer,
            panel: Panel::default(),
            input: Input::default(),
            shows_at: Some(now + QUICK_LOAD),
            title: (String::new(), now),
            has_fault: false,
        })
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.viewer.has_unsaved_work()
    }

    fn redraw(&mut self) {
        let Some(graphics) = self.graphics.as_mut().filter(|_| !self.has_fault && self.shows_at.is_none()) else {
            return;
        };
        let started = Instant::now();
        match graphics.frame(&mut self.viewer, &mut self.panel) {
            Ok(frame) => {
                self.input.area = frame.area;
                self.pacing.record_frame(started, frame.cost, frame.repaint_after);
                self.panel.frames_per_second = self.pacing.frames_per_second;
                let takes_the_cpu = graphics.surface.gpu.adapter.is_software();
                self.viewer.frame_shown(if takes_the_cpu { frame.cost } else { Duration::ZERO });
            }
            Err(error) => {
                self.has_fault = error.kind() == ErrorKind::Device;
                self.viewer.report(error);
            }
        }
    }

    /// After a GPU fault, recreates everything that lived on the device, using the surface that `open` returns.
    fn recover(&mut self, open: impl Fn(&Arc<Window>) -> Result<Surface>) {
        let Some(answer) = self.viewer.device_request.take() else { return };
        // Drop the old graphics first, since they hold handles to the failed device.
        let kept = self.graphics.take().map(|graphics| (graphics.surface.gpu.adapter.name(), graphics.surface.window));
        let Some((adapter, window)) = kept else { return };
        self.panel.forget_textures();
        self.has_fault = false;
        let reopen = || {
            let surface = match open(&window).ok().filter(|surface| surface.gpu.adapter.name() == adapter) {
                Some(surface) => surface,
                None => {
                    std::thread::sleep(CARD_RESET);
                    open(&window)?
                }
            };
            Graphics::new(surface)
        };
        let shared = reopen().map(|graphics| self.graphics.insert(graphics).surface.device_to_share());
        self.viewer.shares_device = matches!(shared, Ok(Some(_)));
        // The send fails only if the viewer's stepping thread has ended, which the viewer detects by itself.
        let _ = answer.send(shared);
    }

    pub fn window_event(&mut self, event_loop: &ActiveEventLoop, event: &WindowEvent) {
        let Some(graphics) = &mut self.graphics else { return };
        if matches!(event, WindowEvent::Moved(_) | WindowEvent::Resized(_)) {
            self.pacing.refresh_interval = graphics.surface.refresh_interval();
        }
        if *event == WindowEvent::RedrawRequested {
            self.redraw();
        } else if self.input.take(event, graphics, &mut self.viewer, &self.panel) {
            self.pacing.record_input(Instant::now(), self.input.is_hovering(event));
        }
        // Serve the viewer's requests, such as reading the clipboard, at once. A click straight after Ctrl+V then finds
        // the pasted pattern ready to place.
        self.serve_requests(event_loop);
    }

    fn serve_requests(&mut self, event_loop: &ActiveEventLoop) {
        let Some(graphics) = &mut self.graphics else { return };
        if requests::serve(&mut self.viewer, &mut self.file_dialog, graphics) {
            event_loop.exit();
        }
    }

    /// Handles events from other threads, and schedules the next frame. Returns the error of the viewer's stepping
    /// thread if that thread has failed.
    pub fn about_to_wait(
        &mut self,
        event_loop: &ActiveEventLoop,
        open: impl Fn(&Arc<Window>) -> Result<Surface>,
    ) -> Result<()> {
        self.file_dialog.deliver(&mut self.viewer, &mut self.panel);
        self.viewer.update(Instant::now());
        self.viewer.failure.take().map_or(Ok(()), Err)?;
        if self.viewer.device_request.is_some() {
            self.recover(open);
        }
        self.serve_requests(event_loop);
        let Some(window) = self.graphics.as_ref().map(|graphics| Arc::clone(&graphics.surface.window)) else {
            event_loop.set_control_flow(ControlFlow::Wait);
            return Ok(());
        };
        if self.shows_at.take_if(|at| self.viewer.universe.is_some() || Instant::now() >= *at).is_some() {
            window.set_visible(true);
            self.redraw();
        }
        let (now, title) = (Instant::now(), format!("gigalife | {}", self.viewer.summary()));
        if title != self.title.0 && now >= self.title.1 && self.shows_at.is_none() {
            window.set_title(&title);
            self.title = (title.clone(), now + TITLE_INTERVAL);
        }
        let frame_at = self.pacing.next_frame(now, self.viewer.wants_frame(now), self.viewer.status.is_running);
        if frame_at.is_some_and(|at| at <= now) && !self.has_fault && self.shows_at.is_none() {
            window.request_redraw();
        }
        let title_at = (title != self.title.0).then_some(self.title.1);
        let signal_poll = self.has_unsaved_work().then(|| now + SIGNAL_POLL);
        let deadlines = [frame_at, signal_poll, title_at, self.shows_at, self.viewer.activity_shows_at()];
        let wake = deadlines.into_iter().flatten().filter(|&at| at > now).min();
        event_loop.set_control_flow(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        Ok(())
    }
}
