//! Limits the memory that saving uses in addition to the universe, and reads cells in strips within that limit.

use std::{cell::OnceCell, ops::Range};

use crate::{
    cells::{AsyncCells, Strip, Strips, occupied_strips},
    error::{Error, Result},
    geometry::Rect,
    memory,
};

/// A save may use this much memory whatever the configured limit, so that a universe that outgrew a small limit can
/// still be saved.
const LEAST_BYTES: u64 = 16 << 20;

/// Allocations up to this size are made without asking the system how much memory is free.
const SMALL_BYTES: u64 = 1 << 20;

/// Strips are read in batches of up to this many cells, because each read may be a round trip to a GPU.
const READ_AHEAD_CELLS: u64 = 1 << 25;

/// A save first lists the rectangles that it will read, with one entry for every 64 rows of each occupied area. One
/// entry takes this many bytes, allowing for spare vector capacity.
const LISTED_BYTES: u64 = 160;

/// The bytes that a bitmap needs in addition to its cells.
const BITMAP_BYTES: u64 = 128;

/// How to split a strip of cells that is too large to hold in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// An oversized strip of 64 rows is cut into fewer rows at a time, so that its cells still arrive in reading order.
    Rows,
    /// An oversized strip of 64 rows is cut into narrower parts, so that each 64×64 square of cells stays whole.
    Squares,
}

#[derive(Clone, Debug)]
pub struct SaveBudget {
    memory_limit: Option<u64>,
    /// The memory needed for each cell. A multi-state cell needs a byte in addition to its bit planes.
    bits_per_cell: u64,
    bytes: OnceCell<u64>,
}

impl SaveBudget {
    pub fn new(memory_limit: Option<u64>, states: u16) -> Self {
        Self { memory_limit, bits_per_cell: if states > 2 { 16 } else { 1 }, bytes: OnceCell::new() }
    }

    fn bytes(&self) -> u64 {
        let asked = self.memory_limit.map(|limit| limit.max(LEAST_BYTES));
        let least = || asked.into_iter().chain(memory::available()).min().unwrap_or_else(|| memory::budget(None));
        *self.bytes.get_or_init(least)
    }

    /// Caps a buffer's size at a quarter of the memory that a save may use, because a save holds a few buffers at once.
    pub fn buffer_size(&self, wanted: u64) -> u64 {
        if wanted <= SMALL_BYTES { wanted } else { wanted.min((self.bytes() / 4).max(SMALL_BYTES)) }
    }

    /// Fails if `bytes` is more than half of the memory that a save may use. `what` names the need in the error.
    pub fn require(&self, bytes: u64, what: &str) -> Result<()> {
        if bytes <= SMALL_BYTES || bytes <= self.bytes() / 2 {
            return Ok(());
        }
        let [needed, budget] = [2 * u128::from(bytes), self.bytes().into()].map(memory::describe);
        Err(Error::limit(format!("{what} needs {needed} of memory, and the memory limit leaves {budget}")))
    }

    /// Fails if a quadtree has too many 64×64 tiles for [`walk`](Self::walk) to list in memory.
    pub fn require_listing(&self, tiles: u64) -> Result<()> {
        self.require(tiles.saturating_mul(LISTED_BYTES), "listing the cells to save")
    }

    fn bytes_of(&self, rects: &[Rect]) -> u64 {
        let bytes = |rect: &Rect| (rect.width().div_ceil(64) * 8).saturating_mul(self.bits_per_cell * rect.height());
        rects.iter().map(bytes).fold(rects.len() as u64 * BITMAP_BYTES, u64::saturating_add)
    }

    /// Visits the cells inside `region` in strips of 64 rows, from the top down. A strip that is too large for memory
    /// arrives in several parts. That can happen even though the universe fits, because an engine may store only the
    /// rows that have live cells, while a strip is read as bitmaps of all 64 rows.
    pub async fn walk(
        &self,
        cells: &dyn AsyncCells,
        region: Rect,
        phase: i64,
        order: Order,
        mut visit: impl FnMut(&Strip) -> Result<()>,
    ) -> Result<()> {
        let occupied = cells.fetch_occupied(region).await?;
        let inside = || occupied.iter().filter_map(|rect| rect.intersection(region));
        // The list of rectangles to read is checked against the system's free memory, not the configured limit, so that
        // a universe that has reached its limit can still be saved.
        let listed: u128 = inside().map(|rect| u128::from(rect.height().div_ceil(64))).sum();
        memory::require(listed * u128::from(LISTED_BYTES), "listing the cells to save")?;
        let strips = occupied_strips(occupied, region, phase);
        let most = self.buffer_size(strips.iter().map(|(_, rects)| self.bytes_of(rects)).fold(0, u64::saturating_add));
        let read_ahead = most.min(READ_AHEAD_CELLS / 8 * self.bits_per_cell);

        let parts =
            strips.into_iter().flat_map(|(top, rects)| self.split(rects, most, order).map(move |part| (top, part)));
        let mut strips = Strips::in_batches(cells, region, parts, read_ahead, |rects| self.bytes_of(rects));
        while let Some(mut strip) = strips.next().await? {
            // Bitmaps with no live cell are dropped to save time, because a format's writer loops over all of a strip's
            // bitmaps once for each of its 64 rows.
            strip.bitmaps.retain(|bitmap| bitmap.rect().rows().any(|y| bitmap.row(y).iter().any(|&word| word != 0)));
            visit(&strip)?;
        }
        Ok(())
    }

    /// Splits a strip's rectangles, which all have the same rows, into parts of at most `most` bytes.
    fn split(&self, rects: Vec<Rect>, most: u64, order: Order) -> impl Iterator<Item = Vec<Rect>> {
        let (rows, is_small) = (rects[0].rows(), self.bytes_of(&rects) <= most);
        let across = move |rows: Range<i64>| -> Vec<Rect> {
            rects.iter().map(|rect| Rect::spanning(rect.columns(), rows.clone())).collect()
        };
        let height =
            if is_small || order == Order::Squares { 64 } else { (most / self.bytes_of(&across(0..1))).max(1) };
        let width = (most / 8 / self.bits_per_cell / height).max(1) * 64;
        rows.clone().step_by(height as usize).flat_map(move |first| {
            let band = across(first..rows.end.min(first + height as i64));
            if self.bytes_of(&band) <= most {
                return vec![band];
            }
            band.iter().flat_map(|rect| rect.pieces(width as usize, 64)).map(|piece| vec![piece]).collect()
        })
    }
}
