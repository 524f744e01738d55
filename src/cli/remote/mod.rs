//! `--remote COMMAND` runs `COMMAND --serve`, and shows the universe of the gigalife that answers on its standard
//! input and output. The user's other options go through that stream, so no shell ever reads them.

#[cfg(unix)]
mod foreground;
mod serving;

use std::{
    cell::RefCell,
    ffi::OsString,
    io::{BufRead, BufReader, Read},
    process::{Child, Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    time::Duration,
};

use gigalife_core::{Error, Result};
use gigalife_sim::picture::Style;
use gigalife_view::{
    host::Host,
    viewer::{
        Viewer,
        remote::{Connection, Session, USUAL_PATIENCE},
    },
};
pub use serving::{SERVE, serve, take_standard_streams};

use super::console;

/// After the link has ended, how long to wait for the rest of the error messages of the command that `--remote`
/// started.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// If the remote side takes longer than this to end, a note tells the user that it may be saving.
const NOTICED_WAIT: Duration = Duration::from_secs(2);

/// The remote command's standard error is relayed line by line. A line of more bytes than this is split, to bound its
/// memory.
const LONGEST_LINE: u64 = 4096;

/// Returns whether the arguments give an option, before clap has parsed them.
pub fn has_option(arguments: &[OsString], option: &str) -> bool {
    let is_option = |word: &OsString| word.to_string_lossy().split('=').next() == Some(option);
    arguments.iter().take_while(|word| *word != "--").any(is_option)
}

/// Stops the parser from checking that `--rule-path`'s folders exist, since with `--remote` they are on the other
/// machine.
pub fn without_local_checks(command: clap::Command) -> clap::Command {
    let relaxed = |command: clap::Command| {
        command.mut_arg("folders", |folders| folders.value_parser(clap::builder::PathBufValueParser::new()))
    };
    relaxed(command).mut_subcommand("view", relaxed)
}

/// Returns the command line without the program's name, and without the subcommand `view` if it is given.
fn options_in(arguments: &[OsString]) -> &[OsString] {
    &arguments[arguments.len().min(if arguments.get(1).is_some_and(|word| word == "view") { 2 } else { 1 })..]
}

/// Returns the arguments to send to the remote gigalife, which are all but `--terminal` and `--remote COMMAND`. The
/// command must not be sent, since it may hold a password.
fn options_to_send(arguments: &[OsString]) -> Result<Vec<String>> {
    let (mut words, mut sent, mut is_past_options) = (options_in(arguments).iter(), Vec::new(), false);
    while let Some(word) = words.next() {
        let not_text = || Error::invalid(format!("with --remote, '{}' must be Unicode text", word.display()));
        match word.to_str().ok_or_else(not_text)? {
            word if is_past_options => sent.push(word.to_owned()),
            "--remote" => drop(words.next()),
            word if word == "--terminal" || word.starts_with("--remote=") => {}
            word => {
                is_past_options = word == "--";
                sent.push(word.to_owned());
            }
        }
    }
    Ok(sent)
}

fn patience() -> Result<Duration> {
    let Ok(text) = std::env::var("GIGALIFE_REMOTE_TIMEOUT") else { return Ok(USUAL_PATIENCE) };
    let seconds = text.trim().parse::<u32>().ok().filter(|&seconds| seconds > 1);
    let refusal = || Error::invalid(format!("GIGALIFE_REMOTE_TIMEOUT must be whole seconds above 1, not '{text}'"));
    seconds.map(|seconds| Duration::from_secs(seconds.into())).ok_or_else(refusal)
}

#[cfg(unix)]
fn in_shell(line: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    std::os::unix::process::CommandExt::process_group(shell.arg("-c").arg(line), 0);
    shell
}

#[cfg(windows)]
fn in_shell(line: &str) -> Command {
    let mut shell = Command::new("cmd");
    std::os::windows::process::CommandExt::raw_arg(&mut shell, format!("/S /C \"{line}\""));
    shell
}

/// The process of the command that `--remote` started. It is never killed, since it may be saving the universe. It ends
/// by itself once its standard input is closed.
struct Process {
    child: Child,
    /// Nothing is sent on this channel. It closes when the command's standard error does, which shows that all its
    /// messages have been printed.
    is_talking: mpsc::Receiver<()>,
    has_answered: Arc<AtomicBool>,
}

impl Process {
    fn spawn(command: &str) -> Result<Self> {
        let mut shell = in_shell(&format!("{command} {SERVE}"));
        let child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = child.map_err(|cause| Error::device(format!("cannot start a shell for --remote: {cause}")))?;
        let (talking, is_talking) = mpsc::channel();
        let mut errors = BufReader::new(child.stderr.take().expect("standard error is piped"));
        // The command's standard error is relayed by a thread, and not inherited, so that control characters can be
        // escaped before they reach the terminal.
        let has_answered = Arc::<AtomicBool>::default();
        let waits_for_lines = Arc::clone(&has_answered);
        std::thread::spawn(move || {
            let (_talking, mut line) = (talking, Vec::new());
            while let Ok(arrived @ 1..) = errors.fill_buf().map(|bytes| bytes.len() as u64) {
                // Until the remote gigalife has answered, print text without waiting for the end of the line, since it
                // may be a login prompt.
                let most = if waits_for_lines.load(Ordering::Relaxed) { LONGEST_LINE } else { arrived };
                let _ = errors.by_ref().take(most).read_until(b'\n', &mut line);
                console::remark("remote", String::from_utf8_lossy(&std::mem::take(&mut line)).trim_end());
            }
        });
        Ok(Self { child, is_talking, has_answered })
    }

    fn await_last_words(mut self) {
        let _ = self.is_talking.recv_timeout(LAST_WORDS);
        let _ = self.child.try_wait();
    }
}

/// The connection to the remote gigalife that `--remote`'s command has started.
pub struct Remote {
    process: Process,
    options: Vec<String>,
    connection: RefCell<Option<Connection>>,
    session: RefCell<Option<Session>>,
}

impl Remote {
    /// Runs the shell command, and waits for the remote gigalife's greeting. No window is open yet, so `ssh` can ask
    /// for a password in the terminal.
    pub fn start(command: &str, arguments: &[OsString]) -> Result<Self> {
        let (options, patience) = (options_to_send(arguments)?, patience()?);
        let mut process = Process::spawn(command)?;
        #[cfg(unix)]
        let _foreground = foreground::Foreground::lend_to(&process.child);
        let streams = process.child.stdout.take().zip(process.child.stdin.take());
        let (input, output) = streams.expect("standard input and output are piped");
        match Connection::open(input, output, patience).inspect(|_| process.has_answered.store(true, Ordering::Relaxed))
        {
            Ok(connection) => Ok(Self { process, options, connection: Some(connection).into(), session: None.into() }),
            Err(error) => {
                process.await_last_words();
                Err(error.about("--remote"))
            }
        }
    }

    pub fn viewer(&self, host: Arc<dyn Host>, style: Style) -> Viewer {
        let connection = self.connection.take().expect("a program makes one viewer");
        let (viewer, session) = connection.view(host, style, &self.options);
        self.session.replace(Some(session));
        viewer
    }

    /// Once the viewer has gone, waits until the remote side has ended. Fails if the link was lost instead.
    pub fn finish(self) -> Result<()> {
        let Some(session) = self.session.take() else { return Ok(()) };
        let (waiting, is_waiting) = mpsc::channel::<()>();
        std::thread::spawn(move || {
            if is_waiting.recv_timeout(NOTICED_WAIT) == Err(mpsc::RecvTimeoutError::Timeout) {
                console::note("waiting for the remote side to end, which may be saving");
            }
        });
        let outcome = session.finish();
        drop(waiting);
        self.process.await_last_words();
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_is_sent_but_the_command_and_the_kind_of_view() {
        let sent = |line: &str| options_to_send(&line.split(' ').map(OsString::from).collect::<Vec<_>>()).unwrap();
        assert_eq!(sent("gigalife view --remote secret --terminal -g 5 view"), ["-g", "5", "view"]);
        assert_eq!(sent("gigalife --remote=secret --paused -- --remote"), ["--paused", "--", "--remote"]);
    }
}
