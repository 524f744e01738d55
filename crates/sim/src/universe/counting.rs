//! Counts live cells. Under History and Super rules only odd states are alive, and even ones are passive marks.
//!
//! Engines count every cell that is not in state 0, which saving and pictures need, so marks are filtered out here.

use gigalife_core::{
    Digest, Rect, Result, Summary,
    cells::{AsyncCells, OddCells, Tree, tree::SquareSummary},
    memory,
};

use super::Universe;

/// The population and bounds of a universe of any size, with its digest where that can be computed.
#[derive(Clone, Copy)]
pub struct Outline {
    pub population: u128,
    pub bounds: Option<Rect>,
    /// The hash of the cells, or `None` if there are too many cells to visit.
    pub digest: Option<Digest>,
}

impl Universe {
    pub(super) fn has_marks(&self) -> bool {
        self.rule().without_marks().is_some()
    }

    /// Runs a query on the live cells only, leaving out the even states that rules such as LifeHistory use as marks. On
    /// HashLife they are removed from the quadtree node by node, as there may be far too many to visit one at a time.
    pub(super) async fn with_live<T>(&self, ask: impl AsyncFnOnce(&dyn AsyncCells) -> Result<T>) -> Result<T> {
        if !self.has_marks() {
            return ask(self).await;
        }
        match self.fetch_tree().await? {
            Some(tree) => ask(&tree.odd_cells()).await,
            None => ask(&OddCells(self)).await,
        }
    }

    /// A hash of the live cells, for comparing two generations on the same engine.
    pub(crate) async fn live_fingerprint(&self) -> Result<u64> {
        if !self.has_marks() {
            return self.fingerprint().await;
        }
        let Digest([high, low]) = match self.live_tree_summary().await? {
            Some(summary) => summary.hash,
            None => self.summary().await?.digest,
        };
        Ok(u64::from(high) << 32 | u64::from(low))
    }

    /// Copies the live cells, without the even states that rules such as LifeHistory use as marks. Returns `None` if
    /// the rule has no marks, since an ordinary snapshot then holds just the live cells.
    pub(crate) async fn live_cells_apart(&self) -> Result<Option<Tree>> {
        if !self.has_marks() {
            return Ok(None);
        }
        let limit = memory::budget(self.settings().tiled.memory_limit);
        self.with_live(async |cells| Tree::fetch_from(cells, limit).await).await.map(Some)
    }

    /// The population, bounds and hash of the live cells, if the engine stores a quadtree.
    pub(super) async fn live_tree_summary(&self) -> Result<Option<SquareSummary>> {
        if self.has_marks() {
            Ok(self.fetch_tree().await?.map(|tree| *tree.odd_cells().root_summary()))
        } else {
            Ok(self.tree_summary())
        }
    }

    /// Returns the number of live cells. On `HashLife` that can be more than 64 bits hold.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// use gigalife::{Engine, Pattern, Simulation};
    ///
    /// let mut gun = Simulation::builder().pattern(Pattern::builtin("gosper-gun")?).engine(Engine::HashLife).build()?;
    /// gun.advance(30 << 50)?;
    /// assert_eq!(gun.population()?, 36 + (5 << 50));
    /// assert!(gun.bounds()?.is_some_and(|bounds| bounds.width() > 7 << 50));
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub async fn population(&self) -> Result<u128> {
        if !self.has_marks() {
            return self.count_with_marks().await;
        }
        match self.live_tree_summary().await? {
            Some(summary) => Ok(summary.population),
            None => Ok(self.summary().await?.population.into()),
        }
    }

    #[doc(hidden)]
    pub async fn count_with_marks(&self) -> Result<u128> {
        self.backend.ask(|engine| engine.population()).await
    }

    /// The smallest rectangle around every cell that is not in state 0. Unlike [`bounds`](Self::bounds), it includes
    /// the marks of LifeHistory and LifeSuper.
    pub async fn bounds_with_marks(&self) -> Result<Option<Rect>> {
        match self.tree_summary() {
            Some(summary) => Ok(summary.bounds()),
            None => Ok(self.fetch_summary().await?.bounds),
        }
    }

    /// Whether the engine in use can compute the cells' digest (hash) while it steps, so that the counts it reports
    /// during a run can hold a whole [`Outline`].
    #[doc(hidden)]
    pub fn counts_digests(&self) -> bool {
        self.backend.stepper.counts_digests()
    }

    #[doc(hidden)]
    pub async fn outline(&self) -> Result<Outline> {
        match self.live_tree_summary().await?.filter(SquareSummary::is_vast) {
            Some(summary) => Ok(Outline { population: summary.population, bounds: summary.bounds(), digest: None }),
            None => self.summary().await.map(|Summary { population, bounds, digest }| Outline {
                population: population.into(),
                bounds,
                digest: Some(digest),
            }),
        }
    }
}
