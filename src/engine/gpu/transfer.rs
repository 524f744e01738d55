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

fn in_order(texel: &[u32; 4]) -> [u64; 2] {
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

    /// The first cell of each row.
    fn starts(&self, grid: Rect) -> impl Iterator<Item = Point> {
        self.rows.clone().map(move |y| grid.corner().moved(128 * i64::from(self.columns.start), y.into()))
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

    /// Shows `look` where each row's texels start, and their channels.
    fn download(&self, piece: &Piece, mut look: impl FnMut(Point, &[[u32; 4]])) -> Result<()> {
        let (size, stride) = (piece.size(), piece.size().width.next_multiple_of(ROW_ALIGNMENT));
        let copy = |encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer| {
            let target = wgpu::TexelCopyBufferInfo { buffer, layout: buffer_layout(stride) };
            encoder.copy_texture_to_buffer(piece.place(self.side), target, size);
        };
        self.gpu.download(self.gpu.encoder(), (stride * size.height * TEXEL_BYTES).into(), copy, |channels| {
            for (start, row) in piece.starts(self.grid).zip(channels.as_chunks().0.chunks(stride as usize)) {
                look(start, &row[..size.width as usize]);
            }
        })
    }

    fn upload(&self, piece: &Piece, texels: &[[u32; 4]]) -> Result<()> {
        let (bytes, layout) = (bytemuck::cast_slice(texels), buffer_layout(piece.size().width));
        self.gpu.queue.write_texture(piece.place(self.side), bytes, layout, piece.size());
        self.batch().run()
    }

    pub fn read(&self, rect: Rect) -> Result<Bitmap> {
        let mut bitmap = Bitmap::new(rect);
        for piece in rect.intersection(self.grid).map_or(Vec::new(), |rect| self.pieces(rect)) {
            self.download(&piece, |start, texels| {
                for (texel, x) in texels.iter().zip((0..).step_by(128)).filter(|&(texel, _)| *texel != [0; 4]) {
                    let [left, right] = in_order(texel);
                    bitmap.or_word(start.moved(x, 0), left);
                    bitmap.or_word(start.moved(x + 64, 0), right);
                }
            })?;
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
        self.pieces(rect).iter().try_for_each(|piece| {
            let row = |start: Point| (0..piece.columns.len() as i64).map(move |column| start.moved(128 * column, 0));
            let texel = |start: Point| dealt([word(start), word(start.moved(64, 0))]);
            self.upload(piece, &piece.starts(grid).flat_map(row).map(texel).collect::<Vec<_>>())
        })
    }
}

pub const LAYOUT: crate::engine::Layout = crate::engine::Layout { name: "texels", decode };

fn decode(topology: crate::Topology, corner: Point, words: &[u64]) -> Bitmap {
    let grid = topology.extent();
    let (texels, columns) = (bytemuck::cast_slice::<_, [u32; 4]>(words), grid.width().div_ceil(128) as usize);
    Bitmap::from_words(Rect::spanning(grid.columns(), corner.y..corner.y + (texels.len() / columns) as i64), |start| {
        let (x, y) = ((start.x - corner.x) as usize, (start.y - corner.y) as usize);
        in_order(&texels[y * columns + x / 128])[x / 64 % 2]
    })
}

/// A snapshot's parts are whole rows of texels, cut with no regard to the bands, which another
/// device may cut elsewhere.
impl Bands {
    fn snapshot_parts(&self) -> impl Iterator<Item = Rect> {
        let rows = (PIECE_TEXELS / self.list[0].job.columns).max(1);
        self.grid.pieces(self.grid.width() as usize, rows as usize)
    }

    fn words_in(&self, part: Rect) -> usize {
        2 * self.list[0].job.columns as usize * part.height() as usize
    }

    pub fn snapshot(&self) -> Result<crate::engine::Snapshot> {
        let mut snapshot = crate::engine::Snapshot { layout: LAYOUT, parts: Default::default() };
        for part in self.snapshot_parts() {
            let mut words: Vec<u64> = Vec::with_capacity(self.words_in(part));
            for piece in self.pieces(part) {
                self.download(&piece, |_, texels| {
                    words.extend(texels.iter().copied().flat_map(bytemuck::cast::<_, [u64; 2]>))
                })?;
            }
            if words.iter().any(|&word| word != 0) {
                snapshot.parts.insert(part.corner(), words);
            }
        }
        Ok(snapshot)
    }

    pub fn restore(&self, snapshot: &crate::engine::Snapshot) -> Result<()> {
        let mut dead: Vec<u64> = Vec::new();
        for part in self.snapshot_parts() {
            let words = snapshot.parts.get(&part.corner()).unwrap_or_else(|| {
                dead.resize(self.words_in(part), 0);
                &dead
            });
            let mut texels: &[[u32; 4]] = bytemuck::cast_slice(words);
            for piece in self.pieces(part) {
                let (own, rest) = texels.split_at(piece.columns.len() * piece.rows.len());
                self.upload(&piece, own)?;
                texels = rest;
            }
        }
        Ok(())
    }
}
