//! `gigalife convert`

use std::path::PathBuf;

use clap::Args;

use super::{Ending, console, universe::Named};
use crate::{Format, Pattern, Result, format::Target, output::OutputFile};

#[derive(Args)]
pub struct Arguments {
    /// A file in any format, - for standard input, an apgcode, or a built-in name
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// By extension: .rle .cells .lif .mc .pbm, each also with .gz or .zst; - is RLE on standard output
    #[arg(value_name = "OUT")]
    output: PathBuf,
}

pub fn execute(arguments: &Arguments) -> Result<Ending> {
    let to_file = arguments.output.as_os_str() != "-";
    if to_file {
        Target::from_extension(&arguments.output)?;
        OutputFile::check(&arguments.output)?;
    }
    let pattern = match Named::resolve(&arguments.input)? {
        Named::File(path) => Pattern::open(path)?,
        Named::StandardInput => Pattern::read(std::io::stdin()).map_err(|error| error.about("standard input"))?,
        Named::Pattern(pattern) => *pattern,
    };
    console::notes(pattern.notes());
    if to_file {
        console::notes(&pattern.save(&arguments.output)?);
    } else {
        console::with_output(|output| pattern.write(output, Format::Rle).map(|notes| console::notes(&notes)))?;
    }
    Ok(Ending::Done)
}
