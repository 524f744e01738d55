//! Sends the frames that the window shows to a video encoder, which runs in the background.

use std::time::Duration;

use futures_channel::mpsc;
use gigalife_core::Result;
use gigalife_sim::picture::{Camera, Layers, Pixels, Style};
use web_time::Instant;

use super::Viewer;
use crate::host::{MaybeSend, Task};

/// The most frames that may queue for the encoder. Each holds a picture of a few megabytes.
const MOST_WAITING: usize = 32;

/// What one frame of the window showed.
pub struct RecordedFrame {
    /// How long the previous frame was on the screen.
    pub delay: Duration,
    pub layers: Layers,
    pub camera: Camera,
    pub style: Style,
}

/// A stream of frames that ends when the recording is stopped.
pub type RecordedFrames = mpsc::Receiver<RecordedFrame>;

pub struct Recording {
    /// Dropping this sender ends the recording, so it must be dropped before the encoder is waited for.
    frames: Option<mpsc::Sender<RecordedFrame>>,
    last_frame: Option<Instant>,
    encoder: Task<String>,
}

impl Viewer {
    pub fn is_recording(&self) -> bool {
        self.recording.as_ref().is_some_and(|recording| recording.frames.is_some())
    }

    /// Runs `encode` as a background task. Its result is a message that tells the user where the video is.
    pub fn start_recording(
        &mut self,
        encode: impl AsyncFnOnce(RecordedFrames) -> Result<String> + MaybeSend + 'static,
    ) {
        let (sender, frames) = mpsc::channel(MOST_WAITING);
        let encoder = Task::spawn(&self.host, async move || encode(frames).await);
        self.recording = Some(Recording { frames: Some(sender), last_frame: None, encoder });
        self.needs_redraw = true;
    }

    pub(super) fn stop_recording(&mut self) {
        if let Some(recording) = &mut self.recording {
            recording.frames = None;
            self.show_message("Finishing the video...");
        }
    }

    pub(super) fn record_frame(&mut self) {
        let Some(Recording { frames: Some(frames), last_frame, .. }) = &mut self.recording else { return };
        let (view, now) = (&self.view, self.host.now());
        // The encoder cannot read a picture that is on the GPU, so skip those. Pictures come in main memory once the
        // stepping task has learnt of the recording.
        if view.layers.detail.as_ref().is_some_and(|picture| matches!(picture.pixels, Pixels::Host(_))) {
            let delay = last_frame.replace(now).map_or(Duration::ZERO, |last| now - last);
            let frame = RecordedFrame { delay, layers: view.layers.clone(), camera: view.camera, style: view.style };
            // If the encoder is behind, drop this frame and its duration. Filling the gap with repeats of another frame
            // would only give the encoder more work.
            let _ = frames.try_send(frame);
        }
    }

    pub(super) fn check_recording(&mut self) {
        let Some(outcome) = self.recording.as_mut().and_then(|recording| recording.encoder.take_result()) else {
            return;
        };
        self.recording = None;
        self.needs_redraw = true;
        match outcome {
            Ok(saved) => self.show_message(saved),
            Err(error) => {
                self.stop_quitting();
                self.report(error);
            }
        }
    }
}
