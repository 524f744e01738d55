//! Counts the cells in each block of a picture, on the GPU. See `shaders/density.wgsl`.

use gigalife_core::{
    Point, Rect, Result,
    cells::{Layer, Raster, low_bits},
};

use super::{
    bands::{Band, Bands},
    jobs::DensityJob,
    sweep::Sweep,
    tints::FINEST_TINTED_LEVEL,
};

/// The kernel counts blocks up to a texel wide (2^7 cells). Larger blocks are sums of those.
pub const COARSEST_LEVEL: u32 = 7;

/// The most words in one download, which is 16 MiB.
pub const PIECE_WORDS: usize = 1 << 22;

/// How the counts of the blocks across one texel are packed into words.
#[derive(Clone, Copy)]
struct Packing {
    level: u32,
    /// The number of bits in each count. It is enough to count a full block, and no less than the number of bits that
    /// one row of a block takes in each of a texel's four words.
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

#[derive(Clone, Copy)]
enum Destination {
    /// The counts are downloaded, and the host adds up large blocks, whose counts may pass 32 bits.
    Host,
    /// The counts stay on the device, which merges each square of 2^`merge` by 2^`merge` blocks into one count.
    Device { merge: u32 },
}

/// Counts of cells in a GPU buffer. Each row is a series of groups, and each group packs the counts of several adjacent
/// blocks, as `shaders/density.wgsl` describes.
pub struct DeviceCounts {
    pub buffer: wgpu::Buffer,
    pub groups_across: u32,
    pub group_blocks: u32,
    /// The words of live counts in a group. As many words of changed counts follow, if changes were asked for.
    pub group_words: u32,
    pub field_bits: u32,
    /// The number of blocks at the start of each row that lie left of the requested rectangle.
    pub skipped: u32,
}

impl Bands {
    pub async fn count_on_device(&self, level: u32, blocks: Rect, with_changes: bool) -> Result<DeviceCounts> {
        let packing = Packing::at(level.min(COARSEST_LEVEL));
        let merge = level - packing.level;
        let edge = |block: i64, side: u64| (block << level).min(side as i64);
        let (width, height) = (self.grid.width(), self.grid.height());
        let cells = Rect::spanning(
            edge(blocks.left, width)..edge(blocks.right, width),
            edge(blocks.top, height)..edge(blocks.bottom, height),
        );
        let groups = cells.blocks(Point::new(0, 0), 128, 1 << packing.level);
        let layers = 1 + usize::from(with_changes);
        let (buffer, _) = self.count_piece(groups, packing, layers, Destination::Device { merge }).await?;
        Ok(DeviceCounts {
            buffer,
            groups_across: groups.width().div_ceil(1 << merge) as u32,
            group_blocks: packing.blocks() as u32,
            group_words: packing.words as u32,
            field_bits: packing.field,
            skipped: (blocks.left % packing.blocks() as i64) as u32,
        })
    }

    pub async fn count_into(&self, raster: &mut Raster) -> Result<()> {
        let Some(cells) = raster.cells_within(self.grid) else { return Ok(()) };
        let (level, rows_above) = self.aligned_blocks(raster.level.min(COARSEST_LEVEL));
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
            let (_, words) = self.count_piece(piece, packing, layers.len(), Destination::Host).await?;
            let mut counts = vec![0; piece.width() as usize * packing.blocks()];
            for (row, y) in words.chunks(piece.width() as usize * group_words).zip(piece.rows()) {
                for (index, &layer) in layers.iter().enumerate() {
                    for (group, counts) in row.chunks(group_words).zip(counts.chunks_mut(packing.blocks())) {
                        packing.unpack(&group[index * packing.words..], counts);
                    }
                    let first = Point::new(piece.left * packing.blocks() as i64, rows_above + y);
                    raster.add_row(layer, level, first, &counts);
                }
            }
        }
        Ok(())
    }

    /// Counts one piece of a picture. `piece` is measured in columns of texels and rows of blocks.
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
        let (merge, downloads) = match destination {
            Destination::Host => (0, true),
            Destination::Device { merge } => (merge, false),
        };
        let groups = piece.width().div_ceil(1 << merge) * piece.height().div_ceil(1 << merge);
        let result_words = packing.words * layers * groups as usize;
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
            merge,
            side: self.side as u32,
        };
        self.run_sweep(sweep, downloads, |band| columns * end_row(band).saturating_sub(first_row(band)), job).await
    }
}
