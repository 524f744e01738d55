//! Copies into the reference all the cells that can affect a window for some generations.

use gigalife_core::{
    Point, Rect, Result, Topology,
    cells::{Bitmap, Cells},
    geometry::Edges,
};
use gigalife_cpu::reference::Reference;

use crate::Simulation;

/// A window and the cells around it, copied onto a grid of their own with dead edges. Errors from those edges spread
/// inwards by the rule's range each generation, and the margin is just wide enough to keep them out of the window.
pub struct LightCone {
    pub reference: Reference,
    /// Adding this offset turns the universe's coordinates into the reference's.
    pub offset: Point,
    /// The parts of the universe that were copied.
    pub sources: Vec<Bitmap>,
}

/// A part of a light cone that crosses no edge of the grid.
struct Part {
    positions: Rect,
    /// The cells of the grid that appear at these positions, or `None` if the positions lie across a twisted edge.
    cells: Option<Rect>,
}

impl LightCone {
    /// The window must lie on the grid. If the cone crosses a twisted edge, `depth` must be at most 1.
    pub fn of(simulation: &Simulation, window: Rect, depth: u64) -> Result<Self> {
        let topology = simulation.topology();
        let mut cone = window.grown(depth as i64 * simulation.rule().range());
        if topology.edges() == Edges::Dead {
            cone = cone.intersection(topology.extent()).unwrap_or(window);
        }
        let own = Topology::bounded(cone.width(), cone.height())?;
        let offset = Point::new(own.origin().x - cone.left, own.origin().y - cone.top);
        let mut reference = Reference::new(simulation.rule(), own)?;
        reference.narrow_to(window.moved(offset.x, offset.y), depth);
        let mut set = |position: Point, state: u8| reference.set(position.moved(offset.x, offset.y), state);

        let mut sources = Vec::new();
        for Part { positions, cells } in parts(topology, cone) {
            if let Some(cells) = cells {
                let bitmap = simulation.read(cells)?;
                let (dx, dy) = (positions.left - cells.left, positions.top - cells.top);
                bitmap.live_states().for_each(|(cell, state)| set(cell.moved(dx, dy), state));
                sources.push(bitmap);
            } else {
                let bitmaps = simulation.read_all(&topology.runs_seen_at(positions.cells()))?;
                let state = |cell: Point| bitmaps.iter().map(|bitmap| bitmap.state(cell)).fold(0, u8::max);
                positions.cells().for_each(|at| set(at, topology.resolve(at).map_or(0, state)));
                sources.extend(bitmaps);
            }
        }
        Ok(Self { reference, offset, sources })
    }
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
