//! Bytes between ranks. One thread makes every MPI call.
//!
//! So transfers go on while the rank steps, a waiting rank sleeps where MPI would spin, and a rank that has died is
//! noticed. At most one message on a topic is under way between two ranks, so their order does not matter.

use std::{
    sync::{
        Arc, Mutex, PoisonError,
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

use super::{
    place::Place,
    watchdog::{GIVING_UP, Hooks, Watchdog},
};

/// MPI counts in 32 bits.
pub const LONGEST_MESSAGE: u128 = i32::MAX as u128;

/// Between two looks for messages: while the rank has other work, and at least and at most while it waits.
const BUSY_PAUSE: Duration = Duration::from_millis(2);
const SHORTEST_PAUSE: Duration = Duration::from_micros(30);
const LONGEST_PAUSE: Duration = Duration::from_millis(10);

/// A pause is this many times shorter than the wait so far, which it then lengthens little.
const PAUSES_IN_A_WAIT: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Request,
    Reply,
    Halos,
    /// The sender is alive. Its one byte is a signal that it has caught, or 0.
    Heartbeat,
    /// The sender's last message.
    Goodbye,
}

const TOPICS: [Topic; 5] = [Topic::Request, Topic::Reply, Topic::Halos, Topic::Heartbeat, Topic::Goodbye];

struct Letter {
    /// The other rank.
    peer: usize,
    topic: Topic,
    bytes: Vec<u8>,
}

enum Order {
    Send(Letter),
    /// The rank has begun, or ceased, to wait for a message.
    Waiting(bool),
    Close,
}

pub struct Link {
    pub place: Place,
    pub bytes_sent: u64,
    orders: Sender<Order>,
    arrivals: Receiver<Letter>,
    /// Those that came before they were wanted.
    early: Vec<Letter>,
    last_words: Arc<Mutex<String>>,
    thread: Option<JoinHandle<()>>,
}

fn ended() -> Error {
    Error::device("the MPI job has ended")
}

impl Link {
    pub fn open(hooks: Hooks, patience: Duration) -> Result<Self> {
        let last_words = Arc::new(Mutex::new("this job has saved no checkpoint".to_owned()));
        let ((orders, taken), (delivered, arrivals), (placed, place)) =
            (mpsc::channel(), mpsc::channel(), mpsc::channel());
        let words = Arc::clone(&last_words);
        let thread = std::thread::spawn(move || {
            let Some((universe, _)) = mpi::initialize_with_threading(Threading::Funneled) else { return };
            let place = Place::find(&universe.world());
            let watchdog = Watchdog::new(&place, patience, hooks, words);
            let _ = placed.send(place);
            Courier { world: universe.world(), transfers: Vec::new(), watchdog, delivered }.run(&taken);
        });
        let place = place.recv().map_err(|_| Error::device("MPI could not be started"))?;
        Ok(Self { place, bytes_sent: 0, orders, arrivals, early: Vec::new(), last_words, thread: Some(thread) })
    }

    pub fn require_open(&self) -> Result<()> {
        self.thread.as_ref().map(drop).ok_or_else(ended)
    }

    /// It does not wait. A failure shows in the next `receive`.
    pub fn send(&mut self, peer: usize, topic: Topic, bytes: Vec<u8>) {
        let letter = Letter { peer, topic, bytes };
        if peer == self.place.rank {
            return self.early.push(letter);
        }
        self.bytes_sent += letter.bytes.len() as u64;
        let _ = self.orders.send(Order::Send(letter));
    }

    /// It fails once rank 0 has ended the job. If the other rank has died, the process ends meanwhile.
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

    pub fn last_words(&self) -> String {
        self.last_words.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn set_last_words(&self, words: String) {
        *self.last_words.lock().unwrap_or_else(PoisonError::into_inner) = words;
    }

    /// Returns when MPI is finalised.
    pub fn close(&mut self) {
        let _ = self.orders.send(Order::Close);
        self.thread.take().map(JoinHandle::join);
    }
}

/// A message on its way in or out. MPI uses the letter's bytes until the request has finished.
struct Transfer {
    request: Request<'static, [u8]>,
    letter: Letter,
    is_incoming: bool,
}

/// The thread's own side.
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
            // A long message may go in many parts, each of which needs a call.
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
                // The usual heartbeat has just been sent, and would hold this one back.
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
        // A probe that finds nothing may still have taken a message in, so it takes two such to be sure.
        let probe = || self.world.any_process().immediate_matched_probe();
        while let Some((message, status)) = probe().or_else(probe) {
            let length = status.count(u8::equivalent_datatype()) as usize;
            let (peer, topic) = (status.source_rank() as usize, TOPICS[status.tag() as usize]);
            let mut letter = Letter { peer, topic, bytes: vec![0; length] };
            // SAFETY: as in `send`.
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
