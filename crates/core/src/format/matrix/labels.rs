//! Detects column and row labels in a matrix, as pandas and R write them.
//!
//! Numbers count as labels only if they cannot be cells. That is so if they count up past the rule's highest state, if
//! the first line starts with an empty field, or if they count up in the first column below a line of column names.

use super::fields::{fields, has_empty_corner, is_unseparated, number};

#[derive(Clone, Copy, Default)]
pub struct Labels {
    pub above: bool,
    pub beside: bool,
    /// Whether the first row or column counts up like labels, although all its numbers are valid states.
    is_ambiguous: bool,
}

impl Labels {
    /// Detects labels from the first rows of a matrix. Pass more rows than the rule has `states`, if the matrix has
    /// that many. `names` is the number of words in the line above the rows.
    pub fn of(rows: &[&str], names: usize, states: u16) -> Self {
        let [first, second, ..] = rows[..] else { return Self::default() };
        if is_unseparated(second) {
            return Self::default();
        }
        let column =
            |skipped: usize| -> Vec<&str> { rows[skipped..].iter().flat_map(|row| fields(row).next()).collect() };
        let counts_past_states = |labels: &[&str]| last_of_sequence(labels).is_some_and(|last| last >= states.into());
        let (heading, width): (Vec<&str>, _) = (fields(first).collect(), fields(second).count());
        let has_corner = match heading.split_first() {
            // A table with row labels may have an empty top-left field. With spaces or tabs as separators that field
            // vanishes, so the heading is one field shorter than the rows below it.
            _ if heading.len() + 1 == width => last_of_sequence(&heading).is_some(),
            Some((_, names)) if has_empty_corner(first) => {
                last_of_sequence(names).is_some() || names.iter().all(|name| number(name).is_none())
            }
            Some((corner, names)) => number(corner).is_none() && counts_past_states(names),
            None => false,
        };
        let beside = column(1);
        if has_corner && (1..beside.len()).all(|at| !beside[..at].contains(&beside[at])) {
            return Self { above: true, beside: true, is_ambiguous: false };
        }
        let above = counts_past_states(&heading);
        let first_column = column(above.into());
        // At least three consecutive numbers are needed to suggest labels, because two often occur by chance.
        let counts = |labels: &[&str]| labels.len() > 2 && last_of_sequence(labels).is_some();
        let is_headed = names > 1 && (names == width || names + 1 == width);
        let beside = counts_past_states(&first_column) || is_headed && counts(&first_column);
        Self { above, beside, is_ambiguous: !above && !beside && (counts(&heading) || counts(&first_column)) }
    }

    pub fn note(self) -> Option<String> {
        let what = match (self.above, self.beside) {
            (true, true) => "row and the first column are",
            (true, false) => "row is",
            (false, true) => "column is",
            (false, false) if self.is_ambiguous => {
                return Some(
                    "the first row or column counts up, and is read as cells: delete it if it is labels".into(),
                );
            }
            (false, false) => return None,
        };
        Some(format!("the first {what} taken for labels"))
    }
}

/// If the labels are two or more consecutive numbers, returns the last.
fn last_of_sequence(labels: &[&str]) -> Option<f64> {
    let first = number(labels.first()?)?;
    let counts = labels.iter().zip(0..).all(|(label, step)| number(label) == Some(first + f64::from(step)));
    (counts && labels.len() > 1).then(|| first + (labels.len() - 1) as f64)
}
