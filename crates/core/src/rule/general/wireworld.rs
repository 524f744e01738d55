//! WireWorld, in which electrons run along wires.

use super::{Definition, Family, Gated, General, colours::EMPTY};
use crate::rule::{Rule, Table, table::cells};

const HEAD: u8 = 1;
const TAIL: u8 = 2;
const WIRE: u8 = 3;

pub fn rule() -> Rule {
    Rule::of_general(General::intern(Definition {
        name: "WireWorld".into(),
        states: 4,
        family: Family::WireWorld,
        colours: vec![EMPTY, [0, 128, 255], [255, 255, 255], [255, 128, 0]],
        state_names: ["empty", "electron head", "electron tail", "wire"].map(String::from).into(),
        source: None,
    }))
}

pub fn next_state(state_at: impl Fn(i64, i64) -> u8) -> u8 {
    match state_at(0, 0) {
        HEAD => TAIL,
        TAIL => WIRE,
        WIRE if matches!(cells().filter(|&(dx, dy)| state_at(dx, dy) == HEAD).count(), 1 | 2) => HEAD,
        unchanged => unchanged,
    }
}

pub fn gated() -> Gated {
    // A wire becomes an electron head if one or two of its neighbours are heads. The count matters only when the centre
    // is a wire, and so is not a head itself. Counting all nine cells therefore gives the same result, with a cheaper
    // circuit.
    let one_or_two = Table::from_fn(|index| matches!(index.count_ones(), 1 | 2));
    let next = |state: u8, is_excited: bool| [0, TAIL, WIRE, if is_excited { HEAD } else { WIRE }][usize::from(state)];
    Gated::new(4, |state| state == HEAD, one_or_two, next)
}
