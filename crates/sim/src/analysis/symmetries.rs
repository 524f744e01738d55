//! Finds the rotations and reflections under which a rule is symmetric.

use gigalife_core::{
    Rule,
    format::apgcode::{Orientation, SQUARE_ORIENTATIONS},
    rule::general::Family,
};

/// A rotation by 60°, on the hexagonal lattice whose cells do not touch to the north-east or south-west.
const SIXTH_OF_A_TURN: Orientation = [[1, -1], [1, 0]];

const TRANSPOSE: Orientation = [[0, 1], [1, 0]];

/// Returns the rule as a lookup table of the 3×3 neighbourhood, if it has two states and a range of 1. This converts a
/// rule that was loaded from a Golly rule file, for example.
pub fn as_table(rule: Rule) -> Option<Rule> {
    let Some(general) = rule.general() else { return Some(rule) };
    (rule.states() == 2 && rule.range() == 1 && !rule.alternates())
        .then(|| Rule::from_fn(|cells| general.next_state(|dx, dy| cells.get(dx as i32, dy as i32).into()) == 1))
}

/// Returns the rotations and reflections that leave the rule unchanged, the identity first. For a rule of more than two
/// states only the identity is returned, unless it is a long-range rule.
pub fn symmetries(rule: Rule) -> Vec<Orientation> {
    let rule = as_table(rule).unwrap_or(rule);
    let candidates = if rule.is_hexagonal() { hexagonal_orientations() } else { SQUARE_ORIENTATIONS.to_vec() };
    let keeps_rule = |&[[xx, xy], [yx, yy]]: &Orientation| {
        let turned = |x: i64, y: i64| (xx * x + xy * y, yx * x + yy * y);
        match rule.general().map(|general| &general.definition.family) {
            None => {
                let table = rule.step_table(0);
                let turned_rule = Rule::from_fn(|cells| {
                    table.of_cells(|x, y| {
                        let (x, y) = turned(x, y);
                        cells.get(x as i32, y as i32)
                    })
                });
                turned_rule == Rule::of_table(table)
            }
            Some(Family::LongRange(long)) => long
                .offsets()
                .map(|(x, y)| turned(x, y))
                .all(|(x, y)| y.abs() <= long.range && long.runs(y).iter().any(|run| run.contains(&x))),
            Some(_) => turned(1, 2) == (1, 2) && turned(2, 1) == (2, 1),
        }
    };
    candidates.into_iter().filter(keeps_rule).collect()
}

/// Whether the rule has every rotation and reflection of a square, or of a hexagon.
pub fn is_isotropic(rule: Rule) -> bool {
    symmetries(rule).len() >= SQUARE_ORIENTATIONS.len()
}

fn hexagonal_orientations() -> Vec<Orientation> {
    let product = |a: Orientation, b: Orientation| a.map(|row| [0, 1].map(|i| row[0] * b[0][i] + row[1] * b[1][i]));
    let turns = std::iter::successors(Some(SQUARE_ORIENTATIONS[0]), |&turn| Some(product(turn, SIXTH_OF_A_TURN)));
    turns.take(6).flat_map(|turn| [turn, product(turn, TRANSPOSE)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_lattice_has_its_own() {
        let count = |rule: &str| symmetries(rule.parse().unwrap()).len();
        let rules = ["B3/S23", "B2-a/S12", "B013/S2", "B2/S1V", "B2/S34H", "W30", "W90", "R5,C0,M1,S34..58,B34..45,NM"];
        assert_eq!(rules.map(count), [8, 8, 8, 8, 12, 1, 2, 8]);
    }
}
