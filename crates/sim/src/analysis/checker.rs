//! Runs the reference, the simplest and most trusted engine, on a copy of a universe's cells, so that a fast engine's
//! results can be checked against it.
//!
//! A small universe is copied whole. A window of a large one is copied with its light cone: every cell that can affect
//! the window for some generations.

use gigalife_core::{
    Point, Rect, Result, Topology,
    cells::{AsyncCells, Bitmap, Cells, Tiles},
    geometry::Edges,
};
use gigalife_cpu::reference::Reference;

use super::difference::{Comparison, Difference};
use crate::Universe;

/// The simple reference engine, running a copy of a universe or of one rectangle of it. Its cells are read in the
/// universe's coordinates.
#[derive(Clone)]
pub struct Checker {
    reference: Reference,
    /// Adding this offset to a position in the universe gives the position in the reference engine's copy.
    offset: Point,
    /// The rectangle of the universe in which the reference engine's copy is exact, and so can be compared.
    pub window: Rect,
    pub generation: u64,
    /// For how many more generations the copy stays exact in the rectangle being checked, before errors from the copy's
    /// edges arrive. It is `None` if the whole universe was copied.
    pub reach: Option<u64>,
    /// The regions of the universe that were copied, with the cells that they had at the time, so that a failed check
    /// can be replayed from its start.
    pub sources: Vec<(Rect, Tiles)>,
}

impl Checker {
    pub async fn of_whole(universe: &Universe) -> Result<Self> {
        let (cells, window) = (universe.copy_cells().await?, universe.topology().extent());
        let mut reference = Reference::new(universe.rule(), universe.topology())?;
        cells.live_states().for_each(|(cell, state)| reference.set(cell, state));
        let (generation, sources) = (universe.generation(), vec![(window, cells)]);
        Ok(Self { reference, offset: Point::default(), window, generation, reach: None, sources })
    }

    /// Copies a rectangle and its light cone onto a grid of their own with dead edges. Errors from those edges spread
    /// inwards by the rule's range each generation, and so stay out of `window` for `depth` generations.
    ///
    /// `window` must lie on the grid. If the cone crosses the grid's edge and [`cuts_cones`] is true, `depth` must be
    /// at most 1.
    pub async fn of_window(universe: &Universe, window: Rect, depth: u64) -> Result<Self> {
        let topology = universe.topology();
        let mut cone = window.grown(depth as i64 * universe.rule().range());
        if topology.edges() == Edges::Dead {
            cone = cone.intersection(topology.extent()).unwrap_or(window);
        }
        let own = Topology::bounded(cone.width(), cone.height())?;
        let offset = Point::new(own.origin().x - cone.left, own.origin().y - cone.top);
        let mut reference = Reference::new(universe.rule(), own)?;
        reference.narrow_to(window.moved(offset.x, offset.y), depth);
        let mut set = |position: Point, state: u8| reference.set(position.moved(offset.x, offset.y), state);

        let mut sources = Vec::new();
        for Part { positions, cells } in parts(topology, cone) {
            if let Some(cells) = cells {
                let bitmap = universe.fetch(cells).await?;
                let (dx, dy) = (positions.left - cells.left, positions.top - cells.top);
                bitmap.live_states().for_each(|(cell, state)| set(cell.moved(dx, dy), state));
                sources.push(bitmap);
            } else {
                let bitmaps = universe.fetch_all(&cells_seen_at(topology, positions)).await?;
                let state = |cell: Point| bitmaps.iter().map(|bitmap| bitmap.state(cell)).fold(0, u8::max);
                positions.cells().for_each(|at| set(at, topology.unfold(at).map_or(0, state)));
                sources.extend(bitmaps);
            }
        }
        let with_tiles = |bitmap: &Bitmap| {
            let mut tiles = Tiles::default();
            tiles.or_bitmap(bitmap);
            (bitmap.rect(), tiles)
        };
        let (generation, sources) = (universe.generation(), sources.iter().map(with_tiles).collect());
        Ok(Self { reference, offset, window, generation, reach: Some(depth), sources })
    }

    /// Advances the reference engine's copy by one generation. The copy must not have run out of exact generations.
    pub fn step(&mut self) -> Result<()> {
        self.reference.step(self.generation)?;
        self.generation += 1;
        self.reach = self.reach.map(|reach| reach - 1);
        Ok(())
    }

    /// Returns the first cell of the checked rectangle on which `universe` and the reference engine differ. Both must
    /// be at the same generation.
    pub async fn difference(&self, universe: &Universe) -> Result<Option<Difference>> {
        // The rectangle being checked may be the whole plane, so only its occupied tiles are read.
        let (found, expected) = (Tiles::fetch_from(universe, self.window).await?, Tiles::copy_of(self, self.window)?);
        if found == expected {
            return Ok(None);
        }
        let mut differences = Vec::new();
        for rect in [found.occupied(), expected.occupied()].concat() {
            differences.extend(Comparison::of(universe, &found.read(rect)?, &expected.read(rect)?).first);
        }
        Ok(differences.into_iter().min_by_key(Difference::cell))
    }
}

impl Cells for Checker {
    fn occupied(&self) -> Vec<Rect> {
        self.reference.occupied().iter().map(|rect| rect.moved(-self.offset.x, -self.offset.y)).collect()
    }

    fn read(&self, rect: Rect) -> Result<Bitmap> {
        let Point { x, y } = self.offset;
        Ok(self.reference.read(rect.moved(x, y))?.moved(Point::new(-x, -y)))
    }
}

/// Whether a light cone may reach only one cell past the grid's edges. That is so if the edges join with a flip or a
/// turn and the rule lacks that symmetry: the cells beyond an edge are then a flipped copy of the grid, which the rule
/// would step differently from the real cells.
pub fn cuts_cones(universe: &Universe) -> bool {
    universe.topology().edges() == Edges::Twisted && !universe.topology().unfolds_under(&universe.rule())
}

/// Takes positions beyond the edge of a wrapped grid, and returns rectangles that hold the grid's cells which appear
/// there. Across an edge that joins with a shift there may be two.
fn cells_seen_at(topology: Topology, positions: Rect) -> Vec<Rect> {
    let mut rects: Vec<Rect> = Vec::new();
    for cell in positions.cells().filter_map(|position| topology.unfold(position)) {
        match rects.iter_mut().find(|rect| rect.grown(1).contains(cell)) {
            Some(rect) => *rect = rect.union(Rect::cell(cell)),
            None => rects.push(Rect::cell(cell)),
        }
    }
    rects
}

/// A part of a light cone that crosses no edge of the grid.
struct Part {
    positions: Rect,
    /// The grid's own cells that appear at `positions` once the grid wraps round. It is `None` across an edge that
    /// joins with a flip or a shift, where those cells need not form one rectangle.
    cells: Option<Rect>,
}

/// Cuts a light cone at the edges of the grid. A cone can wrap around a narrow grid many times.
fn parts(topology: Topology, cone: Rect) -> Vec<Part> {
    let grid = topology.extent_beside(cone);
    let (width, height) = (grid.width() as i64, grid.height() as i64);
    let part = |copy: Point| {
        let (dx, dy) = (copy.x * width, copy.y * height);
        let positions = cone.intersection(grid.moved(dx, dy))?;
        let is_plain = topology.edges() != Edges::Twisted || grid.covers(positions);
        Some(Part { positions, cells: is_plain.then(|| positions.moved(-dx, -dy)) })
    };
    cone.blocks(grid.corner(), width, height).cells().filter_map(part).collect()
}
