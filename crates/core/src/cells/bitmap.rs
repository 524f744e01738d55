//! A dense rectangle of cells.

use crate::{Point, Rect};

/// Returns a word with its lowest `count` bits set. The count is clamped to the range 0 to 64.
#[inline]
pub fn low_bits(count: i64) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count.max(0)) - 1 }
}

/// Returns the positions of a word's set bits, lowest first.
#[inline]
pub fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}

/// A rectangle of cells as rows of 64-bit words, with the leftmost cell in the lowest bit. A bit is set for a live
/// cell, which here means any state but 0. Bits past the right edge are 0.
#[derive(Clone, Debug)]
pub struct Bitmap {
    rect: Rect,
    stride: usize,
    words: Vec<u64>,
    /// The states take a byte for each cell, row by row, and are `None` if every live cell is in state 1. A live cell
    /// whose byte is 0 is in state 1.
    pub(super) states: Option<Vec<u8>>,
}

impl Bitmap {
    pub fn new(rect: Rect) -> Self {
        let stride = rect.width().div_ceil(64) as usize;
        Self { rect, stride, words: vec![0; stride * rect.height() as usize], states: None }
    }

    /// Builds a bitmap of `rect`. `word` is given a position, and returns the 64 cells from there rightwards as bits.
    pub fn from_words(rect: Rect, mut word: impl FnMut(Point) -> u64) -> Self {
        let mut bitmap = Self::new(rect);
        for (row, y) in bitmap.words.chunks_mut(bitmap.stride).zip(rect.rows()) {
            for (slot, x) in row.iter_mut().zip(rect.columns().step_by(64)) {
                *slot = word(Point::new(x, y)) & low_bits(rect.right - x);
            }
        }
        bitmap
    }

    pub fn from_fn(rect: Rect, mut alive: impl FnMut(Point) -> bool) -> Self {
        Self::from_words(rect, |start| {
            (0..64.min(rect.right - start.x)).fold(0, |word, bit| word | u64::from(alive(start.moved(bit, 0))) << bit)
        })
    }

    pub fn rect(&self) -> Rect {
        self.rect
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + self.states.as_ref().map_or(0, Vec::len)
    }

    pub fn moved(self, offset: Point) -> Self {
        Self { rect: self.rect.moved(offset.x, offset.y), ..self }
    }

    pub fn row(&self, y: i64) -> &[u64] {
        &self.words[(y - self.rect.top) as usize * self.stride..][..self.stride]
    }

    pub fn get(&self, cell: Point) -> bool {
        self.word(cell) & 1 == 1
    }

    /// Returns the 64 cells from `start` rightwards. Cells outside the bitmap read as dead.
    #[inline]
    pub fn word(&self, start: Point) -> u64 {
        if !self.rect.rows().contains(&start.y) {
            return 0;
        }
        let (row, offset) = (self.row(start.y), start.x - self.rect.left);
        let at = |index: i64| u128::from(row.get(index as usize).copied().unwrap_or(0));
        ((at(offset >> 6) | at((offset >> 6) + 1) << 64) >> (offset & 63)) as u64
    }

    /// ORs a word into the 64 cells from `start` rightwards. Bits that fall outside the bitmap are dropped.
    #[inline]
    pub fn or_word(&mut self, start: Point, word: u64) {
        if !self.rect.rows().contains(&start.y) {
            return;
        }
        let offset = start.x - self.rect.left;
        let spread = u128::from(word & low_bits(self.rect.right - start.x)) << (offset & 63);
        let row = &mut self.words[(start.y - self.rect.top) as usize * self.stride..][..self.stride];
        for (index, part) in [(offset >> 6, spread as u64), ((offset >> 6) + 1, (spread >> 64) as u64)] {
            if let Some(slot) = row.get_mut(index as usize) {
                *slot |= part;
            }
        }
    }

    /// ORs consecutive words into a row. This is much faster than one word at a time if they all lie inside the bitmap.
    #[inline(always)]
    pub fn or_words<const N: usize>(&mut self, start: Point, words: [u64; N]) {
        let offset = start.x - self.rect.left;
        if offset < 0 || start.x + 64 * (N as i64 + 1) > self.rect.right || !self.rect.rows().contains(&start.y) {
            for (word, x) in words.into_iter().zip((0..).step_by(64)).filter(|&(word, _)| word != 0) {
                self.or_word(start.moved(x, 0), word);
            }
            return;
        }
        let first = (start.y - self.rect.top) as usize * self.stride + (offset >> 6) as usize;
        let (slots, shift) = (&mut self.words[first..=first + N], offset & 63);
        let mut carried = 0;
        for (slot, word) in slots.iter_mut().zip(words) {
            *slot |= word << shift | carried;
            carried = word >> 1 >> (63 - shift);
        }
        slots[N] |= carried;
    }

    /// Returns a mask of which of the 64 cells from `start` rightwards lie inside the bitmap.
    #[inline]
    pub fn coverage(&self, start: Point) -> u64 {
        let inside = low_bits(self.rect.right - start.x) & !low_bits(self.rect.left - start.x);
        if self.rect.rows().contains(&start.y) { inside } else { 0 }
    }

    /// Returns the non-zero words with their positions, row by row.
    pub fn live_words(&self) -> impl Iterator<Item = (Point, u64)> {
        self.rect.rows().flat_map(|y| self.live_words_of_row(y))
    }

    pub fn live_words_of_row(&self, y: i64) -> impl Iterator<Item = (Point, u64)> {
        let starts = self.rect.columns().step_by(64).map(move |x| Point::new(x, y));
        starts.zip(self.row(y).iter().copied()).filter(|&(_, word)| word != 0)
    }

    pub fn live_cells(&self) -> impl Iterator<Item = Point> {
        self.live_words().flat_map(|(start, word)| set_bits(word).map(move |bit| start.moved(bit as i64, 0)))
    }
}
