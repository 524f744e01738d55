//! The plainest possible Life, against which the other engines are checked.
//!
//! The reference steps a grid one cell at a time, and the plane as a set of coordinates. It shares the rule's
//! definition and `Topology::resolve` with the other engines, but no stepping, packing or circuit code. The tests check
//! those two shared parts against Golly.

mod general;

use gigalife_core::{
    Point, Rect, Result, Rule, Topology,
    cells::{Bitmap, Cells, Raster},
    geometry::off_the_plane,
    memory,
    rule::Table,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Count, Detail, HostEngine, Layout, Snapshot};

/// The offsets of the 3×3 neighbourhood, in the reading order that indexes a rule table.
const NEIGHBOURHOOD: [(i64, i64); 9] = [(-1, -1), (0, -1), (1, -1), (-1, 0), (0, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];

fn lives(table: &Table, cell: Point, is_alive: impl Fn(Point) -> bool) -> bool {
    table.get(NEIGHBOURHOOD.iter().fold(0, |index, &(dx, dy)| 2 * index + usize::from(is_alive(cell.moved(dx, dy)))))
}

/// The cells of a grid, row by row.
#[derive(Clone)]
struct Board {
    grid: Rect,
    cells: Vec<u8>,
}

impl Board {
    fn index(&self, cell: Point) -> usize {
        (cell.y - self.grid.top) as usize * self.grid.width() as usize + (cell.x - self.grid.left) as usize
    }

    fn get(&self, cell: Point) -> u8 {
        if self.grid.contains(cell) { self.cells[self.index(cell)] } else { 0 }
    }

    fn stepped(&self, table: &Table, topology: &Topology) -> Self {
        let (grid, width) = (self.grid, self.grid.width() as usize);
        let on_edge = |x: i64, y: i64| {
            u8::from(lives(table, Point::new(x, y), |at| topology.resolve(at).is_some_and(|seen| self.get(seen) == 1)))
        };
        let mut cells = Vec::with_capacity(self.cells.len());
        for (row, y) in grid.rows().enumerate() {
            if y == grid.top || y == grid.bottom - 1 || width < 3 {
                cells.extend(grid.columns().map(|x| on_edge(x, y)));
                continue;
            }
            let [above, middle, below] =
                [row - 1, row, row + 1].map(|row| self.cells[row * width..][..width].windows(3));
            let three = |cells: &[u8]| 4 * usize::from(cells[0]) + 2 * usize::from(cells[1]) + usize::from(cells[2]);
            cells.push(on_edge(grid.left, y));
            cells.extend(above.zip(middle).zip(below).map(|((above, middle), below)| {
                u8::from(table.get(64 * three(above) + 8 * three(middle) + three(below)))
            }));
            cells.push(on_edge(grid.right - 1, y));
        }
        Self { grid: self.grid, cells }
    }
}

#[derive(Clone)]
enum State {
    Grid(Board),
    Plane(FxHashMap<Point, u8>),
}

impl State {
    fn get(&self, cell: Point) -> u8 {
        match self {
            Self::Grid(board) => board.get(cell),
            Self::Plane(live) => live.get(&cell).copied().unwrap_or(0),
        }
    }

    /// Returns the cells with their states. A grid includes its dead cells, and the plane does not.
    fn cells(&self) -> Box<dyn Iterator<Item = (Point, u8)> + '_> {
        match self {
            Self::Grid(board) => Box::new(board.grid.cells().zip(board.cells.iter().copied())),
            Self::Plane(live) => Box::new(live.iter().map(|(&cell, &state)| (cell, state))),
        }
    }
}

#[derive(Clone)]
pub struct Reference {
    rule: Rule,
    topology: Topology,
    state: State,
    /// The previous generation, for counts and pictures of what changed.
    previous: Option<State>,
    /// If the caller has promised through `narrow_to` to read only part of the grid, this rectangle holds the cells
    /// that can affect that part. Cells outside it need not be stepped.
    wanted: Option<Rect>,
}

impl Default for Reference {
    /// Life on the empty plane.
    fn default() -> Self {
        let state = State::Plane(FxHashMap::default());
        Self { rule: Rule::life(), topology: Topology::UNBOUNDED, state, previous: None, wanted: None }
    }
}

impl Reference {
    pub fn new(rule: Rule, topology: Topology) -> Result<Self> {
        let state = match topology.grid() {
            Some(grid) => {
                memory::require(
                    2 * grid.area(),
                    format!("a {}x{} grid on the reference engine", grid.width(), grid.height()),
                )?;
                State::Grid(Board { grid, cells: vec![0; grid.area() as usize] })
            }
            None => State::Plane(FxHashMap::default()),
        };
        Ok(Self { rule, topology, state, previous: None, wanted: None })
    }

    /// Sets a cell's state. The cell must lie on the grid.
    pub fn set(&mut self, cell: Point, state: u8) {
        match &mut self.state {
            State::Grid(board) => {
                let index = board.index(cell);
                board.cells[index] = state;
            }
            State::Plane(live) if state > 0 => drop(live.insert(cell, state)),
            State::Plane(live) => drop(live.remove(&cell)),
        }
    }

    /// Promises that only this window will be read, for at most `generations`. Under a general rule, the cells that
    /// cannot affect the window are then not stepped.
    pub fn narrow_to(&mut self, window: Rect, generations: u64) {
        self.wanted = Some(window.grown(generations as i64 * self.rule.range()));
    }

    pub fn step(&mut self, generation: u64) -> Result<()> {
        let table = self.rule.step_table(generation);
        self.previous = None;
        let next = match (&self.state, self.rule.general()) {
            (State::Grid(board), None) => State::Grid(board.stepped(&table, &self.topology)),
            (State::Grid(board), Some(general)) => {
                let seen = |at: Point| self.topology.resolve(at).map_or(0, |seen| board.get(seen));
                self.wanted = self.wanted.map(|wanted| wanted.grown(-self.rule.range()));
                let part = self.wanted.and_then(|wanted| wanted.intersection(board.grid)).unwrap_or(board.grid);
                let mut next = Board { grid: board.grid, cells: vec![0; board.cells.len()] };
                for (cell, state) in
                    part.cells().zip(general::stepped(general, self.rule.range(), generation, part, seen))
                {
                    next.cells[board.index(cell)] = state;
                }
                State::Grid(next)
            }
            (State::Plane(live), None) => {
                let resolved = |at: Point| self.topology.resolve(at);
                let near = live.keys().flat_map(|cell| NEIGHBOURHOOD.map(|(dx, dy)| cell.moved(dx, dy)));
                let near: FxHashSet<Point> = near.filter_map(resolved).collect();
                let is_alive = |at: Point| resolved(at).is_some_and(|seen| live.contains_key(&seen));
                let next = near.into_iter().filter(|&cell| lives(&table, cell, is_alive));
                State::Plane(next.map(|cell| (cell, 1)).collect())
            }
            (State::Plane(live), Some(general)) => {
                State::Plane(general::stepped_plane(general, self.rule.range(), generation, self.topology, live))
            }
        };
        if matches!(&next, State::Plane(live) if !live.keys().all(|&cell| Rect::PLANE.contains(cell))) {
            return Err(off_the_plane());
        }
        self.previous = Some(std::mem::replace(&mut self.state, next));
        Ok(())
    }
}

impl Cells for Reference {
    fn occupied(&self) -> Vec<Rect> {
        match &self.state {
            State::Grid(board) => vec![board.grid],
            State::Plane(live) => live.keys().map(|&cell| Rect::cell(cell)).collect(),
        }
    }

    fn read(&self, rect: Rect) -> Result<Bitmap> {
        match &self.state {
            State::Plane(live) if (live.len() as u128) < rect.area() => {
                let mut bitmap = Bitmap::new(rect);
                live.iter().for_each(|(&cell, &state)| bitmap.set_live(cell, state));
                Ok(bitmap)
            }
            state if self.rule.states() == 2 => Ok(Bitmap::from_fn(rect, |cell| state.get(cell) == 1)),
            state => Ok(Bitmap::from_state_fn(rect, |cell| state.get(cell))),
        }
    }
}

/// The reference engine's snapshot format. Each piece of a snapshot is a run of 64 cells of one row, stored as one word
/// for each bit of the cells' states.
const LAYOUT: Layout = Layout {
    name: "words",
    decode: |_, start, words| {
        let plane = |&word: &u64| Bitmap::from_words(Rect::spanning(0..64, 0..1).moved(start.x, start.y), |_| word);
        Bitmap::from_planes(words.iter().map(plane).collect())
    },
};

impl HostEngine for Reference {
    fn advance_some(&mut self, generation: u64, _limit: u64) -> Result<u64> {
        self.step(generation).map(|()| 1)
    }

    fn count(&self, detail: Detail) -> Result<Count> {
        let is_live = |state: u8| if detail.only_odd { state % 2 == 1 } else { state != 0 };
        let live = || self.state.cells().filter(|&(_, state)| is_live(state));
        let mut count = Count { population: live().count() as u128, ..Count::default() };
        if let Some(before) = self.previous.as_ref().filter(|_| detail.changes) {
            let only_in = |one: &State, other: &State| {
                one.cells().filter(|&(cell, state)| is_live(state) && !is_live(other.get(cell))).count() as u128
            };
            count.births = only_in(&self.state, before);
            count.deaths = only_in(before, &self.state);
        }
        if detail.bounds {
            count.bounds = Rect::around(live().map(|(cell, _)| cell));
        }
        Ok(count)
    }

    fn write(&mut self, bitmap: &Bitmap) -> Result<()> {
        bitmap.rect().cells().for_each(|cell| self.set(cell, bitmap.state(cell)));
        Ok(())
    }

    fn layout(&self) -> Option<Layout> {
        Some(LAYOUT)
    }

    fn snapshot(&self) -> Result<Snapshot> {
        let mut parts = std::collections::BTreeMap::<Point, Vec<u64>>::new();
        for (cell, state) in gigalife_core::cells::Tiles::copy_of(self, Rect::PLANE)?.live_states() {
            let words = parts.entry(Point::new(cell.x & !63, cell.y)).or_insert_with(|| vec![0; self.rule.planes()]);
            words.iter_mut().zip(0..).for_each(|(word, bit)| *word |= u64::from(state >> bit & 1) << (cell.x & 63));
        }
        Ok(Snapshot::Parts(LAYOUT, parts))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        *self = Self::new(self.rule, self.topology)?;
        for bitmap in snapshot.bitmaps(self.topology) {
            bitmap.live_states().for_each(|(cell, state)| self.set(cell, state));
        }
        Ok(())
    }

    fn count_into(&self, raster: &mut Raster) -> Result<()> {
        let Some(rect) = raster.cells_within(self.topology.extent()) else { return Ok(()) };
        let before = self.previous.as_ref().unwrap_or(&self.state);
        let mut count = |rect: Rect| {
            let [now, before] = [&self.state, before].map(|state| Bitmap::from_state_fn(rect, |cell| state.get(cell)));
            raster.add_states(&now, Some(&before));
        };
        match (&self.state, before) {
            (State::Plane(live), State::Plane(before)) => {
                let died = before.keys().filter(|cell| !live.contains_key(cell));
                live.keys().chain(died).for_each(|&cell| count(Rect::cell(cell)));
            }
            _ => rect.pieces(1 << 16, 64).for_each(count),
        }
        Ok(())
    }
}
