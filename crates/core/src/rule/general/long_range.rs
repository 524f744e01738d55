//! Larger than Life and HROT: birth and survival by a count over a large neighbourhood.

use std::ops::RangeInclusive;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Moore,
    VonNeumann,
    /// A shape that is neither a square nor a diamond. For each row from the top, it lists the runs of x offsets that
    /// are in the neighbourhood, from left to right.
    Runs(Vec<Vec<RangeInclusive<i64>>>),
}

impl Shape {
    /// Returns the shape made of the centre cell and the offsets within `range` that `is_member` accepts.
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

/// A long-range rule. Its counts are of cells in state 1, and always include the centre cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LongRange {
    /// The range is from 1 to 500.
    pub range: i64,
    pub shape: Shape,
    /// The counts at which a cell is born, which never include 0. Here and in `survival`, the intervals are sorted and
    /// disjoint.
    pub birth: Vec<RangeInclusive<u32>>,
    pub survival: Vec<RangeInclusive<u32>>,
    /// Under a B0 rule whose background would flash on and off, odd generations are stored inverted. They are stepped
    /// by this second rule, which has the same neighbourhood.
    pub odd: Option<Box<Self>>,
}

impl LongRange {
    /// Converts a B0 rule into an equivalent one under which empty space stays empty. The new rule steps cells that are
    /// stored inverted in the generations in which the background would be alive.
    pub fn with_dead_background(self) -> Self {
        if !self.lives(false, 0) {
            return self;
        }
        if self.lives(true, self.area()) {
            return self.of_inverted_cells().with_inverted_result();
        }
        Self { odd: Some(Box::new(self.of_inverted_cells())), ..self.with_inverted_result() }
    }

    /// Returns the rule to apply at this generation. It differs between even and odd generations only under a B0 rule
    /// whose background would flash on and off.
    pub fn at(&self, generation: u64) -> &Self {
        self.odd.as_deref().filter(|_| generation % 2 == 1).unwrap_or(self)
    }

    /// Returns the number of cells in the neighbourhood, including the centre.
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

    /// Returns the runs of x offsets that the neighbourhood has in the row `dy` below the centre.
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
