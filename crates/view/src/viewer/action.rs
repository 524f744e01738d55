//! Everything that a key, the pointer or the panel can ask of the viewer.

use std::path::PathBuf;

use gigalife_core::{Point, Rect};
use gigalife_cpu::Engine;
use gigalife_sim::picture::{Colouring, Pixel, Theme};

use super::{Analysis, Form, Row, Transform};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Pan,
    Draw,
    /// Gives the pen the state of a cell.
    Pick,
    Select,
}

/// How a paste meets the cells under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PasteMode {
    /// Its live cells go on top.
    Or,
    /// Where both have a cell, their states cancel bit by bit.
    Xor,
    /// It replaces all of its box.
    Copy,
}

impl PasteMode {
    pub const ALL: [Self; 3] = [Self::Or, Self::Xor, Self::Copy];

    pub fn name(self) -> &'static str {
        match self {
            Self::Or => "or",
            Self::Xor => "xor",
            Self::Copy => "copy",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    ToggleRunning,
    Step,
    /// As many generations as a second takes at this speed.
    Stride,
    StepBack,
    GoTo(u64),
    Reset,
    ChangeSpeed(i32),
    Check,
    ToggleComparing,
    UseEngine(Engine),

    Resize([u32; 2]),
    /// To a power of two, so many away.
    Zoom(i32),
    /// By eighths of the viewport.
    Scroll(i64, i64),
    /// By pixels, at once.
    Pan([f64; 2]),
    Fit,
    FitGrid,
    Centre,
    CentreOn(Rect),
    ToggleFollowing,
    /// Opens or closes the field whose answer is `GoToCell`.
    AskForCell,
    /// Looks at a cell and marks it. A floating pattern comes along, with its top left there.
    GoToCell(Point),

    /// The pointer is here, or has left.
    Point(Option<Pixel>),
    /// By this factor, eased.
    ZoomAtPointer(f64),
    /// By this factor, at once, since the fingers give the motion.
    Pinch(f64),
    /// The main button, which does what the tool does.
    Press,
    /// Another button, which pans with any tool.
    Grab,
    Release,
    UseTool(Tool),
    /// For the pen, which is then the tool.
    UseState(u8),
    /// By so many, round and round.
    ChangeState(i32),

    SelectAll,
    ShrinkSelection,
    AdvanceSelection,
    /// Drops whatever is in hand: a question, a dialog, a floating pattern, a load, an analysis, the selection
    /// or a census.
    Cancel,
    Cut,
    Copy,
    AskToPaste,
    Paste(String),
    Stamp(&'static str),
    /// Moves the floating pattern by so many cells, and pins it there.
    Nudge(i64, i64),
    /// Between following the pointer and staying where it is.
    TogglePin,
    /// The floating pattern, by itself, goes a step on or a step back.
    NextPhase,
    PreviousPhase,
    PlacePaste,
    UsePasteMode(PasteMode),
    NextPasteMode,
    Transform(Transform),
    Clear,
    RandomFill,
    Undo,
    Redo,

    Analyse(Analysis),
    CancelAnalysis,
    /// That of what was identified.
    CopyApgcode,
    CopyText(String),
    /// Flies to a row's next example.
    Visit(Row),
    CloseIdentity,
    CloseCensus,

    New,
    AskToOpen,
    AskToOpenClipboard,
    AskToSave,
    Open(PathBuf),
    OpenText(String),
    OpenBuiltin(&'static str),
    OpenScene(&'static str),
    /// Turns to a universe that is loaded, and has waited because the present one has unsaved edits.
    FinishLoading,
    /// Makes an edit that has waited, because it drops those of later generations.
    FinishEditing,
    /// Saves the present generation. As the answer to a question, it saves those that have unsaved edits.
    Save(PathBuf),
    /// Keeps the cells, under another rule or on another grid.
    Apply(Form),
    Soup(Form),
    Screenshot,
    ToggleRecording,
    Quit,
    /// Goes ahead with what would lose unsaved edits.
    Discard,

    Colour(Colouring),
    NextColouring,
    UseTheme(Theme),
    NextTheme,
    /// Between light and dark.
    ToggleTheme,
    ToggleGallery,
    ToggleLogScale,
    ToggleGridLines,
    ToggleDrawing,
    TogglePanel,
    ToggleHelp,
    ToggleFullScreen,
}

/// What only the window or the terminal can do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    SetClipboard(String),
    /// Answered with [`Action::Paste`], and with [`Action::OpenText`].
    PasteClipboard,
    OpenClipboard,
    /// Answered with [`Action::Open`], and with [`Action::Save`].
    ChooseFileToOpen,
    ChooseFileToSave,
    ToggleFullScreen,
    Quit,
}
