//! A few snapshots of a run, from which any generation of it can be reached again.

use std::{collections::BTreeMap, ops::RangeInclusive};

use super::Simulation;
use crate::{Error, Result, cells::Cells, engine::Snapshot, memory};

/// The start, and others that lie closer together the newer they are.
const USUAL_SNAPSHOTS: usize = 5;

/// While they are small, more are kept: a long cycle starts well before it is seen.
const MOST_SNAPSHOTS: usize = 32;
const SMALL_BYTES: u128 = 256 << 20;

/// Copies that a search holds besides these: one to go back to, and two to compare.
const WORKING_COPIES: u128 = 3;

const PURPOSE: &str = "waiting for the universe to repeat";

/// Asked between pieces of work, with the generation. If it says no, the work stops where it is.
pub type KeepGoing<'a> = &'a mut dyn FnMut(u64) -> bool;

pub enum Stop {
    Cancelled,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// By generation, and never empty.
pub struct Timeline(BTreeMap<u64, Snapshot>);

impl Timeline {
    pub fn starting_at(simulation: &Simulation) -> Result<Self> {
        memory::require(simulation.occupied().iter().map(|rect| rect.area() / 8).sum(), PURPOSE)?;
        let start = simulation.snapshot()?;
        memory::require(WORKING_COPIES * start.bytes(), PURPOSE)?;
        Ok(Self([(simulation.generation(), start)].into()))
    }

    pub fn first(&self) -> u64 {
        self.0.keys().next().copied().unwrap_or(0)
    }

    fn has_room(&self) -> bool {
        let bytes = self.0.values().next_back().map_or(0, Snapshot::bytes);
        memory::require((WORKING_COPIES + 2) * bytes, PURPOSE).is_ok()
    }

    fn is_full(&self) -> bool {
        let are_small = self.0.values().map(Snapshot::bytes).sum::<u128>() < SMALL_BYTES;
        self.0.len() >= if are_small { MOST_SNAPSHOTS } else { USUAL_SNAPSHOTS } || !self.has_room()
    }

    /// Adds the present generation, if memory allows.
    pub fn record(&mut self, simulation: &Simulation) -> Result<()> {
        while self.0.len() > 1 && self.is_full() {
            let generations: Vec<u64> = self.0.keys().copied().chain([simulation.generation()]).collect();
            self.0.remove(&generations[least_missed(&generations)]);
        }
        if self.has_room() {
            self.0.insert(simulation.generation(), simulation.snapshot()?);
        }
        Ok(())
    }

    /// Keeps only what lies in these ranges, given a snapshot of the start of each.
    pub fn narrow_to(&mut self, ranges: [(RangeInclusive<u64>, Snapshot); 2]) {
        self.0.retain(|generation, _| ranges.iter().any(|(range, _)| range.contains(generation)));
        let [(early, needed), (late, helpful)] = ranges;
        self.0.insert(*early.start(), needed);
        if self.has_room() {
            self.0.insert(*late.start(), helpful);
        }
    }

    /// The snapshot to go from, unless the simulation itself is nearer.
    fn departure(&self, simulation: &Simulation, generation: u64) -> Option<(u64, &Snapshot)> {
        let (&start, snapshot) = self.0.range(..=generation).next_back()?;
        (!(start..=generation).contains(&simulation.generation())).then_some((start, snapshot))
    }

    /// The generations that `seek` would step.
    pub fn distance(&self, simulation: &Simulation, generation: u64) -> u64 {
        generation - self.departure(simulation, generation).map_or(simulation.generation(), |(start, _)| start)
    }

    /// Takes the simulation to a generation that is not before the first snapshot.
    pub fn seek(&self, simulation: &mut Simulation, generation: u64, keep_going: KeepGoing) -> Result<(), Stop> {
        if let Some((start, snapshot)) = self.departure(simulation, generation) {
            simulation.restore(snapshot, start)?;
        }
        let has_arrived = simulation.advance_while(generation - simulation.generation(), keep_going)?;
        if has_arrived { Ok(()) } else { Err(Stop::Cancelled) }
    }
}

/// Which of the snapshots at these generations to drop, so that they lie further apart the older they
/// are. It is never the first, and the last only if there is no other.
pub fn least_missed(generations: &[u64]) -> usize {
    let last = generations.len() - 1;
    let loss = |index: &usize| {
        let age = generations[last].abs_diff(generations[*index]);
        generations[index + 1].abs_diff(generations[index - 1]) as f64 / (1 + age) as f64
    };
    (1..last).min_by(|a, b| loss(a).total_cmp(&loss(b))).unwrap_or(last)
}
