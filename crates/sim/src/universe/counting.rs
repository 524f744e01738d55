//! Counts live cells. Under History and Super rules only odd states are alive, and even ones are passive marks.
//!
//! Engines count every cell that is not in state 0, which saving and pictures need, so marks are filtered out here.

use gigalife_core::{
    Census, Digest, Error, Rect, Result,
    cells::{Blocking, Cells, OddCells, Tree, tree::Summary},
    memory,
};

use super::Simulation;

/// The population and bounds of a universe of any size, with its digest where that can be computed.
#[derive(Clone, Copy)]
pub struct Outline {
    pub population: u128,
    pub bounds: Option<Rect>,
    /// The digest is `None` if there are too many cells to visit.
    pub digest: Option<Digest>,
}

pub fn in_64_bits(population: u128) -> Result<u64> {
    u64::try_from(population).map_err(|_| Error::limit(format!("the population {population} does not fit 64 bits")))
}

impl Simulation {
    pub(super) fn has_marks(&self) -> bool {
        self.rule().without_marks().is_some()
    }

    /// Runs a query on the live cells, without History marks. A quadtree is filtered whole, as its marks may be
    /// countless.
    pub(super) fn with_live<T>(&self, ask: impl FnOnce(&dyn Cells) -> Result<T>) -> Result<T> {
        if !self.has_marks() {
            return ask(self);
        }
        match self.tree()? {
            Some(tree) => ask(&tree.odd_cells()),
            None => ask(&Blocking(OddCells(self))),
        }
    }

    /// A hash of the live cells, for comparing two generations on the same engine.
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

    /// Copies the live cells without their History marks. Returns `None` if the rule has none, as a snapshot then
    /// serves.
    pub(crate) fn live_cells_apart(&self) -> Result<Option<Tree>> {
        let copy = |cells: &dyn Cells| Tree::of(cells, memory::budget(self.settings().tiled.memory_limit));
        self.has_marks().then(|| self.with_live(copy)).transpose()
    }

    /// The population, bounds and hash of the live cells, if the engine stores a quadtree.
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

    /// The smallest rectangle around every cell that is not in state 0. Unlike [`bounds`](Self::bounds), it includes
    /// the marks of LifeHistory and LifeSuper.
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
