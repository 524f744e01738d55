//! `Simulation`, which wraps the asynchronous `Universe` in methods that block.

use std::{
    io::Write,
    ops::{Deref, DerefMut},
    path::Path,
    time::Duration,
};

use gigalife_core::{Format, Point, Rect, Result, Rule, Summary, Topology};
use gigalife_cpu::Engine;

use crate::{
    Builder, Cycle, Frame, Identity, Input, Measurement, ObjectCensus, Pattern, Universe, Verification, block_on,
};

/// A [`Universe`] whose methods block until they are done. This is what most programs want.
///
/// ```
/// # use gigalife_sim as gigalife;
/// use gigalife::{Pattern, Simulation};
///
/// let mut life = Simulation::builder().pattern(Pattern::builtin("r-pentomino")?).build()?;
/// life.advance(1103)?;
/// assert_eq!(life.population()?, 116);
/// # Ok::<(), gigalife::Error>(())
/// ```
#[derive(Debug)]
pub struct Simulation(Universe);

/// Gives [`Simulation`] a blocking form of each listed method of [`Universe`].
macro_rules! blocking {
    ($vis:vis &self: $($(#[$meta:meta])* fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {$(
        #[doc = concat!("The blocking form of [`Universe::", stringify!($name), "`].")]
        $(#[$meta])*
        $vis fn $name(&self, $($argument: $type),*) -> $output {
            block_on(Universe::$name(self, $($argument),*))
        }
    )*};
    ($vis:vis &mut self: $($(#[$meta:meta])* fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {$(
        #[doc = concat!("The blocking form of [`Universe::", stringify!($name), "`].")]
        $(#[$meta])*
        $vis fn $name(&mut self, $($argument: $type),*) -> $output {
            block_on(Universe::$name(self, $($argument),*))
        }
    )*};
}

impl Builder {
    /// Starts the engine and loads the cells.
    pub fn build(self) -> Result<Simulation> {
        block_on(self.blocking_reads().build_universe()).map(Simulation::from)
    }
}

impl Simulation {
    /// Returns a builder with the default options.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Returns the universe, whose methods do not block.
    pub fn into_universe(self) -> Universe {
        self.0
    }

    /// The current generation number.
    pub fn generation(&self) -> u64 {
        self.0.generation()
    }

    /// The rule that the universe runs under.
    pub fn rule(&self) -> Rule {
        self.0.rule()
    }

    /// The universe's grid, or the unbounded plane.
    pub fn topology(&self) -> Topology {
        self.0.topology()
    }

    /// The engine in use, which is never [`Engine::Auto`].
    pub fn engine(&self) -> Engine {
        self.0.engine()
    }

    /// The wall time spent stepping.
    pub fn stepping_time(&self) -> Duration {
        self.0.stepping_time()
    }

    /// The name of the GPU adapter, if the engine uses one.
    pub fn adapter(&self) -> Option<String> {
        self.0.adapter()
    }

    /// Remarks for the user: warnings about the file, and why the engine was chosen.
    pub fn notes(&self) -> &[String] {
        self.0.notes()
    }

    blocking! { pub &self:
        fn population() -> Result<u128>;
        fn bounds() -> Result<Option<Rect>>;
        fn bounds_with_marks() -> Result<Option<Rect>>;
        fn summary() -> Result<Summary>;
        fn is_alive(cell: impl Into<Point>) -> Result<bool>;
        fn state(cell: impl Into<Point>) -> Result<u8>;
        fn live_cells() -> Result<impl Iterator<Item = Point> + use<>>;
        fn read_rect(rect: Rect) -> Result<Pattern>;
        fn read_states(rect: Rect) -> Result<Vec<u8>>;
        fn read_bits(rect: Rect) -> Result<Vec<u8>>;
        fn to_pattern() -> Result<Pattern>;
        fn to_bytes() -> Result<Vec<u8>>;
        fn save(path: impl AsRef<Path>) -> Result<Vec<String>>;
        fn save_rect(path: impl AsRef<Path>, rect: Rect) -> Result<Vec<String>>;
        fn write_to(output: impl Write, format: Format) -> Result<Vec<String>>;
        fn picture(region: Option<Rect>, scale: Option<f64>) -> Result<Frame>;
        fn save_picture(path: impl AsRef<Path>, region: Option<Rect>, scale: Option<f64>) -> Result<()>;
    }

    blocking! { pub &mut self:
        fn advance(generations: u64) -> Result<()>;
        fn advance_while(generations: u64, keep_going: impl FnMut(u64) -> bool) -> Result<bool>;
        fn populations(generations: u64, every: u64) -> Result<Vec<u128>>;
        fn populations_while(generations: u64, every: u64, keep_going: impl FnMut(u64) -> bool) -> Result<Vec<u128>>;
        fn measure(generations: u64, every: u64) -> Result<Vec<Measurement>>;
        fn measure_while(generations: u64, every: u64, keep_going: impl FnMut(u64) -> bool) -> Result<Vec<Measurement>>;
        fn set_alive(cell: impl Into<Point>, alive: bool) -> Result<()>;
        fn set_state(cell: impl Into<Point>, state: u8) -> Result<()>;
        fn write_rect(rect: Rect, cells: impl IntoIterator<Item = impl Into<Point>>) -> Result<()>;
        fn write_states(rect: Rect, states: &[u8]) -> Result<()>;
        fn refill(pattern: impl Into<Input>) -> Result<()>;
        fn refill_with_soup(density: f64, seed: u64) -> Result<()>;
    }

    blocking! { pub &mut self:
        fn verify(generations: u64) -> Result<Verification>;
        fn verify_while(generations: u64, keep_going: impl FnMut(u64) -> bool) -> Result<Verification>;
        fn advance_until_stable(cap: u64, keep_going: impl FnMut(u64) -> bool) -> Result<Option<Cycle>>;
        fn settle(cap: u64, keep_going: impl FnMut(u64) -> bool) -> Result<bool>;
    }

    blocking! { pub &self:
        fn identify(cap: u64) -> Result<Identity>;
        fn identify_while(cap: u64, keep_going: impl FnMut(u64) -> bool) -> Result<Option<Identity>>;
        fn count_objects() -> Result<ObjectCensus>;
        fn count_objects_while(keep_going: impl FnMut(f64) -> bool) -> Result<Option<ObjectCensus>>;
    }

    /// The blocking form of [`Universe::try_clone`].
    pub fn try_clone(&self) -> Result<Self> {
        block_on(self.0.try_clone()).map(Self)
    }

    /// Iterates over the cells of this generation and each later one, stepping as items are requested.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// use gigalife::Simulation;
    ///
    /// let mut blinker = Simulation::builder().cells([(-1, 0), (0, 0), (1, 0)]).build()?;
    /// for (cells, width) in blinker.iter_generations().zip([3, 1, 3]) {
    ///     assert_eq!(cells?.bounds().map(|bounds| bounds.width()), Some(width));
    /// }
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub fn iter_generations(&mut self) -> impl Iterator<Item = Result<Pattern>> {
        let mut step = Some(0);
        std::iter::from_fn(move || {
            let cells = self.advance(step?).and_then(|()| self.to_pattern());
            step = cells.is_ok().then_some(1);
            Some(cells)
        })
    }
}

impl From<Universe> for Simulation {
    fn from(universe: Universe) -> Self {
        Self(universe)
    }
}

impl Deref for Simulation {
    type Target = Universe;

    fn deref(&self) -> &Universe {
        &self.0
    }
}

impl DerefMut for Simulation {
    fn deref_mut(&mut self) -> &mut Universe {
        &mut self.0
    }
}

/// Blocking forms of the internal `Universe` methods that the command line and the analyses use.
mod inner {
    use gigalife_core::{
        cells::{AsyncCells, Bitmap, Cells, Raster, Soup, Tiles, Tree},
        format::Document,
    };
    use gigalife_cpu::{Count, Detail, Snapshot};

    use super::*;
    use crate::universe::Outline;

    #[doc(hidden)]
    impl Simulation {
        blocking! { pub &self:
            fn document(region: Option<Rect>) -> Result<Document<'_>>;
            fn snapshot_bytes() -> u128;
            fn count_into(raster: &mut Raster) -> Result<()>;
            fn snapshot() -> Result<Snapshot>;
            fn count_with_marks() -> Result<u128>;
            fn outline() -> Result<Outline>;
            fn save_checkpoint(path: &Path) -> Result<()>;
        }

        blocking! { pub &mut self:
            fn restore(snapshot: &Snapshot, generation: u64) -> Result<()>;
            fn fill(soup: Soup) -> Result<()>;
            fn advance_counting(
                generations: u64,
                count_every: Option<u64>,
                detail: Detail,
                keep_going: &mut dyn FnMut(u64) -> bool,
                on_count: &mut dyn FnMut(Count) -> Result<()>
            ) -> Result<bool>;
        }

        blocking! { pub(crate) &self:
            fn copy_cells() -> Result<Tiles>;
            fn occupied_area(region: Rect) -> u128;
        }

        blocking! { pub(crate) &mut self:
            fn replace(region: Rect, cells: &dyn AsyncCells) -> Result<()>;
        }
    }

    impl Cells for Simulation {
        fn occupied(&self) -> Vec<Rect> {
            // If the device has failed, the whole grid is reported as occupied. The error shows when the caller reads
            // those cells.
            block_on(self.0.occupied()).unwrap_or_else(|_| vec![self.topology().extent()])
        }

        fn occupied_in(&self, region: Rect) -> Result<Vec<Rect>> {
            block_on(self.0.fetch_occupied(region))
        }

        fn read(&self, rect: Rect) -> Result<Bitmap> {
            block_on(self.0.fetch(rect))
        }

        fn read_all(&self, rects: &[Rect]) -> Result<Vec<Bitmap>> {
            block_on(self.0.fetch_all(rects))
        }

        fn summary(&self) -> Result<Summary> {
            block_on(self.0.fetch_summary())
        }

        fn tree(&self) -> Result<Option<Tree>> {
            block_on(self.0.fetch_tree())
        }
    }
}
