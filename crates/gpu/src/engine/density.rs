//! Counts on the GPU the live cells in each block of a picture. A block is a square of cells that is drawn in one
//! colour. See `shaders/density.wgsl`.

use gigalife_core::{
    Point, Rect, Result,
    cells::{Layer, Raster, low_bits},
};

use super::{
    bands::{Band, Bands},
    jobs::DensityJob,
    sweep::Sweep,
};
use crate::Gpu;

/// The log2 of the side of the largest squares of cells that one invocation counts: 128 cells, the width of a texel.
/// The counts of larger squares are sums of those.
const COARSEST_LEVEL: u32 = 7;

/// For a very large square of cells, the kernel adds up the counts of 2^n by 2^n invocations. This is the largest n,
/// since the kernel's coordinates have 32 bits.
const LARGEST_MERGE: u32 = 30;

/// The GPU sums colours only over squares of at least 2^this cells a side. For smaller squares the sums would take more
/// bytes than the cells, so the cells are downloaded instead.
const FINEST_TINTED_LEVEL: u32 = 3;

/// The most words of cell counts that are downloaded at once, which is 16 MiB.
pub const PIECE_WORDS: usize = 1 << 22;

/// How the kernel packs its results into words: one count of cells for each of the square blocks that lie side by side
/// in a texel's width of 128 cells.
#[derive(Clone, Copy)]
struct Packing {
    level: u32,
    /// The number of bits in each packed count. It can hold the count of a square block that is full of live cells. It
    /// is also at least a quarter of the block's side, since the kernel sums a row in place, in each of a texel's four
    /// words.
    field: u32,
    words: usize,
}

impl Packing {
    fn at(level: u32) -> Self {
        let field = [8, 8, 8, 8, 16, 16, 16, 32][level as usize];
        Self { level, field, words: ((4 * field) >> level) as usize }
    }

    fn blocks(self) -> usize {
        128 >> self.level
    }

    fn unpack(self, words: &[u32], counts: &mut [u32]) {
        let mask = low_bits(self.field.into()) as u32;
        for (counts, shift) in counts.chunks_exact_mut(self.words).zip((0..32).step_by(self.field as usize)) {
            counts.iter_mut().zip(words).for_each(|(count, word)| *count = word >> shift & mask);
        }
    }
}

/// Where in its output buffer the kernel puts the cell counts for one rectangle of a picture. `DensityJob` in
/// `shaders/density.wgsl` explains the fields.
#[derive(Clone, Copy, Default)]
struct Destination {
    /// The width and height of the output buffer, in groups. A group is the packed counts for one texel's width of
    /// cells.
    groups: [u32; 2],
    first_group: u32,
    merge: u32,
    before: [u32; 2],
    /// Whether the counts are downloaded. The host then adds them up for large squares, whose totals may exceed 32
    /// bits.
    is_host: bool,
}

/// The number of live cells in each block (square of cells) of a picture, in a GPU buffer. Each row is a series of
/// groups of words, and each group packs the counts of several adjacent blocks, as `shaders/density.wgsl` describes.
pub struct DeviceCounts {
    pub buffer: wgpu::Buffer,
    pub groups_across: u32,
    pub group_blocks: u32,
    /// The number of words that hold the live-cell counts of one group of adjacent blocks. If changed cells were
    /// counted too, their counts follow in the same number of words.
    pub group_words: u32,
    pub field_bits: u32,
    /// The number of counts to ignore at the start of each row. Counts are packed in whole groups, so a row may start
    /// to the left of the rectangle that was asked for.
    pub skipped: u32,
}

/// Counts the live cells in blocks 2^`level` cells square, and leaves the counts on the device. Block (0, 0) starts at
/// `origin`, which is a multiple of 128 cells from the grid's corner each way. Cells off the grid count as dead, as do
/// all cells if there is no grid (`bands` is `None`).
pub async fn count_on_device(
    gpu: &Gpu,
    bands: Option<&Bands>,
    origin: Point,
    level: u32,
    blocks: Rect,
    with_changes: bool,
) -> Result<DeviceCounts> {
    let (packing, layers) = (Packing::at(level.min(COARSEST_LEVEL)), 1 + usize::from(with_changes));
    let (merge, groups) = (level - packing.level, blocks.blocks(Point::default(), packing.blocks() as i64, 1));
    // `held` is the grid, and `piece` its part in the picture. Their unit is the rectangle that one invocation counts,
    // which is 128 cells wide and as tall as a block of the picture, but at most 128.
    let on_grid = bands.and_then(|bands| {
        let held = bands.grid.blocks(origin, 128, 1 << packing.level);
        let seen = held.blocks(Point::default(), 1 << merge, 1 << merge).intersection(groups)?;
        let squares = Rect::spanning(seen.left << merge..seen.right << merge, seen.top << merge..seen.bottom << merge);
        let piece = squares.intersection(held)?;
        // The kernel sums squares of at most 2^`LARGEST_MERGE` invocations a side. The grid is far smaller than that,
        // so it crosses at most one border between larger squares. Squares of the largest allowed size therefore give
        // the same sums, once they are shifted to have a border in the same place.
        let shorter_by = (1 << merge) - (1 << merge.min(LARGEST_MERGE));
        let before = [piece.left - squares.left, piece.top - squares.top].map(|before| (before - shorter_by).max(0));
        let destination = Destination {
            groups: [groups.width() as u32, groups.height() as u32],
            first_group: ((seen.top - groups.top) * groups.width() as i64 + seen.left - groups.left) as u32,
            merge: merge.min(LARGEST_MERGE),
            before: before.map(|before| before as u32),
            is_host: false,
        };
        Some((bands, piece.moved(-held.left, -held.top), destination))
    });
    let buffer = match on_grid {
        Some((bands, piece, destination)) => bands.count_piece(piece, packing, layers, destination).await?.0,
        None => gpu.storage("a picture", 4 * (packing.words * layers) as u64 * groups.area() as u64)?,
    };
    Ok(DeviceCounts {
        buffer,
        groups_across: groups.width() as u32,
        group_blocks: packing.blocks() as u32,
        group_words: packing.words as u32,
        field_bits: packing.field,
        skipped: blocks.left.rem_euclid(packing.blocks() as i64) as u32,
    })
}

impl Bands {
    /// Chooses the size of the squares of cells that the GPU counts for `raster`. They are the largest that line up
    /// both with the raster's blocks and with this grid's corner, and are no larger than those blocks or than 128 cells
    /// a side. Returns the log2 of their side, and the position of the grid's corner in squares from the raster's
    /// origin.
    pub fn aligned_blocks(&self, raster: &Raster) -> (u32, Point) {
        let corner = self.grid.corner().moved(-raster.origin.x, -raster.origin.y);
        let level = raster.level.min(COARSEST_LEVEL).min(corner.y.trailing_zeros());
        (level, Point::new(corner.x >> level, corner.y >> level))
    }

    pub async fn count_into(&self, raster: &mut Raster) -> Result<()> {
        let Some(cells) = raster.cells_within(self.grid) else { return Ok(()) };
        let (level, corner) = self.aligned_blocks(raster);
        if raster.tints.is_some() && level < FINEST_TINTED_LEVEL {
            return self.count_on_host(raster, cells).await;
        }
        self.sum_tints(raster, cells).await?;
        let packing = Packing::at(level);
        let layers: &[Layer] = if raster.changed.is_some() { &[Layer::Live, Layer::Changed] } else { &[Layer::Live] };
        let group_words = packing.words * layers.len();
        let groups = cells.blocks(self.grid.corner(), 128, 1 << level);
        let across = (groups.width() as usize).min(1 << 14);
        for piece in groups.pieces(across, PIECE_WORDS / (across * group_words)) {
            let groups = [piece.width() as u32, piece.height() as u32];
            let destination = Destination { groups, is_host: true, ..Destination::default() };
            let (_, words) = self.count_piece(piece, packing, layers.len(), destination).await?;
            let mut counts = vec![0; piece.width() as usize * packing.blocks()];
            for (row, y) in words.chunks(piece.width() as usize * group_words).zip(piece.rows()) {
                for (index, &layer) in layers.iter().enumerate() {
                    for (group, counts) in row.chunks(group_words).zip(counts.chunks_mut(packing.blocks())) {
                        packing.unpack(&group[index * packing.words..], counts);
                    }
                    let first = corner.moved(piece.left * packing.blocks() as i64, y);
                    raster.add_row(layer, level, first, &counts);
                }
            }
        }
        Ok(())
    }

    /// Counts the cells in each square block of one rectangle of a picture. `piece` is that rectangle, with its width
    /// in 128-cell texels and its height in blocks.
    async fn count_piece(
        &self,
        piece: Rect,
        packing: Packing,
        layers: usize,
        destination: Destination,
    ) -> Result<(wgpu::Buffer, Vec<u32>)> {
        let level = packing.level;
        let source = self
            .sweep_source()
            .number("LEVEL", level)
            .number("STAGES", level.saturating_sub(2))
            .number("FIELD", packing.field)
            .number("WORDS", packing.words as u32)
            .flag("WITH_CHANGES", layers > 1)
            .code(include_str!("../../../../shaders/density.wgsl"));
        let Destination { groups: [groups_across, groups_down], before: [columns_before, rows_before], .. } =
            destination;
        let result_words = packing.words * layers * groups_across as usize * groups_down as usize;
        let sweep = Sweep {
            label: "a picture",
            source,
            fills: false,
            input: &[],
            result_words,
            least_invocations: (1 << 19) >> level,
        };
        let (left, columns, top) = (piece.left as u32, piece.width() as u32, piece.top as u32);
        let first_row = |band: &Band| top.max(band.info.top >> level);
        let end_row = |band: &Band| (piece.bottom as u32).min(band.rows().end.div_ceil(1 << level));
        let job = |band: &Band, first, count| DensityJob {
            first,
            count,
            left,
            columns,
            top,
            first_in_band: first_row(band),
            merge: destination.merge,
            first_group: destination.first_group,
            groups_across,
            columns_before,
            rows_before,
            side: self.side as u32,
        };
        let invocations = |band: &Band| columns * end_row(band).saturating_sub(first_row(band));
        self.run_sweep(sweep, destination.is_host, invocations, job).await
    }
}
