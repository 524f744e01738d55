//! Writes a run's cells. A result that cannot go where it was meant to is not thrown away.

use std::{io::Write, path::PathBuf};

use crate::{
    Error, ErrorKind, Format, Rect, Result, Simulation,
    cli::{
        console,
        signals::{Interruptible, is_interruption},
    },
    format::{Document, Target},
    output::{OutputFile, new_files},
};

/// A tree with more tiles than this is rescued as macrocell, since its RLE would take many megabytes.
const MOST_RESCUED_TILES: u64 = 1 << 16;

/// Saves a document, unless a signal comes meanwhile and it is still far from done.
pub fn save_interruptibly(target: Target, document: &Document) -> Result<Vec<String>> {
    OutputFile::write(target.path, |file| target.write(document, &mut Interruptible::new(file)))
}

pub fn save_result(simulation: &Simulation, target: Target, region: Option<Rect>) -> Result<()> {
    let (mut document, quickest) = (simulation.document(region)?, simulation.checkpoint_format());
    // Stopping is of no use where the result would only be written the same way again.
    let saved = if target.format == quickest { target.save(&document) } else { save_interruptibly(target, &document) };
    match saved {
        Ok(notes) => console::notes(&notes),
        Err(error) if is_interruption(&error) => {
            document.is_sealed = true;
            let (name, rescue) = (target.path.display(), rescue(target, quickest, &document)?);
            console::note(&format!(
                "{name} would take long to write, so the result is in {} instead",
                rescue.display()
            ));
        }
        Err(error) if error.kind() == ErrorKind::Limit => {
            // Only a sealed macrocell file may have any number of nodes.
            document.is_sealed = document.tree().is_some_and(|tree| tree.summary().tiles > MOST_RESCUED_TILES);
            let rescue = rescue(target, if document.is_sealed { Format::Macrocell } else { Format::Rle }, &document)?;
            return Err(Error::limit(format!("{error}; the result is in {} instead", rescue.display())));
        }
        Err(error) => return Err(error),
    }
    Ok(())
}

fn rescue(target: Target, format: Format, document: &Document) -> Result<PathBuf> {
    let extension = match format {
        Format::Macrocell => "mc",
        Format::Pbm => "pbm",
        Format::Pgm => "pgm",
        _ => "rle",
    };
    let wanted = target.path.with_added_extension(extension);
    new_files::write(&wanted, |draft| Target::in_format(draft, format).save(document)).map(|(path, _)| path)
}

/// Prints cells, and stops early if a signal comes meanwhile.
pub fn print_interruptibly(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    match console::with_output(|out| write(&mut Interruptible::new(out))) {
        Err(error) if is_interruption(&error) => Ok(()),
        printed => printed,
    }
}
