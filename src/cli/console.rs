//! Prints results on standard output, and notes and progress on standard error.

use std::{
    fmt::Display,
    io::{self, Write},
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use gigalife_core::{Error, Message, Result, Setting, output::interruption};
use indicatif::{ProgressBar, ProgressStyle};

static PIPE_IS_CLOSED: AtomicBool = AtomicBool::new(false);

/// Returns whether the reader of standard output has closed the pipe.
pub fn pipe_is_closed() -> bool {
    PIPE_IS_CLOSED.load(Ordering::Relaxed)
}

/// Wraps standard output, and records a closed pipe.
struct Output(io::StdoutLock<'static>);

impl Output {
    fn noting<T>(outcome: io::Result<T>) -> io::Result<T> {
        if outcome.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            PIPE_IS_CLOSED.store(true, Ordering::Relaxed);
        }
        outcome
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        interruption::check()?;
        Self::noting(self.0.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Self::noting(self.0.flush())
    }
}

/// Writes to standard output. A closed pipe is no error.
pub fn with_output(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    if pipe_is_closed() {
        return Ok(());
    }
    let mut output = io::BufWriter::new(Output(io::stdout().lock()));
    let outcome = write(&mut output).and_then(|()| output.flush().map_err(Error::write));
    if pipe_is_closed() { Ok(()) } else { outcome }
}

pub fn print(line: impl Display) -> Result<()> {
    with_output(|output| writeln!(output, "{line}").map_err(Error::write))
}

pub fn remark(label: &str, message: impl Display) {
    // A message may quote a file or its name, so control characters are escaped.
    let message = gigalife_core::escape::controls(&message.to_string());
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(io::stderr(), "{label}: {message}");
}

pub fn note(note: &str) {
    remark("note", note);
}

pub fn notes(notes: &[impl Clone + Into<Message>]) {
    notes.iter().for_each(|message| note(&worded(&message.clone().into())));
}

/// Returns the text of a library message, naming each setting in it by its command-line flag.
pub fn worded(message: &Message) -> String {
    message.worded(|setting| match setting {
        Setting::CpuEngine => "--engine cpu".into(),
        Setting::KeepStates => "--keep-states".into(),
        Setting::Invert => "--invert".into(),
        Setting::Rule => "--rule".into(),
        Setting::RuleFile(path) => format!("--rule {path}"),
        Setting::Scale => "--scale".into(),
        Setting::Region => "--region".into(),
        Setting::Frame => "--frame".into(),
        Setting::Camera => "--camera".into(),
        Setting::Theme => "--theme".into(),
        Setting::Mpi => "--mpi".into(),
        other => other.to_string(),
    })
}

/// A progress bar on the terminal, which appears once the work has taken a second.
pub struct Progress {
    started: Instant,
    first: u64,
    last: Option<u64>,
    /// The name of what is counted, such as "generation".
    unit: &'static str,
    message: &'static str,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(first: u64, last: Option<u64>, message: &'static str) -> Self {
        Self { started: Instant::now(), first, last, unit: "generation", message, bar: None }
    }

    /// Makes a progress bar that counts something other than generations.
    pub fn of(unit: &'static str, first: u64, last: u64) -> Self {
        let mut progress = Self::new(first, Some(last), "");
        progress.unit = unit;
        progress
    }

    pub fn show(&mut self, reached: u64) {
        if self.started.elapsed() < Duration::from_secs(1) {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let (bar, template) = match self.last {
                Some(last) => (ProgressBar::new(last - self.first), "{bar:30} {prefix}, {eta} left {wide_msg}"),
                None => (ProgressBar::new_spinner(), "{spinner} {prefix}, {elapsed} {wide_msg}"),
            };
            bar.with_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()))
                .with_message(self.message)
        });
        bar.set_prefix(format!("{} {reached}", self.unit));
        bar.set_position(reached.saturating_sub(self.first));
    }

    /// Takes the bar off the screen while something else is printed.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
