//! A universe and the engine that steps it. Whatever touches the cells is a future, so nothing here waits for a GPU.

mod access;
mod arrays;
mod backend;
mod builder;
mod changes;
mod choice;
mod counting;
mod forecast;
mod gpu_plane;
mod meter;
mod pending;
mod race;
mod recovery;
mod reuse;
mod saving;
mod series;
mod settings;
mod split;
mod stepping;
mod thresholds;
pub mod timeline;
pub mod trial;
pub mod tuning;

use std::time::Duration;

pub use backend::{AnyStepper, Backend, RowFile, Split, Stats};
pub use builder::{Builder, GridKind, GridOptions, Position};
pub use counting::Outline;
use gigalife_core::{
    Error, Message, Point, Rect, Result, Rule, Summary, Topology,
    cells::{AsyncCells, CellSet, Soup, Tiles},
    format::{Header, Placement},
};
use gigalife_cpu::{Detail, Engine};
pub use recovery::{Fallback, Recovery};
pub use series::{Measurement, density};
pub use settings::{Cluster, GpuUse, Rehearsal, Settings};
pub use thresholds::AutoThresholds;

use crate::{Pattern, notes::Notes};

/// A universe and the engine that steps it, for programs that must not block, such as a game loop or a web page.
/// [`Simulation`](crate::Simulation) has the same methods in blocking form.
///
/// Methods that touch the cells are `async`, and run under any executor. The GPU's callbacks wake them, and an engine
/// on the CPU yields after each few tens of milliseconds of stepping. They return a `Result`, because a GPU can fail.
/// A universe can be sent to another thread, but its futures cannot.
///
/// Dropping a future that steps leaves the universe on a whole generation, after a short wait for the steps that the
/// GPU has queued. Dropping one that edits may leave a part of the edit made. The search for a cycle's start in
/// [`advance_until_stable`](Self::advance_until_stable) rewinds the cells, and so counts as an edit.
///
/// A cell is alive if its state is not 0. Under LifeHistory, LifeSuper and similar rules, only odd states are alive.
///
/// ```
/// # use gigalife_sim as gigalife;
/// use gigalife::{Pattern, Universe};
///
/// # pollster::block_on(async {
/// let mut life = Universe::builder().pattern(Pattern::builtin("r-pentomino")?).build_universe().await?;
/// life.advance(1103).await?;
/// assert_eq!(life.population().await?, 116);
/// # Ok::<(), gigalife::Error>(())
/// # }).unwrap();
/// ```
pub struct Universe {
    backend: Backend,
    /// The pattern's name, comments and generation. Its rule and topology are always set.
    header: Header,
    settings: Settings,
    notes: Notes,
    /// The soup that the universe started from, if any.
    soup: Option<Soup>,
    /// Whether the cells still equal the starting soup.
    is_fresh_soup: bool,
    /// Whether the last change was a step and not an edit, so that the engine knows which cells changed.
    was_stepped: bool,
    /// The wall time spent stepping.
    stepping_time: Duration,
    /// The work done by earlier engines, which were replaced after a fault or by `auto`.
    earlier_stats: Stats,
    /// The state of `auto`'s search for the fastest engine, or `None` if the engine is fixed.
    race: Option<Box<race::Race>>,
    /// The state of the search for a faster GPU kernel, or `None` if the kernel is fixed.
    tuner: Option<Box<tuning::Tuner>>,
    /// The generation that the caller has said it will reach, or 0. It tells `auto` and tuning how long the run will
    /// be.
    expected_end: u64,
}

impl Universe {
    /// Returns a builder with the default options.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// A universe with no cells yet, on an engine that these settings have started.
    fn empty(backend: Backend, rule: Rule, topology: Topology, settings: Settings) -> Self {
        let header =
            Header { rule: Some(rule), topology: Some(topology), placement: Placement::Fixed, ..Header::default() };
        Self {
            race: race::Race::new(&settings, rule, topology, backend.engine),
            tuner: tuning::Tuner::new(&settings),
            backend,
            header,
            settings,
            notes: Notes::default(),
            soup: None,
            is_fresh_soup: false,
            was_stepped: false,
            stepping_time: Duration::ZERO,
            earlier_stats: Stats::default(),
            expected_end: 0,
        }
    }

    /// Advances by this many generations. If a limit stops the run, the cells are those of a complete
    /// [`generation`](Self::generation), and can still be read and saved.
    pub async fn advance(&mut self, generations: u64) -> Result<()> {
        self.advance_while(generations, |_| true).await.map(drop)
    }

    /// Advances by this many generations, or until `keep_going`, called every few tens of milliseconds, returns false.
    /// Returns whether the target was reached. Either way the run ends on a complete generation.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// use std::time::{Duration, Instant};
    /// use gigalife::{Pattern, Simulation};
    ///
    /// let gun = Pattern::builtin("gosper-gun")?;
    /// let mut life = Simulation::builder().pattern(gun).engine(gigalife::Engine::Sparse).build()?;
    /// let deadline = Instant::now() + Duration::from_millis(50);
    /// assert!(!life.advance_while(1 << 40, |_generation| Instant::now() < deadline)?);
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub async fn advance_while(&mut self, generations: u64, mut keep_going: impl FnMut(u64) -> bool) -> Result<bool> {
        self.advance_counting(generations, None, Detail::default(), &mut keep_going, &mut |_| Ok(())).await
    }

    #[doc(hidden)]
    pub fn generation_after(&self, generations: u64) -> Result<u64> {
        self.generation()
            .checked_add(generations)
            .ok_or_else(|| Error::limit("the generation would pass the limit of 2^64 - 1"))
    }

    /// The current generation number.
    pub fn generation(&self) -> u64 {
        self.header.generation
    }

    /// The rule that the universe runs under.
    pub fn rule(&self) -> Rule {
        self.header.rule.unwrap_or_default()
    }

    /// The universe's grid, or the unbounded plane.
    pub fn topology(&self) -> Topology {
        self.header.topology.unwrap_or(Topology::UNBOUNDED)
    }

    /// The engine in use, which is never [`Engine::Auto`].
    pub fn engine(&self) -> Engine {
        self.backend.engine
    }

    /// The wall time spent stepping since the universe was built.
    pub fn stepping_time(&self) -> Duration {
        self.stepping_time
    }

    /// The name of the GPU adapter, if the engine uses one.
    pub fn adapter(&self) -> Option<String> {
        self.backend.adapter()
    }

    /// Remarks for the user: warnings about the file, and why the engine was chosen. [`Engine::Auto`] adds a note the
    /// first time that it switches engines, and when a card cannot take the universe.
    pub fn notes(&self) -> &[String] {
        self.notes.texts()
    }

    /// Returns the [`notes`](Self::notes) in structured form, so that a program can put its own option names in them.
    pub fn note_messages(&self) -> &[Message] {
        self.notes.messages()
    }

    /// The smallest rectangle that holds the live cells, however many, or `None` if there are none.
    pub async fn bounds(&self) -> Result<Option<Rect>> {
        match self.live_tree_summary().await? {
            Some(summary) => Ok(summary.bounds()),
            None => Ok(self.summary().await?.bounds),
        }
    }

    /// The population, bounds and digest of the live cells. On `HashLife` this fails past 2²³ occupied tiles of 64×64,
    /// as does every method that lists cells.
    pub async fn summary(&self) -> Result<Summary> {
        self.with_live(async |cells| cells.fetch_summary().await).await
    }

    /// Whether a cell is alive. Cells off the grid are dead. For many cells, [`read_rect`](Self::read_rect) is faster.
    pub async fn is_alive(&self, cell: impl Into<Point>) -> Result<bool> {
        Ok(self.rule().is_live_state(self.state(cell).await?))
    }

    /// Brings a cell to life or kills it. Fails if the cell is off the grid.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// let mut life = gigalife::Simulation::builder().build()?;
    /// life.set_alive((3, 4), true)?;
    /// assert!(life.is_alive((3, 4))?);
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub async fn set_alive(&mut self, cell: impl Into<Point>, alive: bool) -> Result<()> {
        let cell = cell.into();
        self.write_rect(Rect::new(cell.x, cell.y, 1, 1)?, alive.then_some(cell)).await
    }

    /// A cell's state. It is 0 for a dead cell and off the grid, and 1 for a live cell of a two-state rule.
    pub async fn state(&self, cell: impl Into<Point>) -> Result<u8> {
        let cell = cell.into();
        Ok(if self.topology().extent().contains(cell) { self.fetch(Rect::cell(cell)).await?.state(cell) } else { 0 })
    }

    /// Sets a cell's state. Fails if the cell is off the grid, or the rule has no such state.
    pub async fn set_state(&mut self, cell: impl Into<Point>, state: u8) -> Result<()> {
        let cell = cell.into();
        self.write_states(Rect::new(cell.x, cell.y, 1, 1)?, &[state]).await
    }

    /// Iterates over a copy of the live cells, row by row from the top.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// use gigalife::{Point, Simulation};
    ///
    /// let life = Simulation::builder().cells([(0, 1), (5, 0)]).build()?;
    /// assert!(life.live_cells()?.eq([Point::new(5, 0), Point::new(0, 1)]));
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub async fn live_cells(&self) -> Result<impl Iterator<Item = Point> + use<>> {
        Ok(self.with_live(async |cells| Tiles::fetch_from(cells, Rect::PLANE).await).await?.into_rows())
    }

    /// A copy of the cells inside a rectangle, at their own coordinates.
    pub async fn read_rect(&self, rect: Rect) -> Result<Pattern> {
        let cells = match if rect == Rect::PLANE { self.fetch_tree().await? } else { None } {
            Some(tree) => CellSet::Tree(tree),
            None => CellSet::Tiles(Tiles::fetch_from(self, rect).await?),
        };
        Pattern { header: self.header.clone(), cells, notes: Default::default() }.unless_vast()
    }

    /// A copy of the whole universe, with its rule, grid and generation.
    pub async fn to_pattern(&self) -> Result<Pattern> {
        self.read_rect(Rect::PLANE).await
    }

    /// Replaces a rectangle: `cells` come to life, and the rest of the rectangle dies. Fails, and changes nothing, if
    /// the rectangle reaches off the grid or a cell lies outside it.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// use gigalife::{Pattern, Rect, Simulation};
    ///
    /// let mut life = Simulation::builder().build()?;
    /// let corner = Rect::new(0, 0, 3, 3)?;
    /// life.write_rect(corner, Pattern::builtin("glider")?.cells())?;
    /// assert_eq!(life.read_rect(corner)?.population(), 5);
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub async fn write_rect(&mut self, rect: Rect, cells: impl IntoIterator<Item = impl Into<Point>>) -> Result<()> {
        self.require_on_grid(rect)?;
        let cells = Pattern::from_cells(cells)?;
        if let Some(stray) = cells.cells().find(|&cell| !rect.contains(cell)) {
            return Err(Error::invalid(format!("the cell {stray} lies outside the rectangle {rect}")));
        }
        self.replace(rect, cells.cells.as_cells()).await
    }
}

impl std::fmt::Debug for Universe {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let rule = self.header.rule_field();
        f.debug_struct("Universe")
            .field("rule", &rule)
            .field("generation", &self.generation())
            .field("engine", &self.engine())
            .finish_non_exhaustive()
    }
}
