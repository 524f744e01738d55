//! The three forms in which engines run a general rule. They hold states in binary, a bit to a plane.

use super::{Definition, Family, LongRange};
use crate::{Error, ErrorKind, Result, Rule, rule::circuit::Gate};

pub enum Compiled {
    Gated(Gated),
    Diagram(Diagram),
    /// Cells age as [`General::aged`](super::General::aged) says.
    LongRange(LongRange),
}

/// A circuit over the bits of one cell. Wires count through the inputs, and then the gates.
pub struct Pointwise {
    pub inputs: usize,
    pub gates: Vec<Gate>,
    pub outputs: Vec<usize>,
}

/// A rule in which a cell sees one bit of each neighbour. So it is a two-state rule between two small circuits,
/// and runs on bit planes at a good part of Life's speed.
pub struct Gated {
    /// From a state's bits, lowest first, to the bit that its neighbours see.
    pub seen: Pointwise,
    /// A two-state rule over those bits, with no birth on 0.
    pub inner: Rule,
    /// From a state's bits, and then the inner rule's result, to the next state's bits.
    pub next: Pointwise,
}

/// Any rule of range 1, as a walk through the states of the cells in turn.
pub struct Diagram {
    /// The offsets of the cells that it asks about, in order. The middle one is among them.
    pub offsets: Vec<(i64, i64)>,
    /// From `root`, each cell takes `at` to `entries[at + state]`. After the last cell that is the next state.
    pub entries: Vec<u32>,
    pub root: u32,
}

impl Compiled {
    pub fn new(definition: &Definition) -> Result<Self> {
        match &definition.family {
            Family::LongRange(rule) => Ok(Self::LongRange(rule.clone())),
            Family::Generations(_) => Err(Error::new(ErrorKind::Rule, "Generations rules are not supported")),
        }
    }
}
