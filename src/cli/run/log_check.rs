//! Checks whether an existing log file belongs to the universe that a run resumes.

use std::path::Path;

use gigalife_core::{Error, ErrorKind, Result, memory};
use gigalife_sim::{Simulation, universe::timeline::KeepGoing};

use super::{
    Arguments,
    columns::{Columns, Row},
    log_reading::{EarlierLog, LogFile},
    paths,
};

pub struct LogCheck {
    /// The existing log's rows up to the run's first generation. There are none if the log is of another universe.
    pub rows: Vec<Row>,
    /// Why the existing log must be renamed and not overwritten, if it holds anything that the continued log would
    /// lose.
    pub why_keep: Option<String>,
}

pub fn examine(
    path: &Path,
    columns: &Columns,
    arguments: &Arguments,
    simulation: &mut Simulation,
    stop: Option<u64>,
    keep_going: KeepGoing,
) -> Result<LogCheck> {
    let start = simulation.generation();
    let read = match LogFile::open(path) {
        Ok(LogFile { columns: found, .. }) if found != *columns && start > 0 => {
            let advice = format!("continue it with --log-columns {found}, or give --log another file");
            let message = format!("the log has the columns {found}, and this run has {columns}: {advice}");
            return Err(Error::invalid(message).about(path.display()));
        }
        Ok(LogFile { columns: found, .. }) if found != *columns => {
            Err(Error::invalid(format!("it has the columns {found}")))
        }
        file => {
            let own = columns.row_of_cells(simulation, simulation.population()?)?;
            file.and_then(|file| file.read(&own))
        }
    };
    match read.and_then(|log| require_same_run(&log, columns, arguments.every, simulation, keep_going).map(|()| log)) {
        Ok(log) => {
            // The log may go on past the checkpoint. A run that resumes its own checkpoint writes those rows again, so
            // they need not be kept.
            let is_redone = |last: u64| paths::resumes(arguments) && stop.is_none_or(|stop| last <= stop);
            let why_keep = match log.later.map(|[_, last]| last.generation) {
                Some(last) if !is_redone(last) => Some(format!("went on to generation {last}")),
                _ => log.has_other_content.then(|| format!("held more than the columns {}", columns.header())),
            };
            Ok(LogCheck { rows: log.rows, why_keep })
        }
        Err(error) if error.kind() == ErrorKind::Device || simulation.generation() != start => Err(error),
        Err(error) => Ok(LogCheck { rows: Vec::new(), why_keep: Some(format!("cannot be continued ({error})")) }),
    }
}

/// Fails if the log is of another universe. Checkpoints are saved at intervals of time, so the log often has no row for
/// the checkpoint's generation. The universe is then stepped to the next row, compared with it, and restored.
fn require_same_run(
    log: &EarlierLog,
    columns: &Columns,
    every: Option<u64>,
    simulation: &mut Simulation,
    keep_going: KeepGoing,
) -> Result<()> {
    let start = simulation.generation();
    let Some(last) = log.rows.last().map(|row| row.generation).filter(|&last| last < start) else { return Ok(()) };
    let own_spacing = log.rows.iter().nth_back(1).map(|before| last - before.generation);
    let Some(spacing) = every.max(own_spacing) else { return Ok(()) };
    if start - last > spacing {
        return Err(Error::invalid(format!("it has no rows between generations {last} and {start}")));
    }
    let Some([next, _]) = log.later.as_ref().filter(|[next, _]| next.generation - last <= spacing) else {
        return Ok(());
    };
    if memory::require(2 * simulation.snapshot_bytes(), "a snapshot").is_err() {
        return Ok(());
    }
    let snapshot = simulation.snapshot()?;
    let (topology, mut found) = (simulation.topology(), None);
    let mut on_count = |count| {
        found = Some(columns.row(&count, topology));
        Ok(())
    };
    // An error while stepping to the log's next row is ignored, since the run itself will meet it and report it.
    let (distance, detail) = (next.generation - start, columns.detail(topology));
    let _ = simulation.advance_counting(distance, Some(next.generation), detail, keep_going, &mut on_count);
    simulation.restore(&snapshot, start)?;
    match found.and_then(|found| columns.disagreement(next, &found)) {
        Some(disagreement) => Err(Error::invalid(format!("it {disagreement}"))),
        None => Ok(()),
    }
}
