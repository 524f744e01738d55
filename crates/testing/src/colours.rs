//! The expected colours of a multi-state rule.

use gigalife_sim::Simulation;

use crate::cells::rect;

pub type Colour = [u8; 3];

/// Golly's colours for the states of a four-state Generations rule. State 0 is the dark theme's background.
pub const STAR_WARS: [Colour; 4] = [[14, 17, 22], [255, 0, 0], [255, 127, 0], [255, 255, 0]];

pub fn is_near(a: Colour, b: Colour) -> bool {
    (0..3).all(|channel| a[channel].abs_diff(b[channel]) <= 2)
}

/// Computes the colour of a pixel that covers several cells under the rule Star Wars. The colours of the cells not in
/// state 0 are averaged in linear light, and blended with the background by how many they are.
fn mix_of(states: &[u8]) -> Colour {
    let live: Vec<Colour> = states.iter().filter(|&&state| state > 0).map(|&it| STAR_WARS[usize::from(it)]).collect();
    if live.is_empty() {
        return STAR_WARS[0];
    }
    let decoded = |value: f64| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    let encoded = |light: f64| if light <= 0.0031308 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    let strength = 0.32 + 0.68 * (live.len() as f64 / states.len() as f64).sqrt();
    [0, 1, 2].map(|channel| {
        let light: f64 = live.iter().map(|colour| decoded(f64::from(colour[channel]) / 255.0)).sum();
        let mean = 255.0 * encoded(light / live.len() as f64);
        (f64::from(STAR_WARS[0][channel]) * (1.0 - strength) + mean * strength).round() as u8
    })
}

/// Asserts that each pixel of a square picture has the mixed colour of the cells that it covers. The picture must show
/// the 128×128 cells around the origin, under the rule Star Wars.
pub fn check_mix(pixels: &[Colour], simulation: &Simulation) {
    let side = pixels.len().isqrt();
    let block = (128 / side) as i64;
    for (index, &pixel) in pixels.iter().enumerate() {
        let [x, y] = [index % side, index / side].map(|at| at as i64 * block - 64);
        let expected = mix_of(&simulation.read_states(rect(x, y, block as u64, block as u64)).unwrap());
        assert!(is_near(pixel, expected), "{pixel:?} for {expected:?} at {x}, {y} in blocks of {block}");
    }
}
