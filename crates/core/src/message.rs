//! Messages for people, which refer to settings by value so that each front end can use its own names for them.

use std::{
    borrow::Borrow,
    fmt,
    ops::{Add, Deref},
};

use serde::{Deserialize, Serialize};

/// An option that a [`Message`] advises or mentions. It prints as its name in the Rust API.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Setting {
    /// The choice of the `cpu` engine.
    CpuEngine,
    /// The option to keep the extra states of a LifeHistory or LifeSuper file.
    KeepStates,
    /// The option to swap the live and the dead cells of a picture.
    Invert,
    /// The option that gives the rule.
    Rule,
    /// The choice of the rule file at this path.
    RuleFile(String),
    /// A picture's number of pixels to a cell.
    Scale,
    /// The part of the universe that is saved or drawn.
    Region,
    /// The size of a film's frames.
    Frame,
    /// The path of a film's camera.
    Camera,
    /// A picture's colours.
    Theme,
    /// The option to split a grid over the ranks of an MPI job.
    Mpi,
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::CpuEngine => "Engine::Cpu",
            Self::KeepStates => "keep_states(true)",
            Self::Invert => "invert(true)",
            Self::Rule => "rule",
            Self::RuleFile(path) => return write!(f, "rule_named({path:?})"),
            Self::Scale => "scale",
            Self::Region => "region",
            Self::Frame => "frame",
            Self::Camera => "camera",
            Self::Theme => "theme",
            Self::Mpi => "MPI",
        })
    }
}

/// The text of an error or a note. It can be used as a `&str`, in which settings have their Rust names.
///
/// A program with options of its own can name the settings in its own way:
///
/// ```
/// use gigalife_core::{Message, Setting};
///
/// let note = Message::from("dark pixels are dead: ") + Setting::Invert + " swaps them";
/// assert!(note.ends_with("invert(true) swaps them"));
///
/// let menu_item = |setting: &Setting| match setting {
///     Setting::Invert => "Image > Negative".to_string(),
///     other => other.to_string(),
/// };
/// assert_eq!(note.worded(menu_item), "dark pixels are dead: Image > Negative swaps them");
/// ```
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    text: String,
    parts: Vec<Part>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
enum Part {
    Words(String),
    Setting(Setting),
}

impl Message {
    /// Returns the text, with each setting called by the name that `name_of` gives it.
    pub fn worded(&self, name_of: impl Fn(&Setting) -> String) -> String {
        let word = |part: &Part| match part {
            Part::Words(words) => words.clone(),
            Part::Setting(setting) => name_of(setting),
        };
        self.parts.iter().map(word).collect()
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { parts: vec![Part::Words(text.clone())], text }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&String> for Message {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Self { text: setting.to_string(), parts: vec![Part::Setting(setting)] }
    }
}

impl<T: Into<Self>> Add<T> for Message {
    type Output = Self;

    fn add(mut self, more: T) -> Self {
        let more = more.into();
        self.text += &more.text;
        self.parts.extend(more.parts);
        self
    }
}

impl Deref for Message {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

/// Borrowing a message as a `str` lets `join` be called on a slice of messages, as on a slice of strings.
impl Borrow<str> for Message {
    fn borrow(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.text, f)
    }
}
