//! The frames of a run: those of a film, or the one of a rendered PNG.

mod drawing;
mod schedule;
mod store;

use std::{collections::VecDeque, path::Path};

use drawing::Drawing;
use schedule::{Schedule, WARM_UPS};
use store::{Store, StoredFrame};

use super::{Arguments, paths::Output};
use crate::{
    Error, ErrorKind, Rect, Result, Simulation,
    cells::Tiles,
    cli::console,
    picture::{Animation, Colouring, Delays, Film, FilmKind, Frame, write_labelled_png},
};

const USUAL_FPS: f64 = 30.0;

/// Between the warm-ups of a single picture in which a pixel holds several cells: a whole pass.
const WIDE_SPACING: u64 = 24;

/// About what a held frame takes besides its cells or pixels.
const HELD_FRAME_BYTES: usize = 512;

enum Sink<'a> {
    Png(&'a Path),
    Film(Box<Film>),
}

impl Sink<'_> {
    fn add(&mut self, frame: &Frame, drawing: &Drawing) -> Result<()> {
        match self {
            Self::Png(path) => write_labelled_png(path, frame, drawing.label.clone()),
            Self::Film(film) => film.add(frame),
        }
    }
}

enum Maker<'a> {
    /// A GIF of just the cells, which draws them itself.
    Plain(Box<Animation>),
    Rendered(Box<Drawing>, Sink<'a>),
    /// A write has failed, and the run has been told.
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
    /// The region, or else the grid.
    subject: Option<Rect>,
    schedule: Schedule,
    maker: Maker<'a>,
    /// The last generation that was drawn. After a fault, those up to it are passed again.
    drawn: Option<u64>,
    written: Option<u64>,
    /// Frames that may lie past the end of the first cycle, with their generations.
    held: VecDeque<(u64, Held)>,
    pub held_bytes: usize,
    store: Store,
}

impl<'a> Frames<'a> {
    /// `None` if the output has no frames.
    pub fn new(
        arguments: &Arguments,
        output: &Output<'a>,
        subject: Option<Rect>,
        simulation: &Simulation,
        stop: Option<u64>,
    ) -> Result<Option<Self>> {
        let options = &arguments.picture;
        let (path, kind) = match *output {
            Output::Film(path, kind) => (path, Some(kind)),
            Output::Png(path) if output.is_rendered(options) => (path, None),
            _ => return Ok(None),
        };
        if let Some((from, stop)) = options.from.zip(stop).filter(|(from, stop)| from > stop) {
            return Err(Error::invalid(format!("--from {from} lies past the end of the run, at generation {stop}")));
        }
        // From afar blinkers would look like fire, unless frames are an even number of generations apart.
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
        let schedule = Schedule {
            first: if every.is_some() { Some(options.from.unwrap_or(0).max(simulation.generation())) } else { stop },
            every,
            stop,
            warm_up_spacing: matches!(colouring, Colouring::Heat | Colouring::Age)
                .then(|| every.unwrap_or(WIDE_SPACING)),
            colouring,
        };
        let maker = if output.is_rendered(options) {
            let drawing = Drawing::new(arguments, kind, subject, fps, every.is_none())?;
            let sink = if kind.is_some() {
                Sink::Film(Box::new(Film::create(path, drawing.size, fps)?))
            } else {
                Sink::Png(path)
            };
            Maker::Rendered(Box::new(drawing), sink)
        } else {
            Maker::Plain(Box::new(Animation::new(path, subject, arguments.scale, fps, simulation.rule())?))
        };
        Ok(Some(Self {
            path,
            subject,
            schedule,
            maker,
            drawn: None,
            written: None,
            held: VecDeque::new(),
            held_bytes: 0,
            store: Store::default(),
        }))
    }

    /// Where the run should step to next, if nothing else needs it to stop before `target`.
    pub fn next_stop(&self, now: u64, target: u64) -> u64 {
        match self.schedule.next_after(now.max(self.drawn.unwrap_or(0))) {
            Some(frame) if frame <= target => self.schedule.approach(now, frame),
            _ => target,
        }
    }

    /// Draws this generation if it is due. With `room`, the frame is held until `release`, in that much memory.
    pub fn take_if_due(&mut self, simulation: &Simulation, room: Option<usize>) -> Result<()> {
        let now = simulation.generation();
        if Some(now) <= self.drawn {
            return Ok(());
        }
        if !self.schedule.is_frame(now) {
            return self.warm_up_if_due(simulation);
        }
        match room {
            Some(room) => self.hold(simulation, room)?,
            None => self.write(simulation)?,
        }
        self.drawn = Some(now);
        Ok(())
    }

    fn warm_up_if_due(&mut self, simulation: &Simulation) -> Result<()> {
        let (schedule, now) = (&mut self.schedule, simulation.generation());
        let (Maker::Rendered(drawing, _), Some(first)) = (&mut self.maker, schedule.first) else { return Ok(()) };
        // On the plane, a picture's scale is known only near the end.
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
        let outcome = match &mut self.maker {
            Maker::Plain(animation) => animation.add(simulation),
            Maker::Rendered(drawing, sink) => sink.add(&drawing.draw(simulation, now)?, drawing),
            Maker::Failed => Ok(()),
        };
        self.note_written(now, outcome)
    }

    fn note_written(&mut self, generation: u64, outcome: Result<()>) -> Result<()> {
        self.written = Some(generation);
        // Trying again at the end would only hide the first error behind another.
        if outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Write) {
            self.maker = Maker::Failed;
        }
        outcome
    }

    fn hold(&mut self, simulation: &Simulation, room: usize) -> Result<()> {
        let now = simulation.generation();
        let held = match &mut self.maker {
            Maker::Rendered(drawing, _) => Held::Frame(self.store.keep(&drawing.draw(simulation, now)?, room)?),
            _ => Held::Cells(Tiles::copy_of(simulation, self.subject.unwrap_or(Rect::PLANE))?),
        };
        self.held_bytes += held.bytes();
        self.held.push_back((now, held));
        Ok(())
    }

    /// Writes the held frames up to and including this generation.
    pub fn release(&mut self, last: u64) -> Result<()> {
        while let Some((generation, held)) = self.held.pop_front_if(|(generation, _)| *generation <= last) {
            self.held_bytes -= held.bytes();
            let outcome = match (&mut self.maker, held) {
                (Maker::Plain(animation), Held::Cells(cells)) => animation.add(&cells),
                (Maker::Rendered(drawing, sink), Held::Frame(frame)) => sink.add(&frame.into_frame()?, drawing),
                _ => Ok(()),
            };
            self.note_written(generation, outcome)?;
        }
        Ok(())
    }

    /// Adds the generation that the run ended on, and completes the file.
    pub fn finish(mut self, simulation: &Simulation) -> Result<()> {
        let now = simulation.generation();
        self.release(now)?;
        if self.schedule.every.is_none() || Some(now) >= self.schedule.first {
            if Some(now) > self.written {
                self.write(simulation)?;
            }
        } else if self.written.is_none() {
            console::note(&format!("the run ended before --from, so {} is not written", self.path.display()));
            return Ok(());
        }
        match self.maker {
            Maker::Plain(animation) => animation.finish(),
            Maker::Rendered(_, Sink::Film(film)) => film.finish(),
            Maker::Rendered(_, Sink::Png(_)) | Maker::Failed => Ok(()),
        }
    }
}
