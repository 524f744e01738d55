//! Moves rectangles of cells between the host and the textures, and from one grid's textures to another's.

use std::{borrow::Cow, ops::Range};

use gigalife_core::{
    Point, Rect, Result,
    cells::{Bitmap, low_bits},
};

use super::{
    bands::{Band, Bands, TEXEL_BYTES},
    texel::{Texel, deinterleave, interleave},
};
use crate::{InFlight, Purpose, Readback, Submission};

/// A submission moves at most this many texels (4 MiB), because wgpu loses the device if it runs out of staging memory.
const PIECE_TEXELS: u32 = 1 << 18;

/// A submission that copies between textures moves at most this many rectangles of up to 4 MiB each, which takes a card
/// a few milliseconds.
const COPIED_PIECES: usize = 64;

/// Buffer rows are padded to this many texels, since Direct3D needs each copy to start at a multiple of 512 bytes.
const ROW_ALIGNMENT: u32 = 2 * wgpu::COPY_BYTES_PER_ROW_ALIGNMENT / TEXEL_BYTES;

/// A rectangle of texels that one copy command can move.
struct Piece<'a> {
    /// A transfer is given a list of rectangles. This is the index of the one that this piece was cut from.
    owner: usize,
    band: &'a Band,
    columns: Range<u32>,
    /// The rows, counted from the top of this engine's grid. Under MPI, the halo rows from the rank above are negative.
    rows: Range<i64>,
}

impl Piece<'_> {
    fn place(&self, side: usize) -> wgpu::TexelCopyTextureInfo<'_> {
        let row = self.rows.start - i64::from(self.band.info.top) + i64::from(self.band.info.halo);
        self.band.at(side, self.columns.start, row as u32)
    }

    fn size(&self) -> wgpu::Extent3d {
        let height = (self.rows.end - self.rows.start) as u32 * self.band.planes;
        wgpu::Extent3d { width: self.columns.len() as u32, height, depth_or_array_layers: 1 }
    }

    /// The number of texels from one row to the next in a download.
    fn stride(&self) -> u32 {
        self.size().width.next_multiple_of(ROW_ALIGNMENT)
    }

    fn downloaded_texels(&self) -> usize {
        self.stride() as usize * self.size().height as usize
    }

    fn cells(&self, grid: Rect) -> Rect {
        let columns = 128 * i64::from(self.columns.start)..128 * i64::from(self.columns.end);
        Rect::spanning(columns, self.rows.clone()).moved(grid.left, grid.top)
    }

    /// For each line of texels in this rectangle, gives its first cell and which bit of the cells' states it holds.
    fn lines(&self, grid: Rect) -> impl Iterator<Item = (Point, usize)> {
        let starts = self.rows.clone().map(move |y| grid.corner().moved(128 * i64::from(self.columns.start), y));
        starts.flat_map(|start| (0..self.band.planes as usize).map(move |plane| (start, plane)))
    }
}

fn buffer_layout(texels_per_row: u32) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(texels_per_row * TEXEL_BYTES), rows_per_image: None }
}

impl Bands {
    /// Cuts the texels under a rectangle of the grid into pieces, each of which one copy command can move.
    fn pieces(&self, owner: usize, rect: Rect) -> Vec<Piece<'_>> {
        let [first, last] = [rect.top, rect.bottom - 1].map(|y| (y - self.grid.top) as u32 / self.info().rows);
        self.list[first as usize..=last as usize].iter().flat_map(|band| self.pieces_in(band, 0, owner, rect)).collect()
    }

    /// Takes the part of `rect` that lies in `band` (a horizontal strip of the grid) or within `halo` rows of it, and
    /// cuts it into pieces, each of which one copy command can move.
    fn pieces_in<'a>(&self, band: &'a Band, halo: u32, owner: usize, rect: Rect) -> Vec<Piece<'a>> {
        let texels = rect.blocks(self.grid.corner(), 128, 1);
        let (left, right) = (texels.left as u32, texels.right as u32);
        let top = texels.top.max(i64::from(band.info.top) - i64::from(halo));
        let bottom = texels.bottom.min((band.rows().end + halo).into());
        // A row that is too long for the texture is folded onto several lines. Consecutive rows are then not adjacent
        // in the texture, so each needs its own copy.
        let most = if band.info.folds > 1 {
            1
        } else {
            (PIECE_TEXELS / self.planes / (right - left).next_multiple_of(ROW_ALIGNMENT)).max(1)
        };
        let (mut pieces, shift) = (Vec::new(), band.info.fold_shift);
        for y in (top..bottom).step_by(most as usize) {
            for fold in left >> shift..=(right - 1) >> shift {
                let columns = left.max(fold << shift)..right.min((fold + 1) << shift);
                pieces.push(Piece { owner, band, columns, rows: y..bottom.min(y + i64::from(most)) });
            }
        }
        pieces
    }

    /// Downloads these rectangles row by row, leaving out what is off the grid. A row has a line of texels for each bit
    /// of the states. `visit` gets each line's rectangle index, first cell, bit number and texels.
    pub async fn download(
        &self,
        side: usize,
        rects: &[Rect],
        mut visit: impl FnMut(usize, Point, usize, &[Texel]),
    ) -> Result<()> {
        let on_grid = rects.iter().enumerate().filter_map(|(owner, rect)| Some((owner, rect.intersection(self.grid)?)));
        let mut pieces = on_grid.flat_map(|(owner, rect)| self.pieces(owner, rect)).peekable();
        let mut in_flight = InFlight::default();
        while pieces.peek().is_some() || !in_flight.is_empty() {
            while !in_flight.is_full() && pieces.peek().is_some() {
                let (mut group, mut texels) = (Vec::new(), 0);
                while let Some(piece) =
                    pieces.next_if(|piece| texels == 0 || texels + piece.downloaded_texels() <= PIECE_TEXELS as usize)
                {
                    texels += piece.downloaded_texels();
                    group.push(piece);
                }
                in_flight.push(self.submit_download(side, &group, texels)?, group);
            }
            for (readback, group) in in_flight.next_finished().await?.results {
                self.visit_download(&readback, &group, &mut visit);
            }
        }
        Ok(())
    }

    fn submit_download(&self, side: usize, pieces: &[Piece], texels: usize) -> Result<Submission> {
        self.batch().submit(Purpose::Other, texels as u64 * u64::from(TEXEL_BYTES), |encoder, buffer| {
            let mut offset = 0;
            for piece in pieces {
                let layout = wgpu::TexelCopyBufferLayout { offset, ..buffer_layout(piece.stride()) };
                encoder.copy_texture_to_buffer(
                    piece.place(side),
                    wgpu::TexelCopyBufferInfo { buffer, layout },
                    piece.size(),
                );
                offset += piece.downloaded_texels() as u64 * u64::from(TEXEL_BYTES);
            }
        })
    }

    fn visit_download(
        &self,
        readback: &Readback,
        pieces: &[Piece],
        visit: &mut impl FnMut(usize, Point, usize, &[Texel]),
    ) {
        let mut texels: &[Texel] = readback.words().as_chunks().0;
        for piece in pieces {
            let (own, rest) = texels.split_at(piece.downloaded_texels());
            for ((start, plane), line) in piece.lines(self.grid).zip(own.chunks(piece.stride() as usize)) {
                visit(piece.owner, start, plane, &line[..piece.columns.len()]);
            }
            texels = rest;
        }
    }

    /// Replaces the texels under these rectangles, which must lie on the grid. `texel` supplies each one, given the
    /// index of its rectangle, its first cell, and which bit of the cells' states it holds.
    pub async fn upload(&self, rects: &[Rect], mut texel: impl FnMut(usize, Point, usize) -> Texel) -> Result<()> {
        let mut in_flight = InFlight::default();
        let (mut texels, mut unsent) = (Vec::new(), 0);
        for piece in rects.iter().enumerate().flat_map(|(owner, &rect)| self.pieces(owner, rect)) {
            if unsent >= PIECE_TEXELS as usize {
                in_flight.push(self.batch().submit_reading(Purpose::Other, &[])?, ());
                in_flight.make_room().await?;
                unsent = 0;
            }
            self.write_piece(&piece, &[self.side], &mut texels, &mut texel);
            unsent += piece.downloaded_texels();
        }
        in_flight.push(self.batch().submit_reading(Purpose::Other, &[])?, ());
        in_flight.finish().await
    }

    /// Queues a write of one rectangle of texels, which runs with the next submission. `texels` is scratch space.
    fn write_piece(
        &self,
        piece: &Piece,
        sides: &[usize],
        texels: &mut Vec<Texel>,
        mut texel: impl FnMut(usize, Point, usize) -> Texel,
    ) {
        texels.clear();
        for (start, plane) in piece.lines(self.grid) {
            let starts = (0..piece.columns.len() as i64).map(|column| start.moved(128 * column, 0));
            texels.extend(starts.map(|start| texel(piece.owner, start, plane)));
        }
        let (bytes, layout) = (bytemuck::cast_slice(texels), buffer_layout(piece.size().width));
        let gpu = &self.queue.gpu;
        for &side in sides {
            gpu.guarded(|| gpu.queue.write_texture(piece.place(side), bytes, layout, piece.size()));
        }
    }

    /// Copies the texels under these rectangles from another grid, without leaving the device. The rectangles must lie
    /// on both grids, whose texels must line up. The previous generation's texture is copied as well as the current
    /// one, so that pictures can still show changes.
    pub async fn copy_from(&self, source: &Self, rects: &[Rect]) -> Result<()> {
        let mut pieces = rects.iter().flat_map(|&rect| source.pieces(0, rect)).peekable();
        let mut in_flight = InFlight::default();
        while pieces.peek().is_some() {
            let mut batch = self.batch();
            for whole in pieces.by_ref().take(COPIED_PIECES) {
                // The two grids are divided among textures at different rows, so one source rectangle may need several
                // copies.
                for to in self.pieces(0, whole.cells(source.grid)) {
                    let texels = to.cells(self.grid).blocks(source.grid.corner(), 128, 1);
                    let from = Piece { columns: texels.left as u32..texels.right as u32, rows: texels.rows(), ..whole };
                    for other in 0..2 {
                        let (from, place) = (from.place(source.side ^ other), to.place(self.side ^ other));
                        batch.copies().copy_texture_to_texture(from, place, to.size());
                    }
                }
            }
            in_flight.push(batch.submit_reading(Purpose::Other, &[])?, ());
            in_flight.make_room().await?;
        }
        in_flight.finish().await
    }

    /// Writes whole texels into the halo rows that come from other MPI ranks. Both ping-pong textures get them, since a
    /// rank sends its rows only when they change.
    pub fn write_halo(&self, bitmap: &Bitmap) {
        let planes: Vec<Cow<Bitmap>> = (0..self.planes as usize).map(|plane| bitmap.plane(plane)).collect();
        let mut texels = Vec::new();
        for piece in self.list.iter().flat_map(|band| self.pieces_in(band, band.info.halo, 0, bitmap.rect())) {
            self.write_piece(&piece, &[0, 1], &mut texels, |_, start, plane| {
                interleave([start, start.moved(64, 0)].map(|start| planes[plane].word(start)))
            });
        }
    }

    pub async fn read(&self, side: usize, rects: &[Rect]) -> Result<Vec<Bitmap>> {
        Ok(self.read_planes(side, rects).await?.into_iter().map(Bitmap::from_planes).collect())
    }

    /// Reads each rectangle as one bitmap for each bit of the cells' states.
    async fn read_planes(&self, side: usize, rects: &[Rect]) -> Result<Vec<Vec<Bitmap>>> {
        let empty = |&rect: &Rect| (0..self.planes).map(|_| Bitmap::new(rect)).collect();
        let mut bitmaps: Vec<Vec<Bitmap>> = rects.iter().map(empty).collect();
        self.download(side, rects, |owner, start, plane, texels| {
            let bitmap = &mut bitmaps[owner][plane];
            for (texel, x) in texels.iter().zip((0..).step_by(128)).filter(|&(texel, _)| *texel != [0; 4]) {
                let [left, right] = deinterleave(texel);
                bitmap.or_word(start.moved(x, 0), left);
                bitmap.or_word(start.moved(x + 64, 0), right);
            }
        })
        .await?;
        Ok(bitmaps)
    }

    pub async fn write(&self, bitmap: &Bitmap) -> Result<()> {
        let (rect, grid) = (bitmap.rect(), self.grid);
        // The texels at the left and right ends also hold cells outside the rectangle, which must be kept.
        let texels = rect.blocks(grid.corner(), 128, 1);
        let mut ends = vec![
            Rect::spanning(grid.left + 128 * texels.left..rect.left, rect.rows()),
            Rect::spanning(rect.right..grid.right.min(grid.left + 128 * texels.right), rect.rows()),
        ];
        ends.retain(|end| end.width() > 0);
        let ends = self.read_planes(self.side, &ends).await?;
        let planes: Vec<Cow<Bitmap>> = (0..self.planes as usize).map(|plane| bitmap.plane(plane)).collect();
        let word = |start: Point, plane: usize| match bitmap.coverage(start) {
            u64::MAX => planes[plane].word(start),
            _ => {
                ends.iter().fold(planes[plane].word(start), |word, end| word | end[plane].word(start))
                    & low_bits(grid.right - start.x)
            }
        };
        self.upload(&[rect], |_, start, plane| interleave([word(start, plane), word(start.moved(64, 0), plane)])).await
    }
}
