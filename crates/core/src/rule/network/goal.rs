//! Partly specified truth tables, which say what a wire must compute in the neighbourhoods that matter.

use super::Lookup;
use crate::rule::{Table, heuristics::Noise};

/// A partly specified truth table: the neighbourhoods in which a wire must be 1, and those in which it must be 0.
#[derive(Clone, Copy)]
pub struct Goal {
    pub set: Table,
    pub clear: Table,
}

/// Two neighbourhoods that need different outputs, but that a gate's three inputs do not distinguish.
#[derive(Clone, Copy, Debug)]
pub struct Conflict(pub usize, pub usize);

impl Goal {
    /// Returns the goal of matching `table` wherever `care` is set.
    pub fn new(table: Table, care: Table) -> Self {
        Self { set: table & care, clear: !table & care }
    }

    pub fn care(self) -> Table {
        self.set | self.clear
    }

    pub fn within(self, region: Table) -> Self {
        Self { set: self.set & region, clear: self.clear & region }
    }

    pub fn is_constant(self) -> bool {
        self.set.is_never() || self.clear.is_never()
    }

    /// Returns whether a wire, or its inverse, has the wanted value in every neighbourhood that matters. The inverse is
    /// as good, because a three-input gate can invert any of its inputs at no cost.
    pub fn is_decided_by(self, wire: Table) -> bool {
        let seen = wire & self.care();
        (seen ^ self.set).is_never() || (seen ^ self.clear).is_never()
    }

    /// Returns a gate on these inputs that meets the goal. If there is none, returns two neighbourhoods that need
    /// different outputs but give the same inputs. Outputs that the goal leaves open are chosen at random.
    pub fn gate_on(self, inputs: [usize; 3], wires: &[Table], noise: &mut Noise) -> Result<Lookup, Conflict> {
        let [a, b, c] = inputs;
        let seed = noise.bits() as usize;
        let mut truth = (seed >> 24) as u8;
        for step in 0..8 {
            // The gate's eight combinations of input values are visited in random order. The first that needs both a 0
            // and a 1 as output supplies the pair of neighbourhoods that is returned as the error. In a fixed order,
            // those pairs would always come from the same part of the truth table.
            let case = step ^ (seed >> 16 & 7);
            let region =
                wires[a].equal_to(case & 4 != 0) & wires[b].equal_to(case & 2 != 0) & wires[c].equal_to(case & 1 != 0);
            let here = self.within(region);
            match (here.set.is_never(), here.clear.is_never()) {
                (false, false) => return Err(Conflict(here.set.sample(seed), here.clear.sample(seed))),
                (false, true) => truth |= 1 << case,
                (true, false) => truth &= !(1 << case),
                (true, true) => {}
            }
        }
        Ok(Lookup { inputs, truth })
    }
}
