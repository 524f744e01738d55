//! Moves rectangles of cells between the host and the textures.

use std::ops::Range;

use super::bands::{Band, Bands, TEXEL_BYTES};
use crate::{
    Point, Rect, Result,
    cells::{Bitmap, low_bits, swap_bits},
};

/// Staging memory that runs out loses the device, so transfers stay below this many texels (16 MiB).
const PIECE_TEXELS: u32 = 1 << 20;

/// Buffer rows are padded to this many texels.
const ROW_ALIGNMENT: u32 = wgpu::COPY_BYTES_PER_ROW_ALIGNMENT / TEXEL_BYTES;

/// The masks of the four swaps that move bit `4a + b` of a word to `16b + a`, with their distances.
const DEAL: [(u64, u32); 4] =
    [(0x0a0a_0a0a_0a0a_0a0a, 3), (0x00cc_00cc_00cc_00cc, 6), (0x0000_f0f0_0000_f0f0, 12), (0x0000_0000_ff00_ff00, 24)];

/// 128 cells in order as a texel. See `shaders/band.wgsl`.
fn dealt(words: [u64; 2]) -> [u32; 4] {
    let [left, right] = words.map(|word| DEAL.iter().fold(word, swap_bits));
    [0, 16, 32, 48].map(|shift| u32::from((left >> shift) as u16) | u32::from((right >> shift) as u16) << 16)
}

fn in_order(texel: &[u32]) -> [u64; 2] {
    let half =
        |shift: u32| texel.iter().rev().fold(0, |word, &channel| word << 16 | u64::from((channel >> shift) as u16));
    [0, 16].map(|shift| DEAL.iter().rev().fold(half(shift), swap_bits))
}

/// Texels that one copy can move.
struct Piece<'a> {
    band: &'a Band,
    columns: Range<u32>,
    rows: Range<u32>,
}

impl Piece<'_> {
    fn place(&self, side: usize) -> wgpu::TexelCopyTextureInfo<'_> {
        self.band.at(side, self.columns.start, self.rows.start - self.band.job.top + self.band.job.halo)
    }

    fn size(&self) -> wgpu::Extent3d {
        wgpu::Extent3d { width: self.columns.len() as u32, height: self.rows.len() as u32, depth_or_array_layers: 1 }
    }

    /// Where each texel starts, row by row.
    fn starts(&self, grid: Rect) -> impl Iterator<Item = impl Iterator<Item = Point>> {
        self.rows.clone().map(move |y| {
            self.columns.clone().map(move |column| grid.corner().moved(128 * i64::from(column), y.into()))
        })
    }
}

fn buffer_layout(texels_per_row: u32) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(texels_per_row * TEXEL_BYTES), rows_per_image: None }
}

impl Bands {
    /// The texels that hold a rectangle on the grid.
    fn pieces(&self, rect: Rect) -> Vec<Piece<'_>> {
        let texels = rect.blocks(self.grid.corner(), 128, 1);
        let (left, right) = (texels.left as u32, texels.right as u32);
        let mut pieces = Vec::new();
        let mut y = texels.top as u32;
        while y < texels.bottom as u32 {
            let band = self.owner_of(y);
            // The rows of a folded band do not lie under one another.
            let most =
                if band.job.folds > 1 { 1 } else { PIECE_TEXELS / (right - left).next_multiple_of(ROW_ALIGNMENT) };
            let rows = y..band.rows().end.min(y + most).min(texels.bottom as u32);
            let shift = band.job.fold_shift;
            for fold in left >> shift..=(right - 1) >> shift {
                pieces.push(Piece {
                    band,
                    columns: left.max(fold << shift)..right.min((fold + 1) << shift),
                    rows: rows.clone(),
                });
            }
            y = rows.end;
        }
        pieces
    }

    pub fn read(&self, rect: Rect) -> Result<Bitmap> {
        let mut bitmap = Bitmap::new(rect);
        for piece in rect.intersection(self.grid).map_or(Vec::new(), |rect| self.pieces(rect)) {
            let stride = piece.size().width.next_multiple_of(ROW_ALIGNMENT);
            let copy = |encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer| {
                let target = wgpu::TexelCopyBufferInfo { buffer, layout: buffer_layout(stride) };
                encoder.copy_texture_to_buffer(piece.place(self.side), target, piece.size());
            };
            let unpack = |channels: &[u32]| {
                for (starts, row) in piece.starts(self.grid).zip(channels.chunks(4 * stride as usize)) {
                    for (start, texel) in starts.zip(row.chunks_exact(4)).filter(|(_, texel)| *texel != [0; 4]) {
                        let [left, right] = in_order(texel);
                        bitmap.or_word(start, left);
                        bitmap.or_word(start.moved(64, 0), right);
                    }
                }
            };
            self.gpu.download(self.gpu.encoder(), (stride * piece.size().height * TEXEL_BYTES).into(), copy, unpack)?;
        }
        Ok(bitmap)
    }

    pub fn write(&self, bitmap: &Bitmap) -> Result<()> {
        let (rect, grid) = (bitmap.rect(), self.grid);
        // The texels at either end also hold cells that are to stay.
        let texels = rect.blocks(grid.corner(), 128, 1);
        let ends =
            [grid.left + 128 * texels.left..rect.left, rect.right..grid.right.min(grid.left + 128 * texels.right)];
        let ends = ends
            .into_iter()
            .filter(|columns| !columns.is_empty())
            .map(|columns| self.read(Rect::spanning(columns, rect.rows())));
        let ends = ends.collect::<Result<Vec<_>>>()?;
        let word = |start: Point| match bitmap.coverage(start) {
            u64::MAX => bitmap.word(start),
            _ => {
                ends.iter().fold(bitmap.word(start), |word, end| word | end.word(start))
                    & low_bits(grid.right - start.x)
            }
        };
        for piece in self.pieces(rect) {
            let texels: Vec<[u32; 4]> =
                piece.starts(grid).flatten().map(|start| dealt([word(start), word(start.moved(64, 0))])).collect();
            self.gpu.queue.write_texture(
                piece.place(self.side),
                bytemuck::cast_slice(&texels),
                buffer_layout(piece.size().width),
                piece.size(),
            );
            self.batch().run()?;
        }
        Ok(())
    }
}
