//! Encodes the frames of a recording as a video file.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use futures_lite::StreamExt;
use gigalife_core::{Error, Result, output::new_files};
use gigalife_sim::picture::Frame;
use gigalife_view::viewer::{RecordedFrame, RecordedFrames};

use crate::film::Film;

const FRAME_RATE: f64 = 30.0;

/// A pause in which the view does not change is shortened to this in the video.
const LONGEST_STILL: Duration = Duration::from_secs(2);

/// Writes a video, or a folder of PNG frames if no encoder is available. Returns a message that says where.
pub fn record(generation: u64, size: [u32; 2], frames: RecordedFrames) -> Result<String> {
    // Video encoders need an even width and height.
    let size = size.map(|side| (side & !1).max(2));
    let video = new_files::usual_path(generation, ".mp4");
    let Err(refusal) = Film::check(&new_files::free_path(&video)) else {
        let (video, ()) =
            new_files::write(&video, |draft| fill(Film::create_live(draft, size, FRAME_RATE)?, size, frames))?;
        return Ok(format!("Saved {}.", video.display()));
    };
    let folder = new_files::create_folder(&new_files::usual_path(generation, "-frames"))?;
    // Name the folder relative to the working directory, since a % anywhere in its full path would be read as the
    // placeholder for the frame number.
    let names = PathBuf::from(folder.file_name().unwrap_or_default()).join("%05d.png");
    fill(Film::create(&names, size, FRAME_RATE)?, size, frames)?;
    Ok(format!("Saved frames in {}, as {refusal}.", folder.display()))
}

/// Writes each frame repeatedly for as long as it was on the screen, so that the video plays at the real pace.
fn fill(mut film: Film, size: [u32; 2], mut frames: RecordedFrames) -> Result<()> {
    let mut shown = pollster::block_on(frames.next());
    if shown.is_none() {
        return Err(Error::invalid("the recording ended before its first frame"));
    }
    let (mut length, mut written) = (Duration::ZERO, 0);
    while let Some(RecordedFrame { layers, mut camera, style, .. }) = shown {
        let waiting_since = Instant::now();
        shown = pollster::block_on(frames.next());
        length += shown.as_ref().map_or(waiting_since.elapsed(), |next| next.delay).min(LONGEST_STILL);
        let due = 1 + (length.as_secs_f64() * FRAME_RATE) as u64;
        if due > written {
            camera.resize(size);
            let frame = Frame::of(&layers, &camera, style);
            (written..due).try_for_each(|_| film.add(&frame))?;
            written = due;
        }
    }
    film.finish()
}
