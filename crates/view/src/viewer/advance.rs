//! Advances some cells by themselves, apart from the universe: a selection, or a floating pattern.

use gigalife_core::{
    Result, Rule, Topology,
    cells::{CellSet, Tiles},
    format::Header,
};
use gigalife_cpu::Engine;
use gigalife_sim::{Pattern, Simulation};

/// The fewest generations after which cells fit back among others of their own generation. Under most B0 rules odd
/// generations are stored inverted.
pub fn shortest_step(rule: Rule) -> u64 {
    if rule.alternates() { 2 } else { 1 }
}

/// As a pattern that stays where it is.
pub fn pattern_of(cells: Tiles, rule: Rule, topology: Topology, generation: u64) -> Pattern {
    let header = Header { rule: Some(rule), topology: Some(topology), generation, ..Header::default() };
    Pattern { header, cells: CellSet::Tiles(cells), notes: Vec::new() }
}

pub fn advanced(pattern: Pattern, steps: u64) -> Result<Tiles> {
    let mut alone = Simulation::builder().pattern(pattern).keep_states(true).engine(Engine::Sparse).build()?;
    alone.advance(steps * shortest_step(alone.rule()))?;
    alone.copy_cells()
}
