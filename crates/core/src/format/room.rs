//! Limits the memory that saving uses in addition to the universe, and reads cells in strips within that limit.

use std::cell::OnceCell;

use crate::{
    cells::{Bitmap, Cells, Strip, low_bits, occupied_strips},
    error::{Error, Result},
    geometry::{Point, Rect},
    memory,
};

/// A save may use this much memory whatever the configured limit, so that a universe that outgrew a small limit can
/// still be saved.
const LEAST_BYTES: u64 = 16 << 20;

/// Allocations up to this size are made without asking the system how much memory is free.
const SMALL_BYTES: u64 = 1 << 20;

/// Strips are read in batches of up to this many cells, because each read may be a round trip to a GPU.
const READ_AHEAD_CELLS: u64 = 1 << 25;

/// The bytes needed to list each 64 rows of an occupied rectangle, allowing for spare vector capacity.
const LISTED_BYTES: u64 = 160;

/// The bytes that a bitmap needs in addition to its cells.
const BITMAP_BYTES: u64 = 128;

/// How to split a strip of cells that is too large to hold in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// The strip is split so that its cells still arrive row by row.
    Rows,
    /// The strip is split so that each 64×64 square stays whole.
    Squares,
}

#[derive(Clone, Debug)]
pub struct Room {
    memory_limit: Option<u64>,
    /// The memory needed for each cell. A multi-state cell needs a byte in addition to its bit planes.
    bits_per_cell: u64,
    bytes: OnceCell<u64>,
}

impl Room {
    pub fn new(memory_limit: Option<u64>, states: u16) -> Self {
        Self { memory_limit, bits_per_cell: if states > 2 { 16 } else { 1 }, bytes: OnceCell::new() }
    }

    fn bytes(&self) -> u64 {
        let asked = self.memory_limit.map(|limit| limit.max(LEAST_BYTES));
        let least = || asked.into_iter().chain(memory::available()).min().unwrap_or_else(|| memory::budget(None));
        *self.bytes.get_or_init(least)
    }

    /// Caps a buffer's size at a quarter of the memory for saving, because a save holds a few buffers at once.
    pub fn share(&self, wanted: u64) -> u64 {
        if wanted <= SMALL_BYTES { wanted } else { wanted.min((self.bytes() / 4).max(SMALL_BYTES)) }
    }

    /// Fails if `bytes` is more than half of the memory for saving.
    pub fn require(&self, bytes: u64, what: &str) -> Result<()> {
        if bytes <= SMALL_BYTES || bytes <= self.bytes() / 2 {
            return Ok(());
        }
        let [needed, room] = [2 * u128::from(bytes), self.bytes().into()].map(memory::describe);
        Err(Error::limit(format!("{what} needs {needed} of memory, and the memory limit leaves {room}")))
    }

    /// Fails if a quadtree has too many 64×64 tiles for [`walk`](Self::walk) to list in memory.
    pub fn require_listing(&self, tiles: u64) -> Result<()> {
        self.require(tiles.saturating_mul(LISTED_BYTES), "listing the cells to save")
    }

    fn bytes_of(&self, rect: Rect) -> u64 {
        (rect.width().div_ceil(64) * 8).saturating_mul(self.bits_per_cell * rect.height()).saturating_add(BITMAP_BYTES)
    }

    /// Visits the cells inside `region` in strips of 64 rows, from the top down. A strip that is too large for memory
    /// arrives in several parts. That can happen even if the engine holds the cells, since it may store only one of the
    /// 64 rows.
    pub fn walk(
        &self,
        cells: &dyn Cells,
        region: Rect,
        phase: i64,
        order: Order,
        mut visit: impl FnMut(&Strip) -> Result<()>,
    ) -> Result<()> {
        let occupied = cells.occupied_in(region)?;
        let inside = || occupied.iter().filter_map(|rect| rect.intersection(region));
        // The list is checked against free memory, not the configured limit, so that a universe at its limit can still
        // be saved.
        let listed: u128 = inside().map(|rect| u128::from(rect.height().div_ceil(64))).sum();
        memory::require(listed * u128::from(LISTED_BYTES), "listing the cells to save")?;
        let strips = occupied_strips(occupied, region, phase);
        let bytes_of_all = |rects: &[Rect]| rects.iter().map(|&rect| self.bytes_of(rect)).fold(0, u64::saturating_add);
        let most = self.share(strips.iter().map(|(_, rects)| bytes_of_all(rects)).fold(0, u64::saturating_add));
        let read_ahead = most.min(READ_AHEAD_CELLS / 8 * self.bits_per_cell);

        let (mut batch, mut batch_bytes) = (Vec::new(), 0);
        let mut add = |top: i64, rects: Vec<Rect>| {
            let bytes = bytes_of_all(&rects);
            if batch_bytes + bytes > read_ahead {
                read_batch(cells, region, &std::mem::take(&mut batch), &mut visit)?;
                batch_bytes = 0;
            }
            batch_bytes += bytes;
            batch.push((top, rects));
            Result::<()>::Ok(())
        };
        for (top, rects) in strips {
            if bytes_of_all(&rects) <= most {
                add(top, rects)?;
                continue;
            }
            // All the rectangles of a strip have the same rows.
            let rows = rects[0].rows();
            let across = |rows: std::ops::Range<i64>| -> Vec<Rect> {
                rects.iter().map(|rect| Rect::spanning(rect.columns(), rows.clone())).collect()
            };
            let height = if order == Order::Squares { 64 } else { (most / bytes_of_all(&across(0..1))).max(1) };
            let width = (most / 8 / self.bits_per_cell / height).max(1) * 64;
            for first in rows.clone().step_by(height as usize) {
                let band = across(first..rows.end.min(first + height as i64));
                if bytes_of_all(&band) <= most {
                    add(top, band)?;
                } else {
                    let mut pieces = band.iter().flat_map(|rect| rect.pieces(width as usize, 64));
                    pieces.try_for_each(|piece| add(top, vec![piece]))?;
                }
            }
        }
        read_batch(cells, region, &batch, &mut visit)
    }
}

fn read_batch(
    cells: &dyn Cells,
    region: Rect,
    batch: &[(i64, Vec<Rect>)],
    visit: &mut impl FnMut(&Strip) -> Result<()>,
) -> Result<()> {
    if batch.is_empty() {
        return Ok(());
    }
    // Bitmaps start at a multiple of 64, so they may include cells to the left of the region, which are cleared.
    let clipped = |bitmap: Bitmap| match bitmap.rect() {
        rect if rect.left < region.left => bitmap.masked(rect, |start: Point| !low_bits(region.left - start.x)),
        _ => bitmap,
    };
    let rects: Vec<Rect> = batch.iter().flat_map(|(_, rects)| rects).copied().collect();
    let mut bitmaps = cells.read_all(&rects)?.into_iter().map(clipped);
    // Empty bitmaps are dropped, because a writer loops over a strip's bitmaps once for each row.
    let has_cells = |bitmap: &Bitmap| bitmap.rect().rows().any(|y| bitmap.row(y).iter().any(|&word| word != 0));
    batch.iter().try_for_each(|(top, rects)| {
        visit(&Strip { top: *top, bitmaps: bitmaps.by_ref().take(rects.len()).filter(has_cells).collect() })
    })
}
