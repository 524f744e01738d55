//! A rule's canonical spelling: the first of B/S, V, H, Hensel and MAP that can express its table.
//!
//! Saved files are sealed with it, so the spelling of a table must never change.

use std::fmt;

use base64::{
    Engine, alphabet,
    engine::{GeneralPurpose, general_purpose::NO_PAD},
};

use super::{
    Rule, Table, hensel,
    table::{ALL, CENTRE, HEXAGONAL, MOORE, VON_NEUMANN},
};

/// A MAP rule's last character has bits to spare, and Golly ignores what they hold.
pub const BASE64: GeneralPurpose =
    GeneralPurpose::new(&alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(general) = self.general {
            return f.write_str(&general.definition.name);
        }
        f.write_str(&lists_or_map(&self.table))
    }
}

/// The parts of a spelling such as `B2/S34H`.
pub struct Lists {
    pub birth: String,
    pub survival: String,
    pub suffix: &'static str,
}

pub fn lists(table: &Table) -> Option<Lists> {
    for (neighbours, suffix) in [(MOORE, ""), (VON_NEUMANN, "V"), (HEXAGONAL, "H")] {
        if let Some([birth, survival]) = table.counts(neighbours) {
            return Some(Lists { birth: digits(birth), survival: digits(survival), suffix });
        }
    }
    is_isotropic(table).then(|| Lists { birth: lettered(table, 0), survival: lettered(table, CENTRE), suffix: "" })
}

pub fn map(table: &Table) -> String {
    let mut bytes = [0u8; (ALL + 1) / 8];
    for index in (0..=ALL).filter(|&index| table.get(index)) {
        bytes[index / 8] |= 0x80 >> (index % 8);
    }
    format!("MAP{}", BASE64.encode(bytes))
}

pub fn lists_or_map(table: &Table) -> String {
    lists(table).map_or_else(|| map(table), |Lists { birth, survival, suffix }| format!("B{birth}/S{survival}{suffix}"))
}

fn digits(counts: u32) -> String {
    (0..=8).filter(|count| counts >> count & 1 == 1).map(|count| count.to_string()).collect()
}

fn is_isotropic(table: &Table) -> bool {
    (0..=ALL)
        .all(|index| hensel::symmetries(index).all(|turned| table.get(turned | index & CENTRE) == table.get(index)))
}

fn lettered(table: &Table, centre: usize) -> String {
    let item = |count: u32| {
        let letters = |taken: bool| -> String {
            hensel::letters(count)
                .filter(|&(_, cells)| table.get(cells | centre) == taken)
                .map(|(letter, _)| letter)
                .collect()
        };
        let (with, without) = (letters(true), letters(false));
        match count {
            0 | 8 if table.get(centre | if count == 0 { 0 } else { MOORE }) => count.to_string(),
            _ if with.is_empty() => String::new(),
            _ if without.is_empty() => count.to_string(),
            _ if with.len() <= without.len() + 1 => format!("{count}{with}"),
            _ => format!("{count}-{without}"),
        }
    };
    (0..=8).map(item).collect()
}
