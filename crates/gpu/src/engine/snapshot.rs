//! Snapshots of the GPU engine's cells. A snapshot is a set of parts, each the raw texels of one fixed rectangle (a
//! block). Blocks do not follow the engine's tiles or textures, since another device may cut the grid differently, and
//! on the unbounded plane the grid itself is replaced as the pattern grows. Only blocks that hold cells are
//! transferred.

use std::collections::{BTreeMap, BTreeSet};

use gigalife_core::{Point, Rect, Result, Topology, cells::Bitmap};
use gigalife_cpu::{Layout, Snapshot};

use super::{
    bands::Bands,
    texel::{Texel, deinterleave},
};

pub const LAYOUT: Layout = Layout { name: "texels", decode };

/// The width and height of the blocks of cells that a snapshot is stored in. On a finite grid a block takes half a MiB
/// for each bit of a state. On an unbounded one it takes only 32 KiB, since every escaping spaceship needs its own.
fn block_size(topology: Topology) -> [i64; 2] {
    if topology.grid().is_some() { [8192, 512] } else { [4096, 64] }
}

/// The rectangle of cells that a snapshot stores in its block at this column and row of blocks.
fn cells_of(topology: Topology, block: Point) -> Rect {
    let ([width, height], origin, extent) = (block_size(topology), topology.origin(), topology.extent());
    let whole = Rect::spanning(0..width, 0..height).moved(origin.x + block.x * width, origin.y + block.y * height);
    whole.intersection(extent).unwrap_or(whole)
}

/// Works out how many bits a cell's state has, from the length of the snapshot data `part` that covers `cells`.
fn planes_of(part: &[u64], cells: Rect) -> usize {
    part.len() / (2 * cells.width().div_ceil(128) * cells.height()) as usize
}

/// A part of a snapshot holds the texels of the rectangle `cells`. Returns the index in it of the first word of the
/// texel that holds bit `plane` of the state of `cell`.
fn index_of(cells: Rect, planes: usize, cell: Point, plane: usize) -> usize {
    let line = (cell.y - cells.top) as usize * planes + plane;
    2 * (line * cells.width().div_ceil(128) as usize + (cell.x - cells.left) as usize / 128)
}

fn texel_at(part: &[u64], cells: Rect, planes: usize, cell: Point, plane: usize) -> Texel {
    let index = index_of(cells, planes, cell, plane);
    bytemuck::cast([part[index], part[index + 1]])
}

/// A rectangle around the texels of a snapshot that hold cells, or `None` if there are none.
pub fn bounds_of(snapshot: &Snapshot, topology: Topology) -> Option<Rect> {
    let lines = snapshot.parts().iter().flat_map(|(&block, part)| {
        let cells = cells_of(topology, block);
        let planes = planes_of(part, cells);
        part.chunks(2 * cells.width().div_ceil(128) as usize).enumerate().filter_map(move |(line, words)| {
            let first = words.iter().position(|&word| word != 0)? as i64 / 2;
            let last = words.iter().rposition(|&word| word != 0)? as i64 / 2;
            let texels = Rect::spanning(128 * first..128 * (last + 1), 0..1);
            texels.moved(cells.left, cells.top + (line / planes) as i64).intersection(cells)
        })
    });
    lines.reduce(|a, b| a.union(b))
}

fn decode(topology: Topology, block: Point, part: &[u64]) -> Bitmap {
    let cells = cells_of(topology, block);
    let planes = planes_of(part, cells);
    let bitmap = |plane: usize| {
        Bitmap::from_words(cells, |start| {
            deinterleave(&texel_at(part, cells, planes, start, plane))[(start.x - cells.left) as usize / 64 % 2]
        })
    };
    Bitmap::from_planes((0..planes).map(bitmap).collect())
}

/// In these methods `topology` is the universe's: either the grid that the textures hold, or the unbounded plane that
/// this grid is a window on. It fixes the positions of the snapshot's blocks.
impl Bands {
    async fn occupied_blocks(&self, topology: Topology) -> Result<BTreeSet<Point>> {
        let [width, height] = block_size(topology);
        let blocks_of = |rect: Rect| rect.blocks(topology.origin(), width, height).cells();
        Ok(self.occupied().await?.into_iter().flat_map(blocks_of).collect())
    }

    pub async fn snapshot(&self, topology: Topology) -> Result<Snapshot> {
        let (blocks, planes) = (self.occupied_blocks(topology).await?, self.planes as usize);
        let rects: Vec<Rect> = blocks.iter().map(|&block| cells_of(topology, block)).collect();
        let empty = |rect: &Rect| vec![0; 2 * planes * (rect.width().div_ceil(128) * rect.height()) as usize];
        let mut parts: Vec<Vec<u64>> = rects.iter().map(empty).collect();
        self.download(self.side, &rects, |owner, start, plane, texels| {
            let words = &mut parts[owner][index_of(rects[owner], planes, start, plane)..][..2 * texels.len()];
            bytemuck::cast_slice_mut(words).copy_from_slice(texels);
        })
        .await?;
        let mut parts: BTreeMap<Point, Vec<u64>> = blocks.into_iter().zip(parts).collect();
        parts.retain(|_, part| part.iter().any(|&word| word != 0));
        Ok(Snapshot::Parts(LAYOUT, parts))
    }

    /// Restores a snapshot whose cells all lie on the grid. The affected tiles are flagged so that they will be
    /// stepped, and `on_edit` is given their number before any cell changes.
    pub async fn restore(&self, topology: Topology, snapshot: &Snapshot, on_edit: impl FnOnce(u64)) -> Result<()> {
        let mut blocks = self.occupied_blocks(topology).await?;
        blocks.extend(snapshot.parts().keys());
        let on_grid = |block: Point| {
            let cells = cells_of(topology, block);
            let part = snapshot.parts().get(&block).map(|part| (part, cells, planes_of(part, cells)));
            Some((cells.intersection(self.grid)?, part))
        };
        let (rects, parts): (Vec<Rect>, Vec<_>) = blocks.into_iter().filter_map(on_grid).unzip();
        on_edit(rects.iter().map(|&rect| self.flag_edited(rect)).sum());
        // A snapshot that was taken under a rule with fewer states has fewer bits for each cell. The rest are set to 0.
        self.upload(&rects, |owner, start, plane| match parts[owner] {
            Some((part, cells, planes)) if plane < planes => texel_at(part, cells, planes, start, plane),
            _ => [0; 4],
        })
        .await
    }
}
