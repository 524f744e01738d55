//! Avoids counting the population in every generation of a pattern that grows ever faster, such as a breeder.
//!
//! Such a pattern has no period, and counting each generation costs several times as much as stepping it. So a copy
//! jumps ahead. If the growth speeds up all the way to the generation limit, the pattern is given up as unknown. If
//! not, the counting goes on from where it was, so no generation is skipped.

use super::scratch::ScratchSimulations;
use crate::{Simulation, universe::timeline::Stop};

/// A pattern below this population is not tested for ever faster growth. It is quick to step anyway, and its changes of
/// population are mostly chance.
const LEAST_POPULATION: u64 = 1 << 12;

/// Growth is measured over intervals whose ends are at times t, 1.25 t, 1.25² t and so on. It counts as speeding up if
/// its rate rises by this factor from one interval to the next. The rate of a quadratic growth rises by 1.25, so this
/// factor leaves room for fluctuations.
const SPEEDING_UP: f64 = 1.0 + 1.0 / 16.0;

/// A number of generations since identification began, and the population at that time.
type Sample = (u64, u128);

pub enum Forecast {
    /// The growth speeds up all the way to the limit on generations or on population, so the pattern cannot be
    /// identified.
    AlwaysAccelerates,
    /// The pattern may yet be identified, so its population must be counted in every generation. The test for ever
    /// faster growth is not worth repeating until this many generations have been run.
    CountUntil(u64),
}

/// Runs a second copy of the pattern ahead, to see whether its growth keeps speeding up. `populations` has an entry for
/// each generation up to that of `copy`. Identification ends after `cap` generations, or when the population passes
/// `most_cells`.
pub fn look_ahead(
    scratch: &mut ScratchSimulations,
    copy: &Simulation,
    populations: &[u64],
    cap: u64,
    most_cells: u64,
) -> Result<Forecast, Stop> {
    let elapsed = populations.len() as u64 - 1;
    let mut samples: Vec<Sample> =
        interval_ends(elapsed).take(4).map(|at| (at, populations[at as usize].into())).collect();
    samples.reverse();
    if populations[elapsed as usize] < LEAST_POPULATION
        || !samples.windows(3).all(|three| three.first_chunk().is_some_and(speeds_up))
    {
        return Ok(Forecast::CountUntil(elapsed));
    }
    let (present, start) = (copy.generation(), copy.generation() - elapsed);
    let mut ahead = scratch.start_fast(&scratch.cells_of(copy)?, present)?;
    // The first stop is at least a fifth further on, since over a shorter interval the rate of growth would be mostly
    // noise.
    let stops: Vec<u64> = interval_ends(cap).take_while(|&at| at > elapsed + elapsed / 5).collect();
    for &stop in stops.iter().rev() {
        scratch.advance_to(&mut ahead, start + stop)?;
        scratch.reached = ahead.generation();
        let population = ahead.count_with_marks()?;
        samples.push((stop, population));
        if !samples.last_chunk().is_some_and(speeds_up) {
            scratch.reached = present;
            return Ok(Forecast::CountUntil(stop));
        }
        if stop == cap || population > most_cells.into() {
            return Ok(Forecast::AlwaysAccelerates);
        }
    }
    Ok(Forecast::CountUntil(cap))
}

/// Returns `end`, then four fifths of `end`, then four fifths of that, and so on down to 0.
fn interval_ends(end: u64) -> impl Iterator<Item = u64> {
    std::iter::successors(Some(end), |&at| (at > 0).then(|| at * 4 / 5))
}

fn speeds_up(&[first, second, third]: &[Sample; 3]) -> bool {
    let rate = |from: Sample, to: Sample| (to.1 as f64 - from.1 as f64) / (to.0 - from.0) as f64;
    rate(first, second) > 0.0 && rate(second, third) > SPEEDING_UP * rate(first, second)
}
