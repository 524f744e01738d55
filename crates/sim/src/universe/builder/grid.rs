//! Combines the size and grid-kind options with the topology that a pattern's file gives.

use gigalife_core::{Error, Result, Topology};

use super::Builder;

/// The common kinds of [`Topology`], without a size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GridKind {
    /// The edges wrap around.
    Torus,
    /// Dead cells lie beyond the edges.
    Bounded,
    /// The universe is the infinite plane.
    Unbounded,
}

#[derive(Clone, Copy, Default)]
pub struct GridOptions {
    pub size: Option<(u64, u64)>,
    pub kind: Option<GridKind>,
    /// The grid named in the suffix of the user's rule, such as `:T30,20`.
    pub suffix: Option<Topology>,
    /// The prefix of an option's name in error messages: `--` on the command line, and otherwise empty.
    pub dashes: &'static str,
}

impl GridOptions {
    /// Applies these options to the topology inherited from the pattern, and fails if they conflict.
    pub fn resolve(&self, inherited: Option<Topology>) -> Result<Topology> {
        let (base, dashes) = (self.suffix.or(inherited).unwrap_or(Topology::UNBOUNDED), self.dashes);
        let size = self.size.or(base.grid().map(|grid| (grid.width(), grid.height())));
        let topology = match (self.kind, size) {
            (Some(GridKind::Unbounded), _) if self.size.is_some() => {
                return Err(Error::invalid(format!("{dashes}size conflicts with {dashes}topology unbounded")));
            }
            (Some(GridKind::Unbounded), _) => Topology::UNBOUNDED,
            (None, None) => base,
            (Some(_), None) => return Err(Error::invalid(format!("a torus or a bounded grid needs a {dashes}size"))),
            (Some(GridKind::Torus), Some((width, height))) => Topology::torus(width, height)?,
            (Some(GridKind::Bounded), Some((width, height))) => Topology::bounded(width, height)?,
            (None, Some((width, height))) => base.resized(width, height)?,
        };
        if self.suffix.is_some_and(|suffix| suffix != topology) {
            return Err(Error::invalid(format!(
                "{dashes}size or {dashes}topology conflicts with the grid in {dashes}rule"
            )));
        }
        Ok(topology)
    }
}

impl Builder {
    /// Sets the grid's size. The kind of grid comes from the pattern's file, and is a torus if the file names none.
    pub fn size(mut self, width: u64, height: u64) -> Self {
        self.grid.size = Some((width, height));
        self
    }

    /// Sets the kind of grid. The size comes from the pattern's file: its grid, or the dimensions of a bitmap.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// use gigalife::{Engine, GridKind, Simulation, Topology};
    ///
    /// let on_torus = "x = 1, y = 1, rule = B3/S23:T30,20\no!".parse()?;
    /// let life = Simulation::builder().pattern(on_torus).grid_kind(GridKind::Bounded).engine(Engine::Cpu).build()?;
    /// assert_eq!(life.topology(), Topology::bounded(30, 20)?);
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub fn grid_kind(mut self, kind: GridKind) -> Self {
        self.grid.kind = Some(kind);
        self
    }

    #[doc(hidden)]
    pub fn grid_options(self, grid: GridOptions) -> Self {
        Self { grid, ..self }
    }
}
