//! Finds the source of a steady growth, and its period and displacement.
//!
//! Seen from the source, a period later everything is as it was, with more at the far end. The exceptions are the
//! leftovers: what the start has left behind, and what lies beside the source with a period of its own. The
//! population suggests a period that they all share, and `source` looks for the source's own among its parts.

use gigalife_core::{
    Point, Result, Topology,
    cells::{Cells, Tiles},
};
use gigalife_cpu::Engine;

use super::{
    GROWTH_GENERATIONS, Identity, PatternKind, linear_growth_code, name_of,
    places::Places,
    source::{Division, Motion},
    workshop::Workshop,
};
use crate::{Simulation, analysis::rhythm::Rhythm, simulation::timeline::Stop};

/// A source that comes back flipped or turned has one of these times the period of its population.
const MULTIPLES: [u64; 5] = [1, 2, 3, 4, 6];

/// Growth must keep up for this many generations for each cell of the pattern's longer side. In that time anything
/// that closes in at c/16 has arrived, such as a stream on a distant block.
const GENERATIONS_A_CELL: u64 = 16;

pub struct Growth<'a> {
    pub cells: &'a Tiles,
    pub generation: u64,
    pub rhythm: Rhythm,
}

pub enum Verdict {
    Steady(Identity),
    /// No source was found, and none is worth looking for before this generation.
    NotBefore(u64),
}

impl Growth<'_> {
    /// `cap` limits how far a growth is followed under a rule that HashLife cannot run.
    pub fn judge(&self, workshop: &mut Workshop, cap: u64) -> Result<Verdict, Stop> {
        // The plane itself ends not much further on.
        if self.horizon() > if workshop.rule.range() > 1 { cap } else { 1 << 60 } {
            return Ok(Verdict::NotBefore(u64::MAX));
        }
        let (places, mut has_kept_course) = (Places::of(self.cells, workshop)?, false);
        let mut copy = workshop.start(self.cells, self.generation)?;
        for period in MULTIPLES.map(|multiple| multiple * self.rhythm.period as u64) {
            if !workshop.can_be_period(period) {
                continue;
            }
            workshop.advance_to(&mut copy, self.generation + period)?;
            let later = Places::of(&workshop.cells_of(&copy)?, workshop)?;
            for by in places.likely_moves(&later) {
                if !self.runs_by_itself(workshop, &places.unmatched(&later, by), &copy)? {
                    continue;
                }
                if !has_kept_course && let Some(generation) = self.falters_by(workshop)? {
                    return Ok(Verdict::NotBefore(generation));
                }
                has_kept_course = true;
                if let Some(division) = self.least_period(workshop, &places, Motion { period, by }, &copy)? {
                    return self.describe(workshop, &division).map(Verdict::Steady);
                }
            }
        }
        Ok(Verdict::NotBefore(0))
    }

    /// How many generations the growth is followed for.
    pub(super) fn horizon(&self) -> u64 {
        let side = self.cells.bounds().map_or(0, |bounds| bounds.width().max(bounds.height()));
        side.saturating_mul(GENERATIONS_A_CELL).max(4 * self.rhythm.period as u64)
    }

    /// The multiples of a period at which the growth is checked. They double up to the horizon.
    pub(super) fn checkpoints(&self, period: u64) -> impl Iterator<Item = u64> {
        let last = self.horizon().div_ceil(period);
        let periods = std::iter::successors(Some(1), move |&periods| (periods < last).then(|| last.min(2 * periods)));
        periods.map(move |periods| periods * period)
    }

    pub(super) fn start_fast(&self, workshop: &Workshop, cells: &Tiles) -> Result<Simulation> {
        workshop.start_on(Engine::Auto, Topology::UNBOUNDED, cells, self.generation)
    }

    /// The generation by which the population has left its course, if it does so.
    fn falters_by(&self, workshop: &mut Workshop) -> Result<Option<u64>, Stop> {
        let (mut copy, period) = (self.start_fast(workshop, self.cells)?, self.rhythm.period as u64);
        let first = u128::from(self.cells.count());
        for elapsed in self.checkpoints(period) {
            let on_course = copy.generation();
            workshop.advance_to(&mut copy, self.generation + elapsed)?;
            if copy.count_with_marks()? != first + u128::from(elapsed / period) * u128::from(self.rhythm.rise) {
                // The search may find a new course soon after the last look at which it kept to this one.
                return Ok(Some(on_course.midpoint(copy.generation())));
            }
        }
        Ok(None)
    }

    fn describe(&self, workshop: &mut Workshop, division: &Division) -> Result<Identity, Stop> {
        let Motion { period, by } = division.motion;
        let kind = if by == Point::default() { PatternKind::Gun } else { PatternKind::Puffer };
        let apgcode = if workshop.rule.states() == 2 { self.apgcode(workshop, division)? } else { None };
        let name = apgcode.as_deref().and_then(|code| name_of(code, workshop.rule));
        Ok(Identity { apgcode, name, travels: true, ..Identity::repeating(kind, period, Some(by), workshop.rule) })
    }

    /// The code comes from the populations of the source alone.
    fn apgcode(&self, workshop: &mut Workshop, division: &Division) -> Result<Option<String>, Stop> {
        let mut alone = workshop.start(&division.source, self.generation)?;
        let Rhythm { period, rise, .. } = self.rhythm;
        let mut populations = Vec::new();
        for _ in 0..period.min(GROWTH_GENERATIONS) {
            populations.push(Cells::population(&alone)?);
            workshop.advance(&mut alone, 1)?;
        }
        let foretold = (0..GROWTH_GENERATIONS).map(|at| populations[at % period] + (at / period) as u64 * rise);
        Ok(linear_growth_code(&foretold.collect::<Vec<_>>()))
    }
}
