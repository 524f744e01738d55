//! Snapshots of the textures. A part is a block of texels, cut with no regard to bands or tiles, which
//! another device may cut elsewhere. Only the blocks that hold cells are moved.

use std::collections::{BTreeMap, BTreeSet};

use gigalife_core::{Point, Rect, Result, Topology, cells::Bitmap};
use gigalife_cpu::{Layout, Snapshot};

use super::{
    bands::Bands,
    texel::{Texel, deinterleave},
};

/// Half a MiB a block, for each plane.
const BLOCK_WIDTH: i64 = 8192;
const BLOCK_HEIGHT: i64 = 512;

pub const LAYOUT: Layout = Layout { name: "texels", decode };

/// The cells of the block in this column and row of blocks.
fn cells_of(grid: Rect, block: Point) -> Rect {
    let corner = grid.corner().moved(block.x * BLOCK_WIDTH, block.y * BLOCK_HEIGHT);
    Rect::spanning(corner.x..grid.right.min(corner.x + BLOCK_WIDTH), corner.y..grid.bottom.min(corner.y + BLOCK_HEIGHT))
}

/// Of the part that holds these cells.
fn planes_of(part: &[u64], cells: Rect) -> usize {
    part.len() / (2 * cells.width().div_ceil(128) * cells.height()) as usize
}

/// The texel that holds one bit of a cell, in the part that holds these cells in so many planes.
fn texel_at(part: &[u64], cells: Rect, planes: usize, cell: Point, plane: usize) -> Texel {
    let line = (cell.y - cells.top) as usize * planes + plane;
    let index = line * cells.width().div_ceil(128) as usize + (cell.x - cells.left) as usize / 128;
    bytemuck::cast([part[2 * index], part[2 * index + 1]])
}

fn decode(topology: Topology, block: Point, part: &[u64]) -> Bitmap {
    let cells = cells_of(topology.extent(), block);
    let planes = planes_of(part, cells);
    let bitmap = |plane: usize| {
        Bitmap::from_words(cells, |start| {
            deinterleave(&texel_at(part, cells, planes, start, plane))[(start.x - cells.left) as usize / 64 % 2]
        })
    };
    Bitmap::from_planes((0..planes).map(bitmap).collect())
}

impl Bands {
    async fn occupied_blocks(&self) -> Result<BTreeSet<Point>> {
        let blocks_of = |rect: Rect| rect.blocks(self.grid.corner(), BLOCK_WIDTH, BLOCK_HEIGHT).cells();
        Ok(self.occupied().await?.into_iter().flat_map(blocks_of).collect())
    }

    pub async fn snapshot(&self) -> Result<Snapshot> {
        let blocks = self.occupied_blocks().await?;
        let rects: Vec<Rect> = blocks.iter().map(|&block| cells_of(self.grid, block)).collect();
        let room_for = |rect: &Rect| {
            Vec::with_capacity(2 * self.planes as usize * (rect.width().div_ceil(128) * rect.height()) as usize)
        };
        let mut parts: Vec<Vec<u64>> = rects.iter().map(room_for).collect();
        self.download(self.side, &rects, |owner, _, _, texels| {
            parts[owner].extend(texels.iter().copied().flat_map(bytemuck::cast::<Texel, [u64; 2]>));
        })
        .await?;
        let mut parts: BTreeMap<Point, Vec<u64>> = blocks.into_iter().zip(parts).collect();
        parts.retain(|_, part| part.iter().any(|&word| word != 0));
        Ok(Snapshot::Parts(LAYOUT, parts))
    }

    /// `on_edit` is told how many tiles are marked as edited, before any of them changes.
    pub async fn restore(&self, snapshot: &Snapshot, on_edit: impl FnOnce(u64)) -> Result<()> {
        let mut blocks = self.occupied_blocks().await?;
        blocks.extend(snapshot.parts().keys());
        let rects: Vec<Rect> = blocks.iter().map(|&block| cells_of(self.grid, block)).collect();
        let part_of = |(block, &rect)| snapshot.parts().get(block).map(|part| (part, planes_of(part, rect)));
        let parts: Vec<Option<(&Vec<u64>, usize)>> = blocks.iter().zip(&rects).map(part_of).collect();
        on_edit(rects.iter().map(|&rect| self.mark_edited(rect)).sum());
        // The snapshot may be from under a rule with fewer states.
        self.upload(&rects, |owner, start, plane| match parts[owner] {
            Some((part, planes)) if plane < planes => texel_at(part, rects[owner], planes, start, plane),
            _ => [0; 4],
        })
        .await
    }
}
