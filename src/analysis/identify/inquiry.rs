//! Steps a pattern a generation at a time, and tries what its populations suggest.

use super::{Identity, PatternKind, ash::Ash, growth::Growth, shape::Shape, workshop::Workshop};
use crate::{
    Census, Point, Result, Simulation, Topology,
    analysis::rhythm::{Rhythm, SHORTEST_RHYTHM},
    cells::{Cells, Tiles},
    geometry::Edges,
    simulation::timeline::Stop,
};

/// Every population is kept.
const LONGEST_SEARCH: u64 = 1 << 24;

/// What explodes gets slower with every generation, and is given up at four times this population or more.
const LEAST_ROOM: u64 = 1 << 16;

/// Objects that come back flipped or turned repeat within this many periods of their population.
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
    /// Of each generation so far.
    populations: Vec<u64>,
    /// No growth is tried again before this generation.
    growth_falters_by: u64,
}

impl Inquiry<'_> {
    fn search(&mut self, workshop: &mut Workshop) -> Result<Identity, Stop> {
        let mut copy = workshop.start(self.first, workshop.reached)?;
        let most_cells = 4 * self.populations[0].max(self.cap).max(LEAST_ROOM);
        // The first generation, and the last that lies a power of two after it.
        let mut marks = vec![Mark::new(&copy)?];
        let (mut elapsed, mut next_try) = (0, SHORTEST_RHYTHM as u64);
        while self.populations.last() != Some(&0) {
            if elapsed == self.cap || self.populations.last() > Some(&most_cells) {
                return Ok(self.try_rhythm(workshop, &copy)?.unwrap_or_default());
            }
            if elapsed == next_try {
                next_try += next_try / 4;
                if let Some(identity) = self.try_rhythm(workshop, &copy)? {
                    return Ok(identity);
                }
            }
            workshop.advance(&mut copy, 1)?;
            workshop.reached = copy.generation();
            elapsed += 1;
            let population = Cells::population(&copy)?;
            self.populations.push(population);

            for mark in &marks {
                let period = copy.generation() - mark.generation;
                if mark.census.population == population
                    && workshop.can_be_period(period)
                    && let Some(by) = mark.move_to(&copy)?
                {
                    let ash = Ash { generation: mark.generation, period, parts: [(by, mark.cells.clone())].into() };
                    return ash.identity(workshop, self.first, &self.populations);
                }
            }
            if elapsed.is_power_of_two() {
                marks.truncate(1);
                marks.push(Mark::new(&copy)?);
            }
        }
        Ok(Identity { kind: PatternKind::Dies, stable_from: Some(copy.generation()), ..Identity::default() })
    }

    /// Only on the plane can parts be sure never to meet.
    fn try_rhythm(&mut self, workshop: &mut Workshop, copy: &Simulation) -> Result<Option<Identity>, Stop> {
        let Some(rhythm) = Rhythm::of(&self.populations).filter(|_| workshop.topology == Topology::UNBOUNDED) else {
            return Ok(None);
        };
        let (cells, generation) = (copy.copy_cells()?, copy.generation());
        if rhythm.rise == 0 {
            let ash = Ash::separate(workshop, &cells, generation, TURNS * rhythm.period as u64)?;
            return ash.map(|ash| ash.identity(workshop, self.first, &self.populations)).transpose();
        }
        if generation < self.growth_falters_by {
            return Ok(None);
        }
        let growth = Growth { cells: &cells, generation, rhythm, populations: &self.populations };
        let Some(identity) = growth.find_source(workshop)? else { return Ok(None) };
        let falters_by = growth.falters_by(workshop, self.cap)?;
        self.growth_falters_by = falters_by.unwrap_or(0);
        Ok(falters_by.is_none().then_some(identity))
    }
}

/// A generation that later ones are compared with.
struct Mark {
    generation: u64,
    cells: Tiles,
    census: Census,
    shape: Shape,
}

fn shape_of(cells: &Tiles, copy: &Simulation) -> Shape {
    Shape::new(cells.live_states(), copy.topology(), copy.rule().range())
}

impl Mark {
    fn new(copy: &Simulation) -> Result<Self> {
        let cells = copy.copy_cells()?;
        Ok(Self { generation: copy.generation(), census: Cells::census(copy)?, shape: shape_of(&cells, copy), cells })
    }

    /// How far these cells have moved, if the copy holds them again.
    fn move_to(&self, copy: &Simulation) -> Result<Option<Point>> {
        let (then, now) = (self.census, Cells::census(copy)?);
        let size = |census: Census| census.bounds.map(|bounds| (bounds.width(), bounds.height()));
        let box_has_moved = then.bounds != now.bounds && size(then) == size(now);
        let may_have_moved = self.shape.can_move && (box_has_moved || copy.topology().edges() == Edges::Wrapped);
        if then != now && !may_have_moved {
            return Ok(None);
        }
        Ok(self.shape.move_to(&shape_of(&copy.copy_cells()?, copy)))
    }
}
