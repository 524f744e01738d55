//! Writes the frames of a run: a film, numbered files, or a single PNG. Frames have a schedule apart from the reports.

mod bookmark;
mod drawing;
mod plane_gif;
mod schedule;
mod store;

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
};

pub use bookmark::Bookmark;
use drawing::Drawing;
use gigalife_core::{
    Error, ErrorKind, Format, Rect, Result,
    cells::{Cells, Tiles},
    format::{Document, Header, Target},
    numbers::counted,
    output::{Numbered, keep_unfinished},
};
use gigalife_sim::{
    Simulation,
    picture::{Colouring, Frame, write_frame_png},
};
use plane_gif::PlaneGif;
use schedule::{Schedule, WARM_UPS};
use store::{Store, StoredFrame};

use super::{Arguments, paths::Output};
use crate::{
    cli::{claims::InTheWay, console, signals::interruptibly},
    film::{Delays, Film, FilmKind},
};

const USUAL_FPS: f64 = 30.0;

/// A single zoomed-out picture in heat or age colours is preceded by discarded frames, which build up those colours.
/// They are this many generations apart, which is the batch that an engine steps at once.
const WIDE_SPACING: u64 = 24;

/// Under `--until-stable`, a frame waits until the run is known to reach its generation. A waiting frame takes about
/// this many bytes besides its cells or pixels.
const HELD_FRAME_BYTES: usize = 512;

/// Saves each frame as a pattern file.
struct Patterns {
    format: Format,
    header: Header,
    region: Option<Rect>,
    /// Warnings about what the file format could not store of the latest frame. They are kept and printed once, since
    /// printing them for every frame would flood the terminal.
    notes: Vec<String>,
}

impl Patterns {
    fn save(&mut self, path: &Path, generation: u64, cells: &dyn Cells) -> Result<()> {
        self.header.generation = generation;
        let document = pollster::block_on(Document::new(&self.header, cells, self.region))?;
        self.notes = pollster::block_on(Target::in_format(path, self.format).save(&document))?;
        Ok(())
    }
}

enum Writer {
    PlaneGif(PlaneGif),
    /// The renderer's frames go into a film, or else each into a PNG file.
    Rendered(Box<Drawing>, Option<Box<Film>>),
    Patterns(Box<Patterns>),
    /// A write has failed and been reported, so no more frames are written.
    Failed,
}

enum Held {
    Cells(Tiles),
    Frame(StoredFrame),
}

impl Held {
    fn bytes(&self) -> usize {
        match self {
            Self::Cells(cells) => HELD_FRAME_BYTES + cells.bytes(),
            Self::Frame(frame) => HELD_FRAME_BYTES + frame.bytes,
        }
    }
}

pub struct Frames<'a> {
    path: &'a Path,
    /// The frames' file names, if each frame has its own file.
    numbered: Option<Numbered>,
    schedule: Schedule,
    writer: Writer,
    /// The last generation that was drawn. After a device fault, the run repeats generations without drawing them.
    drawn: Option<u64>,
    written: Option<u64>,
    /// Whether the film is complete, so that no more frames may be added.
    has_ended: bool,
    /// Frames that are not written yet, with their generations. Under `--until-stable` the run ends at the first
    /// repeat, which is detected only later, so they may turn out to lie past the end.
    held: VecDeque<(u64, Held)>,
    /// Numbered frames that may turn out to lie past the end of an `--until-stable` run, each as its generation and the
    /// previous frame's. They are written at once and deleted later if need be, since a run resumed from a checkpoint
    /// would never write frames that had still been waiting.
    revocable: VecDeque<(u64, Option<u64>)>,
    pub held_bytes: usize,
    store: Store,
}

impl<'a> Frames<'a> {
    /// Returns `None` if the output has no frames. `bookmark` is a checkpoint's record of the frames written so far. If
    /// it matches the output's files, the numbering continues from there.
    pub fn new(
        arguments: &Arguments,
        output: &Output<'a>,
        subject: Option<Rect>,
        simulation: &Simulation,
        stop: Option<u64>,
        bookmark: Option<Bookmark>,
    ) -> Result<Option<Self>> {
        let options = &arguments.picture;
        let (path, kind) = match *output {
            Output::Film(path, kind) => (path, Some(kind)),
            Output::Patterns(target) => (target.path, Some(FilmKind::Numbered)),
            Output::Png(path) if output.has_camera(options) => (path, None),
            _ => return Ok(None),
        };
        if let Some((from, stop)) = options.from.zip(stop).filter(|(from, stop)| from > stop) {
            return Err(Error::invalid(format!("--from {from} lies past the end of the run, at generation {stop}")));
        }
        // With several cells to a pixel, blinkers would glow like active regions unless frames are an even number of
        // generations apart.
        let [width, height] = options.frame.unwrap_or(drawing::USUAL_SIZE).map(u64::from);
        let is_larger = subject.is_some_and(|cells| cells.width() > width || cells.height() > height);
        let is_afar = arguments.scale.map_or(is_larger, |scale| scale < 1.0);
        let glows = matches!(options.colours, Some(Colouring::Heat | Colouring::Age | Colouring::Activity));
        let usual_every = if glows && is_afar { 2 } else { 1 };
        let (every, usual_fps) = match kind {
            None => (None, USUAL_FPS),
            Some(FilmKind::Gif) => {
                (arguments.every.or(options.imply_motion().then_some(usual_every)), Delays::USUAL_FPS)
            }
            Some(_) => (arguments.every.or(Some(usual_every)), USUAL_FPS),
        };
        let (fps, colouring) = (options.fps.unwrap_or(usual_fps), options.colours.unwrap_or_default());
        let (mut numbered, mut start, mut written) = (output.numbered()?, simulation.generation(), None);
        if let Some((names, bookmark)) = numbered.as_mut().zip(bookmark).filter(|(names, mark)| mark.is_of(names)) {
            (names.next, written) = (bookmark.count, Some(bookmark.generation));
            // A new run draws its first generation, but a resumed one waits for the next multiple of `--every`, so that
            // its frames are those of an unbroken run.
            start = start.checked_next_multiple_of(every.unwrap_or(1)).into_iter().chain(stop).min().unwrap_or(start);
        }
        let schedule = Schedule {
            first: if every.is_some() { Some(options.from.unwrap_or(0).max(start)) } else { stop },
            every,
            stop,
            warm_up_spacing: matches!(colouring, Colouring::Heat | Colouring::Age)
                .then(|| every.unwrap_or(WIDE_SPACING)),
            colouring,
        };
        if kind.is_some() && numbered.is_none() && simulation.generation() > 0 {
            // A killed run leaves its unfinished film in a temporary file, which creating the new film would delete.
            // Keep that file, since it is the only record of the earlier generations.
            for kept in keep_unfinished(path)? {
                console::note(&format!("an earlier run was killed, and its film so far is kept as {}", kept.display()));
            }
        }
        let writer = if let Output::Patterns(target) = *output {
            let (header, region) = (simulation.header().clone(), arguments.region);
            Writer::Patterns(Box::new(Patterns { format: target.format, header, region, notes: Vec::new() }))
        } else if subject.is_none() && !output.has_camera(options) {
            Writer::PlaneGif(PlaneGif::new(arguments.scale, fps, simulation.rule()))
        } else {
            let drawing = Drawing::new(arguments, kind, subject, fps, every.is_none(), simulation.rule())?;
            let film = (kind.is_some() && numbered.is_none()).then(|| Film::create(path, drawing.size, fps));
            Writer::Rendered(Box::new(drawing), film.transpose()?.map(Box::new))
        };
        Ok(Some(Self {
            path,
            numbered,
            schedule,
            writer,
            drawn: written,
            written,
            has_ended: false,
            held: VecDeque::new(),
            revocable: VecDeque::new(),
            held_bytes: 0,
            store: Store::default(),
        }))
    }

    /// Returns the existing numbered files that belong to some other run. Even those numbered past this run's last
    /// frame are included, since they would look like the end of its film.
    pub fn in_the_way(&self) -> Option<InTheWay<'a>> {
        let files = self.numbered.as_ref()?.existing();
        let reason = format!("has {} from an earlier run", counted(files.len() as u64, "frame"));
        Some(InTheWay { name: self.path, files, reason })
    }

    pub fn bookmark(&self) -> Option<Bookmark> {
        Bookmark::at_last_of(self.numbered.as_ref()?, self.written?)
    }

    pub fn are_numbered(&self) -> bool {
        self.numbered.is_some()
    }

    fn next_path(&self) -> PathBuf {
        self.numbered.as_ref().map_or_else(|| self.path.to_owned(), Numbered::next_path)
    }

    /// Returns `target`, or an earlier generation at which the run has to stop for a frame.
    pub fn next_stop(&self, now: u64, target: u64) -> u64 {
        match self.schedule.next_after(now.max(self.drawn.unwrap_or(0))) {
            Some(frame) if frame <= target => self.schedule.approach(now, frame),
            _ => target,
        }
    }

    /// Draws this generation if a frame is due. If `room` is given, the run may yet end before this generation, so the
    /// frame is provisional until `release`. It may wait in memory if it fits in `room` bytes.
    pub fn take_if_due(&mut self, simulation: &Simulation, room: Option<usize>) -> Result<()> {
        let now = simulation.generation();
        if Some(now) <= self.drawn {
            return Ok(());
        }
        if !self.schedule.is_frame(now) {
            return self.warm_up_if_due(simulation);
        }
        let before = self.written;
        match room {
            Some(room) if self.numbered.is_none() => self.hold(simulation, room)?,
            _ => self.write(simulation)?,
        }
        if room.is_some() && self.written != before {
            self.revocable.push_back((now, before));
        }
        self.drawn = Some(now);
        Ok(())
    }

    fn warm_up_if_due(&mut self, simulation: &Simulation) -> Result<()> {
        let (schedule, now) = (&mut self.schedule, simulation.generation());
        let (Writer::Rendered(drawing, _), Some(first)) = (&mut self.writer, schedule.first) else { return Ok(()) };
        // Heat and age colours are built up by discarded frames before a single picture. If that has at least a pixel
        // to a cell, those frames must be one generation apart. This is decided near the end of the run, since on the
        // plane the scale depends on how far the cells have spread.
        if schedule.every.is_none()
            && schedule.warm_up_spacing == Some(WIDE_SPACING)
            && first.saturating_sub(now) <= WARM_UPS * WIDE_SPACING
            && drawing.preview(simulation, first)?.scale >= 1.0
        {
            schedule.warm_up_spacing = Some(1);
        }
        if schedule.is_warm_up(now) {
            drawing.draw(simulation, first)?;
            self.drawn = Some(now);
        }
        Ok(())
    }

    fn write(&mut self, simulation: &Simulation) -> Result<()> {
        let now = simulation.generation();
        match &mut self.writer {
            Writer::Rendered(drawing, _) => {
                let (frame, label) = (drawing.draw(simulation, now)?, drawing.label.take());
                self.add_picture(now, &frame, label)
            }
            _ => self.add_cells(now, simulation),
        }
    }

    fn add_picture(&mut self, generation: u64, frame: &Frame, label: Option<String>) -> Result<()> {
        let path = self.next_path();
        let outcome = match &mut self.writer {
            Writer::Rendered(_, Some(film)) => film.add(frame),
            Writer::Rendered(_, None) => write_frame_png(&path, frame, label),
            _ => return Ok(()),
        };
        self.note_written(generation, outcome)
    }

    fn add_cells(&mut self, generation: u64, cells: &dyn Cells) -> Result<()> {
        let path = self.next_path();
        let outcome = match &mut self.writer {
            Writer::PlaneGif(gif) => gif.add(cells),
            Writer::Patterns(patterns) => match interruptibly(|| patterns.save(&path, generation, cells)) {
                Ok(None) => {
                    self.has_ended = true;
                    return Ok(());
                }
                saved => saved.map(drop),
            },
            _ => return Ok(()),
        };
        self.note_written(generation, outcome)
    }

    fn note_written(&mut self, generation: u64, outcome: Result<()>) -> Result<()> {
        match outcome.as_ref().map_err(Error::kind) {
            Ok(()) => {
                self.written = Some(generation);
                self.numbered.iter_mut().for_each(|names| names.next += 1);
            }
            // After a failed write, stop writing: another try at the end of the run would hide the first error.
            Err(ErrorKind::Write) => self.writer = Writer::Failed,
            Err(ErrorKind::Limit) => self.has_ended = true,
            Err(_) => {}
        }
        outcome
    }

    fn hold(&mut self, simulation: &Simulation, room: usize) -> Result<()> {
        let now = simulation.generation();
        let held = match &mut self.writer {
            Writer::Rendered(drawing, _) => Held::Frame(self.store.keep(&drawing.draw(simulation, now)?, room)?),
            _ => Held::Cells(Tiles::copy_of(simulation, Rect::PLANE)?),
        };
        self.held_bytes += held.bytes();
        self.held.push_back((now, held));
        Ok(())
    }

    /// Writes the frames that were waiting until the run was known to reach them, up to and including generation
    /// `last`.
    pub fn release(&mut self, last: u64) -> Result<()> {
        while self.revocable.pop_front_if(|(generation, _)| *generation <= last).is_some() {}
        while let Some((generation, held)) = self.held.pop_front_if(|(generation, _)| *generation <= last) {
            self.held_bytes -= held.bytes();
            match held {
                Held::Cells(cells) => self.add_cells(generation, &cells)?,
                Held::Frame(stored) => {
                    self.add_picture(generation, &stored.into_frame()?, None)?;
                }
            }
        }
        Ok(())
    }

    /// Writes the waiting frames that the run did reach, deletes any written past its end, and then adds a frame of its
    /// last generation if `shows_last` is set.
    pub fn end(&mut self, simulation: &Simulation, shows_last: bool) -> Result<()> {
        if std::mem::replace(&mut self.has_ended, true) {
            return Ok(());
        }
        let now = simulation.generation();
        self.release(now)?;
        if let Some(names) = &mut self.numbered {
            while let Some((_, before)) = self.revocable.pop_back() {
                names.next -= 1;
                self.written = before;
                let path = names.next_path();
                std::fs::remove_file(&path).map_err(|cause| Error::write(cause).about(path.display()))?;
            }
        }
        if self.schedule.every.is_some() && Some(now) < self.schedule.first && self.written.is_none() {
            console::note(&format!("the run ended before --from, so {} is not written", self.path.display()));
        } else if shows_last && Some(now) > self.written {
            self.write(simulation)?;
        }
        Ok(())
    }

    /// Adds a frame of the run's last generation, and completes the file.
    pub fn finish(mut self, simulation: &Simulation) -> Result<()> {
        self.end(simulation, true)?;
        match self.writer {
            Writer::PlaneGif(gif) if self.written.is_some() => gif.save(self.path),
            Writer::Rendered(_, Some(film)) => film.finish(),
            Writer::Patterns(patterns) => {
                console::notes(&patterns.notes);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
