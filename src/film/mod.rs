//! Writes frames out as they come: as numbered PNG files, a GIF, or a video.

mod delays;
mod ffmpeg;
mod gif_colours;
mod gif_writer;

use std::path::Path;

pub use delays::Delays;
use ffmpeg::{Container, Video};
use gif_writer::GifWriter;
use gigalife_core::{
    Error, Result,
    output::{Numbered, OutputFile},
};
use gigalife_sim::picture::{Frame, write_frame_png};

/// The longest side of a frame, in pixels. Few players take more.
const LONGEST_FRAME_SIDE: u32 = 8192;

/// The lowest frame rate. A GIF stores a frame's delay in 16 bits, as hundredths of a second.
const LEAST_FPS: f64 = 0.01;
/// Browsers slow down a GIF whose frames last less than two hundredths of a second.
const MOST_GIF_FPS: f64 = 50.0;
/// WebM counts time in thousandths of a second, which limits the frame rate.
const MOST_FPS: f64 = 1000.0;

/// The kind of film that an output's file name asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilmKind {
    Numbered,
    Gif,
    Video(Container),
}

impl FilmKind {
    /// Returns `None` if the name is not a film's. A single PNG is not a film.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "png" if Numbered::is_pattern(path) => Some(Self::Numbered),
            "gif" => Some(Self::Gif),
            "mp4" => Some(Self::Video(Container::Mp4)),
            "webm" => Some(Self::Video(Container::WebM)),
            _ => None,
        }
    }

    fn required_of(path: &Path) -> Result<Self> {
        Self::of(path).ok_or_else(|| {
            Error::invalid("a film's name ends in .mp4, .webm or .gif, or is like f%05d.png").about(path.display())
        })
    }

    pub fn check_fps(self, fps: f64) -> Result<()> {
        let (name, most) = if self == Self::Gif { ("a GIF", MOST_GIF_FPS) } else { ("a video", MOST_FPS) };
        if (LEAST_FPS..=most).contains(&fps) {
            Ok(())
        } else {
            Err(Error::invalid(format!("{name} has from {LEAST_FPS} to {most} frames a second, not {fps}")))
        }
    }
}

enum Writer {
    Numbered(Numbered),
    Gif(Box<GifWriter>),
    Video(Box<Video>),
}

/// A film being written. A GIF or a video replaces its target only in [`finish`](Self::finish).
pub struct Film {
    writer: Writer,
    size: [usize; 2],
    has_frames: bool,
}

impl Film {
    /// Checks that the film could be written, and that `ffmpeg` works if it is needed. No file is changed.
    pub fn check(path: &Path) -> Result<()> {
        match FilmKind::required_of(path)? {
            FilmKind::Numbered => OutputFile::check(&Numbered::new(path)?.next_path()),
            FilmKind::Gif => OutputFile::check(path),
            FilmKind::Video(container) => {
                container.encoder().map_err(|error| error.about(path.display()))?;
                OutputFile::check(path)
            }
        }
    }

    pub fn create(path: &Path, size: [u32; 2], fps: f64) -> Result<Self> {
        Self::start(path, size, fps, false)
    }

    /// Starts a film whose frames come in real time. A video is then encoded faster, and is larger.
    pub fn create_live(path: &Path, size: [u32; 2], fps: f64) -> Result<Self> {
        Self::start(path, size, fps, true)
    }

    fn start(path: &Path, size: [u32; 2], fps: f64, is_live: bool) -> Result<Self> {
        let kind = FilmKind::required_of(path)?;
        let longest_side = if kind == FilmKind::Gif { u16::MAX.into() } else { LONGEST_FRAME_SIDE };
        let checked = kind.check_fps(fps).and(check_size(size.map(u64::from), longest_side));
        checked.map_err(|error| error.about(path.display()))?;
        let writer = match kind {
            FilmKind::Numbered => Writer::Numbered(Numbered::new(path)?),
            FilmKind::Gif => Writer::Gif(Box::new(GifWriter::create(path, size.map(|side| side as u16), fps)?)),
            FilmKind::Video(container) => Writer::Video(Box::new(Video::start(path, container, size, fps, is_live)?)),
        };
        Ok(Self { writer, size: size.map(|side| side as usize), has_frames: false })
    }

    pub fn add(&mut self, frame: &Frame) -> Result<()> {
        let [width, height] = self.size;
        if [frame.width, frame.height] != self.size || frame.pixels.len() != width * height {
            let found = format!("{}x{}", frame.width, frame.height);
            return Err(Error::invalid(format!("a frame of {found} does not fit a film of {width}x{height}")));
        }
        self.has_frames = true;
        match &mut self.writer {
            Writer::Numbered(names) => write_frame_png(&names.next_path(), frame, None).map(|()| names.next += 1),
            Writer::Gif(gif) => gif.add(frame),
            Writer::Video(video) => video.add(frame),
        }
    }

    /// Completes the film. If no frame was added, the target file is left as it was.
    pub fn finish(self) -> Result<()> {
        match self.writer {
            Writer::Gif(gif) if self.has_frames => gif.finish(),
            Writer::Video(video) if self.has_frames => video.finish(),
            _ => Ok(()),
        }
    }
}

/// Returns the size if it is within the limits for a frame.
pub fn check_frame_size(size: [u64; 2]) -> Result<[u32; 2]> {
    check_size(size, LONGEST_FRAME_SIDE)
}

fn check_size(size @ [width, height]: [u64; 2], longest_side: u32) -> Result<[u32; 2]> {
    if size.iter().all(|side| (1..=longest_side.into()).contains(side)) {
        Ok(size.map(|side| side as u32))
    } else {
        Err(Error::limit(format!("a frame has from 1 to {longest_side} pixels a side, not {width}x{height}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_film_takes_only_frames_of_its_size_and_needs_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.gif");
        let mut film = Film::create(&path, [2, 2], 10.0).unwrap();
        let error = film.add(&Frame { width: 4, height: 1, pixels: vec![[0; 3]; 4] }).unwrap_err();
        assert!(error.to_string().contains("4x1"), "{error}");
        // A film must be able to move between threads, since the window finishes its films on another thread.
        std::thread::spawn(|| film.finish()).join().unwrap().unwrap();
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
