//! Snapshots of the textures. Each part is a fixed block of texels, independent of bands and tiles, since another
//! device may cut those differently. Only the blocks that hold cells are transferred.

use std::collections::{BTreeMap, BTreeSet};

use gigalife_core::{Point, Rect, Result, Topology, cells::Bitmap};
use gigalife_cpu::{Layout, Snapshot};

use super::{
    bands::Bands,
    texel::{Texel, deinterleave},
};

/// A block takes half a MiB for each bit plane.
const BLOCK_WIDTH: i64 = 8192;
const BLOCK_HEIGHT: i64 = 512;

pub const LAYOUT: Layout = Layout { name: "texels", decode };

/// The rectangle of cells in the block at this column and row of blocks.
fn cells_of(grid: Rect, block: Point) -> Rect {
    let corner = grid.corner().moved(block.x * BLOCK_WIDTH, block.y * BLOCK_HEIGHT);
    Rect::spanning(corner.x..grid.right.min(corner.x + BLOCK_WIDTH), corner.y..grid.bottom.min(corner.y + BLOCK_HEIGHT))
}

/// The number of bit planes in a part that covers these cells.
fn planes_of(part: &[u64], cells: Rect) -> usize {
    part.len() / (2 * cells.width().div_ceil(128) * cells.height()) as usize
}

/// Finds the texel that holds one bit plane of `cell`, in a part that covers `cells`.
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

    /// Restores a snapshot. `on_edit` is given the number of tiles flagged as edited, before any tile changes.
    pub async fn restore(&self, snapshot: &Snapshot, on_edit: impl FnOnce(u64)) -> Result<()> {
        let mut blocks = self.occupied_blocks().await?;
        blocks.extend(snapshot.parts().keys());
        let rects: Vec<Rect> = blocks.iter().map(|&block| cells_of(self.grid, block)).collect();
        let part_of = |(block, &rect)| snapshot.parts().get(block).map(|part| (part, planes_of(part, rect)));
        let parts: Vec<Option<(&Vec<u64>, usize)>> = blocks.iter().zip(&rects).map(part_of).collect();
        on_edit(rects.iter().map(|&rect| self.flag_edited(rect)).sum());
        // The snapshot has fewer bit planes if it was taken under a rule with fewer states.
        self.upload(&rects, |owner, start, plane| match parts[owner] {
            Some((part, planes)) if plane < planes => texel_at(part, rects[owner], planes, start, plane),
            _ => [0; 4],
        })
        .await
    }
}
