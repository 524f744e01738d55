//! Records the view to a video, which is encoded on a background thread.

use std::{
    path::PathBuf,
    sync::mpsc,
    thread::JoinHandle,
    time::{Duration, Instant},
};

use gigalife_core::{Error, Result, output::new_files};
use gigalife_sim::picture::{Camera, Film, Frame, Layers, Pixels, Style};

use super::Viewer;

const FRAME_RATE: f64 = 30.0;

/// A pause in which the view does not change is shortened to this in the video.
const LONGEST_STILL: Duration = Duration::from_secs(2);

/// The most frames that may queue for the encoder. Each holds a picture of a few megabytes.
const MOST_WAITING: usize = 32;

/// What one frame of the window showed.
struct Take {
    /// How long the previous frame was on the screen.
    after: Duration,
    layers: Layers,
    camera: Camera,
    style: Style,
}

pub struct Recording {
    /// Dropping this sender ends the recording.
    takes: Option<mpsc::SyncSender<Take>>,
    last_take: Option<Instant>,
    thread: Option<JoinHandle<()>>,
    /// Receives the message to show the user when the recording ends.
    outcome: mpsc::Receiver<Result<String>>,
}

impl Drop for Recording {
    /// Waits for the encoder, so that the video file is complete however the viewer ends.
    fn drop(&mut self) {
        self.takes = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// Writes a video, or a folder of PNG frames if no encoder is available. Returns a message that says where.
fn record(generation: u64, size: [u32; 2], takes: &mpsc::Receiver<Take>) -> Result<String> {
    let video = new_files::usual_path(generation, ".mp4");
    let Err(refusal) = Film::check(&new_files::free_path(&video)) else {
        let (video, ()) =
            new_files::write(&video, |draft| fill(Film::create_live(draft, size, FRAME_RATE)?, size, takes))?;
        return Ok(format!("Saved {}.", video.display()));
    };
    let folder = new_files::create_folder(&new_files::usual_path(generation, "-frames"))?;
    // The path is relative, since a % in the working directory's name would be read as the frame number.
    let frames = PathBuf::from(folder.file_name().unwrap_or_default()).join("%05d.png");
    fill(Film::create(&frames, size, FRAME_RATE)?, size, takes)?;
    Ok(format!("Saved frames in {}, as {refusal}.", folder.display()))
}

/// Writes each frame repeatedly for as long as it was on the screen, so that the video plays at the real pace.
fn fill(mut film: Film, size: [u32; 2], takes: &mpsc::Receiver<Take>) -> Result<()> {
    let mut shown: Option<Take> = None;
    let (mut length, mut frames) = (Duration::ZERO, 0);
    loop {
        let waiting_since = Instant::now();
        let next = takes.recv().ok();
        if let Some(Take { layers, mut camera, style, .. }) = shown {
            length += next.as_ref().map_or(waiting_since.elapsed(), |next| next.after).min(LONGEST_STILL);
            let due = 1 + (length.as_secs_f64() * FRAME_RATE) as u64;
            if due > frames {
                camera.resize(size);
                let frame = Frame::of(&layers, &camera, style);
                (frames..due).try_for_each(|_| film.add(&frame))?;
                frames = due;
            }
        }
        shown = next;
        if shown.is_none() {
            return if frames > 0 {
                film.finish()
            } else {
                Err(Error::invalid("the recording ended before its first frame"))
            };
        }
    }
}

impl Viewer {
    pub fn is_recording(&self) -> bool {
        self.recording.as_ref().is_some_and(|recording| recording.takes.is_some())
    }

    pub(super) fn stop_recording(&mut self) {
        if let Some(recording) = &mut self.recording {
            recording.takes = None;
            self.say("Finishing the video...");
        }
    }

    pub(super) fn toggle_recording(&mut self) {
        if self.recording.is_some() {
            return self.stop_recording();
        }
        let ((sender, takes), (report, outcome)) = (mpsc::sync_channel(MOST_WAITING), mpsc::channel());
        // Video encoders need an even width and height.
        let size = self.view.camera.size().map(|side| (side & !1).max(2));
        let (generation, wake) = (self.status.generation, self.link.wake.clone());
        let thread = std::thread::spawn(move || {
            let _ = report.send(record(generation, size, &takes));
            wake();
        });
        self.recording = Some(Recording { takes: Some(sender), last_take: None, thread: Some(thread), outcome });
    }

    pub(super) fn record_frame(&mut self) {
        let Some(Recording { takes: Some(takes), last_take, .. }) = &mut self.recording else { return };
        let (view, now) = (&self.view, Instant::now());
        // Pictures arrive in main memory only after the runner has learnt of the recording.
        if view.layers.detail.as_ref().is_some_and(|picture| matches!(picture.pixels, Pixels::Host(_))) {
            let after = last_take.replace(now).map_or(Duration::ZERO, |last| now - last);
            // If the encoder is behind, drop this frame and its duration. Repeating another frame would only add work.
            let _ = takes.try_send(Take { after, layers: view.layers.clone(), camera: view.camera, style: view.style });
        }
    }

    pub(super) fn check_recording(&mut self) {
        let Some(outcome) = self.recording.as_ref().and_then(|recording| recording.outcome.try_recv().ok()) else {
            return;
        };
        self.recording = None;
        self.needs_showing = true;
        match outcome {
            Ok(saved) => self.say(saved),
            Err(error) => {
                self.stop_quitting();
                self.report(error);
            }
        }
    }
}
