//! What a wire has to compute, where some neighbourhoods do not matter.

use super::Lookup;
use crate::rule::{Table, choice::Noise};

/// The neighbourhoods in which a wire must be set, and those in which it must be clear.
#[derive(Clone, Copy)]
pub struct Goal {
    pub set: Table,
    pub clear: Table,
}

/// Two neighbourhoods in which a goal differs, and which some wires fail to tell apart.
#[derive(Clone, Copy, Debug)]
pub struct Conflict(pub usize, pub usize);

impl Goal {
    /// To equal `table` wherever `care` is set.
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

    /// Whether a wire or its inverse meets the goal. A gate that reads the wire can invert it for nothing.
    pub fn is_decided_by(self, wire: Table) -> bool {
        let seen = wire & self.care();
        (seen ^ self.set).is_never() || (seen ^ self.clear).is_never()
    }

    /// A gate on these inputs that meets the goal. Outputs that the goal leaves open are random.
    pub fn gate_on(self, inputs: [usize; 3], wires: &[Table], noise: &mut Noise) -> Result<Lookup, Conflict> {
        let [a, b, c] = inputs;
        let seed = noise.bits() as usize;
        let mut truth = (seed >> 24) as u8;
        for step in 0..8 {
            // The order is random so that conflicts come from all over the table.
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
