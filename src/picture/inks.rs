//! The colours of a rule's states on a theme, and how a pixel that holds many cells mixes them.

use std::sync::LazyLock;

use super::{
    Colouring, Style, Theme,
    theme::{Colour, blend},
};
use crate::{Rule, cells::Tints};

/// Red, green and blue in proportion to their energy, from 0 to 1. Unlike colours, these can be added.
pub type Light = [f32; 3];

/// How far towards its colour a single cell takes a pixel. It is more than for white, as colours are dimmer.
const FAINTEST: f32 = 0.32;

/// On a dark theme, a colour with no channel as bright as this is lightened, and black to two thirds of it.
const DIM: u8 = 96;

/// On the light theme, white keeps this much of its light. Darker colours lose less.
const WHITE_ON_LIGHT: f32 = 0.4;

/// Enough that every colour comes back from its light exactly.
const LIGHT_STEPS: usize = 8192;

/// The sRGB value of each step of light.
static ENCODED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let encoded = |light: f32| if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    (0..=LIGHT_STEPS).map(|step| (255.0 * encoded(step as f32 / LIGHT_STEPS as f32)).round() as u8).collect()
});

fn light_of(colour: Colour) -> Light {
    let decoded = |value: f32| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    colour.map(|channel| decoded(f32::from(channel) / 255.0))
}

#[inline]
fn colour_of(light: Light) -> Colour {
    light.map(|channel| ENCODED[((channel * LIGHT_STEPS as f32 + 0.5) as usize).min(LIGHT_STEPS)])
}

/// Moves a colour away from the theme's background. The order of brightness stays, so states stay apart.
fn visible_on(theme: Theme, colour: Colour) -> Colour {
    if !theme.is_light() {
        let lack = DIM.saturating_sub(colour.into_iter().fold(0, u8::max));
        return colour.map(|channel| channel + lack * 2 / 3);
    }
    let light = light_of(colour);
    let luminance = 0.2126 * light[0] + 0.7152 * light[1] + 0.0722 * light[2];
    colour_of(light.map(|channel| channel / (1.0 + (WHITE_ON_LIGHT.recip() - 1.0) * luminance)))
}

#[derive(Clone)]
pub struct Inks {
    /// One for each state. That of state 0 is the background.
    pub colours: Vec<Colour>,
    /// The same, but that state 0 has none.
    pub lights: Vec<Light>,
}

impl Inks {
    /// Whether a style shows the states of this rule.
    pub fn are_shown(rule: Rule, colouring: Colouring) -> bool {
        rule.states() > 2 && colouring == Colouring::Plain
    }

    /// `None` for a rule with two states, which is drawn in the theme's own colours.
    pub fn of(rule: Rule, theme: Theme) -> Option<Self> {
        let definition = &rule.general().filter(|_| rule.states() > 2)?.definition;
        let mut colours: Vec<Colour> = definition.colours.iter().map(|&colour| visible_on(theme, colour)).collect();
        let mut lights: Vec<Light> = colours.iter().map(|&colour| light_of(colour)).collect();
        colours[0] = Style { colouring: Colouring::Plain, theme }.surroundings().dead;
        lights[0] = [0.0; 3];
        Some(Self { colours, lights })
    }

    /// For a raster of so many blocks to fill.
    pub fn tints(&self, blocks: usize) -> Tints {
        Tints { lights: self.lights.clone(), sums: vec![[0.0; 3]; blocks] }
    }

    /// The mean colour of some cells, from the sum of their lights.
    #[inline]
    pub fn mean(sum: Light, cells: f32) -> Colour {
        let share = cells.recip();
        colour_of(sum.map(|channel| channel * share))
    }

    /// A pixel whose live cells have this mean colour. As with two states, it rises from the background with the
    /// square root of their density.
    #[inline]
    pub fn shade(&self, mean: Colour, root_density: f32) -> Colour {
        blend(self.colours[0], mean, FAINTEST + (1.0 - FAINTEST) * root_density.min(1.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn light_gives_every_colour_back_and_mixes_truly() {
        assert!((0..=255).all(|value| colour_of(light_of([value; 3])) == [value; 3]));
        assert_eq!(Inks::mean([1.0, 1.0, 0.0], 2.0), [188, 188, 0]);
    }

    #[test]
    fn every_grey_shows_on_every_theme() {
        for theme in Theme::ALL {
            let background = Style { colouring: Colouring::Plain, theme }.surroundings().dead[1];
            let greys: Vec<u8> = (0..=255).map(|value| visible_on(theme, [value; 3])[1]).collect();
            assert!(greys.is_sorted() && greys.iter().all(|grey| grey.abs_diff(background) > 40), "{theme:?}");
        }
    }
}
