//! The host's use of the tile summaries, each a word with one tile's population and change flags. It flags edited
//! tiles, and finds the tiles that hold cells.

use gigalife_core::{Rect, Result};

use super::{bands::Bands, jobs::FLAG_BITS};
use crate::Purpose;

/// The word that stands for an edited tile in the buffer of tile populations and change flags. Every flag is set, so
/// the tile is stepped next time, and the population is left at 0. See `shaders/tile_summary.wgsl`.
const EDITED: u32 = (1 << FLAG_BITS) - 1;

impl Bands {
    fn tile_size(&self) -> [i64; 2] {
        [128 * i64::from(self.info().tile_columns), self.info().tile_rows.into()]
    }

    /// The byte offset, in the `summaries` buffer, of the word with a tile's current population and change flags.
    fn summary_offset(&self, across: i64, down: i64) -> u64 {
        let info = self.info();
        4 * ((self.side as u64 * u64::from(info.tiles_down) + down as u64) * u64::from(info.tiles_across)
            + across as u64)
    }

    /// Flags the tiles under a rectangle as edited, so that they are not skipped as settled, and returns how many there
    /// are. The flags are written with the next submission.
    pub fn flag_edited(&self, rect: Rect) -> u64 {
        let [width, height] = self.tile_size();
        let tiles = rect.blocks(self.grid.corner(), width, height);
        // If the rectangle spans the grid's width, its tiles' words are contiguous in the buffer, and one write does.
        let rows = if tiles.width() == u64::from(self.info().tiles_across) { tiles.height() } else { 1 };
        let flags = vec![EDITED; (tiles.width() * rows) as usize];
        for down in tiles.rows().step_by(rows as usize) {
            let offset = self.summary_offset(tiles.left, down);
            self.queue.gpu.write(&self.summaries, offset, &flags);
        }
        tiles.area() as u64
    }

    /// The indices of the tiles that have any cell of `rect` in them or in their halos, assuming that the side edges
    /// wrap.
    pub fn tiles_near(&self, rect: Rect) -> impl Iterator<Item = u32> {
        let ([width, height], across) = (self.tile_size(), i64::from(self.info().tiles_across));
        let (near, side) = (rect.grown(self.info().halo.into()), self.grid.width() as i64);
        let copies = [-side, 0, side].into_iter().filter_map(move |x| near.moved(x, 0).intersection(self.grid));
        let tiles = copies.flat_map(move |part| part.blocks(self.grid.corner(), width, height).cells());
        tiles.map(move |tile| (tile.y * across + tile.x) as u32)
    }

    /// The horizontal runs of tiles that may hold live cells.
    pub async fn occupied(&self) -> Result<Vec<Rect>> {
        let info = self.info();
        let size = 4 * u64::from(info.tiles_across) * u64::from(info.tiles_down);
        let submitted = self.batch().submit(Purpose::Other, size, |encoder, target| {
            encoder.copy_buffer_to_buffer(&self.summaries, self.summary_offset(0, 0), target, 0, size);
        })?;
        let summaries = submitted.read().await?;
        let [width, height] = self.tile_size();
        let mut rects = Vec::new();
        for (row, top) in
            summaries.words().chunks(info.tiles_across as usize).zip((self.grid.top..).step_by(height as usize))
        {
            let mut left = self.grid.left;
            for run in row.chunk_by(|a, b| (*a == 0) == (*b == 0)) {
                let right = left + width * run.len() as i64;
                if run[0] != 0 {
                    rects.extend(Rect::spanning(left..right, top..top + height).intersection(self.grid));
                }
                left = right;
            }
        }
        Ok(rects)
    }
}
