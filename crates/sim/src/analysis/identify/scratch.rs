//! Starts and steps the scratch copies of a pattern that is being identified, and keeps them within the memory limit.

use gigalife_core::{
    Rect, Result, Rule, Topology,
    cells::{CellSet, Tiles},
    format::{Header, Placement},
    memory,
};
use gigalife_cpu::{Engine, tiled};

use crate::{
    Pattern, Simulation,
    universe::{
        GpuUse,
        timeline::{KeepGoing, Stop},
    },
};

/// Identifying a pattern holds about this many simulations and copies of its cells at once, so each gets the memory
/// limit divided by this number.
const COPIES: u64 = 8;

/// Sorting a sparse pattern into clusters takes up to about this much memory for each cell.
pub const CLUSTERED_CELL_BYTES: u64 = 128;

/// The `sparse` engine steps up to this many generations at once. Work is counted in these batches, called passes.
const PASS_GENERATIONS: u64 = 24;

/// When work is limited, a jump of any length that HashLife can take is charged as at most this many batches of 24
/// generations, since HashLife runs a steady growth cheaply.
const MOST_PASSES_PER_JUMP: u64 = 32;

pub struct ScratchSimulations<'a> {
    pub rule: Rule,
    pub topology: Topology,
    pub options: tiled::Options,
    /// The generation that identification has reached. It is reported as progress, whichever copy is being stepped.
    pub reached: u64,
    /// How much more stepping may be done, where one unit is one live cell stepped by up to 24 generations at once.
    /// Running out counts as being cancelled.
    pub work_left: Option<u128>,
    pub keep_going: KeepGoing<'a>,
}

impl ScratchSimulations<'_> {
    pub fn start(&self, cells: &Tiles, generation: u64) -> Result<Simulation> {
        self.start_on(Engine::Sparse, self.topology, cells, generation)
    }

    /// Starts a simulation of the cells that will be advanced in long jumps. On the plane it may switch to HashLife,
    /// but it never uses a GPU.
    pub fn start_fast(&self, cells: &Tiles, generation: u64) -> Result<Simulation> {
        let engine = if self.topology == Topology::UNBOUNDED { Engine::Auto } else { Engine::Sparse };
        self.start_on(engine, self.topology, cells, generation)
    }

    pub fn start_on(&self, engine: Engine, topology: Topology, cells: &Tiles, generation: u64) -> Result<Simulation> {
        let header = Header { rule: Some(self.rule), generation, placement: Placement::Fixed, ..Header::default() };
        let pattern = Pattern { header, cells: CellSet::Tiles(cells.clone()), notes: Default::default() };
        let mut builder = Simulation::builder().pattern(pattern).rule(self.rule).topology(topology).engine(engine);
        builder.settings.tiled = tiled::Options { memory_limit: Some(self.memory_limit() / COPIES), ..self.options };
        builder.settings.gpu_use = GpuUse::Never;
        builder.build()
    }

    pub fn advance(&mut self, copy: &mut Simulation, generations: u64) -> Result<(), Stop> {
        if let Some(work_left) = &mut self.work_left {
            let most_passes = if copy.chooses_engine() { MOST_PASSES_PER_JUMP } else { u64::MAX };
            let passes = generations.div_ceil(PASS_GENERATIONS).min(most_passes);
            let work = copy.count_with_marks()?.saturating_mul(passes.into());
            *work_left = work_left.checked_sub(work).ok_or(Stop::Cancelled)?;
        }
        let arrived = copy.advance_while(generations, |_| (self.keep_going)(self.reached))?;
        if arrived { Ok(()) } else { Err(Stop::Cancelled) }
    }

    pub fn advance_to(&mut self, copy: &mut Simulation, generation: u64) -> Result<(), Stop> {
        self.advance(copy, generation - copy.generation())
    }

    /// The bytes that all the scratch copies of the pattern may take together.
    pub fn memory_limit(&self) -> u64 {
        memory::budget(self.options.memory_limit)
    }

    /// Copies a simulation's cells, if they fit in the memory.
    pub fn cells_of(&self, simulation: &Simulation) -> Result<Tiles> {
        self.require_copy(simulation.occupied_area(Rect::PLANE))?;
        simulation.copy_cells()
    }

    /// Fails if a copy of `area` cells would take more than its share of the memory limit.
    pub fn require_copy(&self, area: u128) -> Result<()> {
        // A copy takes a bit for each cell, and a byte as well under a rule of more than two states.
        let bits = if self.rule.states() > 2 { 9 } else { 1 };
        self.require(area / 8 * bits, COPIES)
    }

    /// Fails unless a list of `items` entries of `bytes` each fits in half of the memory limit.
    pub fn require_list(&self, items: u64, bytes: u64) -> Result<()> {
        self.require(u128::from(items) * u128::from(bytes), 2)
    }

    fn require(&self, bytes: u128, parts: u64) -> Result<()> {
        let limit = self.memory_limit();
        if bytes > (limit / parts).into() { Err(memory::outgrown(limit)) } else { Ok(()) }
    }

    /// Whether a pattern could have this period. Under a B0 rule that flips the background in every generation, a
    /// period must be even.
    pub fn can_be_period(&self, generations: u64) -> bool {
        !self.rule.alternates() || generations.is_multiple_of(2)
    }

    /// Returns the divisors of `period`, the least first. Odd ones are left out under a B0 rule that flips the
    /// background.
    pub fn periods_within(&self, period: u64) -> Vec<u64> {
        (1..=period).filter(|&part| period.is_multiple_of(part) && self.can_be_period(part)).collect()
    }
}
