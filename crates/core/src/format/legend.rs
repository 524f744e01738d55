//! Maps the colours of a picture that gigalife drew back to cell states.

use rustc_hash::FxHashMap;

use crate::{
    colours::{self, Colour},
    rule::Rule,
};

/// An RGBA pixel.
pub type Pixel = [u8; 4];

/// The cache of nearest states is capped, because a photograph has millions of colours.
const MOST_CACHED_COLOURS: usize = 1 << 16;

/// A picture counts as drawn by gigalife if at least one pixel in this many has one of gigalife's own colours for dead
/// cells, live cells or the area off the grid. A single matching pixel is not enough, since a photograph has a few by
/// chance.
const PIXELS_PER_THEME_PIXEL: usize = 100;

pub fn is_visible([.., alpha]: Pixel) -> bool {
    alpha >= 128
}

fn opaque([red, green, blue]: Colour) -> Pixel {
    [red, green, blue, u8::MAX]
}

/// The colours of a rule's states, on a dark or a light theme.
pub struct Legend {
    /// Each state's colour. The first two entries are states 0 and 1.
    entries: Vec<(Pixel, u8)>,
    /// The state of each known colour, including a cache of other colours that were matched to their nearest state.
    known: FxHashMap<Pixel, u8>,
    /// Whether the rule's own palette gives two states the same colour. Pictures saved by gigalife 0.2 draw such states
    /// alike, so reading them back cannot tell the states apart.
    pub had_shared_colours: bool,
    first_unknown_colour: Option<u64>,
}

impl Legend {
    fn new(rule: Rule, is_light: bool) -> Self {
        let [dead, live] = colours::plain(is_light).map(opaque);
        let colours = colours::of_states(rule, is_light);
        let had_shared_colours = colours != colours::rule_colours(rule, is_light);
        let mut entries: Vec<(Pixel, u8)> = colours.into_iter().flatten().map(opaque).zip(0..=u8::MAX).collect();
        // The two-state colours are always accepted for states 0 and 1, since a two-state picture may be loaded under a
        // multi-state rule.
        entries.extend([(dead, 0), (live, 1)]);
        let known = entries.iter().rev().copied().collect();
        Self { entries, known, had_shared_colours, first_unknown_colour: None }
    }

    /// Builds the legend for the theme, dark or light, that matches more of the pixels.
    pub fn closest(pixels: &[Pixel], rule: Rule) -> Self {
        let [dark, light] = [false, true].map(|is_light| Self::new(rule, is_light));
        if light.count_known(pixels) > dark.count_known(pixels) { light } else { dark }
    }

    fn count_known(&self, pixels: &[Pixel]) -> usize {
        pixels.iter().filter(|&pixel| self.known.contains_key(pixel)).count()
    }

    /// Whether these pixels look as if gigalife drew them. The best evidence is gigalife's own colours for dead cells,
    /// live cells and the area off the grid. The colours that a rule defines are weak evidence, since they may be as
    /// common as white. So without gigalife's own colours, a picture must have at least three of the rule's colours and
    /// no others.
    pub fn recognises(&self, pixels: &[Pixel]) -> bool {
        let of_theme = |is_light: bool| {
            let ([dead, live], outside) = (colours::plain(is_light), colours::off_the_grid(is_light));
            // gigalife draws a torus with faint copies of itself around it. The copies fill most of a small torus's
            // picture, so the colour of their dead cells also counts as one of gigalife's own.
            [dead, live, outside, colours::blend(outside, dead, colours::REPEAT_STRENGTH)]
        };
        let plain: Vec<Pixel> = [false, true].into_iter().flat_map(of_theme).map(opaque).collect();
        let plain_pixels = pixels.iter().filter(|pixel| plain.contains(pixel)).count();
        let has_three_colours = || {
            let second = pixels.iter().find(|&pixel| *pixel != pixels[0]);
            pixels.iter().any(|pixel| *pixel != pixels[0] && Some(pixel) != second)
        };
        PIXELS_PER_THEME_PIXEL * plain_pixels >= pixels.len()
            || (plain_pixels > 0 || has_three_colours()) && pixels.iter().all(|it| self.known.contains_key(it))
    }

    /// Converts pixels to states. A transparent pixel is dead, and an unknown colour gets the state with the nearest
    /// colour.
    pub fn states(&mut self, pixels: &[Pixel]) -> Vec<u8> {
        let [dead, first] = [0, 1].map(|index| u32::from_ne_bytes(self.entries[index].0));
        let is_common = |pixel: Pixel| (u32::from_ne_bytes(pixel) == dead) | (u32::from_ne_bytes(pixel) == first);
        if pixels.iter().filter(|&&pixel| !is_common(pixel)).count() == 0 {
            return pixels.iter().map(|&pixel| u8::from(u32::from_ne_bytes(pixel) != dead)).collect();
        }
        let state = |(&pixel, index): (&Pixel, u64)| match self.known.get(&pixel) {
            Some(&state) => state,
            None if !is_visible(pixel) => 0,
            None => {
                self.first_unknown_colour.get_or_insert(index);
                self.nearest(pixel)
            }
        };
        pixels.iter().zip(0..).map(state).collect()
    }

    /// The first pixel whose colour belonged to no state, as an index into the pixels of that call to `states`.
    pub fn first_unknown_colour(&self) -> Option<u64> {
        self.first_unknown_colour
    }

    fn nearest(&mut self, pixel: Pixel) -> u8 {
        let distance = |entry: &&(Pixel, u8)| -> u32 {
            (0..3).map(|channel| u32::from(entry.0[channel].abs_diff(pixel[channel])).pow(2)).sum()
        };
        let state = self.entries.iter().min_by_key(distance).map_or(0, |&(_, state)| state);
        if self.known.len() < MOST_CACHED_COLOURS {
            self.known.insert(pixel, state);
        }
        state
    }
}
