//! The window's surface, and a GPU device that can present to it.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use gigalife_core::{Error, ErrorKind, Result};
use gigalife_gpu::{Adapter, Gpu, block_on};
use winit::window::Window;

/// Surface errors are tolerated for this long, since resizing a window can cause them for a few frames.
const ERROR_GRACE_PERIOD: Duration = Duration::from_secs(2);

pub struct Surface {
    surface: wgpu::Surface<'static>,
    pub configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    is_best_adapter: bool,
    /// When the surface's current run of errors began.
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
    /// Opens the best adapter that can present to the window, and adds a note for each adapter that could not. The best
    /// adapter of all may be a compute card with no display.
    pub fn open(
        instance: &wgpu::Instance,
        wanted: Option<&str>,
        window: &Arc<Window>,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let mut refusals = Vec::new();
        for adapter in Adapter::matching(block_on(Adapter::of(instance)), wanted)? {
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
        // Prefer not to wait for the display, which would delay input. Frames are paced by the clock instead.
        let has_mailbox = capabilities.present_modes.contains(&wgpu::PresentMode::Mailbox);
        configuration.present_mode = if has_mailbox { wgpu::PresentMode::Mailbox } else { wgpu::PresentMode::Fifo };

        let mut opened = Self {
            surface,
            configuration,
            is_configured: false,
            is_best_adapter: true,
            failing_since: None,
            window: Arc::clone(window),
            gpu: block_on(Gpu::open(adapter))?,
            instance: instance.clone(),
        };
        // Configure now as a test, since some drivers claim to support a surface and then refuse it.
        let size = opened.size();
        if !size.contains(&0) {
            opened.configure(size)?;
        }
        Ok(opened)
    }

    /// The window's size in pixels. A side is 0 while the window is minimised.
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
            self.gpu.without_submissions(|| self.surface.configure(device, &configuration))
        });
        self.is_configured = outcome.is_ok();
        outcome
    }

    /// Gets the texture for the next frame, or `None` if there is none just now. A returned texture must be passed to
    /// [`present`](Self::present) even if drawing fails.
    pub fn acquire(&mut self, size: [u32; 2]) -> Result<Option<wgpu::SurfaceTexture>> {
        let outcome = self.try_to_acquire(size);
        match outcome {
            Ok(_) => self.failing_since = None,
            Err(_) if self.failing_since.get_or_insert_with(Instant::now).elapsed() < ERROR_GRACE_PERIOD => {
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
            // `Outdated` is normal for as long as the user is resizing the window.
            Current::Timeout | Current::Occluded | Current::Outdated => Ok(None),
            Current::Lost => {
                self.surface = create(&self.instance, &self.window)?;
                Err(Error::device("the window's surface was lost"))
            }
            Current::Validation => Err(Error::device("the window's surface gives no frame")),
        }
    }

    /// Presents a frame, and returns any error from drawing or presenting it.
    pub fn present(&self, frame: wgpu::SurfaceTexture, painted: Result<()>) -> Result<()> {
        let texture = frame.texture.clone();
        self.window.pre_present_notify();
        self.gpu.queue.present(frame);
        // A software adapter draws on the CPU, which takes time from the engine. Wait for it to finish, so that the
        // frame's measured cost includes the drawing.
        let drawn = if self.gpu.adapter.is_software() { block_on(self.gpu.wait()) } else { self.gpu.poll() };
        // A lost device neither presents nor discards its frame, and a Vulkan surface that still holds a frame panics
        // when dropped. Destroying the texture releases the frame.
        drawn.and(painted).inspect_err(|_| texture.destroy())
    }

    /// The window's device, if the engine should share it so that pictures never leave the GPU. In these cases the
    /// engine opens its own device and sends pictures through main memory:
    /// - A software adapter compiles kernels in the same queue as frames, which would freeze the window.
    /// - OpenGL has one context, which compiling on another thread would hold for seconds.
    /// - A better adapter exists, which can compute although it cannot draw in the window.
    pub fn device_to_share(&self) -> Option<Arc<Gpu>> {
        let adapter = &self.gpu.adapter;
        let shares = self.is_best_adapter && !adapter.is_software() && adapter.info.backend != wgpu::Backend::Gl;
        #[cfg(feature = "fault-injection")]
        let shares = shares || crate::inject::injects_sharing();
        shares.then(|| Arc::clone(&self.gpu)).inspect(|gpu| gpu.share_with_window())
    }

    /// The display's refresh period.
    pub fn refresh_interval(&self) -> Duration {
        let millihertz = self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        Duration::from_secs(1000) / millihertz.filter(|&rate| rate >= 20_000).unwrap_or(60_000)
    }
}
