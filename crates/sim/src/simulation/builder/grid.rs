//! Options that each say a part of the topology, and leave the rest to the pattern's file.

use gigalife_core::{Error, Result, Topology};

use super::Builder;

/// The usual kinds of [`Topology`], with no size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GridKind {
    /// The edges wrap around.
    Torus,
    /// Dead cells lie beyond the edges.
    Bounded,
    /// There are no edges.
    Unbounded,
}

#[derive(Clone, Copy, Default)]
pub struct GridOptions {
    pub size: Option<(u64, u64)>,
    pub kind: Option<GridKind>,
    /// The grid in the rule's suffix.
    pub suffix: Option<Topology>,
    /// What errors put before an option's name.
    pub dashes: &'static str,
}

impl GridOptions {
    /// What they make of the topology that the cells came with.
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
    /// Sets the grid's size, and keeps the kind that the pattern's file gives it. With none it is a torus.
    pub fn size(mut self, width: u64, height: u64) -> Self {
        self.grid.size = Some((width, height));
        self
    }

    /// Sets the kind of grid, and keeps the size that the pattern's file gives it, or that of a bitmap.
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
