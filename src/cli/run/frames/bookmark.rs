//! How far a run's numbered frames have got. A checkpoint holds this as a comment, so that a resumed run goes on
//! in their numbering.

use std::{fs::File, io, path::Path};

use crate::{Simulation, output::Numbered};

const PREFIX: &str = "gigalife frames ";

pub struct Bookmark {
    /// How many frames have been written.
    pub count: u64,
    /// The generation that the last one shows.
    pub generation: u64,
    /// The MD5 of that frame's file, which tells this run's frames from others of the same name.
    checksum: String,
}

fn checksum_of(path: &Path) -> Option<String> {
    let mut context = md5::Context::new();
    io::copy(&mut File::open(path).ok()?, &mut context).ok()?;
    Some(format!("{:x}", context.finalize()))
}

impl Bookmark {
    /// Marks the frame that was written last, which shows `generation`. `None` if that has gone.
    pub fn at_last_of(names: &Numbered, generation: u64) -> Option<Self> {
        Some(Self { count: names.next, generation, checksum: checksum_of(&names.path(names.next.checked_sub(1)?))? })
    }

    /// Whether the frame that it marks is among these files.
    pub fn is_in(&self, names: &Numbered) -> bool {
        let last = self.count.checked_sub(1).and_then(|last| checksum_of(&names.path(last)));
        last.is_some_and(|checksum| checksum == self.checksum)
    }

    pub fn add_to(&self, simulation: &mut Simulation) {
        let Self { count, generation, checksum } = self;
        simulation.comments_mut().push(format!("{PREFIX}{count} to generation {generation} md5 {checksum}"));
    }

    /// Takes it out of the comments, where it would go stale in the files that the run writes.
    pub fn take_from(simulation: &mut Simulation) -> Option<Self> {
        let comment = simulation.comments_mut().extract_if(.., |comment| comment.starts_with(PREFIX)).last()?;
        let [count, "to", "generation", generation, "md5", checksum] =
            comment[PREFIX.len()..].split(' ').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let bookmark =
            Self { count: count.parse().ok()?, generation: generation.parse().ok()?, checksum: checksum.into() };
        (bookmark.generation <= simulation.generation()).then_some(bookmark)
    }
}
