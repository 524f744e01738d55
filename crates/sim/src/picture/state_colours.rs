//! The colours of a rule's states on a theme, and how a pixel that holds many cells mixes them.

pub use gigalife_core::colours::Light;
use gigalife_core::{
    Rule,
    cells::Tints,
    colours,
    colours::{to_linear, to_srgb},
};

use super::{
    Colouring, Theme,
    theme::{Colour, blend},
};

/// A pixel with any live cell gets at least this share of their colour, so that a lone cell stays visible from afar. It
/// is higher than for two-state rules, since the states' colours are dimmer than white.
const FAINTEST: f32 = 0.32;

#[derive(Clone)]
pub struct StateColours {
    /// The colour of each state. State 0 has the background's.
    pub colours: Vec<Colour>,
    /// The colour of each state in linear light, with state 0 as black so that it adds nothing to a sum.
    pub lights: Vec<Light>,
}

impl StateColours {
    /// Returns whether a colouring shows each state of this rule in its own colour.
    pub fn are_shown(rule: Rule, colouring: Colouring) -> bool {
        rule.states() > 2 && colouring == Colouring::Plain
    }

    /// Returns the colours of a rule's states, or `None` for a two-state rule, which is drawn in the theme's own
    /// colours.
    pub fn of(rule: Rule, theme: Theme) -> Option<Self> {
        let colours = colours::of_states(rule, theme.is_light())?;
        let mut lights: Vec<Light> = colours.iter().map(|&colour| to_linear(colour)).collect();
        lights[0] = [0.0; 3];
        Some(Self { colours, lights })
    }

    /// Returns zeroed accumulators, in which an engine sums the colours of the cells in each of `blocks` squares.
    pub fn tints(&self, blocks: usize) -> Tints {
        Tints { lights: self.lights.clone(), sums: vec![[0.0; 3]; blocks] }
    }

    /// Returns the mean colour of some cells, from the sum of their colours in linear light.
    #[inline]
    pub fn mean(sum: Light, cells: f32) -> Colour {
        let share = cells.recip();
        to_srgb(sum.map(|channel| channel * share))
    }

    /// Returns the colour of a square of cells whose live cells have this mean colour. It rises from the background
    /// with the square root of their density.
    #[inline]
    pub fn shade(&self, mean: Colour, root_density: f32) -> Colour {
        blend(self.colours[0], mean, FAINTEST + (1.0 - FAINTEST) * root_density.min(1.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::picture::Style;

    #[test]
    fn light_gives_every_colour_back_and_mixes_truly() {
        assert!((0..=255).all(|value| to_srgb(to_linear([value; 3])) == [value; 3]));
        assert_eq!(StateColours::mean([1.0, 1.0, 0.0], 2.0), [188, 188, 0]);
    }

    #[test]
    fn every_grey_shows_on_every_theme() {
        for theme in Theme::ALL {
            let background = Style { colouring: Colouring::Plain, theme }.surroundings().dead[1];
            let greys: Vec<u8> = (0..=255).map(|value| colours::visible_on(theme.is_light(), [value; 3])[1]).collect();
            assert!(greys.is_sorted() && greys.iter().all(|grey| grey.abs_diff(background) > 40), "{theme:?}");
        }
    }
}
