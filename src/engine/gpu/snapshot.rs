//! Snapshots of the textures. A part is a block of texels, cut with no regard to bands or tiles, which
//! another device may cut elsewhere. Only the blocks that hold cells are moved.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    bands::Bands,
    texel::{Texel, deinterleave},
};
use crate::{
    Point, Rect, Result, Topology,
    cells::Bitmap,
    engine::{Layout, Snapshot},
};

/// Half a MiB a block.
const BLOCK_WIDTH: i64 = 8192;
const BLOCK_HEIGHT: i64 = 512;

pub const LAYOUT: Layout = Layout { name: "texels", decode };

/// The cells of the block in this column and row of blocks.
fn cells_of(grid: Rect, block: Point) -> Rect {
    let corner = grid.corner().moved(block.x * BLOCK_WIDTH, block.y * BLOCK_HEIGHT);
    Rect::spanning(corner.x..grid.right.min(corner.x + BLOCK_WIDTH), corner.y..grid.bottom.min(corner.y + BLOCK_HEIGHT))
}

/// The texel that holds a cell, in the part that holds these cells.
fn texel_at(part: &[u64], cells: Rect, cell: Point) -> Texel {
    let index =
        (cell.y - cells.top) as usize * cells.width().div_ceil(128) as usize + (cell.x - cells.left) as usize / 128;
    bytemuck::cast([part[2 * index], part[2 * index + 1]])
}

fn decode(topology: Topology, block: Point, part: &[u64]) -> Bitmap {
    let cells = cells_of(topology.extent(), block);
    Bitmap::from_words(cells, |start| {
        deinterleave(&texel_at(part, cells, start))[(start.x - cells.left) as usize / 64 % 2]
    })
}

impl Bands {
    async fn occupied_blocks(&self) -> Result<BTreeSet<Point>> {
        let blocks_of = |rect: Rect| rect.blocks(self.grid.corner(), BLOCK_WIDTH, BLOCK_HEIGHT).cells();
        Ok(self.occupied().await?.into_iter().flat_map(blocks_of).collect())
    }

    pub async fn snapshot(&self) -> Result<Snapshot> {
        let blocks = self.occupied_blocks().await?;
        let rects: Vec<Rect> = blocks.iter().map(|&block| cells_of(self.grid, block)).collect();
        let room_for = |rect: &Rect| Vec::with_capacity(2 * (rect.width().div_ceil(128) * rect.height()) as usize);
        let mut parts: Vec<Vec<u64>> = rects.iter().map(room_for).collect();
        self.download(&rects, |owner, _, texels| {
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
        let parts: Vec<Option<&Vec<u64>>> = blocks.iter().map(|block| snapshot.parts().get(block)).collect();
        on_edit(rects.iter().map(|&rect| self.mark_edited(rect)).sum());
        self.upload(&rects, |owner, start| parts[owner].map_or([0; 4], |part| texel_at(part, rects[owner], start)))
            .await
    }
}
