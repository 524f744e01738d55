//! The plain colours of cells, on a dark theme and a light one. Pictures are drawn in them, and read back by them.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::Rule;

pub type Colour = [u8; 3];

/// Red, green and blue in proportion to their energy, from 0 to 1. Unlike colours, these can be added.
pub type Light = [f32; 3];

/// On a dark theme, a colour with no channel as bright as this is lightened, and black to two thirds of it.
const DIM: u8 = 96;

/// On the light theme, white keeps this much of its light. Darker colours lose less.
const WHITE_ON_LIGHT: f32 = 0.4;

/// How much of its colour a repeat of a torus keeps.
pub const REPEAT_STRENGTH: f32 = 0.3;

/// Enough that every colour comes back from its light exactly.
const LIGHT_STEPS: usize = 8192;

/// The sRGB value of each step of light.
static ENCODED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let encoded = |light: f32| if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    (0..=LIGHT_STEPS).map(|step| (255.0 * encoded(step as f32 / LIGHT_STEPS as f32)).round() as u8).collect()
});

pub fn light_of(colour: Colour) -> Light {
    let decoded = |value: f32| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    colour.map(|channel| decoded(f32::from(channel) / 255.0))
}

#[inline]
pub fn colour_of(light: Light) -> Colour {
    light.map(|channel| ENCODED[((channel * LIGHT_STEPS as f32 + 0.5) as usize).min(LIGHT_STEPS)])
}

pub fn blend(from: Colour, to: Colour, share: f32) -> Colour {
    [0, 1, 2].map(|channel| (f32::from(from[channel]) * (1.0 - share) + f32::from(to[channel]) * share).round() as u8)
}

/// Moves a colour away from the theme's background. The order of brightness stays, so states stay apart.
pub fn visible_on(is_light: bool, colour: Colour) -> Colour {
    if !is_light {
        let lack = DIM.saturating_sub(colour.into_iter().fold(0, u8::max));
        return colour.map(|channel| channel + lack * 2 / 3);
    }
    let light = light_of(colour);
    let luminance = 0.2126 * light[0] + 0.7152 * light[1] + 0.0722 * light[2];
    colour_of(light.map(|channel| channel / (1.0 + (WHITE_ON_LIGHT.recip() - 1.0) * luminance)))
}

/// Dead and alive, under a rule with two states.
pub fn plain(is_light: bool) -> [Colour; 2] {
    if is_light { [[252, 252, 250], [24, 30, 40]] } else { [[14, 17, 22], [226, 236, 244]] }
}

/// What lies beyond the edges of a grid.
pub fn off_the_grid(is_light: bool) -> Colour {
    if is_light { [222, 224, 228] } else { [30, 33, 40] }
}

/// One for each state, if the rule has more than two. That of state 0 is the background.
///
/// No two are equal, so that a picture reads back as its states. A state that has a lower one's colour gets the
/// nearest that is free, which looks the same.
pub fn of_states(rule: Rule, is_light: bool) -> Option<Vec<Colour>> {
    let mut colours = as_the_rule_has_them(rule, is_light)?;
    let (mut taken, mut met): (FxHashSet<Colour>, _) = (colours.iter().copied().collect(), FxHashSet::default());
    for colour in colours.iter_mut().filter(|colour| !met.insert(**colour)) {
        *colour = nearby(*colour).find(|&near| taken.insert(near))?;
    }
    Some(colours)
}

/// The same, before they are made to differ.
pub fn as_the_rule_has_them(rule: Rule, is_light: bool) -> Option<Vec<Colour>> {
    let definition = &rule.general().filter(|_| rule.states() > 2)?.definition;
    let mut colours: Vec<Colour> = definition.colours.iter().map(|&colour| visible_on(is_light, colour)).collect();
    colours[0] = plain(is_light)[0];
    Some(colours)
}

/// The colours in ever larger cubes round one. Saved pictures depend on this order.
fn nearby(colour: Colour) -> impl Iterator<Item = Colour> {
    (1..=u8::MAX).flat_map(move |reach| {
        let span = move |channel: usize| colour[channel].saturating_sub(reach)..=colour[channel].saturating_add(reach);
        span(0).flat_map(move |red| span(1).flat_map(move |green| span(2).map(move |blue| [red, green, blue])))
    })
}
