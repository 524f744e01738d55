//! Lets the viewer and its runner (the task that owns and steps the universe) be in two processes, joined by a pair of
//! byte streams such as those of `ssh`.
//!
//! ```text
//! Viewer ─ commands ─► client ═ ToServer ═► server ─ commands ─► Runner
//!        ◄─ events ───        ◄═ ToClient ═        ◄─ events ───
//! ```
//!
//! Commands and events are serialised and validated by [`wire`](super::wire), and framed by [`stream`]. Pictures need
//! more care, since they are large and soon out of date: [`flow`] measures the link and limits their rate, [`sending`]
//! picks the best [`coding`] that the link can carry in time, and [`receiving`] decodes them.
//!
//! Pattern files are on the server's machine, and screenshots on the client's. The server cannot make the client open a
//! path, and may fill the clipboard or have a screenshot saved only when the user has asked for that.

mod client;
mod coding;
mod flow;
mod receiving;
mod sending;
mod server;
mod stream;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use client::{Connection, Session};
use coding::Colours;
use gigalife_core::Error;
use gigalife_sim::picture::{Area, Style};
use serde::{Deserialize, Serialize};
pub use server::{Server, serve};
pub use stream::VERSION;

use super::{
    messages::{Command, Event},
    wire,
};

/// A link that is silent for this long counts as lost, unless the user says otherwise.
pub const USUAL_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
enum ToServer {
    /// The client's first message. `arguments` holds its command-line arguments, each followed by a NUL, and `patience`
    /// is the silence after which the link counts as lost.
    Start {
        arguments: String,
        patience: Duration,
    },
    Command(Command),
    /// A receipt for the oldest unconfirmed message, of the kinds for which [`ToClient::is_paced`] is true.
    Received,
    /// The viewer has drawn a frame, at a time when this many `Pictures` messages had arrived. The server stops making
    /// pictures if it gets too far ahead of this count.
    Shown(u64),
}

#[derive(Serialize, Deserialize)]
enum ToClient {
    Event(Event),
    /// An empty message. The client confirms it at once, which lets the server measure the link's round-trip time.
    Probe,
    Pictures {
        commands: u64,
        engine: SentPicture,
        reference: Option<SentPicture>,
    },
    Overview(SentPicture),
    /// The exact colours of some rows, to replace those of a picture that was sent at reduced quality.
    Rows {
        pane: Pane,
        first: usize,
        count: usize,
        colours: Colours,
    },
    Screenshot {
        generation: u64,
        size: [usize; 2],
        colours: Colours,
        label: Option<String>,
    },
    /// The server's last message, sent after it has saved any work. It holds the reason for ending, or `None` if the
    /// viewer asked to quit.
    End(#[serde(with = "wire")] Option<Error>),
}

impl ToClient {
    /// Whether the client confirms the message, so that the server can tell how much is still on its way.
    fn is_paced(&self) -> bool {
        matches!(self, Self::Probe | Self::Pictures { .. } | Self::Overview(_) | Self::Rows { .. })
    }
}

/// Names one of the viewer's three pictures: the main view, the reference engine's view during a comparison, and the
/// overview of the whole universe for the minimap.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Pane {
    Engine,
    Reference,
    Overview,
}

#[derive(Serialize, Deserialize)]
struct SentPicture {
    #[serde(with = "wire")]
    area: Area,
    #[serde(with = "wire")]
    style: Style,
    colours: Colours,
}
