//! Finds the cheapest three wires from which one three-input gate can compute a goal (a partly specified truth table).
//!
//! Three wires are enough if they distinguish every pair of neighbourhoods in which the goal differs. Trying every
//! triple on whole truth tables is slow, so each failure is recorded as a conflict: a pair that the triple did not
//! distinguish. A few conflicts rule out nearly all other triples, by operations on bit sets.

use super::{
    Lookup,
    goal::{Conflict, Goal},
};
use crate::rule::{Table, heuristics::SearchState};

/// The search for a gate's inputs considers at most this many wires, and remembers at most this many pairs of
/// neighbourhoods that the inputs must tell apart. A set of either then fits in the bits of a `u64`.
const SET_SIZE: usize = 64;

/// Before the search for a gate's three inputs, this many random triples of wires are tried. Each failure yields a pair
/// of neighbourhoods that the inputs must tell apart, and a few such pairs rule out most other triples cheaply.
const PROBES: usize = 10;

/// The circuit search measures its effort in units of work rather than time, so that it is repeatable. Testing whether
/// one gate on three given wires can compute the wanted truth table costs this many units.
const TRIAL_WORK: usize = 20;

/// A wire that the new gate may use as an input.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub wire: usize,
    /// Replacing a gate lets the gates that fed only it be removed, unless the replacement reads them. This bit set
    /// holds those of them that are needed to compute this wire, and their number is the cost of reading it.
    pub keeps: u128,
}

/// Finds a three-input gate that computes `goal` from three of the `candidates`, at the lowest cost. The gate replaces
/// an old one, and its cost is how many of the gates that fed only the old one are still needed. That includes the
/// gates in the bit set `kept`, and must be less than `limit`.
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
    /// For each conflict, a pair of neighbourhoods that need different outputs, this holds the bit set of the candidate
    /// wires that have different values in the two.
    resolvers: [u64; SET_SIZE],
    /// For each candidate wire, this holds the bit set of the conflicts (pairs of neighbourhoods that need different
    /// outputs) in whose two neighbourhoods the wire has different values.
    resolved: [u64; SET_SIZE],
}

impl Fit<'_> {
    fn cheapest(&mut self, kept: u128, mut limit: u32) -> Option<Lookup> {
        let mut best = None;
        // The loops pick the gate's three inputs. `firsts` and `seconds` are bit sets of the wires that may still be
        // picked. A wire is removed from them once every triple that contains it has been considered, so that no triple
        // is tried twice.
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
                    // Each triple that fails records a pair of neighbourhoods that the gate's inputs must tell apart.
                    // Pairs may have been recorded since `thirds` was computed, so this triple is checked against them
                    // all again.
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

    /// A conflict is a pair of neighbourhoods that a gate's inputs must tell apart. This picks, from `conflicts`, the
    /// one that the fewest wires in `among` can tell apart, and returns those wires. The gate must read one of them, so
    /// the search need not branch on any others.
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
