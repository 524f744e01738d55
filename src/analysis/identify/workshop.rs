//! Starts and steps the copies that an inquiry tries things on.

use crate::{
    Engine, Pattern, Result, Rule, Simulation, Topology,
    cells::{CellSet, Tiles},
    engine::tiled,
    format::{Header, Placement},
    simulation::timeline::{KeepGoing, Stop},
};

pub struct Workshop<'a> {
    pub rule: Rule,
    pub topology: Topology,
    pub options: tiled::Options,
    /// The generation that the search has got to, whichever copy is being stepped.
    pub reached: u64,
    pub keep_going: KeepGoing<'a>,
}

impl Workshop<'_> {
    pub fn start(&self, cells: &Tiles, generation: u64) -> Result<Simulation> {
        self.start_on(Engine::Sparse, self.topology, cells, generation)
    }

    pub fn start_on(&self, engine: Engine, topology: Topology, cells: &Tiles, generation: u64) -> Result<Simulation> {
        let header = Header { rule: Some(self.rule), generation, placement: Placement::Fixed, ..Header::default() };
        let pattern = Pattern { header, cells: CellSet::Tiles(cells.clone()), notes: Vec::new() };
        let mut builder = Simulation::builder().pattern(pattern).rule(self.rule).topology(topology).engine(engine);
        builder.settings.tiled = self.options;
        builder.build()
    }

    pub fn advance(&mut self, copy: &mut Simulation, generations: u64) -> Result<(), Stop> {
        let arrived = copy.advance_while(generations, |_| (self.keep_going)(self.reached))?;
        if arrived { Ok(()) } else { Err(Stop::Cancelled) }
    }

    /// Under an alternating rule, the same stored cells mean other cells after an odd number of generations.
    pub fn can_be_period(&self, generations: u64) -> bool {
        !self.rule.alternates() || generations.is_multiple_of(2)
    }

    /// The periods that go into this one, the least first.
    pub fn periods_within(&self, period: u64) -> Vec<u64> {
        (1..=period).filter(|&part| period.is_multiple_of(part) && self.can_be_period(part)).collect()
    }
}
