//! The multi-state methods of a bitmap. Two-state code reads only the bits, and pays nothing for the states.

use std::borrow::Cow;

use super::{Bitmap, set_bits};
use crate::{Point, Rect};

/// This mask has the lowest bit of each byte set.
pub const LOWEST_BITS: u64 = 0x0101_0101_0101_0101;

/// Spreads eight bits over the eight bytes of a word, lowest first.
#[inline(always)]
pub fn spread_bits(bits: u8) -> u64 {
    (((u64::from(bits) * LOWEST_BITS) & 0x8040_2010_0804_0201) + 0x7f * LOWEST_BITS) >> 7 & LOWEST_BITS
}

/// Gathers the lowest bit of each of a word's eight bytes into one byte.
#[inline(always)]
pub fn gathered_bits(bytes: u64) -> u8 {
    ((bytes & LOWEST_BITS).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

/// Computes one bit from each of up to 64 states, and packs the bits into a word. The function `bit` is given eight
/// states as the bytes of a word, and returns each state's result in the lowest bit of the same byte.
#[inline(always)]
fn word_of(states: &[u8], bit: impl Fn(u64) -> u64) -> u64 {
    let mut padded = [0; 64];
    let padded = states.first_chunk().unwrap_or_else(|| {
        padded[..states.len()].copy_from_slice(states);
        &padded
    });
    let mut word = 0;
    for (index, &eight) in padded.as_chunks().0.iter().enumerate() {
        word |= u64::from(gathered_bits(bit(u64::from_le_bytes(eight)))) << (8 * index);
    }
    word
}

impl Bitmap {
    /// Builds a bitmap from one state byte for each cell, row by row.
    pub fn from_states<'a>(rect: Rect, states: impl Into<Cow<'a, [u8]>>) -> Self {
        let states = states.into();
        let is_not_zero = |bytes: u64| (((bytes & (0x7f * LOWEST_BITS)) + 0x7f * LOWEST_BITS) | bytes) >> 7;
        let mut bitmap = Self::of_bits(rect, &states, is_not_zero);
        bitmap.states = (states.iter().fold(0, |all, state| all | state) > 1).then(|| states.into_owned());
        bitmap
    }

    /// Converts one state byte for each cell into bitmaps of whole rows, each small enough for the CPU's cache.
    pub fn strips_of(rect: Rect, states: &[u8]) -> impl Iterator<Item = Self> {
        let width = rect.width() as usize;
        let rows = ((1 << 20) / width).max(1).next_multiple_of(64);
        rect.pieces(width, rows)
            .zip(states.chunks(width * rows))
            .map(|(strip, states)| Self::from_states(strip, states))
    }

    pub fn from_state_fn(rect: Rect, state: impl FnMut(Point) -> u8) -> Self {
        Self::from_states(rect, rect.cells().map(state).collect::<Vec<_>>())
    }

    fn of_bits(rect: Rect, states: &[u8], bit: impl Fn(u64) -> u64) -> Self {
        let width = rect.width() as usize;
        Self::from_words(rect, |start| {
            let row = &states[(start.y - rect.top) as usize * width..][..width];
            word_of(&row[(start.x - rect.left) as usize..], &bit)
        })
    }

    /// Builds a multi-state bitmap from bit planes of the same rectangle, with the lowest bit of the states first.
    pub fn from_planes(mut planes: Vec<Self>) -> Self {
        while planes.len() > 1 && planes.pop_if(|plane| plane.live_words().next().is_none()).is_some() {}
        if planes.len() == 1 {
            return planes.remove(0);
        }
        let (rect, width) = (planes[0].rect(), planes[0].rect().width() as usize);
        let mut states = vec![0; rect.area() as usize];
        for (bit, plane) in planes.iter().enumerate() {
            for (row, y) in states.chunks_mut(width).zip(rect.rows()) {
                for (cells, &word) in row.chunks_mut(64).zip(plane.row(y)).filter(|&(_, &word)| word != 0) {
                    let mut spread = [[0; 8]; 8];
                    for (eight, bits) in spread.iter_mut().zip(word.to_le_bytes()) {
                        *eight = (spread_bits(bits) << bit).to_le_bytes();
                    }
                    cells.iter_mut().zip(spread.as_flattened()).for_each(|(cell, bit)| *cell |= bit);
                }
            }
        }
        Self::from_states(rect, states)
    }

    /// Returns one bit of every cell's state, as a two-state bitmap.
    pub fn plane(&self, bit: usize) -> Cow<'_, Self> {
        match self.states {
            None if bit == 0 => Cow::Borrowed(self),
            None => Cow::Owned(Self::new(self.rect())),
            Some(_) => Cow::Owned(Self::of_bits(self.rect(), &self.to_states(), |bytes| bytes >> bit)),
        }
    }

    /// Returns false if every live cell is known to be in state 1.
    pub fn has_states(&self) -> bool {
        self.states.is_some()
    }

    /// Returns a cell's state, which is 0 outside the bitmap.
    #[inline]
    pub fn state(&self, cell: Point) -> u8 {
        let rect = self.rect();
        let stored = |states: &Vec<u8>| {
            states[(cell.y - rect.top) as usize * rect.width() as usize + (cell.x - rect.left) as usize]
        };
        if self.get(cell) { self.states.as_ref().map_or(1, stored).max(1) } else { 0 }
    }

    /// Returns one state byte for each cell, row by row.
    pub fn to_states(&self) -> Vec<u8> {
        let (rect, width) = (self.rect(), self.rect().width() as usize);
        let mut states = self.states.clone().unwrap_or_else(|| vec![0; rect.area() as usize]);
        for (row, y) in states.chunks_mut(width).zip(rect.rows()) {
            for (cells, &word) in row.chunks_mut(64).zip(self.row(y)).filter(|&(_, &word)| word != 0) {
                let mut spread = [[0; 8]; 8];
                spread
                    .iter_mut()
                    .zip(word.to_le_bytes())
                    .for_each(|(eight, bits)| *eight = spread_bits(bits).to_le_bytes());
                cells.iter_mut().zip(spread.as_flattened()).for_each(|(cell, &bit)| *cell = (*cell).max(bit));
            }
        }
        states
    }

    /// Returns the live cells with their states, row by row.
    pub fn live_states(&self) -> impl Iterator<Item = (Point, u8)> {
        self.live_words().flat_map(|(start, word)| self.states_of_word(start, word))
    }

    /// Returns the live cells of one word of this bitmap, with their states.
    pub fn states_of_word(&self, start: Point, word: u64) -> impl Iterator<Item = (Point, u8)> {
        let rect = self.rect();
        let first = (start.y - rect.top) as usize * rect.width() as usize + (start.x - rect.left) as usize;
        set_bits(word).map(move |bit| {
            (start.moved(bit as i64, 0), self.states.as_ref().map_or(1, |states| states[first + bit].max(1)))
        })
    }

    /// Sets a cell to a state other than 0. A cell outside the bitmap is ignored.
    pub fn set_live(&mut self, cell: Point, state: u8) {
        let rect = self.rect();
        self.or_word(cell, 1);
        if rect.contains(cell) && (state > 1 || self.has_states()) {
            let states = self.states.get_or_insert_with(|| vec![0; rect.area() as usize]);
            states[(cell.y - rect.top) as usize * rect.width() as usize + (cell.x - rect.left) as usize] = state;
        }
    }

    /// Copies the cells of `rect` that a mask keeps. `kept` returns the mask for the 64 cells from a position.
    pub fn masked(&self, rect: Rect, kept: impl Fn(Point) -> u64) -> Self {
        let mut bitmap = Self::from_words(rect, |start| self.word(start) & kept(start));
        if self.has_states() {
            let mut states = vec![0; rect.area() as usize];
            for cell in bitmap.live_cells() {
                states[(cell.y - rect.top) as usize * rect.width() as usize + (cell.x - rect.left) as usize] =
                    self.state(cell);
            }
            bitmap.states = Some(states);
        }
        bitmap
    }

    /// Copies the cells of `rect`. Any part of it outside this bitmap is dead.
    pub fn cropped(&self, rect: Rect) -> Self {
        self.masked(rect, |_| u64::MAX)
    }

    /// Returns these cells with the live cells of `top` laid over them.
    pub fn overlaid(&self, top: &Self) -> Self {
        let mut bitmap = Self::from_words(self.rect(), |start| self.word(start) | top.word(start));
        bitmap.states.clone_from(&self.states);
        if self.has_states() || top.has_states() {
            top.live_states().for_each(|(cell, state)| bitmap.set_live(cell, state));
        }
        bitmap
    }

    /// Returns a two-state bitmap of the cells whose states differ between this bitmap and `other`.
    pub fn difference(&self, other: &Self) -> Self {
        if !self.has_states() && !other.has_states() {
            return Self::from_words(self.rect(), |start| self.word(start) ^ other.word(start));
        }
        let theirs =
            if other.rect() == self.rect() { other.to_states() } else { other.cropped(self.rect()).to_states() };
        Self::from_states(
            self.rect(),
            self.to_states().iter().zip(theirs).map(|(&a, b)| u8::from(a != b)).collect::<Vec<_>>(),
        )
    }
}

impl PartialEq for Bitmap {
    fn eq(&self, other: &Self) -> bool {
        self.rect() == other.rect() && self.difference(other).live_words().next().is_none()
    }
}

impl Eq for Bitmap {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn states_survive_planes_cuts_and_overlays() {
        let (mut rng, rect) = (fastrand::Rng::with_seed(1), Rect::spanning(-70..61, 3..9));
        for most in [1, 3, 255] {
            let mut random = || rect.cells().map(|_| rng.u8(..=most) * rng.u8(..2)).collect::<Vec<u8>>();
            let (states, top) = (random(), Bitmap::from_states(rect, random()).moved(Point::new(9, 1)));
            let bitmap = Bitmap::from_states(rect, states.clone());
            assert!(rect.cells().map(|cell| bitmap.state(cell)).eq(states.iter().copied()));
            assert!(rect.cells().all(|cell| bitmap.get(cell) == (bitmap.state(cell) > 0)));
            assert_eq!(
                Bitmap::from_planes((0..8).map(|bit| bitmap.plane(bit).into_owned()).collect()).to_states(),
                states
            );
            let (part, both, differing) = (bitmap.cropped(top.rect()), bitmap.overlaid(&top), bitmap.difference(&top));
            assert!(top.rect().cells().all(|cell| part.state(cell) == bitmap.state(cell)));
            for cell in rect.cells() {
                assert_eq!(both.state(cell), if top.get(cell) { top.state(cell) } else { bitmap.state(cell) });
                assert_eq!(differing.get(cell), bitmap.state(cell) != top.state(cell));
            }
        }
    }
}
