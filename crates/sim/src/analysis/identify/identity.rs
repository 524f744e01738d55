//! The result of identifying a pattern.

use std::fmt;

use gigalife_core::{Point, Rule};
use num_integer::gcd;

/// What a pattern does in the long run. It prints in plain words, such as `still life`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PatternKind {
    /// The pattern never changes.
    StillLife,
    /// The pattern recurs in the same place.
    Oscillator,
    /// The pattern recurs in another place.
    Spaceship,
    /// The pattern grows steadily, from a source that stays where it is.
    Gun,
    /// The pattern grows steadily, from a source that moves. Rakes count as puffers.
    Puffer,
    /// Every cell dies, or the pattern was empty.
    Dies,
    /// The pattern turns into still lifes, oscillators and spaceships that never meet again.
    Settles,
    /// The pattern was not recognised within the limit on generations.
    #[default]
    Unknown,
}

impl fmt::Display for PatternKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::StillLife => "still life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
            Self::Gun => "gun",
            Self::Puffer => "puffer",
            Self::Dies => "dies",
            Self::Settles => "settles",
            Self::Unknown => "unknown",
        })
    }
}

/// What [`Universe::identify`](crate::Universe::identify) found. It prints as one line, such as
/// `glider: spaceship, period 4, c/4 diagonal`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Identity {
    /// What the pattern does in the long run.
    pub kind: PatternKind,
    /// The least period. For a gun or a puffer it is the source's period, and for a pattern that settles, the ash's.
    pub period: Option<u64>,
    /// How far the pattern moves in a period, to the right and downwards. It is `None` if the parts go different ways.
    pub displacement: Option<(i64, i64)>,
    /// The speed of a pattern that moves, such as `c/4 diagonal`, `2c/5 orthogonal` or `(2,1)c/6`.
    pub speed: Option<String>,
    /// How many cells change in an average generation, in a two-state still life, oscillator or spaceship.
    pub heat: Option<f64>,
    /// Catagolue's code for a two-state still life, oscillator, spaceship, gun or puffer.
    pub apgcode: Option<String>,
    /// The pattern's common name, if it is one of Life's best-known objects.
    pub name: Option<&'static str>,
    /// The first generation from which the pattern is empty, or all its parts repeat. It is `None` if the pattern began
    /// past generation 0 and was stable already.
    pub stable_from: Option<u64>,
    /// Whether any part of the pattern moves or grows for ever.
    pub travels: bool,
    /// How many generations were run to identify the pattern.
    pub generations_run: u64,
}

impl Identity {
    /// Describes a pattern that has this period, and moves by `displacement` in each period.
    pub(super) fn repeating(kind: PatternKind, period: u64, displacement: Option<Point>, rule: Rule) -> Self {
        let motion = displacement.filter(|&by| by != Point::default());
        Self {
            kind,
            period: Some(period),
            displacement: displacement.map(|by| (by.x, by.y)),
            speed: motion.map(|by| speed(by, period, rule)),
            travels: displacement != Some(Point::default()),
            ..Self::default()
        }
    }
}

fn speed(by: Point, period: u64, rule: Rule) -> String {
    let (across, down) = (by.x.unsigned_abs(), by.y.unsigned_abs());
    // A move is made of steps along two axes. A hexagonal lattice has a third axis, along one diagonal, and there the
    // numbers of steps are the two smallest of |x|, |y| and |x - y|.
    let mut parts = [across, down, if rule.is_hexagonal() { by.x.abs_diff(by.y) } else { u64::MAX }];
    parts.sort_unstable();
    let common = gcd(gcd(parts[0], parts[1]), period);
    let (shorter, longer) = (parts[0] / common, parts[1] / common);
    let per = if period == common { "c".to_owned() } else { format!("c/{}", period / common) };
    let cells = if longer == 1 { String::new() } else { longer.to_string() };
    match shorter {
        0 => format!("{cells}{per} orthogonal"),
        _ if shorter == longer => format!("{cells}{per} diagonal"),
        _ => format!("({longer},{shorter}){per}"),
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = self.name {
            write!(f, "{name}: ")?;
        }
        write!(f, "{}", self.kind)?;
        match (self.kind, self.stable_from) {
            (PatternKind::Unknown, _) => write!(f, " after {} generations", self.generations_run)?,
            (PatternKind::Dies | PatternKind::Settles, Some(generation)) => write!(f, " at generation {generation}")?,
            _ => {}
        }
        if let Some(period) = self.period.filter(|_| self.kind != PatternKind::StillLife) {
            write!(f, ", period {period}")?;
        }
        match &self.speed {
            Some(speed) => write!(f, ", {speed}"),
            None if self.kind == PatternKind::Settles && self.travels => write!(f, ", with escaping spaceships"),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn speeds_are_in_lowest_terms() {
        let spelt = |x, y, period, rule: &str| speed(Point::new(x, y), period, rule.parse().unwrap());
        assert_eq!(spelt(-2, 0, 4, "Life"), "c/2 orthogonal");
        assert_eq!(spelt(0, 2, 5, "Life"), "2c/5 orthogonal");
        assert_eq!(spelt(8, -8, 96, "Life"), "c/12 diagonal");
        assert_eq!(spelt(-1, 2, 6, "Life"), "(2,1)c/6");
        assert_eq!(spelt(0, -1, 1, "B2/S"), "c orthogonal");
        assert_eq!(spelt(1, 1, 4, "B2/S34H"), "c/4 orthogonal");
        assert_eq!(spelt(2, 1, 4, "B2/S34H"), "c/4 diagonal");
    }
}
