//! Records how many numbered frames a run has written. A checkpoint holds the record as a comment, so that a resumed
//! run continues the numbering.

use std::{fs::File, io, path::Path};

use gigalife_core::{escape, output::Numbered};
use gigalife_sim::Simulation;

const PREFIX: &str = "gigalife frames ";

pub struct Bookmark {
    /// How many frames have been written.
    pub count: u64,
    /// The generation that the last frame shows.
    pub generation: u64,
    /// The MD5 of the last frame's file, which tells this run's frames from other files of the same name.
    checksum: String,
    /// The name of the last frame's file, without its folder.
    name: String,
}

fn checksum_of(path: &Path) -> Option<String> {
    let mut context = md5::Context::new();
    io::copy(&mut File::open(path).ok()?, &mut context).ok()?;
    Some(format!("{:x}", context.finalize()))
}

fn name_of(path: &Path) -> String {
    escape::controls(&path.file_name().unwrap_or_default().to_string_lossy())
}

impl Bookmark {
    /// Records the frame that was written last, which shows `generation`. Returns `None` if its file is gone.
    pub fn at_last_of(names: &Numbered, generation: u64) -> Option<Self> {
        let last = names.path(names.next.checked_sub(1)?);
        Some(Self { count: names.next, generation, checksum: checksum_of(&last)?, name: name_of(&last) })
    }

    /// Returns whether `names` are the frames that this bookmark recorded. They are if the last frame's file is
    /// unchanged, or if the name matches and all the files have been moved away.
    pub fn is_of(&self, names: &Numbered) -> bool {
        let Some(last) = self.count.checked_sub(1).map(|last| names.path(last)) else { return false };
        match checksum_of(&last) {
            Some(checksum) => checksum == self.checksum,
            None => name_of(&last) == self.name && names.existing().is_empty(),
        }
    }

    pub fn add_to(&self, simulation: &mut Simulation) {
        let Self { count, generation, checksum, name } = self;
        simulation.comments_mut().push(format!("{PREFIX}{count} to generation {generation} md5 {checksum} of {name}"));
    }

    /// Removes the comment that records the frames written so far from a loaded checkpoint, and parses it. Left in
    /// place, it would be copied, out of date, into the files that the run saves.
    pub fn take_from(simulation: &mut Simulation) -> Option<Self> {
        let comment = simulation.comments_mut().extract_if(.., |comment| comment.starts_with(PREFIX)).last()?;
        let [count, "to", "generation", generation, "md5", checksum, "of", name] =
            comment[PREFIX.len()..].splitn(8, ' ').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let bookmark = Self {
            count: count.parse().ok()?,
            generation: generation.parse().ok()?,
            checksum: checksum.into(),
            name: name.into(),
        };
        (bookmark.generation <= simulation.generation()).then_some(bookmark)
    }
}
