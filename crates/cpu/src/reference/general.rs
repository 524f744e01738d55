//! The reference's step for rules with more states or a longer range, straight from the rule's definition.

use gigalife_core::{
    Point, Rect, Topology,
    rule::general::{Family, General},
};
use rustc_hash::{FxHashMap, FxHashSet};

/// Returns the next states of a rectangle, row by row. `state_at` is called for every cell within `range` of it.
pub fn stepped(general: &General, range: i64, generation: u64, rect: Rect, state_at: impl Fn(Point) -> u8) -> Vec<u8> {
    let around = rect.grown(range);
    let (states, width): (Vec<u8>, _) = (around.cells().map(state_at).collect(), around.width() as usize);
    let index = |cell: Point| (cell.y - around.top) as usize * width + (cell.x - around.left) as usize;
    let Family::LongRange(rule) = &general.definition.family else {
        return rect.cells().map(|cell| general.next_state(|dx, dy| states[index(cell.moved(dx, dy))])).collect();
    };
    // A neighbourhood may have a million cells, so each of its runs is counted as a difference of two prefix sums.
    let mut before = vec![0; states.len() + 1];
    for (at, &state) in states.iter().enumerate() {
        before[at + 1] = before[at] + u64::from(state == 1);
    }
    let runs: Vec<_> = (-range..=range).flat_map(|dy| rule.runs(dy).into_iter().map(move |run| (dy, run))).collect();
    let next = |cell: Point| {
        let at = |dx: i64, dy: i64| index(cell.moved(dx, dy));
        let count: u64 =
            runs.iter().map(|(dy, run)| before[at(*run.end(), *dy) + 1] - before[at(*run.start(), *dy)]).sum();
        general.aged(states[index(cell)], rule.at(generation).lives(states[index(cell)] == 1, count as u32))
    };
    rect.cells().map(next).collect()
}

/// Steps an unbounded universe (the plane, a tube or a strip), in squares around its live cells.
pub fn stepped_plane(
    general: &General,
    range: i64,
    generation: u64,
    topology: Topology,
    live: &FxHashMap<Point, u8>,
) -> FxHashMap<Point, u8> {
    let side = 2 * range.max(2);
    let near = |&cell: &Point| Rect::cell(cell).grown(range).blocks(Point::new(0, 0), side, side).cells();
    let mut next = FxHashMap::default();
    for square in live.keys().flat_map(near).collect::<FxHashSet<Point>>() {
        let rect = Rect::spanning(0..side, 0..side).moved(square.x * side, square.y * side);
        let states = stepped(general, range, generation, rect, |at| {
            topology.resolve(at).and_then(|cell| live.get(&cell).copied()).unwrap_or(0)
        });
        next.extend(
            rect.cells()
                .zip(states)
                .filter(|&(_, state)| state > 0)
                .filter_map(|(at, state)| Some((topology.resolve(at)?, state))),
        );
    }
    next
}
