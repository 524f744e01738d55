//! The table of key bindings, from which the help is generated. Keys match Golly's where Golly has the action.

use super::{Action, Analysis, Tool, Transform};

pub struct Binding {
    /// Any of these keys triggers the action. Letters are capitals, and Shift is named only where it matters.
    pub keys: &'static [&'static str],
    pub action: Action,
    pub help: &'static str,
}

impl Binding {
    /// The key's name as the help shows it.
    pub fn label(&self) -> String {
        let first = self.keys[0];
        if matches!(self.action, Action::Nudge(..)) { first.replace("Left", "Arrows") } else { first.into() }
    }

    /// The action for one of this binding's keys. A single binding covers all the digits, or all the arrows.
    fn action_of(&self, key: &str) -> Action {
        match (&self.action, key) {
            (&Action::UseState(first), _) => Action::UseState(key.parse().unwrap_or(first)),
            (&Action::Nudge(left, _), "Right") => Action::Nudge(-left, 0),
            (&Action::Nudge(left, _), "Up") => Action::Nudge(0, left),
            (&Action::Nudge(left, _), "Down") => Action::Nudge(0, -left),
            (action, _) => action.clone(),
        }
    }
}

/// Where a key binding applies. Each scope inherits the bindings of the earlier scopes, and may override them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Terminal,
    Window,
    /// These bindings apply while a pattern is being pasted.
    Paste,
}

pub struct Section {
    pub title: &'static str,
    pub scope: Scope,
    pub bindings: &'static [Binding],
}

const fn bind(keys: &'static [&'static str], action: Action, help: &'static str) -> Binding {
    Binding { keys, action, help }
}

pub static SECTIONS: [Section; 9] = [
    Section {
        title: "Running",
        scope: Scope::Terminal,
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
        scope: Scope::Terminal,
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
        scope: Scope::Terminal,
        bindings: &[
            bind(&["C"], Action::NextColouring, "Next colour mode"),
            bind(&["B"], Action::ToggleTheme, "Light or dark"),
            bind(&["Shift+B"], Action::NextTheme, "Next theme"),
        ],
    },
    Section {
        title: "Seeing",
        scope: Scope::Window,
        bindings: &[
            bind(&["G"], Action::ToggleGallery, "Gallery"),
            bind(&["Ctrl+G"], Action::AskForCell, "Go to a cell"),
            bind(&["L"], Action::ToggleGridLines, "Grid lines"),
            bind(&["P"], Action::TogglePanel, "Show or hide the panel"),
            bind(&["F11"], Action::ToggleFullScreen, "Full screen"),
            bind(&["F12"], Action::Screenshot, "Save a screenshot"),
            bind(&["R"], Action::ToggleRecording, "Record a video, or stop"),
        ],
    },
    Section {
        title: "Editing",
        scope: Scope::Window,
        bindings: &[
            bind(&["F2"], Action::UseTool(Tool::Draw), "Draw; start on a like cell to erase"),
            bind(&["1", "2", "3", "4", "5", "6", "7", "8", "9", "0"], Action::UseState(1), "Draw in the digit's state"),
            bind(&["."], Action::ChangeState(1), "Draw in the next state"),
            bind(&[","], Action::ChangeState(-1), "Draw in the state before"),
            bind(&["F3"], Action::UseTool(Tool::Pick), "Pick a cell's state"),
            bind(&["F5"], Action::UseTool(Tool::Pan), "Pan"),
            bind(&["Ctrl+V"], Action::AskToPaste, "Paste, then click to place"),
            bind(&["Shift+M"], Action::NextPasteMode, "Next paste mode: or, xor, copy"),
            bind(&["X"], Action::Transform(Transform::FlipLeftRight), "Flip left to right"),
            bind(&["Y"], Action::Transform(Transform::FlipTopBottom), "Flip top to bottom"),
            bind(&[">"], Action::Transform(Transform::Clockwise), "Rotate clockwise"),
            bind(&["<"], Action::Transform(Transform::Anticlockwise), "Rotate anticlockwise"),
            bind(&["Ctrl+Z"], Action::Undo, "Undo"),
            bind(&["Ctrl+Shift+Z", "Ctrl+Y"], Action::Redo, "Redo"),
        ],
    },
    Section {
        title: "Selecting",
        scope: Scope::Window,
        bindings: &[
            bind(&["F4"], Action::UseTool(Tool::Select), "Select"),
            bind(&["Ctrl+A"], Action::SelectAll, "Select all"),
            bind(&["S"], Action::ShrinkSelection, "Shrink the selection to its cells"),
            bind(&["A", "Ctrl+Space"], Action::AdvanceSelection, "Advance only the selection"),
            bind(&["Ctrl+X"], Action::Cut, "Cut"),
            bind(&["Ctrl+C"], Action::Copy, "Copy as RLE"),
            bind(&["Delete"], Action::Clear, "Clear the selection"),
            bind(&["Ctrl+5"], Action::RandomFill, "Fill the selection at random"),
            bind(&["Escape"], Action::Cancel, "Drop the paste or the selection"),
        ],
    },
    Section {
        title: "Pasting",
        scope: Scope::Paste,
        bindings: &[
            bind(&["Left", "Right", "Up", "Down"], Action::Nudge(-1, 0), "Nudge it by a cell"),
            bind(&["Shift+Left", "Shift+Right", "Shift+Up", "Shift+Down"], Action::Nudge(-10, 0), "Nudge it by 10"),
            bind(&["U"], Action::TogglePin, "Pin it, or follow the pointer"),
            bind(&["A", "Ctrl+Space"], Action::NextPhase, "Step its phase"),
            bind(&["Shift+A"], Action::PreviousPhase, "Step its phase back"),
            bind(&["Enter"], Action::PlacePaste, "Place it"),
        ],
    },
    Section {
        title: "Analysing",
        scope: Scope::Window,
        bindings: &[
            bind(&["I"], Action::Analyse(Analysis::Identify), "Identify the selection, or everything"),
            bind(&["Ctrl+Shift+C"], Action::CopyApgcode, "Copy its apgcode"),
            bind(&["O"], Action::Analyse(Analysis::Census), "Count the objects"),
            bind(&["Shift+O"], Action::Analyse(Analysis::SettledCensus), "Let the ash settle, then count"),
        ],
    },
    Section {
        title: "Files",
        scope: Scope::Window,
        bindings: &[
            bind(&["Ctrl+N"], Action::New, "New, empty universe"),
            bind(&["Ctrl+O"], Action::AskToOpen, "Open"),
            bind(&["Ctrl+Shift+O"], Action::AskToOpenClipboard, "Open the clipboard"),
            bind(&["Ctrl+S"], Action::AskToSave, "Save"),
        ],
    },
];

/// Looks up the action bound to a key, which is given as a character or a name such as `Enter`.
pub fn action_for(key: &str, control: bool, shift: bool, scope: Scope) -> Option<Action> {
    let bound = |modifiers: &[&str]| {
        let chord = modifiers.concat() + key;
        let has_chord = |binding: &&Binding| binding.keys.iter().any(|name| name.eq_ignore_ascii_case(&chord));
        let sections = SECTIONS.iter().filter(|section| section.scope <= scope);
        let found = sections.filter_map(|section| Some((section.scope, section.bindings.iter().find(has_chord)?)));
        found.max_by_key(|&(scope, _)| scope).map(|(_, binding)| binding.action_of(key))
    };
    let control = if control { "Ctrl+" } else { "" };
    shift.then(|| bound(&[control, "Shift+"])).flatten().or_else(|| bound(&[control]))
}

/// The tooltip for an action: its help text and its key.
pub fn hint(action: &Action) -> Option<String> {
    let binding = SECTIONS.iter().flat_map(|section| section.bindings).find(|binding| binding.action == *action)?;
    Some(format!("{} ({})", binding.help, binding.label()))
}
