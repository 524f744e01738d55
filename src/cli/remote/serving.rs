//! `gigalife --serve` is the far end of `--remote`. It runs a universe for the viewer on its standard input and output.

use std::{
    ffi::OsString,
    io::{self, IsTerminal, Read, Write},
    time::{Duration, SystemTime},
};

use clap::{Args, FromArgMatches};
use gigalife_core::{Error, Result};
use gigalife_view::viewer::{
    Safekeeping,
    remote::{self, Server},
};

use super::options_in;
use crate::cli::{Ending, console, signals::Signals, view};

pub const SERVE: &str = "--serve";

/// A universe that has run for this long is saved if its link is lost, even with no edits.
const LONG_RUN: Duration = Duration::from_secs(60);

pub struct Streams(Box<dyn Read + Send>, Box<dyn Write + Send>);

/// Moves standard input and output to private descriptors, so that nothing else can disturb the link that they carry.
/// Afterwards, whatever a GPU driver prints goes to standard error, and reading `/dev/stdin` as a pattern gives
/// nothing.
#[cfg(unix)]
pub fn take_standard_streams() -> Result<Streams> {
    use std::{
        fs::File,
        os::fd::{AsFd, AsRawFd},
    };
    require_no_terminal()?;
    let take = || {
        let input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        let (output, nothing) = (File::from(io::stdout().as_fd().try_clone_to_owned()?), File::open("/dev/null")?);
        for (source, target) in [(nothing.as_raw_fd(), libc::STDIN_FILENO), (libc::STDERR_FILENO, libc::STDOUT_FILENO)]
        {
            // SAFETY: both descriptors are open, and the target stays open, so no handle is left dangling.
            if unsafe { libc::dup2(source, target) } < 0 {
                return Err(io::Error::last_os_error());
            }
        }
        Ok(Streams(Box::new(input), Box::new(output)))
    };
    take().map_err(Error::read)
}

#[cfg(windows)]
pub fn take_standard_streams() -> Result<Streams> {
    require_no_terminal().map(|()| Streams(Box::new(io::stdin()), Box::new(io::stdout())))
}

fn require_no_terminal() -> Result<()> {
    if io::stdin().is_terminal() {
        return Err(Error::invalid("--serve is for --remote to start, and not on a terminal: drop ssh's -t"));
    }
    Ok(())
}

/// Parses this process's own options, followed by those that the viewer sent, which override them.
fn parse(own: Vec<OsString>, sent: Vec<String>) -> Result<view::Arguments> {
    // Adding `--window` makes the parser refuse every option that would write a file or print a result, since it
    // conflicts with them all.
    let words = ["gigalife".into(), "--window".into()].into_iter().chain(own).chain(sent.into_iter().map(Into::into));
    let parser = view::Arguments::augment_args(clap::Command::new("gigalife")).args_override_self(true);
    let parsed = parser.try_get_matches_from(words).and_then(|matches| view::Arguments::from_arg_matches(&matches));
    let arguments = parsed.map_err(|error| {
        let text = error.to_string();
        let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        Error::invalid(cause.split_whitespace().collect::<Vec<_>>().join(" "))
    })?;
    if arguments.remote.is_some() {
        return Err(Error::invalid("it runs no --remote of its own"));
    }
    arguments.require_no_standard_input().map(|()| arguments)
}

/// Runs a universe for the viewer at the other end of the streams, until it quits or the link is lost. `is_split` says
/// that this process is rank 0 of an MPI job, so the universe is split over the ranks.
pub fn serve(Streams(input, output): Streams, arguments: &[OsString], is_split: bool) -> Result<Ending> {
    let given = options_in(arguments).iter().filter(|word| *word != SERVE).cloned();
    let own: Vec<OsString> = is_split.then(|| "--mpi".into()).into_iter().chain(given).collect();
    let load = move |sent| {
        let loaded = parse(own, sent).and_then(|arguments| arguments.load(None));
        loaded.map_err(|error| Error::new(error.kind(), console::worded(error.message())))
    };
    let (rescue, signals) = (view::rescue(), Signals::catch());
    let folder = rescue.folders.iter().find(|folder| tempfile::tempfile_in(folder).is_ok());
    let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let name = format!("gigalife-remote-{seconds}-{}", std::process::id());
    let stem = folder.cloned().unwrap_or_else(std::env::temp_dir).join(name);
    let safekeeping = Safekeeping { stem, long_run: LONG_RUN };
    match (
        remote::serve(input, output, Server { rescue, safekeeping, signal: &|| signals.caught(), load }),
        signals.caught(),
    ) {
        (_, Some(signal)) => Ok(Ending::Signalled(signal)),
        (outcome, None) => outcome.map(|()| Ending::Done),
    }
}
