//! Groups cells that lie near one another.

use gigalife_core::{Point, Rect, cells::Tiles};
use rustc_hash::FxHashMap;

/// A position and the state of the cell there.
pub type Cell = (Point, u8);

/// Two cells are in one cluster if a chain of live cells joins them, each at most `reach` from the next on both axes.
pub fn clusters(cells: &Tiles, reach: i64) -> Vec<Vec<Cell>> {
    // The plane is cut into squares so small that any two cells of one square are within `reach` of each other. The
    // flood fill can then take a whole square at a time.
    let block_of = |cell: Point| Point::new(cell.x.div_euclid(reach + 1), cell.y.div_euclid(reach + 1));
    let mut blocks: FxHashMap<Point, Vec<Cell>> = FxHashMap::default();
    for (cell, state) in cells.live_states() {
        blocks.entry(block_of(cell)).or_default().push((cell, state));
    }
    let is_near = |(a, _): &Cell, (b, _): &Cell| (a.x - b.x).abs().max((a.y - b.y).abs()) <= reach;

    let mut clusters = Vec::new();
    for first in cells.live_cells().map(block_of) {
        let mut waiting: Vec<_> = blocks.remove_entry(&first).into_iter().collect();
        let mut cluster = Vec::new();
        while let Some((block, members)) = waiting.pop() {
            for beside in Rect::cell(block).grown(1).cells() {
                let touches = |others: &Vec<Cell>| others.iter().any(|a| members.iter().any(|b| is_near(a, b)));
                if blocks.get(&beside).is_some_and(touches) {
                    waiting.extend(blocks.remove_entry(&beside));
                }
            }
            cluster.extend(members);
        }
        if !cluster.is_empty() {
            clusters.push(cluster);
        }
    }
    clusters
}
