//! The viewer and its runner in two processes, joined by a pair of byte streams such as those of `ssh`.
//!
//! ```text
//! Viewer ─ commands ─► client ═ ToServer ═► server ─ commands ─► Runner
//!        ◄─ events ───        ◄═ ToClient ═        ◄─ events ───
//! ```
//!
//! Commands and events cross as they are, checked by [`wire`](super::wire), in the frames of [`stream`]. Pictures need
//! more care, since they are large and go stale: [`flow`] measures the link and holds the runner back, [`sending`]
//! picks the best [`coding`] that the link can carry in time, and [`receiving`] puts them together again.
//!
//! Pattern files are the server's, and screenshots the client's. Nothing that the server sends makes the client open a
//! path, and it may fill the clipboard or have a screenshot saved only in answer to the user.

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
    /// The first message. Each of the program's arguments ends in a NUL.
    Start {
        arguments: String,
        patience: Duration,
    },
    Command(Command),
    /// The next message that [`ToClient::is_paced`] has arrived.
    Received,
    /// The viewer has drawn a frame since this many `Pictures` arrived.
    Shown(u64),
}

#[derive(Serialize, Deserialize)]
enum ToClient {
    Event(Event),
    /// An empty message, whose receipt gives the link's round trip time.
    Probe,
    Pictures {
        commands: u64,
        engine: SentPicture,
        reference: Option<SentPicture>,
    },
    Overview(SentPicture),
    /// The exact colours of some rows of a picture that was sent coarsely.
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
    /// The last message, once all is saved. It has a cause unless the viewer asked to quit.
    End(#[serde(with = "wire")] Option<Error>),
}

impl ToClient {
    /// Whether the client confirms the message, so that the server can tell how much is still on its way.
    fn is_paced(&self) -> bool {
        matches!(self, Self::Probe | Self::Pictures { .. } | Self::Overview(_) | Self::Rows { .. })
    }
}

/// The three pictures that a viewer holds.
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
