//! Finds the source of a steady growth, and its period and displacement.
//!
//! Seen from the source, a period later everything is as it was, with more at the far end. The exceptions are the
//! leftovers of the start, which run on by themselves. Seen from the far end the source is an exception too, and it
//! does not run by itself without growing. That tells a gun from a puffer, and a source's period from its stream's.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{
    GROWTH_GENERATIONS, Identity, PatternKind,
    clusters::clusters,
    linear_growth_code, name_of,
    shape::{Cell, Shape},
    workshop::Workshop,
};
use crate::{
    Engine, Point, Topology, analysis::rhythm::Rhythm, cells::Tiles, numbers::common_divisor,
    simulation::timeline::Stop,
};

/// A source that comes back flipped or turned has one of these times the period of its population.
const MULTIPLES: [u64; 5] = [1, 2, 3, 4, 6];

/// Of the displacements that clusters suggest, this many are tried.
const MOST_GUESSES: usize = 8;

/// Growth must keep up for this many generations for each cell of the pattern's longer side. In that time anything
/// that closes in at c/16 has arrived, such as a stream on a distant block.
const GENERATIONS_A_CELL: u64 = 16;

/// For each shape of cluster, where it lies, row by row.
type Places = FxHashMap<Vec<Cell>, Vec<Point>>;

pub struct Growth<'a> {
    pub cells: &'a Tiles,
    pub generation: u64,
    pub rhythm: Rhythm,
    /// Of every generation up to this one.
    pub populations: &'a [u64],
}

/// The pattern after a whole number of the population's periods.
struct Later {
    generations: u64,
    cells: Tiles,
}

impl Growth<'_> {
    pub fn find_source(&self, workshop: &mut Workshop) -> Result<Option<Identity>, Stop> {
        let places = places_of(self.cells, workshop);
        let mut copy = workshop.start(self.cells, self.generation)?;
        for generations in MULTIPLES.map(|multiple| multiple * self.rhythm.period as u64) {
            let behind = generations - (copy.generation() - self.generation);
            workshop.advance(&mut copy, behind)?;
            if !workshop.can_be_period(generations) {
                continue;
            }
            let later = Later { generations, cells: copy.copy_cells()? };
            let later_places = places_of(&later.cells, workshop);
            for displacement in guesses(&places, &later_places) {
                if self.runs_by_itself(workshop, &unmatched(&places, &later_places, displacement), &later)? {
                    return self.describe(workshop, &places, displacement, &later).map(Some);
                }
            }
        }
        Ok(None)
    }

    /// Whether these cells alone keep their number, and come to be where the whole pattern has cells.
    fn runs_by_itself(&self, workshop: &mut Workshop, leftovers: &Tiles, later: &Later) -> Result<bool, Stop> {
        let mut alone = workshop.start(leftovers, self.generation)?;
        workshop.advance(&mut alone, later.generations)?;
        let cells = alone.copy_cells()?;
        Ok(cells.count() == leftovers.count() && cells.live_states().all(|(at, state)| later.cells.state(at) == state))
    }

    /// For a source that is `displacement` further on in `later`. Its own period may be a part of that time.
    fn describe(
        &self,
        workshop: &mut Workshop,
        places: &Places,
        displacement: Point,
        later: &Later,
    ) -> Result<Identity, Stop> {
        let mut copy = workshop.start(self.cells, self.generation)?;
        let (mut period, mut by) = (later.generations, displacement);
        let common = common_divisor(displacement.x.unsigned_abs(), displacement.y.unsigned_abs());
        for shorter in workshop.periods_within(later.generations) {
            let times = later.generations / shorter;
            if times == 1 || !common.is_multiple_of(times) {
                continue;
            }
            let behind = shorter - (copy.generation() - self.generation);
            workshop.advance(&mut copy, behind)?;
            let step = Point::new(displacement.x / times as i64, displacement.y / times as i64);
            let leftovers = unmatched(places, &places_of(&copy.copy_cells()?, workshop), step);
            if self.runs_by_itself(workshop, &leftovers, later)? {
                (period, by) = (shorter, step);
                break;
            }
        }
        let kind = if by == Point::default() { PatternKind::Gun } else { PatternKind::Puffer };
        let apgcode = if workshop.rule.states() == 2 { self.apgcode() } else { None };
        let name = apgcode.as_deref().and_then(|code| name_of(code, workshop.rule));
        Ok(Identity { apgcode, name, travels: true, ..Identity::repeating(kind, period, Some(by), workshop.rule) })
    }

    fn apgcode(&self) -> Option<String> {
        let Rhythm { period, rise, .. } = self.rhythm;
        let last = &self.populations[self.populations.len() - period..];
        let foretold = (0..GROWTH_GENERATIONS).map(|at| last[at % period] + (at / period) as u64 * rise);
        linear_growth_code(&foretold.collect::<Vec<_>>())
    }

    /// The generation by which the growth has left its course, if it does so. Without HashLife, so does one that
    /// cannot be followed far enough within `cap` generations.
    pub fn falters_by(&self, workshop: &mut Workshop, cap: u64) -> Result<Option<u64>, Stop> {
        let side = self.cells.bounds().map_or(0, |bounds| bounds.width().max(bounds.height()));
        let horizon = side.saturating_mul(GENERATIONS_A_CELL).max(4 * self.rhythm.period as u64);
        // The plane itself ends not much further on.
        if horizon > if workshop.rule.range() > 1 { cap } else { 1 << 60 } {
            return Ok(Some(u64::MAX));
        }
        let mut copy = workshop.start_on(Engine::Auto, Topology::UNBOUNDED, self.cells, self.generation)?;
        let (population, period) = (u128::from(self.cells.count()), self.rhythm.period as u64);
        let mut periods = 0;
        while periods * period < horizon {
            let more = periods.max(1).min(horizon.div_ceil(period) - periods);
            workshop.advance(&mut copy, more * period)?;
            periods += more;
            if copy.count_with_marks()? != population + u128::from(periods) * u128::from(self.rhythm.rise) {
                // It was still on course at the last look, and the search may find a new one soon after.
                return Ok(Some(copy.generation() - more * period / 2));
            }
        }
        Ok(None)
    }
}

fn places_of(cells: &Tiles, workshop: &Workshop) -> Places {
    let mut places = Places::default();
    for cluster in clusters(cells, workshop.rule.range()) {
        let shape = Shape::on_the_plane(cluster.into_iter());
        let origin = shape.origin();
        places.entry(shape.cells).or_default().push(origin);
    }
    places.values_mut().for_each(|places| places.sort_unstable());
    places
}

/// No move, and then those of the shapes that have not grown in number. Most cells vouch for the first of them.
fn guesses(earlier: &Places, later: &Places) -> Vec<Point> {
    let mut votes: FxHashMap<Point, usize> = [(Point::default(), usize::MAX)].into_iter().collect();
    for (shape, from) in earlier {
        let to = later.get(shape).filter(|to| to.len() == from.len());
        for (from, to) in from.iter().zip(to.into_iter().flatten()) {
            let cells = votes.entry(to.moved(-from.x, -from.y)).or_default();
            *cells = cells.saturating_add(shape.len());
        }
    }
    let mut votes: Vec<_> = votes.into_iter().collect();
    votes.sort_unstable_by_key(|&(by, cells)| (Reverse(cells), by));
    votes.into_iter().take(MOST_GUESSES).map(|(by, _)| by).collect()
}

/// The earlier clusters that are not found again so far on.
fn unmatched(earlier: &Places, later: &Places, by: Point) -> Tiles {
    let mut cells = Vec::new();
    for (shape, places) in earlier {
        let found = later.get(shape).map_or(&[][..], Vec::as_slice);
        for place in places.iter().filter(|place| found.binary_search(&place.moved(by.x, by.y)).is_err()) {
            cells.extend(shape.iter().map(|&(cell, state)| (cell.moved(place.x, place.y), state)));
        }
    }
    cells.into_iter().collect()
}
