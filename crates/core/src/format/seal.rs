//! The line by which a checkpoint or a PBM file proves that it is whole.

use std::fmt;

use super::{header::Header, rule_file};
use crate::{
    cells::{Cells, Digest, Tree},
    error::{Error, Result},
    hash::{SEEDS, absorb},
};

/// Later releases must go on reading every earlier version. A file has the lowest that can hold its universe.
const LATEST_VERSION: u32 = 2;

const PREFIX: &str = "gigalife format ";

/// Whether a comment could be read back as a seal, given that readers take any blank for a space.
pub fn resembles(comment: &str) -> bool {
    comment.starts_with("gigalife") && comment.contains("format")
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seal {
    version: u32,
    /// It has the hash of a tree's squares in place of the digest, which would visit every cell.
    is_of_tree: bool,
    digest: String,
    /// Covers the rule with its file, the grid and the generation, which the digest does not.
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
        Self { is_of_tree: true, ..Self::new(header, tree.summary().hash) }
    }

    /// `None` if the comment is not a seal.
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

    pub fn verify(&self, header: &Header, cells: &(impl Cells + ?Sized)) -> Result<()> {
        let found = match if self.is_of_tree { cells.tree()? } else { None } {
            Some(tree) => Self::of_tree(header, &tree),
            None => Self::new(header, cells.census()?.digest),
        };
        self.require_same(&found)
    }

    /// `found` is the seal of what was read.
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
