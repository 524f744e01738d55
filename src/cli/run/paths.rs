//! What a run's paths ask for, and whether they can all be written.

use std::path::Path;

use super::{
    Arguments,
    picture_options::{self, PictureOptions},
};
use crate::{
    Error, Result,
    format::Target,
    output::{OutputFile, is_special, resolve_links},
    picture::{Film, FilmKind},
};

pub enum Output<'a> {
    Printed,
    Png(&'a Path),
    Film(&'a Path, FilmKind),
    Pattern(Target<'a>),
}

impl Output<'_> {
    /// Whether the renderer draws it.
    pub fn is_rendered(&self, options: &PictureOptions) -> bool {
        match self {
            Self::Printed | Self::Pattern(_) => false,
            Self::Png(_) | Self::Film(_, FilmKind::Gif) => options.need_renderer(),
            Self::Film(..) => true,
        }
    }
}

pub fn output_of(arguments: &Arguments) -> Result<Option<Output<'_>>> {
    let Some(path) = arguments.output.as_deref() else { return Ok(None) };
    Ok(Some(match FilmKind::of(path) {
        Some(kind) => Output::Film(path, kind),
        None if path.as_os_str() == "-" => Output::Printed,
        None if path.extension().is_some_and(|found| found.eq_ignore_ascii_case("png")) => Output::Png(path),
        None => Output::Pattern(Target::from_extension(path).map_err(|error| {
            Error::invalid(format!("{error}; or in .png or .gif for a picture, or .mp4 or .webm for a video"))
        })?),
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

/// Whether the run starts from its own checkpoint.
pub fn resumes(arguments: &Arguments) -> bool {
    arguments.checkpoint.as_deref().zip(arguments.universe.pattern.as_deref()).is_some_and(|(a, b)| is_same(a, b))
}

/// Refuses what is bound to fail, before a universe is loaded.
pub fn check(arguments: &Arguments) -> Result<()> {
    let output = output_of(arguments)?;
    if matches!(output, Some(Output::Printed)) && (arguments.json || arguments.print) {
        return Err(Error::invalid("only one of --json, --print and -o - can have standard output"));
    }
    picture_options::check(arguments, output.as_ref())?;
    if [&arguments.log, &arguments.checkpoint].into_iter().flatten().any(|path| path.as_os_str() == "-") {
        return Err(Error::invalid("--log and --checkpoint need a file, not standard output"));
    }
    let written = [&arguments.output, &arguments.checkpoint].into_iter().filter_map(Option::as_deref);
    let mut others = written.chain(arguments.universe.inputs());
    if let Some(log) = arguments.log.as_ref().filter(|log| others.any(|other| is_same(log, other))) {
        return Err(Error::invalid("--log would overwrite another of this run's files").about(log.display()));
    }
    if let Some((output, _)) =
        arguments.output.as_ref().zip(arguments.checkpoint.as_ref()).filter(|(a, b)| is_same(a, b))
    {
        return Err(Error::invalid("--output would overwrite the checkpoint").about(output.display()));
    }
    if resumes(arguments) && !arguments.universe.places.is_empty() {
        return Err(Error::invalid(
            "--place would add its patterns to the checkpoint again at every resume: leave it out, or give \
             --checkpoint another file",
        ));
    }
    if resumes(arguments) && arguments.universe.invert {
        return Err(Error::invalid(
            "--invert would swap the checkpoint's cells again at every resume: leave it out, or give --checkpoint \
             another file",
        ));
    }
    if let Some(Output::Film(path, _)) = output {
        Film::check(path)?;
    }
    arguments.files().try_for_each(|path| OutputFile::check(path))
}
