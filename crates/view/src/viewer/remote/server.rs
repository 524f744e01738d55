//! The runner's end of a link. It stands in for the viewer.

use std::{
    io::{Read, Write},
    path::PathBuf,
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use gigalife_core::{Error, Result};
use gigalife_sim::Universe;

use super::{
    ToClient, ToServer, USUAL_PATIENCE,
    coding::Colours,
    sending::PictureSender,
    stream::{CLIENT, Inbox, Outbox, SERVER, Silence, damaged},
};
use crate::{
    host::{Host, NativeHost, Task},
    viewer::{
        Rescue, Safekeeping, StartOptions,
        link::{self, ViewerEnd},
        messages::{Command, Event, Load, Message, Screenshot, ViewRequest},
        runner,
    },
};

/// How often the silence, the signals and the room on the link are checked.
const POLL: Duration = Duration::from_millis(20);

/// The longest wait for the last message to be taken by the link.
const FAREWELL: Duration = Duration::from_secs(2);

/// A process that was itself suspended takes that for silence. Its reader gets this long to find what came meanwhile.
const CATCHING_UP: Duration = Duration::from_millis(500);

const LONGEST_ARGUMENTS: usize = 1 << 20;

/// The reader waits once this many of its messages are unhandled.
const MOST_UNHANDLED: usize = 64;

/// What a server needs from the program that runs it.
pub struct Server<'a, F> {
    pub rescue: Rescue,
    pub safekeeping: Safekeeping,
    /// Returns the signal that has asked the process to end, if there is one.
    pub signal: &'a dyn Fn() -> Option<u8>,
    /// Builds the first universe from the client's arguments.
    pub load: F,
}

enum Input {
    /// The runner has events.
    Wake,
    Heard(Result<ToServer>, Instant),
}

/// Runs a universe for a client, until it quits. If the link is lost instead, or a signal comes, this saves what is
/// worth saving and then fails with the cause. A failure of the universe itself is the client's to report.
pub fn serve(
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
    server: Server<impl FnOnce(Vec<String>) -> Result<(Universe, StartOptions)> + Send + 'static>,
) -> Result<()> {
    let Server { rescue, safekeeping, signal, load } = server;
    let (outbox, mut inbox) = (Outbox::open(output, SERVER), Inbox::new(input));
    let ((sender, inputs), silence) = (mpsc::sync_channel(MOST_UNHANDLED), inbox.silence.clone());
    let waker = sender.clone();
    // If the queue is full, the server is about to wake anyway.
    let host: Arc<dyn Host> = NativeHost::new(move || drop(waker.try_send(Input::Wake)));
    // This thread is never joined, since a read from a stalled link cannot be interrupted.
    std::thread::spawn(move || {
        let mut heard = inbox.read_greeting(CLIENT).and_then(|()| inbox.next());
        while let is_last = heard.is_err()
            && sender.send(Input::Heard(heard, Instant::now())).is_ok()
            && !is_last
        {
            heard = inbox.next();
        }
    });
    let mut listener = Listener { inputs, silence, patience: USUAL_PATIENCE, signal, outbox: outbox.clone() };
    let outcome = listener.await_start().and_then(|arguments| {
        let (mut link, runner_end) = link::pair(Arc::clone(&host));
        let load = async move || {
            let (universe, options) = load(arguments)?;
            Ok((universe, StartOptions { safekeeping: Some(safekeeping), ..options }))
        };
        link.runner = Some(Task::spawn(&host, async move || {
            runner::run(runner_end, rescue, load).await;
            Ok(())
        }));
        let pictures = PictureSender::new(outbox.clone());
        // Dropping the relay tells the runner to quit, and waits until it has saved.
        Relay { link, host, outbox: outbox.clone(), pictures }.run(&mut listener)
    });
    let cause = outcome.as_ref().err().map(|error| Error::new(error.kind(), format!("the remote side: {error}")));
    outbox.send(&ToClient::End(cause))?;
    outbox.close(FAREWELL);
    outcome
}

struct Listener<'a> {
    inputs: mpsc::Receiver<Input>,
    silence: Silence,
    patience: Duration,
    signal: &'a dyn Fn() -> Option<u8>,
    outbox: Outbox,
}

impl Listener<'_> {
    /// Waits for the client's next message, or until the runner has events or `time` has passed.
    fn next(&self, time: Duration) -> Result<Option<(ToServer, Instant)>> {
        // Whatever has already arrived is handled before giving up, since it may be an edit.
        let (signal, is_silent) = ((self.signal)(), self.silence.length() > self.patience);
        let heard = match (self.inputs.recv_timeout(time), signal) {
            (Ok(Input::Heard(message, at)), _) if message.is_ok() || signal.is_none() => {
                message.map(|it| Some((it, at)))
            }
            (_, Some(signal)) => return Err(Error::device(format!("it was stopped by signal {signal}"))),
            (_, None) if is_silent => {
                std::thread::sleep(CATCHING_UP);
                self.silence.require_within(self.patience).map(|()| None)
            }
            (_, None) => Ok(None),
        };
        // Write no more to a link that has gone. A launcher that cannot pass its job's output on may end the job, in
        // the middle of the save.
        heard.inspect_err(|_| self.outbox.close(Duration::ZERO))
    }

    fn await_start(&mut self) -> Result<Vec<String>> {
        loop {
            match self.next(POLL)? {
                None => {}
                Some((ToServer::Start { arguments, patience }, _)) if arguments.len() <= LONGEST_ARGUMENTS => {
                    self.patience = patience;
                    return Ok(arguments.split_terminator('\0').map(str::to_owned).collect());
                }
                Some(_) => return Err(damaged("it does not begin with the options")),
            }
        }
    }
}

/// Expands a leading `~`, since no shell reads a typed path.
fn at_home(path: PathBuf) -> PathBuf {
    path.strip_prefix("~").ok().zip(std::env::home_dir()).map(|(rest, home)| home.join(rest)).unwrap_or(path)
}

struct Relay {
    link: ViewerEnd,
    host: Arc<dyn Host>,
    outbox: Outbox,
    pictures: PictureSender,
}

impl Relay {
    fn run(mut self, listener: &mut Listener) -> Result<()> {
        let mut wait = POLL;
        loop {
            match listener.next(wait)? {
                None => {}
                Some((ToServer::Start { .. }, _)) => return Err(damaged("the options came twice")),
                Some((ToServer::Command(Command::Quit), _)) => return Ok(()),
                Some((ToServer::Command(command), _)) => self.pass_command(command)?,
                Some((ToServer::Received, at)) => self.pictures.flow.confirmed(at),
                Some((ToServer::Shown(pictures), _)) => self.pictures.shown = pictures,
            }
            while let Some(event) = self.link.next_event() {
                let is_last = matches!(event, Event::Failed(_));
                self.pass_event(event)?;
                if is_last {
                    return Ok(());
                }
            }
            if self.pictures.releases_runner() {
                // The window is drawn on another machine, so it takes no time from the engine.
                self.link.send(Command::Shown(Duration::ZERO));
            }
            wait = if self.pictures.refine()? { Duration::ZERO } else { POLL };
        }
    }

    fn pass_command(&mut self, command: Command) -> Result<()> {
        match command {
            // These are answered here, since the runner may be in a long pass.
            Command::FindFile(path) => {
                let exists = self.host.find_file(&at_home(path.clone())).is_some();
                return self.pass_event(Event::FileFound(path, exists));
            }
            Command::ListFolder(folder) => {
                return self.pass_event(Event::Listed(self.host.list_folder(folder.map(at_home).as_deref())));
            }
            Command::SetView(request) => {
                self.link.send(Command::SetView(ViewRequest { in_main_memory: true, ..request }))
            }
            Command::Save(path) => self.link.send(Command::Save(at_home(path))),
            Command::SaveEdits(path) => self.link.send(Command::SaveEdits(at_home(path))),
            Command::Load(Load::File(path)) => self.link.send(Command::Load(Load::File(at_home(path)))),
            command => self.link.send(command),
        }
        Ok(())
    }

    fn pass_event(&mut self, event: Event) -> Result<()> {
        if let Event::Universe(_, Some(_)) = event {
            self.pictures.forget();
        }
        let message = match event {
            Event::Pictures(pictures) => return self.pictures.send_pictures(pictures),
            Event::Overview(overview) => return self.pictures.send_overview(overview),
            // No window shares this process's device, so the engine opens a new one by itself.
            Event::NeedsDevice(answer) => return answer.send(Ok(None)).or(Ok(())),
            Event::Screenshot(Screenshot { generation, frame, label }) => {
                let colours = Colours::of_pixels(&frame.pixels, frame.width);
                ToClient::Screenshot { generation, size: [frame.width, frame.height], colours, label }
            }
            event => ToClient::Event(event),
        };
        self.outbox.send(&message).or_else(|error| {
            self.outbox.send(&ToClient::Event(Event::Message(Message { text: error.to_string(), is_error: true })))
        })
    }
}
