//! Finds the least period of a gun or a puffer (the "source" of a growth), by telling it from the "leftovers": the
//! cells that are not found again, moved along with the source, one period later. They include a gun's gliders and a
//! puffer's ash.
//!
//! A period is tested by running the leftovers and the source apart. It is right only if the leftovers do not grow, and
//! the two still add up to the whole pattern. Take a gun with a filter that deletes every other glider: at the
//! unfiltered period the filter counts as leftovers, the gun fires too often without it, and the test fails. A gun also
//! fails when tested as a puffer that moves with the far end of its stream, since the gun itself then counts as
//! leftovers and grows.
//!
//! A wickstretcher cannot be divided in this way, since the wick's far end is joined to the source. Its period is the
//! one after which everything near the source recurs, once the far end is well behind.

use gigalife_core::{
    Point, Rect, Result,
    cells::{Cells, Tiles},
};

use super::{growth::Growth, parts::parts, positions::ClusterPositions, scratch::ScratchSimulations};
use crate::{Simulation, universe::timeline::Stop};

/// Over its period, a gun or a puffer is taken to stay within this many cells of the tiles that it occupies now.
const MARGIN: i64 = 32;

/// A displacement, and the number of generations that it takes.
#[derive(Clone, Copy)]
pub struct Motion {
    pub period: u64,
    pub by: Point,
}

impl Motion {
    /// Returns the same velocity over a divisor of this period, if that comes to a whole number of cells.
    fn over(self, period: u64) -> Option<Self> {
        let (Point { x, y }, times) = (self.by, (self.period / period) as i64);
        (x % times == 0 && y % times == 0).then(|| Self { period, by: Point::new(x / times, y / times) })
    }
}

/// A guess at how a growing pattern divides into a source (a gun or a puffer with its regular output) and leftovers
/// (every other cell).
pub struct SourceSplit {
    pub source: Tiles,
    leftovers: Tiles,
    pub motion: Motion,
}

/// Three simulations: the whole growing pattern, its gun or puffer alone, and the rest of its cells alone.
struct SeparateRuns {
    whole: Simulation,
    source: Simulation,
    leftovers: Simulation,
}

impl SeparateRuns {
    /// Advances the whole pattern, its gun or puffer, and its other cells (the leftovers) to `generation`. Returns
    /// whether the two parts still add up: the whole contains the leftovers, and has the sum of the two populations.
    fn add_up_at(&mut self, scratch: &mut ScratchSimulations, generation: u64) -> Result<bool, Stop> {
        let Self { whole, source, leftovers } = self;
        [&mut *whole, &mut *source, &mut *leftovers]
            .into_iter()
            .try_for_each(|copy| scratch.advance_to(copy, generation))?;
        Ok(whole.count_with_marks()? == source.count_with_marks()? + leftovers.count_with_marks()?
            && holds(whole, &scratch.cells_of(leftovers)?, Point::default())?)
    }
}

impl Growth<'_> {
    /// Whether `leftovers`, the cells thought not to belong to the gun or puffer, are independent of it. Run alone up
    /// to the generation of `later`, the whole pattern, they must keep their population and all be part of `later`.
    pub(super) fn runs_by_itself(
        &self,
        scratch: &mut ScratchSimulations,
        leftovers: &Tiles,
        later: &Simulation,
    ) -> Result<bool, Stop> {
        let mut alone = scratch.start(leftovers, self.generation)?;
        scratch.advance_to(&mut alone, later.generation())?;
        Ok(alone.count_with_marks()? == leftovers.count().into()
            && holds(later, &scratch.cells_of(&alone)?, Point::default())?)
    }

    /// Finds the least period of the gun or puffer, by testing the divisors of `common`, the least first. `common` is a
    /// period, with its displacement, that everything in the pattern shares, and `later` is the whole pattern after it.
    pub(super) fn least_period(
        &self,
        scratch: &mut ScratchSimulations,
        places: &ClusterPositions,
        common: Motion,
        later: &Simulation,
    ) -> Result<Option<SourceSplit>, Stop> {
        // Bystanders are periodic objects that keep pace with the gun or puffer and never touch it. All of a
        // bystander's cells are left out of the gun or puffer, even those that recur in its period, as the blocks of a
        // queen bee shuttle would.
        let bystanders: Tiles = parts(scratch, self.cells, self.generation, common.period)?
            .into_iter()
            .filter(|&(_, displacement)| displacement == Some(common.by))
            .flat_map(|(part, _)| part.first)
            .collect();
        let mut copy = scratch.start(self.cells, self.generation)?;
        let mut far_ahead = scratch.start_fast(self.cells, self.generation)?;
        for motion in scratch.periods_within(common.period).into_iter().filter_map(|period| common.over(period)) {
            scratch.advance_to(&mut copy, self.generation + motion.period)?;
            let unmatched = places.unmatched(&ClusterPositions::of(&scratch.cells_of(&copy)?, scratch)?, motion.by);
            let leftovers: Tiles = unmatched.live_states().chain(bystanders.live_states()).collect();
            let source = self.cells.live_states().filter(|&(cell, _)| leftovers.state(cell) == 0).collect();
            let split = SourceSplit { source, leftovers, motion };
            if !self.runs_by_itself(scratch, &split.leftovers, later)? {
                continue;
            }
            if self.stays_split(scratch, &split, common)? {
                return Ok(Some(split));
            }
            if self.repeats_far_ahead(scratch, &mut far_ahead, motion, common)? {
                return Ok(Some(SourceSplit { source: self.cells.clone(), leftovers: Tiles::default(), motion }));
            }
        }
        Ok(None)
    }

    /// Checks a division of the pattern into a source (a gun or a puffer) and leftovers. For [`horizon`](Self::horizon)
    /// generations the leftovers must keep their population, the source must repeat, and the two must add up to the
    /// whole pattern. The source's output may become too long to read, so later checks compare only the area that the
    /// source covered early on, moved along with the source.
    fn stays_split(&self, scratch: &mut ScratchSimulations, split: &SourceSplit, common: Motion) -> Result<bool, Stop> {
        let [whole, source, leftovers] =
            [self.cells, &split.source, &split.leftovers].map(|cells| scratch.start_fast(cells, self.generation));
        let (mut runs, mut places) =
            (SeparateRuns { whole: whole?, source: source?, leftovers: leftovers? }, Vec::new());
        let Motion { period, by } = split.motion;
        // The first checks are made after every period of the gun or puffer. Sparser checks could miss a short-lived
        // object, such as a boat that a glider stream makes and then deletes.
        let last_early = 2 * common.period - period;
        for elapsed in
            (common.period..=last_early).step_by(period as usize).chain(self.checkpoints(common.period).skip(1))
        {
            if !runs.add_up_at(scratch, self.generation + elapsed)? {
                return Ok(false);
            }
            if elapsed.is_multiple_of(common.period)
                && runs.leftovers.count_with_marks()? != split.leftovers.count().into()
            {
                return Ok(false);
            }
            if elapsed <= last_early {
                places = scratch.cells_of(&runs.source)?.occupied();
            }
            let further = (elapsed.saturating_sub(last_early) / period) as i64;
            let source = cells_in(&runs.source, &places, Point::new(by.x * further, by.y * further))?;
            if !holds(&runs.whole, &source, Point::default())? {
                return Ok(false);
            }
            scratch.advance(&mut runs.whole, period)?;
            if !holds(&runs.whole, &source, by)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the area around the gun or puffer holds the same cells one period apart, once the pattern has run for at
    /// least [`horizon`](Self::horizon) generations. `whole` runs the whole pattern, and may already have been
    /// advanced.
    fn repeats_far_ahead(
        &self,
        scratch: &mut ScratchSimulations,
        whole: &mut Simulation,
        motion: Motion,
        common: Motion,
    ) -> Result<bool, Stop> {
        let periods = self.horizon().max(whole.generation() - self.generation).div_ceil(common.period);
        scratch.advance_to(whole, self.generation + periods * common.period)?;
        let places: Vec<Rect> = self.cells.occupied().iter().map(|place| place.grown(MARGIN)).collect();
        let by = Point::new(common.by.x * periods as i64, common.by.y * periods as i64);
        let before = cells_in(whole, &places, by)?;
        scratch.advance(whole, motion.period)?;
        let after = cells_in(whole, &places, by.moved(motion.by.x, motion.by.y))?;
        Ok(before.count() > 0 && before.count() == after.count() && holds(whole, &before, motion.by)?)
    }
}

/// Returns the simulation's cells that lie in any of `rects`, once those rectangles are moved by `by`.
fn cells_in(simulation: &Simulation, rects: &[Rect], by: Point) -> Result<Tiles> {
    let mut cells = Tiles::default();
    for rect in rects {
        cells.or_bitmap(&simulation.read(rect.moved(by.x, by.y))?);
    }
    Ok(cells)
}

/// Whether the simulation has each of `cells`, moved by `by`, in the same state.
fn holds(simulation: &Simulation, cells: &Tiles, by: Point) -> Result<bool> {
    let found = cells_in(simulation, &cells.occupied(), by)?;
    Ok(cells.live_states().all(|(cell, state)| found.state(cell.moved(by.x, by.y)) == state))
}
