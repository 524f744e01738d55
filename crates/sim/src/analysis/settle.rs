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

/// Returns true once the ash has settled, or false for a steady growth. Reaching `cap` first counts as being cancelled.
pub async fn settle(universe: &mut Universe, cap: u64, keep_going: KeepGoing<'_>) -> Result<bool, Stop> {
    let end = universe.generation().saturating_add(cap);
    let mut population_after = async |universe: &mut Universe, generations: u64| {
        let allowed = generations.min(end - universe.generation());
        let has_arrived = universe.advance_while(allowed, &mut *keep_going).await? && allowed == generations;
        if has_arrived { Ok(universe.population().await?) } else { Err(Stop::Cancelled) }
    };
    let (mut now, mut populations, mut fingerprints) = (universe.population().await?, Vec::new(), FxHashSet::default());
    loop {
        let too_large = |_| Error::limit(format!("the population {now} does not fit 64 bits"));
        let population = u64::try_from(now).map_err(too_large)?;
        // The cells are hashed only if the population has occurred before. A hash costs more than a count, and the
        // cells cannot repeat unless the population does.
        let may_repeat = populations.is_empty() || populations.contains(&population);
        if population == 0 || may_repeat && !fingerprints.insert(universe.fingerprint().await?) {
            return Ok(true);
        }
        if populations.len() == 2 * HISTORY {
            populations.drain(..HISTORY);
            fingerprints.clear();
        }
        populations.push(population);
        if let Some(trend) = PopulationPeriod::of(&populations) {
            let wait = crossing_time(universe).await?.saturating_sub(trend.length as u64 * SPACING);
            let follow = async |generations| population_after(universe, generations).await;
            if trend.first_break(now, wait, SPACING, follow).await?.is_none() {
                return Ok(trend.rise == 0);
            }
            populations.clear();
        }
        now = population_after(universe, SPACING).await?;
    }
}

/// Returns how long the population must stay periodic, so that a spaceship on its way has time to hit something.
async fn crossing_time(universe: &Universe) -> Result<u64> {
    let topology = universe.topology();
    let Some(bounds) = universe.rough_bounds().await? else { return Ok(0) };
    let span = topology.extent_beside(bounds);
    let lap = topology.grid().map_or(0, glider_lap);
    Ok(span.width().max(span.height()).saturating_mul(GENERATIONS_PER_CELL).max(lap.min(LONGEST_LAP)))
}
