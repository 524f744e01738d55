//! The viewer: plain state that actions change, with time passed in. The window, its panel and the
//! terminal view only emit actions and show the state.

mod action;
mod clock;
mod editing;
mod files;
mod form;
pub mod keys;
pub mod panel;
mod running;
mod sight;
pub mod terminal;
pub mod window;

use std::time::Instant;

pub use action::{Action, Request, Tool, Transform};
use clock::Clock;
use editing::Editor;
pub use files::name_of;
pub use form::Form;
use sight::Sight;

use crate::{
    Error, ErrorKind, Result, Simulation,
    analysis::verify::Check,
    numbers::{grouped, metric},
    picture::Colouring,
    simulation::{
        Recovery,
        timeline::{Budget, Timeline},
    },
};

/// Copying more cells than this at once would stall the window.
const TIMELINE_BUDGET: Budget = Budget { bytes: 768 << 20, largest_copy: 1 << 28 };

/// Something to tell the user, until the next one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub text: String,
    pub is_error: bool,
}

pub struct Viewer {
    pub simulation: Simulation,
    pub clock: Clock,
    pub sight: Sight,
    pub editor: Editor,
    timeline: Timeline,
    /// A generation to reach as fast as possible, and since when.
    seeking: Option<(u64, Option<Instant>)>,
    /// A generation at which to pause.
    stop: Option<u64>,
    check: Option<Check>,
    /// The settings in force, and why the last change to them was refused.
    pub form: Form,
    pub form_error: Option<String>,
    pub file_name: Option<String>,
    pub has_unsaved_edits: bool,
    /// An action that waits for leave to lose unsaved edits.
    pub question: Option<Action>,
    pub message: Option<Message>,
    pub requests: Vec<Request>,
    /// A failure of the device, which whoever shows the viewer answers with `recover`.
    pub fault: Option<Error>,
    recovery: Recovery,
    last_fault: Option<Instant>,
    /// Whether anything has changed since this was last cleared.
    pub needs_showing: bool,
}

impl Viewer {
    /// Starts running, and pauses at `stop`.
    pub fn new(simulation: Simulation, stop: Option<u64>) -> Result<Self> {
        Ok(Self {
            timeline: Timeline::starting_at(&simulation, TIMELINE_BUDGET)?,
            sight: Sight::new(simulation.topology()),
            form: Form::describing(&simulation, "0.5", "1"),
            simulation,
            clock: Clock::new(),
            editor: Editor::new(),
            seeking: None,
            stop,
            check: None,
            form_error: None,
            file_name: None,
            has_unsaved_edits: false,
            question: None,
            message: None,
            requests: Vec::new(),
            fault: None,
            recovery: Recovery::default(),
            last_fault: None,
            needs_showing: true,
        })
    }

    /// A failure becomes the message, and leaves the universe as it was.
    pub fn act(&mut self, action: Action) {
        self.needs_showing = true;
        // Applying keeps today's cells, but not the edits of other generations.
        let spans_generations =
            self.simulation.generation() > self.timeline.start() || self.timeline.next_edit().is_some();
        let loses_timeline = matches!(action, Action::Apply(_)) && spans_generations;
        if (action.loses_edits() || loses_timeline) && self.has_unsaved_edits {
            self.question = Some(action);
        } else if let Err(error) = self.perform(action) {
            self.report(error);
        }
    }

    pub fn can_undo(&self) -> bool {
        self.timeline.can_undo()
    }

    pub fn can_redo(&self) -> bool {
        self.timeline.can_redo()
    }

    fn say(&mut self, text: impl Into<String>) {
        self.message = Some(Message { text: text.into(), is_error: false });
    }

    pub fn report(&mut self, error: Error) {
        self.needs_showing = true;
        self.message = Some(Message { text: error.to_string(), is_error: true });
        if error.kind() == ErrorKind::Device {
            self.fault = Some(error);
        }
    }

    fn perform(&mut self, action: Action) -> Result<()> {
        let sight = &mut self.sight;
        match action {
            Action::ToggleRunning => self.toggle_running(),
            Action::Step => self.step_by(1)?,
            Action::Stride => self.step_by(self.clock.speed().unwrap_or(100_000))?,
            Action::StepBack => self.go_to(self.destination().saturating_sub(1))?,
            Action::GoTo(generation) => self.go_to(generation)?,
            Action::Reset => self.go_to(self.timeline.start())?,
            Action::ChangeSpeed(steps) => self.clock.change_speed(steps),
            Action::Check => self.begin_check()?,

            Action::Resize(size) => sight.resize(size, &self.simulation)?,
            Action::Zoom(steps) => sight.zoom(steps, None),
            Action::ZoomAtPointer(steps) => sight.zoom(steps, self.editor.pointer),
            Action::Scroll(right, down) => sight.scroll(right, down),
            Action::Pan(pixels) => sight.steer().pan(pixels),
            Action::Fit => sight.fit(sight.live_cells(&self.simulation)?),
            Action::FitGrid => {
                sight.fit(self.simulation.topology().grid().map_or_else(|| sight.live_cells(&self.simulation), Ok)?)
            }
            Action::Centre => sight.camera.centre_on(sight.live_cells(&self.simulation)?),
            Action::CentreOn(rect) => sight.steer().centre_on(rect),
            Action::ToggleFollowing => sight.toggle_following(&self.simulation)?,

            Action::Point(pixel) => self.point(pixel)?,
            Action::Press => self.press()?,
            Action::Grab => self.editor.grab(),
            Action::Release => self.editor.release(),
            Action::UseTool(tool) => self.editor.tool = tool,
            Action::SelectAll => {
                self.editor.selection = self.simulation.census()?.bounds().or(self.simulation.topology().grid())
            }
            Action::Cancel => self.cancel(),
            Action::Cut => self.copy().and_then(|()| self.clear())?,
            Action::Copy => self.copy()?,
            Action::AskToPaste => self.requests.push(Request::PasteClipboard),
            Action::Paste(text) => self.float(text.parse().map_err(|error: Error| error.about("the clipboard"))?)?,
            Action::Stamp(name) => self.float(crate::Pattern::builtin(name)?)?,
            Action::Transform(transform) => self.transform(transform)?,
            Action::Clear => self.clear()?,
            Action::RandomFill => self.random_fill()?,
            Action::Undo => self.travel(Timeline::undo, "there is nothing to undo")?,
            Action::Redo => self.travel(Timeline::redo, "there is nothing to redo")?,

            Action::New => self.new_universe()?,
            Action::AskToOpen => self.requests.push(Request::ChooseFileToOpen),
            Action::AskToOpenClipboard => self.requests.push(Request::OpenClipboard),
            Action::AskToSave => self.requests.push(Request::ChooseFileToSave),
            Action::Open(path) => self.open(&path)?,
            Action::OpenText(text) => {
                self.open_pattern(text.parse().map_err(|error: Error| error.about("the clipboard"))?)?
            }
            Action::OpenBuiltin(name) => self.open_pattern(crate::Pattern::builtin(name)?)?,
            Action::Save(path) => self.save(&path)?,
            Action::Apply(form) => self.apply_form(&form, false)?,
            Action::Soup(form) => self.apply_form(&form, true)?,
            Action::Screenshot => self.screenshot()?,
            Action::Quit => self.requests.push(Request::Quit),
            Action::Discard => self.question.take().map_or(Ok(()), |action| self.perform(action))?,

            Action::Colour(colouring) => sight.set_colouring(colouring),
            Action::NextColouring => sight.set_colouring(match sight.colouring {
                Colouring::Plain => Colouring::Changes,
                Colouring::Changes => Colouring::Activity,
                Colouring::Activity | Colouring::Heat | Colouring::Age => Colouring::Plain,
            }),
            Action::ToggleTheme => sight.toggle_theme(),
            Action::ToggleGridLines => sight.has_grid_lines ^= true,
            Action::ToggleDrawing => sight.is_drawing ^= true,
            Action::TogglePanel => sight.has_panel ^= true,
            Action::ToggleHelp => sight.has_help ^= true,
            Action::ToggleFullScreen => self.requests.push(Request::ToggleFullScreen),
        }
        Ok(())
    }

    fn cancel(&mut self) {
        let was_open = self.question.take().is_some()
            || std::mem::take(&mut self.sight.has_help)
            || self.editor.floating.take().is_some();
        if !was_open && self.seeking.is_some() {
            self.toggle_running();
        } else if !was_open && self.message.take().is_none() {
            self.editor.selection = None;
        }
    }

    /// The generation and its population. While a large universe runs, they are of the last count.
    pub fn figures(&self) -> (u64, Option<u64>) {
        match self.sight.overview().filter(|overview| self.sight.is_drawing || self.sight.is_current(overview)) {
            Some(overview) => (overview.generation, Some(overview.population)),
            None => (self.simulation.generation(), None),
        }
    }

    /// Cell updates a second as measured, if there is a grid and it is running.
    pub fn cell_rate(&self) -> Option<String> {
        let rate = self.clock.measured? * self.simulation.topology().grid()?.area() as f64;
        Some(format!("{}{}", metric(rate), if self.simulation.skips() { " (effective)" } else { "" }))
    }

    pub fn describe_state(&self) -> String {
        let speed = self.clock.describe_speed();
        match (self.seeking, self.clock.measured) {
            (Some((generation, _)), _) => format!("going to {}", grouped(generation)),
            _ if !self.clock.is_running => format!("paused, {speed}"),
            (_, Some(rate)) if self.clock.speed().is_none_or(|speed| rate < 0.8 * speed as f64) => {
                format!("{} gen/s, set to {speed}", metric(rate))
            }
            _ => speed,
        }
    }

    /// For the window's title and the terminal's status line.
    pub fn status(&self) -> String {
        let (generation, population) = self.figures();
        format!(
            "generation {} | population {} | {}",
            grouped(generation),
            population.map_or("...".into(), grouped),
            self.describe_state()
        )
    }
}

impl Action {
    fn loses_edits(&self) -> bool {
        matches!(
            self,
            Self::New | Self::Open(_) | Self::OpenText(_) | Self::OpenBuiltin(_) | Self::Soup(_) | Self::Quit
        )
    }
}
