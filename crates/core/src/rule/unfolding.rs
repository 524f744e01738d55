//! Tells whether a twisted grid can be stepped as if it were a part of the plane.

use super::{Rule, Table, general::Compiled, table::bit};
use crate::Topology;

impl Topology {
    /// Returns whether a grid with twisted edges, such as a Klein bottle, evolves just as the plane does when
    /// [`unfold`](Self::unfold) tiles it with flipped and turned copies of the grid. If so, an engine can read a deep
    /// halo across the edges, and advance many generations before it reads the next. The rule must be symmetric under
    /// those flips and turns. Long-range rules, and rules that run as decision diagrams, are assumed not to be.
    #[doc(hidden)]
    pub fn unfolds_under(&self, rule: &Rule) -> bool {
        let table = match rule.general().map(|general| general.compiled()) {
            None => rule.table,
            Some(Ok(Compiled::Gated(gated))) => gated.inner.table,
            Some(_) => return self.turns().is_empty(),
        };
        self.turns().iter().all(|&[[xx, xy], [yx, yy]]| {
            let turned = |index: usize| table.of_cells(|x, y| index & bit(xx * x + xy * y, yx * x + yy * y) != 0);
            Table::from_fn(turned) == table
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_needs_the_symmetry_of_its_grid() {
        let grids = [":T9+2,8", ":K9*,8", ":K9,8*", ":C9,8", ":S9"].map(|grid| grid.parse::<Topology>().unwrap());
        let unfolding = |rule: Rule| grids.map(|grid| u8::from(grid.unfolds_under(&rule)));
        for isotropic in ["B3/S23", "B2-a/S12", "B017/S1", "345/2/4", "WireWorld"] {
            assert_eq!(unfolding(isotropic.parse().unwrap()), [1; 5], "{isotropic}");
        }
        for hexagonal in ["B2/S34H", "34/2/3H"] {
            assert_eq!(unfolding(hexagonal.parse().unwrap()), [1, 0, 0, 0, 0], "{hexagonal}");
        }
        assert_eq!(unfolding(Rule::from_fn(|cells| cells.get(0, -1))), [1, 1, 0, 0, 0]);
        assert_eq!(unfolding(Rule::from_fn(|cells| cells.get(1, 0) ^ cells.get(-1, 0))), [1, 1, 1, 1, 0]);
        let pinwheel = [((0, -1), (1, -1)), ((1, 0), (1, 1)), ((0, 1), (-1, 1)), ((-1, 0), (-1, -1))];
        let turning = Rule::from_fn(|cells| pinwheel.iter().any(|&(a, b)| cells.get(a.0, a.1) && cells.get(b.0, b.1)));
        assert_eq!(unfolding(turning), [1, 0, 0, 0, 1]);
    }
}
