//! `gigalife view`, which gives way to the terminal view or to `run` where there can be no window.

use std::{io::IsTerminal, sync::Arc};

use clap::Args;

use super::{Ending, console, run, signals::Signals};
use crate::{
    Error, ErrorKind, Result,
    gpu::Gpu,
    viewer::{Viewer, name_of, terminal, window},
};

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// Show the universe in the terminal
    #[arg(long, conflicts_with_all = ["headless", "until_stable", "every", "output", "region", "print", "json", "stats", "log", "checkpoint"])]
    terminal: bool,
    /// Run with no window, as `gigalife run` does. Any of the output options implies it
    #[arg(long)]
    headless: bool,
    #[command(flatten)]
    run: run::Arguments,
}

pub fn execute(arguments: &Arguments) -> Result<Ending> {
    let run = &arguments.run;
    if arguments.headless || run.wants_results() {
        return run::execute(run);
    }
    let has_terminal = std::io::stdout().is_terminal();
    if arguments.terminal {
        return if has_terminal {
            in_terminal(run)
        } else {
            Err(Error::invalid("--terminal needs standard output to be a terminal"))
        };
    }
    let make_viewer = |device: Arc<Gpu>, notes: &[String]| {
        console::notes(notes);
        viewer(run, Some(device))
    };
    match window::run(run.universe.adapter.as_deref(), &make_viewer) {
        Ok(()) => Ok(Ending::Done),
        Err(reason) if reason.kind() == ErrorKind::NoAdapter => {
            let instead = if has_terminal { "the universe is shown in the terminal" } else { "this is `gigalife run`" };
            console::remark("note", format_args!("{reason}, so {instead}"));
            if has_terminal { in_terminal(run) } else { run::execute(&run.without_colours()) }
        }
        Err(error) => Err(error),
    }
}

fn viewer(arguments: &run::Arguments, device: Option<Arc<Gpu>>) -> Result<Viewer> {
    let universe = &arguments.universe;
    let simulation = universe.builder_with_device(device)?.build()?;
    console::notes(simulation.notes());
    let stop = arguments.stop(&simulation)?;
    let mut viewer = Viewer::new(simulation, stop)?;
    viewer.file_name = universe.pattern.as_deref().filter(|path| path.is_file()).and_then(name_of);
    viewer.form.density = universe.soup.map_or(viewer.form.density, |density| density.to_string());
    viewer.form.seed = universe.seed.map_or(viewer.form.seed, |seed| seed.to_string());
    Ok(viewer)
}

fn in_terminal(arguments: &run::Arguments) -> Result<Ending> {
    let viewer = viewer(arguments, None)?;
    let signals = Signals::catch();
    let was_interrupted = terminal::run(viewer, || signals.caught().is_some())?;
    Ok(signals
        .caught()
        .or(was_interrupted.then_some(signal_hook::consts::SIGINT as u8))
        .map_or(Ending::Done, Ending::Signalled))
}
