//! Decides which existing files a run appends to or may replace. Any other file that it would overwrite is renamed.

use std::{fs, path::Path};

use gigalife_core::{
    Format, Result,
    format::{ReadOptions, Reader, Target},
    output::{is_same, is_special},
};
use gigalife_sim::{Simulation, universe::timeline::KeepGoing};

use super::{
    Arguments,
    columns::Columns,
    log::Log,
    log_check,
    outputs::Outputs,
    paths::{self, Output},
};
use crate::cli::claims::{Claims, InTheWay};

/// Renames the existing files that the run must not overwrite, and opens the log. This is the first step that changes a
/// file, so it must come after every check that could refuse the command.
pub fn take_over(
    arguments: &Arguments,
    claims: &Claims,
    outputs: &mut Outputs,
    simulation: &mut Simulation,
    stop: Option<u64>,
    keep_going: KeepGoing,
) -> Result<()> {
    let has_content = |path: &&Path| !is_special(path) && fs::metadata(path).is_ok_and(|metadata| metadata.len() > 0);
    let mut in_the_way = Vec::from_iter(outputs.frames_in_the_way());
    if let Some(path) = arguments.checkpoint.as_deref().filter(has_content) {
        in_the_way.extend(why_keep_checkpoint(arguments, simulation).map(|reason| InTheWay::file(path, reason)));
    }
    if let Some((path, output)) = arguments.output.as_deref().filter(has_content).zip(paths::output_of(arguments)?) {
        in_the_way.extend(why_keep_output(arguments, &output, simulation).map(|reason| InTheWay::file(path, reason)));
    }
    let (mut rows, columns) = (Vec::new(), Columns::new(&arguments.log_columns)?);
    if let Some(path) = arguments.log.as_deref().filter(has_content) {
        let log = log_check::examine(path, &columns, arguments, simulation, stop, keep_going)?;
        in_the_way.extend(log.why_keep.map(|reason| InTheWay::file(path, reason)));
        rows = log.rows;
    }
    claims.set_aside(&in_the_way)?;
    let open = |path| Log::create(path, columns, rows, simulation.generation(), arguments.every);
    outputs.log = arguments.log.as_deref().map(open).transpose()?;
    Ok(())
}

/// Opens the run's pattern file again, if it has a seal: the checksum line that every checkpoint has.
fn sealed_input(arguments: &Arguments, simulation: &Simulation) -> Option<Reader<'static>> {
    let path = arguments.universe.pattern.as_deref().filter(|path| !is_special(path))?;
    // Only the file's header is needed. Override its rule and grid, so that it opens even if gigalife could not run
    // those.
    let options = ReadOptions { rule: Some(simulation.rule()), has_grid: true, ..ReadOptions::default() };
    Reader::open(path, options).ok().filter(|reader| reader.metadata.seal.is_some())
}

fn why_keep_checkpoint(arguments: &Arguments, simulation: &Simulation) -> Option<String> {
    if !paths::resumes(arguments) {
        return Some("is not where this run starts (to resume a checkpoint, pass it as PATTERN)".into());
    }
    let format = simulation.checkpoint_format();
    let is_netpbm = matches!(format, Format::Pbm | Format::Pgm);
    let is_continued = sealed_input(arguments, simulation).is_some_and(|input| input.is_netpbm == is_netpbm);
    (!is_continued).then(|| format!("is the input, and gives way to a checkpoint in {} format", format.name()))
}

fn why_keep_output(arguments: &Arguments, output: &Output, simulation: &Simulation) -> Option<&'static str> {
    let is_input = |path: &Path| paths::inputs(arguments).any(|input| is_same(path, input));
    match output {
        Output::Pattern(target) if arguments.region.is_none() && paths::is_pattern(arguments, target.path) => None,
        Output::Pattern(Target { path, .. }) | Output::Png(path) | Output::Film(path, _) if is_input(path) => {
            Some("is an input, and is not simply advanced in place")
        }
        Output::Film(..) if simulation.generation() > 0 && sealed_input(arguments, simulation).is_some() => {
            Some("may show the generations before this run's first")
        }
        _ => None,
    }
}
