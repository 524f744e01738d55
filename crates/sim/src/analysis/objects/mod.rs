//! Counts the still lifes, oscillators and spaceships of a universe.
//!
//! The universe is cut into large squares, called blocks. Each is read with its surroundings (`unfolding`), and
//! separated into objects on a thread of its own (`block`). The `tally` module adds up the blocks' counts.

mod block;
mod tally;
mod unfolding;

use std::collections::BTreeMap;

use block::BlockSeparator;
use gigalife_core::{
    Error, Point, Rect, Result, Rule, Topology,
    cells::{AsyncCells, Bitmap, low_bits},
};
use gigalife_cpu::tiled::Workers;
use tally::Tally;

use super::symmetries::is_isotropic;
use crate::Universe;

/// A census cuts the universe into square blocks of this side. A thread needs about 50 MiB for one block and its halo.
pub(super) const BLOCK_SIDE: i64 = 3072;

/// A cluster of cells is tested for being an object only if all that it covers during its period is at most this wide
/// and high. Wider objects have no apgcode.
const WIDEST: u64 = 200;

/// The objects in a universe, from [`Universe::count_objects`]. Each live cell is in one object, or is unsettled.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObjectCensus {
    /// The generation that was counted.
    pub generation: u64,
    /// Each kind of object, the commonest first.
    pub objects: Vec<ObjectCount>,
    /// The cells that belong to no recognised object.
    pub unsettled: Unsettled,
}

/// One kind of object in a census.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObjectCount {
    /// The object's code on Catagolue.
    pub apgcode: String,
    /// The object's common name, if it is one of Life's best-known objects.
    pub name: Option<&'static str>,
    /// How many objects of this kind there are.
    pub count: u64,
    /// The total population of the objects of this kind.
    pub cells: u64,
    /// The bounding boxes of the first ten objects of this kind, in reading order. The box of an object that lies
    /// across a wrapped edge reaches off the grid.
    pub places: Vec<Rect>,
}

/// The live cells that a census could not assign to an object. They are still active, or their cluster is more than 200
/// cells wide or has a period above 256.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unsettled {
    /// The number of unsettled live cells.
    pub cells: u64,
    /// Up to ten regions that hold unsettled cells.
    pub places: Vec<Rect>,
}

/// The state of one thread that counts objects.
struct BlockCounter {
    separator: BlockSeparator,
    tally: Tally,
    /// The next rectangle in which this thread counts objects, with the cells in it and in a halo around it.
    block: Option<(Rect, Bitmap)>,
    outcome: Result<()>,
}

impl BlockCounter {
    fn new(rule: Rule) -> Result<Self> {
        Ok(Self { separator: block::separator(rule)?, tally: Tally::default(), block: None, outcome: Ok(()) })
    }

    fn count(&mut self, topology: Topology, generation: u64) -> Result<()> {
        let Some((block, cells)) = self.block.take() else { return Ok(()) };
        let inside = |word: Rect| cells.word(word.corner()) & low_bits(word.width() as i64);
        let population = block.pieces(64, 1).map(|word| u64::from(inside(word).count_ones())).sum();
        if population > 0 {
            self.tally.add_block(&(self.separator)(block, &cells, generation)?, topology, block, population);
        }
        Ok(())
    }
}

/// Takes a census, cutting the universe into squares of this `side` for the threads. The side does not affect the
/// result.
pub(super) async fn count(
    universe: &Universe,
    side: i64,
    keep_going: &mut dyn FnMut(f64) -> bool,
) -> Result<Option<ObjectCensus>> {
    let (rule, topology, generation) = (rule_of_objects(universe)?, universe.topology(), universe.generation());
    let (blocks, workers) = (occupied_blocks(universe, side).await?, Workers::new(universe.settings().tiled.threads));
    let counters = (0..workers.count().clamp(1, blocks.len().max(1))).map(|_| BlockCounter::new(rule));
    let mut counters = counters.collect::<Result<Vec<_>>>()?;
    for (round, share) in blocks.chunks(counters.len()).enumerate() {
        if !keep_going((round * counters.len()) as f64 / blocks.len() as f64) {
            return Ok(None);
        }
        for (counter, &block) in counters.iter_mut().zip(share) {
            counter.block = Some((block, unfolding::read_unfolded(universe, block.grown(block::halo(rule))).await?));
        }
        workers
            .for_each(share.len() > 1, &mut counters, |counter| counter.outcome = counter.count(topology, generation));
        counters.iter_mut().try_for_each(|counter| std::mem::replace(&mut counter.outcome, Ok(())))?;
    }
    let tally = counters.into_iter().map(|counter| counter.tally).fold(Tally::default(), Tally::merged);
    Ok(Some(tally.into_census(rule, generation)))
}

/// Returns the two-state rule under which objects are counted: the universe's own, or Life for LifeHistory, and so on.
/// Fails if objects cannot be counted under this rule on this grid.
pub fn rule_of_objects(universe: &Universe) -> Result<Rule> {
    let (rule, topology) = (universe.rule().without_marks().unwrap_or(universe.rule()), universe.topology());
    if rule.states() > 2 {
        let states = rule.states();
        return Err(Error::invalid(format!("objects are counted under rules of two states, and {rule} has {states}")));
    }
    if topology.turns_patterns() && (rule.is_hexagonal() || !is_isotropic(rule)) {
        return Err(Error::invalid(format!(
            "objects cannot be counted on the grid {topology}, since it flips them and {rule} is not the same when flipped"
        )));
    }
    Ok(rule)
}

/// Cuts the universe into squares of this `side`, and returns those that may hold live cells, each trimmed to the part
/// that may.
async fn occupied_blocks(universe: &Universe, side: i64) -> Result<Vec<Rect>> {
    let (origin, extent) = (universe.topology().origin(), universe.topology().extent());
    let mut blocks: BTreeMap<Point, Rect> = BTreeMap::new();
    for rect in universe.fetch_occupied(Rect::PLANE).await?.iter().filter_map(|rect| rect.intersection(extent)) {
        for block in rect.blocks(origin, side, side).cells() {
            let whole = Rect::spanning(0..side, 0..side).moved(origin.x + block.x * side, origin.y + block.y * side);
            if let Some(part) = whole.intersection(rect) {
                blocks.entry(block).and_modify(|known| *known = known.union(part)).or_insert(part);
            }
        }
    }
    Ok(blocks.into_values().collect())
}

#[cfg(test)]
mod tests {
    use gigalife_cpu::Engine;

    use crate::{Simulation, block_on};

    #[test]
    fn the_census_does_not_depend_on_the_cuts() {
        let builder = Simulation::builder().torus(500, 400).soup(0.375, 3).engine(Engine::Cpu);
        let mut life = builder.build().unwrap();
        for generations in [300, 1500] {
            life.advance(generations).unwrap();
            let [whole, cut] =
                [500, 170].map(|side| block_on(super::count(&life, side, &mut |_| true)).unwrap().unwrap());
            assert!(whole.objects.len() > 5 && whole.unsettled.cells > 0);
            assert_eq!((whole.objects, whole.unsettled.cells), (cut.objects, cut.unsettled.cells));
        }
    }
}
