//! The colour table of a GIF, which has to be chosen before the later frames are known.
//!
//! A table made afresh for each frame would flicker. So the table only grows, and each colour keeps its entry. The
//! table is rebuilt only for a frame that it fits much worse than the frame that it was made for.

use std::cmp::Reverse;

use color_quant::NeuQuant;
use rustc_hash::FxHashMap;

type Colour = [u8; 3];

/// A GIF has 256 colours, and the last is kept for transparency.
const ENTRIES: usize = 255;
/// This many of the commonest colours get exact entries, since the quantiser would tint the flat areas that they fill.
const EXACT_ENTRIES: usize = 15;
/// Colours within this squared distance look alike, and sharing an entry makes the file smaller.
const ALIKE: u32 = 12;
/// A mean squared error below this is not worth a new colour table.
const SLIGHT_ERROR: f64 = 48.0;
/// The colour quantiser learns from about this many pixels.
const SAMPLES: usize = 1 << 16;
/// The cache of colour lookups is cleared at this size, so that memory does not grow with the length of the film.
const MOST_REMEMBERED: usize = 1 << 19;

#[derive(Default)]
pub struct GifPalette {
    entries: Vec<Colour>,
    indices: FxHashMap<Colour, u8>,
    /// The mean squared error of the frame that the table was last built for.
    error_when_made: f64,
}

fn squared_distance(a: Colour, b: Colour) -> u32 {
    (0..3).map(|channel| u32::from(a[channel].abs_diff(b[channel])).pow(2)).sum()
}

/// Returns each different colour with its number of pixels, and for each pixel the place of its colour in that list.
fn histogram(pixels: &[Colour]) -> (Vec<(Colour, usize)>, Vec<u32>) {
    let (mut counts, mut places) = (Vec::new(), FxHashMap::<u32, u32>::default());
    let place_of = |&colour @ [red, green, blue]: &Colour| {
        // A number is hashed several times as fast as an array of bytes.
        let place = *places.entry(u32::from_le_bytes([red, green, blue, 0])).or_insert_with(|| {
            counts.push((colour, 0));
            counts.len() as u32 - 1
        });
        counts[place as usize].1 += 1;
        place
    };
    let places = pixels.iter().map(place_of).collect();
    (counts, places)
}

impl GifPalette {
    pub fn entries(&self) -> &[Colour] {
        &self.entries
    }

    /// Returns the index in the colour table of each pixel of a frame.
    pub fn index(&mut self, pixels: &[Colour]) -> Vec<u8> {
        if self.indices.len() > MOST_REMEMBERED {
            self.indices.clear();
        }
        let (colours, places) = histogram(pixels);
        let mut counts = colours.clone();
        counts.sort_unstable_by_key(|&(colour, count)| (Reverse(count), colour));
        if self.admit(&counts) > SLIGHT_ERROR + 2.0 * self.error_when_made {
            self.make_anew(&counts);
        }
        let indices: Vec<u8> = colours.iter().map(|(colour, _)| self.indices[colour]).collect();
        places.into_iter().map(|place| indices[place as usize]).collect()
    }

    /// Gives each colour an entry in the table, and returns the mean squared error. Exactly matched pixels are left out
    /// of the mean, so that a wide background does not hide a small object in the wrong colour.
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

/// Returns RGBA samples for the quantiser. A colour is weighted by the square root of its count, so that rare colours
/// are represented too.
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

    fn shown(table: &mut GifPalette, pixels: &[Colour]) -> Vec<Colour> {
        table.index(pixels).into_iter().map(|index| table.entries()[usize::from(index)]).collect()
    }

    /// Returns an image of 4096 colours on a wide background.
    fn gradient(colour: fn(u8, u8) -> Colour) -> Vec<Colour> {
        let shades = (0..64).flat_map(|a| (0..64).map(move |b| colour(4 * a, 4 * b)));
        shades.chain(vec![BACKGROUND; 100_000]).collect()
    }

    #[test]
    fn a_few_colours_stay_exact_as_more_come() {
        let mut table = GifPalette::default();
        for pixels in [&[BACKGROUND, [255; 3]][..], &[[200, 0, 0], BACKGROUND, [0, 90, 0]]] {
            assert_eq!(shown(&mut table, pixels), pixels);
        }
    }

    #[test]
    fn many_colours_are_matched_closely_and_steadily() {
        let mut table = GifPalette::default();
        for pixels in [gradient(|a, b| [a, b, 0]), gradient(|a, b| [0, a, b])] {
            let first = shown(&mut table, &pixels);
            let error: u32 = first.iter().zip(&pixels).map(|(&a, &b)| squared_distance(a, b)).sum();
            assert!(error / 4096 < 100 && first.last() == Some(&BACKGROUND), "{}", error / 4096);
            // Colours must not flicker: a second frame, with half of the first one's colours, must map each to the same
            // entry.
            assert!(shown(&mut table, &pixels[2048..]) == first[2048..]);
        }
    }
}
