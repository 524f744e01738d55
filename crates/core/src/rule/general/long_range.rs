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
    /// What steps the odd generations, if B0 makes them differ from the even ones. It has the same shape.
    pub odd: Option<Box<Self>>,
}

impl LongRange {
    /// Turns a rule with birth on 0 into the one that its stored cells follow. As under any B0 rule, those are
    /// inverted whenever the background is alive.
    pub fn with_dead_background(self) -> Self {
        if !self.lives(false, 0) {
            return self;
        }
        if self.lives(true, self.area()) {
            return self.of_inverted_cells().with_inverted_result();
        }
        Self { odd: Some(Box::new(self.of_inverted_cells())), ..self.with_inverted_result() }
    }

    /// The rule that takes the stored cells of this generation to the next.
    pub fn at(&self, generation: u64) -> &Self {
        self.odd.as_deref().filter(|_| generation % 2 == 1).unwrap_or(self)
    }

    /// The cells of the neighbourhood, with the middle one.
    pub fn area(&self) -> u32 {
        self.offsets().count() as u32
    }

    fn of_inverted_cells(&self) -> Self {
        let area = self.area();
        let mirrored = |all: &[RangeInclusive<u32>]| {
            all.iter().rev().map(|counts| area - counts.end()..=area - counts.start()).collect()
        };
        Self { birth: mirrored(&self.survival), survival: mirrored(&self.birth), ..self.clone() }
    }

    fn with_inverted_result(&self) -> Self {
        let area = self.area();
        let gaps = |all: &[RangeInclusive<u32>]| {
            let starts = [0].into_iter().chain(all.iter().map(|counts| counts.end() + 1));
            let ends = all.iter().map(|counts| *counts.start()).chain([area + 1]);
            starts.zip(ends).filter(|(start, end)| start < end).map(|(start, end)| start..=end - 1).collect()
        };
        Self { birth: gaps(&self.birth), survival: gaps(&self.survival), ..self.clone() }
    }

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
