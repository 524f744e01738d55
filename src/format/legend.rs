//! Tells the states of a picture that this program drew, by their colours.

use rustc_hash::FxHashMap;

use crate::{
    ink::{self, Colour},
    rule::Rule,
};

/// A colour and its opacity.
pub type Pixel = [u8; 4];

/// A photograph has millions of colours, which are not worth remembering.
const MOST_REMEMBERED: usize = 1 << 16;

/// The colours of a rule's states, on a dark or a light theme.
pub struct Legend {
    /// Dead comes first, and then state 1. Of states that share a colour, the lowest wins.
    entries: Vec<(Pixel, u8)>,
    /// Also the colours that were found nearest to an entry.
    known: FxHashMap<Pixel, u8>,
    has_shared_colours: bool,
    has_met_other_colours: bool,
}

impl Legend {
    fn new(rule: Rule, is_light: bool) -> Self {
        let opaque = |[red, green, blue]: Colour| [red, green, blue, u8::MAX];
        let [dead, live] = ink::plain(is_light).map(opaque);
        let colours = ink::of_states(rule, is_light).unwrap_or_default();
        let mut entries: Vec<(Pixel, u8)> = colours.iter().map(|&colour| opaque(colour)).zip(0..=u8::MAX).collect();
        let has_shared_colours = entries.iter().copied().collect::<FxHashMap<_, _>>().len() < entries.len();
        // A picture of two states may be given any rule.
        entries.extend([(dead, 0), (live, 1)]);
        let known = entries.iter().rev().copied().collect();
        Self { entries, known, has_shared_colours, has_met_other_colours: false }
    }

    /// The legend that most of these pixels are in, since an editor may have changed some.
    ///
    /// A rule's colours may be as common as white, so they count only beside our background, or if the picture
    /// says that it is ours.
    pub fn find(pixels: &[Pixel], rule: Rule, is_labelled: bool) -> Option<Self> {
        let legends = [true, false].map(|is_light| Self::new(rule, is_light));
        let counted = legends.into_iter().filter_map(|legend| {
            let plain = &legend.entries[legend.entries.len() - 2..];
            let is_ours = is_labelled || plain.iter().any(|(colour, _)| pixels.contains(colour));
            is_ours.then(|| (pixels.iter().filter(|&pixel| legend.known.contains_key(pixel)).count(), legend))
        });
        let (count, legend) = counted.max_by_key(|&(count, _)| count)?;
        (2 * count > pixels.len()).then_some(legend)
    }

    pub fn states(&mut self, pixels: &[Pixel]) -> Vec<u8> {
        let [dead, first] = [0, 1].map(|index| u32::from_ne_bytes(self.entries[index].0));
        let is_common = |pixel: Pixel| (u32::from_ne_bytes(pixel) == dead) | (u32::from_ne_bytes(pixel) == first);
        if pixels.iter().filter(|&&pixel| !is_common(pixel)).count() == 0 {
            return pixels.iter().map(|&pixel| u8::from(u32::from_ne_bytes(pixel) != dead)).collect();
        }
        pixels.iter().map(|pixel| self.known.get(pixel).copied().unwrap_or_else(|| self.nearest(*pixel))).collect()
    }

    fn nearest(&mut self, pixel: Pixel) -> u8 {
        let distance = |entry: &&(Pixel, u8)| -> u32 {
            (0..3).map(|channel| u32::from(entry.0[channel].abs_diff(pixel[channel])).pow(2)).sum()
        };
        let state = self.entries.iter().min_by_key(distance).map_or(0, |&(_, state)| state);
        self.has_met_other_colours = true;
        if self.known.len() < MOST_REMEMBERED {
            self.known.insert(pixel, state);
        }
        state
    }

    /// Why the states may not be the ones that were drawn.
    pub fn doubts(&self, rule: Rule) -> impl Iterator<Item = String> {
        let other = self.has_met_other_colours.then(|| {
            format!("some pixels have the colour of no state of {rule}, and are read as the state that is nearest")
        });
        let shared = self
            .has_shared_colours
            .then(|| format!("some states of {rule} share a colour, and are read as the lowest"));
        other.into_iter().chain(shared)
    }
}
