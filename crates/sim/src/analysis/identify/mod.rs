//! Identifies a pattern: what repeats, how it moves, and from which generation.
//!
//! A copy is stepped one generation at a time (`identifier`). Its populations only suggest periods to try. Every answer
//! comes from comparing cells: those of the whole pattern (`baseline`), of parts that never meet again (`ash`), or of
//! the source of a steady growth (`growth`).

mod acceleration;
mod ash;
mod baseline;
mod growth;
mod identifier;
mod identity;
mod object;
mod parts;
mod positions;
mod scratch;
mod shape;
mod source;

use gigalife_core::{
    Error, Rect, Result,
    cells::{Blocking, OddCells, Tiles},
    memory,
    numbers::grouped,
};
use gigalife_cpu::Engine;
pub use identity::{Identity, PatternKind};
use scratch::ScratchSimulations;

use super::WALL;
use crate::{Pattern, Simulation, universe::timeline::Stop};

/// The largest population that can be identified, since the cells are listed and sorted at 24 bytes each.
const MOST_CELLS: u128 = 1 << 24;

impl Pattern {
    /// Identifies the pattern under its own rule and on its own grid, as [`Simulation::identify`] does.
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

    /// Identifies the pattern, and lets `keep_going` stop the work, as [`Simulation::identify_while`] does.
    pub fn identify_while(&self, cap: u64, keep_going: impl FnMut(u64) -> bool) -> Result<Option<Identity>> {
        self.on_sparse()?.identify_while(cap, keep_going)
    }

    fn on_sparse(&self) -> Result<Simulation> {
        require_few(self.cells.population())?;
        Simulation::builder().pattern(self.clone()).engine(Engine::Sparse).build()
    }
}

impl Simulation {
    /// Identifies the universe's cells as one pattern, by running a copy on the CPU. Fails for more than 2²⁴ live
    /// cells, and when the copies outgrow the [memory limit](crate::Builder::memory_limit).
    ///
    /// The answer is [`PatternKind::Unknown`] if nothing is recognised within `cap` generations (at most 2²⁴), or once
    /// the population passes four times the greatest of its first value, `cap` and 65,536. Confirming a candidate may
    /// run further than `cap`.
    pub fn identify(&self, cap: u64) -> Result<Identity> {
        let identity = self.identify_while(cap, |_| true)?;
        Ok(identity.expect("only `keep_going` stops it"))
    }

    /// Identifies as [`identify`](Self::identify) does, and often calls `keep_going` with the generation reached.
    /// Returns `None` if `keep_going` returns false.
    pub fn identify_while(&self, cap: u64, keep_going: impl FnMut(u64) -> bool) -> Result<Option<Identity>> {
        self.identify_within(cap, None, keep_going)
    }

    /// Identifies as [`identify_while`](Self::identify_while) does, and also returns `None` after `work`, counted in passes
    /// over one live cell. Unlike a deadline, that limit gives the same result on every machine.
    #[doc(hidden)]
    pub fn identify_within(
        &self,
        cap: u64,
        work: Option<u128>,
        mut keep_going: impl FnMut(u64) -> bool,
    ) -> Result<Option<Identity>> {
        require_few(self.count_with_marks()?)?;
        let mut scratch = ScratchSimulations {
            rule: self.rule(),
            topology: self.topology(),
            options: self.settings().tiled,
            reached: self.generation(),
            work_left: work,
            keep_going: &mut keep_going,
        };
        let mut cells = scratch.cells_of(self)?;
        // LifeHistory's marks are dropped, since their trail would make every spaceship look like a puffer.
        if let Some(plain) = self.rule().without_marks().filter(|_| cells.live_states().all(|(_, state)| state != WALL))
        {
            scratch.rule = plain;
            cells = Tiles::copy_of(&Blocking(OddCells(&cells)), Rect::PLANE)?;
        }
        match identifier::run(&mut scratch, &cells, cap) {
            Ok(identity) => {
                // A pattern that is stable from the start may have become so earlier, unless it starts at generation 0.
                let is_known = |&first: &u64| first > self.generation() || first == 0;
                Ok(Some(Identity { stable_from: identity.stable_from.filter(is_known), ..identity }))
            }
            Err(Stop::Cancelled) => Ok(None),
            // Each copy knows only its own share of the memory limit, so the error is restated with the whole limit.
            Err(Stop::Failed(error)) if error.is_outgrown => Err(memory::outgrown(scratch.memory_limit())),
            Err(Stop::Failed(error)) => Err(error),
        }
    }
}

pub fn require_few(population: u128) -> Result<()> {
    if population <= MOST_CELLS {
        return Ok(());
    }
    Err(Error::limit(format!(
        "there are {} live cells, and at most {} can be identified as one pattern; a census counts the objects",
        grouped(population),
        grouped(MOST_CELLS)
    )))
}
