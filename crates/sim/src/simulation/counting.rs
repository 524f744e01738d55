//! Counts the live cells. Under a marked rule those are the odd ones, as in the plain two-state run.
//!
//! Between steps, engines count every cell that is not in state 0. Saving and pictures need just that.

use gigalife_core::{
    Census, Digest, Error, Rect, Result,
    cells::{Cells, OddCells, Tree, tree::Summary},
    memory,
};

use super::Simulation;

/// A census that can be given however many cells there are.
#[derive(Clone, Copy)]
pub struct Outline {
    pub population: u128,
    pub bounds: Option<Rect>,
    /// Missing if there are too many cells to visit.
    pub digest: Option<Digest>,
}

pub fn in_64_bits(population: u128) -> Result<u64> {
    u64::try_from(population).map_err(|_| Error::limit(format!("the population {population} does not fit 64 bits")))
}

impl Simulation {
    pub(super) fn has_marks(&self) -> bool {
        self.rule().without_marks().is_some()
    }

    /// Asks a question of the live cells alone. A tree's marks may be far too many to visit.
    pub(super) fn with_live<T>(&self, ask: impl FnOnce(&dyn Cells) -> Result<T>) -> Result<T> {
        if !self.has_marks() {
            return ask(self);
        }
        match self.tree()? {
            Some(tree) => ask(&tree.odd_cells()),
            None => ask(&OddCells(self)),
        }
    }

    /// A hash of the live cells, by which generations on one engine are compared.
    pub(crate) fn live_fingerprint(&self) -> Result<u64> {
        if !self.has_marks() {
            return self.fingerprint();
        }
        let Digest([high, low]) = match self.live_summary()? {
            Some(summary) => summary.hash,
            None => self.census()?.digest,
        };
        Ok(u64::from(high) << 32 | u64::from(low))
    }

    /// A copy of the live cells alone, if the rule has marks. Without them, a snapshot is such a copy.
    pub(crate) fn live_cells_apart(&self) -> Result<Option<Tree>> {
        let copy = |cells: &dyn Cells| Tree::of(cells, memory::budget(self.settings().tiled.memory_limit));
        self.has_marks().then(|| self.with_live(copy)).transpose()
    }

    /// Of the live cells, if the engine keeps a tree.
    pub(super) fn live_summary(&self) -> Result<Option<Summary>> {
        if self.has_marks() {
            Ok(self.tree()?.map(|tree| *tree.odd_cells().summary()))
        } else {
            Ok(self.tree_summary())
        }
    }

    pub(super) fn count_live(&self) -> Result<u128> {
        if !self.has_marks() {
            return self.count_with_marks();
        }
        self.live_summary()?.map_or_else(|| Ok(self.census()?.population.into()), |summary| Ok(summary.population))
    }

    #[doc(hidden)]
    pub fn count_with_marks(&self) -> Result<u128> {
        self.backend.ask(|engine| engine.population())
    }

    /// As [`bounds`](Self::bounds), but around every cell in any state but 0. That takes in the marks of LifeHistory
    /// and LifeSuper.
    pub fn bounds_with_marks(&self) -> Result<Option<Rect>> {
        self.tree_summary().map_or_else(|| Ok(Cells::census(self)?.bounds), |summary| Ok(summary.bounds()))
    }

    #[doc(hidden)]
    pub fn outline(&self) -> Result<Outline> {
        match self.live_summary()?.filter(Summary::is_vast) {
            Some(summary) => Ok(Outline { population: summary.population, bounds: summary.bounds(), digest: None }),
            None => self.census().map(|Census { population, bounds, digest }| Outline {
                population: population.into(),
                bounds,
                digest: Some(digest),
            }),
        }
    }
}
