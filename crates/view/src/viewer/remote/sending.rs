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

pub struct PictureSender<Clock> {
    /// Returns the current time. Tests supply a simulated one.
    now: Clock,
    outbox: Outbox,
    pub flow: Flow,
    /// The quality that was last used for the main view and for the minimap, as indices into [`Quality::ALL`]. The
    /// search for the next picture's quality starts there.
    qualities: [usize; 2],
    /// For each `Pane` whose picture was sent at reduced quality: the exact picture, and how many of its rows have been
    /// sent since.
    coarse: [Option<(Arc<Picture>, usize)>; 3],
    last_sent: Option<Instant>,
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

impl<Clock: Fn() -> Instant> PictureSender<Clock> {
    pub fn new(outbox: Outbox, now: Clock) -> Self {
        let (flow, coarse) = (Flow::new(), Default::default());
        Self { now, outbox, flow, qualities: [0; 2], coarse, last_sent: None, sent: 0, shown: 0, runner_waits: false }
    }

    fn send(&mut self, frame: Vec<u8>) -> Result<()> {
        if self.flow.is_idle() {
            self.flow.sent(0, (self.now)());
            self.outbox.send(&ToClient::Probe)?;
        }
        self.flow.sent(frame.len(), (self.now)());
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
        (self.sent, self.last_sent, self.runner_waits) = (self.sent + 1, Some((self.now)()), true);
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
        let is_ready = self.flow.has_room((self.now)()) && self.sent.saturating_sub(self.shown) < MOST_UNSHOWN;
        is_ready && std::mem::take(&mut self.runner_waits)
    }

    /// If the view has stopped changing and the link has room, sends the exact colours of the next few rows of a
    /// picture that went at reduced quality. Returns whether anything was sent.
    pub fn refine(&mut self) -> Result<bool> {
        let now = (self.now)();
        let is_still = self.last_sent.is_none_or(|sent| now >= sent + STILL_TIME);
        let is_due = !self.runner_waits && self.flow.has_room(now) && is_still;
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

#[cfg(test)]
mod tests {
    use std::{cell::Cell, collections::VecDeque};

    use gigalife_core::Topology;
    use gigalife_sim::picture::{Area, Style};

    use super::{
        super::{
            receiving::Receiver,
            stream::{Inbox, SERVER},
            tests::runner_of,
        },
        *,
    };
    use crate::viewer::messages::Event;

    /// A message that changed the client's picture.
    #[derive(Debug)]
    struct Delivery {
        /// Whether the message held exact rows for the last picture, and not a new picture.
        is_refinement: bool,
        sent_at: Duration,
        bytes: usize,
        /// Whether the client's picture then equalled the server's.
        is_exact: bool,
    }

    /// Sends 12 pictures of grey noise, of 60 kB each when exact, over a link with this rate and a round trip of
    /// 40 ms. The clock and the receipts are simulated, for 10 seconds.
    fn deliveries(bytes_per_second: f64) -> Vec<Delivery> {
        let (reader, writer) = std::io::pipe().unwrap();
        let (outbox, mut inbox, mut receiver) = (Outbox::open(writer, SERVER), Inbox::new(reader), Receiver::default());
        inbox.read_greeting(SERVER).unwrap();
        receiver.receive(ToClient::Event(runner_of("", "Life").0.next_event().unwrap())).unwrap();
        let area = Area { topology: Topology::UNBOUNDED, level: 0, start: [0; 2], size: [300, 200] };
        let (start, time, mut random) = (Instant::now(), Cell::new(Duration::ZERO), fastrand::Rng::with_seed(1));
        let mut sender = PictureSender::new(outbox.clone(), || start + time.get());
        let (mut exact, mut deliveries) = (Vec::new(), Vec::new());
        let (mut receipts, mut free_at) = (VecDeque::new(), Duration::ZERO);
        for now in (0..10_000).step_by(10).map(Duration::from_millis) {
            time.set(now);
            while let Some(at) = receipts.pop_front_if(|at| *at <= now) {
                sender.flow.confirmed(start + at);
            }
            if (now.is_zero() || sender.releases_runner()) && receiver.pictures < 12 {
                exact = (0..300 * 200).map(|_| 0xff00_0000 | (0x01_0101 * random.u32(..256))).collect();
                let engine = Arc::new(Picture { area, style: Style::default(), pixels: Pixels::Host(exact.clone()) });
                sender.send_pictures(Pictures { commands: 0, engine, reference: None }).unwrap();
            } else if !sender.refine().unwrap() {
                continue;
            }
            // This marks the end of what the sender has just sent.
            outbox.send(&ToClient::End(None)).unwrap();
            while let message = inbox.next::<ToClient>().unwrap()
                && message.is_paced()
            {
                let (bytes, is_refinement) =
                    (encode(&message).unwrap().len(), matches!(message, ToClient::Rows { .. }));
                free_at = free_at.max(now) + Duration::from_secs_f64(bytes as f64 / bytes_per_second);
                receipts.push_back(free_at + Duration::from_millis(40));
                if let Some(Event::Pictures(shown)) = receiver.receive(message).unwrap() {
                    let is_exact = colours_of(&shown.engine) == exact;
                    deliveries.push(Delivery { is_refinement, sent_at: now, bytes, is_exact });
                }
            }
            sender.shown = receiver.pictures;
        }
        deliveries
    }

    #[test]
    fn a_fast_link_gets_only_exact_pictures() {
        let deliveries = deliveries(10e6);
        assert!(deliveries.len() == 12 && deliveries.iter().all(|it| it.is_exact), "{deliveries:?}");
    }

    #[test]
    fn a_slow_link_gets_a_coarse_picture_and_then_the_exact_one() {
        let deliveries = deliveries(100e3);
        let (last_picture, refinements) = (&deliveries[11], &deliveries[12..]);
        assert!(!last_picture.is_refinement && !last_picture.is_exact, "{deliveries:?}");
        assert!(refinements.iter().all(|it| it.is_refinement) && refinements.last().unwrap().is_exact);
        assert!(refinements[0].sent_at >= last_picture.sent_at + Duration::from_millis(250), "{deliveries:?}");
        // The link carries 7,000 bytes in the 70 ms that a message may take.
        assert!(deliveries[11..].iter().all(|it| it.bytes <= 7100), "{deliveries:?}");
    }
}
