//! The viewer: plain state that actions change. The window, its panel and the terminal view only emit actions
//! and show the state.
//!
//! It never touches an engine. The universe belongs to a `Runner` on another thread, which takes commands and
//! sends back events, so nothing that an engine does can hold up a frame.

mod action;
mod events;
mod form;
pub mod keys;
mod link;
mod messages;
pub mod panel;
mod recording;
mod reduce;
mod runner;
mod status;
pub mod terminal;
mod tools;
mod view_state;
pub mod window;

use std::{
    sync::{Arc, mpsc},
    time::Instant,
};

pub use action::{Action, Request, Tool};
pub use form::Form;
use link::ViewerEnd;
pub use link::Wake;
pub use messages::Message;
use messages::{Aim, Command, Load, Status, Universe, Watch};
use recording::Recording;
#[cfg(feature = "internals")]
pub use runner::Runner;
pub use runner::{Opening, name_of};
use tools::Editor;
use view_state::ViewState;

pub use crate::cells::Transform;
use crate::{
    Error, ErrorKind, Pattern, Result, Simulation,
    gpu::Gpu,
    picture::{Colouring, Style, Theme},
};

/// The numbers of the last commands of some kinds. The runner's status says which it has obeyed.
#[derive(Default)]
struct LastCommands {
    edit: u64,
    selection: u64,
    copy: u64,
    /// 0 once it has succeeded.
    save: u64,
}

pub struct Viewer {
    pub view: ViewState,
    pub editor: Editor,
    /// As the runner last told them. There is no universe until the first has loaded.
    pub status: Status,
    pub universe: Option<Universe>,
    /// What the runner is doing, and since when.
    busy: Option<(&'static str, Instant)>,
    /// Why the last change to the universe's settings was refused.
    pub form_error: Option<String>,
    /// An action that waits for leave to lose unsaved edits.
    pub question: Option<Action>,
    pub message: Option<Message>,
    pub requests: Vec<Request>,
    /// After a fault, whoever shows the viewer lets go of the device, and sends here one to share, or none.
    pub device_request: Option<mpsc::Sender<Result<Option<Arc<Gpu>>>>>,
    /// What has ended the runner, and so ends the viewer.
    pub failure: Option<Error>,
    /// Pictures can stay on the engine's device, since the window draws on it too.
    pub shares_device: bool,
    /// Whether anything has changed since this was last cleared.
    pub needs_showing: bool,
    shows_activity: bool,
    recording: Option<Recording>,
    has_new_pictures: bool,
    /// As the runner knows it.
    watch: Option<Watch>,
    last: LastCommands,
    /// These wait for the runner: a paste for a copy, and quitting for a save or a recording.
    wants_paste: bool,
    wants_quit: bool,
    link: ViewerEnd,
}

impl Viewer {
    fn new(style: Style, link: ViewerEnd) -> Self {
        Self {
            view: ViewState::new(style),
            editor: Editor::new(),
            status: Status { loading: Some("Loading".into()), ..Status::default() },
            universe: None,
            busy: None,
            form_error: None,
            question: None,
            message: None,
            requests: Vec::new(),
            device_request: None,
            failure: None,
            shares_device: false,
            needs_showing: true,
            shows_activity: false,
            recording: None,
            has_new_pictures: false,
            watch: None,
            last: LastCommands::default(),
            wants_paste: false,
            wants_quit: false,
            link,
        }
    }

    /// Starts the runner's thread, which first has to `load` the universe.
    pub fn start(
        style: Style,
        wake: Wake,
        load: impl FnOnce() -> Result<(Simulation, Opening)> + Send + 'static,
    ) -> Self {
        let (mut own_end, runner_end) = link::pair(wake);
        own_end.thread = Some(std::thread::spawn(move || runner::run(runner_end, load)));
        Self::new(style, own_end)
    }

    /// For tests, which give the runner its turns themselves.
    #[cfg(feature = "internals")]
    pub fn with_runner(style: Style, simulation: Simulation, opening: Opening) -> Result<(Self, Runner)> {
        let (own_end, runner_end) = link::pair(Arc::new(|| {}));
        let timeline = runner::timeline_of(&simulation)?;
        Ok((Self::new(style, own_end), Runner::new(runner_end, simulation, timeline, opening)))
    }

    /// A failure becomes the message, and leaves the universe as it was.
    pub fn act(&mut self, action: Action) {
        let is_carrying = self.editor.is_dragging() || self.editor.floating.is_some();
        self.needs_showing |= is_carrying || !matches!(action, Action::Point(_));
        // Applying keeps today's cells, but not the edits of other generations.
        let loses_timeline = matches!(action, Action::Apply(_)) && self.status.spans_generations;
        if (action.loses_edits() || loses_timeline) && self.has_unsaved_edits() {
            self.drop_question();
            self.question = Some(action);
        } else if let Err(error) = self.perform(action) {
            self.report(error);
        }
        self.pass_on_requests();
    }

    /// Counting those that the runner has yet to make.
    pub fn has_unsaved_edits(&self) -> bool {
        self.status.has_unsaved_edits || self.status.commands < self.last.edit
    }

    fn send(&mut self, command: Command) {
        let number = self.link.sent + 1;
        if command.is_edit() {
            self.last.edit = number;
        }
        match command {
            Command::Select(_) | Command::SelectAll => self.last.selection = number,
            Command::Copy | Command::Cut => self.last.copy = number,
            Command::Save(_) => self.last.save = number,
            _ => {}
        }
        self.link.send(command);
    }

    fn say(&mut self, text: impl Into<String>) {
        self.message = Some(Message { text: text.into(), is_error: false });
    }

    pub fn report(&mut self, error: Error) {
        self.needs_showing = true;
        self.message = Some(Message { text: error.to_string(), is_error: true });
        if error.kind() == ErrorKind::Device {
            self.send(Command::Fault(error));
        }
    }

    fn perform(&mut self, action: Action) -> Result<()> {
        let view = &mut self.view;
        match action {
            Action::ToggleRunning => self.send(Command::ToggleRunning),
            Action::Step => self.send(Command::Step),
            Action::Stride => self.send(Command::Stride),
            Action::StepBack => self.send(Command::StepBack),
            Action::GoTo(generation) => self.send(Command::GoTo(generation)),
            Action::Reset => self.send(Command::Reset),
            Action::ChangeSpeed(steps) => self.send(Command::ChangeSpeed(steps)),
            Action::Check => self.send(Command::Check),
            Action::ToggleComparing => {
                let is_comparing = view.toggle_comparing();
                self.send(Command::Compare(is_comparing));
            }
            Action::UseEngine(engine) => self.send(Command::Load(Load::Engine(engine))),

            Action::Resize(size) => view.resize(size),
            Action::Zoom(steps) => view.zoom_to_power(steps),
            Action::ZoomAtPointer(factor) => view.zoom(factor, self.editor.pointer),
            Action::Pinch(factor) => view.pinch(factor, self.editor.pointer),
            Action::Scroll(right, down) => view.scroll(right, down),
            Action::Pan(pixels) => view.pan(pixels),
            Action::Fit => self.send(Command::Locate(Aim::Fit)),
            Action::FitGrid => match view.camera.topology().grid() {
                Some(grid) => view.aim_at(grid, Aim::Fit),
                None => self.send(Command::Locate(Aim::Fit)),
            },
            Action::Centre => self.send(Command::Locate(Aim::Centre)),
            Action::CentreOn(rect) => view.steer().centre_on(rect),
            Action::ToggleFollowing => view.is_following ^= true,

            Action::Point(pixel) => self.point(pixel),
            Action::Press => self.press()?,
            Action::Grab => self.grab(),
            Action::Release => self.release(),
            Action::UseTool(tool) => self.editor.tool = tool,
            Action::UseState(state) => self.use_state(state)?,
            Action::ChangeState(steps) => self.change_state(steps)?,
            Action::SelectAll => self.send(Command::SelectAll),
            Action::Cancel => self.cancel(),
            Action::Cut => self.send(Command::Cut),
            Action::Copy => self.send(Command::Copy),
            Action::AskToPaste => self.wants_paste = true,
            Action::Paste(text) => {
                let rule_path = self.universe.as_ref().map_or(&[][..], |universe| &universe.rule_path);
                self.float(runner::read_clipboard(&text, rule_path)?)?;
            }
            Action::Stamp(name) => self.float(Pattern::builtin(name)?)?,
            Action::Transform(transform) => self.transform(transform),
            Action::Clear => self.send(Command::Clear),
            Action::RandomFill => self.send(Command::RandomFill),
            Action::Undo => self.send(Command::Undo),
            Action::Redo => self.send(Command::Redo),

            Action::New => self.send(Command::Load(Load::Empty)),
            Action::AskToOpen => self.requests.push(Request::ChooseFileToOpen),
            Action::AskToOpenClipboard => self.requests.push(Request::OpenClipboard),
            Action::AskToSave => self.requests.push(Request::ChooseFileToSave),
            Action::Open(path) => self.send(Command::Load(Load::File(path))),
            Action::OpenText(text) => self.send(Command::Load(Load::Clipboard(text))),
            Action::OpenBuiltin(name) => self.send(Command::Load(Load::Builtin(name))),
            Action::OpenScene(name) => self.send(Command::Load(Load::Scene(name))),
            Action::FinishLoading => self.send(Command::FinishLoading),
            Action::Save(path) => self.send(Command::Save(path)),
            Action::Apply(form) => self.send(Command::Load(Load::Apply(form))),
            Action::Soup(form) => self.send(Command::Load(Load::Soup(form))),
            Action::Screenshot => self.send(Command::Screenshot),
            Action::ToggleRecording => self.toggle_recording(),
            Action::Quit => {
                self.stop_recording();
                self.wants_quit = true;
            }
            Action::Discard => self.question.take().map_or(Ok(()), |action| self.perform(action))?,

            Action::Colour(colouring) => view.use_colouring(colouring),
            Action::NextColouring => view.use_colouring(next_after(view.style.colouring, &Colouring::ALL)),
            Action::UseTheme(theme) => view.use_theme(theme),
            Action::NextTheme => view.use_theme(next_after(view.style.theme, &Theme::ALL)),
            Action::ToggleTheme => view.toggle_light(),
            Action::ToggleGallery => view.has_gallery ^= true,
            Action::ToggleLogScale => view.plot.is_logarithmic ^= true,
            Action::ToggleGridLines => view.has_grid_lines ^= true,
            Action::ToggleDrawing => view.is_drawing ^= true,
            Action::TogglePanel => view.has_panel ^= true,
            Action::ToggleHelp => view.has_help ^= true,
            Action::ToggleFullScreen => self.requests.push(Request::ToggleFullScreen),
        }
        Ok(())
    }

    fn drop_question(&mut self) {
        if self.question.take() == Some(Action::FinishLoading) {
            self.send(Command::CancelLoading);
        }
    }

    fn cancel(&mut self) {
        self.wants_quit = false;
        if self.question.is_some() {
            self.drop_question();
        } else if self.view.has_help || self.view.has_gallery {
            self.view.has_help = false;
            self.view.has_gallery = false;
        } else if self.editor.floating.take().is_some() {
            self.message = None;
        } else if self.status.loading.is_some() {
            self.send(Command::CancelLoading);
        } else if self.status.seeking.is_some() {
            self.send(Command::ToggleRunning);
        } else {
            self.message = None;
            self.select(None);
        }
    }
}

fn next_after<T: Copy + PartialEq>(current: T, all: &[T]) -> T {
    all[all.iter().position(|&item| item == current).map_or(0, |index| (index + 1) % all.len())]
}

impl Action {
    fn loses_edits(&self) -> bool {
        use Action::*;
        matches!(self, New | Open(_) | OpenText(_) | OpenBuiltin(_) | OpenScene(_) | Soup(_) | Quit)
    }
}
