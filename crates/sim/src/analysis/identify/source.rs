//! Tells a growth's source from its leftovers, and so finds the source's least period. Leftovers are what does not
//! come back in the source's place after a period, such as a gun's gliders or a puffer's ash.
//!
//! A period is tried by running the leftovers and the rest apart. It is right only if the leftovers do not grow,
//! and the two still add up to the whole pattern. The period of a gun's inner engine fails, since whatever thins the
//! stream is then among the leftovers, and the rest fires too much without it. Seen from the far end of a stream the
//! gun itself is a leftover, and grows, which tells a gun from a puffer.
//!
//! A wick cannot be divided so, since its far end is joined to the source. Its period is one after which everything
//! near the source is as it was, once that end is far behind.

use gigalife_core::{
    Point, Rect, Result,
    cells::{Cells, Tiles},
};

use super::{growth::Growth, parts::parts, places::Places, workshop::Workshop};
use crate::{Simulation, simulation::timeline::Stop};

/// A source may have cells this far from those of any one phase.
const MARGIN: i64 = 32;

/// So far in so many generations.
#[derive(Clone, Copy)]
pub struct Motion {
    pub period: u64,
    pub by: Point,
}

impl Motion {
    /// The same speed over a period that goes into this one, if that comes to a whole number of cells.
    fn over(self, period: u64) -> Option<Self> {
        let (Point { x, y }, times) = (self.by, (self.period / period) as i64);
        (x % times == 0 && y % times == 0).then(|| Self { period, by: Point::new(x / times, y / times) })
    }
}

/// A guess at which of the cells are the source with its regular output.
pub struct Division {
    pub source: Tiles,
    leftovers: Tiles,
    pub motion: Motion,
}

/// The whole pattern, and each side of a division alone.
struct SeparateRuns {
    whole: Simulation,
    source: Simulation,
    leftovers: Simulation,
}

impl SeparateRuns {
    /// Advances them, and says whether the whole holds the leftovers, and as many cells besides as the source has.
    fn add_up_at(&mut self, workshop: &mut Workshop, generation: u64) -> Result<bool, Stop> {
        let Self { whole, source, leftovers } = self;
        [&mut *whole, &mut *source, &mut *leftovers]
            .into_iter()
            .try_for_each(|copy| workshop.advance_to(copy, generation))?;
        Ok(whole.count_with_marks()? == source.count_with_marks()? + leftovers.count_with_marks()?
            && holds(whole, &workshop.cells_of(leftovers)?, Point::default())?)
    }
}

impl Growth<'_> {
    /// Whether these cells alone keep their number, and come to be where the whole pattern has cells `later`.
    pub(super) fn runs_by_itself(
        &self,
        workshop: &mut Workshop,
        leftovers: &Tiles,
        later: &Simulation,
    ) -> Result<bool, Stop> {
        let mut alone = workshop.start(leftovers, self.generation)?;
        workshop.advance_to(&mut alone, later.generation())?;
        Ok(alone.count_with_marks()? == leftovers.count().into()
            && holds(later, &workshop.cells_of(&alone)?, Point::default())?)
    }

    /// Tries each period that goes into the `common` one of the source and the leftovers. `later` is the whole
    /// pattern after that.
    pub(super) fn least_period(
        &self,
        workshop: &mut Workshop,
        places: &Places,
        common: Motion,
        later: &Simulation,
    ) -> Result<Option<Division>, Stop> {
        // These keep pace with the source and never touch it. They are leftovers whole, since some of their clusters
        // may be found again by chance, as the blocks of a queen bee shuttle are.
        let bystanders: Tiles = parts(workshop, self.cells, self.generation, common.period)?
            .filter(|part| part.displacement == Some(common.by))
            .flat_map(|part| part.cells)
            .collect();
        let mut copy = workshop.start(self.cells, self.generation)?;
        let mut far_ahead = self.start_fast(workshop, self.cells)?;
        for motion in workshop.periods_within(common.period).into_iter().filter_map(|period| common.over(period)) {
            workshop.advance_to(&mut copy, self.generation + motion.period)?;
            let unmatched = places.unmatched(&Places::of(&workshop.cells_of(&copy)?, workshop)?, motion.by);
            let leftovers: Tiles = unmatched.live_states().chain(bystanders.live_states()).collect();
            let source = self.cells.live_states().filter(|&(cell, _)| leftovers.state(cell) == 0).collect();
            let division = Division { source, leftovers, motion };
            if !self.runs_by_itself(workshop, &division.leftovers, later)? {
                continue;
            }
            if self.stays_divided(workshop, &division, common)? {
                return Ok(Some(division));
            }
            if self.repeats_far_ahead(workshop, &mut far_ahead, motion, common)? {
                return Ok(Some(Division { source: self.cells.clone(), leftovers: Tiles::default(), motion }));
            }
        }
        Ok(None)
    }

    /// Whether, up to the horizon, the leftovers keep their number, the whole pattern is they and the source as each
    /// runs alone, and the source repeats. A stream may become far too long to read, so later on the source's cells
    /// are compared only in the places where it had any early on, as seen from the source.
    fn stays_divided(&self, workshop: &mut Workshop, division: &Division, common: Motion) -> Result<bool, Stop> {
        let [whole, source, leftovers] =
            [self.cells, &division.source, &division.leftovers].map(|cells| self.start_fast(workshop, cells));
        let (mut runs, mut places) =
            (SeparateRuns { whole: whole?, source: source?, leftovers: leftovers? }, Vec::new());
        let Motion { period, by } = division.motion;
        // At first every period is looked at, or a boat that a stream makes and deletes in turn could slip by.
        let last_early = 2 * common.period - period;
        for elapsed in
            (common.period..=last_early).step_by(period as usize).chain(self.checkpoints(common.period).skip(1))
        {
            if !runs.add_up_at(workshop, self.generation + elapsed)? {
                return Ok(false);
            }
            if elapsed.is_multiple_of(common.period)
                && runs.leftovers.count_with_marks()? != division.leftovers.count().into()
            {
                return Ok(false);
            }
            if elapsed <= last_early {
                places = workshop.cells_of(&runs.source)?.occupied();
            }
            let further = (elapsed.saturating_sub(last_early) / period) as i64;
            let source = cells_in(&runs.source, &places, Point::new(by.x * further, by.y * further))?;
            if !holds(&runs.whole, &source, Point::default())? {
                return Ok(false);
            }
            workshop.advance(&mut runs.whole, period)?;
            if !holds(&runs.whole, &source, by)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether, past the horizon, the places around the present cells hold just the same a period apart, as seen
    /// from the source. `whole` is the pattern in this or any later generation.
    fn repeats_far_ahead(
        &self,
        workshop: &mut Workshop,
        whole: &mut Simulation,
        motion: Motion,
        common: Motion,
    ) -> Result<bool, Stop> {
        let periods = self.horizon().max(whole.generation() - self.generation).div_ceil(common.period);
        workshop.advance_to(whole, self.generation + periods * common.period)?;
        let places: Vec<Rect> = self.cells.occupied().iter().map(|place| place.grown(MARGIN)).collect();
        let by = Point::new(common.by.x * periods as i64, common.by.y * periods as i64);
        let before = cells_in(whole, &places, by)?;
        workshop.advance(whole, motion.period)?;
        let after = cells_in(whole, &places, by.moved(motion.by.x, motion.by.y))?;
        Ok(before.count() > 0 && before.count() == after.count() && holds(whole, &before, motion.by)?)
    }
}

/// The cells of a simulation that lie in these rectangles, once those are moved.
fn cells_in(simulation: &Simulation, rects: &[Rect], by: Point) -> Result<Tiles> {
    let mut cells = Tiles::default();
    for rect in rects {
        cells.or_bitmap(&simulation.read(rect.moved(by.x, by.y))?);
    }
    Ok(cells)
}

/// Whether a simulation has each of these cells, so far on, in its state.
fn holds(simulation: &Simulation, cells: &Tiles, by: Point) -> Result<bool> {
    let found = cells_in(simulation, &cells.occupied(), by)?;
    Ok(cells.live_states().all(|(cell, state)| found.state(cell.moved(by.x, by.y)) == state))
}
