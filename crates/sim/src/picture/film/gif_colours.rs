//! The colour table of a GIF, which has to be chosen before the later frames are known.
//!
//! A table made afresh for each frame would flicker. So this one only grows, and a colour keeps its entry, until
//! a frame comes that the full table suits much worse than the frame it was made for.

use std::cmp::Reverse;

use color_quant::NeuQuant;
use rustc_hash::FxHashMap;

type Colour = [u8; 3];

/// The last of a GIF's 256 is left for transparency.
const ENTRIES: usize = 255;
/// The commonest colours are those of flat areas, which the quantiser would tint. They get exact entries.
const EXACT_ENTRIES: usize = 15;
/// Colours within this squared distance look alike, and sharing an entry makes the file smaller.
const ALIKE: u32 = 12;
/// A mean squared error that is not worth a new table.
const SLIGHT_ERROR: f64 = 48.0;
/// About how many pixels the quantiser learns from.
const SAMPLES: usize = 1 << 16;
/// Keeps memory from growing with the length of the film.
const MOST_REMEMBERED: usize = 1 << 19;

#[derive(Default)]
pub struct ColourTable {
    entries: Vec<Colour>,
    indices: FxHashMap<Colour, u8>,
    /// Of the frame that the table was last made for.
    error_when_made: f64,
}

fn squared_distance(a: Colour, b: Colour) -> u32 {
    (0..3).map(|channel| u32::from(a[channel].abs_diff(b[channel])).pow(2)).sum()
}

/// Each colour and its number of pixels, the commonest first.
fn histogram(pixels: &[Colour]) -> Vec<(Colour, usize)> {
    let mut counts = FxHashMap::<Colour, usize>::default();
    for run in pixels.chunk_by(|a, b| a == b) {
        *counts.entry(run[0]).or_default() += run.len();
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable_by_key(|&(colour, count)| (Reverse(count), colour));
    counts
}

impl ColourTable {
    pub fn entries(&self) -> &[Colour] {
        &self.entries
    }

    /// The entry for each pixel of a frame.
    pub fn index(&mut self, pixels: &[Colour]) -> Vec<u8> {
        if self.indices.len() > MOST_REMEMBERED {
            self.indices.clear();
        }
        let counts = histogram(pixels);
        if self.admit(&counts) > SLIGHT_ERROR + 2.0 * self.error_when_made {
            self.make_anew(&counts);
        }
        let mut indices = Vec::with_capacity(pixels.len());
        for run in pixels.chunk_by(|a, b| a == b) {
            indices.resize(indices.len() + run.len(), self.indices[&run[0]]);
        }
        indices
    }

    /// Finds each colour an entry. Returns the mean squared error of the pixels that are not matched exactly,
    /// so that a wide background does not hide a small thing in the wrong colour.
    fn admit(&mut self, counts: &[(Colour, usize)]) -> f64 {
        let (mut sum, mut inexact) = (0.0, 0);
        for &(colour, count) in counts {
            let index = self.indices.get(&colour).copied().unwrap_or_else(|| self.assign(colour));
            let error = squared_distance(colour, self.entries[usize::from(index)]);
            sum += f64::from(error) * count as f64;
            inexact += if error > 0 { count } else { 0 };
        }
        sum / inexact.max(1) as f64
    }

    fn assign(&mut self, colour: Colour) -> u8 {
        let nearest = self.entries.iter().map(|&entry| squared_distance(entry, colour)).zip(0..=u8::MAX).min();
        let index = match nearest {
            Some((distance, index)) if distance <= ALIKE || self.entries.len() == ENTRIES => index,
            _ => {
                self.entries.push(colour);
                (self.entries.len() - 1) as u8
            }
        };
        self.indices.insert(colour, index);
        index
    }

    fn make_anew(&mut self, counts: &[(Colour, usize)]) {
        *self = Self::default();
        if counts.len() > ENTRIES {
            let (common, others) = counts.split_at(EXACT_ENTRIES);
            self.entries.extend(common.iter().map(|&(colour, _)| colour));
            let learned = NeuQuant::new(1, ENTRIES - EXACT_ENTRIES, samples(others).as_flattened());
            self.entries.extend(learned.color_map_rgb().as_chunks::<3>().0);
        }
        self.error_when_made = self.admit(counts);
    }
}

/// Opaque pixels to learn from. A colour weighs the square root of its count, so that rare ones are heard.
fn samples(counts: &[(Colour, usize)]) -> Vec<[u8; 4]> {
    let total: f64 = counts.iter().map(|&(_, count)| (count as f64).sqrt()).sum();
    let mut samples = Vec::with_capacity(SAMPLES);
    let mut weight = 0.0;
    for &([red, green, blue], count) in counts {
        weight += (count as f64).sqrt();
        samples.resize((weight / total * SAMPLES as f64) as usize, [red, green, blue, u8::MAX]);
    }
    samples
}

#[cfg(test)]
mod tests {
    use super::*;

    const BACKGROUND: Colour = [14, 17, 22];

    fn shown(table: &mut ColourTable, pixels: &[Colour]) -> Vec<Colour> {
        table.index(pixels).into_iter().map(|index| table.entries()[usize::from(index)]).collect()
    }

    /// 4096 colours on a wide background.
    fn gradient(colour: fn(u8, u8) -> Colour) -> Vec<Colour> {
        let shades = (0..64).flat_map(|a| (0..64).map(move |b| colour(4 * a, 4 * b)));
        shades.chain([BACKGROUND; 100_000]).collect()
    }

    #[test]
    fn a_few_colours_stay_exact_as_more_come() {
        let mut table = ColourTable::default();
        for pixels in [&[BACKGROUND, [255; 3]][..], &[[200, 0, 0], BACKGROUND, [0, 90, 0]]] {
            assert_eq!(shown(&mut table, pixels), pixels);
        }
    }

    #[test]
    fn many_colours_are_matched_closely_and_steadily() {
        let mut table = ColourTable::default();
        for pixels in [gradient(|a, b| [a, b, 0]), gradient(|a, b| [0, a, b])] {
            let first = shown(&mut table, &pixels);
            let error: u32 = first.iter().zip(&pixels).map(|(&a, &b)| squared_distance(a, b)).sum();
            assert!(error / 4096 < 100 && first.last() == Some(&BACKGROUND), "{}", error / 4096);
            // The next frame has lost half of the colours, and the rest look as they did.
            assert!(shown(&mut table, &pixels[2048..]) == first[2048..]);
        }
    }
}
