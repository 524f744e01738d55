//! What becomes of the checkpoint and the log that an earlier run left.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{
    Arguments,
    columns::Columns,
    log::Log,
    log_reading::{EarlierLog, LogFile},
    paths,
};
use crate::{
    Error, ErrorKind, Format, Result, Simulation,
    cli::console,
    format::{ReadOptions, Reader},
    memory,
    output::{is_special, resolve_links},
    simulation::timeline::KeepGoing,
};

/// Sets aside the files that this run would spoil, and opens its log. This is the first that touches a
/// file, so it comes after all that could refuse the command.
pub fn take_over(
    arguments: &Arguments,
    simulation: &mut Simulation,
    stop: Option<u64>,
    keep_going: KeepGoing,
) -> Result<Option<Log>> {
    let has_content = |path: &&Path| !is_special(path) && fs::metadata(path).is_ok_and(|metadata| metadata.len() > 0);
    let resumes = paths::resumes(arguments);
    let mut spoilt: Vec<(&Path, String)> = Vec::new();
    if let Some(path) = arguments.checkpoint.as_deref().filter(has_content) {
        spoilt.extend(why_keep_checkpoint(path, simulation, resumes).map(|reason| (path, reason)));
    }
    let (mut rows, columns) = (Vec::new(), Columns::new(&arguments.log_columns)?);
    if let Some(path) = arguments.log.as_deref().filter(has_content) {
        let (start, file) = (simulation.generation(), LogFile::open(path));
        let read = match file {
            Ok(LogFile { columns: found, .. }) if found != columns && start > 0 => {
                let advice = format!("continue it with --log-columns {found}, or give --log another file");
                return Err(Error::invalid(format!(
                    "the log has the columns {found}, and this run has {columns}: {advice}"
                ))
                .about(path.display()));
            }
            Ok(LogFile { columns: found, .. }) if found != columns => {
                Err(Error::invalid(format!("it has the columns {found}")))
            }
            file => {
                let own = columns.row_of_cells(simulation, simulation.population_u128()?)?;
                file.and_then(|file| file.read(&own))
            }
        };
        match read
            .and_then(|log| require_same_run(&log, &columns, arguments.every, simulation, keep_going).map(|()| log))
        {
            Ok(log) => {
                // Rows past a run's own checkpoint are only the work that it is about to do again.
                let is_redone = |last: u64| resumes && stop.is_none_or(|stop| last <= stop);
                if let Some(last) = log.later.map(|[_, last]| last.generation).filter(|&last| !is_redone(last)) {
                    spoilt.push((path, format!("went on to generation {last}")));
                } else if log.has_other_content {
                    spoilt.push((path, format!("held more than the columns {}", columns.header())));
                }
                rows = log.rows;
            }
            Err(error) if error.kind() == ErrorKind::Device || simulation.generation() != start => return Err(error),
            Err(error) => spoilt.push((path, format!("cannot be continued ({error})"))),
        }
    }
    set_aside(&spoilt)?;
    arguments
        .log
        .as_deref()
        .map(|path| Log::create(path, columns, rows, simulation.generation(), arguments.every))
        .transpose()
}

/// A checkpoint is saved by the clock, so its log often has no row for its generation to be checked by.
/// Then the universe is stepped to the next row, and put back.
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
    // If it cannot get there, the run itself will say why.
    let (distance, detail) = (next.generation - start, columns.detail(topology));
    let _ = simulation.advance_counting(distance, Some(next.generation), detail, keep_going, &mut on_count);
    simulation.restore(&snapshot, start)?;
    match found.and_then(|found| columns.disagreement(next, &found)) {
        Some(disagreement) => Err(Error::invalid(format!("it {disagreement}"))),
        None => Ok(()),
    }
}

fn why_keep_checkpoint(path: &Path, simulation: &Simulation, is_input: bool) -> Option<String> {
    // A file's own rule and grid do not matter here, even if they could not be run.
    let options = ReadOptions { rule: Some(simulation.rule()), has_grid: true, ..ReadOptions::default() };
    let Ok(reader) = Reader::open(path, options) else {
        return Some("is no checkpoint that can be read".into());
    };
    let format = simulation.checkpoint_format();
    let (is_netpbm, name) = (matches!(format, Format::Pbm | Format::Pgm), format.name());
    let generation = reader.metadata.header.generation;
    if is_input && (reader.is_netpbm != is_netpbm || reader.metadata.seal.is_none()) {
        Some(format!("is the input, and gives way to a checkpoint in {name} format"))
    } else if reader.metadata.seal.is_none() {
        Some("is no checkpoint".into())
    } else if generation > simulation.generation() {
        // Repeating the command that began a run, in place of resuming it, must not cost its progress.
        Some(format!("was at generation {generation} (to resume a checkpoint, pass it as PATTERN)"))
    } else {
        None
    }
}

/// Files that go together get the same ending: the first that is free for them all.
fn set_aside(files: &[(&Path, String)]) -> Result<()> {
    let mut real: Vec<PathBuf> = Vec::new();
    for (path, _) in files {
        real.push(resolve_links(path).map_err(|cause| Error::write(cause).about(path.display()))?);
    }
    let mut endings = (1..).map(|copy: u64| if copy == 1 { "old".into() } else { format!("old.{copy}") });
    let is_free =
        |ending: &String| real.iter().all(|path| path.with_added_extension(ending).symlink_metadata().is_err());
    let ending = endings.find(is_free).unwrap_or_default();
    for ((path, reason), real) in files.iter().zip(&real) {
        let aside = real.with_added_extension(&ending);
        // A file that is mounted by itself cannot be renamed.
        let moved = fs::rename(real, &aside).or_else(|_| fs::copy(real, &aside).map(drop));
        moved.map_err(|cause| Error::write(cause).about(aside.display()))?;
        console::note(&format!("{} {reason}, so it is kept as {}", path.display(), aside.display()));
    }
    Ok(())
}
