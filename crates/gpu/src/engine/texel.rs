//! Converts between 128 cells in order and their interleaved form in a texel, where cell i is bit i / 4 of word i % 4.

pub type Texel = [u32; 4];

/// The masks and distances of four bit swaps, which together move bit `4a + b` of a word to bit `16b + a`.
const SWAPS: [(u64, u32); 4] =
    [(0x0a0a_0a0a_0a0a_0a0a, 3), (0x00cc_00cc_00cc_00cc, 6), (0x0000_f0f0_0000_f0f0, 12), (0x0000_0000_ff00_ff00, 24)];

/// Swaps the bits under `mask` with the bits `distance` places above them.
#[inline]
fn swap_bits(word: u64, &(mask, distance): &(u64, u32)) -> u64 {
    let differing = (word ^ word >> distance) & mask;
    word ^ differing ^ differing << distance
}

/// Packs 128 cells, given in order, into a texel.
pub fn interleave(words: [u64; 2]) -> Texel {
    let [left, right] = words.map(|word| SWAPS.iter().fold(word, swap_bits));
    [0, 16, 32, 48].map(|shift| u32::from((left >> shift) as u16) | u32::from((right >> shift) as u16) << 16)
}

/// Unpacks a texel into 128 cells in order.
pub fn deinterleave(texel: &Texel) -> [u64; 2] {
    let half =
        |shift: u32| texel.iter().rev().fold(0, |word, &channel| word << 16 | u64::from((channel >> shift) as u16));
    [0, 16].map(|shift| SWAPS.iter().rev().fold(half(shift), swap_bits))
}

#[cfg(test)]
mod tests {
    use super::{deinterleave, interleave};

    #[test]
    fn each_cell_has_its_channel_and_bit() {
        for cell in 0..128 {
            let (mut words, mut texel) = ([0; 2], [0; 4]);
            words[cell / 64] = 1 << (cell % 64);
            texel[cell % 4] = 1 << (cell / 4);
            assert_eq!((interleave(words), deinterleave(&texel)), (texel, words));
        }
    }
}
