//! Reads any source of cells from top to bottom in strips of 64 rows, so that memory use stays small.

use std::{collections::BTreeMap, ops::Range};

use super::{Bitmap, Cells};
use crate::{Point, Rect, Result};

pub const STRIP_ROWS: i64 = 64;

/// Strips are read in batches of up to this many cells (4 MiB), since each read may be a round trip to a GPU.
const READ_AHEAD: u128 = 1 << 25;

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

/// Returns the top row of each occupied strip within `region`, and the rectangles to read there. Top rows are `phase`
/// more than a multiple of 64. The rectangles may start a little left of `region`.
pub fn occupied_strips(occupied: Vec<Rect>, region: Rect, phase: i64) -> Vec<(i64, Vec<Rect>)> {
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

/// Reads the cells inside `region` as strips, from the top down.
pub fn strips(cells: &(impl Cells + ?Sized), region: Rect, phase: i64) -> impl Iterator<Item = Result<Strip>> {
    let (occupied, refusal) = match cells.occupied_in(region) {
        Ok(occupied) => (occupied, None),
        Err(error) => (Vec::new(), Some(Err(error))),
    };
    let mut unread = occupied_strips(occupied, region, phase).into_iter().peekable();
    let next_group = move || {
        let mut group = vec![unread.next()?];
        let area = |(_, rects): &(i64, Vec<Rect>)| rects.iter().map(|rect| rect.area().max(4096)).sum::<u128>();
        let mut room = READ_AHEAD.saturating_sub(area(&group[0]));
        while let Some(strip) = unread.next_if(|strip| area(strip) <= room) {
            room -= area(&strip);
            group.push(strip);
        }
        Some(group)
    };
    refusal.into_iter().chain(std::iter::from_fn(next_group).flat_map(move |group| {
        match read_strips(cells, &group, region) {
            Ok(strips) => strips.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        }
    }))
}

fn read_strips(cells: &(impl Cells + ?Sized), group: &[(i64, Vec<Rect>)], region: Rect) -> Result<Vec<Strip>> {
    let rects: Vec<Rect> = group.iter().flat_map(|(_, rects)| rects).copied().collect();
    let clipped = |bitmap: Bitmap| {
        if bitmap.rect().left >= region.left {
            return bitmap;
        }
        bitmap.masked(bitmap.rect(), |start| !super::low_bits(region.left - start.x))
    };
    let mut bitmaps = cells.read_all(&rects)?.into_iter().map(clipped);
    let strip =
        |(top, rects): &(i64, Vec<Rect>)| Strip { top: *top, bitmaps: bitmaps.by_ref().take(rects.len()).collect() };
    Ok(group.iter().map(strip).collect())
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
