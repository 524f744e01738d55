//! What the viewer and the runner say to each other.

use std::{
    path::PathBuf,
    sync::{Arc, mpsc},
    time::Duration,
};

use gigalife_core::{Error, Point, Rect, Result, Rule, Topology, cells::Tiles};
use gigalife_cpu::Engine;
use gigalife_gpu::Gpu;
use gigalife_sim::picture::{Camera, Picture, Style};

use super::{
    Action, Form, PasteMode, Transform,
    findings::{Analysis, Finding, Progress},
};

/// The runner obeys these in order.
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

    Watch(Watch),
    /// The last pictures are on the screen, and drawing them took this long from the engine.
    Shown(Duration),
    /// Answered with [`Event::Located`].
    Locate(Aim),

    Select(Option<Rect>),
    SelectAll,
    ShrinkSelection,
    AdvanceSelection,
    /// Gives a cell this state, or empties it if it has that, and starts a stroke that makes other cells the same.
    PenDown(Point, u8),
    Stroke(Tiles),
    PenUp,
    /// Answered with [`Event::Picked`].
    Pick(Point),
    Place(Paste),
    Cut,
    Copy,
    Clear,
    RandomFill,
    Transform(Transform),
    Undo,
    Redo,

    /// Answered with [`Event::Found`].
    Analyse(Analysis),
    CancelAnalysis,

    Load(Load),
    FinishLoading,
    CancelLoading,
    FinishEditing,
    /// The user agrees to lose the edits that are unsaved now, to the next load, a waiting edit or the viewer's end.
    GiveUpEdits,
    /// Takes that back.
    KeepEdits,
    Save(PathBuf),
    /// Saves each generation that has unsaved edits: the first at this path, and the others beside it.
    SaveEdits(PathBuf),
    CancelSaving,
    Screenshot,
    /// The window's device has failed.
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
    /// Their box, which is in pieces where it wraps.
    pub boxes: Vec<Rect>,
    pub mode: PasteMode,
}

/// What takes a new engine.
pub enum Load {
    Empty,
    File(PathBuf),
    Clipboard(String),
    Builtin(&'static str),
    Scene(&'static str),
    Soup(Form),
    /// The same cells, under another rule or on another grid.
    Apply(Form),
    /// The same universe, past and all.
    Engine(Engine),
}

/// The pictures that the viewer wants.
#[derive(Clone, Copy, PartialEq)]
pub struct Watch {
    pub camera: Camera,
    pub style: Style,
    pub is_drawing: bool,
    pub is_following: bool,
    /// They are not only for a window on the engine's own device.
    pub on_host: bool,
}

/// Why the live cells are looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    Fit,
    Centre,
    Follow,
}

pub enum Event {
    Status(Box<Status>),
    /// What the runner has turned to, in case that takes long.
    Busy(Option<&'static str>),
    /// With how to look at it, unless the camera should stay.
    Universe(Box<Universe>, Option<FirstView>),
    Pictures(Pictures),
    /// The universe has chosen this one.
    Engine(Engine),
    Overview(Arc<Picture>),
    Located(Rect, Aim),
    Message(Message),
    FormError(Option<String>),
    Copied(String),
    Picked(u8),
    Found(Finding),
    Counted {
        generation: u64,
        population: u128,
    },
    /// The universe is on its way to this generation, so the counts of any later ones no longer belong to its past.
    WentTo(u64),
    /// The findings and the counts so far were of another universe.
    PastLapsed,
    Saved {
        command: u64,
        file_name: Option<String>,
        /// No edit is left unsaved.
        is_complete: bool,
    },
    /// A load or an edit would lose unsaved edits, and waits for this action.
    Asks(Action),
    /// After a fault, the runner has let go of the device. The answer is one to share, or none.
    NeedsDevice(mpsc::Sender<Result<Option<Arc<Gpu>>>>),
    /// The runner cannot go on.
    Failed(Error),
}

/// Something to tell the user, until the next one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub text: String,
    pub is_error: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    /// How many commands the runner has obeyed.
    pub commands: u64,
    /// These two are of the last count, which a running universe has left behind.
    pub generation: u64,
    pub population: Option<u128>,
    pub is_running: bool,
    /// Generations a second, as set. `None` is flat out.
    pub speed: Option<u64>,
    pub measured_speed: Option<f64>,
    pub seeking: Option<u64>,
    pub can_undo: bool,
    pub can_redo: bool,
    /// The generations that have unsaved edits, oldest first.
    pub unsaved: Vec<u64>,
    pub selection: Option<Rect>,
    /// Its live cells, once they are counted.
    pub selected_population: Option<u128>,
    /// What is being got ready on another thread.
    pub loading: Option<String>,
    pub analysis: Option<Progress>,
    /// How many edits have been made, undone or redone.
    pub edits: u64,
    pub comparison: Option<Tally>,
}

/// How a comparison with the reference stands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub cells_checked: u64,
    /// The cells that the reference follows.
    pub window: Option<Rect>,
    pub differing: u64,
    /// The first of those.
    pub marks: Vec<Point>,
}

/// What stays the same while a universe runs.
#[derive(Clone)]
pub struct Universe {
    pub name: Option<String>,
    pub file_name: Option<String>,
    pub comments: Vec<String>,
    pub rule: Rule,
    /// With the grid, as a file has it.
    pub rule_field: String,
    /// Where the rule of a pasted pattern may be.
    pub rule_path: Vec<PathBuf>,
    pub topology: Topology,
    /// It changes while the universe runs, if that chooses its own.
    pub engine: Engine,
    pub chooses_engine: bool,
    /// Over the ranks of an MPI job.
    pub is_split: bool,
    pub adapter: Option<String>,
    /// Its rate counts cells that were not stepped.
    pub skips: bool,
    pub form: Form,
}

#[derive(Clone, Copy, Debug)]
pub enum FirstView {
    /// Close enough to draw.
    Empty,
    Soup,
    /// Of the live cells.
    Pattern(Rect),
    /// The whole grid, or the live cells as they grow.
    Scene {
        live: Rect,
        follows: bool,
    },
}

pub struct Pictures {
    /// How many commands the runner had obeyed.
    pub commands: u64,
    pub engine: Arc<Picture>,
    /// While comparing.
    pub reference: Option<Arc<Picture>>,
}
