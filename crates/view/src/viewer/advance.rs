//! Advances a selection, or a pattern being pasted, in isolation from the rest of the universe.

use gigalife_core::{
    Result, Rule, Topology,
    cells::{CellSet, Tiles},
    format::Header,
};
use gigalife_cpu::Engine;
use gigalife_sim::{Pattern, Universe};

/// The fewest generations by which a selection can be advanced alone and then put back into the universe. It is 2 under
/// most B0 rules, whose odd generations are stored inverted.
pub fn shortest_step(rule: Rule) -> u64 {
    if rule.alternates() { 2 } else { 1 }
}

/// Wraps cells in a pattern that keeps their coordinates when it is loaded.
pub fn pattern_of(cells: Tiles, rule: Rule, topology: Topology, generation: u64) -> Pattern {
    let header = Header { rule: Some(rule), topology: Some(topology), generation, ..Header::default() };
    Pattern { header, cells: CellSet::Tiles(cells), notes: Default::default() }
}

pub async fn advanced(pattern: Pattern, steps: u64) -> Result<Tiles> {
    let mut alone =
        Universe::builder().pattern(pattern).keep_states(true).engine(Engine::Sparse).build_universe().await?;
    alone.advance(steps * shortest_step(alone.rule())).await?;
    alone.copy_cells().await
}
