//! The window's surface, and a device that can present to it.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use gigalife_core::{Error, ErrorKind, Result};
use gigalife_gpu::{Adapter, Gpu};
use winit::window::Window;

/// A window that is being resized can outrun its surface for a few frames. A failure that lasts this long is another.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Surface {
    surface: wgpu::Surface<'static>,
    pub configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    is_best_adapter: bool,
    /// Since when it has given no frame, though it should have.
    failing_since: Option<Instant>,
    pub window: Arc<Window>,
    pub gpu: Arc<Gpu>,
    instance: wgpu::Instance,
}

fn create(instance: &wgpu::Instance, window: &Arc<Window>) -> Result<wgpu::Surface<'static>> {
    instance
        .create_surface(Arc::clone(window))
        .map_err(|cause| Error::device(format!("cannot draw in the window: {cause}")))
}

impl Surface {
    /// On the best adapter that can present to this window, which need not be the best of all: a card for
    /// computing has no display. Adds a note for each that it passes over.
    pub fn open(
        instance: &wgpu::Instance,
        wanted: Option<&str>,
        window: &Arc<Window>,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let mut refusals = Vec::new();
        for adapter in Adapter::matching(Adapter::of(instance), wanted)? {
            let name = adapter.name();
            match Self::on(instance, adapter, window) {
                Ok(mut surface) => {
                    surface.is_best_adapter = refusals.is_empty();
                    notes.extend(refusals.into_iter().map(|refusal| format!("{refusal}, so {name} is used")));
                    return Ok(surface);
                }
                Err(error) => refusals.push(format!("{name} cannot draw in the window ({error})")),
            }
        }
        Err(Error::new(ErrorKind::NoAdapter, refusals.join("; ")))
    }

    fn on(instance: &wgpu::Instance, adapter: Adapter, window: &Arc<Window>) -> Result<Self> {
        let surface = create(instance, window)?;
        let usual = surface.get_default_config(&adapter.handle, 1, 1);
        let mut configuration = usual.ok_or_else(|| Error::device("it cannot present to this display"))?;
        let capabilities = surface.get_capabilities(&adapter.handle);
        let is_plain = |format: &wgpu::TextureFormat| {
            matches!(format, wgpu::TextureFormat::Bgra8Unorm | wgpu::TextureFormat::Rgba8Unorm)
        };
        configuration.format = capabilities.formats.into_iter().find(is_plain).unwrap_or(configuration.format);
        configuration.usage |= capabilities.usages & wgpu::TextureUsages::COPY_DST;
        // Frames are paced by the clock, and waiting for the display would hold up input.
        let has_mailbox = capabilities.present_modes.contains(&wgpu::PresentMode::Mailbox);
        configuration.present_mode = if has_mailbox { wgpu::PresentMode::Mailbox } else { wgpu::PresentMode::Fifo };

        let mut opened = Self {
            surface,
            configuration,
            is_configured: false,
            is_best_adapter: true,
            failing_since: None,
            window: Arc::clone(window),
            gpu: Gpu::on(adapter)?,
            instance: instance.clone(),
        };
        // Some drivers claim to support a surface, and then refuse it.
        let size = opened.size();
        if !size.contains(&0) {
            opened.configure(size)?;
        }
        Ok(opened)
    }

    /// In pixels. A side is 0 while the window is minimised.
    pub fn size(&self) -> [u32; 2] {
        <[u32; 2]>::from(self.window.inner_size())
            .map(|side| side.min(self.gpu.device.limits().max_texture_dimension_2d))
    }

    fn configure(&mut self, size: [u32; 2]) -> Result<()> {
        [self.configuration.width, self.configuration.height] = size;
        let configuration = self.configuration.clone();
        #[cfg(feature = "fault-injection")]
        let configuration = crate::inject::inject_bad_surface(&self.gpu, configuration);
        let outcome = self.gpu.allocate("the window's surface", |device| {
            self.gpu.alone(|| self.surface.configure(device, &configuration))
        });
        self.is_configured = outcome.is_ok();
        outcome
    }

    /// `None` if there is no frame just now. One that is given must go to [`present`](Self::present),
    /// whatever happens in between.
    pub fn acquire(&mut self, size: [u32; 2]) -> Result<Option<wgpu::SurfaceTexture>> {
        let outcome = self.try_to_acquire(size);
        match outcome {
            Ok(_) => self.failing_since = None,
            Err(_) if self.failing_since.get_or_insert_with(Instant::now).elapsed() < PATIENCE => {
                return self.gpu.check().map(|()| None);
            }
            Err(_) => {}
        }
        outcome.map_err(|error| Error::device(error.to_string()))
    }

    fn try_to_acquire(&mut self, size: [u32; 2]) -> Result<Option<wgpu::SurfaceTexture>> {
        use wgpu::CurrentSurfaceTexture as Current;
        if !self.is_configured || size != [self.configuration.width, self.configuration.height] {
            self.configure(size)?;
        }
        self.gpu.check()?;
        let current = self.surface.get_current_texture();
        self.is_configured = matches!(current, Current::Success(_) | Current::Timeout | Current::Occluded);
        match current {
            Current::Success(frame) | Current::Suboptimal(frame) => Ok(Some(frame)),
            // The last is what a window gets for as long as it is being dragged to another size.
            Current::Timeout | Current::Occluded | Current::Outdated => Ok(None),
            Current::Lost => {
                self.surface = create(&self.instance, &self.window)?;
                Err(Error::device("the window's surface was lost"))
            }
            Current::Validation => Err(Error::device("the window's surface gives no frame")),
        }
    }

    /// Shows a frame, given the outcome of painting it.
    pub fn present(&self, frame: wgpu::SurfaceTexture, painted: Result<()>) -> Result<()> {
        let texture = frame.texture.clone();
        self.window.pre_present_notify();
        self.gpu.queue.present(frame);
        // A software adapter's frame takes the CPU from the engine, so its whole cost has to be measured.
        let drawn = if self.gpu.adapter.is_software() { self.gpu.wait() } else { self.gpu.poll(wgpu::PollType::Poll) };
        // A lost device neither presents a frame nor discards it, and on Vulkan a surface that still
        // holds one panics when it is dropped. Destroying the texture lets go of it.
        drawn.and(painted).inspect_err(|_| texture.destroy())
    }

    /// The device, if an engine should use it too, so that pictures never leave it. Otherwise the engine opens
    /// its own, and hands over colours:
    /// - A software adapter compiles a kernel in the queue that frames wait in, which would freeze the window.
    /// - GL has one context, which a compiler on another thread would hold for seconds.
    /// - A better adapter, which cannot draw in the window, can still compute.
    pub fn device_to_share(&self) -> Option<Arc<Gpu>> {
        let adapter = &self.gpu.adapter;
        let shares = self.is_best_adapter && !adapter.is_software() && adapter.info.backend != wgpu::Backend::Gl;
        #[cfg(feature = "fault-injection")]
        let shares = shares || crate::inject::injects_sharing();
        shares.then(|| Arc::clone(&self.gpu)).inspect(|gpu| gpu.share_with_window())
    }

    /// The time between two of the display's frames.
    pub fn refresh_interval(&self) -> Duration {
        let millihertz = self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        Duration::from_secs(1000) / millihertz.filter(|&rate| rate >= 20_000).unwrap_or(60_000)
    }
}
