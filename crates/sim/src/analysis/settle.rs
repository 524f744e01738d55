//! Runs a universe until its ash has settled, though spaceships may still be escaping.

use gigalife_core::{Error, Result};
use rustc_hash::FxHashSet;

use crate::{
    Universe,
    analysis::{ash::track::glider_lap, populations::PopulationPeriod},
    universe::timeline::{KeepGoing, Stop},
};

/// The generations between two population counts. It is a multiple of the number that each engine steps at once, so
/// counting does not slow the engine, and a multiple of the period of every common object.
const SPACING: u64 = 120;

/// At least this many of the latest population counts are kept, which is enough to show periods of up to half as many
/// counts.
const HISTORY: usize = 1024;

/// A spaceship as slow as c/8 crosses a universe in this many generations per cell of its side.
const GENERATIONS_PER_CELL: u64 = 8;

/// On a torus, ash counts as settled only after a glider has had time to return to its start. With unequal sides that
/// can take very long, so the wait is at most this many generations.
const LONGEST_LAP: u64 = 1 << 16;

pub async fn settle(universe: &mut Universe, cap: u64, keep_going: KeepGoing<'_>) -> Result<bool> {
    let end = universe.generation().saturating_add(cap);
    match (Settling { universe, end, keep_going }).run().await {
        Ok(has_settled) => Ok(has_settled),
        Err(Stop::Cancelled) => Ok(false),
        Err(Stop::Failed(error)) => Err(error),
    }
}

struct Settling<'a> {
    universe: &'a mut Universe,
    end: u64,
    keep_going: KeepGoing<'a>,
}

impl Settling<'_> {
    async fn run(&mut self) -> Result<bool, Stop> {
        let (mut populations, mut fingerprints) = (Vec::new(), FxHashSet::default());
        loop {
            let population = self.universe.population().await?;
            let too_large = |_| Error::limit(format!("the population {population} does not fit 64 bits"));
            let population = u64::try_from(population).map_err(too_large)?;
            // The cells are hashed only if the population has occurred before. A hash costs more than a count, and the
            // cells cannot repeat unless the population does.
            let may_repeat = populations.is_empty() || populations.contains(&population);
            if population == 0 || may_repeat && !fingerprints.insert(self.universe.fingerprint().await?) {
                return Ok(true);
            }
            if populations.len() == 2 * HISTORY {
                populations.drain(..HISTORY);
                fingerprints.clear();
            }
            populations.push(population);
            if let Some(trend) = PopulationPeriod::of(&populations) {
                if self.keeps_to(trend).await? {
                    return Ok(trend.rise == 0);
                }
                populations.clear();
            }
            self.advance(SPACING).await?;
        }
    }

    /// Advances for long enough that any spaceship on its way would have hit something, and returns whether the
    /// population followed `trend` all the while.
    async fn keeps_to(&mut self, trend: PopulationPeriod) -> Result<bool, Stop> {
        let wait = self.generations_to_wait().await?.saturating_sub(trend.length as u64 * SPACING);
        let (start, periods) = (self.universe.generation(), wait.div_ceil(trend.period as u64 * SPACING));
        for (elapsed, population) in trend.predictions(self.universe.population().await?, periods, SPACING) {
            self.advance(elapsed - (self.universe.generation() - start)).await?;
            if self.universe.population().await? != population {
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn generations_to_wait(&self) -> Result<u64> {
        let topology = self.universe.topology();
        let Some(bounds) = self.universe.rough_bounds().await? else { return Ok(0) };
        let span = topology.extent_beside(bounds);
        let lap = topology.grid().map_or(0, glider_lap);
        Ok(span.width().max(span.height()).saturating_mul(GENERATIONS_PER_CELL).max(lap.min(LONGEST_LAP)))
    }

    /// Advances the universe. Reaching the limit on generations first counts as being cancelled.
    async fn advance(&mut self, generations: u64) -> Result<(), Stop> {
        let allowed = generations.min(self.end - self.universe.generation());
        let has_arrived = self.universe.advance_while(allowed, &mut *self.keep_going).await? && allowed == generations;
        if has_arrived { Ok(()) } else { Err(Stop::Cancelled) }
    }
}
