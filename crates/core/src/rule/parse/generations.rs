//! Reads Generations rules: a two-state rule and a number of states.

use super::parse_states;
use crate::rule::{
    Rule, Table,
    general::{Definition, Family, General, colours},
    spell,
};

/// Splits `345/2/4`, `b2/s345/c4`, `b2s345g4` or `g4b2s345` into its two-state rule and its number of states.
pub fn split(text: &str) -> Option<(String, &str)> {
    let (before, rest) = match text.rsplit_once(['/', '_']) {
        Some((before, last)) if before.contains(['/', '_']) => (before, last.strip_prefix(['c', 'g']).unwrap_or(last)),
        _ => text.split_once('g')?,
    };
    let (states, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    let ends_well = before.is_empty() || matches!(after, "" | "h" | "v");
    (ends_well && !states.is_empty()).then(|| (format!("{before}{after}"), states))
}

pub fn rule(table: Table, states: &str) -> Result<Rule, String> {
    let states = parse_states(states, 2)?;
    if states == 2 {
        return Ok(Rule::of_table(table));
    }
    if table.get(0) {
        return Err("Generations rules with birth on 0 neighbours (B0) are not supported".into());
    }
    let name = match spell::lists(&table) {
        Some(spell::Lists { birth, survival, suffix }) => format!("{survival}/{birth}/{states}{suffix}"),
        None => format!("{}/{states}", spell::map(&table, table.neighbours())),
    };
    let colours = colours::gradient(states, colours::RED, colours::YELLOW);
    Ok(Rule::of_general(General::intern(Definition::new(name, Family::Generations(table), colours))))
}
