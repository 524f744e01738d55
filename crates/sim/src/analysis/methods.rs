//! Offers the analyses as methods of [`Universe`] and [`Pattern`].

use gigalife_core::Result;
use gigalife_cpu::Engine;

use super::{
    cycles::{self, Cycle},
    identify::{self, Identity, require_few},
    objects::{self, ObjectCensus},
    settle, unless_cancelled,
    verify::{self, Verification},
};
use crate::{Pattern, Simulation, Universe};

impl Universe {
    /// Advances by this many generations beside the simple reference engine, and compares the cells.
    ///
    /// Past 2²⁵ cells, or 2¹⁸ live ones on the unbounded plane, it checks only sample rectangles, each run with its
    /// light cone. They lie at the corners, wherever the engine's storage is divided, and at random places. Under a
    /// long-range rule those limits are divided by the range. After a difference the universe's cells mean nothing.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// let mut life = gigalife::Simulation::builder().torus(100, 80).soup(0.5, 1).build()?;
    /// let verification = life.verify(50)?;
    /// assert!(verification.is_complete() && verification.difference().is_none());
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub async fn verify(&mut self, generations: u64) -> Result<Verification> {
        self.verify_while(generations, |_| true).await
    }

    /// Verifies as [`verify`](Self::verify) does, and often calls `keep_going` with the generation that the reference
    /// engine has reached. If `keep_going` returns false, the result covers only the comparisons that were finished.
    pub async fn verify_while(
        &mut self,
        generations: u64,
        mut keep_going: impl FnMut(u64) -> bool,
    ) -> Result<Verification> {
        verify::verify(self, generations, verify::WHOLE_GRID, &mut keep_going).await
    }

    /// Advances to the end of the whole universe's first cycle, which a glider on the plane never reaches. Returns
    /// `None` after `cap` generations, or when `keep_going` returns false, as in
    /// [`advance_while`](Self::advance_while). A universe that is already in its cycle advances by one period.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// use gigalife::{Pattern, Simulation};
    ///
    /// let mut glider = Simulation::builder().pattern(Pattern::builtin("glider")?).torus(10, 10).build()?;
    /// assert_eq!(glider.advance_until_stable(1000, |_| true)?.map(|cycle| cycle.period), Some(40));
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub async fn advance_until_stable(
        &mut self,
        cap: u64,
        mut keep_going: impl FnMut(u64) -> bool,
    ) -> Result<Option<Cycle>> {
        cycles::advance_until_stable(self, cap, &mut keep_going).await
    }

    /// Advances until the ash has settled, for at most `cap` generations, and returns whether it has. It also gives up
    /// on a steady growth, and when `keep_going` returns false, as in [`advance_while`](Self::advance_while).
    ///
    /// Ash has settled when the whole universe repeats. If spaceships are travelling, it has settled when the
    /// population has been periodic for as long as a c/8 spaceship takes to cross the pattern, or the grid.
    pub async fn settle(&mut self, cap: u64, mut keep_going: impl FnMut(u64) -> bool) -> Result<bool> {
        Ok(unless_cancelled(settle::settle(self, cap, &mut keep_going).await)? == Some(true))
    }

    /// Identifies the universe's cells as one pattern, by running a copy on the CPU. Fails for more than 2²⁴ live
    /// cells, and when the copies outgrow the [memory limit](crate::Builder::memory_limit).
    ///
    /// The answer is [`Unknown`](crate::PatternKind::Unknown) if nothing is recognised within `cap` generations (at
    /// most 2²⁴), or once the population passes four times the greatest of its first value, `cap` and 65,536.
    /// Confirming a candidate may run further than `cap`.
    pub async fn identify(&self, cap: u64) -> Result<Identity> {
        Ok(self.identify_while(cap, |_| true).await?.expect("only `keep_going` stops it"))
    }

    /// Identifies as [`identify`](Self::identify) does, and often calls `keep_going` with the generation reached.
    /// Returns `None` if `keep_going` returns false.
    pub async fn identify_while(&self, cap: u64, mut keep_going: impl FnMut(u64) -> bool) -> Result<Option<Identity>> {
        identify::identify(self, cap, None, &mut keep_going).await
    }

    /// Separates the cells into strict objects, as apgsearch does, and counts them on all cores. This does not advance
    /// the universe, so [`settle`](Self::settle) it first. Fails unless the rule has two states.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// use gigalife::{Pattern, Simulation};
    ///
    /// let mut life = Simulation::builder().pattern(Pattern::builtin("r-pentomino")?).build()?;
    /// assert!(life.settle(100_000, |_| true)?);
    /// let census = life.count_objects()?;
    /// assert_eq!((census.objects[0].name, census.objects[0].count), (Some("block"), 8));
    /// assert_eq!(census.unsettled.cells, 0);
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub async fn count_objects(&self) -> Result<ObjectCensus> {
        Ok(self.count_objects_while(|_| true).await?.expect("only `keep_going` stops it"))
    }

    /// Counts as [`count_objects`](Self::count_objects) does, and often calls `keep_going` with the fraction done, from
    /// 0 to 1. Returns `None` if `keep_going` returns false.
    pub async fn count_objects_while(&self, mut keep_going: impl FnMut(f64) -> bool) -> Result<Option<ObjectCensus>> {
        objects::count(self, objects::BLOCK_SIDE, &mut keep_going).await
    }
}

impl Pattern {
    /// Identifies the pattern under its own rule and on its own grid, as [`Universe::identify`] does.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// use gigalife::{Pattern, PatternKind};
    ///
    /// let glider = Pattern::builtin("glider")?.identify(100)?;
    /// assert_eq!((glider.kind, glider.period), (PatternKind::Spaceship, Some(4)));
    /// assert_eq!(glider.speed.as_deref(), Some("c/4 diagonal"));
    /// assert_eq!(glider.apgcode.as_deref(), Some("xq4_153"));
    /// assert_eq!(Pattern::builtin("r-pentomino")?.identify(2000)?.stable_from, Some(1103));
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub fn identify(&self, cap: u64) -> Result<Identity> {
        self.on_sparse()?.identify(cap)
    }

    /// Identifies the pattern, and lets `keep_going` stop the work, as [`Universe::identify_while`] does.
    pub fn identify_while(&self, cap: u64, keep_going: impl FnMut(u64) -> bool) -> Result<Option<Identity>> {
        self.on_sparse()?.identify_while(cap, keep_going)
    }

    fn on_sparse(&self) -> Result<Simulation> {
        require_few(self.cells.population())?;
        Simulation::builder().pattern(self.clone()).engine(Engine::Sparse).build()
    }
}
