//! Gathers the rim, the ring of cells just outside a twisted grid, before each pass. See `shaders/rim.wgsl`.
//!
//! Twisted grids (shifted tori, Klein bottles, cross-surfaces and spheres) therefore go one generation a pass.

use gigalife_core::{Point, Result, Topology};

use super::{
    bands::Bands,
    jobs::{INVOCATIONS, RimJob},
};
use crate::{Batch, Program, Workgroups};

pub struct Rim {
    pub cells: wgpu::Buffer,
    program: Program,
}

impl Rim {
    pub fn new(bands: &Bands, topology: &Topology) -> Result<Self> {
        let (gpu, grid) = (&bands.queue.gpu, bands.grid);
        let padded = grid.width().next_multiple_of(128);
        let bits = (2 * padded + 2 * (grid.height() + 2)).next_multiple_of(32);
        let table = gpu.storage("a twisted grid with sides this long", 8 * bits)?;

        // No band owns row `u32::MAX`, so a bit with this source stays dead.
        const NOWHERE: [u32; 2] = [0, u32::MAX];
        let source = |position: Point| {
            topology.resolve(position).map_or(NOWHERE, |cell| [(cell.x - grid.left) as u32, (cell.y - grid.top) as u32])
        };
        let mut sources: Vec<[u32; 2]> = Vec::new();
        for y in [grid.top - 1, grid.bottom] {
            sources.extend(grid.columns().map(|x| source(Point::new(x, y))));
            sources.resize(sources.len().next_multiple_of(128), NOWHERE);
        }
        for x in [grid.left - 1, grid.right] {
            sources.extend(grid.grown(1).rows().map(|y| source(Point::new(x, y))));
        }
        sources.resize(bits as usize, NOWHERE);
        gpu.write(&table, 0, &sources);

        let cells = gpu.storage("the rim", bits / 8 * u64::from(bands.planes))?;
        let text = bands.source().code(include_str!("../../../../shaders/rim.wgsl")).finish();
        Ok(Self {
            program: Program::new(&bands.queue, "the rim kernel", text, &bands.reading_layout, &[&table, &cells])?,
            cells,
        })
    }

    pub fn gather(&self, bands: &Bands, batch: &mut Batch, side: usize) -> Result<()> {
        let count = (self.cells.size() / 4) as u32;
        bands.list.iter().try_for_each(|band| {
            batch.dispatch(
                &self.program,
                &band.reading[side],
                RimJob { count },
                Workgroups::Direct(count.div_ceil(INVOCATIONS)),
            )
        })
    }
}
