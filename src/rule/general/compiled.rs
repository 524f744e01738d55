//! The three forms in which engines run a general rule. They hold states in binary, a bit to a plane.

use super::{Family, Gated, General, LongRange, wireworld};
use crate::{Error, ErrorKind, Result, rule::table::MOORE};

pub enum Compiled {
    Gated(Gated),
    Diagram(Diagram),
    /// Cells age as [`General::aged`] says.
    LongRange(LongRange),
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
    pub fn new(general: &General) -> Result<Self> {
        let states = general.definition.states;
        let gated = match &general.definition.family {
            Family::LongRange(rule) => return Ok(Self::LongRange(rule.clone())),
            Family::Generations(table) => {
                Gated::new(states, |state| state == 1, *table, |state, lives| general.aged(state, lives))
            }
            Family::WireWorld => wireworld::gated(),
        };
        for centre in (0..states).map(|state| state as u8) {
            for heads in (0..=MOORE).filter(|heads| heads & MOORE == *heads) {
                let state_at =
                    |dx, dy| if (dx, dy) == (0, 0) { centre } else { (heads >> (4 - 3 * dy - dx) & 1) as u8 };
                if gated.next_state(state_at) != general.next_state(state_at)
                    || gated.seen.value(centre.into()) != u8::from(centre == 1)
                {
                    let name = &general.definition.name;
                    return Err(Error::new(
                        ErrorKind::Rule,
                        format!("{name} was compiled wrongly; please report this"),
                    ));
                }
            }
        }
        Ok(Self::Gated(gated))
    }
}
