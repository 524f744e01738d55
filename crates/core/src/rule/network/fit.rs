//! Finds the cheapest three wires from which one three-input gate can compute a goal (a partly specified truth table).
//!
//! Three wires are enough if they distinguish every pair of neighbourhoods in which the goal differs. Trying every
//! triple on whole truth tables is slow, so each failure is recorded as a conflict: a pair that the triple did not
//! distinguish. A few conflicts rule out nearly all other triples, by operations on bit sets.

use super::{
    Lookup,
    goal::{Conflict, Goal},
    search::SearchState,
};
use crate::rule::Table;

/// The search uses at most this many candidate wires and conflicts, so that a set of either fits the bits of a `u64`.
const SET_SIZE: usize = 64;

/// Before the search, this many random triples of wires are tried, only to collect conflicts: pairs of neighbourhoods
/// that need different outputs, but that a triple cannot tell apart.
const PROBES: usize = 10;

/// Trying a triple of wires on whole truth tables counts as this many units of work.
const TRIAL_WORK: usize = 20;

/// A wire that the new gate may use as an input.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub wire: usize,
    /// The bit set of the otherwise removable gates that must stay in the network if the new gate reads this wire.
    /// Their number is the wire's cost.
    pub keeps: u128,
}

/// Finds a gate that computes `goal`, and whose inputs keep as few otherwise removable gates in the network as
/// possible. Together with the bit set `kept`, which stays in any case, those gates must number fewer than `limit`.
///
/// Only the first 64 candidates are considered, and their order breaks ties.
pub fn cheapest_gate(
    goal: Goal,
    wires: &[Table],
    candidates: &[Candidate],
    kept: u128,
    limit: u32,
    state: &mut SearchState,
) -> Option<Lookup> {
    let candidates = &candidates[..candidates.len().min(SET_SIZE)];
    let mut fit =
        Fit { goal, wires, candidates, state, conflicts: 0, resolvers: [0; SET_SIZE], resolved: [0; SET_SIZE] };
    for _ in 0..PROBES {
        let triple = [(); 3].map(|()| fit.state.noise.below(candidates.len()));
        fit.try_triple(triple);
    }
    fit.cheapest(kept, limit)
}

struct Fit<'a> {
    goal: Goal,
    wires: &'a [Table],
    candidates: &'a [Candidate],
    state: &'a mut SearchState,
    /// This bit set has one bit for each conflict found so far. A conflict is a pair of neighbourhoods that need
    /// different outputs, and that some triple of wires failed to tell apart.
    conflicts: u64,
    /// For each conflict, this holds the candidate wires that distinguish its two neighbourhoods.
    resolvers: [u64; SET_SIZE],
    /// For each candidate wire, this holds the conflicts whose neighbourhoods it distinguishes.
    resolved: [u64; SET_SIZE],
}

impl Fit<'_> {
    fn cheapest(&mut self, kept: u128, mut limit: u32) -> Option<Lookup> {
        let mut best = None;
        // `firsts` and `seconds` are bit sets of the candidate wires that remain to be tried. A wire is removed once
        // all the triples that contain it have been considered.
        let mut firsts = u64::MAX >> (SET_SIZE - self.candidates.len());
        for a in members(self.fewest_resolvers(self.conflicts, firsts)) {
            let mut seconds = firsts;
            firsts &= !(1 << a);
            let kept_by_a = kept | self.candidates[a].keeps;
            if kept_by_a.count_ones() >= limit {
                continue;
            }
            for b in members(self.fewest_resolvers(self.conflicts & !self.resolved[a], seconds)) {
                let thirds = self.resolvers_of_all(self.conflicts & !self.resolved[a] & !self.resolved[b], seconds);
                seconds &= !(1 << b);
                self.state.work += 4 + thirds.count_ones() as usize;
                for c in members(thirds) {
                    // Trying an earlier triple may have added conflicts since `thirds` was computed, so they are
                    // checked again.
                    if self.resolved[a] | self.resolved[b] | self.resolved[c] != self.conflicts {
                        continue;
                    }
                    let cost = (kept_by_a | self.candidates[b].keeps | self.candidates[c].keeps).count_ones();
                    if cost < limit
                        && let Some(gate) = self.try_triple([a, b, c])
                    {
                        if cost == kept.count_ones() {
                            return Some(gate);
                        }
                        best = Some(gate);
                        limit = cost;
                    }
                }
            }
        }
        best
    }

    /// Picks the conflict whose two neighbourhoods the fewest candidate wires in `among` can tell apart, and returns
    /// those wires. A gate must read one of them, so the search need not branch on any others.
    fn fewest_resolvers(&self, conflicts: u64, among: u64) -> u64 {
        let sets = members(conflicts).map(|conflict| self.resolvers[conflict] & among);
        sets.min_by_key(|set| set.count_ones()).unwrap_or(among)
    }

    fn resolvers_of_all(&self, conflicts: u64, mut among: u64) -> u64 {
        for conflict in members(conflicts) {
            among &= self.resolvers[conflict];
            if among == 0 {
                break;
            }
        }
        among
    }

    fn try_triple(&mut self, triple: [usize; 3]) -> Option<Lookup> {
        self.state.work += TRIAL_WORK;
        let inputs = triple.map(|candidate| self.candidates[candidate].wire);
        let outcome = self.goal.gate_on(inputs, self.wires, &mut self.state.noise);
        outcome.inspect_err(|&conflict| self.remember(conflict)).ok()
    }

    fn remember(&mut self, Conflict(set, clear): Conflict) {
        let conflict = self.conflicts.trailing_ones() as usize;
        if conflict == SET_SIZE {
            return;
        }
        self.state.work += self.candidates.len();
        self.conflicts |= 1 << conflict;
        let mut resolvers = 0;
        for (at, candidate) in self.candidates.iter().enumerate() {
            let table = &self.wires[candidate.wire];
            let differs = u64::from(table.get(set) != table.get(clear));
            resolvers |= differs << at;
            self.resolved[at] |= differs << conflict;
        }
        self.resolvers[conflict] = resolvers;
    }
}

fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then_some(set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}
