//! The viewer: plain state that actions change. The window, its panel and the terminal view only emit actions
//! and show the state.
//!
//! It never touches an engine. The universe belongs to a `Runner` on another thread, which takes commands and
//! sends back events, so nothing that an engine does can hold up a frame.

mod action;
mod advance;
mod events;
mod findings;
mod form;
pub mod keys;
mod link;
mod messages;
pub mod panel;
mod paste;
mod perform;
mod populations;
mod recording;
mod reduce;
mod runner;
mod status;
mod tools;
mod view_state;

use std::{
    sync::{Arc, mpsc},
    time::Instant,
};

pub use action::{Action, PasteMode, Request, Tool};
use findings::Findings;
pub use findings::{Analysis, Row};
pub use form::Form;
pub use gigalife_core::cells::Transform;
use gigalife_core::{Error, ErrorKind, Result};
use gigalife_gpu::Gpu;
use gigalife_sim::{Simulation, picture::Style};
use link::ViewerEnd;
pub use link::Wake;
pub use messages::Message;
use messages::{Command, Status, Universe, Watch};
use recording::Recording;
pub use runner::{Opening, Runner, name_of};
use tools::Editor;
use view_state::ViewState;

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
    pub findings: Findings,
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
    /// The message says where edits were saved ahead of a load, so that load does not clear it.
    message_outlasts_load: bool,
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
    pub link: ViewerEnd,
}

impl Viewer {
    fn new(style: Style, link: ViewerEnd) -> Self {
        Self {
            view: ViewState::new(style),
            editor: Editor::new(),
            findings: Findings::default(),
            status: Status { loading: Some("Loading".into()), ..Status::default() },
            universe: None,
            busy: None,
            form_error: None,
            question: None,
            message: None,
            message_outlasts_load: false,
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

    /// Starts the runner's thread, which first has to `load` the universe. If the viewer ends with unsaved edits that
    /// the user has not given up, that thread saves them, and tells `report_rescue` where or why not.
    pub fn start(
        style: Style,
        wake: Wake,
        report_rescue: fn(Result<String>),
        load: impl FnOnce() -> Result<(Simulation, Opening)> + Send + 'static,
    ) -> Self {
        let (mut own_end, runner_end) = link::pair(wake);
        own_end.thread = Some(std::thread::spawn(move || runner::run(runner_end, report_rescue, load)));
        Self::new(style, own_end)
    }

    /// For tests, which give the runner its turns themselves.
    pub fn with_runner(style: Style, simulation: Simulation, opening: Opening) -> Result<(Self, Runner)> {
        let (own_end, runner_end) = link::pair(Arc::new(|| {}));
        let timeline = runner::timeline_of(&simulation)?;
        Ok((Self::new(style, own_end), Runner::new(runner_end, simulation, timeline, opening)))
    }

    /// A failure becomes the message, and leaves the universe as it was.
    pub fn act(&mut self, action: Action) {
        let is_carrying = self.editor.is_dragging() || self.editor.floating.is_some();
        self.needs_showing |= is_carrying || !matches!(action, Action::Point(_));
        // These are asked about at once. For the rest only the runner can tell, and it asks when it gets there.
        if action.loses_edits() && self.has_unsaved_edits() {
            self.drop_question();
            self.question = Some(action);
        } else if let Err(error) = self.perform(action) {
            self.report(error);
        }
        self.pass_on_requests();
    }

    /// Counting those that the runner has yet to make.
    pub fn has_unsaved_edits(&self) -> bool {
        !self.status.unsaved.is_empty() || self.status.commands < self.last.edit
    }

    /// Whether anything would be lost if the process ended without dropping the viewer.
    pub fn has_work_at_stake(&self) -> bool {
        self.has_unsaved_edits() || self.last.save != 0 || self.recording.is_some()
    }

    fn send(&mut self, command: Command) {
        let number = self.link.sent + 1;
        if command.is_edit() {
            self.last.edit = number;
        }
        match command {
            Command::Select(_) | Command::SelectAll | Command::ShrinkSelection => self.last.selection = number,
            Command::Copy | Command::Cut => self.last.copy = number,
            Command::Save(_) | Command::SaveEdits(_) => self.last.save = number,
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
}

impl Action {
    fn loses_edits(&self) -> bool {
        use Action::*;
        matches!(self, New | Open(_) | OpenText(_) | OpenBuiltin(_) | OpenScene(_) | Soup(_) | Quit)
    }
}
