//! `gigalife bench --remote` measures a viewer over a simulated slow link, and a local viewer for comparison. It counts
//! the new pictures of the universe and the frames drawn each second. Both ends of the link run in this process, and
//! frames are drawn into a texture by the same code that draws the window.

use std::{
    io::{self, PipeReader, PipeWriter, Read, Write},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};

use gigalife_core::{Error, Result};
use gigalife_cpu::Engine;
use gigalife_gpu::{Gpu, block_on};
use gigalife_sim::{
    Builder, Simulation,
    picture::{Colouring, Painter, Scene, Style, Theme},
};
use gigalife_view::{
    host::NativeHost,
    viewer::{
        Action, Rescue, Safekeeping, StartOptions, Viewer,
        remote::{self, Connection, Server, USUAL_PATIENCE},
    },
};
use serde_json::json;

use crate::cli::{Ending, console};

const VIEW: [u32; 2] = [1280, 800];
const SIDE: u64 = 4096;
const STYLE: Style = Style { colouring: Colouring::Heat, theme: Theme::Dark };

const BITS_PER_SECOND: f64 = 20e6;
/// The simulated link's latency in each direction.
const DELAY: Duration = Duration::from_millis(50);

const REFRESH: Duration = Duration::from_micros(16_667);
const WARM_UP: Duration = Duration::from_millis(1500);
const MEASURED: Duration = Duration::from_secs(4);

/// The views to measure. Each has a name and a zoom, as a power of two relative to 4 pixels a cell. The last two are
/// the hardest to compress, since neighbouring pixels show different cells.
const ZOOMS: [(&str, i32); 3] = [("4 pixels a cell", 0), ("1 pixel a cell", -2), ("2 cells a pixel", -3)];

#[derive(Clone, Copy)]
struct Rates {
    /// How many pictures of a new generation arrived each second.
    pictures: f64,
    frames: f64,
    megabits: f64,
    /// Whether the last population that the viewer showed equals the `cpu` engine's at that generation.
    is_right: bool,
}

pub fn measure(gpu: &Arc<Gpu>, repeat: u32, as_json: bool) -> Result<Ending> {
    if !as_json {
        console::print(format_args!(
            "\nA fresh {SIDE}² soup in heat colours at {}×{}, while the camera pans. The link has {} Mbit/s, and {} ms \
             of delay each way.",
            VIEW[0],
            VIEW[1],
            BITS_PER_SECOND / 1e6,
            DELAY.as_millis()
        ))?;
    }
    let mut ending = Ending::Done;
    for ((view, zoom), link) in ZOOMS.into_iter().flat_map(|zoom| [(zoom, "local"), (zoom, "remote")]) {
        let time = |_| if link == "local" { watch_locally(gpu, zoom) } else { watch_remotely(gpu, zoom) };
        let runs = (0..repeat).map(time).collect::<Result<Vec<_>>>()?;
        let is_right = runs.iter().all(|run| run.is_right);
        let best = runs.into_iter().max_by(|a, b| a.pictures.total_cmp(&b.pictures));
        let Some(Rates { pictures, frames, megabits, .. }) = best else { continue };
        ending = if is_right { ending } else { Ending::Different };
        console::print(if as_json {
            let [pictures, frames] = [pictures, frames].map(|rate| is_right.then_some(rate));
            json!({ "workload": "remote", "view": view, "link": link, "pictures_per_second": pictures, "frames_per_second": frames, "megabits_per_second": megabits, "correct": is_right })
                .to_string()
        } else if is_right {
            let traffic = if link == "local" { String::new() } else { format!(", {megabits:4.1} Mbit/s") };
            format!("  {view:<16} {link:<7}{pictures:5.1} fresh pictures and {frames:4.1} frames a second{traffic}")
        } else {
            format!("  {view:<16} {link:<7}WRONG RESULT")
        })?;
    }
    Ok(ending)
}

fn soup() -> Builder {
    Simulation::builder().torus(SIDE, SIDE).soup(0.5, 1)
}

fn no_rescue() -> Rescue {
    Rescue { folders: Vec::new(), report: drop }
}

fn watch_locally(gpu: &Arc<Gpu>, zoom: i32) -> Result<Rates> {
    let load = async || Ok((soup().build_universe().await?, StartOptions::default()));
    watch(gpu, Viewer::start(NativeHost::new(|| {}), STYLE, no_rescue(), load), zoom, &AtomicU64::new(0))
}

fn watch_remotely(gpu: &Arc<Gpu>, zoom: i32) -> Result<Rates> {
    let carried = Arc::default();
    let (from_server, to_client) = slow_link(Arc::clone(&carried)).map_err(Error::write)?;
    let (from_client, to_server) = slow_link(Arc::default()).map_err(Error::write)?;
    let server = thread::spawn(move || {
        let load = |_| Ok((soup().build()?.into_universe(), StartOptions::default()));
        // The server saves on a lost link only after an edit or a run of `long_run`. Neither happens here, so the path
        // is never used.
        let safekeeping = Safekeeping { stem: "unused".into(), long_run: Duration::MAX };
        remote::serve(from_client, to_client, Server { rescue: no_rescue(), safekeeping, signal: &|| None, load })
    });
    let (viewer, session) =
        Connection::open(from_server, to_server, USUAL_PATIENCE)?.view(NativeHost::new(|| {}), STYLE, &[]);
    let rates = watch(gpu, viewer, zoom, &carried);
    let outcome = session.finish();
    let _ = server.join();
    outcome.and(rates)
}

/// Returns the two ends of a pipe that limits the rate and adds latency, as a network would. It adds the bytes
/// delivered to `carried`. Its buffer has no limit, so a sender that is too fast builds up ever more delay.
fn slow_link(carried: Arc<AtomicU64>) -> io::Result<(PipeReader, PipeWriter)> {
    let ((mut inner_reader, writer), (reader, mut inner_writer)) = (io::pipe()?, io::pipe()?);
    let (sender, packets) = mpsc::channel();
    thread::spawn(move || {
        let (mut packet, mut free_at) = ([0; 8192], Instant::now());
        while let Ok(length @ 1..) = inner_reader.read(&mut packet) {
            free_at = free_at.max(Instant::now()) + Duration::from_secs_f64(8.0 * length as f64 / BITS_PER_SECOND);
            let _ = sender.send((free_at + DELAY, packet[..length].to_vec()));
        }
    });
    thread::spawn(move || {
        packets.iter().try_for_each(|(arrival, packet): (Instant, Vec<u8>)| {
            thread::sleep(arrival.saturating_duration_since(Instant::now()));
            carried.fetch_add(packet.len() as u64, Ordering::Relaxed);
            inner_writer.write_all(&packet)
        })
    });
    Ok((reader, writer))
}

/// Pans the camera and draws frames as a window on a 60 Hz display would, and measures the rates of frames, new
/// pictures and bytes.
fn watch(gpu: &Arc<Gpu>, mut viewer: Viewer, zoom: i32, carried: &AtomicU64) -> Result<Rates> {
    let format = wgpu::TextureFormat::Rgba8Unorm;
    let target = gigalife_gpu::texture(&gpu.device, VIEW, format, wgpu::TextureUsages::RENDER_ATTACHMENT);
    let (target, mut painter) = (target.create_view(&Default::default()), Painter::new(gpu, format)?);
    let mut frame = |viewer: &mut Viewer| {
        let started = Instant::now();
        viewer.update(started);
        viewer.failure.take().map_or(Ok(()), Err)?;
        viewer.begin_frame(started);
        let (view, mut encoder) = (&viewer.view, gpu.encoder());
        let attachment = wgpu::RenderPassColorAttachment {
            view: &target,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let pass = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        let scene =
            Scene { layers: &view.layers, camera: &view.camera, style: STYLE, has_grid_lines: true, corner: [0; 2] };
        painter.draw(gpu, &mut encoder.begin_render_pass(&pass), &scene)?;
        gpu.submit(encoder)?;
        block_on(gpu.wait())?;
        viewer.frame_shown(if gpu.adapter.is_software() { started.elapsed() } else { Duration::ZERO });
        thread::sleep(REFRESH.saturating_sub(started.elapsed()));
        Ok::<_, Error>(())
    };
    viewer.act(Action::Resize(VIEW));
    while viewer.view.layers.detail.is_none() {
        frame(&mut viewer)?;
    }
    // Double the speed to 60 generations a second. A zoomed-out view shows only every second generation, and this still
    // gives it 30 new pictures a second.
    [Action::Zoom(zoom), Action::ChangeSpeed(1)].into_iter().for_each(|action| viewer.act(action));
    let mut count_for = |time: Duration| {
        let (started, bytes) = (Instant::now(), carried.load(Ordering::Relaxed));
        let (mut shown, mut pictures, mut frames) =
            ((viewer.view.layers.detail.clone(), viewer.status.generation), 0, 0);
        while started.elapsed() < time {
            viewer.act(Action::Pan([2.0, 1.0]));
            frame(&mut viewer)?;
            let (picture, generation) = (&viewer.view.layers.detail, viewer.status.generation);
            if picture.as_ref().map(Arc::as_ptr) != shown.0.as_ref().map(Arc::as_ptr) && generation > shown.1 {
                (shown, pictures) = ((picture.clone(), generation), pictures + 1);
            }
            frames += 1;
        }
        let megabits = 8e-6 * (carried.load(Ordering::Relaxed) - bytes) as f64;
        Ok::<_, Error>(
            [pictures.into(), frames.into(), megabits].map(|count: f64| count / started.elapsed().as_secs_f64()),
        )
    };
    count_for(WARM_UP)?;
    let [pictures, frames, megabits] = count_for(MEASURED)?;
    let (generation, population) = (viewer.status.generation, viewer.status.population);
    drop(viewer);
    let mut expected = soup().engine(Engine::Cpu).build()?;
    expected.advance(generation)?;
    Ok(Rates { pictures, frames, megabits, is_right: population == Some(expected.population()?) })
}
