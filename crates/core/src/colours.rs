//! The standard colours of cell states on the dark and light themes. The renderer draws with these colours, and the PNG
//! reader maps them back to states.

use std::sync::LazyLock;

use color::{ColorSpace, Srgb};
use rustc_hash::FxHashSet;

use crate::Rule;

pub type Colour = [u8; 3];

/// A colour in linear RGB, with channels from 0 to 1. Unlike sRGB values, linear values can be added and averaged.
pub type Light = [f32; 3];

/// On the dark theme, a colour whose brightest channel is below `DIM` is lightened so that it stays visible. Black
/// becomes a grey whose channels are two thirds of `DIM`.
const DIM: u8 = 96;

/// On the light theme, white is darkened to this fraction of its luminance. Darker colours are darkened less.
const WHITE_ON_LIGHT: f32 = 0.4;

/// The opacity of the faint repeats of a torus grid, which are drawn around the grid to show that it wraps.
pub const REPEAT_STRENGTH: f32 = 0.3;

/// The size of the linear-to-sRGB table, which is large enough for every 8-bit colour to survive a round trip.
const LIGHT_STEPS: usize = 8192;

/// A table from quantised linear intensity to the 8-bit sRGB value.
static ENCODED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let encoded = |light: f32| Srgb::from_linear_srgb([light; 3])[0];
    (0..=LIGHT_STEPS).map(|step| (255.0 * encoded(step as f32 / LIGHT_STEPS as f32)).round() as u8).collect()
});

pub fn to_linear(colour: Colour) -> Light {
    Srgb::to_linear_srgb(colour.map(|channel| f32::from(channel) / 255.0))
}

#[inline]
pub fn to_srgb(light: Light) -> Colour {
    light.map(|channel| ENCODED[((channel * LIGHT_STEPS as f32 + 0.5) as usize).min(LIGHT_STEPS)])
}

pub fn blend(from: Colour, to: Colour, share: f32) -> Colour {
    [0, 1, 2].map(|channel| (f32::from(from[channel]) * (1.0 - share) + f32::from(to[channel]) * share).round() as u8)
}

/// Adjusts a colour to stand out from the theme's background. Brighter colours stay brighter, so states remain
/// distinguishable.
pub fn visible_on(is_light: bool, colour: Colour) -> Colour {
    if !is_light {
        let lack = DIM.saturating_sub(colour.into_iter().fold(0, u8::max));
        return colour.map(|channel| channel + lack * 2 / 3);
    }
    let light = to_linear(colour);
    let luminance = 0.2126 * light[0] + 0.7152 * light[1] + 0.0722 * light[2];
    to_srgb(light.map(|channel| channel / (1.0 + (WHITE_ON_LIGHT.recip() - 1.0) * luminance)))
}

/// The colours of dead and live cells under a two-state rule.
pub fn plain(is_light: bool) -> [Colour; 2] {
    if is_light { [[252, 252, 250], [24, 30, 40]] } else { [[14, 17, 22], [226, 236, 244]] }
}

/// The colour of the area outside a bounded grid.
pub fn off_the_grid(is_light: bool) -> Colour {
    if is_light { [222, 224, 228] } else { [30, 33, 40] }
}

/// The colour of each state, or `None` for a two-state rule. State 0 has the background colour.
///
/// All the colours differ, so that a picture can be read back as states. If the rule gives two states one colour, the
/// higher state gets the nearest unused colour, which looks the same.
pub fn of_states(rule: Rule, is_light: bool) -> Option<Vec<Colour>> {
    let mut colours = rule_colours(rule, is_light)?;
    let (mut taken, mut met): (FxHashSet<Colour>, _) = (colours.iter().copied().collect(), FxHashSet::default());
    for colour in colours.iter_mut().filter(|colour| !met.insert(**colour)) {
        *colour = nearby(*colour).find(|&near| taken.insert(near))?;
    }
    Some(colours)
}

/// The colour of each state as the rule defines it, adjusted for the theme. Two states may share a colour.
pub fn rule_colours(rule: Rule, is_light: bool) -> Option<Vec<Colour>> {
    let definition = &rule.general().filter(|_| rule.states() > 2)?.definition;
    let mut colours: Vec<Colour> = definition.colours.iter().map(|&colour| visible_on(is_light, colour)).collect();
    colours[0] = plain(is_light)[0];
    Some(colours)
}

/// Lists the colours in ever larger RGB cubes around `colour`. When a rule gives two states the same colour, one of
/// them is drawn in the first unused colour of this list. The order must not change, or the colours in pictures that
/// are already saved would be read as different states.
fn nearby(colour: Colour) -> impl Iterator<Item = Colour> {
    (1..=u8::MAX).flat_map(move |reach| {
        let span = move |channel: usize| colour[channel].saturating_sub(reach)..=colour[channel].saturating_add(reach);
        span(0).flat_map(move |red| span(1).flat_map(move |green| span(2).map(move |blue| [red, green, blue])))
    })
}
