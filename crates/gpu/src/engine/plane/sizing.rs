//! Chooses the grid that holds the cells of the plane, and finds how long they are certain to stay on it.

use gigalife_core::{Rect, Topology};
use gigalife_cpu::Steps;

/// The empty margin round the cells, when empty tiles are skipped and so cost only memory. The host measures the cells'
/// bounds each time that light could have crossed the margin. That stalls the device, so the margin is wide enough for
/// about a hundred dispatches.
const SKIPPED_MARGIN: i64 = 2048;

/// The margin where empty tiles may be stepped too: with skipping off, or under a long-range rule.
const STEPPED_MARGIN: i64 = 512;

/// The empty margin round the cells when memory is short. No dispatch advances more generations than this, so at least
/// one always fits.
const LEAST_MARGIN: i64 = 32;

/// A large pattern's margin is this fraction of its side. Moving the cells then costs a fixed share of the time.
const MARGIN_DIVISOR: u64 = 8;

/// A grid's edges lie on multiples of these. Its rows are then whole tiles, so every such grid has the same step
/// kernel. Texels line up between grids, so that they can be copied, and with the blocks of pictures and snapshots.
const ALIGNMENT: [i64; 2] = [256, 128];

#[derive(Clone, Copy)]
pub struct Sizing {
    topology: Topology,
    /// How many cells a pattern can spread in a generation.
    range: i64,
    usual_margin: i64,
}

impl Sizing {
    pub fn new(topology: Topology, range: i64, skips: bool) -> Self {
        let usual_margin = if skips && range == 1 { SKIPPED_MARGIN } else { STEPPED_MARGIN.max(4 * range) };
        Self { topology, range, usual_margin }
    }

    /// The grids that would hold these cells, from the usual one down to the tightest.
    pub fn grids_for(self, cells: Rect) -> impl Iterator<Item = Rect> {
        let least = LEAST_MARGIN.max(2 * self.range);
        let usual = [cells.width(), cells.height()].map(|side| self.usual_margin.max((side / MARGIN_DIVISOR) as i64));
        let narrower =
            move |margins: &[i64; 2]| (*margins != [least; 2]).then(|| margins.map(|margin| least.max(margin / 2)));
        std::iter::successors(Some(usual), narrower).map(move |[x, y]| {
            let [width, height] = ALIGNMENT;
            let grown = Rect::spanning(cells.left - x..cells.right + x, cells.top - y..cells.bottom + y);
            let Rect { left, top, right, bottom } = grown.blocks(Default::default(), width, height);
            let grid =
                self.topology.extent_beside(Rect::spanning(left * width..right * width, top * height..bottom * height));
            grid.intersection(Rect::PLANE).unwrap_or(grid)
        })
    }

    /// The least distance from the cells to an edge of the grid beyond which the universe goes on, which is negative if
    /// they reach past it.
    fn clearance(self, grid: Rect, cells: Rect) -> i64 {
        let across = (cells.left - grid.left).min(grid.right - cells.right);
        let down = (cells.top - grid.top).min(grid.bottom - cells.bottom);
        match self.topology.sides() {
            [Some(_), _] => down,
            [_, Some(_)] => across,
            _ => across.min(down),
        }
    }

    /// Whether `other` is so much roomier for these cells than `grid`, or so much smaller, that they should move there.
    pub fn is_worth_moving(self, grid: Rect, other: Rect, cells: Rect) -> bool {
        self.clearance(grid, cells).saturating_mul(2) < self.clearance(other, cells) || grid.area() / 4 > other.area()
    }

    /// The most generations after which cells that spread at the speed of light are all still on the grid.
    pub fn safe_generations(self, grid: Rect, cells: Rect) -> u64 {
        (self.clearance(grid, cells) / self.range).max(0) as u64
    }

    /// The part of the grid that these cells can reach in so many generations.
    pub fn spread(self, grid: Rect, cells: Rect, generations: u64) -> Rect {
        let distance = generations.min(u32::MAX.into()) as i64 * self.range;
        cells.grown(distance).intersection(grid).unwrap_or(grid)
    }
}

/// Shortens a request to at most `most` generations. If it can, it ends after a whole number of the GPU's usual passes
/// of `depth` generations, since a shorter pass has to step every settled tile again.
pub fn shortened(steps: Steps, most: u64, depth: u64) -> Steps {
    let end = steps.from.saturating_add(most);
    if end >= steps.to {
        return steps;
    }
    // A pass always ends where a population count is due, so whole passes are counted from the last such generation.
    let start = steps.count_every.map_or(0, |every| end - end % every).max(steps.from);
    let whole_passes = end - (end - start) % depth;
    Steps { to: if whole_passes > steps.from { whole_passes } else { end }, ..steps }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use gigalife_core::Rule;

    use super::*;
    use crate::engine::{Card, Kernel, bands::base_source};

    #[test]
    fn light_is_safe_until_it_fills_the_outermost_row_or_column() {
        let (grid, cells) = (Rect::spanning(0..256, 0..128), Rect::spanning(20..200, 50..98));
        let safe =
            |topology: &str, range| Sizing::new(topology.parse().unwrap(), range, true).safe_generations(grid, cells);
        assert_eq!(
            [safe("", 1), safe("", 7), safe("", 21), safe(":T256,0", 1), safe(":P0,128", 1)],
            [20, 2, 0, 30, 20]
        );
    }

    #[test]
    fn grids_shrink_to_the_least_margin_and_keep_to_the_topology() {
        let cells = Rect::spanning(-3..80_000, 1..2);
        let grids =
            |topology: &str, cells| Vec::from_iter(Sizing::new(topology.parse().unwrap(), 1, true).grids_for(cells));
        assert_eq!(grids("", cells)[0], Rect::spanning(-10_240..90_112, -2048..2176));
        assert_eq!(grids("", cells).last(), Some(&Rect::spanning(-256..80_128, -128..128)));
        assert_eq!(grids(":T0,7", cells)[0], Rect::spanning(-10_240..90_112, -3..4));
        let last_cell = Rect::cell((Rect::PLANE.right - 1, Rect::PLANE.top).into());
        assert!(grids("", last_cell).iter().all(|grid| grid.covers(last_cell) && Rect::PLANE.covers(*grid)));
    }

    #[test]
    fn every_grid_has_the_same_kernel() {
        let config = Card::default().candidates()[0];
        let source = |grid: Rect| {
            let kernel = Kernel::new(&Rule::life(), &Topology::torus(1, 1).unwrap().cut_to(grid), config, true);
            kernel.unwrap().step_source(base_source(false, 1))
        };
        let grids = Sizing::new(Topology::UNBOUNDED, 1, true).grids_for(Rect::spanning(7..30_001, -900..5));
        assert_eq!(BTreeSet::from_iter(grids.map(source)).len(), 1);
    }

    #[test]
    fn a_shortened_request_ends_on_a_whole_pass() {
        let end =
            |count_every, most| shortened(Steps { from: 5, to: 999, count_every, ..Steps::default() }, most, 24).to;
        assert_eq!([end(None, 100), end(None, 23), end(None, 994), end(None, u64::MAX)], [101, 28, 999, 999]);
        assert_eq!([end(Some(50), 100), end(Some(50), 94), end(Some(500), 100)], [100, 98, 101]);
    }
}
