//! Sends each picture at the best quality that the link can carry in time. When the pictures stop coming, the last ones
//! are made exact, a strip at a time so that a new picture never waits behind much.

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

/// The runner is held back once the viewer has yet to draw this many pictures, as when its window is hidden.
const MOST_UNSHOWN: u64 = 4;

/// A coarse picture is made exact if no other has followed it for this long.
const STILL_TIME: Duration = Duration::from_millis(250);

/// About the most that the exact colour of a block takes once compressed, in bytes.
const EXACT_BYTES: usize = 2;

pub struct PictureSender {
    outbox: Outbox,
    pub flow: Flow,
    /// The positions in [`Quality::ALL`] that suited the last pictures and the last overview.
    qualities: [usize; 2],
    /// The coarse picture in each pane, if any, and how many of its rows have been made exact.
    coarse: [Option<(Arc<Picture>, usize)>; 3],
    last_sent: Instant,
    sent: u64,
    pub shown: u64,
    /// Whether the runner waits to be told that its last pictures were shown.
    runner_waits: bool,
}

/// The server asks the runner for pictures in main memory, so there are none on a device.
fn colours_of(picture: &Picture) -> &[u32] {
    if let Pixels::Host(colours) = &picture.pixels { colours } else { &[] }
}

fn at_quality(picture: &Picture, quality: Quality) -> SentPicture {
    let colours = Colours::new(colours_of(picture), picture.area.size[0], quality);
    SentPicture { area: picture.area, style: picture.style, colours }
}

/// Encodes a message at the best quality that fits the budget. The search starts from `position`, and updates it.
fn fitted(position: &mut usize, budget: usize, message: impl Fn(Quality) -> ToClient) -> Result<Vec<u8>> {
    let encoded = |position: usize| encode(&message(Quality::ALL[position]));
    let mut frame = encoded(*position)?;
    // A better quality is tried only if it is likely to fit, since each try takes as long as making the picture.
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

    /// Returns true, once for each picture, when the runner may make the next.
    pub fn releases_runner(&mut self) -> bool {
        let is_ready = self.flow.has_room(Instant::now()) && self.sent.saturating_sub(self.shown) < MOST_UNSHOWN;
        is_ready && std::mem::take(&mut self.runner_waits)
    }

    /// Sends the next exact strip of a coarse picture, if it is time to. Returns whether it did.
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
