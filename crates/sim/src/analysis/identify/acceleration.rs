//! Saves counting every generation of a pattern that grows ever faster, such as a breeder.
//!
//! Nothing of that kind has a period, and counting costs several times what stepping does. So a copy leaps ahead on
//! the fastest engine. If the growth speeds up all the way to the end of the search, the search is over. If not,
//! the counting goes on from where it was, and nothing has been passed over.

use gigalife_cpu::Engine;

use super::workshop::Workshop;
use crate::{Simulation, simulation::timeline::Stop};

/// A smaller pattern is quick to count, and its growth is mostly chance.
const LEAST_POPULATION: u64 = 1 << 12;

/// From one stretch to the next, which ends a quarter later, a quadratic growth gets a quarter faster. This leaves
/// room for its ups and downs.
const SPEEDING_UP: f64 = 1.0 + 1.0 / 16.0;

/// The generations since the start of the search, and the population then.
type Sample = (u64, u128);

pub enum Outlook {
    /// The growth speeds up until the search has to end, which is where it has now reached.
    Hopeless,
    /// There is no point in looking ahead again before this many generations.
    CountUntil(u64),
}

/// `populations` are those of each generation up to the present one of `copy`. The search ends after `cap`
/// generations, or with more than `most_cells`.
pub fn look_ahead(
    workshop: &mut Workshop,
    copy: &Simulation,
    populations: &[u64],
    cap: u64,
    most_cells: u64,
) -> Result<Outlook, Stop> {
    let elapsed = populations.len() as u64 - 1;
    let mut samples: Vec<Sample> =
        stretches_to(elapsed).take(4).map(|at| (at, populations[at as usize].into())).collect();
    samples.reverse();
    if populations[elapsed as usize] < LEAST_POPULATION
        || !samples.windows(3).all(|three| three.first_chunk().is_some_and(speeds_up))
    {
        return Ok(Outlook::CountUntil(elapsed));
    }
    let (present, start) = (copy.generation(), copy.generation() - elapsed);
    let mut scout = workshop.start_on(Engine::Auto, workshop.topology, &workshop.cells_of(copy)?, present)?;
    // A short first stretch would show only the ups and downs.
    let stops: Vec<u64> = stretches_to(cap).take_while(|&at| at > elapsed + elapsed / 5).collect();
    for &stop in stops.iter().rev() {
        workshop.advance_to(&mut scout, start + stop)?;
        workshop.reached = scout.generation();
        let population = scout.count_with_marks()?;
        samples.push((stop, population));
        if !samples.last_chunk().is_some_and(speeds_up) {
            workshop.reached = present;
            return Ok(Outlook::CountUntil(stop));
        }
        if stop == cap || population > most_cells.into() {
            return Ok(Outlook::Hopeless);
        }
    }
    Ok(Outlook::CountUntil(cap))
}

/// The ends of stretches that each end a quarter later than the one before, the last first.
fn stretches_to(end: u64) -> impl Iterator<Item = u64> {
    std::iter::successors(Some(end), |&at| (at > 0).then(|| at * 4 / 5))
}

fn speeds_up(&[first, second, third]: &[Sample; 3]) -> bool {
    let rate = |from: Sample, to: Sample| (to.1 as f64 - from.1 as f64) / (to.0 - from.0) as f64;
    rate(first, second) > 0.0 && rate(second, third) > SPEEDING_UP * rate(first, second)
}
