//! What a run's paths ask for, and whether they can all be written.

use std::path::Path;

use super::Arguments;
use crate::{
    Error, Result,
    format::Target,
    output::{OutputFile, is_special, resolve_links},
};

pub enum Output<'a> {
    Printed,
    Png(&'a Path),
    Gif(&'a Path),
    Pattern(Target<'a>),
}

pub fn output_of(arguments: &Arguments) -> Result<Option<Output<'_>>> {
    let Some(path) = arguments.output.as_deref() else { return Ok(None) };
    let is = |extension: &str| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension));
    Ok(Some(match path.to_str() {
        Some("-") => Output::Printed,
        _ if is("png") => Output::Png(path),
        _ if is("gif") => Output::Gif(path),
        _ => Output::Pattern(
            Target::from_extension(path)
                .map_err(|error| Error::invalid(format!("{error}; or in .png or .gif for a picture")))?,
        ),
    }))
}

/// Whether two names are of one file, which need not exist yet.
pub fn is_same(a: &Path, b: &Path) -> bool {
    let whole = |path: &Path| {
        let path = std::path::absolute(resolve_links(path).ok()?).ok()?;
        path.canonicalize().ok().or_else(|| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))
    };
    !is_special(a) && whole(a).is_some() && whole(a) == whole(b)
}

/// Refuses what is bound to fail, before a universe is loaded.
pub fn check(arguments: &Arguments) -> Result<()> {
    match output_of(arguments)? {
        Some(Output::Printed) if arguments.json || arguments.print => {
            return Err(Error::invalid("only one of --json, --print and -o - can have standard output"));
        }
        Some(Output::Printed | Output::Pattern(_)) if arguments.scale.is_some() => {
            return Err(Error::invalid("--scale is for .png and .gif pictures"));
        }
        _ => {}
    }
    if [&arguments.log, &arguments.checkpoint].into_iter().flatten().any(|path| path.as_os_str() == "-") {
        return Err(Error::invalid("--log and --checkpoint need a file, not standard output"));
    }
    let others = [&arguments.output, &arguments.checkpoint, &arguments.universe.pattern];
    if let Some(log) =
        arguments.log.as_ref().filter(|log| others.into_iter().flatten().any(|other| is_same(log, other)))
    {
        return Err(Error::invalid("--log would overwrite another of this run's files").about(log.display()));
    }
    if let Some((output, _)) =
        arguments.output.as_ref().zip(arguments.checkpoint.as_ref()).filter(|(a, b)| is_same(a, b))
    {
        return Err(Error::invalid("--output would overwrite the checkpoint").about(output.display()));
    }
    arguments.files().try_for_each(|path| OutputFile::check(path))
}
