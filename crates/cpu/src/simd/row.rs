//! A row of 512 cells, interleaved over eight words so that stepping it needs few shifts. It fills one AVX-512
//! register, two AVX2 registers, or four of NEON or SSE2.

use std::{array, ops::Range};

use gigalife_core::cells::{LOWEST_BITS, low_bits};
use wide::{u8x16, u64x2};

/// The number of cells at each end of a row that are copies from the neighbouring tiles. Each generation invalidates
/// one more of them, so a tile advances at most this many generations before they are copied again. It is a multiple of
/// 6, so that the common oscillators of periods 2 and 3 then look unchanged, and can be skipped.
pub const HALO: i64 = 24;

/// The width of a tile without its halo.
pub const TILE_WIDTH: i64 = 512 - 2 * HALO;

/// Maps each SIMD lane to the word of a [`Row`] that it holds. Word `w` has every eighth cell, starting from cell `w`,
/// so the eastern neighbours of an even word's cells are the next odd word. Putting the even words in the first four
/// lanes, and the odd words in the last four, lines those neighbours up with no shuffle.
const WORD_IN_LANE: [usize; 8] = [0, 2, 4, 6, 1, 3, 5, 7];
const LANE_OF_WORD: [usize; 8] = [0, 4, 1, 5, 2, 6, 3, 7];

/// A row of 512 cells, in which cell `i` is bit `i / 8` of word `i % 8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Row(pub [u64; 8]);

impl Row {
    pub const DEAD: Self = Self([0; 8]);

    #[inline(always)]
    pub const fn lane_of_word(word: usize) -> usize {
        LANE_OF_WORD[word]
    }

    /// A row in which exactly the cells in this range are alive.
    #[inline(always)]
    pub fn mask(cells: Range<i64>) -> Self {
        let before = |cell: i64, word: usize| low_bits((cell + 7 - word as i64) >> 3);
        let mut mask = Self::DEAD;
        for (lane, word) in mask.0.iter_mut().zip(WORD_IN_LANE) {
            *lane = before(cells.end, word) & !before(cells.start, word);
        }
        mask
    }

    /// Builds a row from eight words of 64 consecutive cells each.
    pub fn interleaved(words: [u64; 8]) -> Self {
        let words = transposed_bytes(transposed_bits(words));
        Self(WORD_IN_LANE.map(|word| words[word]))
    }

    #[inline(always)]
    pub fn in_order(&self) -> [u64; 8] {
        let mut words = [0; 8];
        for (word, lane) in words.iter_mut().zip(LANE_OF_WORD) {
            *word = self.0[lane];
        }
        transposed_bits(transposed_bytes(words))
    }

    /// Expands the row to a byte per cell, eight to a word, by setting bit `bit` in the byte of each live cell.
    #[inline(always)]
    pub fn spread_into(&self, bytes: &mut [u64; 64], bit: usize) {
        let mut words = [0; 8];
        for (word, lane) in words.iter_mut().zip(LANE_OF_WORD) {
            *word = self.0[lane];
        }
        for (group, word) in bytes.as_chunks_mut::<8>().0.iter_mut().zip(transposed_bytes(words)) {
            for (eight, shift) in group.iter_mut().zip(0u64..) {
                *eight |= ((word >> shift & LOWEST_BITS) << bit).to_le();
            }
        }
    }

    /// Builds a row from a byte per cell. A cell is alive if its byte has bit `bit` set.
    #[inline(always)]
    pub fn gathered_from(bytes: &[u64; 64], bit: usize) -> Self {
        let mut words = [0; 8];
        for (word, group) in words.iter_mut().zip(bytes.as_chunks::<8>().0) {
            for (&eight, shift) in group.iter().zip(0u64..) {
                *word |= (u64::from_le(eight) >> bit & LOWEST_BITS) << shift;
            }
        }
        let (words, mut row) = (transposed_bytes(words), Self::DEAD);
        for (lane, word) in row.0.iter_mut().zip(WORD_IN_LANE) {
            *lane = words[word];
        }
        row
    }

    pub fn get(&self, cell: i64) -> bool {
        self.0[LANE_OF_WORD[cell as usize % 8]] >> (cell / 8) & 1 == 1
    }

    #[inline(always)]
    pub fn set(&mut self, cell: i64) {
        self.0[LANE_OF_WORD[cell as usize % 8]] |= 1 << (cell / 8);
    }

    #[inline(always)]
    pub fn population(&self) -> u32 {
        let mut population = 0;
        for word in self.0 {
            population += word.count_ones();
        }
        population
    }

    /// The range from the first live cell to just past the last, or `None` if the row is empty.
    #[inline(always)]
    pub fn live_span(&self) -> Option<Range<i64>> {
        let (mut first, mut last) = (i64::MAX, -1);
        for (&bits, word) in self.0.iter().zip(WORD_IN_LANE).filter(|&(&bits, _)| bits != 0) {
            first = first.min(8 * i64::from(bits.trailing_zeros()) + word as i64);
            last = last.max(8 * i64::from(bits.ilog2()) + word as i64);
        }
        (last >= 0).then_some(first..last + 1)
    }

    /// Moves every cell `distance` to the right. Cells that leave one end reappear at the other, and the caller must
    /// mask them off if they are not wanted.
    #[inline(always)]
    pub fn moved(&self, distance: i64) -> Self {
        let mut moved = Self::DEAD;
        for (lane, word) in moved.0.iter_mut().zip(WORD_IN_LANE) {
            let from = word as i64 - distance;
            *lane = self.0[LANE_OF_WORD[(from & 7) as usize]].rotate_right((from >> 3) as u32);
        }
        moved
    }

    #[inline(always)]
    pub fn zip(&self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self(array::from_fn(|lane| combine(self.0[lane], other.0[lane])))
    }
}

/// Transposes each word as a matrix of 8×8 bits.
#[inline(always)]
fn transposed_bits(words: [u64; 8]) -> [u64; 8] {
    let mut pairs: [u64x2; 4] = bytemuck::cast(words);
    for (mask, distance) in [(0x00aa_00aa_00aa_00aa, 7u32), (0x0000_cccc_0000_cccc, 14), (0x0000_0000_f0f0_f0f0, 28)] {
        for pair in &mut pairs {
            let differing = (*pair ^ *pair >> distance) & u64x2::splat(mask);
            *pair ^= differing ^ differing << distance;
        }
    }
    bytemuck::cast(pairs)
}

/// Transposes eight words as a matrix of 8×8 bytes. A byte's index has three bits for its row and three for its column.
/// Interleaving the first 32 bytes with the last 32 rotates that index by one bit, so three rounds swap the row and the
/// column.
#[inline(always)]
fn transposed_bytes(words: [u64; 8]) -> [u64; 8] {
    let mut pairs: [u8x16; 4] = bytemuck::cast(words.map(u64::to_le));
    for _ in 0..3 {
        let [a, b, c, d] = pairs;
        pairs = [a.interleave_low(c), a.interleave_high(c), b.interleave_low(d), b.interleave_high(d)];
    }
    bytemuck::cast::<_, [u64; 8]>(pairs).map(u64::from_le)
}
