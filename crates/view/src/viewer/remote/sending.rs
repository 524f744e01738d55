//! Sends each picture at the best quality that the link can carry in time. Once the view stops changing, the exact
//! colours of the last picture follow. They go a few rows at a time, so that a new picture never queues behind much
//! data.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use gigalife_core::Result;
use gigalife_sim::picture::{Picture, Pixels};

use super::{
    Pane, SentPicture, ToClient,
    coding::{Colours, Quality},
    flow::Flow,
    stream::{Outbox, encode},
};
use crate::viewer::messages::Pictures;

/// The server makes no more pictures while this many have been sent and not drawn, as happens when the window is
/// hidden.
const MOST_UNSHOWN: u64 = 4;

/// A picture that was sent at reduced quality is sent again exactly if no new picture has followed it for this long.
const STILL_TIME: Duration = Duration::from_millis(250);

/// An estimate of the most bytes that one exact colour of a picture takes once compressed. It decides how many rows go
/// in a message.
const EXACT_BYTES: usize = 2;

pub struct PictureSender {
    outbox: Outbox,
    pub flow: Flow,
    /// The quality that was last used for the main view and for the minimap, as indices into [`Quality::ALL`]. The
    /// search for the next picture's quality starts there.
    qualities: [usize; 2],
    /// For each `Pane` whose picture was sent at reduced quality: the exact picture, and how many of its rows have been
    /// sent since.
    coarse: [Option<(Arc<Picture>, usize)>; 3],
    last_sent: Instant,
    sent: u64,
    pub shown: u64,
    /// Whether the runner (the task that steps the universe and makes its pictures) is waiting for permission to make
    /// the next picture.
    runner_waits: bool,
}

/// Returns a picture's colours. The server always requests pictures in main memory, so the case of a picture on the GPU
/// does not arise.
fn colours_of(picture: &Picture) -> &[u32] {
    if let Pixels::Host(colours) = &picture.pixels { colours } else { &[] }
}

fn at_quality(picture: &Picture, quality: Quality) -> SentPicture {
    let colours = Colours::new(colours_of(picture), picture.area.size[0], quality);
    SentPicture { area: picture.area, style: picture.style, colours }
}

/// Encodes a message at the best quality that takes at most `budget` bytes, or at the worst if none does. `position` is
/// the index in [`Quality::ALL`] at which the search starts, and it is set to the quality chosen.
fn fitted(position: &mut usize, budget: usize, message: impl Fn(Quality) -> ToClient) -> Result<Vec<u8>> {
    let encoded = |position: usize| encode(&message(Quality::ALL[position]));
    let mut frame = encoded(*position)?;
    // Try the next better quality, which may be twice as large, only if that would still fit. Each encoding takes about
    // as long as making the picture did.
    while *position > 0 && 2 * frame.len() <= budget {
        let better = encoded(*position - 1)?;
        if better.len() > budget {
            break;
        }
        (*position, frame) = (*position - 1, better);
    }
    while frame.len() > budget && *position + 1 < Quality::ALL.len() {
        *position += 1;
        frame = encoded(*position)?;
    }
    Ok(frame)
}

impl PictureSender {
    pub fn new(outbox: Outbox) -> Self {
        let (flow, coarse, last_sent) = (Flow::new(), Default::default(), Instant::now());
        Self { outbox, flow, qualities: [0; 2], coarse, last_sent, sent: 0, shown: 0, runner_waits: false }
    }

    fn send(&mut self, frame: Vec<u8>) -> Result<()> {
        if self.flow.is_idle() {
            self.flow.sent(0, Instant::now());
            self.outbox.send(&ToClient::Probe)?;
        }
        self.flow.sent(frame.len(), Instant::now());
        self.outbox.send_encoded(frame);
        Ok(())
    }

    pub fn send_pictures(&mut self, Pictures { commands, engine, reference }: Pictures) -> Result<()> {
        let frame = fitted(&mut self.qualities[0], self.flow.budget(), |quality| ToClient::Pictures {
            commands,
            engine: at_quality(&engine, quality),
            reference: reference.as_ref().map(|reference| at_quality(reference, quality)),
        })?;
        for (pane, picture) in [(Pane::Engine, Some(engine)), (Pane::Reference, reference)] {
            self.coarse[pane as usize] = picture.filter(|_| self.qualities[0] > 0).map(|picture| (picture, 0));
        }
        (self.sent, self.last_sent, self.runner_waits) = (self.sent + 1, Instant::now(), true);
        self.send(frame)
    }

    pub fn send_overview(&mut self, overview: Arc<Picture>) -> Result<()> {
        let message = |quality| ToClient::Overview(at_quality(&overview, quality));
        let frame = fitted(&mut self.qualities[1], self.flow.budget() / 2, message)?;
        self.coarse[Pane::Overview as usize] = (self.qualities[1] > 0).then_some((overview, 0));
        self.send(frame)
    }

    /// Forgets the pictures of a universe that has been replaced.
    pub fn forget(&mut self) {
        self.coarse = Default::default();
    }

    /// Returns whether the next picture may be made now, which needs room on the link and a viewer that is keeping up.
    /// It returns true only once for each picture sent.
    pub fn releases_runner(&mut self) -> bool {
        let is_ready = self.flow.has_room(Instant::now()) && self.sent.saturating_sub(self.shown) < MOST_UNSHOWN;
        is_ready && std::mem::take(&mut self.runner_waits)
    }

    /// If the view has stopped changing and the link has room, sends the exact colours of the next few rows of a
    /// picture that went at reduced quality. Returns whether anything was sent.
    pub fn refine(&mut self) -> Result<bool> {
        let is_due = !self.runner_waits && self.flow.has_room(Instant::now()) && self.last_sent.elapsed() >= STILL_TIME;
        let mut panes = [Pane::Engine, Pane::Reference, Pane::Overview].into_iter().zip(&mut self.coarse);
        let next = panes.find_map(|(pane, coarse)| Some((pane, coarse.take_if(|_| is_due)?)));
        let Some((pane, (picture, first))) = next else { return Ok(false) };
        let [width, height] = picture.area.size;
        let count = (self.flow.budget() / EXACT_BYTES / width).clamp(1, height - first);
        let colours = Colours::new(&colours_of(&picture)[first * width..][..count * width], width, Quality::EXACT);
        self.coarse[pane as usize] = (first + count < height).then_some((picture, first + count));
        self.send(encode(&ToClient::Rows { pane, first, count, colours })?).map(|()| true)
    }
}
