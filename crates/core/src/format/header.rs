//! A pattern's metadata (name, rule, grid and generation), and the rules for placing its cells on a grid.

use crate::{
    Message,
    error::{Error, Result},
    geometry::{COORDINATE_LIMIT, Point, Rect, Topology, off_the_plane},
    rule::Rule,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Placement {
    /// The file gives absolute coordinates for its cells.
    #[default]
    Fixed,
    /// The file gives no position, so its cells start at (0, 0). On a bounded grid, the pattern is placed so that its
    /// rectangle of `width` by `height` cells is centred.
    Unpositioned { width: u64, height: u64 },
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header {
    pub name: Option<String>,
    pub comments: Vec<String>,
    pub rule: Option<Rule>,
    pub topology: Option<Topology>,
    pub generation: u64,
    pub placement: Placement,
}

impl Header {
    /// Formats the rule with its grid suffix, as Golly writes it: `B3/S23:T64,64`.
    pub fn rule_field(&self) -> String {
        format!("{}{}", self.rule.unwrap_or_default(), self.topology.unwrap_or(Topology::UNBOUNDED))
    }

    pub fn grid(&self) -> Option<Rect> {
        self.topology?.grid()
    }

    pub fn states(&self) -> u16 {
        self.rule.unwrap_or_default().states()
    }

    /// Whether the rule has more than two states or a range above 1. A file's checksum line needs version 2 for such a
    /// rule.
    pub fn has_general_rule(&self) -> bool {
        self.rule.is_some_and(|rule| rule.general().is_some())
    }

    /// Golly enlarges a grid to at least twice the range of a long-range rule. Returns that minimum side if this grid
    /// is smaller. Golly counts an infinite side as 0.
    pub fn widened_side(&self) -> Option<u64> {
        let least = self.rule?.range() as u64 * 2;
        let sides = self.topology.filter(|&topology| topology != Topology::UNBOUNDED)?.sides();
        (least > 2 && sides.iter().any(|side| side.unwrap_or(0) < least)).then_some(least)
    }

    /// Stores a comment line, or the pattern's name if the line starts with `Name:`.
    pub fn add_comment(&mut self, text: &str) {
        match text.trim_start().strip_prefix("Name:").filter(|_| self.name.is_none()) {
            Some(name) => self.name = Some(name.trim().to_owned()),
            None => self.comments.push(text.strip_prefix(' ').unwrap_or(text).trim_end().to_owned()),
        }
    }
}

impl Placement {
    /// The offset by which Golly moves a pattern when it places it on `grid`.
    pub fn offset_on(self, grid: Option<Rect>) -> Point {
        match (self, grid) {
            (Self::Unpositioned { width, height }, Some(grid))
                if (1..=grid.width()).contains(&width) && (1..=grid.height()).contains(&height) =>
            {
                Rect::centred(width as i64, height as i64).corner()
            }
            (Self::Unpositioned { .. }, Some(grid)) => {
                let at_edge = |first: i64| if first == -COORDINATE_LIMIT { 0 } else { first };
                Point::new(at_edge(grid.left), at_edge(grid.top))
            }
            _ => Point::new(0, 0),
        }
    }

    /// The offset that puts all the cells within `bounds` on the grid. A pattern that Golly would clip is centred
    /// instead, with a warning.
    pub fn fitting_offset(self, bounds: Option<Rect>, grid: Option<Rect>, notes: &mut Vec<Message>) -> Result<Point> {
        let offset = self.offset_on(grid);
        let Some((bounds, grid)) = bounds.zip(grid) else { return Ok(offset) };
        if grid.covers(bounds.moved(offset.x, offset.y)) {
            return Ok(offset);
        }
        let pattern_size = format!("{}x{}", bounds.width(), bounds.height());
        let grid_size = [grid.width(), grid.height()]
            .map(|side| if side > COORDINATE_LIMIT as u64 { "∞".into() } else { side.to_string() })
            .join("x");
        if bounds.width() > grid.width() || bounds.height() > grid.height() {
            return Err(Error::invalid(format!(
                "the pattern is {pattern_size} cells, larger than its {grid_size} grid"
            )));
        }
        notes.push(format!("the pattern's position lies off the {grid_size} grid, so it was centred").into());
        let centred = Rect::centred(bounds.width() as i64, bounds.height() as i64);
        Ok(Point::new(centred.left - bounds.left, centred.top - bounds.top))
    }
}

pub fn parse_position(text: &str) -> Result<Point> {
    let malformed = || Error::pattern(format!("expected a position such as -3,4, not '{}'", text.escape_debug()));
    let (x, y) = text.split_once(',').ok_or_else(malformed)?;
    // Coordinates are parsed as `i128`, so that a huge number is reported as out of range rather than malformed.
    let (Ok(x), Ok(y)) = (x.trim().parse::<i128>(), y.trim().parse::<i128>()) else { return Err(malformed()) };
    match (x.try_into(), y.try_into()) {
        (Ok(x), Ok(y)) if Rect::PLANE.contains((x, y)) => Ok(Point::new(x, y)),
        _ => Err(off_the_plane()),
    }
}

pub fn parse_generation(text: &str) -> Result<u64> {
    text.trim().parse().map_err(|_| {
        Error::pattern(format!("a generation is a whole number below 2^64, not '{}'", text.trim().escape_debug()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::ErrorKind;

    #[test]
    fn a_position_past_the_plane_is_a_limit_and_not_a_typing_error() {
        assert_eq!(parse_position(" -3, 4").unwrap(), Point::new(-3, 4));
        for text in ["3", "3;4", "3,x", "3,4,5"] {
            assert_eq!(parse_position(text).unwrap_err().kind(), ErrorKind::Pattern, "{text}");
        }
        for text in ["4000000000000000001,0", "0,-99999999999999999999"] {
            assert_eq!(parse_position(text).unwrap_err().kind(), ErrorKind::Limit, "{text}");
        }
    }
}
