//! Steps a pattern one generation at a time, and tests the periods that its populations suggest.

use gigalife_core::{
    Result, Topology,
    cells::{Cells, Tiles},
};

use super::{
    Identity, PatternKind,
    acceleration::{Outlook, look_ahead},
    ash::Ash,
    baseline::Baseline,
    growth::{Growth, Verdict},
};
use crate::{
    Simulation,
    analysis::{
        identify::scratch::Workshop,
        populations::{Rhythm, SHORTEST_RHYTHM},
    },
    simulation::timeline::Stop,
};

/// The most generations that are searched, since the population of every generation is kept in memory.
const LONGEST_SEARCH: u64 = 1 << 24;

/// The memory for one generation: its population and its entry in the period search, in lists that grow by doubling.
const GENERATION_BYTES: u64 = 24;

/// An exploding pattern gets slower with every generation, so it is given up, but never below four times this
/// population.
const LEAST_ROOM: u64 = 1 << 16;

/// An object that recurs flipped or rotated repeats exactly within this many periods of its population.
const TURNS: u64 = 12;

pub fn run(workshop: &mut Workshop, first: &Tiles, cap: u64) -> Result<Identity, Stop> {
    let (start, cap) = (workshop.reached, cap.min(LONGEST_SEARCH));
    let mut inquiry = Inquiry { first, cap, populations: vec![first.count()], growth_falters_by: 0 };
    let identity = inquiry.search(workshop)?;
    Ok(Identity { generations_run: workshop.reached - start, ..identity })
}

struct Inquiry<'a> {
    first: &'a Tiles,
    cap: u64,
    /// The population of each generation so far.
    populations: Vec<u64>,
    /// The pattern is not tested for steady growth again before this generation.
    growth_falters_by: u64,
}

impl Inquiry<'_> {
    fn search(&mut self, workshop: &mut Workshop) -> Result<Identity, Stop> {
        let mut copy = workshop.start(self.first, workshop.reached)?;
        let most_cells = 4 * self.populations[0].max(self.cap).max(LEAST_ROOM);
        // The pattern is compared with its first generation, and with the latest generation whose age is a power of
        // two.
        let mut baselines = vec![Baseline::new(workshop, &copy)?];
        let (mut elapsed, mut next_try, mut next_look_ahead) = (0, SHORTEST_RHYTHM as u64, 0);
        while self.populations.last() != Some(&0) {
            if elapsed == self.cap || self.populations.last() > Some(&most_cells) {
                return Ok(self.try_rhythm(workshop, &copy)?.unwrap_or_default());
            }
            if elapsed == next_try {
                next_try += next_try / 4;
                if let Some(identity) = self.try_rhythm(workshop, &copy)? {
                    return Ok(identity);
                }
                if elapsed >= next_look_ahead {
                    match look_ahead(workshop, &copy, &self.populations, self.cap, most_cells)? {
                        Outlook::Hopeless => return Ok(Identity::default()),
                        Outlook::CountUntil(until) => next_look_ahead = until,
                    }
                }
            }
            workshop.advance(&mut copy, 1)?;
            workshop.reached = copy.generation();
            elapsed += 1;
            let population = Cells::population(&copy)?;
            self.populations.push(population);

            for baseline in &baselines {
                let period = copy.generation() - baseline.generation;
                if baseline.census.population == population
                    && workshop.can_be_period(period)
                    && let Some(by) = baseline.move_to(workshop, &copy)?
                {
                    let ash =
                        Ash { generation: baseline.generation, period, parts: [(by, baseline.cells.clone())].into() };
                    return ash.identity(workshop, self.first, &self.populations);
                }
            }
            if elapsed.is_power_of_two() {
                workshop.require_list(elapsed, GENERATION_BYTES)?;
                baselines.truncate(1);
                baselines.push(Baseline::new(workshop, &copy)?);
            }
        }
        Ok(Identity { kind: PatternKind::Dies, stable_from: Some(copy.generation()), ..Identity::default() })
    }

    /// Tests for ash or steady growth if the population is periodic. Only on the plane can parts be proved never to
    /// meet.
    fn try_rhythm(&mut self, workshop: &mut Workshop, copy: &Simulation) -> Result<Option<Identity>, Stop> {
        let Some(rhythm) = Rhythm::of(&self.populations).filter(|_| workshop.topology == Topology::UNBOUNDED) else {
            return Ok(None);
        };
        let (cells, generation) = (workshop.cells_of(copy)?, copy.generation());
        if rhythm.rise == 0 {
            let ash = Ash::separate(workshop, &cells, generation, TURNS * rhythm.period as u64)?;
            return ash.map(|ash| ash.identity(workshop, self.first, &self.populations)).transpose();
        }
        if generation < self.growth_falters_by {
            return Ok(None);
        }
        match (Growth { cells: &cells, generation, rhythm }).judge(workshop, self.cap)? {
            Verdict::Steady(identity) => Ok(Some(identity)),
            Verdict::NotBefore(generation) => {
                self.growth_falters_by = generation;
                Ok(None)
            }
        }
    }
}
