//! Larger than Life and HROT: birth and survival by a count over a large neighbourhood.

use std::ops::RangeInclusive;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Moore,
    VonNeumann,
    /// Any other. For each row from the top, the runs of offsets that count, from left to right.
    Runs(Vec<Vec<RangeInclusive<i64>>>),
}

impl Shape {
    /// The middle cell, and the offsets within `range` that are members.
    pub fn from_fn(range: i64, is_member: impl Fn(i64, i64) -> bool) -> Self {
        let row = |dy: i64| {
            let mut runs: Vec<RangeInclusive<i64>> = Vec::new();
            for dx in (-range..=range).filter(|&dx| (dx, dy) == (0, 0) || is_member(dx, dy)) {
                match runs.last_mut() {
                    Some(run) if run.end() + 1 == dx => *run = *run.start()..=dx,
                    _ => runs.push(dx..=dx),
                }
            }
            runs
        };
        Self::Runs((-range..=range).map(row).collect())
    }
}

/// Counts are of the cells in state 1, and always take in the middle one, which is in every shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LongRange {
    /// From 1 to 500.
    pub range: i64,
    pub shape: Shape,
    /// In order, and apart from each other. No birth is on 0.
    pub birth: Vec<RangeInclusive<u32>>,
    pub survival: Vec<RangeInclusive<u32>>,
}

impl LongRange {
    /// The runs of offsets that count in the row `dy` below the middle.
    pub fn runs(&self, dy: i64) -> Vec<RangeInclusive<i64>> {
        match &self.shape {
            Shape::Moore => vec![-self.range..=self.range],
            Shape::VonNeumann => vec![dy.abs() - self.range..=self.range - dy.abs()],
            Shape::Runs(rows) => rows[(dy + self.range) as usize].clone(),
        }
    }

    pub fn offsets(&self) -> impl Iterator<Item = (i64, i64)> {
        (-self.range..=self.range).flat_map(|dy| self.runs(dy).into_iter().flatten().map(move |dx| (dx, dy)))
    }

    pub fn lives(&self, is_alive: bool, count: u32) -> bool {
        (if is_alive { &self.survival } else { &self.birth }).iter().any(|counts| counts.contains(&count))
    }
}
