//! Saves a run's result. If the file that was asked for cannot be written, the cells are saved beside it instead.

use std::path::{Path, PathBuf};

use gigalife_core::{
    Error, ErrorKind, Format, Rect, Result,
    format::{Document, Target},
    output::new_files,
};
use gigalife_sim::Simulation;

use crate::cli::{console, signals::interruptibly};

/// If the requested format cannot hold the result, it is saved in another. HashLife results of more tiles than this go
/// to macrocell, since their RLE would take many megabytes.
const MOST_RESCUED_TILES: u64 = 1 << 16;

pub fn save_pattern(simulation: &Simulation, target: Target, region: Option<Rect>) -> Result<()> {
    let mut document = simulation.document(region)?;
    let save = || pollster::block_on(target.save(&document)).map(|notes| console::notes(&notes));
    // If a signal interrupts the save, the cells are saved in the quickest format instead. So a save that is already in
    // that format is left to finish.
    let is_quickest = target.format == simulation.checkpoint_format();
    match if is_quickest { save() } else { save_or_rescue(simulation, target.path, region, save) } {
        Err(error) if error.kind() == ErrorKind::Limit => {
            // A macrocell file gets a seal (a checksum line), since gigalife allows far more nodes in a sealed file
            // than in others.
            document.is_sealed = document.tree().is_some_and(|tree| tree.root_summary().tiles > MOST_RESCUED_TILES);
            let format = if document.is_sealed { Format::Macrocell } else { Format::Rle };
            let rescue = save_beside(target.path, format, &document)?;
            Err(Error::limit(error.message().clone() + format!("; the result is in {} instead", rescue.display())))
        }
        saved => saved,
    }
}

/// Calls `save`, which writes `path`. If a signal interrupts it, the cells are saved beside `path` in the quickest
/// format.
pub fn save_or_rescue(
    simulation: &Simulation,
    path: &Path,
    region: Option<Rect>,
    save: impl FnOnce() -> Result<()>,
) -> Result<()> {
    if interruptibly(save)?.is_none() {
        let mut document = simulation.document(region)?;
        document.is_sealed = true;
        let rescue = save_beside(path, simulation.checkpoint_format(), &document)?;
        let (path, rescue) = (path.display(), rescue.display());
        console::note(&format!("{path} would take long to write, so the result is in {rescue} instead"));
    }
    Ok(())
}

fn save_beside(path: &Path, format: Format, document: &Document) -> Result<PathBuf> {
    let extension = match format {
        Format::Macrocell => "mc",
        Format::Pbm => "pbm",
        Format::Pgm => "pgm",
        _ => "rle",
    };
    let save = |draft: &Path| pollster::block_on(Target::in_format(draft, format).save(document));
    new_files::write(&path.with_added_extension(extension), save).map(|(path, _)| path)
}
