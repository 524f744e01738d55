//! Carries bytes between MPI ranks. One background thread makes every MPI call.
//!
//! That way transfers continue while the rank steps, a waiting rank sleeps where MPI would spin, and a dead rank is
//! noticed. At most one message per topic is in flight between two ranks, so the order of arrival does not matter.

use std::{
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    thread::JoinHandle,
    time::{Duration, Instant},
};

use gigalife_core::{Error, Result};
use mpi::{
    Threading,
    request::{Request, StaticScope},
    topology::SimpleCommunicator,
    traits::*,
};
use parking_lot::Mutex;

use super::{
    place::Place,
    watchdog::{GIVING_UP, Hooks, Watchdog},
};

/// MPI gives a message's length as a signed 32-bit number.
pub const LONGEST_MESSAGE: u128 = i32::MAX as u128;

/// The pause between polls for messages while the rank is busy. While the rank waits for a message, the pause lies
/// between `SHORTEST_PAUSE` and `LONGEST_PAUSE` instead.
const BUSY_PAUSE: Duration = Duration::from_millis(2);
const SHORTEST_PAUSE: Duration = Duration::from_micros(30);
const LONGEST_PAUSE: Duration = Duration::from_millis(10);

/// A rank that is waiting for a message pauses between polls for the time waited so far divided by this number. So the
/// pauses lengthen any wait by only a small fraction.
const PAUSES_IN_A_WAIT: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Request,
    Reply,
    Halos,
    /// A heartbeat shows that the sender is alive. Its one byte is the number of a caught signal, or 0.
    Heartbeat,
    /// A goodbye is the last message that a rank sends, after which its silence is no sign of failure.
    Goodbye,
}

const TOPICS: [Topic; 5] = [Topic::Request, Topic::Reply, Topic::Halos, Topic::Heartbeat, Topic::Goodbye];

struct Letter {
    /// The rank at the other end: the sender or the receiver.
    peer: usize,
    topic: Topic,
    bytes: Vec<u8>,
}

enum Order {
    Send(Letter),
    /// Tells the MPI thread whether the rank is waiting for a message, which sets how often it polls.
    Waiting(bool),
    Close,
}

pub struct Link {
    pub place: Place,
    pub bytes_sent: u64,
    orders: Sender<Order>,
    arrivals: Receiver<Letter>,
    /// Messages that arrived before anything asked for them.
    early: Vec<Letter>,
    failure_hint: Arc<Mutex<String>>,
    thread: Option<JoinHandle<()>>,
}

fn ended() -> Error {
    Error::device("the MPI job has ended")
}

impl Link {
    pub fn open(hooks: Hooks, patience: Duration) -> Result<Self> {
        let failure_hint = Arc::new(Mutex::new("this job has saved no checkpoint".to_owned()));
        let ((orders, taken), (delivered, arrivals), (placed, place)) =
            (mpsc::channel(), mpsc::channel(), mpsc::channel());
        let hint = Arc::clone(&failure_hint);
        let thread = std::thread::spawn(move || {
            let Some((universe, _)) = mpi::initialize_with_threading(Threading::Funneled) else { return };
            let place = Place::find(&universe.world());
            let watchdog = Watchdog::new(&place, patience, hooks, hint);
            let _ = placed.send(place);
            Courier { world: universe.world(), transfers: Vec::new(), watchdog, delivered }.run(&taken);
        });
        let place = place.recv().map_err(|_| Error::device("MPI could not be started"))?;
        Ok(Self { place, bytes_sent: 0, orders, arrivals, early: Vec::new(), failure_hint, thread: Some(thread) })
    }

    pub fn require_open(&self) -> Result<()> {
        self.thread.as_ref().map(drop).ok_or_else(ended)
    }

    /// Queues a message without waiting. A failure shows in the next `receive`.
    pub fn send(&mut self, peer: usize, topic: Topic, bytes: Vec<u8>) {
        let letter = Letter { peer, topic, bytes };
        if peer == self.place.rank {
            return self.early.push(letter);
        }
        self.bytes_sent += letter.bytes.len() as u64;
        let _ = self.orders.send(Order::Send(letter));
    }

    /// Waits for a message, and fails once rank 0 has ended the job. If the peer has died, the process is aborted.
    pub fn receive(&mut self, peer: usize, topic: Topic) -> Result<Vec<u8>> {
        self.early.extend(self.arrivals.try_iter());
        loop {
            if let Some(index) = self.early.iter().position(|letter| letter.peer == peer && letter.topic == topic) {
                return Ok(self.early.swap_remove(index).bytes);
            }
            if self.early.iter().any(|letter| letter.topic == Topic::Goodbye) {
                return Err(ended());
            }
            let _ = self.orders.send(Order::Waiting(true));
            self.early.push(self.arrivals.recv().map_err(|_| ended())?);
            let _ = self.orders.send(Order::Waiting(false));
        }
    }

    pub fn failure_hint(&self) -> String {
        self.failure_hint.lock().clone()
    }

    pub fn set_failure_hint(&self, hint: String) {
        *self.failure_hint.lock() = hint;
    }

    /// Closes the link, and blocks until MPI is finalised.
    pub fn close(&mut self) {
        let _ = self.orders.send(Order::Close);
        self.thread.take().map(JoinHandle::join);
    }
}

/// A message being sent or received. MPI uses its bytes until the request has finished.
struct Transfer {
    request: Request<'static, [u8]>,
    letter: Letter,
    is_incoming: bool,
}

/// The state of the thread that makes the MPI calls.
struct Courier {
    world: SimpleCommunicator,
    transfers: Vec<Transfer>,
    watchdog: Watchdog,
    delivered: Sender<Letter>,
}

impl Courier {
    fn run(&mut self, orders: &Receiver<Order>) {
        let (mut waiting_since, mut is_closing) = (None, false);
        while !(is_closing && self.transfers.is_empty() && self.watchdog.has_all_goodbyes()) {
            let pause = match waiting_since {
                None => BUSY_PAUSE,
                Some(since) => (Instant::elapsed(&since) / PAUSES_IN_A_WAIT).clamp(SHORTEST_PAUSE, LONGEST_PAUSE),
            };
            // A long message may arrive in many parts that each need an MPI call, so poll fast during a transfer.
            let is_transferring = self.transfers.iter().any(|transfer| transfer.is_incoming);
            let first = orders.recv_timeout(if is_transferring { SHORTEST_PAUSE } else { pause });
            for order in first.into_iter().chain(orders.try_iter()) {
                match order {
                    Order::Send(letter) => self.send(letter),
                    Order::Waiting(is_waiting) => waiting_since = is_waiting.then(Instant::now),
                    Order::Close => {
                        is_closing = true;
                        self.tell_watchers(Topic::Goodbye, 0);
                    }
                }
            }
            self.start_receiving();
            self.finish_transfers();
            if let Some(signal) = self.watchdog.heartbeat_if_due().filter(|_| !is_closing) {
                self.tell_watchers(Topic::Heartbeat, signal);
            }
            if self.watchdog.has_given_up() {
                // Only one heartbeat to a peer can be in flight, so the one just sent must finish first. The next one
                // tells the peers that this rank is aborting the job.
                self.finish_transfers();
                self.tell_watchers(Topic::Heartbeat, GIVING_UP);
                self.world.abort(3);
            }
        }
    }

    fn tell_watchers(&mut self, topic: Topic, byte: u8) {
        for peer in self.watchdog.peers() {
            let is_stuck = |old: &Transfer| !old.is_incoming && old.letter.peer == peer && old.letter.topic == topic;
            if !self.transfers.iter().any(is_stuck) {
                self.send(Letter { peer, topic, bytes: vec![byte] });
            }
        }
    }

    fn send(&mut self, letter: Letter) {
        // SAFETY: the bytes are on the heap, and the transfer keeps them untouched until the request has finished.
        let bytes = unsafe { &*std::ptr::from_ref(&letter.bytes[..]) };
        let peer = self.world.process_at_rank(letter.peer as i32);
        let request = peer.immediate_send_with_tag(StaticScope, bytes, letter.topic as i32);
        self.transfers.push(Transfer { request, letter, is_incoming: false });
    }

    fn start_receiving(&mut self) {
        // An MPI probe that reports no message may itself have pulled one in from the network, which only the next
        // probe reports. So it takes two empty probes to show that there is none.
        let probe = || self.world.any_process().immediate_matched_probe();
        while let Some((message, status)) = probe().or_else(probe) {
            let length = status.count(u8::equivalent_datatype()) as usize;
            let (peer, topic) = (status.source_rank() as usize, TOPICS[status.tag() as usize]);
            let mut letter = Letter { peer, topic, bytes: vec![0; length] };
            // SAFETY: the bytes are on the heap, and nothing else touches them until the request has finished.
            let bytes = unsafe { &mut *std::ptr::from_mut(&mut letter.bytes[..]) };
            let request = message.immediate_matched_receive_into(StaticScope, bytes);
            self.transfers.push(Transfer { request, letter, is_incoming: true });
        }
    }

    fn finish_transfers(&mut self) {
        for Transfer { request, letter, is_incoming } in std::mem::take(&mut self.transfers) {
            match request.test() {
                Err(request) => self.transfers.push(Transfer { request, letter, is_incoming }),
                Ok(_) if !is_incoming => {}
                Ok(_) if letter.topic == Topic::Heartbeat => self.watchdog.heard(letter.peer, letter.bytes[0]),
                Ok(_) => {
                    if letter.topic == Topic::Goodbye {
                        self.watchdog.heard_goodbye(letter.peer);
                    }
                    let _ = self.delivered.send(letter);
                }
            }
        }
    }
}
