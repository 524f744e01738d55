//! The commands that the viewer sends to the runner, and the events that come back.

use std::{path::PathBuf, sync::Arc, time::Duration};

use futures_channel::oneshot;
use gigalife_core::{Error, Point, Rect, Result, Rule, Topology, cells::Tiles};
use gigalife_cpu::Engine;
use gigalife_gpu::Gpu;
use gigalife_sim::picture::{Camera, Picture, Style};

use super::{
    Action, Form, PasteMode, Transform,
    findings::{Analysis, Finding, Progress},
};

/// A request from the viewer to the runner, which handles commands in the order sent.
pub enum Command {
    ToggleRunning,
    Step,
    Stride,
    StepBack,
    GoTo(u64),
    Reset,
    ChangeSpeed(i32),
    Check,
    Compare(bool),

    SetView(ViewRequest),
    /// The viewer has shown the latest pictures, and drawing them took this much time away from the engine.
    Shown(Duration),
    /// Asks for the live cells' bounding box, which comes back as [`Event::Located`].
    Locate(Framing),

    Select(Option<Rect>),
    SelectAll,
    ShrinkSelection,
    AdvanceSelection,
    /// Starts a pen stroke at a cell. The stroke draws this state, or erases if that cell already has the state.
    PenDown(Point, u8),
    Stroke(Tiles),
    PenUp,
    /// Asks for a cell's state, which comes back as [`Event::Picked`].
    Pick(Point),
    Place(Paste),
    Cut,
    Copy,
    Clear,
    RandomFill,
    Transform(Transform),
    Undo,
    Redo,

    /// Starts an analysis, whose result comes back as [`Event::Found`].
    Analyse(Analysis),
    CancelAnalysis,

    Load(Load),
    FinishLoading,
    CancelLoading,
    FinishEditing,
    /// The user agrees to lose the edits that are unsaved now. The agreement covers the next load, the next quit, or
    /// the edit that is waiting for confirmation.
    GiveUpEdits,
    /// Withdraws the user's agreement to discard unsaved edits.
    KeepEdits,
    Save(PathBuf),
    /// Saves each generation that has unsaved edits: the first at this path, and the others in files beside it.
    SaveEdits(PathBuf),
    CancelSaving,
    Screenshot,
    /// The window's GPU device has failed.
    Fault(Error),
    Quit,
}

impl Command {
    pub fn is_edit(&self) -> bool {
        use Command::*;
        matches!(
            self,
            PenDown(..)
                | Stroke(_)
                | Place(_)
                | Cut
                | Clear
                | RandomFill
                | Transform(_)
                | AdvanceSelection
                | Undo
                | Redo
        )
    }
}

pub struct Paste {
    pub cells: Tiles,
    /// The pasted pattern's bounding box, split into pieces where it wraps round the grid.
    pub boxes: Vec<Rect>,
    pub mode: PasteMode,
}

/// A change that needs a new engine to be built.
pub enum Load {
    Empty,
    File(PathBuf),
    Clipboard(String),
    Builtin(&'static str),
    Scene(&'static str),
    Soup(Form),
    /// Keeps the cells, and changes the rule or the grid.
    Apply(Form),
    /// Moves the universe and its history to another engine.
    Engine(Engine),
}

/// The camera and style for which the viewer wants pictures.
#[derive(Clone, Copy, PartialEq)]
pub struct ViewRequest {
    pub camera: Camera,
    pub style: Style,
    pub is_drawing: bool,
    pub is_following: bool,
    /// Whether pictures are needed in main memory, as for a recording or a window on another GPU device.
    pub in_main_memory: bool,
}

/// What the camera should do with the live cells' bounding box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    Fit,
    Centre,
    Follow,
}

pub enum Event {
    Status(Box<Status>),
    /// Describes the runner's current work, which the viewer shows if the work takes long.
    Busy(Option<&'static str>),
    /// The universe has been replaced or reconfigured. The `InitialView` is `None` if the camera should stay put.
    Universe(Box<UniverseInfo>, Option<InitialView>),
    Pictures(Pictures),
    /// `auto` has switched to this engine.
    Engine(Engine),
    Overview(Arc<Picture>),
    Located(Rect, Framing),
    Message(Message),
    FormError(Option<String>),
    Copied(String),
    Picked(u8),
    Found(Finding),
    Counted {
        generation: u64,
        population: u128,
    },
    /// The universe is going to this generation, so the plot must drop the populations of later generations.
    WentTo(u64),
    /// The universe has been replaced, so analysis results and the population plot no longer apply.
    HistoryCleared,
    Saved {
        command: u64,
        file_name: Option<String>,
        /// Whether every edit is now saved.
        is_complete: bool,
    },
    /// A load or an edit would lose unsaved edits, so it is held back until the user confirms with this action.
    NeedsConsent(Action),
    /// The runner has released a failed GPU device. The window replies with a new device to share, or `None`.
    NeedsDevice(oneshot::Sender<Result<Option<Arc<Gpu>>>>),
    /// The runner has stopped with this error.
    Failed(Error),
}

/// A notice that stays on the screen until it is dismissed or replaced.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub text: String,
    pub is_error: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    /// How many commands the runner has handled.
    pub commands: u64,
    /// The generation whose population was last counted. A running universe is already further on.
    pub generation: u64,
    pub population: Option<u128>,
    pub is_running: bool,
    /// The chosen speed in generations a second, or `None` for as fast as possible.
    pub speed: Option<u64>,
    pub measured_speed: Option<f64>,
    pub seeking: Option<u64>,
    pub can_undo: bool,
    pub can_redo: bool,
    /// The generations that have unsaved edits, oldest first.
    pub unsaved: Vec<u64>,
    pub selection: Option<Rect>,
    /// The number of live cells in the selection, once they have been counted.
    pub selected_population: Option<u128>,
    /// A description of the universe or engine that is loading in the background.
    pub loading: Option<String>,
    pub analysis: Option<Progress>,
    /// How many edits have been made, undone or redone.
    pub edits: u64,
    pub comparison: Option<ComparisonStatus>,
}

/// The running results of comparing the engine with the CPU reference.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ComparisonStatus {
    pub cells_checked: u64,
    /// The region that the reference is simulating, or `None` if that is the whole universe.
    pub window: Option<Rect>,
    pub differing: u64,
    /// The first few cells on which the engine and the reference differ.
    pub differing_cells: Vec<Point>,
}

/// The facts about a universe that rarely change while it runs.
#[derive(Clone)]
pub struct UniverseInfo {
    pub name: Option<String>,
    pub file_name: Option<String>,
    pub comments: Vec<String>,
    pub rule: Rule,
    /// The rule with its grid suffix, as a pattern file's header writes it.
    pub rule_field: String,
    /// The folders to search for the rule of a pasted pattern.
    pub rule_path: Vec<PathBuf>,
    pub topology: Topology,
    /// The engine in use, which `auto` may change while the universe runs.
    pub engine: Engine,
    pub chooses_engine: bool,
    /// Whether the universe is split over the ranks of an MPI job.
    pub is_split: bool,
    pub adapter: Option<String>,
    /// Whether the engine skips settled regions, so that its update rate includes cells that it never computed.
    pub skips: bool,
    pub form: Form,
}

#[derive(Clone, Copy, Debug)]
pub enum InitialView {
    /// Zoom in close enough to draw on an empty universe.
    Empty,
    Soup,
    /// Fit this bounding box of the live cells.
    Pattern(Rect),
    /// Show a gallery scene's whole grid, or follow its live cells as they grow.
    Scene {
        live: Rect,
        follows: bool,
    },
}

pub struct Pictures {
    /// How many commands the runner had handled when it made the pictures.
    pub commands: u64,
    pub engine: Arc<Picture>,
    /// The CPU reference's picture, while it is being compared with the engine.
    pub reference: Option<Arc<Picture>>,
}
