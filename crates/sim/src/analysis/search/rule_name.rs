//! Names the rule of a search as its users write it.

use gigalife_core::{
    Rule,
    rule::{Table, neighbour_bit},
};

/// Spells an isotropic hexagonal rule with letters, as in `B2o/S2m34H`, and any other rule as `Rule` prints it. `Rule`
/// prints such a hexagonal rule as a MAP string, and must go on doing so, because the checksums in saved files cover
/// that spelling.
pub fn rule_name(rule: Rule) -> String {
    let canonical = rule.to_string();
    let lettered = canonical.starts_with("MAP").then(|| with_hexagonal_letters(rule)).flatten();
    lettered.filter(|name| name.parse().is_ok_and(|named: Rule| named == rule)).unwrap_or(canonical)
}

fn with_hexagonal_letters(rule: Rule) -> Option<String> {
    // A B0 rule is stepped with a lookup table whose results, and perhaps inputs, are inverted, so that empty space
    // stays empty. The rule's own table is recovered by trying each inversion until one gives the same rule.
    let stored = rule.step_table(0);
    let table =
        [stored, !stored, !stored.of_inverted_cells()].into_iter().find(|&table| Rule::of_table(table) == rule)?;
    let [birth, survival] =
        [0, neighbour_bit(0, 0)].map(|centre| (0..=6).map(|count| item(&table, centre, count)).collect::<String>());
    Some(format!("B{birth}/S{survival}H"))
}

/// Spells one neighbour count of a hexagonal rule's birth or survival list, such as `2`, or `2op` if only the
/// arrangements `o` and `p` of two neighbours count. It is empty if none of them do.
fn item(table: &Table, centre: usize, count: u32) -> String {
    // To learn which arrangements of neighbours a count or a letter stands for, a rule with only that item is parsed.
    let takes = |item: String| {
        let Ok(sample) = format!("B/S{item}H").parse::<Rule>() else { return false };
        let sample = sample.step_table(0);
        (0..512).filter(|&cells| sample.get(cells)).all(|cells| table.get(cells - neighbour_bit(0, 0) + centre))
    };
    if takes(count.to_string()) {
        return count.to_string();
    }
    let letters: String = "omp".chars().filter(|letter| takes(format!("{count}{letter}"))).collect();
    if letters.is_empty() { letters } else { format!("{count}{letters}") }
}
