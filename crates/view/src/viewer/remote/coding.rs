//! Encodes a picture for the link as a palette and an index into it for each block (the cell, or square of cells, that
//! has one colour in the picture). The result is then compressed with zstd.
//!
//! A busy soup is close to noise, which compresses badly. So a picture that must be smaller loses detail: first similar
//! colours are merged, and then neighbouring blocks.

use gigalife_sim::picture::{Colour, unpacked};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Quality {
    /// The picture's resolution is halved this many times, each time by averaging squares of 2×2 colours.
    shrink: u8,
    /// Colours that agree in this many high bits of each channel are replaced by their mean.
    bits: u8,
}

impl Quality {
    pub const EXACT: Self = Self { shrink: 0, bits: 8 };

    /// The quality levels, from best to worst. The steps are small: on a busy soup, no level shrinks the encoded
    /// picture to much less than half of its size at the level before.
    pub const ALL: [Self; 11] = {
        const fn quality(shrink: u8, bits: u8) -> Quality {
            Quality { shrink, bits }
        }
        [
            Self::EXACT,
            quality(0, 4),
            quality(0, 3),
            quality(1, 5),
            quality(1, 4),
            quality(1, 3),
            quality(2, 5),
            quality(2, 3),
            quality(3, 5),
            quality(3, 3),
            quality(MOST_SHRINK, 4),
        ]
    };
}

const MOST_SHRINK: u8 = 4;

#[derive(Serialize, Deserialize)]
pub struct Colours {
    shrink: u8,
    palette: ByteBuf,
    /// The palette index of each block. Indices of under 8 bits are packed into bytes, starting at the low bits.
    /// Indices of several bytes are stored as planes: the lowest byte of every index, then the next byte of every
    /// index.
    indices: ByteBuf,
}

/// Returns how many bits are used for an index into a palette of `colours` entries: 1, 2, 4, 8, 16 or 24.
fn index_bits(colours: usize) -> usize {
    let needed = colours.max(2).next_power_of_two().ilog2() as usize;
    if needed < 8 { needed.next_power_of_two() } else { needed.next_multiple_of(8) }
}

fn packed([red, green, blue]: Colour) -> u32 {
    u32::from_le_bytes([red, green, blue, 255])
}

/// Halves a picture's resolution by averaging each square of 2×2 colours. If a side is odd, its last row or column is
/// used twice.
fn halved(colours: &[u32], width: usize) -> Vec<u32> {
    const CHANNELS: u32 = 0x00ff_00ff;
    let mut means = Vec::with_capacity(colours.len() / 4 + width);
    for rows in colours.chunks(2 * width) {
        let pairs = rows[..width].chunks(2).zip(rows[rows.len() - width..].chunks(2));
        means.extend(pairs.map(|(upper, lower)| {
            let four = [upper[0], upper[upper.len() - 1], lower[0], lower[lower.len() - 1]];
            let mean = |shift: u32| (four.iter().map(|it| it >> shift & CHANNELS).sum::<u32>() + 0x0002_0002) >> 2;
            mean(0) & CHANNELS | (mean(8) & CHANNELS) << 8
        }));
    }
    means
}

impl Colours {
    /// Encodes a picture at the given quality. `colours` holds its RGBA values, row by row, with `width` in each row.
    pub fn new(colours: &[u32], width: usize, Quality { shrink, bits }: Quality) -> Self {
        let mut shrunk = None;
        for step in 0..shrink {
            shrunk = Some(halved(shrunk.as_deref().unwrap_or(colours), width.div_ceil(1 << step)));
        }
        let mask = 0x01_0101 * u32::from(u8::MAX << (8 - bits));
        // For each palette entry, `sums` adds up the red, green and blue of the colours merged into it, and counts
        // them, so that the entry can become their mean.
        let (mut known, mut sums) = (FxHashMap::default(), Vec::<[u64; 4]>::new());
        let index_of = |&colour: &u32| {
            let index = *known.entry(colour & mask).or_insert_with(|| {
                sums.push([0; 4]);
                sums.len() as u32 - 1
            });
            let [red, green, blue] = unpacked(colour);
            let sum = &mut sums[index as usize];
            *sum = [sum[0] + u64::from(red), sum[1] + u64::from(green), sum[2] + u64::from(blue), sum[3] + 1];
            index
        };
        let indices: Vec<u32> = shrunk.as_deref().unwrap_or(colours).iter().map(index_of).collect();
        let mean =
            |&[red, green, blue, count]: &[u64; 4]| [red, green, blue].map(|it| ((it + count / 2) / count) as u8);
        let palette: Vec<u8> = sums.iter().flat_map(mean).collect();
        let mut bytes = Vec::new();
        match index_bits(sums.len()) {
            bits @ ..8 => {
                let pack = |few: &[u32]| few.iter().rev().fold(0, |byte, &index| byte << bits | index as u8);
                bytes.extend(indices.chunks(8 / bits).map(pack));
            }
            bits => (0..bits).step_by(8).for_each(|low| bytes.extend(indices.iter().map(|index| (index >> low) as u8))),
        }
        Self { shrink, palette: palette.into(), indices: bytes.into() }
    }

    /// Decodes a picture of this size into RGBA values, or returns `None` if the data does not fit that size or is
    /// malformed. The caller must check that the size is reasonable, since that many colours are allocated.
    pub fn decode(&self, [width, height]: [usize; 2]) -> Option<Vec<u32>> {
        let shrink = Some(self.shrink).filter(|&shrink| shrink <= MOST_SHRINK)?;
        let across = width.div_ceil(1 << shrink);
        let (count, entries) = (across * height.div_ceil(1 << shrink), self.palette.as_chunks::<3>().0);
        let bits = index_bits(entries.len());
        if !(1..=count.min(1 << 24)).contains(&entries.len()) || self.indices.len() != (count * bits).div_ceil(8) {
            return None;
        }
        let (palette, bytes): (Vec<u32>, &[u8]) = (entries.iter().copied().map(packed).collect(), &self.indices);
        let index_at = |at: usize| match bits {
            ..=8 => usize::from(bytes[at * bits / 8]) >> (at * bits % 8) & ((1 << bits) - 1),
            _ => (0..bits / 8).map(|byte| usize::from(bytes[byte * count + at]) << (8 * byte)).sum(),
        };
        let (mut colours, mut row) = (Vec::with_capacity(width * height), vec![0; across]);
        for top in (0..height).step_by(1 << shrink) {
            for (at, colour) in ((top >> shrink) * across..).zip(&mut row) {
                *colour = *palette.get(index_at(at))?;
            }
            colours.extend((0..width).map(|x| row[x >> shrink]));
            for _ in top + 1..height.min(top + (1 << shrink)) {
                colours.extend_from_within(colours.len() - width..);
            }
        }
        Some(colours)
    }

    /// Encodes a screenshot exactly.
    pub fn of_pixels(pixels: &[Colour], width: usize) -> Self {
        Self::new(&pixels.iter().copied().map(packed).collect::<Vec<_>>(), width, Quality::EXACT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noise(colours: u32, count: usize) -> Vec<u32> {
        let mut random = fastrand::Rng::with_seed(colours.into());
        (0..count).map(|_| random.u32(..colours).wrapping_mul(0x9e_3779) | 0xff << 24).collect()
    }

    #[test]
    fn the_exact_quality_gives_every_colour_back() {
        for (colours, bits) in [(1, 1), (2, 1), (3, 2), (5, 4), (16, 4), (17, 8), (256, 8), (257, 16), (1 << 24, 24)] {
            let (size, picture) = ([331, 211], noise(colours, 331 * 211));
            let sent = Colours::new(&picture, size[0], Quality::EXACT);
            assert_eq!(sent.indices.len(), (picture.len() * bits).div_ceil(8), "{colours} colours");
            assert!(sent.decode(size) == Some(picture), "{colours} colours");
            assert!(sent.decode([331, 212]).is_none());
        }
    }

    #[test]
    fn a_coarse_colour_is_near_the_mean_of_its_square() {
        let ([width, height], picture) = ([64, 48], noise(1 << 24, 64 * 48));
        for quality in Quality::ALL {
            let coarse = Colours::new(&picture, width, quality).decode([width, height]).unwrap();
            let side = 1 << quality.shrink;
            for (at, channel) in (0..picture.len()).flat_map(|at| [(at, 0), (at, 1), (at, 2)]) {
                let corner = at / width / side * side * width + at % width / side * side;
                let square = (0..side * side).map(|within| picture[corner + within / side * width + within % side]);
                let mean = square.map(|colour| usize::from(unpacked(colour)[channel])).sum::<usize>() / (side * side);
                let error = usize::from(unpacked(coarse[at])[channel]).abs_diff(mean);
                assert!(error < (256 >> quality.bits) + usize::from(quality.shrink), "{error} at {at}");
            }
            for size in [[1, 1], [1, 37], [37, 1], [19, 23]] {
                let plain = vec![0xff12_3456; size[0] * size[1]];
                assert_eq!(Colours::new(&plain, size[0], quality).decode(size), Some(plain));
            }
        }
    }

    #[test]
    fn an_index_past_the_palette_is_refused() {
        let sent = |index: u8| Colours { shrink: 0, palette: vec![7; 9].into(), indices: vec![index].into() };
        assert!(sent(0b10_01_00).decode([3, 1]).is_some() && sent(0b11_01_00).decode([3, 1]).is_none());
    }
}
