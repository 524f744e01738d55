//! `gigalife convert`

use std::path::PathBuf;

use clap::Args;

use super::{Ending, console, universe::RulePath};
use crate::{
    Format, Input, Result,
    format::{ReadOptions, Target},
    output::OutputFile,
};

#[derive(Args)]
pub struct Arguments {
    /// A file in any format, - for standard input, an apgcode, or a built-in name
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// By extension: .rle .cells .lif .mc .pbm .pgm .npy, each also with .gz or .zst; - is RLE on standard output
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// Swap the live and dead cells of a picture or an array
    #[arg(long)]
    invert: bool,
    #[command(flatten)]
    rule_path: RulePath,
}

pub fn execute(arguments: &Arguments) -> Result<Ending> {
    let to_file = arguments.output.as_os_str() != "-";
    if to_file {
        Target::from_extension(&arguments.output)?;
        OutputFile::check(&arguments.output)?;
    }
    let options = ReadOptions {
        rule_path: arguments.rule_path.folders.clone(),
        keeps_marks: true,
        inverts: arguments.invert,
        ..Default::default()
    };
    let input = Input::named(&arguments.input)?;
    if !input.is_unread() {
        options.refuse_inverting()?;
    }
    let name = input.name();
    let pattern = input.read(options).map_err(|error| error.about(name))?;
    console::notes(pattern.notes());
    if to_file {
        console::notes(&pattern.save(&arguments.output)?);
    } else {
        console::with_output(|output| pattern.write(output, Format::Rle).map(|notes| console::notes(&notes)))?;
    }
    Ok(Ending::Done)
}
