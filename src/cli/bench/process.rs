//! Runs `gigalife run` as a process of its own, so that its time includes starting up and compiling.

use std::{
    ffi::OsString,
    io::read_to_string,
    process::Stdio,
    sync::mpsc,
    time::{Duration, Instant},
};

use gigalife_core::{Error, Result};
use gigalife_cpu::Engine;
use serde_json::Value;

pub struct Run {
    /// The wall time from the start of the process to its exit.
    pub seconds: f64,
    pub reports: Vec<Value>,
}

/// Returns `None` if the run fails, or is stopped for taking longer than `patience`.
pub fn run(options: &[OsString], engine: Engine, patience: Duration) -> Result<Option<Run>> {
    let mut command = crate::cli::own_command()?;
    command.args(["run", "--json", "--engine", engine.name()]).args(options);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let started = Instant::now();
    let mut child = command.spawn().map_err(Error::read)?;
    let ((sender, receiver), pipe) = (mpsc::channel(), child.stdout.take());
    std::thread::spawn(move || sender.send(pipe.and_then(|pipe| read_to_string(pipe).ok())));
    let output = receiver.recv_timeout(patience).ok().flatten();
    if output.is_none() {
        child.kill().map_err(Error::read)?;
    }
    let has_succeeded = child.wait().map_err(Error::read)?.success();
    let seconds = started.elapsed().as_secs_f64();
    let parse = |output: String| output.lines().map(|line| serde_json::from_str(line).ok()).collect();
    Ok(output.filter(|_| has_succeeded).and_then(parse).map(|reports| Run { seconds, reports }))
}
