//! Opens the system's file dialogs, and waits for them on a thread so that the window keeps running.

use std::{
    pin::Pin,
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use gigalife_core::format::Target;
use gigalife_view::viewer::{
    Action, Viewer,
    panel::{Panel, Prompt},
};
use winit::{event_loop::EventLoopProxy, window::Window};

/// A dialog that closes faster than this was never shown, since no person cancels so quickly.
const NEVER_SHOWN: Duration = Duration::from_millis(400);

enum Answer {
    Chosen(Action),
    Cancelled,
    NeverShown(Prompt),
}

pub struct FileDialog {
    event_loop: EventLoopProxy<()>,
    /// Receives the result of the dialog that is open, if any.
    answer: Option<mpsc::Receiver<Answer>>,
}

impl FileDialog {
    pub fn new(event_loop: EventLoopProxy<()>) -> Self {
        Self { event_loop, answer: None }
    }

    /// Opens a file dialog, unless one is open already. The event loop is woken when the dialog closes.
    pub fn open(&mut self, prompt: Prompt, viewer: &Viewer, parent: &Arc<Window>) {
        if self.answer.is_some() {
            return;
        }
        let (sender, receiver) = mpsc::channel();
        self.answer = Some(receiver);
        // The system's dialog cannot show the files of another machine.
        if viewer.is_remote {
            let _ = sender.send(Answer::NeverShown(prompt));
            let _ = self.event_loop.send_event(());
            return;
        }
        let started = Instant::now();
        // Create the dialog on this thread, since macOS and Windows give a window's handle only to its own thread.
        let dialog = rfd::AsyncFileDialog::new().set_parent(&**parent);
        let choice: Pin<Box<dyn Future<Output = Option<rfd::FileHandle>> + Send>> = match prompt {
            Prompt::Open => Box::pin(dialog.pick_file()),
            Prompt::Save => {
                let name = viewer.universe.as_ref().and_then(|universe| universe.file_name.as_deref());
                // Suggest the opened file's name only if its format can be written, which PNG cannot.
                let name = name.filter(|name| Target::from_extension(name.as_ref()).is_ok());
                Box::pin(dialog.set_file_name(name.unwrap_or("pattern.rle")).save_file())
            }
        };
        let (event_loop, parent) = (self.event_loop.clone(), Arc::clone(parent));
        std::thread::spawn(move || {
            let answer = match (pollster::block_on(choice), prompt) {
                (Some(file), Prompt::Open) => Answer::Chosen(Action::Open(file.path().into())),
                (Some(file), Prompt::Save) => Answer::Chosen(Action::Save(file.path().into())),
                (None, _) if started.elapsed() < NEVER_SHOWN => Answer::NeverShown(prompt),
                (None, _) => Answer::Cancelled,
            };
            // The dialog holds only a raw handle to the window, so the window must be kept alive until here.
            drop(parent);
            // These sends fail only if the window has closed meanwhile.
            let _ = sender.send(answer);
            let _ = event_loop.send_event(());
        });
    }

    /// Acts on a closed dialog's result. If the system showed no dialog, the panel asks for a typed path instead.
    pub fn deliver(&mut self, viewer: &mut Viewer, panel: &mut Panel) {
        let Some(answer) = self.answer.as_ref().and_then(|receiver| receiver.try_recv().ok()) else { return };
        self.answer = None;
        viewer.needs_redraw = true;
        match answer {
            Answer::Chosen(action) => viewer.act(action),
            Answer::Cancelled => {}
            Answer::NeverShown(prompt) => panel.prompt = Some(prompt),
        }
    }
}
