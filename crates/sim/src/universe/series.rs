//! Time series of population and related figures, which the engine counts while it steps.

use gigalife_core::{Error, Rect, Result, Topology, memory};
use gigalife_cpu::{Count, Detail};

use super::Universe;

/// The figures of one generation, from [`Simulation::measure`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measurement {
    /// The generation that was measured.
    pub generation: u64,
    /// How many cells are alive.
    pub population: u128,
    /// How many cells came to life in this generation.
    pub births: u128,
    /// How many cells died in this generation.
    pub deaths: u128,
    /// The fraction of the grid that is alive. On the plane, a tube or a strip it is the fraction of `bounds`.
    pub density: f64,
    /// The smallest rectangle that holds the live cells, or `None` if there are none.
    pub bounds: Option<Rect>,
}

/// The fraction of the grid that is alive. On an infinite topology it is the fraction of `count.bounds`.
pub fn density(count: &Count, topology: Topology) -> f64 {
    topology.grid().or(count.bounds).map_or(0.0, |rect| count.population as f64 / rect.area() as f64)
}

impl Universe {
    /// Advances by this many generations, and returns the population at each multiple of `every` on the way. The engine
    /// counts as it steps, so a GPU neither waits nor downloads any cells.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// use gigalife::{Pattern, Simulation};
    ///
    /// let mut life = Simulation::builder().pattern(Pattern::builtin("r-pentomino")?).build()?;
    /// assert_eq!(life.populations(5, 1)?, [6, 7, 9, 8, 9]);
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub async fn populations(&mut self, generations: u64, every: u64) -> Result<Vec<u128>> {
        self.populations_while(generations, every, |_| true).await
    }

    /// Collects [`populations`](Self::populations), but stops early when `keep_going` returns false.
    pub async fn populations_while(
        &mut self,
        generations: u64,
        every: u64,
        mut keep_going: impl FnMut(u64) -> bool,
    ) -> Result<Vec<u128>> {
        self.series(generations, every, Detail::default(), &mut keep_going, |count| count.population).await
    }

    /// Advances by this many generations, and returns a [`Measurement`] at each multiple of `every` on the way. Births
    /// and deaths cover a single generation, whatever `every` is.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// let mut blinker = gigalife::Simulation::builder().torus(10, 10).cells([(-1, 0), (0, 0), (1, 0)]).build()?;
    /// let last = blinker.measure(100, 10)?[9];
    /// assert_eq!((last.generation, last.births, last.deaths, last.density), (100, 2, 2, 0.03));
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub async fn measure(&mut self, generations: u64, every: u64) -> Result<Vec<Measurement>> {
        self.measure_while(generations, every, |_| true).await
    }

    /// Collects measurements like [`measure`](Self::measure), but stops early when `keep_going` returns false.
    pub async fn measure_while(
        &mut self,
        generations: u64,
        every: u64,
        mut keep_going: impl FnMut(u64) -> bool,
    ) -> Result<Vec<Measurement>> {
        let (topology, detail) = (self.topology(), Detail { changes: true, bounds: true, ..Detail::default() });
        self.series(generations, every, detail, &mut keep_going, |count| {
            let Count { generation, population, births, deaths, bounds, .. } = count;
            Measurement { generation, population, births, deaths, density: density(&count, topology), bounds }
        })
        .await
    }

    async fn series<T>(
        &mut self,
        generations: u64,
        every: u64,
        detail: Detail,
        keep_going: &mut dyn FnMut(u64) -> bool,
        entry: impl Fn(Count) -> T,
    ) -> Result<Vec<T>> {
        if every == 0 {
            return Err(Error::invalid("the generations between two counts must be at least 1"));
        }
        let length = self.generation_after(generations)? / every - self.generation() / every;
        // The memory for the results is checked only for a long series, since the query takes longer than a short one
        // does.
        if length > 1 << 16 {
            memory::require(u128::from(length) * size_of::<T>() as u128, format!("a series of {length} counts"))?;
        }
        let mut series = Vec::new();
        self.advance_counting(generations, Some(every), detail, keep_going, &mut |count| {
            series.push(entry(count));
            Ok(())
        })
        .await?;
        Ok(series)
    }
}
