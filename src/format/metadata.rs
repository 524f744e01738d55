//! What a reader learns of an input besides its cells.

use super::{
    collector::Collector,
    hash_rows::HashRows,
    header::{Header, Replaced},
    seal::Seal,
};
use crate::{
    cells::Cells,
    error::{Error, Result},
    geometry::Rect,
};

/// What has been learnt of an input so far.
#[derive(Default)]
pub struct Metadata {
    pub header: Header,
    /// The box that the input declares its cells to lie in.
    pub declared: Option<Rect>,
    /// The width and height of an input that spells out every cell, as PBM and a matrix do.
    pub bitmap_size: Option<(u64, u64)>,
    pub hash_rows: HashRows,
    pub seal: Option<Seal>,
    pub notes: Vec<String>,
    pub replaced: Replaced,
    /// The cells are LifeHistory or LifeSuper states.
    pub by_parity: bool,
    /// The rule is not one that is understood, so it may have more than two states.
    pub has_unknown_rule: bool,
    pub is_compressed: bool,
}

impl Metadata {
    pub fn set_rule(&mut self, text: &str) -> Result<()> {
        self.by_parity = self.header.set_rule(text, self.replaced)?;
        self.has_unknown_rule = self.header.rule.is_none();
        Ok(())
    }

    pub fn has_two_states(&self) -> bool {
        !self.by_parity && !self.has_unknown_rule
    }

    /// Whether a cell in this state is alive.
    pub fn is_alive(&mut self, state: u32) -> Result<bool> {
        const WALLS: &str = "state 6 (a wall) is read as dead, so the pattern may not run as it does in Golly";
        if state > if self.by_parity { 25 } else { 1 } {
            let rule = if self.by_parity { "LifeHistory or LifeSuper" } else { "a two-state rule" };
            return Err(Error::pattern(format!(
                "{rule} has no state {state}, and other multi-state rules are not supported"
            )));
        }
        if state == 6 && !self.notes.iter().any(|note| note == WALLS) {
            self.notes.push(WALLS.into());
        }
        Ok(state % 2 == 1)
    }

    /// Checks the cells against the input's seal, if it has one.
    pub fn verify(&self, cells: &(impl Cells + ?Sized)) -> Result<()> {
        self.seal.as_ref().map_or(Ok(()), |seal| seal.verify(&self.header, cells))
    }
}

/// Reads the rest of an input.
pub type Body<'a> = Box<dyn FnOnce(&mut Metadata, &mut Collector) -> Result<()> + 'a>;
