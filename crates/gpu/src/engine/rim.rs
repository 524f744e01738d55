//! Gathers the rim, which is the cells just outside a twisted grid, before each batch of generations. See
//! `shaders/rim.wgsl`.
//!
//! Twisted grids are shifted tori, Klein bottles, cross-surfaces and spheres. The rim is read from the eight copies of
//! the grid that surround it when it is unfolded, so it can be no deeper than the grid's shorter side.

use gigalife_core::{Point, Result, Topology};

use super::{
    bands::{Bands, TEXEL_BYTES},
    jobs::{INVOCATIONS, RimJob},
};
use crate::{Batch, Program, Workgroups};

pub struct Rim {
    pub cells: wgpu::Buffer,
    program: Program,
    depth: u32,
}

/// Describes the grid and the eight shifted, flipped or turned copies that surround it when its edges are unfolded.
/// Each of the nine is encoded as the struct `Copy` of `shaders/rim.wgsl`.
fn copies(topology: &Topology) -> Vec<u32> {
    let grid = topology.extent();
    let (width, height) = (grid.width() as i64, grid.height() as i64);
    let source = |at: Point| topology.unfold(at).expect("a twisted grid has no dead edge");
    // `step` gives the direction (-1, 0 or 1) from one cell to an adjacent one, given the difference of their
    // coordinates. It works modulo the side, since the two cells may lie on opposite edges of the grid.
    let step =
        |difference: i64, side: i64| if difference.rem_euclid(side) > 1 { -1 } else { difference.rem_euclid(side) };
    let copy = |index: i64| {
        let corner = grid.corner().moved((index % 3 - 1) * width, (index / 3 - 1) * height);
        let (first, across, down) = (source(corner), source(corner.moved(1, 0)), source(corner.moved(0, 1)));
        let [across, down] = [across, down].map(|next| [step(next.x - first.x, width), step(next.y - first.y, height)]);
        [[first.x - grid.left, first.y - grid.top], across, down]
    };
    (0..9).flat_map(copy).flatten().map(|number| number as u32).collect()
}

impl Rim {
    pub fn new(bands: &Bands, topology: &Topology, depth: u32) -> Result<Self> {
        let (gpu, info) = (&bands.queue.gpu, bands.info());
        let entries = 2 * u64::from(depth) * (u64::from(info.columns) + 1) + u64::from(info.height);
        let cells =
            gpu.storage("a twisted grid with sides this long", entries * u64::from(bands.planes * TEXEL_BYTES))?;
        let copies = gpu.storage_of("the copies of the grid", &copies(topology))?;
        let text = bands.source().code(include_str!("../../../../shaders/rim.wgsl")).finish();
        let program = Program::new(&bands.queue, "the rim kernel", text, &bands.reading_layout, &[&cells], &[&copies])?;
        Ok(Self { cells, program, depth })
    }

    pub fn gather(&self, bands: &Bands, batch: &mut Batch, side: usize) -> Result<()> {
        let (entries, most) = ((self.cells.size() / u64::from(TEXEL_BYTES)) as u32, INVOCATIONS * Workgroups::MOST);
        for band in &bands.list {
            for first in (0..entries).step_by(most as usize) {
                let job = RimJob { first, count: most.min(entries - first), depth: self.depth };
                let workgroups = Workgroups::Direct(job.count.div_ceil(INVOCATIONS));
                batch.dispatch(&self.program, &band.reading[side], job, workgroups)?;
            }
        }
        Ok(())
    }
}
