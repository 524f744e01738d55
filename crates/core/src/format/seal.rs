//! The seal: a checksum line in checkpoints and in PBM and PGM files, which detects truncation and damage.

use std::fmt;

use super::{header::Header, rule_file};
use crate::{
    cells::{AsyncCells, Digest, Tree},
    error::{Error, Result},
    hash::{SEEDS, absorb},
};

/// The newest version of the checksum line. Every earlier version must stay readable. A file is written with the lowest
/// version that supports its rule.
const LATEST_VERSION: u32 = 2;

const PREFIX: &str = "gigalife format ";

/// Whether a user's comment might be mistaken for gigalife's checksum line when the file is read back. Spacing is
/// ignored, because reading turns every kind of whitespace into a space.
pub fn resembles(comment: &str) -> bool {
    comment.starts_with("gigalife") && comment.contains("format")
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seal {
    version: u32,
    /// Whether `digest` hashes a quadtree's nodes rather than the cells' coordinates. The nodes can be hashed even when
    /// there are too many cells to visit.
    is_of_tree: bool,
    digest: String,
    /// A hash of the rule, its rule file, the grid and the generation, none of which the digest covers.
    check: String,
}

impl Seal {
    pub fn new(header: &Header, digest: Digest) -> Self {
        let text = format!("{} {}{}", header.rule_field(), header.generation, rule_file::inline_text(header.rule, ""));
        let check = text.bytes().fold(SEEDS[0], |state, byte| absorb(state, byte.into()));
        let version = if header.has_general_rule() { 2 } else { 1 };
        Self { version, is_of_tree: false, digest: digest.to_string(), check: format!("{check:08x}") }
    }

    pub fn of_tree(header: &Header, tree: &Tree) -> Self {
        Self { is_of_tree: true, ..Self::new(header, tree.root_summary().hash) }
    }

    /// Parses a checksum line, or returns `None` if the comment is not one.
    pub fn parse(comment: &str) -> Result<Option<Self>> {
        let Some(fields) = comment.strip_prefix(PREFIX) else { return Ok(None) };
        let fields: Vec<&str> = fields.split_whitespace().collect();
        match (fields.first().and_then(|version| version.parse().ok()), &fields[..]) {
            (Some(version), _) if !(1..=LATEST_VERSION).contains(&version) => Err(Error::pattern(format!(
                "the file has format version {version}, and this release reads versions 1 to {LATEST_VERSION}"
            ))),
            (Some(version), &[_, kind @ ("digest" | "tree"), digest, "check", check]) => {
                Ok(Some(Self { version, is_of_tree: kind == "tree", digest: digest.into(), check: check.into() }))
            }
            _ => Err(damaged("its digest line is incomplete")),
        }
    }

    pub async fn verify(&self, header: &Header, cells: &dyn AsyncCells) -> Result<()> {
        let found = match if self.is_of_tree { cells.fetch_tree().await? } else { None } {
            Some(tree) => Self::of_tree(header, &tree),
            None => Self::new(header, cells.fetch_summary().await?.digest),
        };
        self.require_same(&found)
    }

    /// Fails unless `found`, the checksum computed from what was read, matches the file's checksum.
    pub fn require_same(&self, found: &Self) -> Result<()> {
        if found.digest != self.digest {
            Err(damaged(&format!("its cells have the digest {}, not {}", found.digest, self.digest)))
        } else if found.check != self.check {
            Err(damaged("its rule, grid or generation is not the one that was saved"))
        } else {
            Ok(())
        }
    }
}

pub fn damaged(reason: &str) -> Error {
    Error::pattern(format!("the file is cut off or damaged: {reason}"))
}

impl fmt::Display for Seal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_of_tree { "tree" } else { "digest" };
        write!(f, "{PREFIX}{} {kind} {} check {}", self.version, self.digest, self.check)
    }
}
