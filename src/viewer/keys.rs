//! The one table of key bindings, which are Golly's where it has one. The help is made from it.

use super::{Action, Tool, Transform};

pub struct Binding {
    /// Any of these. Letters are capitals, and Shift is named only where it matters.
    pub keys: &'static [&'static str],
    pub action: Action,
    pub help: &'static str,
}

pub struct Section {
    pub title: &'static str,
    pub is_in_terminal: bool,
    pub bindings: &'static [Binding],
}

const fn bind(keys: &'static [&'static str], action: Action, help: &'static str) -> Binding {
    Binding { keys, action, help }
}

pub static SECTIONS: [Section; 6] = [
    Section {
        title: "Running",
        is_in_terminal: true,
        bindings: &[
            bind(&["Enter"], Action::ToggleRunning, "Run or stop"),
            bind(&["Space"], Action::Step, "Step one generation"),
            bind(&["Tab"], Action::Stride, "Step by a second's worth"),
            bind(&["Backspace"], Action::StepBack, "Step back"),
            bind(&["+", "="], Action::ChangeSpeed(1), "Faster"),
            bind(&["-", "_"], Action::ChangeSpeed(-1), "Slower"),
            bind(&["Ctrl+R"], Action::Reset, "Reset to the start"),
            bind(&["V"], Action::Check, "Check against the CPU reference"),
            bind(&["Shift+V"], Action::ToggleComparing, "Compare with it, side by side"),
            bind(&["D"], Action::ToggleDrawing, "Stop drawing, to step faster"),
            bind(&["H", "F1", "?"], Action::ToggleHelp, "Help"),
            bind(&["Ctrl+Q"], Action::Quit, "Quit"),
        ],
    },
    Section {
        title: "Moving",
        is_in_terminal: true,
        bindings: &[
            bind(&["]"], Action::Zoom(1), "Zoom in"),
            bind(&["["], Action::Zoom(-1), "Zoom out"),
            bind(&["Left"], Action::Scroll(-1, 0), "Pan left"),
            bind(&["Right"], Action::Scroll(1, 0), "Pan right"),
            bind(&["Up"], Action::Scroll(0, -1), "Pan up"),
            bind(&["Down"], Action::Scroll(0, 1), "Pan down"),
            bind(&["F"], Action::Fit, "Fit the live cells"),
            bind(&["Shift+F"], Action::FitGrid, "Fit the whole grid"),
            bind(&["M"], Action::Centre, "Centre the live cells"),
            bind(&["T"], Action::ToggleFollowing, "Follow the pattern"),
        ],
    },
    Section {
        title: "Colours",
        is_in_terminal: true,
        bindings: &[
            bind(&["C"], Action::NextColouring, "Next colour mode"),
            bind(&["B"], Action::ToggleTheme, "Light or dark"),
            bind(&["Shift+B"], Action::NextTheme, "Next theme"),
        ],
    },
    Section {
        title: "Seeing",
        is_in_terminal: false,
        bindings: &[
            bind(&["G"], Action::ToggleGallery, "Gallery"),
            bind(&["L"], Action::ToggleGridLines, "Grid lines"),
            bind(&["P"], Action::TogglePanel, "Show or hide the panel"),
            bind(&["F11"], Action::ToggleFullScreen, "Full screen"),
            bind(&["F12"], Action::Screenshot, "Save a screenshot"),
            bind(&["R"], Action::ToggleRecording, "Record a video, or stop"),
        ],
    },
    Section {
        title: "Editing",
        is_in_terminal: false,
        bindings: &[
            bind(&["F2"], Action::UseTool(Tool::Draw), "Draw; start on a like cell to erase"),
            bind(&["1", "2", "3", "4", "5", "6", "7", "8", "9", "0"], Action::UseState(1), "Draw in the digit's state"),
            bind(&["."], Action::ChangeState(1), "Draw in the next state"),
            bind(&[","], Action::ChangeState(-1), "Draw in the state before"),
            bind(&["F3"], Action::UseTool(Tool::Pick), "Pick a cell's state"),
            bind(&["F4"], Action::UseTool(Tool::Select), "Select"),
            bind(&["F5"], Action::UseTool(Tool::Pan), "Pan"),
            bind(&["Ctrl+A"], Action::SelectAll, "Select all"),
            bind(&["Escape"], Action::Cancel, "Drop the paste or the selection"),
            bind(&["Ctrl+X"], Action::Cut, "Cut"),
            bind(&["Ctrl+C"], Action::Copy, "Copy as RLE"),
            bind(&["Ctrl+V"], Action::AskToPaste, "Paste, then click to place"),
            bind(&["X"], Action::Transform(Transform::FlipLeftRight), "Flip left to right"),
            bind(&["Y"], Action::Transform(Transform::FlipTopBottom), "Flip top to bottom"),
            bind(&[">"], Action::Transform(Transform::Clockwise), "Rotate clockwise"),
            bind(&["<"], Action::Transform(Transform::Anticlockwise), "Rotate anticlockwise"),
            bind(&["Delete"], Action::Clear, "Clear the selection"),
            bind(&["Ctrl+5"], Action::RandomFill, "Fill the selection at random"),
            bind(&["Ctrl+Z"], Action::Undo, "Undo"),
            bind(&["Ctrl+Shift+Z", "Ctrl+Y"], Action::Redo, "Redo"),
        ],
    },
    Section {
        title: "Files",
        is_in_terminal: false,
        bindings: &[
            bind(&["Ctrl+N"], Action::New, "New, empty universe"),
            bind(&["Ctrl+O"], Action::AskToOpen, "Open"),
            bind(&["Ctrl+Shift+O"], Action::AskToOpenClipboard, "Open the clipboard"),
            bind(&["Ctrl+S"], Action::AskToSave, "Save"),
        ],
    },
];

/// `key` is a character, or a name such as `Enter`.
pub fn action_for(key: &str, control: bool, shift: bool, in_terminal: bool) -> Option<Action> {
    let bound = |modifiers: &[&str]| {
        let chord = modifiers.concat() + key;
        let mut bindings = SECTIONS
            .iter()
            .filter(|section| section.is_in_terminal || !in_terminal)
            .flat_map(|section| section.bindings);
        bindings.find(|binding| binding.keys.iter().any(|name| name.eq_ignore_ascii_case(&chord))).map(|binding| {
            match binding.action {
                Action::UseState(first) => Action::UseState(key.parse().unwrap_or(first)),
                _ => binding.action.clone(),
            }
        })
    };
    let control = if control { "Ctrl+" } else { "" };
    shift.then(|| bound(&[control, "Shift+"])).flatten().or_else(|| bound(&[control]))
}

/// The help for an action with its key, for a tooltip.
pub fn hint(action: &Action) -> Option<String> {
    let binding = SECTIONS.iter().flat_map(|section| section.bindings).find(|binding| binding.action == *action)?;
    Some(format!("{} ({})", binding.help, binding.keys[0]))
}
