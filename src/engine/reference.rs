//! The plainest possible Life, against which the other engines are checked.
//!
//! It shares the rule table and the topology with them, and no stepping, packing or circuit code.

use rustc_hash::FxHashSet;

use super::{HostEngine, Layout, Snapshot};
use crate::{
    Point, Rect, Result, Rule, Topology,
    cells::{Bitmap, Cells, Raster},
    geometry::off_the_plane,
    memory,
    rule::Table,
};

/// In the reading order that a rule table uses.
const NEIGHBOURHOOD: [(i64, i64); 9] = [(-1, -1), (0, -1), (1, -1), (-1, 0), (0, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];

fn lives(table: &Table, cell: Point, is_alive: impl Fn(Point) -> bool) -> bool {
    table.get(NEIGHBOURHOOD.iter().fold(0, |index, &(dx, dy)| 2 * index + usize::from(is_alive(cell.moved(dx, dy)))))
}

/// The cells of a grid, row by row.
#[derive(Clone)]
struct Board {
    grid: Rect,
    cells: Vec<bool>,
}

impl Board {
    fn index(&self, cell: Point) -> usize {
        (cell.y - self.grid.top) as usize * self.grid.width() as usize + (cell.x - self.grid.left) as usize
    }

    fn get(&self, cell: Point) -> bool {
        self.grid.contains(cell) && self.cells[self.index(cell)]
    }

    fn stepped(&self, table: &Table, topology: &Topology) -> Self {
        let (grid, width) = (self.grid, self.grid.width() as usize);
        let on_edge = |x: i64, y: i64| {
            lives(table, Point::new(x, y), |at| topology.resolve(at).is_some_and(|seen| self.get(seen)))
        };
        let mut cells = Vec::with_capacity(self.cells.len());
        for (row, y) in grid.rows().enumerate() {
            if y == grid.top || y == grid.bottom - 1 || width < 3 {
                cells.extend(grid.columns().map(|x| on_edge(x, y)));
                continue;
            }
            let [above, middle, below] =
                [row - 1, row, row + 1].map(|row| self.cells[row * width..][..width].windows(3));
            let three = |cells: &[bool]| 4 * usize::from(cells[0]) + 2 * usize::from(cells[1]) + usize::from(cells[2]);
            cells.push(on_edge(grid.left, y));
            cells.extend(
                above
                    .zip(middle)
                    .zip(below)
                    .map(|((above, middle), below)| table.get(64 * three(above) + 8 * three(middle) + three(below))),
            );
            cells.push(on_edge(grid.right - 1, y));
        }
        Self { grid: self.grid, cells }
    }
}

#[derive(Clone)]
enum State {
    Grid(Board),
    Plane(FxHashSet<Point>),
}

impl State {
    fn get(&self, cell: Point) -> bool {
        match self {
            Self::Grid(board) => board.get(cell),
            Self::Plane(live) => live.contains(&cell),
        }
    }
}

#[derive(Clone)]
pub struct Reference {
    rule: Rule,
    topology: Topology,
    state: State,
    /// The generation before, for pictures of what changed.
    previous: Option<State>,
}

impl Default for Reference {
    /// Life on the empty plane.
    fn default() -> Self {
        let state = State::Plane(FxHashSet::default());
        Self { rule: Rule::life(), topology: Topology::UNBOUNDED, state, previous: None }
    }
}

impl Reference {
    pub fn new(rule: Rule, topology: Topology) -> Result<Self> {
        let state = match topology.grid() {
            Some(grid) => {
                memory::require(
                    2 * grid.area(),
                    &format!("a {}x{} grid on the reference engine", grid.width(), grid.height()),
                )?;
                State::Grid(Board { grid, cells: vec![false; grid.area() as usize] })
            }
            None => State::Plane(FxHashSet::default()),
        };
        Ok(Self { rule, topology, state, previous: None })
    }

    /// The cell is on the grid.
    pub fn set(&mut self, cell: Point, alive: bool) {
        match &mut self.state {
            State::Grid(board) => {
                let index = board.index(cell);
                board.cells[index] = alive;
            }
            State::Plane(live) if alive => drop(live.insert(cell)),
            State::Plane(live) => drop(live.remove(&cell)),
        }
    }

    pub fn step(&mut self, generation: u64) -> Result<()> {
        let table = self.rule.step_table(generation);
        self.previous = None;
        let next = match &self.state {
            State::Grid(board) => State::Grid(board.stepped(&table, &self.topology)),
            State::Plane(live) => {
                let near: FxHashSet<Point> =
                    live.iter().flat_map(|cell| NEIGHBOURHOOD.map(|(dx, dy)| cell.moved(dx, dy))).collect();
                let next: FxHashSet<Point> =
                    near.into_iter().filter(|&cell| lives(&table, cell, |at| live.contains(&at))).collect();
                if !next.iter().all(|&cell| Rect::PLANE.contains(cell)) {
                    return Err(off_the_plane());
                }
                State::Plane(next)
            }
        };
        self.previous = Some(std::mem::replace(&mut self.state, next));
        Ok(())
    }
}

impl Cells for Reference {
    fn occupied(&self) -> Vec<Rect> {
        match &self.state {
            State::Grid(board) => vec![board.grid],
            State::Plane(live) => live.iter().map(|&cell| Rect::cell(cell)).collect(),
        }
    }

    fn read(&self, rect: Rect) -> Result<Bitmap> {
        match &self.state {
            State::Plane(live) if (live.len() as u128) < rect.area() => {
                let mut bitmap = Bitmap::new(rect);
                live.iter().for_each(|&cell| bitmap.or_word(cell, 1));
                Ok(bitmap)
            }
            state => Ok(Bitmap::from_fn(rect, |cell| state.get(cell))),
        }
    }
}

const LAYOUT: Layout = Layout {
    name: "words",
    decode: |_, start, words| Bitmap::from_words(Rect::spanning(0..64, 0..1).moved(start.x, start.y), |_| words[0]),
};

impl HostEngine for Reference {
    fn advance_some(&mut self, generation: u64, _limit: u64) -> Result<u64> {
        self.step(generation).map(|()| 1)
    }

    fn write(&mut self, bitmap: &Bitmap) -> Result<()> {
        bitmap.rect().cells().for_each(|cell| self.set(cell, bitmap.get(cell)));
        Ok(())
    }

    fn layout(&self) -> Option<Layout> {
        Some(LAYOUT)
    }

    fn snapshot(&self) -> Result<Snapshot> {
        let cells = crate::cells::Tiles::copy_of(self, Rect::PLANE)?;
        Ok(Snapshot::Parts(LAYOUT, cells.live_words().map(|(start, word)| (start, vec![word])).collect()))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        *self = Self::new(self.rule, self.topology)?;
        for (start, words) in snapshot.parts() {
            crate::cells::set_bits(words[0]).for_each(|bit| self.set(start.moved(bit as i64, 0), true));
        }
        Ok(())
    }

    fn count_into(&self, raster: &mut Raster) -> Result<()> {
        let Some(rect) = raster.cells_within(self.topology.extent()) else { return Ok(()) };
        let before = self.previous.as_ref().unwrap_or(&self.state);
        let count = |cell: Point| {
            raster.add_word(cell, self.state.get(cell).into(), (self.state.get(cell) != before.get(cell)).into())
        };
        match (&self.state, before) {
            (State::Plane(live), State::Plane(before)) => live.union(before).copied().for_each(count),
            _ => rect.cells().for_each(count),
        }
        Ok(())
    }
}
