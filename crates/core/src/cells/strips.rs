//! Reads any source of cells from top to bottom in strips of 64 rows, so that memory use stays small.

use std::{collections::BTreeMap, iter, ops::Range, vec};

use super::{AsyncCells, Bitmap, Summary, low_bits};
use crate::{Point, Rect, Result};

pub const STRIP_ROWS: i64 = 64;

/// Strips are read in batches of up to this many cells (4 MiB), since each read may be a round trip to a GPU.
const READ_AHEAD: u64 = 1 << 25;

/// The occupied parts of a strip of 64 rows, from left to right. Each bitmap starts at a multiple of 64.
pub struct Strip {
    pub top: i64,
    pub bitmaps: Vec<Bitmap>,
}

impl Strip {
    /// Returns the live cells with their states, row by row across the whole strip.
    pub fn live_states(&self) -> impl Iterator<Item = (Point, u8)> {
        (self.top..self.top + STRIP_ROWS).flat_map(move |y| {
            self.bitmaps.iter().filter(move |bitmap| bitmap.rect().rows().contains(&y)).flat_map(move |bitmap| {
                bitmap.live_words_of_row(y).flat_map(|(start, word)| bitmap.states_of_word(start, word))
            })
        })
    }

    /// Returns the non-zero words with their positions, row by row across the whole strip.
    pub fn live_words(&self) -> impl Iterator<Item = (Point, u64)> {
        (self.top..self.top + STRIP_ROWS).flat_map(move |y| {
            self.bitmaps
                .iter()
                .filter(move |bitmap| bitmap.rect().rows().contains(&y))
                .flat_map(move |bitmap| bitmap.live_words_of_row(y))
        })
    }
}

/// Divides `region` into horizontal strips of 64 rows, whose top rows equal `phase` modulo 64. Returns the top row of
/// each strip that meets one of the `occupied` rectangles, and the rectangles to read in that strip. Their left edges
/// are rounded down to a multiple of 64, so they may start left of `region`.
pub fn occupied_strips(occupied: Vec<Rect>, region: Rect, phase: i64) -> Vec<Unread> {
    let mut spans: BTreeMap<i64, Vec<Range<i64>>> = BTreeMap::new();
    for rect in occupied.iter().filter_map(|rect| rect.intersection(region)) {
        let blocks = rect.blocks(Point::new(0, phase), 64, STRIP_ROWS);
        for strip in blocks.rows() {
            spans.entry(strip * STRIP_ROWS + phase).or_default().push(blocks.left * 64..rect.right);
        }
    }
    let rects = |(top, spans): (i64, Vec<Range<i64>>)| {
        let rows = top.max(region.top)..(top + STRIP_ROWS).min(region.bottom);
        (top, joined(spans).into_iter().map(|columns| Rect::spanning(columns, rows.clone())).collect())
    };
    spans.into_iter().map(rects).collect()
}

/// The top row of a strip, and the rectangles to read in it.
type Unread = (i64, Vec<Rect>);

/// Reads the cells inside a region from the top down, fetching a batch of strips at a time.
pub struct Strips<'a, C: ?Sized> {
    cells: &'a C,
    region: Rect,
    batches: Box<dyn Iterator<Item = Vec<Unread>> + 'a>,
    fetched: vec::IntoIter<Strip>,
}

impl<'a, C: AsyncCells + ?Sized> Strips<'a, C> {
    /// Prepares to read the occupied 64-row strips of `region`. Each strip's top row equals `phase` modulo 64.
    pub async fn new(cells: &'a C, region: Rect, phase: i64) -> Result<Self> {
        let unread = occupied_strips(cells.fetch_occupied(region).await?, region, phase).into_iter();
        let area = |rects: &[Rect]| rects.iter().map(|rect| rect.area().clamp(4096, READ_AHEAD.into()) as u64).sum();
        Ok(Self::in_batches(cells, region, unread, READ_AHEAD, area))
    }

    /// Prepares to read the strips in `unread` a batch at a time. A batch takes as many strips as keep its total `cost`
    /// within `limit`, and always at least one.
    pub(crate) fn in_batches(
        cells: &'a C,
        region: Rect,
        unread: impl Iterator<Item = Unread> + 'a,
        limit: u64,
        cost: impl Fn(&[Rect]) -> u64 + 'a,
    ) -> Self {
        let mut unread = unread.peekable();
        let next_batch = move || {
            let mut batch = vec![unread.next()?];
            let mut left = limit.saturating_sub(cost(&batch[0].1));
            while let Some(strip) = unread.next_if(|(_, rects)| cost(rects) <= left) {
                left -= cost(&strip.1);
                batch.push(strip);
            }
            Some(batch)
        };
        Self { cells, region, batches: Box::new(iter::from_fn(next_batch)), fetched: Default::default() }
    }

    /// Returns the next strip, or `None` after the last.
    pub async fn next(&mut self) -> Result<Option<Strip>> {
        if self.fetched.len() == 0
            && let Some(batch) = self.batches.next()
        {
            let rects: Vec<Rect> = batch.iter().flat_map(|(_, rects)| rects).copied().collect();
            // A bitmap's left edge is rounded down to a multiple of 64, so it may include cells to the left of the
            // region. Those cells are cleared.
            let clipped = |bitmap: Bitmap| match bitmap.rect() {
                rect if rect.left >= self.region.left => bitmap,
                rect => bitmap.masked(rect, |start| !low_bits(self.region.left - start.x)),
            };
            let mut bitmaps = self.cells.fetch_all(&rects).await?.into_iter().map(clipped);
            let strip = |(top, rects): Unread| Strip { top, bitmaps: bitmaps.by_ref().take(rects.len()).collect() };
            self.fetched = batch.into_iter().map(strip).collect::<Vec<_>>().into_iter();
        }
        Ok(self.fetched.next())
    }
}

impl Summary {
    /// Summarises the cells inside `region` of a source that may be on a GPU.
    #[doc(hidden)]
    pub async fn fetch_from(cells: &(impl AsyncCells + ?Sized), region: Rect) -> Result<Self> {
        let (mut summary, mut strips) = (Self::default(), Strips::new(cells, region, 0).await?);
        while let Some(strip) = strips.next().await? {
            summary = strip.bitmaps.iter().map(Self::of_bitmap).fold(summary, Self::merged);
        }
        Ok(summary)
    }
}

fn joined(mut spans: Vec<Range<i64>>) -> Vec<Range<i64>> {
    spans.sort_unstable_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    spans
}
