//! Does for the viewer what needs the system: the clipboard, file dialogs and full screen.

use std::time::{Duration, Instant};

use winit::window::Fullscreen;

use super::graphics::Graphics;
use crate::{
    Error,
    viewer::{
        Action, Request, Viewer,
        panel::{Panel, Prompt},
    },
};

/// No person cancels this fast, so a dialog that does was never shown.
const NEVER_SHOWN: Duration = Duration::from_millis(400);

/// Returns whether to quit.
pub fn serve(viewer: &mut Viewer, panel: &mut Panel, graphics: &mut Graphics) -> bool {
    while !viewer.requests.is_empty() {
        match viewer.requests.remove(0) {
            Request::Quit => return true,
            Request::SetClipboard(text) => graphics.egui.set_clipboard_text(text),
            request @ (Request::PasteClipboard | Request::OpenClipboard) => match graphics.egui.clipboard_text() {
                Some(text) => viewer.act(if request == Request::PasteClipboard {
                    Action::Paste(text)
                } else {
                    Action::OpenText(text)
                }),
                None => viewer.report(Error::invalid("the clipboard holds no text")),
            },
            Request::ChooseFileToOpen => choose_file(viewer, panel, Prompt::Open),
            Request::ChooseFileToSave => choose_file(viewer, panel, Prompt::Save),
            Request::ToggleFullScreen => graphics
                .surface
                .window
                .set_fullscreen(graphics.surface.window.fullscreen().xor(Some(Fullscreen::Borderless(None)))),
        }
    }
    false
}

/// Falls back on a field to type the path in, where the system has no dialog.
fn choose_file(viewer: &mut Viewer, panel: &mut Panel, prompt: Prompt) {
    let (started, dialog) = (Instant::now(), rfd::FileDialog::new());
    let action = match prompt {
        Prompt::Open => dialog.pick_file().map(Action::Open),
        Prompt::Save => {
            dialog.set_file_name(viewer.file_name.as_deref().unwrap_or("pattern.rle")).save_file().map(Action::Save)
        }
    };
    viewer.needs_showing = true;
    match action {
        Some(action) => viewer.act(action),
        None => panel.prompt = Some(prompt).filter(|_| started.elapsed() < NEVER_SHOWN),
    }
}
