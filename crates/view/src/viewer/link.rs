//! The channels between the viewer and the runner. A send fails only when the other end has gone.

use std::{
    collections::VecDeque,
    sync::{Arc, mpsc},
    thread::JoinHandle,
    time::Instant,
};

use gigalife_core::Error;

use super::messages::{Command, Event};

/// A callback that wakes the viewer's thread, so that it checks for events.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

pub struct ViewerEnd {
    commands: mpsc::Sender<Command>,
    /// The receiver is dropped before the runner's thread is joined, in case the runner is waiting for a reply.
    events: Option<mpsc::Receiver<Event>>,
    pub sent: u64,
    pub wake: Wake,
    pub thread: Option<JoinHandle<()>>,
}

pub struct RunnerEnd {
    commands: mpsc::Receiver<Command>,
    /// Commands that have been received but not yet handled.
    waiting: VecDeque<Command>,
    events: mpsc::Sender<Event>,
    pub taken: u64,
    wake: Wake,
    has_news: bool,
    busy: Option<&'static str>,
}

pub fn pair(wake: Wake) -> (ViewerEnd, RunnerEnd) {
    let ((command_sender, commands), (events, event_receiver)) = (mpsc::channel(), mpsc::channel());
    let viewer = ViewerEnd {
        commands: command_sender,
        events: Some(event_receiver),
        sent: 0,
        wake: Arc::clone(&wake),
        thread: None,
    };
    (viewer, RunnerEnd { commands, waiting: VecDeque::new(), events, taken: 0, wake, has_news: false, busy: None })
}

impl ViewerEnd {
    pub fn send(&mut self, command: Command) {
        self.sent += 1;
        let _ = self.commands.send(command);
    }

    /// Returns a function that stops the runner and waits while it saves unsaved edits. Xlib's error handler needs
    /// this, as it cannot drop the viewer.
    #[cfg(target_os = "linux")]
    pub fn stopper(&self) -> impl Fn() + Send + Sync + use<> {
        use std::time::Duration;
        // The wait is limited, because the runner may itself be waiting for the calling thread.
        const LONGEST_WAIT: Duration = Duration::from_secs(30);
        let commands = self.commands.clone();
        move || {
            let started = Instant::now();
            while commands.send(Command::Quit).is_ok() && started.elapsed() < LONGEST_WAIT {
                std::thread::sleep(Duration::from_millis(20));
            }
        }
    }

    pub fn next_event(&mut self) -> Option<Event> {
        match self.events.as_ref()?.try_recv() {
            Ok(event) => Some(event),
            Err(mpsc::TryRecvError::Empty) => None,
            Err(mpsc::TryRecvError::Disconnected) => {
                self.events = None;
                Some(Event::Failed(Error::device("the engine's thread has stopped")))
            }
        }
    }
}

impl Drop for ViewerEnd {
    /// Waits for the runner to end. It may be saving, and a GPU driver in use can crash when the process exits.
    fn drop(&mut self) {
        self.send(Command::Quit);
        self.events = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl RunnerEnd {
    /// Queues an event. The viewer is not woken until `flush`, so that related events appear in the same frame.
    pub fn send(&mut self, event: Event) {
        self.has_news = true;
        let _ = self.events.send(event);
    }

    pub fn flush(&mut self) {
        if std::mem::take(&mut self.has_news) {
            (self.wake)();
        }
    }

    pub fn set_busy(&mut self, busy: Option<&'static str>) {
        if std::mem::replace(&mut self.busy, busy) != busy {
            self.send(Event::Busy(busy));
        }
        if busy.is_some() {
            self.flush();
        }
    }

    pub fn has_command(&mut self) -> bool {
        self.waiting.extend(self.commands.try_iter());
        !self.waiting.is_empty()
    }

    /// Whether a waiting command should interrupt the stepping.
    pub fn has_urgent_command(&mut self) -> bool {
        self.has_command() && self.waiting.iter().any(|command| !matches!(command, Command::Shown(_)))
    }

    pub fn is_saving_cancelled(&mut self) -> bool {
        self.has_command()
            && self.waiting.iter().any(|command| matches!(command, Command::CancelSaving | Command::Quit))
    }

    pub fn next_command(&mut self) -> Option<Command> {
        self.has_command();
        self.waiting.pop_front().inspect(|_| self.taken += 1)
    }

    /// Discards queued reports of a GPU fault from which the runner has already recovered.
    pub fn forget_faults(&mut self) {
        self.has_command();
        let before = self.waiting.len();
        self.waiting.retain(|command| !matches!(command, Command::Fault(_)));
        self.taken += (before - self.waiting.len()) as u64;
    }

    /// Waits until a command arrives or the deadline passes.
    pub fn wait(&mut self, deadline: Option<Instant>) {
        if self.has_command() {
            return;
        }
        self.waiting.extend(match deadline {
            Some(deadline) => self.commands.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok(),
            None => Some(self.commands.recv().unwrap_or(Command::Quit)),
        });
    }
}

impl Drop for RunnerEnd {
    /// Closes the channel and wakes the viewer, so that it notices the runner has gone even after a panic.
    fn drop(&mut self) {
        self.events = mpsc::channel().0;
        (self.wake)();
    }
}
